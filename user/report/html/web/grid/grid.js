// SPDX-License-Identifier: GPL-2.0
// The tab of one view: a grid that sorts, regroups and expands.
/** @import {Column, View} from "page/figures/data.js" */
/** @import {Line} from "page/grid/tree.js" */
/** @import {Side} from "page/shell/state.js" */
import { copyButton, tabulate } from "page/base/clipboard.js";
import {
	announce,
	button,
	choice,
	control,
	described,
	element,
	enabledIf,
	noteList,
	searchBox,
} from "page/base/dom.js";
import { columnTitle, formatCount, formatValue } from "page/base/format.js";
import { isFiltering } from "page/figures/filter.js";
import { SAMPLE_VIEWS } from "page/figures/samples.js";
import {
	alignment,
	dataCell,
	isProse,
	joinedCell,
	proseCell,
	valuesOf,
	widthOf,
} from "page/grid/cells.js";
import { culpritOfLine, termsOfLine, timeOfLine } from "page/grid/narrow.js";
import { Sheet } from "page/grid/sheet.js";
import { functionOfLine, scrollToHottest, sourcePane } from "page/grid/source.js";
import { stackPane } from "page/grid/stacks.js";
import { caveats, commandLine, groupingTools } from "page/grid/tools.js";
import { whyNoData } from "page/shell/places.js";
import { changeTab, openTab, state as pageState } from "page/shell/state.js";

const ROWS_AT_ONCE = 200;
const MARGIN_PIXELS = 100;
const PROSE_PIXELS = 200;
const DOUBLE_CLICK_MS = 500;

let lastClick = { id: "", time: 0 };

/** @param {Line} line */
function labelOf({ frames, keys, group }) {
	if (frames) return frames.at(-1) ?? "(no stack)";
	const key = keys[keys.length - 1];
	const value = group.cells[key] ?? "(none)";

	return formatValue(key.endsWith("_ns") ? "ns" : "id", value);
}

class Grid {
	/** @param {Sheet} sheet */
	constructor(sheet) {
		this.sheet = sheet;
		this.limit = sheet.state.limit ?? ROWS_AT_ONCE;
		this.keys = sheet.keyColumns();
		this.measures = sheet.measureColumns();
		this.links = sheet.lines.slice(0, this.limit).map((line) => this.linkOf(line));
		this.hasLinks = this.links.some(Boolean);
		const rows = sheet.lines.slice(0, ROWS_AT_ONCE).map(({ group }) => group);

		this.prose = this.measures.filter((column) => isProse(column, rows));
		this.figures = this.measures.filter((column) => !this.prose.includes(column));
		// Keys share one cell where their columns would push the figures off the screen.
		this.isJoined =
			!sheet.hasParents &&
			this.keys.length > 2 &&
			widthOf([...this.keys, ...this.measures], rows) + (this.prose.length && PROSE_PIXELS) >
				innerWidth - MARGIN_PIXELS;
	}

	/** Where a line leads. @param {Line} line */
	linkOf(line) {
		const { side, view } = this.sheet;
		const time = side && timeOfLine(side.result, view.name, line);
		const rank = side && view.name === "culprits" ? culpritOfLine(side.result, line) : -1;
		const label = view.name === "markers" ? "Longest" : "Show";

		if (time) return { label, follow: () => side.showTime(time, "timeline") };
		return rank < 0
			? null
			: { label: "Evidence", follow: () => openTab("culprit", { focus: `${rank}` }) };
	}

	/** @param {Line | undefined} line */
	select(line) {
		if (!line) return;
		const place = this.sheet.lines.indexOf(line) + 1;

		changeTab({ selected: line.id, stack: 0, ...(place > this.limit && { limit: place }) });
		control(line.id)?.focus();
	}

	/** @param {Line} line @param {boolean} expanded */
	expand(line, expanded) {
		this.sheet.state.expanded.set(line.id, expanded);
		this.select(line);
	}

	/** @param {Line | undefined} line */
	filterIn(line) {
		const { side, view } = this.sheet;

		if (!side || !line) return;
		const time = timeOfLine(side.result, view.name, line);
		const terms = termsOfLine(side.result, view.name, line);

		if (time) side.showTime(time, "timeline");
		else if (Object.keys(terms).length) side.filterIn(terms);
		else
			announce(
				"This row is no CPU, thread, cause or time, so nothing can be filtered by it.",
			);
	}

