// SPDX-License-Identifier: GPL-2.0
// The timeline's tab: zooming, selecting, hovering and ordering the swimlanes.
/** @import {Range} from "page/figures/data.js" */
/** @import {Side} from "page/shell/state.js" */
/** @import {Swimlane} from "page/timeline/swimlane.js" */
import {
	button,
	control,
	element,
	hideTip,
	isFound,
	searchBox,
	shape,
	showTip,
} from "page/base/dom.js";
import { formatCount, formatDuration, formatSeconds, roundStep } from "page/base/format.js";
import { keptTracks, rangeOf, snap, wholeRange } from "page/figures/filter.js";
import { sampleTermsCaveat } from "page/grid/tools.js";
import { writeAddress } from "page/shell/address.js";
import { changeTab, redraw, tabState } from "page/shell/state.js";
import { arrowShape, arrowsIn } from "page/timeline/arrows.js";
import { KEYS, bucketNotice, legend } from "page/timeline/legend.js";
import { machineSwimlanes } from "page/timeline/machine.js";
import { Painter } from "page/timeline/paint.js";
import { RangeInputs } from "page/timeline/range.js";
import { BAND } from "page/timeline/swimlane.js";
import { threadSwimlanes } from "page/timeline/threads.js";

const NARROWEST_NS = 1000;
const CURSOR_STEPS = 50;
const HOVER_PIXELS = 2;
const TICK_PIXELS = 110;
const THREADS_AT_FIRST = 50;

/** A move counts only where both of its swimlanes are shown, so it leaves the others as they were.
 * @param {Swimlane[]} swimlanes @param {Side["moves"]} moves */
function applyMoves(swimlanes, moves) {
	/** @param {string} id */
	const placeOf = (id) => swimlanes.findIndex((swimlane) => swimlane.id === id);

	for (const [moved, beside, isAfter] of moves) {
		if (placeOf(moved) < 0 || placeOf(beside) < 0) continue;
		const [swimlane] = swimlanes.splice(placeOf(moved), 1);

		swimlanes.splice(placeOf(beside) + Number(isAfter), 0, swimlane);
	}
	return swimlanes;
}

export class Timeline {
	/** @param {Side} side */
	constructor(side) {
		const { search, limit } = tabState();
		const tracks = keptTracks(side.result.tracks, side.filter.terms);
		const threads = threadSwimlanes(side, tracks, search, limit ?? THREADS_AT_FIRST);
		const machine = machineSwimlanes(side, tracks).filter(({ title, subtitle }) =>
			isFound([title, subtitle], search),
		);

		this.side = side;
		this.hiddenThreads = threads.hidden;
		this.swimlanes = applyMoves([...machine, ...threads.swimlanes], side.moves);
		this.wakeups = side.result.bucketNs ? [] : tracks.filter(({ fields }) => fields.woken?.tid);
		this.canvases = this.swimlanes.map((swimlane) => this.canvas(swimlane));
		/** The canvases that are up to date with the zoom. @type {Set<HTMLCanvasElement>} */
		this.painted = new Set();
		/** @type {number | null} */
		this.cursor = null;
		/** Where a selection began. @type {number | null} */
		this.anchor = null;
		/** @type {Swimlane | null} */
		this.dragged = null;
		this.axis = element("canvas", { "aria-hidden": true, style: "height: 20px" });
		this.shade = element("div", { class: "selection" });
		this.notice = element("p", { class: "caveat" });
		this.arrows = shape("svg", { class: "arrows", "aria-hidden": true });
		this.arrowNote = element("span", { class: "none" });
		this.inputs = new RangeInputs(wholeRange(side.result), (range) => this.select(...range));
	}

	/** @param {Range} range */
	zoomTo([from, to]) {
		const [start, end] = wholeRange(this.side.result);
		const width = Math.min(Math.max(to - from, NARROWEST_NS), end - start);
		const left = Math.min(Math.max(from, start), end - width);

		this.side.zoom = [left, left + width];
		this.side.selection = null;
		hideTip();
		this.paint();
		writeAddress();
	}

	/** Keeps the time under the pointer or the cursor in its place. @param {number} factor */
	scale(factor, centre = this.cursor) {
		const [from, to] = this.side.zoom;

		if (centre === null || centre < from || centre > to) centre = (from + to) / 2;
		this.zoomTo([centre - (centre - from) * factor, centre + (to - centre) * factor]);
	}

