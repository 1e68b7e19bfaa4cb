// SPDX-License-Identifier: GPL-2.0
// The columns of samples, which depend on the events that were sampled: see sample_columns.c.
/** @import {Column, Fields, Profile, Row, Track} from "page/figures/data.js" */

export const SAMPLE_VIEWS = ["hotspots", "callers", "callees"];

/** @param {Profile} profile @param {Fields} cells @returns {Fields} */
export function deriveRatios({ counters, cycles, instructions, fewSamples, hasMetrics }, cells) {
	const pair = cycles < 0 ? [] : [counters[cycles], counters[instructions]];
	/** @param {string[]} names */
	const fewest = (names) => Math.min(...names.map((name) => Number(cells[`${name}_samples`])));
	const [dividend, divisor] = pair.map((name) => Number(cells[name]));
	const judged = hasMetrics ? counters : pair;

	return {
		cpi: divisor && fewest(pair) ? dividend / divisor : null,
		few_samples: judged.length ? Number(fewest(judged) < fewSamples) : null,
	};
}

/** The keys of a track of samples, as hotspots.c spells them.
 * @param {Track} track @param {Profile} profile @param {boolean} startsAtCaller @returns {Fields} */
export function sampleKeys({ fields, thread, cpu }, profile, startsAtCaller) {
	const { inlined, line, ...location } = fields.location;
	const pid = thread?.pid ?? 0;
	const process = thread?.tid ? thread.process?.process : thread?.comm;
	const frames = startsAtCaller ? [] : [inlined, location.function];

	return {
		...thread?.process,
		...location,
		line: location.file && `${location.file}:${line ?? 0}`,
		inlined: inlined?.split("\n")[0],
		process: `${process ?? "?"} (${pid})`,
		thread: `${thread?.comm ?? "?"} (${thread?.tid})`,
		pid,
		tid: thread?.tid,
		comm: thread?.comm,
		cpu: profile.knowsCpus ? cpu : null,
		stack: [...frames, fields.stack].filter(Boolean).join("\n") || null,
		work: fields.work,
	};
}

/** percent holds the lead counter's events, until finishSamples() divides it by their total.
 * @param {Track} track @param {{amount: number, count: number}} sum @param {Profile} profile */
export function sampleMeasures({ fields }, { amount, count }, { counters, lead }) {
	/** @type {Fields} */
	const cells = { samples: count, percent: fields.counter === lead ? amount : 0 };

	counters.forEach((name, index) => {
		cells[name] = cells[`${name}_period`] = index === fields.counter ? amount : 0;
		cells[`${name}_samples`] = index === fields.counter ? count : 0;
	});
	return cells;
}

/** A line is named without its folder, unless two files have that name. @param {Row[]} rows */
function shortenLines(rows) {
	const paths = new Map();
	/** @param {unknown} path */
	const lastPart = (path) => `${path}`.replace(/.*\//, "");
	const located = rows.map(({ cells }) => cells).filter(({ file }) => file);

	for (const { file } of located)
		paths.set(lastPart(file), (paths.get(lastPart(file)) ?? new Set()).add(file));
	for (const cells of located)
		if (paths.get(lastPart(cells.file)).size === 1) cells.line = lastPart(cells.line);
}

/** @param {Row[]} rows @param {Profile} profile */
export function finishSamples(rows, { counters }) {
	const whole = rows.reduce((sum, { cells }) => sum + Number(cells.percent), 0);

	shortenLines(rows);
	for (const row of rows) {
		row.cells.percent = whole ? (100 * Number(row.cells.percent)) / whole : null;
		row.divisors = Object.fromEntries(
			counters.map((name) => [`${name}_period`, Number(row.cells[`${name}_samples`])]),
		);
	}
}

/** Whether a column is shown, when the choice is "Events" or "Samples".
 * @param {Column} column @param {Profile} profile @param {string | null} choice */
export function suitsChoice({ name }, { counters }, choice) {
	if (counters.includes(name)) return choice !== "Samples";
	return choice === "Samples" || !counters.includes(name.replace(/_(samples|period)$/, ""));
}
