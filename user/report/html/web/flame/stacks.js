// SPDX-License-Identifier: GPL-2.0
// The tree of stacks that a flame graph draws, from one result or from two.
/** @import {Fields, Result} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
import { rowsBy } from "page/figures/views.js";

/**
 * @typedef {object} Frame
 * @property {string} name
 * @property {Frame | null} parent
 * @property {Map<string, Frame>} children
 * @property {number[]} amounts One for each result.
 * @property {number} width Their sum, so that what only one result has still shows.
 */

/** The keys give a path from its root, as in `pwrread export`, and its service.
 * @type {Record<string, {keys: string[], measure: string, unit: string}>} */
export const STACK_KINDS = {
	wakeups: {
		keys: ["reason", "unit", "owner", "stack", "object"],
		measure: "count",
		unit: "wake-ups",
	},
	timers: {
		keys: ["kind", "unit", "owner", "stack", "object"],
		measure: "expiries",
		unit: "expiries",
	},
	hotspots: { keys: ["unit", "comm", "stack"], measure: "samples", unit: "samples" },
};

/** How a frame was found says nothing of which it is, and lines and addresses differ between builds.
 * @param {string} frame @param {boolean} acrossBuilds */
function nameOf(frame, acrossBuilds) {
	const name = frame.replace(/ \(at first sight\)$/, "");

	return acrossBuilds ? name.replace(/\] .*/, "]").replace(/^0x[0-9a-f]+/, "(unnamed)") : name;
}

/** @param {Fields} cells @param {string[]} keys @param {boolean} acrossBuilds */
function pathOf(cells, keys, acrossBuilds) {
	const frames = keys.flatMap((key) => (cells[key] ? `${cells[key]}`.split("\n").reverse() : []));

	return frames.length ? frames.map((frame) => nameOf(frame, acrossBuilds)) : ["(unknown)"];
}

/** @param {string} view @param {string[]} keys @param {string} measure
 * @param {{result: Result, filter: Filter, scale: number}[]} sources */
export function stackTree(view, keys, measure, sources) {
	/** @param {string} name @param {Frame | null} parent @returns {Frame} */
	const newFrame = (name, parent) => ({
		name,
		parent,
		children: new Map(),
		amounts: sources.map(() => 0),
		width: 0,
	});
	const root = newFrame("all", null);

	sources.forEach(({ result, filter, scale }, index) => {
		for (const { cells } of rowsBy(result, filter, view, keys)) {
			const amount = Number(cells[measure] ?? 0) * scale;
			let frame = root;

			if (!amount) continue;
			for (const name of [null, ...pathOf(cells, keys, sources.length > 1)]) {
				if (name !== null) {
					if (!frame.children.has(name)) frame.children.set(name, newFrame(name, frame));
					frame = /** @type {Frame} */ (frame.children.get(name));
				}
				frame.amounts[index] += amount;
				frame.width += amount;
			}
		}
	});
	return root;
}

/** From below the root. @param {Frame} frame @returns {Frame[]} */
export function framesTo(frame) {
	return frame.parent ? [...framesTo(frame.parent), frame] : [];
}

/** The amounts in the frames that match, counting none twice.
 * @param {Frame} frame @param {(frame: Frame) => boolean} matches @returns {number[]} */
export function matchedAmounts(frame, matches) {
	if (matches(frame)) return frame.amounts;
	return [...frame.children.values()]
		.map((child) => matchedAmounts(child, matches))
		.reduce(
			(sums, amounts) => sums.map((sum, index) => sum + amounts[index]),
			frame.amounts.map(() => 0),
		);
}
