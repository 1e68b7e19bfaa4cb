// SPDX-License-Identifier: GPL-2.0
// Adds up a track's entries over time.
/** @import {Range, Track} from "page/figures/data.js" */

const START = 0;
const LENGTH = 1;
const AMOUNT = 2;
const COUNT = 3;
const REACH = 4; // the latest end so far; unlike the ends it never falls, so it can be bisected
const STRIDE = 5;

/** @param {Track} track */
function entriesOf(track) {
	if (track.entries) return track.entries;
	const unit = track.bucketNs || 1;
	const packed = JSON.parse(`[${track.packed}]`);
	const entries = new Float64Array((packed.length / 4) * STRIDE);

	for (let i = 0, to = 0, start = 0, reach = 0; i < packed.length; i += 4, to += STRIDE) {
		const length = packed[i + 1] < 0 ? -packed[i + 1] : packed[i + 1] * unit;

		start += packed[i] * unit;
		reach = Math.max(reach, start + length);
		entries[to + START] = start;
		entries[to + LENGTH] = length;
		entries[to + AMOUNT] = packed[i + 2] + (track.bucketNs ? 0 : length);
		entries[to + COUNT] = packed[i + 3];
		entries[to + REACH] = reach;
	}
	track.packed = "";
	return (track.entries = entries);
}

/** @param {Float64Array} entries @param {number} time */
function firstReaching(entries, time) {
	let low = 0;

	for (let high = entries.length / STRIDE; low < high; ) {
		const middle = (low + high) >> 1;

		if (entries[middle * STRIDE + REACH] < time) low = middle + 1;
		else high = middle;
	}
	return low * STRIDE;
}

/** Calls visit on each entry that lies at least partly in the range.
 * @param {Track} track @param {Range} range
 * @param {(start: number, length: number, amount: number, count: number) => void} visit */
export function eachEntry(track, [from, to], visit) {
	const entries = entriesOf(track);

	for (let i = firstReaching(entries, from); i < entries.length; i += STRIDE) {
		const start = entries[i + START];
		const length = entries[i + LENGTH];

		if (start >= to) break;
		if (start >= from || start + length > from)
			visit(start, length, entries[i + AMOUNT], entries[i + COUNT]);
	}
}

/** Exact, for a range that cuts no bucket.
 * @param {Track} track @param {Range} range */
export function sumOver(track, range) {
	const [from, to] = range;
	const sum = { amount: 0, count: 0 };

	eachEntry(track, range, (start, length, amount, count) => {
		const inside = Math.min(start + length, to) - Math.max(start, from);

		sum.amount += length ? inside * (amount / length) : amount;
		if (start >= from) sum.count += count;
	});
	return sum;
}

/** Shares out a track's amounts or counts among pixels, which cover the range.
 * @param {Track} track @param {Range} range @param {Float64Array} pixels
 * @param {"amount" | "count"} what @param {number} [weight] */
export function spread(track, [from, to], pixels, what, weight = 1) {
	const entries = entriesOf(track);
	const scale = pixels.length / (to - from);
	const member = what === "amount" ? AMOUNT : COUNT;

	for (let i = firstReaching(entries, from); i < entries.length; i += STRIDE) {
		const left = (entries[i + START] - from) * scale;
		const width = entries[i + LENGTH] * scale;
		const value = entries[i + member] * weight;

		if (left >= pixels.length) break;
		if (!width) {
			if (left >= 0) pixels[left | 0] += value;
			continue;
		}
		const right = left + width;

		// Most entries of a long result lie within one pixel.
		if (left >= 0 && right <= (left | 0) + 1) {
			pixels[left | 0] += value;
			continue;
		}
		const density = value / width;

		for (
			let x = Math.max(left, 0), end = Math.min(right, pixels.length);
			x < end;
			x = (x | 0) + 1
		)
			pixels[x | 0] += density * (Math.min((x | 0) + 1, end) - x);
	}
}

/** Like Map.groupBy, which older browsers lack.
 * @template T, K @param {Iterable<T>} items @param {(item: T) => K} keyOf */
export function groupBy(items, keyOf) {
	/** @type {Map<K, T[]>} */
	const groups = new Map();

	for (const item of items) {
		const key = keyOf(item);
		const group = groups.get(key);

		if (group) group.push(item);
		else groups.set(key, [item]);
	}
	return groups;
}
