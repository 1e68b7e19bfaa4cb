// SPDX-License-Identifier: GPL-2.0
// The swimlanes of threads, grouped by process and service.
/** @import {Range, Thread, Track} from "page/figures/data.js" */
/** @import {Side} from "page/shell/state.js" */
/** @import {Painter} from "page/timeline/paint.js" */
/** @import {Swimlane} from "page/timeline/swimlane.js" */
import { isFound } from "page/base/dom.js";
import { formatDuration } from "page/base/format.js";
import { SAMPLE_TERMS, rangeOf } from "page/figures/filter.js";
import { eachEntry, groupBy, sumOver } from "page/figures/tracks.js";
import { BAND, ROW, byKind, drawMarks, largest, sampleName } from "page/timeline/swimlane.js";

/** @typedef {{thread: Thread, tracks: Track[], timeNs: number, samples: number}} Activity */

const MOST_ROWS = 6;

/** @param {Track} track */
function spanName({ kind, fields }) {
	return kind === "frame" ? (fields.jank ? "Janky frame" : "Frame") : fields.name;
}

/** Spans that are wide enough become boxes with names; the rest, and buckets, become bars.
 * @param {Painter} painter @param {Track[]} tracks @param {number} top */
function drawSpans(painter, tracks, top) {
	/** @param {Track} track */
	const colourOf = ({ kind, fields }) => (fields.jank ? "--jank" : `--${kind}`);

	for (const [colour, group] of groupBy(tracks, colourOf)) {
		const narrow = new Float64Array(painter.width);

		for (const track of group)
			eachEntry(track, painter.zoom, (start, length, amount) => {
				if (length >= 2 * painter.pixelNs && amount >= length)
					painter.box(colour, [start, start + length], top, ROW, spanName(track));
				else
					narrow.fill(
						1,
						Math.max(painter.x(start), 0),
						Math.max(painter.x(start + length) + 1, 0),
					);
			});
		painter.band(colour, narrow, 1, top + ROW - 1, ROW - 1);
	}
}

/** @param {Track[]} tracks @param {Range} range @param {boolean} isExact */
function describeSpans(tracks, range, isExact) {
	/** @type {string[]} */
	const lines = [];

	for (const track of tracks)
		eachEntry(track, range, (start, length, amount) => {
			if (lines.length < MOST_ROWS + 1)
				lines.push(
					`${spanName(track)}: ${formatDuration(amount)}${isExact ? "" : " in this bucket"}`,
				);
		});
	return lines;
}

/** @param {Track[]} tracks @param {Range} range */
function firstSpan(tracks, range) {
	/** @type {Range | undefined} */
	let span;

	for (const track of tracks)
		eachEntry(
			track,
			range,
			(start, length) => (span ??= length ? [start, start + length] : undefined),
		);
	return span;
}

/** @param {Activity} activity @param {boolean} isExact @returns {Swimlane} */
function threadSwimlane({ thread, tracks, timeNs }, isExact) {
	const of = byKind(tracks);
	const depths = groupBy(of("marker"), ({ fields }) => Math.min(fields.depth, MOST_ROWS - 1));
	const markers = [...depths].sort(([a], [b]) => a - b).map(([, row]) => row);
	const rows = [of("frame"), ...markers].filter((row) => row.length);
	const { tid, pid, comm } = thread;

	return {
		id: `thread ${tid} ${comm}`,
		title: comm ?? "thread",
		subtitle: `${tid}${timeNs ? ` · ${formatDuration(timeNs)}` : ""}`,
		height: BAND + rows.length * ROW,
		terms: pid === tid ? { pid, tid } : { pid: tid },
		tid,
		draw(painter) {
			painter.band(
				"--active",
				painter.sum(of("run"), "amount"),
				painter.pixelNs,
				BAND - 2,
				BAND - 4,
			);
			drawMarks(painter, "--sample", of("sample"), BAND - 2);
			rows.forEach((row, index) => drawSpans(painter, row, BAND + index * ROW));
		},
		describe: (moment) => [
			...largest(of("run"), moment, "amount", ({ cpu }) => `Ran on CPU ${cpu}`),
			...describeSpans(rows.flat(), moment, isExact),
			...largest(of("sample"), moment, "count", sampleName),
		],
		spanAt: (moment, y) =>
			firstSpan(
				y === undefined ? rows.flat() : (rows[Math.floor((y - BAND) / ROW)] ?? []),
				moment,
			),
	};
}

