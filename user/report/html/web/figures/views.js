// SPDX-License-Identifier: GPL-2.0
// Finds the table that a grouping of a view is merged from.
/** @import {Result, Table, View} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
import { addUp, canAddUp } from "page/figures/feeds.js";
import { NO_FILTER, SAMPLE_TERMS, isFiltering, withoutTerms } from "page/figures/filter.js";
import { SAMPLE_VIEWS, deriveRatios } from "page/figures/samples.js";
import { columnOf, keysOf, regroup } from "page/figures/table.js";

/** @type {WeakMap<Result, Map<string, Table>>} */
const addedUp = new WeakMap();
const MOST_KEPT_TABLES = 16;

/** @param {{views: View[]}} owner @param {string} name */
export function viewOf({ views }, name) {
	return views.find((view) => view.name === name);
}

/** @param {View} view */
export function usualKeys(view) {
	return keysOf(view.tables[0]).map(({ name }) => name);
}

/** The first grain that fits the keys; undefined if the page was not given it by those keys.
 * @param {View} view @param {string[]} keys */
export function storedTable({ tables }, keys) {
	const table = tables.find(
		(grain) =>
			grain.with.every((key) => keys.includes(key)) &&
			!grain.without.some((key) => keys.includes(key)),
	);

	return table && keys.every((key) => columnOf(table, key)) ? table : undefined;
}

/** As much of the filter as the page can apply to a grouping.
 * @param {Filter} filter @param {View} view @param {string[]} keys */
export function applicableFilter(filter, { name, isEmpty }, keys) {
	if (isEmpty || !canAddUp(name, keys)) return NO_FILTER;
	return name === "hotspots" ? filter : withoutTerms(filter, SAMPLE_TERMS);
}

/** @param {Result} result @param {Filter} filter @param {View} view @param {string[]} keys */
function filteredTable(result, filter, view, keys) {
	const byFunction = keys.includes("function");
	const question = JSON.stringify([filter, view.name, byFunction]);
	const known = addedUp.get(result) ?? new Map();
	/** @type {Table} */
	const table = known.get(question) ?? addUp(result, filter, view, byFunction);

	if (known.size >= MOST_KEPT_TABLES) known.clear();
	addedUp.set(result, known.set(question, table));
	return table;
}

/** @param {Result} result @param {Filter} filter @param {View} view @param {string[]} keys */
export function tableFor(result, filter, view, keys) {
	const applied = applicableFilter(filter, view, keys);
	const table = isFiltering(applied)
		? filteredTable(result, applied, view, keys)
		: storedTable(view, keys);

	if (table && SAMPLE_VIEWS.includes(view.name))
		table.derive ??= (cells) => deriveRatios(result.profile, cells);
	return table;
}

/** The rows of `--view name --group-by keys`, in no special order.
 * @param {Result} result @param {Filter} filter @param {string} name @param {string[]} keys */
export function rowsBy(result, filter, name, keys) {
	const view = viewOf(result, name);
	const table = view && tableFor(result, filter, view, keys);

	return table ? regroup(table, keys) : [];
}
