// SPDX-License-Identifier: GPL-2.0
// The overview of a comparison.
/** @import {Comparison, Table} from "page/figures/data.js" */
/** @import {Scale} from "page/overview/chart.js" */
import { button, described, element, noteList } from "page/base/dom.js";
import { culpritShares } from "page/figures/culprits.js";
import { NO_FILTER, wholeRange } from "page/figures/filter.js";
import { binStep } from "page/figures/series.js";
import { keysOf, sortRows } from "page/figures/table.js";
import { storedTable, viewOf } from "page/figures/views.js";
import { Chart, paletteOf } from "page/overview/chart.js";
import {
	HISTOGRAMS,
	TOP_ROWS,
	describeMetric,
	histogramSection,
	section,
	tableSection,
} from "page/overview/sections.js";
import { Side, openTab, state } from "page/shell/state.js";

const NAMES = ["Base", "New"];
/** A culprit's other keys would push its figures off a narrow screen. */
const UNSHOWN = ["process", "thread", "module", "compared_as"];

/** Each result without the filter that the reader may have set on it. */
function wholeSides() {
	return state.sides.map((side) => (side.filter === NO_FILTER ? side : new Side(side.result)));
}

/** The two charts, with the same colours, bins and axes. */
function charts() {
	const sides = wholeSides();
	const shares = sides.map(({ result }) => culpritShares(result, NO_FILTER));
	const colourOf = paletteOf(shares.flat().sort((a, b) => b.perSecond - a.perSecond));
	const longest = Math.max(
		...sides.map(({ result }) => wholeRange(result)[1] - wholeRange(result)[0]),
	);
	const step = Math.max(...sides.map(({ result }) => binStep(result, longest)));
	const both = sides.map((side, index) => new Chart(side, shares[index], step, colourOf));
	/** @param {keyof Scale} axis */
	const most = (axis) => Math.max(...both.map(({ scale }) => scale[axis]));
	const scale = {
		ns: most("ns"),
		rate: most("rate"),
		watts: most("watts"),
		stormRows: most("stormRows"),
	};

	return both.map((chart, index) => {
		const title = `${NAMES[index]}: wake-ups a second, by culprit`;

		Object.assign(chart, { scale, side: state.sides[index] });
		return (
			shares[index].length > 0 &&
			section(title, { tab: "culprits" }, () => chart.values(), chart.draw(), "over-time")
		);
	});
}

/** @param {Comparison} comparison @param {string} metric */
function metricLink(comparison, metric) {
	const { view, measure } = state.data.metrics[metric] ?? {};
	const help = described(describeMetric(metric));
	const table = viewOf(comparison, `${view}`)?.tables[0];
	const hasBreakdown = table?.rows.some(({ cells }) => cells.measure === measure);
	// Energy opens on the machine's total, which these two meters are outside of.
	const keys =
		table && /^(platform|battery)_/.test(metric) ? keysOf(table).map(({ name }) => name) : null;
	const open = () => openTab(`${view}`, { keys, measure, sort: null });

	return hasBreakdown
		? button(metric, open, { class: "link", ...help })
		: element("span", help, metric);
}

/** @param {Comparison} comparison @param {Table} table */
function metrics(comparison, table) {
	const rows = table.rows
		.filter(({ cells }) => cells.base || cells.new)
		.map((row) => ({ ...row, cells: { ...row.cells, measure: row.cells.metric } }));
	const made = tableSection("Metrics", { tab: "summary" }, table.columns, rows);

	for (const cell of made ? made.querySelectorAll("[data-column=metric]") : [])
		cell.replaceChildren(metricLink(comparison, cell.textContent ?? ""));
	return made;
}

/** The rows of a measure that changed most or, with `by`, are largest in that column.
 * @param {Comparison} comparison @param {string} title
 * @param {{tab: string, measure: string, keys?: string[], by?: string}} what */
function top(comparison, title, { by, ...details }) {
	const { tab, measure, keys } = details;
	const view = viewOf(comparison, tab);
	const table = view && (keys ? storedTable(view, [...keys, "measure"]) : view.tables[0]);
	const own =
		table?.rows.filter(({ cells }) => cells.measure === measure && cells[by ?? "delta"]) ?? [];
	const rows = by
		? sortRows(own, by, true, [])
		: own.sort((a, b) => Math.abs(Number(b.cells.delta)) - Math.abs(Number(a.cells.delta)));
	const columns =
		table?.columns.filter(({ name }) => tab !== "culprits" || !UNSHOWN.includes(name)) ?? [];

	if (tab === "culprits")
		return tableSection(title, details, columns, rows.slice(0, TOP_ROWS).map(withName));
	return tableSection(title, details, columns, rows.slice(0, TOP_ROWS));
}

/** A culprit without a command goes by its process or thread.
 * @param {Table["rows"][0]} row */
function withName(row) {
	const { command, process, thread } = row.cells;

	return { ...row, cells: { ...row.cells, command: command ?? process ?? thread } };
}

/** @param {Comparison} comparison */
export function comparisonTab(comparison) {
	const { verdict, lengths } = comparison;
	const summary = viewOf(comparison, "summary")?.tables[0];
	const platform = viewOf(comparison, "platform")?.tables[0];
	const lines = verdict.map((line) => element("p", { class: "sentence" }, line));
	const said = [...verdict, lengths];

	return [
		element(
			"div",
			{ class: "sections" },
			section(
				"What changed",
				{ tab: "culprits" },
				() => verdict.map((line) => [line]),
				lines,
				"wide",
			),
			element("div", { class: "pair" }, charts()),
			top(comparison, "Culprits, in wake-ups a second", {
				tab: "culprits",
				measure: "per_second",
			}),
			summary && metrics(comparison, summary),
			top(comparison, "Energy, in joules", {
				tab: "energy",
				measure: "joules",
				keys: ["consumer", "kind"],
			}),
			top(comparison, "Top hotspots (samples)", {
				tab: "hotspots",
				measure: "samples",
				by: "new",
			}),
			top(comparison, "Top hotspots by difference (samples)", {
				tab: "hotspots",
				measure: "samples",
			}),
			HISTOGRAMS.map((bars) => histogramSection(bars, wholeSides())),
			platform &&
				tableSection(
					"What differs in collection and platform",
					{ tab: "platform" },
					platform.columns,
					platform.rows.filter(({ cells }) => cells.base !== cells.new),
				),
		),
		noteList(summary?.notes.filter((note) => !said.includes(note)) ?? []),
	];
}

/** Swimlanes are of one result, so the reader chooses which. */
export function comparedTimelines() {
	const buttons = state.sides.map((side, index) =>
		button(`${NAMES[index]} result`, () => {
			state.side = side;
			openTab("timeline");
		}),
	);

	return [
		element(
			"div",
			{ class: "toolbar" },
			element("div", { class: "tools" }, "Show every CPU and thread of the", buttons),
		),
		element("div", { class: "sections" }, element("div", { class: "pair" }, charts())),
	];
}