/** @param {Side} side @param {Track[]} tracks @returns {Activity[]} */
function activities({ result, filter }, tracks) {
	const range = rangeOf(result, filter);
	const needsSamples = SAMPLE_TERMS.some((name) => name in filter.terms);
	const drawn = tracks.filter(
		({ thread, kind }) => thread?.tid && ["run", "sample", "marker", "frame"].includes(kind),
	);

	return [...groupBy(drawn, ({ thread }) => thread?.tid).values()].flatMap((own) => {
		const sums = own.map((track) => ({ kind: track.kind, ...sumOver(track, range) }));
		const timeNs = sums.reduce(
			(sum, { kind, amount }) => sum + (kind === "run" ? amount : 0),
			0,
		);
		const samples = sums.reduce(
			(sum, { kind, count }) => sum + (kind === "sample" ? count : 0),
			0,
		);
		const isKept = needsSamples ? samples : sums.some(({ amount, count }) => amount || count);
		// After an exec, the latest name and command say most.
		const thread = /** @type {Thread} */ (
			own.findLast(({ kind }) => kind === "run")?.thread ?? own[0].thread
		);

		return isKept ? [{ thread, tracks: own, timeNs, samples }] : [];
	});
}

/** Groups, from the one that ran longest in all.
 * @param {Activity[]} shown From the busiest. @param {Activity[]} all @param {(thread: Thread) => unknown} keyOf */
function busiestGroups(shown, all, keyOf) {
	const members = groupBy(all, ({ thread }) => keyOf(thread));

	return [...groupBy(shown, ({ thread }) => keyOf(thread))]
		.map(([key, own]) => {
			const whole = members.get(key) ?? [];

			return { own, whole, timeNs: whole.reduce((sum, { timeNs }) => sum + timeNs, 0) };
		})
		.sort((a, b) => b.timeNs - a.timeNs);
}

/** @param {Thread} thread @param {number} timeNs Of its whole process. */
function groupOf({ pid, process }, timeNs) {
	const service = process?.container ?? process?.unit;
	const name = process?.command ?? process?.process ?? "process";

	return {
		title: pid ? [service, name].filter(Boolean).join(": ") : "Threads of unknown processes",
		subtitle: [pid && `pid ${pid}`, timeNs && formatDuration(timeNs)]
			.filter(Boolean)
			.join(" · "),
		terms: /** @type {Record<string, number>} */ (pid ? { pid } : {}),
	};
}

/** The busiest threads that have the text in their names, and all that draw frames.
 * @param {Side} side @param {Track[]} tracks Those that the filter keeps.
 * @param {string} search @param {number} limit */
export function threadSwimlanes(side, tracks, search, limit) {
	const all = activities(side, tracks).sort(
		(a, b) => b.timeNs - a.timeNs || b.samples - a.samples,
	);
	const found = all.filter(({ thread: { comm, tid, process }, tracks: own }) =>
		isFound(
			[
				comm,
				tid,
				...Object.values({ ...process, parent: null }),
				...own.map(({ fields }) => fields.name),
			],
			search,
		),
	);
	const shown = found.filter(
		(one, index) => index < limit || one.tracks.some(({ kind }) => kind === "frame"),
	);
	const services = busiestGroups(
		shown,
		all,
		({ pid, tid, process }) => process?.container ?? process?.unit ?? pid ?? tid,
	);
	const swimlanes = services
		.flatMap(({ own, whole }) => busiestGroups(own, whole, ({ pid }) => pid))
		.flatMap(({ own, timeNs }) => {
			const { thread } = own[0];
			const group = groupOf(thread, thread.pid ? timeNs : 0);

			return own.map((activity) => ({
				...threadSwimlane(activity, !side.result.bucketNs),
				group,
			}));
		});

	return { swimlanes, hidden: found.length - shown.length };
}
