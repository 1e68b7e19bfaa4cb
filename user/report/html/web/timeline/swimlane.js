// SPDX-License-Identifier: GPL-2.0
// What all swimlanes have in common.
/** @import {Range, Track} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
/** @import {Painter} from "page/timeline/paint.js" */
import { formatCount, formatDuration } from "page/base/format.js";
import { groupBy, sumOver } from "page/figures/tracks.js";

/**
 * @typedef {object} Swimlane
 * @property {string} id
 * @property {string} title
 * @property {string} [subtitle]
 * @property {number} height
 * @property {Filter["terms"]} [terms] To filter in on.
 * @property {{title: string, subtitle: string, terms: Filter["terms"]}} [group] Its process.
 * @property {number} [tid]
 * @property {(painter: Painter) => void} draw
 * @property {(range: Range) => string[]} describe
 * @property {(range: Range, y?: number) => Range | undefined} [spanAt] A frame, marker, storm or
 * suspend at that moment, and at that height if one is given.
 */

export const MARKS = 8;
export const BAND = 22;
export const ROW = 15;
const MOST_LINES = 4;

/** @param {Track[]} tracks */
export function byKind(tracks) {
	const kinds = groupBy(tracks, ({ kind }) => kind);

	return (/** @type {string} */ kind) => kinds.get(kind) ?? [];
}

/** The largest sums in a range, a line each.
 * @param {Track[]} tracks @param {Range} range @param {"amount" | "count"} what
 * @param {(track: Track) => string} nameOf */
export function largest(tracks, range, what, nameOf) {
	const sums = new Map();

	for (const track of tracks) {
		const sum = sumOver(track, range)[what];

		if (sum) sums.set(nameOf(track), (sums.get(nameOf(track)) ?? 0) + sum);
	}
	return [...sums]
		.sort((a, b) => b[1] - a[1])
		.slice(0, MOST_LINES)
		.map(
			([name, sum]) =>
				`${name}: ${what === "count" ? `${formatCount(sum)}×` : formatDuration(sum)}`,
		);
}

/** @param {Track} track */
export function sampleName({ fields }) {
	return `Sampled in ${fields.function}`;
}

/** @param {Painter} painter @param {string} colour @param {Track[]} tracks @param {number} bottom */
export function drawMarks(painter, colour, tracks, bottom) {
	const counts = painter.sum(tracks, "count");

	painter.band(
		colour,
		counts,
		counts.reduce((most, count) => Math.max(most, count)),
		bottom,
		MARKS - 1,
	);
}
