// SPDX-License-Identifier: GPL-2.0
// What a line of a grid stands for: a filter, a time or a culprit.
/** @import {Fields, Range, Result, Track} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
/** @import {Line} from "page/grid/tree.js" */
import { tracksOfView } from "page/figures/feeds.js";
import { CAUSE_TERMS, THREAD_TERMS, keptTracks } from "page/figures/filter.js";
import { SAMPLE_VIEWS } from "page/figures/samples.js";
import { eachEntry } from "page/figures/tracks.js";

const NO_CONSUMERS = ["total", "floor", "other", "unattributed"];
/** The command line has these, so they are used even where they narrow nothing down. */
const PLAIN_TERMS = ["cpu", "reason", "object", "function", "binary"];

/** A consumer of energy is a process or a cause. @param {Line} line @param {Fields} keys */
function consumerKeys({ group: { members } }, { consumer, ...keys }) {
	const { kind } = members[0].cells;

	if (members.some(({ cells }) => cells.kind !== kind) || NO_CONSUMERS.includes(`${kind}`))
		return {};
	if (kind === "process") return { ...keys, process: consumer };
	if (kind === "thread") return { ...keys, comm: consumer };
	if (!consumer || kind === "work") return { ...keys, object: consumer };
	return consumer === kind ? { reason: kind } : { reason: kind, object: consumer };
}

/** hotspots spells a process or thread as "name (id)". @param {Fields} keys @returns {Fields} */
function sampleKeys({ process, thread, module, stack, ...keys }) {
	/** @param {unknown} text */
	const id = (text) => Number(`${text}`.match(/\((\d+)\)$/)?.[1]) || null;

	return {
		...keys,
		pid: keys.pid || id(process),
		tid: keys.tid || id(thread),
		binary: module,
		// Without the function, a stack starts with it.
		...(keys.function ? { calls: stack } : { function: stack && `${stack}`.split("\n")[0] }),
	};
}

/** A line's keys, by the names of the filter's terms. @param {string} view @param {Line} line */
function termsOfKeys(view, line) {
	/** @type {Fields} */
	const keys = Object.fromEntries(line.keys.map((key) => [key, line.group.cells[key]]));

	if (line.frames) keys.stack = line.frames.join("\n");
	if (SAMPLE_VIEWS.includes(view)) return sampleKeys(keys);
	if (view === "energy") return consumerKeys(line, keys);
	if (view === "culprits" && (keys.pid || keys.thread))
		return { pid: keys.pid, comm: keys.thread };
	if (view === "work") return { object: keys.function, cpu: keys.cpu };
	return { ...keys, function: null };
}

/** The terms that keep only a line. It takes those that the command line lacks only where they
 * narrow the view down further.
 * @param {Result} result @param {string} view @param {Line} line @returns {Filter["terms"]} */
export function termsOfLine(result, view, line) {
	const entries = Object.entries(termsOfKeys(view, line));
	const keys = /** @type {Filter["terms"]} */ (
		Object.fromEntries(
			entries.filter(([name, value]) => value || (name === "cpu" && value === 0)),
		)
	);
	const who = THREAD_TERMS.find((name) => name in keys);
	const terms = Object.fromEntries(
		PLAIN_TERMS.flatMap((name) => (name in keys ? [[name, keys[name]]] : [])),
	);

	if (keys.tid) terms.pid = keys.tid;
	else if (who) terms[who] = keys[who];
	let kept = keptTracks(tracksOfView(result, view), terms);

	for (const name of [...THREAD_TERMS, ...CAUSE_TERMS, "calls"].filter(
		(one) => one in keys && !(one in terms),
	)) {
		// A thread may have had other names.
		const narrower =
			name === "comm" && keys.tid ? kept : keptTracks(kept, { [name]: keys[name] });

		if (!narrower.length || narrower.length === kept.length) continue;
		terms[name] = keys[name];
		kept = narrower;
	}
	return terms;
}

/** @param {Track[]} tracks */
function longestSpan(tracks) {
	/** @type {Range | null} */
	let longest = null;
	let most = 0;

	for (const track of tracks)
		eachEntry(track, [-Infinity, Infinity], (start, length, amount) => {
			if (amount > most) [most, longest] = [amount, [start, start + length]];
		});
	return longest;
}

/** The time of a frame, storm or suspend, or of a marker's longest span.
 * @param {Result} result @param {string} view @param {Line} line @returns {Range | null} */
export function timeOfLine({ tracks, suspends }, view, { group: { cells } }) {
	const { start_ns: start, end_ns: end, duration_ns: duration, name } = cells;

	if (view === "markers")
		return longestSpan(
			tracks.filter(({ kind, fields }) => kind === "marker" && fields.name === name),
		);
	if (typeof start !== "number") return null;
	if (view.startsWith("suspend")) return suspends.find(([from]) => from === start) ?? null;
	return end || duration ? [start, Number(end ?? start + Number(duration))] : null;
}

/** The rank of the culprit that a line of that view is, or -1.
 * @param {Result} result @param {Line} line */
export function culpritOfLine({ culprits }, { group: { cells } }) {
	const { pid, command, thread: comm, object, module, instance } = cells;
	/** @param {unknown} a @param {unknown} b */
	const same = (a, b) => (a ?? null) === (b ?? null);
	const candidates = culprits.filter(({ process, thread, cause }) => {
		if (process)
			return process.pid === pid && (command === undefined || same(process.command, command));
		if (thread) return thread.comm === comm;
		return (
			!pid && !comm && (cause.object ?? "(unknown)") === object && same(cause.module, module)
		);
	});

	return culprits.indexOf(
		candidates.find(({ cause }) => same(cause.instance, instance)) ?? candidates[0],
	);
}