	/** @param {number} widths */
	pan(widths) {
		const [from, to] = this.side.zoom;

		this.zoomTo([from + (to - from) * widths, to + (to - from) * widths]);
	}

	zoomIn() {
		if (!this.inputs.isValid()) return;
		if (this.side.selection) this.zoomTo(this.side.selection);
		else this.scale(0.5);
	}

	zoomAndFilter() {
		if (this.inputs.isValid())
			this.side.showTime(this.side.selection ?? this.side.zoom, "timeline");
	}

	/** Zooms to the span there, and filters by its time; false if there is none.
	 * @param {Swimlane} swimlane @param {number} time @param {number} [y] */
	chooseSpan(swimlane, time, y) {
		const reachNs =
			(HOVER_PIXELS * (this.side.zoom[1] - this.side.zoom[0])) / this.axis.clientWidth;
		const span =
			swimlane.spanAt?.([time, time + 1], y) ??
			swimlane.spanAt?.([time - reachNs, time + reachNs], y);

		if (span) this.side.showTime(span, "timeline");
		return Boolean(span);
	}

	/** @param {Swimlane} swimlane */
	enter(swimlane) {
		if (this.side.selection || this.cursor === null || !this.chooseSpan(swimlane, this.cursor))
			this.zoomIn();
	}

	/** @param {number} a @param {number} b */
	select(a, b) {
		const [start, end] = wholeRange(this.side.result);
		const [from, to] = [Math.max(Math.min(a, b), start), Math.min(Math.max(a, b), end)];

		this.side.selection = from < to ? [from, to] : null;
		this.showSelection();
	}

	/** @param {number} time */
	fraction(time) {
		const [from, to] = this.side.zoom;

		return Math.min(Math.max((time - from) / (to - from), 0), 1);
	}

	/** Rounded to about a pixel, so that a selection has few digits. @param {MouseEvent} event */
	timeAt({ clientX }) {
		const [from, to] = this.side.zoom;
		const { left, width } = this.axis.getBoundingClientRect();
		const step = Math.max(10 ** Math.floor(Math.log10((to - from) / width)), 1);

		return Math.round((from + ((to - from) * (clientX - left)) / width) / step) * step;
	}

	showSelection() {
		const { selection, zoom } = this.side;
		const [left, right] = (selection ?? [this.cursor ?? 0, this.cursor ?? 0]).map((time) =>
			this.fraction(time),
		);

		this.shade.hidden = right === 0;
		this.shade.style.left = `${100 * left}%`;
		this.shade.style.width = `${100 * (right - left)}%`;
		this.inputs.show(selection ?? zoom);
	}

	/** @param {Swimlane} swimlane @param {number} time @param {number} reachNs @param {number} x @param {number} y */
	explain(swimlane, time, reachNs, x, y) {
		const { result, filter } = this.side;
		const [start, end] = rangeOf(result, filter);
		const [from, to] = snap(result, [
			Math.max(time - reachNs, start),
			Math.min(time + reachNs, end),
		]);

		if (from >= to) hideTip();
		else
			showTip(
				[
					`${swimlane.title}, ${formatDuration(to - from)} around ${formatSeconds(time)} s`,
					...swimlane.describe([from, to]),
				],
				x,
				y,
			);
	}

	/** @param {Swimlane} swimlane @param {number} direction @param {boolean} selects */
	moveCursor(swimlane, direction, selects) {
		const [from, to] = this.side.zoom;
		const step = roundStep((to - from) / CURSOR_STEPS);
		const box = this.canvases[this.swimlanes.indexOf(swimlane)].getBoundingClientRect();
		const before = Math.min(Math.max(this.cursor ?? from, from), to);
		const anchor = this.side.selection?.find((edge) => edge !== before) ?? before;

		this.cursor = Math.min(Math.max((Math.round(before / step) + direction) * step, from), to);
		this.select(selects ? anchor : this.cursor, this.cursor);
		this.explain(
			swimlane,
			this.cursor,
			step / 2,
			box.left + box.width * this.fraction(this.cursor),
			box.bottom,
		);
	}

	/** @param {Swimlane | null} swimlane @param {number} index */
	moveSwimlane(swimlane, index) {
		const target = this.swimlanes[index];

		if (!swimlane || !target || target === swimlane) return;
		this.side.moves.push([swimlane.id, target.id, index > this.swimlanes.indexOf(swimlane)]);
		redraw();
	}

