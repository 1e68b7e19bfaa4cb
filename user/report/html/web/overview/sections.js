// SPDX-License-Identifier: GPL-2.0
// The boxes that both overviews are made of.
/** @import {Column, Row, Value} from "page/figures/data.js" */
/** @import {Side, TabState} from "page/shell/state.js" */
/** @import {Child} from "page/base/dom.js" */
import { copyButton, tabulate } from "page/base/clipboard.js";
import { button, described, element } from "page/base/dom.js";
import { columnTitle, formatValue } from "page/base/format.js";
import { NO_FILTER, isFiltering } from "page/figures/filter.js";
import { compareValues } from "page/figures/table.js";
import { applicableFilter, rowsBy, viewOf } from "page/figures/views.js";
import { alignment, asShown, dataCell, valuesOf } from "page/grid/cells.js";
import { openTab, state } from "page/shell/state.js";

export const TOP_ROWS = 5;

/** @param {Value | undefined} metric */
export function describeMetric(metric) {
	return state.data.metrics[String(metric)]?.description ?? `The summary's ${metric}`;
}

/** @typedef {{tab: string} & Partial<TabState>} Details The tab that shows more, and how. */

/** @param {string} title @param {Details} details
 * @param {() => (Value | undefined)[][]} values For the clipboard. @param {Child | Child[]} content */
export function section(title, { tab, ...changes }, values, content, kind = "") {
	return element(
		"section",
		{ class: kind || null, "aria-label": title },
		element(
			"header",
			{},
			element("h2", {}, title),
			button("Details", () => openTab(tab, changes), {
				class: "link",
				"data-id": `details ${title}`,
			}),
			copyButton(title, () => tabulate(values()), "Copy"),
		),
		content,
	);
}

/** A note for a box whose figures do not follow the filter.
 * @param {Side} side @param {string} name Of its view. */
export function unfilteredNote({ result, filter }, name) {
	const view = viewOf(result, name);
	const isIgnored =
		view && isFiltering(filter) && applicableFilter(filter, view, []) === NO_FILTER;

	return (
		isIgnored &&
		element("p", { class: "caveat" }, "These figures are without the page's filter.")
	);
}

/** Columns without any value are left out.
 * @param {string} title @param {Details} details @param {Column[]} all @param {Row[]} rows
 * @param {Child} [note] */
export function tableSection(title, details, all, rows, note) {
	const columns = all
		.map((column) => asShown(column, rows[0]))
		.filter(
			({ name }) =>
				name !== "measure" && rows.some(({ cells }) => (cells[name] ?? null) !== null),
		);
	/** @param {Column} column */
	const heading = (column) =>
		element(
			"th",
			{ class: alignment(column), ...described(column.description) },
			columnTitle(column),
		);
	/** @param {Row} row */
	const line = (row) =>
		element(
			"tr",
			{},
			columns.map((column) => dataCell(column, row, `${row.cells.measure ?? ""}`)),
		);
	const table = element(
		"table",
		{},
		element("thead", {}, element("tr", {}, columns.map(heading))),
		element("tbody", {}, rows.map(line)),
	);
	const content = [note, element("div", { class: "scroller" }, table)];

	return (
		rows.length > 0 &&
		section(
			title,
			details,
			() => valuesOf(columns, rows),
			content,
			columns.length > 6 ? "wide" : "",
		)
	);
}

/** The views that the overviews show as bars, each by one key. */
export const HISTOGRAMS = [
	{ title: "Sleep states", view: "idle", key: "state", measure: "time_ns" },
	{ title: "Frequencies", view: "freq", key: "khz", measure: "time_ns" },
	{ title: "Busy CPUs", view: "utilization", key: "busy_cpus", measure: "time_ns" },
	{ title: "Runnable threads", view: "concurrency", key: "runnable_threads", measure: "time_ns" },
	{ title: "Frame rate", view: "framerate", key: "fps", measure: "frames" },
];

/** Each value of the key, with its percentage of the measure.
 * @param {Side} side @param {typeof HISTOGRAMS[0]} histogram */
function sharesOf({ result, filter }, { view, key, measure }) {
	const order = rowsBy(result, NO_FILTER, view, [key]).map(({ cells }) => cells[key]);
	const groups = rowsBy(result, filter, view, [key]).sort(
		(a, b) => order.indexOf(a.cells[key]) - order.indexOf(b.cells[key]),
	);
	const total = groups.reduce((sum, { cells }) => sum + Number(cells[measure]), 0);

	return new Map(
		total
			? groups.map(({ cells }) => [
					cells[key] ?? null,
					(100 * Number(cells[measure])) / total,
				])
			: [],
	);
}

/** @param {Value} value @param {string} key */
function barLabel(value, key) {
	return key === "khz" && value !== null
		? `${Math.round(Number(value) / 1000)} MHz`
		: `${value ?? "unknown"}`;
}

/** @param {typeof HISTOGRAMS[0]} histogram @param {Side[]} sides One, or two. */
export function histogramSection(histogram, sides) {
	const { title, view, key } = histogram;
	const series = sides.map((side) => sharesOf(side, histogram));
	const names = series.length > 1 ? ["base", "new"] : ["percent"];
	const labels = [...new Set(series.flatMap((shares) => [...shares.keys()]))];
	/** @param {Value} label @param {number} index */
	const bar = (label, index) => {
		const percent = series[index].get(label) ?? 0;

		return element(
			"div",
			{ class: `bar ${names[index]}` },
			element("span", { style: `width: ${percent * 0.75}%` }),
			formatValue("percent", percent) + (series.length > 1 ? ` ${names[index]}` : ""),
		);
	};

	if (
		series.some((shares) => !shares.size) ||
		labels.every((label) => label === null || label === "unknown")
	)
		return null;
	if (labels.every((label) => typeof label !== "string")) labels.sort(compareValues);
	const bars = labels.flatMap((label) => [
		element("dt", {}, barLabel(label, key)),
		element(
			"dd",
			{},
			series.map((_, index) => bar(label, index)),
		),
	]);
	const values = () => [
		[key, ...names],
		...labels.map((label) => [label, ...series.map((shares) => shares.get(label) ?? 0)]),
	];

	return section(title, { tab: view, keys: [key] }, values, [
		unfilteredNote(sides[0], view),
		element("dl", { class: "bars" }, bars),
	]);
}
