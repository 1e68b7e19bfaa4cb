// SPDX-License-Identifier: GPL-2.0
// The swimlanes of the machine: its storms, suspends, meters and CPUs.
/** @import {Range, Storm, Track} from "page/figures/data.js" */
/** @import {Side} from "page/shell/state.js" */
/** @import {Swimlane} from "page/timeline/swimlane.js" */
import { formatCount, formatDuration, formatReal } from "page/base/format.js";
import { rangeOf } from "page/figures/filter.js";
import { meanWatts } from "page/figures/series.js";
import { eachEntry, groupBy } from "page/figures/tracks.js";
import { sleepColour } from "page/timeline/paint.js";
import {
	BAND,
	MARKS,
	ROW,
	byKind,
	drawMarks,
	largest,
	sampleName,
} from "page/timeline/swimlane.js";

const MOST_TIMES_MEAN = 3;

/** @param {Track} track @param {number} deepest */
export function stateColour({ fields: { state, index } }, deepest) {
	if (index !== null) return sleepColour(index, deepest);
	return ["active", "asleep", "unknown"].includes(state) ? `--${state}` : "--offline";
}

/** A track of each state, from the deepest. @param {Track[]} tracks */
export function statesOf(tracks) {
	const states = groupBy(byKind(tracks)("state"), ({ fields }) => fields.state);
	/** @param {Track[]} group */
	const depth = ([{ fields }]) =>
		fields.index ?? (fields.state === "asleep" ? -0.5 : fields.state === "active" ? -1 : -2);

	return [...states.values()].sort((a, b) => depth(b) - depth(a));
}

/** @param {Track} track */
function causeName({ cause }) {
	const { reason, object, owner, armed_by: armedBy } = cause ?? { reason: "unknown" };
	const parts = [
		`Woken by ${reason}`,
		object,
		owner && `(${owner})`,
		armedBy && `from ${armedBy}`,
	];

	return parts.filter(Boolean).join(" ");
}

/** @param {Track} track */
function threadName({ thread }) {
	return `${thread?.comm ?? "thread"} (${thread?.tid})`;
}

/** @param {number} cpu @param {Track[]} tracks @param {number} deepest @returns {Swimlane} */
function cpuSwimlane(cpu, tracks, deepest) {
	const of = byKind(tracks);
	const states = statesOf(tracks);
	const isKnown = states.some(([{ fields }]) => fields.state !== "unknown");

	return {
		id: `cpu ${cpu}`,
		title: `CPU ${cpu}`,
		height: MARKS + BAND + 2,
		terms: { cpu },
		draw(painter) {
			const floor = new Float64Array(painter.width).fill(MARKS + BAND + 1);

			for (const group of states) {
				const heights = painter.sum(group, "amount", () => BAND / painter.pixelNs);

				painter.bars(stateColour(group[0], deepest), heights, floor);
			}
			// Without idle events, running threads are all that is known.
			if (!isKnown)
				painter.band(
					"--active",
					painter.sum(of("run"), "amount"),
					painter.pixelNs,
					MARKS + BAND + 1,
					BAND,
				);
			if (!states.length) drawMarks(painter, "--sample", of("sample"), MARKS + BAND);
			drawMarks(painter, "--mark", of("wakeup"), MARKS);
		},
		describe: (range) => [
			...largest(of("state"), range, "amount", ({ fields }) => fields.state),
			...largest(of("wakeup"), range, "count", causeName),
			...largest(of("run"), range, "amount", (track) => `Ran ${threadName(track)}`),
			...largest(of("sample"), range, "count", sampleName),
		],
	};
}

/** @param {number} cpu @param {Track[]} tracks @returns {Swimlane} */
function frequencySwimlane(cpu, tracks) {
	const fastest = Math.max(...tracks.map(({ fields }) => fields.khz));
	/** @param {number} khz */
	const megahertz = (khz) => `${formatCount(khz / 1000)} MHz`;

	return {
		id: `frequency ${cpu}`,
		title: `CPU ${cpu} clock`,
		subtitle: `to ${megahertz(fastest)}`,
		height: 18,
		draw(painter) {
			const time = painter.sum(tracks, "amount");
			const cycles = painter.sum(tracks, "amount", ({ fields }) => fields.khz);

			painter.band(
				"--frequency",
				cycles.map((sum, x) => sum / time[x]),
				fastest,
				17,
				15,
			);
		},
		describe: (range) =>
			largest(tracks, range, "amount", ({ fields }) => megahertz(fields.khz)),
	};
}

