// SPDX-License-Identifier: GPL-2.0
// Adds a view's rows up again under the page's filter. A feed turns the sum of one kind of track
// into cells of one view. Their keys follow identity.c.
/** @import {Cause, Fields, Result, Row, Table, Thread, Track, Value, View} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
import { coveredSeconds, keptTracks, rangeOf } from "page/figures/filter.js";
import { finishSamples, sampleKeys, sampleMeasures } from "page/figures/samples.js";
import { measuresOf } from "page/figures/table.js";
import { sumOver } from "page/figures/tracks.js";

/**
 * @typedef {{amount: number, count: number}} Sum
 * @typedef {object} Context
 * @property {Result} result
 * @property {Filter} filter
 * @property {Table} usual The view without the filter.
 * @property {boolean} byFunction Whether function is among the keys in use.
 * @property {(cpu: Value) => number} seconds
 * @typedef {(track: Track, sum: Sum, context: Context) => (Fields | undefined)[]} Feed
 */

/** A site's counts are divided among its code as a whole, and a worker's function needs its runs. */
const NOT_IN_TRACKS = { keys: ["code", "code_at"], measures: ["work"] };

/** @param {Thread | undefined} thread @returns {Fields} */
function threadKeys(thread) {
	return { ...thread?.process, pid: thread?.pid, tid: thread?.tid, comm: thread?.comm };
}

/** @param {Filter} filter */
function isByCpuAlone({ terms }) {
	return Object.keys(terms).every((name) => name === "cpu");
}

/** @param {{kind?: string, pid?: number, cause: Cause, process?: Fields} | undefined} site
 * @param {Fields} measures @param {Context} context @returns {Fields | undefined} */
function siteRow(site, measures, { filter }) {
	const zeros = { arms: 0, cancels: 0, expiries: 0, callback_ns: 0, wakeups: 0, avoidable: 0 };
	// Any other filter drops the tick's wake-ups.
	const ticks = isByCpuAlone(filter) ? (measures.tick_wakeups ?? 0) : null;

	if (!site) return undefined;
	const keys = { .../** @type {Fields} */ (site.cause), ...site.process };

	return { ...keys, kind: site.kind, pid: site.pid, ...zeros, ...measures, tick_wakeups: ticks };
}

/** @type {Feed} */
function frequencyRow({ cpu, place, fields }, { amount }, { usual, filter }) {
	const whole = usual.rows.find(({ cells }) => cells.cpu === cpu && cells.khz === fields.khz);
	const basis = fields.khz && (whole?.cells.basis ?? "requested");
	// The effective frequency is a mean over the whole capture.
	const isKnown = basis !== "effective" || (isByCpuAlone(filter) && !filter.range);

	if (!("khz" in fields)) return [];
	return [{ ...place, ...(isKnown && { khz: fields.khz, basis }), time_ns: amount }];
}

/** By view, then by kind of track. @type {Record<string, Record<string, Feed>>} */
const FEEDS = {
	idle: {
		state: ({ place, fields }, { amount, count }) => [
			{
				...place,
				...fields,
				time_ns: amount,
				...(fields.index === null ? {} : { entries: count, irq_ns: 0 }),
			},
		],
		irq: ({ place, fields }, { amount }) => [{ ...place, ...fields, irq_ns: amount }],
	},
	freq: { state: frequencyRow },
	wakeups: {
		wakeup: ({ cause, thread, cpu, place }, { count }, { seconds }) => [
			{
				.../** @type {Fields} */ (cause),
				...place,
				...(thread ? threadKeys(thread) : cause?.holder),
				count,
				per_second: count / seconds(cpu),
			},
		],
	},
	timers: {
		arm: ({ fields }, { count }, context) => [siteRow(fields.site, { arms: count }, context)],
		cancel: ({ fields }, { count }, context) => [
			siteRow(fields.site, { cancels: count }, context),
		],
		expiry: ({ fields }, { amount, count }, context) => [
			siteRow(fields.site, { expiries: count, callback_ns: amount }, context),
		],
		wakeup: ({ fields }, { amount, count }, context) => [
			siteRow(fields.site, { wakeups: count, avoidable: amount }, context),
			siteRow(fields.tickKeeper, { tick_wakeups: count }, context),
		],
	},
	tasks: {
		run: ({ thread }, { amount }) => [
			{ ...threadKeys(thread), cpu_time_ns: amount, wakeups: 0 },
		],
		wakeup: ({ thread }, { count }) => [
			thread && { ...threadKeys(thread), cpu_time_ns: 0, wakeups: count },
		],
	},
	hotspots: {
		sample: (track, sum, { result: { profile }, byFunction }) => [
			{
				core_type: profile.knowsCpus ? track.place?.core_type : null,
				...sampleKeys(track, profile, byFunction),
				...sampleMeasures(track, sum, profile),
			},
		],
	},
};

/** @param {string} view @param {string[]} keys */
export function canAddUp(view, keys) {
	return view in FEEDS && !keys.some((key) => NOT_IN_TRACKS.keys.includes(key));
}

/** The tracks that have the keys of a view's rows. @param {Result} result @param {string} view */
export function tracksOfView({ tracks }, view) {
	const kinds = view === "timers" ? ["arm", "cancel", "expiry"] : Object.keys(FEEDS[view] ?? {});

	return tracks.filter(({ kind }) => kinds.includes(kind));
}

/** @param {Result} result @param {Filter} filter @param {View} view @param {boolean} byFunction
 * @returns {Table} */
export function addUp(result, filter, view, byFunction) {
	const [usual] = view.tables;
	const byKind = FEEDS[view.name];
	const range = rangeOf(result, filter);
	const context = { result, filter, usual, byFunction, seconds: coveredSeconds(result, filter) };
	const measures = measuresOf(usual).map(({ name }) => name);
	// What the trace lacks stays null.
	const absent = measures.filter((name) => usual.rows.every(({ cells }) => cells[name] === null));
	const unknowns = new Set(
		NOT_IN_TRACKS.measures.filter((name) => measures.includes(name) && !absent.includes(name)),
	);
	const bounded = new Set(usual.rows.flatMap(({ lowerBounds }) => [...(lowerBounds ?? [])]));
	// The module's exact totals of timers cover only a whole result.
	const lowerBounds = result.lostEvents && view.name === "timers" ? new Set(measures) : bounded;
	const notes = [...usual.notes];
	/** @type {Row[]} */
	const rows = [];

	for (const track of keptTracks(result.tracks, filter.terms)) {
		const sum = byKind[track.kind] && sumOver(track, range);

		if (!sum || !(sum.amount || sum.count)) continue;
		for (const cells of byKind[track.kind](track, sum, context)) {
			if (!cells) continue;
			for (const name of absent) cells[name] = null;
			rows.push({ cells, lowerBounds, unknowns });
		}
	}
	if (view.name === "hotspots") finishSamples(rows, result.profile);
	if (view.name === "hotspots" && result.crowded)
		notes.unshift("The page has too many stacks, so under a filter some samples lack callers.");
	return {
		name: view.name,
		columns: [...view.keys, ...measuresOf(usual)],
		rows,
		notes,
		with: [],
		without: [],
		isFromTracks: true,
	};
}
