// SPDX-License-Identifier: GPL-2.0
// A view's table under the page's filter: which tracks add up to which of its columns.
/** @import {Fields, Result, Row, Table, Track} from "page/data.js" */
/** @import {Filter} from "page/filter.js" */
import { durationOf, isFiltering, keptTracks, rangeOf } from "page/filter.js";
import { columnOf, measuresOf } from "page/table.js";
import { sumOver } from "page/tracks.js";

/**
 * @typedef {{amount: number, count: number}} Sum
 * @typedef {{result: Result, filter: Filter, seconds: number}} Context
 * @typedef {(track: Track, sum: Sum, context: Context) => (Fields | null)[]} Feed
 */

/** @param {Track} track @param {Result} result */
function stateKeys({ cpu, fields }, result) {
	return { ...result.cpus.find((info) => info.cpu === cpu), ...fields };
}

/** @param {Track} track @param {Fields} measures @param {Context} context */
function siteRow(track, measures, { filter }, site = track.fields.site) {
	// Any other filter drops the tick's wake-ups.
	const keepsTick = Object.keys(filter.terms).every((name) => name === "cpu");
	const zeros = { arms: 0, cancels: 0, expiries: 0, callback_ns: 0, wakeups: 0, avoidable: 0 };
	const row = { ...site, ...zeros, tick_wakeups: 0, ...measures };

	return site ? { ...row, tick_wakeups: keepsTick ? row.tick_wakeups : null } : null;
}

/** By view, then by kind of track. @type {Record<string, Record<string, Feed>>} */
const FEEDS = {
	idle: {
		state: (track, { amount, count }, { result }) => [
			{
				...stateKeys(track, result),
				time_ns: amount,
				...(track.fields.index === null ? {} : { entries: count, irq_ns: 0 }),
			},
		],
		irq: (track, { amount }, { result }) => [{ ...stateKeys(track, result), irq_ns: amount }],
	},
	freq: {
		state: (track, { amount }, { result }) => [
			"khz" in track.fields ? { ...stateKeys(track, result), time_ns: amount } : null,
		],
	},
	wakeups: {
		wakeup: ({ cause, thread, cpu }, { count }, { seconds }) => [
			{ ...cause, ...thread, cpu, count, per_second: count / seconds },
		],
	},
	timers: {
		arm: (track, { count }, context) => [siteRow(track, { arms: count }, context)],
		cancel: (track, { count }, context) => [siteRow(track, { cancels: count }, context)],
		expiry: (track, { amount, count }, context) => [
			siteRow(track, { expiries: count, callback_ns: amount }, context),
		],
		wakeup: (track, { amount, count }, context) => [
			siteRow(track, { wakeups: count, avoidable: amount }, context),
			siteRow(track, { tick_wakeups: count }, context, track.fields.tickKeeper),
		],
	},
	tasks: {
		run: ({ thread }, { amount }) => [{ ...thread, cpu_time_ns: amount, wakeups: 0 }],
		wakeup: ({ thread }, { count }) => [
			thread && { ...thread, cpu_time_ns: 0, wakeups: count },
		],
	},
	hotspots: {
		sample: ({ thread, cpu, fields }, { amount, count }) => [
			{ ...thread, cpu, ...fields, samples: count, [fields.counter]: amount },
		],
	},
};

/** @param {Result} result @param {Filter} filter @param {Table} table @returns {Table} */
function addUp(result, filter, table) {
	const feeds = FEEDS[table.name];
	const range = rangeOf(result, filter);
	const context = { result, filter, seconds: durationOf(result, filter) / 1e9 };
	const measures = measuresOf(table).map(({ name }) => name);
	// What the trace lacks stays unknown.
	const unknown = measures.filter((name) =>
		table.rows.every(({ cells }) => cells[name] === null),
	);
	const isLossy = table.name === "hotspots" ? result.lostSamples : result.lostEvents;
	const lowerBounds = isLossy ? new Set(measures) : undefined;
	/** @type {Row[]} */
	const rows = [];

	for (const track of keptTracks(result.tracks, filter.terms)) {
		const sum = feeds[track.kind] && sumOver(track, range);

		if (!sum || !(sum.amount || sum.count)) continue;
		for (const cells of feeds[track.kind](track, sum, context)) {
			if (!cells) continue;
			for (const name of unknown) cells[name] = null;
			rows.push({ cells, lowerBounds });
		}
	}
	return { ...table, rows };
}

/** Other views are no sums of facts, so a filter can only choose among their rows.
 * @param {Filter} filter @param {Table} table @returns {Table} */
function chooseRows({ terms, range }, table) {
	const names = Object.keys(terms);
	const usable = names.filter((name) => columnOf(table, name)?.role === "key");
	const isTimed = range && columnOf(table, "start_ns");
	const applied = [...usable, ...(isTimed ? ["time"] : [])];
	const ignored = [...names, ...(range ? ["time"] : [])].filter(
		(name) => !applied.includes(name),
	);
	const rows = table.rows.filter(({ cells }) => {
		const start = Number(cells.start_ns);
		const end = Number(cells.end_ns ?? start + 1);

		return (
			usable.every(
				(name) =>
					cells[name] === terms[name] || (name === "pid" && cells.tid === terms.pid),
			) &&
			(!isTimed || (start < range[1] && end > range[0]))
		);
	});
	const caveat = [
		applied.length && `Rows are chosen by ${applied.join(", ")}; their figures are unfiltered.`,
		ignored.length && `The page cannot filter this view by ${ignored.join(", ")}.`,
	];

	return { ...table, rows, caveat: caveat.filter(Boolean).join(" ") };
}

/** @type {WeakMap<Filter, Map<Table, Table>>} */
const known = new WeakMap();

/** @param {Result} result @param {Filter} filter @param {string} name */
export function filteredTable(result, filter, name) {
	const table = result.tables.find((other) => other.name === name);

	if (!table || !isFiltering(filter) || name === "platform") return table;
	const tables = known.get(filter) ?? new Map();

	if (!tables.has(table))
		tables.set(table, name in FEEDS ? addUp(result, filter, table) : chooseRows(filter, table));
	known.set(filter, tables);
	return /** @type {Table} */ (tables.get(table));
}