/** The highest reading, however many of them a pixel has. @param {Track[]} tracks @param {Range} range */
function peakWatts(tracks, range) {
	let peak = 0;

	for (const track of tracks)
		eachEntry(
			track,
			range,
			(start, length, amount) => (peak = Math.max(peak, length && amount / length)),
		);
	return peak;
}

/** Amounts are in nanojoules, so that they make watts over nanoseconds.
 * @param {Track[]} tracks @returns {Swimlane} */
function powerSwimlane(tracks) {
	const { domain, basis } = tracks[0].fields;

	return {
		id: `power ${domain}`,
		title: domain,
		subtitle: `power, ${basis}`,
		height: 34,
		draw(painter) {
			const watts = painter.sum(tracks, "amount", () => 1 / painter.pixelNs);
			const [mean, peak] = [meanWatts, peakWatts].map((of) => of(tracks, painter.visible));
			const label = peak ? `mean ${formatReal(mean)} W, peak ${formatReal(peak)} W` : "";

			// A brief spike is cut off, or it would flatten the rest.
			painter.band("--power", watts, Math.min(peak, MOST_TIMES_MEAN * mean), 33, 30);
			painter.use("--text");
			painter.context.fillText(label, Math.max(painter.x(painter.visible[0]), 0) + 4, 26);
			painter.context.canvas.ariaDescription = label;
		},
		describe(range) {
			const watts = meanWatts(tracks, range);

			return isFinite(watts) ? [`${formatReal(watts)} W, ${basis}`] : [];
		},
	};
}

/** @param {Range[]} spans @param {Range} range */
function spanWithin(spans, [from, to]) {
	return spans.find(([start, end]) => start < to && end > from);
}

/** @param {Storm[]} storms Of one object. @returns {Swimlane} */
function stormSwimlane(storms) {
	const { reason, object } = storms[0];

	return {
		id: `storm ${object}`,
		title: object,
		subtitle: "storm",
		height: ROW + 5,
		terms: { reason, object },
		draw(painter) {
			for (const { episodes, lines } of storms)
				for (const episode of episodes)
					painter.box("--storm", episode, 2, ROW + 2, lines[0]);
		},
		describe: (range) =>
			storms.find(({ episodes }) => spanWithin(episodes, range))?.lines ?? [],
		spanAt: (range) =>
			spanWithin(
				storms.flatMap(({ episodes }) => episodes),
				range,
			),
	};
}

/** @param {Range[]} attempts @returns {Swimlane} */
function suspendSwimlane(attempts) {
	return {
		id: "suspends",
		title: "Suspends",
		height: ROW + 5,
		draw(painter) {
			for (const attempt of attempts) painter.box("--asleep", attempt, 2, ROW + 2, "suspend");
		},
		describe(range) {
			const attempt = spanWithin(attempts, range);

			return attempt
				? [`An attempt to suspend: ${formatDuration(attempt[1] - attempt[0])}`]
				: [];
		},
		spanAt: (range) => spanWithin(attempts, range),
	};
}

/** @param {Side} side @param {Track[]} tracks Those that the filter keeps. */
export function machineSwimlanes({ result, filter }, tracks) {
	const range = rangeOf(result, filter);
	const onCpu = groupBy(tracks, ({ cpu }) => cpu);
	const timers = tracks.filter(({ kind }) => kind === "expiry" || kind === "cancel");
	/** @param {Storm} storm */
	const isKept = ({ object, culprit }) => {
		const process = result.culprits[culprit ?? -1]?.process;

		return (
			tracks === result.tracks ||
			timers.some(
				({ cause, fields }) =>
					cause?.object === object && (!process || fields.site.pid === process.pid),
			)
		);
	};
	const storms = result.storms.filter(
		(storm) => spanWithin(storm.episodes, range) && isKept(storm),
	);
	// No filter divides a meter, but those of the machine's total stay, to set beside what it keeps.
	const meters = result.tracks.filter(
		({ kind, fields }) => kind === "power" && (fields.isCounted || tracks === result.tracks),
	);
	const cpus = result.cpus.flatMap(({ cpu }) => {
		const own = onCpu.get(cpu);
		const frequencies = byKind(own ?? [])("frequency");

		if (!own) return [];
		return [
			cpuSwimlane(cpu, own, result.deepestState),
			...(frequencies.length ? [frequencySwimlane(cpu, frequencies)] : []),
		];
	});

	return [
		...[...groupBy(storms, ({ object }) => object).values()].map(stormSwimlane),
		...(spanWithin(result.suspends, range) ? [suspendSwimlane(result.suspends)] : []),
		...[...groupBy(meters, ({ fields }) => fields.domain).values()].map(powerSwimlane),
		...cpus,
	];
}
