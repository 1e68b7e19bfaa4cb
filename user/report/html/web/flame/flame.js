// SPDX-License-Identifier: GPL-2.0
// The tab of a flame graph. Callers are above what they call, and the widest is on the left.
/** @import {Frame} from "page/flame/stacks.js" */
import {
	button,
	caveat,
	control,
	described,
	element,
	enabledIf,
	isFound,
	noteList,
	searchBox,
} from "page/base/dom.js";
import { formatCount, formatValue } from "page/base/format.js";
import { NO_FILTER, isFiltering } from "page/figures/filter.js";
import { columnOf } from "page/figures/table.js";
import { storedTable, tableFor, viewOf } from "page/figures/views.js";
import { STACK_KINDS, framesTo, matchedAmounts, stackTree } from "page/flame/stacks.js";
import { sampleTermsCaveat } from "page/grid/tools.js";
import { whyNoData } from "page/shell/places.js";
import { changeTab, state, tabState } from "page/shell/state.js";

const NARROWEST_PERCENT = 0.15;
const ROW_PIXELS = 20;
const KEYS =
	"Click a frame to zoom to it. With the keyboard, the arrows move, Enter zooms, and Escape zooms out.";

/** @param {Frame} frame */
function pathText(frame) {
	return framesTo(frame)
		.map(({ name }) => name)
		.join("\n");
}

/** @param {Frame} frame */
function widestFirst({ children }) {
	return [...children.values()].sort((a, b) => b.width - a.width);
}

/** A name keeps its colour. In a comparison, orange grew and blue shrank. @param {Frame} frame */
function colourOf({ name, amounts: [base, next], width }) {
	if (next === undefined) {
		const hash = [...name].reduce((sum, letter) => (sum * 31 + letter.charCodeAt(0)) % 997, 0);

		return `hsl(${22 + (hash % 30)} 85% ${68 + (hash % 11)}%)`;
	}
	const change = (next - base) / width;

	return `hsl(${change > 0 ? 22 : 212} ${90 * Math.sqrt(Math.abs(change))}% ${86 - 20 * Math.abs(change)}%)`;
}

class Flame {
	/** @param {Frame} root @param {string} unit */
	constructor(root, unit) {
		const { focus, search } = tabState();

		this.root = root;
		this.unit = unit;
		this.search = search;
		this.zoomed = (focus?.split("\n") ?? []).reduce(
			(frame, name) => frame.children.get(name) ?? frame,
			root,
		);
		/** @type {Map<Frame, HTMLElement>} */
		this.boxes = new Map();
		this.rows = 0;
	}

	/** @param {Frame} frame */
	matches(frame) {
		return frame !== this.root && isFound([frame.name], this.search);
	}

	/** @param {number[]} amounts */
	describe([base, next]) {
		const share = formatValue("percent", (100 * base) / this.root.width);

		if (next === undefined) return `${formatCount(base)} ${this.unit}, ${share} of all`;
		const scaled = state.data.comparison?.scale === 1 ? "" : " (scaled)";
		const change = base
			? `, ${next > base ? "+" : ""}${formatValue("percent", 100 * (next / base - 1))}`
			: "";

		return `${formatCount(base)} ${this.unit} in the base, ${formatCount(next)} in the new${scaled}${change}`;
	}

	/** @param {Frame} frame */
	zoomTo(frame) {
		changeTab({ focus: pathText(frame) || null });
		control(`frame ${pathText(frame)}`)?.focus();
	}

	/** @param {KeyboardEvent} event @param {Frame} frame */
	onKey(event, frame) {
		const siblings = frame.parent ? widestFirst(frame.parent) : [frame];
		/** @type {Record<string, Frame | null | undefined>} */
		const neighbours = {
			ArrowUp: frame.parent,
			ArrowDown: widestFirst(frame).find((child) => this.boxes.has(child)),
			ArrowLeft: siblings[siblings.indexOf(frame) - 1],
			ArrowRight: siblings[siblings.indexOf(frame) + 1],
		};
		const next = neighbours[event.key];

		if (event.key === "Escape") this.zoomTo(this.root);
		if (event.altKey || !(event.key in neighbours)) return;
		event.preventDefault();
		if (next) this.boxes.get(next)?.focus();
	}

