// SPDX-License-Identifier: GPL-2.0
// What a grid holds, given the reader's choices: its keys, columns and lines.
/** @import {Column, Table, View} from "page/figures/data.js" */
/** @import {Layout, Line} from "page/grid/tree.js" */
/** @import {Side} from "page/shell/state.js" */
import { NO_FILTER } from "page/figures/filter.js";
import { SAMPLE_VIEWS, suitsChoice } from "page/figures/samples.js";
import { columnOf, identify, keysOf, measuresOf, sortRows } from "page/figures/table.js";
import { applicableFilter, storedTable, tableFor, usualKeys } from "page/figures/views.js";
import { asShown } from "page/grid/cells.js";
import { flatLines, linesUnderParents, nestedLines, searchLines } from "page/grid/tree.js";
import { tabState } from "page/shell/state.js";

/** How views open, where the command line's keys would serve a reader less well.
 * @type {Record<string, {keys?: string[], layout?: "tree", measure?: string, sortBy?: string}>} */
const OPENINGS = {
	wakeups: { keys: ["reason", "object", "owner", "stack"], layout: "tree" },
	energy: { keys: ["consumer", "kind"], measure: "joules", sortBy: "joules" },
	hotspots: { measure: "samples" },
	callers: { measure: "samples" },
	callees: { measure: "samples" },
};
/** A tree's indentation shows these. */
const TREE_KEYS = ["node", "parent", "path", "depth"];

/** @param {string[]} keys */
export function withoutMeasure(keys) {
	return keys.filter((key) => key !== "measure");
}

export class Sheet {
	/** @param {View} view @param {Side | null} side Null for a table of differences. */
	constructor(view, side) {
		this.view = view;
		this.side = side;
		this.state = tabState(view.name, side);
		this.usualKeys = withoutMeasure(usualKeys(view));
		this.keys = this.chosenKeys();
		this.filter = side ? applicableFilter(side.filter, view, this.keys) : NO_FILTER;
		this.choices = this.measureChoices();
		this.measure =
			[this.state.measure, OPENINGS[view.name]?.measure, this.choices[0]].find((one) =>
				this.choices.includes(`${one}`),
			) ?? null;
		this.hasParents =
			Boolean(side) && this.keys.includes("parent") && `${this.keys}` === `${this.usualKeys}`;
		this.layout = (side && (this.state.layout ?? OPENINGS[view.name]?.layout)) ?? "flat";
		this.isNested = this.layout !== "flat" && !this.hasParents;
		this.table = this.isAvailable() ? this.tableFor(this.keys) : undefined;
		this.sort = this.table && columnOf(this.table, this.state.sort)?.name;
		this.lines = this.table ? this.findLines() : [];
		this.selected = this.lines.find(({ id }) => id === this.state.selected);
	}

	chosenKeys() {
		const { view, side, state } = this;
		const opening = OPENINGS[view.name]?.keys;
		const columns = [...view.keys, ...view.tables.flatMap(keysOf)];
		const chosen = withoutMeasure(state.keys ?? []).filter((key) =>
			columns.some(({ name }) => name === key),
		);
		const always = columns.filter((column) => column.always).map(({ name }) => name);
		const canOpen = opening && storedTable(view, side ? opening : [...opening, "measure"]);

		return [
			...new Set([
				...(chosen.length ? chosen : canOpen ? opening : this.usualKeys),
				...always,
			]),
		];
	}

	/** Events or samples; in a comparison, any measure. */
	measureChoices() {
		const { side, view } = this;

		if (!side) {
			const rows = storedTable(view, [...this.keys, "measure"])?.rows ?? [];

			return [...new Set(rows.map(({ cells }) => String(cells.measure)))];
		}
		const hasEvents = columnOf(view.tables[0], side.result.profile.counters[0]);

		return SAMPLE_VIEWS.includes(view.name) && hasEvents ? ["Events", "Samples"] : [];
	}