	/** @param {Line | undefined} line */
	hasSource(line) {
		const { side, view } = this.sheet;

		return Boolean(side && line && SAMPLE_VIEWS.includes(view.name) && functionOfLine(line));
	}

	/** @param {Line | undefined} line */
	open(line) {
		if (!line) return;
		if (!this.hasSource(line)) {
			this.linkOf(line)?.follow();
			return;
		}
		changeTab({ selected: line.id, showsSource: true });
		control("source")?.focus();
		scrollToHottest();
	}

	/** The first click replaces the row, after which Firefox sees no double click.
	 * @param {MouseEvent} event @param {Line} line */
	onClick({ timeStamp }, line) {
		const isSecond = line.id === lastClick.id && timeStamp - lastClick.time < DOUBLE_CLICK_MS;

		lastClick = { id: line.id, time: timeStamp };
		if (isSecond) this.open(line);
		else this.select(line);
	}

	/** @param {KeyboardEvent} event @param {Line} line @param {number} index */
	onKey(event, line, index) {
		const { lines } = this.sheet;
		/** @type {Record<string, () => void>} */
		const actions = {
			" ": () => this.select(line),
			ArrowDown: () => this.select(lines[index + 1]),
			ArrowUp: () => this.select(lines[index - 1]),
			Home: () => this.select(lines[0]),
			End: () => this.select(lines.slice(0, this.limit).at(-1)),
			ArrowRight: () => this.expand(line, true),
			ArrowLeft: () =>
				line.expanded
					? this.expand(line, false)
					: this.select(
							lines.slice(0, index).findLast(({ depth }) => depth < line.depth),
						),
			Enter: () => this.open(line),
			f: () => this.filterIn(line),
		};

		if (event.ctrlKey || event.metaKey || event.altKey || !actions[event.key]) return;
		event.preventDefault();
		actions[event.key]();
	}

	/** @param {Line} line */
	labelCell(line) {
		const key = line.frames ? "stack" : line.keys[line.keys.length - 1];

		return element(
			"td",
			{
				class: `text wide${line.frames ? " frame" : ""}`,
				"data-column": key,
				"data-value": line.frames ? line.frames.join("\n") || null : line.group.cells[key],
			},
			labelOf(line),
			!line.frames && element("small", {}, key),
		);
	}

	/** @param {Line} line */
	keyCells(line) {
		const { isNested, hasParents } = this.sheet;
		const made = isNested
			? [this.labelCell(line)]
			: this.isJoined
				? [joinedCell(this.keys, line.group)]
				: this.keys.map((column) => dataCell(column, line.group));
		/** @param {Event} event */
		const onclick = (event) => {
			event.stopPropagation();
			this.expand(line, !line.expanded);
		};

		if (isNested || hasParents) {
			made[0].classList.add("branch");
			made[0].style.paddingLeft = `${Math.min(line.depth, 24) * 1.1 + 1.5}em`;
			made[0].prepend(element("span", { class: "twist", "aria-hidden": true, onclick }));
		}
		return made;
	}

	/** @param {number} index */
	linkCell(index) {
		const link = this.links[index];
		/** @param {Event} event */
		const onclick = (event) => {
			event.stopPropagation();
			link?.follow();
		};

		return element(
			"td",
			{},
			link && element("button", { class: "link", tabindex: -1, onclick }, link.label),
		);
	}

	/** @param {Line} line @param {number} index */
	row(line, index) {
		const { side, view, measure, selected, lines } = this.sheet;
		const unit = view.name === "summary" ? `${line.group.cells.metric}` : side ? null : measure;

		return element(
			"tr",
			{
				"data-id": line.id,
				tabindex: line === (selected ?? lines[0]) ? 0 : -1,
				"aria-selected": line === selected,
				"aria-level": line.depth + 1,
				"aria-expanded": line.expanded,
				onclick: (/** @type {MouseEvent} */ event) => this.onClick(event, line),
				onkeydown: (/** @type {KeyboardEvent} */ event) => this.onKey(event, line, index),
			},
			this.hasLinks && this.linkCell(index),
			this.keyCells(line),
			this.figures.map((column) => dataCell(column, line.group, unit)),
			this.prose.length > 0 && proseCell(this.prose, line.group),
		);
	}

