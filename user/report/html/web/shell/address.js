// SPDX-License-Identifier: GPL-2.0
// Keeps what the reader has chosen in the address, as in #wakeups?by=reason&cpu=2&from=1&to=2.
/** @import {Range} from "page/figures/data.js" */
/** @import {Side, TabState} from "page/shell/state.js" */
import { formatSeconds } from "page/base/format.js";
import { NUMBER_TERMS, TERMS, clip, snap, wholeRange } from "page/figures/filter.js";
import { isTab } from "page/shell/places.js";
import { state, tabState } from "page/shell/state.js";

const SIDES = ["base", "new"];
/** A change to any other parameter is a step that Back undoes. */
const MINOR = ["zoom", "sort", "find", "rows", "theme"];
/** Browsers refuse an address that changes too often. */
const PAUSE_MS = 100;

let written = "";
let pending = 0;

/** @param {Side} side */
function sideParameters({ result, filter, zoom }) {
	const isZoomed =
		`${zoom}` !== `${(filter.range && clip(result, filter.range)) ?? wholeRange(result)}`;

	return {
		...filter.terms,
		from: filter.range && formatSeconds(filter.range[0]),
		to: filter.range && formatSeconds(filter.range[1]),
		zoom: isZoomed ? zoom.map(formatSeconds).join() : null,
	};
}

function currentAddress() {
	const { side, sides, theme, data } = state;
	const { keys, layout, sort, descending, measure, search, limit, focus } = tabState();
	const parameters = Object.entries({
		side: side && data.comparison && SIDES[sides.indexOf(side)],
		by: keys?.join(),
		layout,
		sort: sort && `${descending ? "-" : ""}${sort}`,
		show: measure,
		find: search || null,
		rows: limit,
		focus,
		...(side && sideParameters(side)),
		theme,
	}).filter(([, value]) => value !== null && value !== undefined);
	const query = new URLSearchParams(parameters.map(([name, value]) => [name, `${value}`]));

	return `#${state.tab}${parameters.length ? "?" : ""}${query}`.replaceAll("%2C", ",");
}

/** @param {string} address */
function parse(address) {
	const [tab, ...query] = address.slice(1).split("?");

	return { tab, parameters: new URLSearchParams(query.join("?")) };
}

/** @param {string} address */
function stepOf(address) {
	const { tab, parameters } = parse(address);

	for (const name of MINOR) parameters.delete(name);
	return `${tab}?${parameters}`;
}

export function writeAddress() {
	const address = currentAddress();

	if (address === written) return;
	const isStep = written && stepOf(address) !== stepOf(written);

	if (isStep && location.hash !== written) history.replaceState(null, "", written);
	if (isStep) history.pushState(null, "", address);
	else if (!pending) history.replaceState(null, "", address);
	written = address;
	pending ||= setTimeout(() => {
		pending = 0;
		if (location.hash !== written) history.replaceState(null, "", written);
	}, PAUSE_MS);
}

/** @param {Side} side @param {(string | null | undefined)[]} seconds @returns {Range | null} */
function readRange({ result }, [from, to]) {
	if (!from && !to) return null;
	return clip(result, [Math.round(Number(from) * 1e9), Math.round(Number(to || Infinity) * 1e9)]);
}

/** @param {Side} side @param {URLSearchParams} parameters */
function readSide(side, parameters) {
	const range = readRange(side, [parameters.get("from"), parameters.get("to")]);
	const terms = [...parameters]
		.filter(([name]) => TERMS.includes(name))
		.map(([name, text]) => [name, NUMBER_TERMS.includes(name) ? Number(text) : text])
		.filter(([, value]) => !Number.isNaN(value));

	side.replaceFilter({
		terms: Object.fromEntries(terms),
		range: range && snap(side.result, range),
	});
	side.zoom =
		readRange(side, parameters.get("zoom")?.split(",") ?? []) ??
		range ??
		wholeRange(side.result);
}

/** @param {URLSearchParams} parameters @returns {Partial<TabState>} */
function readTab(parameters) {
	const sort = parameters.get("sort");
	const layouts = /** @type {const} */ (["flat", "tree", "open"]);

	return {
		keys: parameters.get("by")?.split(",") ?? null,
		layout: layouts.find((layout) => layout === parameters.get("layout")) ?? null,
		sort: sort?.replace(/^-/, "") ?? null,
		descending: sort?.startsWith("-") ?? true,
		measure: parameters.get("show"),
		search: parameters.get("find") ?? "",
		limit: Math.max(Number(parameters.get("rows")), 0) || null,
		focus: parameters.get("focus"),
	};
}

/** What it does not understand, it leaves as a new page has it. */
export function readAddress() {
	const { tab, parameters } = parse(location.hash);
	const { data, sides } = state;

	clearTimeout(pending);
	[written, pending] = ["", 0];
	state.side = data.comparison
		? (sides[SIDES.indexOf(`${parameters.get("side")}`)] ?? null)
		: sides[0];
	state.tab = isTab(tab) ? tab : "overview";
	state.theme =
		["light", "dark"].find((theme) => theme === parameters.get("theme")) ?? state.theme;
	Object.assign(tabState(), readTab(parameters));
	if (state.side) readSide(state.side, parameters);
}