	/** @param {string[]} keys @returns {Table | undefined} */
	tableFor(keys) {
		if (this.side) return tableFor(this.side.result, this.filter, this.view, keys);
		const table = storedTable(this.view, [...keys, "measure"]);
		const rows = table?.rows.filter(({ cells }) => cells.measure === this.measure) ?? [];

		return table && { ...table, rows };
	}

	isAvailable() {
		const levels = this.keys.filter((key) => key !== "stack");

		return (
			this.tableFor(this.keys) &&
			(!this.isNested ||
				levels.every((_, depth) => this.tableFor(levels.slice(0, depth + 1))))
		);
	}

	/** Where the rows by these keys stand without any filter. @param {string[]} keys */
	ownOrder(keys) {
		const places = new Map();

		for (const row of storedTable(this.view, keys)?.rows ?? [])
			if (!places.has(identify(row, keys))) places.set(identify(row, keys), places.size);
		return (/** @type {Line} */ { group }) => places.get(identify(group, keys)) ?? places.size;
	}

	/** @param {Line[]} lines @param {Map<number, (line: Line) => number>} orders */
	sortLines(lines, orders) {
		const { view, side, state } = this;
		const column = this.sort ?? (side && (view.sortBy ?? OPENINGS[view.name]?.sortBy));
		const isKey = view.keys.some(({ name }) => name === column);
		const keys = lines[0]?.keys ?? [];
		const rows = lines.map((line) => ({ cells: line.group.cells, line }));
		/** @param {Line} line */
		const size = ({ group }) => Math.abs(Number(group.cells.delta));
		const sorted = sortRows(
			rows,
			column ?? null,
			this.sort ? state.descending : !isKey,
			keys,
		).map(({ line }) => line);

		if (this.sort || this.hasParents || view.name === "summary") return sorted;
		if (!side) return sorted.sort((a, b) => size(b) - size(a));
		// Each meter's rows stay together.
		const by = column ? keys.filter((key) => key === "domain") : keys;
		const place = orders.get(keys.length) ?? this.ownOrder(by);

		orders.set(keys.length, place);
		return by.length ? sorted.sort((a, b) => place(a) - place(b)) : sorted;
	}

	findLines() {
		const { state, view } = this;
		const orders = new Map();
		const search = state.search.trim();
		/** @type {Layout} */
		const layout = {
			keys: this.keys,
			tableFor: (keys) => /** @type {Table} */ (this.tableFor(keys)),
			sort: (lines) => this.sortLines(lines, orders),
			isExpanded: (id, unasked) =>
				Boolean(search) || (state.expanded.get(id) ?? (this.layout === "open" || unasked)),
			isTotal: ({ members }) =>
				members.every(({ cells }) => cells[`${view.totalsKey}`] === "total"),
		};
		const lines = (
			this.hasParents ? linesUnderParents : this.isNested ? nestedLines : flatLines
		)(layout);

		return search ? searchLines(lines, search) : lines;
	}

	/** @param {Column} column */
	hasValues({ name }) {
		return this.lines.some(({ group }) => (group.cells[name] ?? null) !== null);
	}

	keyColumns() {
		const { table } = this;
		const all = this.keys.flatMap((key) => (table && columnOf(table, key)) ?? []);
		const telling = all.filter(
			(column) =>
				this.hasValues(column) && !(this.hasParents && TREE_KEYS.includes(column.name)),
		);

		return this.isNested || !telling.length ? all : telling;
	}

	measureColumns() {
		const { side, table, view, measure } = this;
		const profile = SAMPLE_VIEWS.includes(view.name) && side?.result.profile;

		return (table ? measuresOf(table) : [])
			.map((column) => asShown(column, this.lines[0]?.group))
			.filter(
				(column) =>
					this.hasValues(column) && (!profile || suitsChoice(column, profile, measure)),
			);
	}

	/** The measures that some line lacks only because the page cannot work them out. */
	unknownMeasures() {
		const names = new Set(this.lines.flatMap(({ group }) => [...(group.unknowns ?? [])]));

		return [...names];
	}
}