	/** @param {KeyboardEvent} event @param {Swimlane} swimlane */
	onKey(event, swimlane) {
		const index = this.swimlanes.indexOf(swimlane);
		/** @param {number} to */
		const go = (to) =>
			event.altKey ? this.moveSwimlane(swimlane, to) : this.canvases[to]?.focus();
		/** @type {Record<string, () => void>} */
		const actions = {
			ArrowLeft: () => this.moveCursor(swimlane, -1, event.shiftKey),
			ArrowRight: () => this.moveCursor(swimlane, 1, event.shiftKey),
			ArrowUp: () => go(index - 1),
			ArrowDown: () => go(index + 1),
			Enter: () => this.enter(swimlane),
			Escape: () => this.select(0, 0),
			"+": () => this.scale(0.5),
			"=": () => this.scale(0.5),
			"-": () => this.scale(2),
			0: () => this.zoomTo(wholeRange(this.side.result)),
			a: () => this.pan(-0.25),
			d: () => this.pan(0.25),
			f: () =>
				this.side.selection
					? this.zoomAndFilter()
					: swimlane.terms && this.side.filterIn(swimlane.terms),
		};

		if (event.ctrlKey || event.metaKey || !actions[event.key]) return;
		event.preventDefault();
		actions[event.key]();
	}

	/** @param {Swimlane} swimlane */
	canvas(swimlane) {
		const canvas = element("canvas", {
			tabindex: 0,
			role: "img",
			"aria-label": `${swimlane.title} ${swimlane.subtitle ?? ""}`.trim(),
			"data-id": swimlane.id,
			style: `height: ${swimlane.height}px`,
			onpointerleave: hideTip,
			onblur: hideTip,
			onlostpointercapture: () => (this.anchor = null),
		});

		canvas.addEventListener("keydown", (event) => this.onKey(event, swimlane));
		canvas.addEventListener("pointerdown", (event) => {
			if (event.button) return;
			canvas.setPointerCapture(event.pointerId);
			this.anchor = this.cursor = this.timeAt(event);
			this.select(0, 0);
		});
		canvas.addEventListener("click", (event) => {
			if (!this.side.selection) this.chooseSpan(swimlane, this.timeAt(event), event.offsetY);
		});
		canvas.addEventListener("pointermove", (event) => {
			const [from, to] = this.side.zoom;
			const reachNs = (HOVER_PIXELS * (to - from)) / canvas.clientWidth;

			if (this.anchor === null) {
				this.explain(swimlane, this.timeAt(event), reachNs, event.clientX, event.clientY);
				return;
			}
			this.cursor = this.timeAt(event);
			this.select(this.anchor, this.cursor);
			showTip(
				[formatDuration(Math.abs(this.cursor - this.anchor))],
				event.clientX,
				event.clientY,
			);
		});
		canvas.addEventListener("wheel", (event) => {
			if (!event.ctrlKey && !event.metaKey) return;
			event.preventDefault();
			this.scale(event.deltaY > 0 ? 1.25 : 0.8, this.timeAt(event));
		});
		return canvas;
	}

	/** @param {Swimlane["terms"]} terms @param {string} id */
	filterButton(terms, id) {
		const hasTerms = terms && Object.keys(terms).length > 0;

		return (
			hasTerms &&
			button("Filter in", () => this.side.filterIn(terms), {
				tabindex: -1,
				"data-id": `filter ${id}`,
			})
		);
	}

	/** A swimlane, under its process if it is the first of that.
	 * @param {Swimlane} swimlane @param {number} index */
	rows(swimlane, index) {
		const { id, title, subtitle, terms, group } = swimlane;
		const startsGroup =
			group &&
			group.title + group.subtitle !==
				`${this.swimlanes[index - 1]?.group?.title}${this.swimlanes[index - 1]?.group?.subtitle}`;
		const name = element(
			"div",
			{
				class: group ? "name grouped" : "name",

				title,
				onpointerdown: () => (this.dragged = swimlane),
			},
			element("span", {}, title),
			element("small", {}, subtitle),
			this.filterButton(terms, id),
		);
		const row = element(
			"div",
			{
				class: "swimlane",
				onpointerup: () => this.moveSwimlane(this.dragged, index),
			},
			name,
			this.canvases[index],
		);

		if (!startsGroup) return [row];
		const heading = [
			element("span", {}, group.title),
			element("small", {}, group.subtitle),
			this.filterButton(group.terms, `process ${group.terms.pid}`),
		];

		return [element("div", { class: "group" }, heading), row];
	}

