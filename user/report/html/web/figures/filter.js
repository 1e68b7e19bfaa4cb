// SPDX-License-Identifier: GPL-2.0
// Which facts count. The filters that the command line has too mean the same here: see filter.c.
/** @import {Fields, Range, Result, Thread, Track, Value} from "page/figures/data.js" */

/** @typedef {{terms: Record<string, string | number>, range: Range | null}} Filter */

/** @type {Filter} */
export const NO_FILTER = { terms: {}, range: null };

export const THREAD_TERMS = ["pid", "tid", "comm", "process", "unit", "cgroup", "container"];
export const CAUSE_TERMS = [
	...["reason", "object", "owner", "module"],
	...["armed_by", "armed_at", "instance", "detail", "stack"],
];
/** These choose among samples, and say nothing of other facts. calls is the start of a stack. */
export const SAMPLE_TERMS = ["function", "binary", "calls"];
export const NUMBER_TERMS = ["cpu", "pid", "tid"];
export const TERMS = ["cpu", ...THREAD_TERMS, ...CAUSE_TERMS, ...SAMPLE_TERMS];

/** A kernel timer has no thread, but these facts of it count for the holder of its instance. */
const OF_HOLDERS = ["wakeup", "arm", "cancel", "expiry"];

/** @param {Filter} filter */
export function isFiltering({ terms, range }) {
	return range !== null || Object.keys(terms).length > 0;
}

/** @param {Filter} filter @param {string[]} names @returns {Filter} */
export function withoutTerms({ terms, range }, names) {
	const kept = Object.entries(terms).filter(([name]) => !names.includes(name));

	return { terms: Object.fromEntries(kept), range };
}

/** @param {Value | undefined} own @param {Value} start @param {string} separator */
function isWithin(own, start, separator) {
	return own === start || (typeof own === "string" && own.startsWith(`${start}${separator}`));
}

/** @param {Thread} thread @param {string} name @param {Value} value */
function threadMatches({ pid, tid, comm, process }, name, value) {
	if (name === "pid") return pid === value || tid === value;
	if (name === "tid") return tid === value;
	if (name === "comm") return comm === value;
	if (name === "cgroup") return isWithin(process?.cgroup, value, value === "/" ? "" : "/");
	return process?.[name] === value;
}

/** @param {Fields} process @returns {Thread} */
function mainThread(process) {
	const pid = Number(process.pid);

	return { pid, tid: pid, comm: `${process.process}`, process };
}

/** @param {Track} track @param {[string, Value][]} pairs */
function namesThread({ kind, seenAs, thread, cause }, pairs) {
	const holder = OF_HOLDERS.includes(kind) && cause?.holder && mainThread(cause.holder);

	return [seenAs ?? thread, holder].some(
		(one) => one && pairs.every(([name, value]) => threadMatches(one, name, value)),
	);
}

/** @param {Track} track @param {string} name @param {Value} value */
function matches({ kind, cpu, cause, fields }, name, value) {
	if (name === "cpu") return cpu === value || cpu === null;
	if (name === "stack") return isWithin(cause?.stack, value, "\n");
	if (!SAMPLE_TERMS.includes(name)) return cause?.[name] === value;
	if (kind !== "sample") return true;
	if (name === "calls") return isWithin(fields.stack, value, "\n");
	return fields.location[name === "binary" ? "module" : name] === value;
}

/** @param {Track[]} tracks @param {Filter["terms"]} terms */
export function keptTracks(tracks, terms) {
	const pairs = Object.entries(terms);
	const ofThread = pairs.filter(([name]) => THREAD_TERMS.includes(name));
	const others = pairs.filter((pair) => !ofThread.includes(pair));

	if (!pairs.length) return tracks;
	return tracks.filter(
		(track) =>
			others.every(([name, value]) => matches(track, name, value)) &&
			(!ofThread.length || namesThread(track, ofThread)),
	);
}

/** @param {Result} result @returns {Range} */
export function wholeRange({ windows }) {
	return [windows[0]?.[0] ?? 0, Math.max(windows.at(-1)?.[1] ?? 0, 1)];
}

/** Widens a range to whole nanoseconds or buckets, over which sums are exact.
 * @param {Result} result @param {Range} range @returns {Range} */
export function snap({ bucketNs }, [from, to]) {
	const step = bucketNs || 1;

	return [Math.floor(from / step) * step, Math.ceil(to / step) * step];
}

/** The part of a range that is in the result; null if there is none.
 * @param {Result} result @param {Range} range @returns {Range | null} */
export function clip(result, [from, to]) {
	const [start, end] = wholeRange(result);

	[from, to] = [Math.max(from, start), Math.min(to, end)];
	return from < to ? [from, to] : null;
}

/** @param {Result} result @param {Filter} filter */
export function rangeOf(result, filter) {
	return filter.range ?? snap(result, wholeRange(result));
}

/** The time that the filter keeps, in all or within a range.
 * @param {Result} result @param {Filter} filter @param {Range} within */
export function durationOf(result, filter, within = [-Infinity, Infinity]) {
	const range = rangeOf(result, filter);
	const [from, to] = [Math.max(range[0], within[0]), Math.min(range[1], within[1])];

	return result.windows.reduce(
		(sum, [start, end]) => sum + Math.max(Math.min(end, to) - Math.max(start, from), 0),
		0,
	);
}

/** By CPU, the seconds that a rate is over: those of the filter, less the gaps in its events.
 * @param {Result} result @param {Filter} filter @returns {(cpu: Value) => number} */
export function coveredSeconds(result, filter) {
	const whole = durationOf(result, filter);
	/** @type {Map<Value, number>} */
	const covered = new Map();

	for (const { cpu, gaps } of result.cpus) {
		const missing = gaps.reduce((sum, gap) => sum + durationOf(result, filter, gap), 0);

		covered.set(cpu, whole - missing);
	}
	return (cpu) => (covered.get(cpu) || whole) / 1e9;
}
