// SPDX-License-Identifier: GPL-2.0
// The rows that a grid shows: flat, or nested key by key and then frame by frame.
/** @import {Fields, Row, Table} from "page/data.js" */
/** @import {GridState} from "page/state.js" */
/** @import {Group} from "page/table.js" */
import { columnOf, identify, merge, regroup, sortRows } from "page/table.js";
import { groupBy } from "page/tracks.js";

/**
 * @typedef {object} Line
 * @property {string} id
 * @property {Group} group
 * @property {number} depth
 * @property {string | null} key That the line is named for, when nested.
 * @property {string} [frame]
 * @property {boolean | null} expanded Null if there is nothing below it.
 */

/** A sample's stack starts with the function that its row has already named. @param {Row} row */
function callers({ cells }) {
	const frames = cells.stack ? String(cells.stack).split("\n") : [];

	return "function" in cells ? frames.slice(1) : frames;
}

/** @param {Table} table @param {GridState} grid */
export function nestedLines(table, grid) {
	const keys = grid.keys.filter((key) => key !== "stack");
	const hasStack = keys.length < grid.keys.length;
	/** @type {Line[]} */
	const lines = [];

	/** @param {Row[]} rows @param {number} depth @returns {(Group & {frame?: string})[]} */
	function groupsAt(rows, depth) {
		if (depth < keys.length) return regroup(table, keys.slice(0, depth + 1), rows);
		return [...groupBy(rows, (row) => callers(row)[depth - keys.length])]
			.filter(([frame]) => frame !== undefined)
			.map(([frame, members]) => ({ ...merge(table, members, keys), frame }));
	}

	/** @param {Row[]} rows @param {number} depth @param {string} parent */
	function add(rows, depth, parent) {
		const key = keys[depth] ?? null;

		for (const group of sortRows(groupsAt(rows, depth), grid.sort, grid.descending, keys)) {
			const id = parent + JSON.stringify(group.frame ?? group.cells[key]);
			const hasMore =
				depth + 1 < keys.length ||
				(hasStack &&
					group.members.some((row) => callers(row).length > depth + 1 - keys.length));
			const opensUnasked = depth === 0 && keys.length > 1;
			const expanded = hasMore ? (grid.expanded.get(id) ?? opensUnasked) : null;

			lines.push({ id, group, depth, key, frame: group.frame, expanded });
			if (expanded) add(group.members, depth + 1, id);
		}
	}

	add(table.rows, 0, "");
	return lines;
}

/** For a view whose rows name their parents, such as topdown.
 * @param {Line[]} flat @param {GridState} grid */
function underParents(flat, grid) {
	const others = grid.keys.filter((key) => key !== "metric" && key !== "parent");
	/** @param {Line} line @param {string} key */
	const place = ({ group }, key) => identify(group, [...others, key]);
	const present = new Set(flat.map((line) => place(line, "metric")));
	const children = groupBy(flat, (line) => place(line, "parent"));
	/** @param {Line} line @param {number} depth @returns {Line[]} */
	const subtree = (line, depth) => {
		const below = children.get(place(line, "metric"));
		const expanded = below ? (grid.expanded.get(line.id) ?? true) : null;
		const rest = expanded && below ? below.flatMap((child) => subtree(child, depth + 1)) : [];

		return [{ ...line, depth, expanded }, ...rest];
	};

	return flat.flatMap((line) => (present.has(place(line, "parent")) ? [] : subtree(line, 0)));
}

/** @param {Table} table @param {GridState} grid @returns {Line[]} */
export function flatLines(table, grid) {
	const groups = sortRows(regroup(table, grid.keys), grid.sort, grid.descending, grid.keys);
	const lines = groups.map((group) => {
		return { id: identify(group, grid.keys), group, depth: 0, key: null, expanded: null };
	});

	return columnOf(table, "parent") && grid.keys.includes("metric")
		? underParents(lines, grid)
		: lines;
}

/** @param {Line} line @param {GridState} grid @returns {Fields} */
export function keysOfLine({ group: { cells } }, grid) {
	return Object.fromEntries(
		grid.keys.filter((key) => key in cells).map((key) => [key, cells[key]]),
	);
}