	paintArrows() {
		const { result, filter, zoom } = this.side;
		const [start, end] = rangeOf(result, filter);
		const ids = new Map(this.swimlanes.flatMap(({ tid, id }) => (tid ? [[tid, id]] : [])));
		const arrows = arrowsIn(
			this.wakeups,
			[Math.max(start, zoom[0]), Math.min(end, zoom[1])],
			ids,
		);
		const middles = new Map(
			this.swimlanes.map(({ id }, index) => [
				id,
				arrows?.length ? this.canvases[index].offsetTop + BAND / 2 : 0,
			]),
		);
		const width = this.axis.clientWidth;
		const shapes = (arrows ?? []).flatMap((arrow) => {
			const [from, to] = [middles.get(arrow.from), middles.get(arrow.to)];

			return from && to
				? [arrowShape(arrow, width * this.fraction(arrow.time), from, to)]
				: [];
		});

		this.arrows.replaceChildren(...shapes);
		this.arrowNote.textContent = !arrows
			? "Zoom in to see who wakes whom."
			: shapes.length
				? "Arrows go from waker to woken."
				: "";
	}

	paintAxis() {
		const { zoom } = this.side;
		const painter = new Painter(this.axis, zoom, zoom);
		const step = Math.max(roundStep(painter.pixelNs * TICK_PIXELS), 1);

		painter.use("--muted");
		for (let time = Math.ceil(zoom[0] / step) * step; time < zoom[1]; time += step) {
			painter.context.fillRect(Math.round(painter.x(time)), 4, 1, 16);
			painter.context.fillText(`${formatSeconds(time)} s`, painter.x(time) + 5, 11);
		}
	}

	/** Draws only the visible swimlanes; the others are drawn when they scroll into view. */
	paintVisible() {
		const { result, filter, zoom } = this.side;
		const due = this.canvases.map((canvas) => {
			const { top, bottom } = canvas.getBoundingClientRect();

			return bottom > 0 && top < innerHeight && !this.painted.has(canvas);
		});

		this.canvases.forEach((canvas, index) => {
			if (!due[index]) return;
			this.swimlanes[index].draw(new Painter(canvas, zoom, rangeOf(result, filter)));
			this.painted.add(canvas);
		});
	}

	paint() {
		this.notice.replaceChildren(...bucketNotice(this.side));
		this.showSelection();
		this.painted.clear();
		this.paintAxis();
		this.paintVisible();
		if (this.wakeups.length) this.paintArrows();
	}

	draw() {
		const { side } = this;
		const { search, limit } = tabState();
		const drop = () => (this.dragged = null);
		const more = () => {
			changeTab({ limit: 4 * (limit ?? THREADS_AT_FIRST) });
			control("more")?.scrollIntoView({ block: "nearest" });
		};
		const tools = element(
			"div",
			{ class: "tools" },
			searchBox("Search the swimlanes", search, (text) => changeTab({ search: text })),
			this.inputs.draw(),
			button("Zoom in", () => this.zoomIn()),
			button("Zoom and filter in", () => this.zoomAndFilter()),
			button("Zoom out", () => this.scale(2)),
			button("Show all", () => this.zoomTo(wholeRange(side.result))),
		);

		return [
			element(
				"div",
				{ class: "toolbar" },
				tools,
				element("div", { class: "tools" }, legend(side), this.arrowNote),
			),
			this.inputs.complaint,
			sampleTermsCaveat(side.filter),
			this.notice,
			element(
				"div",
				{ class: "swimlanes", onpointerup: drop, onpointerleave: drop },
				element("div", { class: "swimlane axis" }, element("div", {}), this.axis),
				this.swimlanes.flatMap((swimlane, index) => this.rows(swimlane, index)),
				element("div", { class: "overlay" }, this.shade, this.arrows),
			),
			element(
				"p",
				{},
				!this.swimlanes.length &&
					(search
						? "No swimlane has that text."
						: side.result.tracks.length
							? "The filter keeps nothing."
							: "This result has only totals. A capture or an imported trace has a timeline."),
				this.hiddenThreads > 0 &&
					button(`Show more threads (${formatCount(this.hiddenThreads)} left)`, more, {
						"data-id": "more",
					}),
			),
			element("p", { class: "none" }, KEYS),
		];
	}
}
