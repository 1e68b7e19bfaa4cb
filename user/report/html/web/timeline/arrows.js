// SPDX-License-Identifier: GPL-2.0
// Arrows from the waker to the woken, for each waking that ended a CPU's sleep.
/** @import {Range, Track} from "page/figures/data.js" */
import { shape } from "page/base/dom.js";
import { eachEntry } from "page/figures/tracks.js";

/** More would hide the swimlanes. */
const MOST_ARROWS = 80;
const HEAD_PIXELS = 4;

/** @typedef {{time: number, from: string, to: string}} Arrow Between the ids of two swimlanes. */

/** An arrow starts at the waker or, for a timer or interrupt, at its CPU. Null if there are too many.
 * @param {Track[]} wakeups @param {Range} range @param {Map<unknown, string>} swimlanes By tid. */
export function arrowsIn(wakeups, range, swimlanes) {
	/** @type {Arrow[]} */
	const arrows = [];

	for (const track of wakeups) {
		const { cpu, thread, fields } = track;
		const to = swimlanes.get(fields.woken?.tid);
		const from =
			thread && thread.tid !== fields.woken?.tid ? swimlanes.get(thread.tid) : `cpu ${cpu}`;

		if (from && to)
			eachEntry(
				track,
				range,
				(time) => arrows.length > MOST_ARROWS || arrows.push({ time, from, to }),
			);
		if (arrows.length > MOST_ARROWS) return null;
	}
	return arrows;
}

/** @param {Arrow} arrow @param {number} x @param {number} start @param {number} end In pixels. */
export function arrowShape({ from, to }, x, start, end) {
	const back = end > start ? -2 * HEAD_PIXELS : 2 * HEAD_PIXELS;

	return shape(
		"g",
		{
			class: from.startsWith("cpu ") ? "by-cpu" : "by-thread",
			"data-from": from,
			"data-to": to,
		},
		shape("circle", { cx: x, cy: start, r: 2.5 }),
		shape("path", {
			d: `M${x} ${start}V${end}l${-HEAD_PIXELS} ${back}h${2 * HEAD_PIXELS}L${x} ${end}`,
		}),
	);
}
