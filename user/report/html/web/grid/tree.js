// SPDX-License-Identifier: GPL-2.0
// The rows that a grid shows: flat, or nested key by key and then frame by frame.
/** @import {Row, Table} from "page/figures/data.js" */
/** @import {Group} from "page/figures/table.js" */
import { isFound } from "page/base/dom.js";
import { identify, merge, regroup } from "page/figures/table.js";
import { groupBy } from "page/figures/tracks.js";

/**
 * @typedef {object} Line
 * @property {string} id
 * @property {Group} group
 * @property {number} depth
 * @property {string[]} keys Those that its figures are by. When nested, the last is its label.
 * @property {string[]} [frames] The start of its stack; none for the rows without a stack.
 * @property {boolean | null} expanded Null if there is nothing below it.
 *
 * @typedef {object} Layout
 * @property {string[]} keys
 * @property {(keys: string[]) => Table} tableFor
 * @property {(lines: Line[]) => Line[]} sort
 * @property {(id: string, unasked: boolean) => boolean} isExpanded
 * @property {(group: Group) => boolean} isTotal
 */

/** @param {Group} group @param {string[]} keys @returns {Line} */
function lineOf(group, keys) {
	return { id: identify(group, keys), group, depth: 0, keys, expanded: null };
}

/** @param {Row} row */
function framesOf({ cells }) {
	return cells.stack ? `${cells.stack}`.split("\n") : [];
}

/** @param {Table} table @param {Row[]} rows @param {string[]} keys @param {string[]} frames
 * @returns {Line[]} */
function frameLines(table, rows, keys, frames) {
	const groups = groupBy(rows, (row) => framesOf(row)[frames.length]);

	// Rows without a stack get a line, so that the lines add up.
	if (frames.length || (keys.length && groups.size === 1))
		groups.delete(/** @type {any} */ (undefined));
	return [...groups].map(([frame, members]) => {
		const line = lineOf(merge(table, members, keys), keys);
		const own = frame === undefined ? [] : [...frames, frame];

		return { ...line, id: line.id + JSON.stringify(own), frames: own };
	});
}

/** Each level is the view grouped by the keys so far, and so has the command line's figures.
 * @param {Layout} layout */
export function nestedLines({ keys: allKeys, tableFor, sort, isExpanded, isTotal }) {
	const keys = allKeys.filter((key) => key !== "stack");
	const stacks = keys.length < allKeys.length ? tableFor(allKeys) : null;
	const stacksByKeys = groupBy(stacks?.rows ?? [], (row) => identify(row, keys));
	/** By depth, then by the line above. @type {Map<string, Group[]>[]} */
	const levels = [];

	/** @param {Line | null} parent @returns {Line[]} */
	function childrenOf(parent) {
		const above = parent?.keys ?? [];
		const id = parent ? identify(parent.group, above) : "[]";

		if (above.length < keys.length) {
			const own = keys.slice(0, above.length + 1);

			levels[above.length] ??= groupBy(regroup(tableFor(own), own), (group) =>
				identify(group, above),
			);
			return (levels[above.length].get(id) ?? [])
				.filter((group) => !parent || !isTotal(group) || isTotal(parent.group))
				.map((group) => lineOf(group, own));
		}
		if (!stacks || parent?.frames?.length === 0) return [];
		const rows = parent?.frames ? parent.group.members : stacksByKeys.get(id);

		return frameLines(stacks, rows ?? [], keys, parent?.frames ?? []);
	}

	/** @param {Line[]} lines @param {number} depth @returns {Line[]} */
	function withChildren(lines, depth) {
		return sort(lines).flatMap((line) => {
			const children = childrenOf(line);
			const expanded = children.length
				? isExpanded(line.id, !depth && keys.length > 1)
				: null;

			return [
				{ ...line, depth, expanded },
				...(expanded ? withChildren(children, depth + 1) : []),
			];
		});
	}

	return withChildren(childrenOf(null), 0);
}

/** For rows that name their parents and come after them, as in topdown and callees.
 * @param {Layout} layout */
export function linesUnderParents({ keys, tableFor, sort, isExpanded }) {
	/** The latest line of each name or depth. @type {Map<unknown, Line>} */
	const latest = new Map();
	const lines = regroup(tableFor(keys), keys).map((group) => lineOf(group, keys));
	const children = groupBy(lines, (line) => {
		const { metric, parent, depth } = line.group.cells;
		const above = latest.get(typeof depth === "number" ? depth - 1 : parent);

		latest.set(depth ?? metric, line);
		return above;
	});
	/** @param {Line | undefined} parent @param {number} depth @returns {Line[]} */
	const below = (parent, depth) =>
		sort(children.get(parent) ?? []).flatMap((line) => {
			const { flagged, percent } = line.group.cells;
			const opensUnasked = flagged === undefined ? Number(percent) >= 10 : Boolean(flagged);
			const expanded = children.has(line) ? isExpanded(line.id, opensUnasked) : null;

			return [{ ...line, depth, expanded }, ...(expanded ? below(line, depth + 1) : [])];
		});

	return below(undefined, 0);
}

/** @param {Layout} layout */
export function flatLines({ keys, tableFor, sort }) {
	return sort(regroup(tableFor(keys), keys).map((group) => lineOf(group, keys)));
}

/** The lines that have the text in them, and those above them in a tree.
 * @param {Line[]} lines @param {string} text */
export function searchLines(lines, text) {
	const kept = [];
	let wantedDepth = 0;

	for (const line of lines.toReversed()) {
		const { keys, frames, group, depth } = line;
		const texts = Object.values(group.cells).filter((value) => typeof value === "string");
		const values = frames?.slice(-1) ?? [...texts, ...keys.map((key) => group.cells[key])];

		if (depth >= wantedDepth && !isFound(values, text)) continue;
		kept.push(line);
		wantedDepth = depth;
	}
	return kept.reverse();
}
