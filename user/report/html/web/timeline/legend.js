// SPDX-License-Identifier: GPL-2.0
// What the timeline's colours and keys mean, and how exact it is.
/** @import {Side} from "page/shell/state.js" */
import { element } from "page/base/dom.js";
import { reportCommand } from "page/figures/command.js";
import { snap } from "page/figures/filter.js";
import { formatCount, formatDuration } from "page/base/format.js";
import { stateColour, statesOf } from "page/timeline/machine.js";

/** By kind of track: a name and a colour. */
const KINDS = [
	["wakeup", "wake-ups", "--mark"],
	["sample", "samples", "--sample"],
	["marker", "markers", "--marker"],
	["frame", "frames", "--frame"],
];

export const KEYS =
	"Click a frame, marker, storm or suspend to filter by its time. Drag across the swimlanes to select, " +
	"and drag a name to move its swimlane. On a swimlane: ← → move the " +
	"cursor, with Shift they select; Enter zooms to the selection or to the span there, and F filters in; + − 0 zoom; " +
	"A D pan; ↑ ↓ change swimlane, with Alt they move it. Ctrl and the wheel zoom too.";

/** @param {string} name @param {string} colour */
function entry(name, colour) {
	const style = `background: ${colour.startsWith("--") ? `var(${colour})` : colour}`;

	return element("li", {}, element("i", { class: "swatch", style }), name);
}

/** @param {Side} side */
export function legend({ result: { tracks, deepestState: deepest } }) {
	const states = statesOf(tracks).reverse();
	const kinds = new Set(tracks.map(({ kind }) => kind));

	return element(
		"ul",
		{ class: "legend", "aria-label": "Legend" },
		states.map(([track]) => entry(track.fields.state, stateColour(track, deepest))),
		KINDS.map(([kind, name, colour]) => kinds.has(kind) && entry(name, colour)),
		tracks.some(({ fields }) => fields.jank) && entry("janks", "--jank"),
	);
}

/** @param {Side} side */
export function bucketNotice({ result, filter, zoom }) {
	if (!result.bucketNs) return [];
	const range = snap(result, zoom);

	return [
		`This result has more than ${formatCount(result.factLimit)} facts, so the page shows buckets of ` +
			`${formatDuration(result.bucketNs)}. For the detail, and for arrows from waker to woken, zoom in and make a page of that time: `,
		element(
			"code",
			{},
			reportCommand(result, { ...filter, range }, "--format html -o detail.html"),
		),
	];
}
