// SPDX-License-Identifier: GPL-2.0
// Merges and sorts rows by each column's role, as table.c does.
/** @import {Column, Row, Table, Value} from "page/figures/data.js" */
import { groupBy } from "page/figures/tracks.js";

/** @typedef {Row & {members: Row[]}} Group Its ratios and shares are worked out. */

/** Null sorts first. @param {Value | undefined} a @param {Value | undefined} b */
export function compareValues(a = null, b = null) {
	if (a === null || b === null) return Number(a !== null) - Number(b !== null);
	return a < b ? -1 : Number(a > b);
}

/** @param {Table} table @param {string | null | undefined} name */
export function columnOf(table, name) {
	return table.columns.find((column) => column.name === name);
}

/** @param {Table} table */
export function keysOf(table) {
	return table.columns.filter(({ role }) => role === "key");
}

/** @param {Table} table */
export function measuresOf(table) {
	return table.columns.filter(({ role }) => role !== "key");
}

/** @param {Row} row @param {string[]} keys */
export function identify({ cells }, keys) {
	return JSON.stringify(keys.map((key) => cells[key] ?? null));
}

/** @param {Column} column @param {Group} group */
function combine({ name, role }, group) {
	/** @type {Value} */
	let value = null;
	let divisor = 0;

	for (const row of group.members) {
		const cell = row.cells[name] ?? null;

		if (row.unknowns?.has(name)) (group.unknowns ??= new Set()).add(name);
		if (cell === null) continue;
		if (role !== "max" && value !== null) value = Number(value) + Number(cell);
		else if (compareValues(cell, value) > 0) value = cell;
		divisor += row.divisors?.[name] ?? 0;
		if (row.lowerBounds?.has(name)) (group.lowerBounds ??= new Set()).add(name);
	}
	if (role === "ratio") value = divisor ? Number(value) / divisor : null;
	group.cells[name] = value;
}

/** @type {WeakMap<Row[], Map<string, Map<string, number>>>} */
const knownTotals = new WeakMap();

/** A measure's total within each scope. @param {Row[]} rows @param {string[]} scope
 * @param {string} measure */
function totalsOf(rows, scope, measure) {
	const known = knownTotals.get(rows) ?? new Map();
	const question = JSON.stringify([scope, measure]);
	const totals = known.get(question) ?? new Map();

	if (!known.has(question)) {
		for (const row of rows) {
			const id = identify(row, scope);

			totals.set(id, (totals.get(id) ?? 0) + Number(row.cells[measure] ?? 0));
		}
		knownTotals.set(rows, known.set(question, totals));
	}
	return totals;
}

/** @param {Table} table @param {Column} column @param {Group} group @param {string[]} keys */
function workOutShare(table, { name, shareOf }, group, keys) {
	const part = group.cells[`${shareOf}`];
	const scope = keys.filter((key) => columnOf(table, key)?.scope);
	const total = totalsOf(table.rows, scope, `${shareOf}`).get(identify(group, scope));

	group.cells[name] = total && part !== null ? (100 * Number(part)) / total : null;
}

/** One row from members of the table that agree in keys.
 * @param {Table} table @param {Row[]} members @param {string[]} keys @returns {Group} */
export function merge(table, members, keys) {
	const [first] = members;
	/** @type {Group} */
	const group = {
		cells: Object.fromEntries(keys.map((key) => [key, first.cells[key] ?? null])),
		members,
	};
	const isAsWritten = !table.isFromTracks && members.length === 1;
	const hasOwnKeys = isAsWritten && keys.length === keysOf(table).length;
	const measures = measuresOf(table);

	for (const column of measures)
		if (!column.shareOf && !column.afterMerge) combine(column, group);
	const derived = isAsWritten ? first.cells : (table.derive?.(group.cells) ?? {});

	for (const column of measures) {
		const { name } = column;

		if (column.shareOf && hasOwnKeys) group.cells[name] = first.cells[name];
		else if (column.shareOf) workOutShare(table, column, group, keys);
		if (!column.afterMerge) continue;
		group.cells[name] = derived[name] ?? null;
		if (!(name in derived)) (group.unknowns ??= new Set()).add(name);
	}
	return group;
}

/** @param {Table} table @param {string[]} keys @param {Row[]} [rows] */
export function regroup(table, keys, rows = table.rows) {
	const groups = groupBy(rows, (row) => identify(row, keys));

	return [...groups.values()].map((members) => merge(table, members, keys));
}

/** Ties go by the keys.
 * @template {Row} T @param {T[]} rows @param {string | null} column @param {boolean} descending
 * @param {string[]} keys */
export function sortRows(rows, column, descending, keys) {
	if (!column) return rows;
	return rows.sort((a, b) =>
		keys.reduce(
			(order, key) => order || compareValues(a.cells[key], b.cells[key]),
			compareValues(a.cells[column], b.cells[column]) * (descending ? -1 : 1),
		),
	);
}
