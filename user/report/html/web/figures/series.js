// SPDX-License-Identifier: GPL-2.0
// Rates and power over time, in bins.
/** @import {Range, Result, Track} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
import { roundStep } from "page/base/format.js";
import { clip, durationOf, rangeOf } from "page/figures/filter.js";
import { eachEntry, groupBy } from "page/figures/tracks.js";

const MOST_BINS = 120;

/** @typedef {{range: Range, step: number, bins: Range[], keptNs: number[]}} Bins */

/** The width of the bins for a chart of so much time. @param {Result} result @param {number} ns */
export function binStep({ bucketNs }, ns) {
	return Math.max(roundStep(ns / MOST_BINS), bucketNs, 1);
}

/** The last bin takes in a short rest, whose rate would be mostly chance.
 * @param {Result} result @param {Filter} filter @param {number} step @returns {Bins} */
export function binsOf(result, filter, step) {
	const range = rangeOf(result, filter);
	const [from, end] = [range[0], clip(result, range)?.[1] ?? range[1]];
	const count = Math.max(Math.round((end - from) / step), 1);
	/** @type {Range[]} */
	const bins = Array.from({ length: count }, (_, index) => [
		from + index * step,
		index + 1 < count ? from + (index + 1) * step : end,
	]);

	return { range, step, bins, keptNs: bins.map((bin) => durationOf(result, filter, bin)) };
}

/** Events a second. @param {Track[]} tracks @param {Bins} bins */
export function ratesOf(tracks, { range, step, keptNs }) {
	const counts = keptNs.map(() => 0);

	for (const track of tracks)
		eachEntry(track, range, (start, length, amount, count) => {
			if (start >= range[0])
				counts[Math.min(Math.floor((start - range[0]) / step), counts.length - 1)] += count;
		});
	return counts.map((count, index) => (keptNs[index] ? (count * 1e9) / keptNs[index] : 0));
}

/** The mean of a meter's readings in a range; NaN without any.
 * @param {Track[]} tracks @param {Range} range */
export function meanWatts(tracks, [from, to]) {
	let [energy, covered] = [0, 0];

	for (const track of tracks)
		eachEntry(track, [from, to], (start, length, amount) => {
			const inside = Math.min(start + length, to) - Math.max(start, from);

			energy += length && (amount * inside) / length;
			covered += inside;
		});
	return energy / covered;
}

/** The power of the meters that make the machine's total, which never overlap; null without any.
 * @param {Result} result @param {Bins} bins */
export function totalPower({ tracks }, { bins }) {
	const counted = tracks.filter(({ kind, fields }) => kind === "power" && fields.isCounted);
	const domains = groupBy(counted, ({ fields }) => /** @type {string} */ (fields.domain));

	if (!domains.size) return null;
	return {
		domains: [...domains.keys()],
		basis: /** @type {string} */ (counted[0].fields.basis),
		watts: bins.map((bin) =>
			[...domains.values()].reduce((sum, own) => sum + meanWatts(own, bin), 0),
		),
	};
}

/** For each bin, whether events were lost in it. @param {Result} result @param {Bins} bins */
export function lossIn({ lostEvents, tracks }, { bins }) {
	const unknown = lostEvents ? tracks.filter(({ fields }) => fields.state === "unknown") : [];

	return bins.map((bin) => {
		let isLost = false;

		for (const track of unknown) eachEntry(track, bin, () => (isLost = true));
		return isLost;
	});
}
