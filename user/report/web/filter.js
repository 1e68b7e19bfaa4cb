// SPDX-License-Identifier: GPL-2.0
// Which facts count. The filters that the command line has too mean the same here: see filter.c.
/** @import {Fields, Range, Result, Track, Value} from "page/data.js" */
import { formatSeconds } from "page/format.js";

/** @typedef {{terms: Fields, range: Range | null}} Filter */

/** @type {Filter} */
export const NO_FILTER = { terms: {}, range: null };

const OPTIONS = ["cpu", "pid", "comm", "reason", "object"];

/** @param {Filter} filter */
export function isFiltering({ terms, range }) {
	return range !== null || Object.keys(terms).length > 0;
}

/** @param {Track} track @param {string} name @param {Value} value */
function matches(track, name, value) {
	const { seenAs, fields, cause } = track;

	if (name === "cpu") return track.cpu === value;
	if (name === "pid") return seenAs?.pid === value || seenAs?.tid === value;
	if (name === "tid" || name === "comm") return seenAs?.[name] === value;
	if (name in fields) return fields[name] === value;
	return (cause && name in cause ? cause : fields.site)?.[name] === value;
}

/** @param {Track[]} tracks @param {Fields} terms */
export function keptTracks(tracks, terms) {
	const pairs = Object.entries(terms);

	return tracks.filter((track) => pairs.every(([name, value]) => matches(track, name, value)));
}

/** The filter that also keeps only a row with these keys. It prefers terms that the command line
 * has, and takes others only where they narrow it further.
 * @param {Result} result @param {Filter} filter @param {Fields} keys @returns {Filter} */
export function narrowToRow(result, filter, keys) {
	const terms = { ...filter.terms };
	const { tid = null, ...wanted } = keys;

	if (tid !== null) {
		// A thread may have had other names.
		delete wanted.comm;
		Object.assign(wanted, { pid: tid, tid });
	}
	for (const name of OPTIONS) if ((wanted[name] ?? null) !== null) terms[name] = wanted[name];
	let kept = keptTracks(result.tracks, terms);

	for (const [name, value] of Object.entries(wanted)) {
		const narrower = keptTracks(kept, { [name]: value });

		if (!narrower.length || narrower.length === kept.length) continue;
		terms[name] = value;
		kept = narrower;
	}
	return { ...filter, terms };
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

/** @param {Result} result @param {Filter} filter */
export function rangeOf(result, filter) {
	return filter.range ?? snap(result, wholeRange(result));
}

/** @param {Result} result @param {Filter} filter */
export function durationOf(result, filter) {
	const [from, to] = rangeOf(result, filter);

	return result.windows.reduce(
		(sum, [start, end]) => sum + Math.max(Math.min(end, to) - Math.max(start, from), 0),
		0,
	);
}

/** Names hold bytes that are not printable as \xNN, which $'...' turns back. @param {string} text */
function shellWord(text) {
	if (/^[\w+./:,@=-]+$/.test(text)) return text;
	if (/\\x[0-9a-f]{2}/.test(text))
		return `$'${text.replace(/\\(?!x[0-9a-f]{2})|'/g, (special) => `\\${special}`)}'`;
	return `'${text.replaceAll("'", "'\\''")}'`;
}

/** The filter's terms that the command line lacks. @param {Filter} filter */
export function pageOnlyTerms({ terms }) {
	return Object.keys(terms).filter((name) => !OPTIONS.includes(name) || terms[name] === null);
}

/** The command that applies the filter, but for its pageOnlyTerms().
 * @param {Result} result @param {Filter} filter @param {string} more */
export function commandFor(result, filter, more) {
	const lacking = pageOnlyTerms(filter);
	const own = Object.entries(filter.terms).filter(([name]) => !lacking.includes(name));

	if (filter.range) {
		const [start, end] = wholeRange(result);

		own.push(["from", formatSeconds(Math.max(filter.range[0], start))]);
		own.push(["to", formatSeconds(Math.min(filter.range[1], end))]);
	}
	const given = result.options.filter(([name]) => !own.some(([other]) => other === name));
	const options = [...given, ...own].map(([name, value]) => `--${name} ${shellWord(`${value}`)}`);

	return ["pwrread report", shellWord(result.path), ...options, more].join(" ");
}