	/** @param {Frame} frame @param {number} row @param {number} left @param {number} width In percent. */
	addBox(frame, row, left, width) {
		const mark = this.matches(frame) ? "found" : "dimmed";
		const box = button(frame.name, () => this.zoomTo(frame), {
			...described(`${frame.name}: ${this.describe(frame.amounts)}`),
			class: this.search.trim() ? mark : null,
			style: `top: ${row * ROW_PIXELS}px; left: ${left}%; width: ${width}%; background: ${colourOf(frame)}`,
			tabindex: frame === this.zoomed ? 0 : -1,
			"data-id": `frame ${pathText(frame)}`,
			"data-amounts": frame.amounts,
			onkeydown: (/** @type {KeyboardEvent} */ event) => this.onKey(event, frame),
		});

		this.boxes.set(frame, box);
		this.rows = Math.max(this.rows, row + 1);
	}

	/** @param {Frame} parent @param {number} row @param {number} left */
	addChildren(parent, row, left) {
		for (const frame of widestFirst(parent)) {
			const width = (100 * frame.width) / this.zoomed.width;

			if (width < NARROWEST_PERCENT) return;
			this.addBox(frame, row, left, width);
			this.addChildren(frame, row + 1, left);
			left += width;
		}
	}

	draw() {
		const { root, zoomed, search } = this;
		const above = [root, ...framesTo(zoomed)];
		const found =
			search.trim() &&
			`Found in ${this.describe(matchedAmounts(root, (frame) => this.matches(frame)))}.`;
		const colours =
			root.amounts.length > 1 &&
			"Orange grew and blue shrank. A frame is as wide as it is in both results together.";

		above.forEach((frame, row) => this.addBox(frame, row, 0, 100));
		this.addChildren(zoomed, above.length, 0);
		return [
			element(
				"p",
				{ class: "help" },
				`${this.describe(root.amounts).replace(/, 100.0% of all/, "")}, by stack. `,
				colours,
			),
			element(
				"div",
				{ class: "toolbar" },
				element(
					"div",
					{ class: "tools" },
					searchBox("Search the frames", search, (text) => changeTab({ search: text })),
					button("Zoom out", () => this.zoomTo(root), enabledIf(zoomed !== root)),
					element("span", { role: "status" }, found),
				),
			),
			element("div", { class: "flame", style: `height: ${this.rows * ROW_PIXELS}px` }, [
				...this.boxes.values(),
			]),
			element("p", { class: "none" }, KEYS),
		];
	}
}

/** @param {string} name Of the view whose stacks it draws. */
export function flameTab(name) {
	const { side, data, tab } = state;
	const { keys: allKeys, measure, unit } = STACK_KINDS[name];
	const scales = [1, data.comparison?.scale ?? 1];
	const sources = side
		? [{ result: side.result, filter: side.filter, scale: 1 }]
		: data.results.map((result, index) => ({
				result,
				filter: NO_FILTER,
				scale: scales[index],
			}));
	const views = sources.flatMap(({ result }) => viewOf(result, name) ?? []);
	// A view with very many rows comes by fewer keys.
	const keys = allKeys.filter(
		(key) => key === "stack" || views.every((view) => storedTable(view, [key, "stack"])),
	);
	const tables = sources.map(({ result, filter }, index) =>
		tableFor(result, filter, views[index], keys),
	);
	const { counters = [], lead = 0 } = side?.result.profile ?? {};
	// Periods differ, so one result's samples weigh by their events, as its shares do.
	const event = name === "hotspots" && tables[0] && columnOf(tables[0], counters[lead])?.name;

	if (views.every(({ isEmpty }) => isEmpty))
		return [element("p", { class: "absent" }, `No data. ${whyNoData(tab)}`)];
	if (tables.includes(undefined))
		return [
			caveat(
				"There are too many stacks for the page. pwrread export --format folded gives them all.",
			),
		];
	const root = stackTree(name, keys, event || measure, sources);
	const nothing =
		side && isFiltering(side.filter) ? "The filter keeps nothing." : `There are no ${unit}.`;

	return [
		side && name !== "hotspots" && sampleTermsCaveat(side.filter),
		...(root.width
			? new Flame(root, event || unit).draw()
			: [element("p", { class: "absent" }, nothing)]),
		noteList([...new Set(tables.flatMap((table) => table?.notes ?? []))]),
	];
}