	/** @param {Column} column @param {string} [title] */
	heading(column, title = columnTitle(column)) {
		const { sort, state, side, view } = this.sheet;
		const isKey = column.role === "key";
		const isSorted = (sort ?? (side && view.sortBy)) === column.name;
		const descending = sort ? state.descending : !isKey;
		const resort = () =>
			changeTab({ sort: column.name, descending: isSorted ? !descending : !isKey });

		return element(
			"th",
			{
				class: alignment(column),
				"aria-sort": isSorted ? (descending ? "descending" : "ascending") : null,
			},
			button(title, resort, {
				...described(column.description),
				"data-id": `sort ${column.name}`,
			}),
		);
	}

	table() {
		const { isNested, lines, view } = this.sheet;
		const keys = isNested
			? [
					this.heading(
						{ ...this.keys[0], type: "text" },
						this.keys.map(columnTitle).join(" › "),
					),
				]
			: this.keys.map((column) => this.heading(column));
		const joined =
			this.isJoined &&
			!isNested &&
			element(
				"th",
				{ class: "joined" },
				keys.flatMap(({ children }) => [...children]),
			);
		const measures = this.figures.map((column) => this.heading(column));
		const prose =
			this.prose.length > 0 && element("th", {}, this.prose.map(columnTitle).join(", "));
		const rows = lines.slice(0, this.limit).map((line, index) => this.row(line, index));

		return element(
			"table",
			{ role: "treegrid", "aria-label": view.name },
			element(
				"thead",
				{},
				element("tr", {}, this.hasLinks && element("th"), joined || keys, measures, prose),
			),
			element("tbody", {}, rows),
		);
	}

	/** The lines that are shown. In a tree, each has the keys of its own level. */
	copied() {
		const rows = this.sheet.lines.slice(0, this.limit).map(({ group, frames }) => ({
			...group,
			cells: { ...group.cells, ...(frames && { stack: frames.join("\n") || "(no stack)" }) },
		}));

		return tabulate(valuesOf([...this.keys, ...this.measures], rows));
	}

	tools() {
		const { side, view, selected, choices, measure, state } = this.sheet;

		return element(
			"div",
			{ class: "tools" },
			searchBox("Search the rows", state.search, (search) => changeTab({ search })),
			choices.length > 1 && [
				"Show",
				choice("Show", choices, measure, (one) => changeTab({ measure: one })),
			],
			side &&
				button("Filter in", () => this.filterIn(selected), enabledIf(Boolean(selected))),
			side &&
				SAMPLE_VIEWS.includes(view.name) &&
				button(
					"Source and assembly",
					() => this.open(selected),
					enabledIf(this.hasSource(selected)),
				),
			copyButton("grid", () => this.copied()),
		);
	}

	whyNoLines() {
		const { table, state, filter } = this.sheet;

		if (!table) return null;
		if (state.search.trim()) return "No row has that text.";
		return isFiltering(filter) ? "The filter keeps no rows." : "No rows.";
	}

	draw() {
		const { sheet } = this;
		const { side, view, table, lines, selected, state } = sheet;
		const hidden = lines.length - this.limit;
		const more = () => changeTab({ limit: this.limit + 5 * ROWS_AT_ONCE });
		const main = element(
			"div",
			{ class: "rows" },
			caveats(sheet),
			lines.length
				? element(
						"div",
						{ class: "scroller", "data-id": `rows of ${view.name}` },
						this.table(),
					)
				: element("p", { class: "none" }, this.whyNoLines()),
			hidden > 0 &&
				button(`Show more (${formatCount(hidden)} left)`, more, { "data-id": "more" }),
			commandLine(sheet),
			noteList(
				table?.notes.filter((note) => note !== pageState.data.comparison?.lengths) ?? [],
			),
		);

		return [
			element("p", { class: "help" }, view.help),
			element("div", { class: "toolbar" }, groupingTools(sheet), this.tools()),
			side &&
				selected &&
				state.showsSource &&
				this.hasSource(selected) &&
				sourcePane(side, selected),
			element("div", { class: "split" }, main, selected && stackPane(sheet, selected)),
		];
	}
}

/** @param {View} view @param {Side | null} side */
export function gridTab(view, side) {
	const sheet = new Sheet(view, side);

	if (!view.isEmpty) return new Grid(sheet).draw();
	return [
		element("p", { class: "help" }, view.help),
		element("p", { class: "absent" }, `No data. ${whyNoData(view.name)}`),
		commandLine(sheet),
	];
}
