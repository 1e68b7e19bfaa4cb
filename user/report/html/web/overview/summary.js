// SPDX-License-Identifier: GPL-2.0
// The overview of one result.
/** @import {Row} from "page/figures/data.js" */
/** @import {Side} from "page/shell/state.js" */
import { described, element, noteList } from "page/base/dom.js";
import { formatCell, typeOfName } from "page/base/format.js";
import { culpritShares } from "page/figures/culprits.js";
import { durationOf, isFiltering, rangeOf } from "page/figures/filter.js";
import { binStep } from "page/figures/series.js";
import { columnOf, regroup, sortRows } from "page/figures/table.js";
import { rowsBy, tableFor, usualKeys, viewOf } from "page/figures/views.js";
import { valuesOf } from "page/grid/cells.js";
import { sampleTermsCaveat } from "page/grid/tools.js";
import { Chart, paletteOf } from "page/overview/chart.js";
import {
	HISTOGRAMS,
	TOP_ROWS,
	describeMetric,
	histogramSection,
	section,
	tableSection,
	unfilteredNote,
} from "page/overview/sections.js";
import { culpritsSection, verdictSection } from "page/overview/verdict.js";

/** The metrics that the page can add up under a filter: metric, view and measure. */
const TOTALS = [
	["wakeups", "wakeups", "count"],
	["wakeups_per_second", "wakeups", "per_second"],
	["timer_expiries", "timers", "expiries"],
	["cpu_time_ns", "tasks", "cpu_time_ns"],
];

/** The first rows of views, with the keys and columns that the terminal's summary gives them.
 * @typedef {{title: string, view: string, keys?: string[], columns: string[], by?: string, keeps?: (row: Row) => unknown}} Top
 * @type {Top[]} */
const TOPS = [
	{
		title: "Energy",
		view: "energy",
		keys: ["consumer", "kind"],
		columns: ["consumer", "joules", "watts", "percent", "basis"],
		by: "joules",
		keeps: ({ cells }) => cells.joules,
	},
	{
		title: "Top hotspots",
		view: "hotspots",
		columns: ["function", "module", "samples", "percent", "cpi"],
		by: "percent",
	},
	{
		title: "Top-down",
		view: "topdown",
		columns: ["core_type", "metric", "parent", "percent", "flagged"],
		keeps: ({ cells }) => cells.percent !== null && (!cells.parent || cells.flagged),
	},
	{
		title: "Counted events",
		view: "counts",
		columns: ["event", "count", "unit", "per_second", "note"],
	},
	{
		title: "perf's metrics",
		view: "perf-metrics",
		columns: ["metric", "core_type", "place", "value", "unit"],
	},
	{
		title: "Top kernel work",
		view: "work",
		columns: ["function", "module", "per_second", "cpu_time_ns"],
		by: "cpu_time_ns",
	},
];

/** @param {Side} side @param {Row[]} whole @returns {Row[]} */
function filteredMetrics({ result, filter }, whole) {
	const known = TOTALS.filter(([metric]) => whole.some(({ cells }) => cells.metric === metric));
	const lowerBounds = new Set(result.lostEvents ? ["value"] : []);

	return [
		{ cells: { metric: "duration_ns", value: durationOf(result, filter) } },
		...known.map(([metric, view, measure]) => ({
			cells: { metric, value: rowsBy(result, filter, view, [])[0]?.cells[measure] ?? 0 },
			lowerBounds,
		})),
	];
}

/** @param {Side} side */
function metrics(side) {
	const table = viewOf(side.result, "summary")?.tables[0];

	if (!table) return null;
	const known = table.rows.filter(({ cells }) => cells.value !== null);
	const isFiltered = isFiltering(side.filter);
	const rows = isFiltered ? filteredMetrics(side, known) : known;
	/** @param {Row} row */
	const tile = (row) => {
		const { metric, value, note } = row.cells;
		const text = describeMetric(metric) + (note ? `. Here: ${note}.` : "");

		return element(
			"div",
			{ tabindex: 0, "data-metric": metric, "data-value": value, ...described(text) },
			element("dt", {}, `${metric}`.replace(/_ns$|_percent$/, "").replaceAll("_", " ")),
			element("dd", {}, formatCell(table.columns[1], row, typeOfName(metric))),
		);
	};
	const content = [
		element("dl", { class: "metrics" }, rows.map(tile)),
		isFiltered &&
			element(
				"p",
				{ class: "none" },
				"The page cannot work out the other metrics under a filter.",
			),
	];

	return section(
		isFiltered ? "Metrics under the filter" : "Metrics",
		{ tab: "summary" },
		() => valuesOf(table.columns, rows),
		content,
		"wide",
	);
}

/** @param {Side} side @param {Top} top */
function topSection(side, { title, view: name, keys: ownKeys, columns, by, keeps }) {
	const view = viewOf(side.result, name);

	if (!view || view.isEmpty) return null;
	const keys = ownKeys ?? usualKeys(view);
	const table = tableFor(side.result, side.filter, view, keys);

	if (!table) return null;
	const rows = sortRows(regroup(table, keys).filter(keeps ?? Boolean), by ?? null, true, keys);
	const shown = columns.flatMap((column) => columnOf(table, column) ?? []);

	return tableSection(
		title,
		{ tab: name, keys },
		shown,
		rows.slice(0, by ? TOP_ROWS + 1 : 3 * TOP_ROWS),
		unfilteredNote(side, name),
	);
}

/** @param {Side} side */
function story(side) {
	const { result, filter } = side;
	const shares = culpritShares(result, filter);
	const colourOf = paletteOf(shares);
	const [from, to] = rangeOf(result, filter);
	const chart = new Chart(side, shares, binStep(result, to - from), colourOf);
	const title = shares.length ? "Wake-ups a second, by culprit" : "Power";

	return element(
		"div",
		{ class: "story" },
		verdictSection(side),
		(shares.length > 0 || chart.power) &&
			section(title, { tab: "timeline" }, () => chart.values(), chart.draw(), "over-time"),
		culpritsSection(side, shares, colourOf),
	);
}

/** @param {Side} side */
export function summaryTab(side) {
	const isFiltered = isFiltering(side.filter);
	const [states, ...histograms] = HISTOGRAMS.map((bars) => histogramSection(bars, [side]));

	return [
		sampleTermsCaveat(side.filter),
		element(
			"div",
			{ class: "sections" },
			isFiltered && metrics(side),
			story(side),
			states,
			TOPS.map((top) => topSection(side, top)),
			histograms,
			!isFiltered && metrics(side),
		),
		noteList(viewOf(side.result, "summary")?.tables[0].notes ?? []),
	];
}
