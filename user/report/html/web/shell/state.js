// SPDX-License-Identifier: GPL-2.0
// What the reader has chosen. Whoever changes it calls redraw().
/** @import {Data, Range, Result} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
import { announce } from "page/base/dom.js";
import { NO_FILTER, clip, snap, wholeRange } from "page/figures/filter.js";

/**
 * @typedef {object} TabState Of a grid, a flame graph or the timeline.
 * @property {string[] | null} keys Null for those that the tab opens with.
 * @property {"flat" | "tree" | "open" | null} layout "open" is a tree with every row expanded.
 * @property {string | null} sort
 * @property {boolean} descending
 * @property {string | null} measure Events or Samples; in a comparison, what is compared.
 * @property {string} search
 * @property {number | null} limit Of rows or threads.
 * @property {string | null} focus The culprit's rank, or the frames that a flame graph is zoomed to.
 * @property {Map<string, boolean>} expanded
 * @property {string | null} selected
 * @property {number} stack Which of the selected row's stacks is shown.
 * @property {boolean} showsSource
 */

export function redraw() {
	dispatchEvent(new Event("redraw"));
}

/** The base, the new or the only result, as it is being explored. */
export class Side {
	/** @param {Result} result */
	constructor(result) {
		this.result = result;
		/** @type {Filter} */
		this.filter = NO_FILTER;
		/** @type {Range} */
		this.zoom = wholeRange(result);
		/** How those two were before each change of filter. @type {{filter: Filter, zoom: Range}[]} */
		this.earlier = [];
		/** @type {Map<string, TabState>} */
		this.tabs = new Map();
		/** @type {Range | null} */
		this.selection = null;
		/** Each puts one swimlane before or after another. @type {[string, string, boolean][]} */
		this.moves = [];
	}

	/** False if that is the filter already. @param {Filter} filter */
	replaceFilter(filter) {
		if (JSON.stringify(filter) === JSON.stringify(this.filter)) return false;
		this.earlier.push({ filter: this.filter, zoom: this.zoom });
		if (`${filter.range}` !== `${this.filter.range}`)
			this.zoom =
				(filter.range && clip(this.result, filter.range)) ?? wholeRange(this.result);
		this.filter = filter;
		this.selection = null;
		return true;
	}

	/** @param {Filter} filter */
	setFilter(filter) {
		if (this.replaceFilter(filter)) redraw();
		else announce("This narrows nothing down.");
	}

	/** @param {Filter["terms"]} terms */
	filterIn(terms) {
		this.setFilter({ ...this.filter, terms: { ...this.filter.terms, ...terms } });
	}

	/** Zooms to a time and filters by it. @param {Range} range @param {string} tab */
	showTime(range, tab) {
		const inside = clip(this.result, range);

		if (!inside) {
			announce("That time is outside this page.");
			return;
		}
		this.replaceFilter({ ...this.filter, range: snap(this.result, inside) });
		this.zoom = inside;
		this.selection = null;
		if (tab === state.tab) redraw();
		else openTab(tab);
	}

	undo() {
		Object.assign(this, this.earlier.pop(), { selection: null });
		redraw();
	}
}

export const state = {
	/** @type {Data} */
	data: { results: [], metrics: {}, start: { view: "summary", keys: null, sort: null } },
	/** @type {Side[]} */
	sides: [],
	/** Null while the comparison is shown. @type {Side | null} */
	side: null,
	tab: "overview",
	/** Null follows the system. @type {string | null} */
	theme: null,
	/** Those of the comparison. @type {Map<string, TabState>} */
	tabs: new Map(),
};

/** @returns {TabState} */
export function tabState(tab = state.tab, side = state.side) {
	const { tabs } = side ?? state;
	const known = tabs.get(tab) ?? {
		keys: null,
		layout: null,
		sort: null,
		descending: true,
		measure: null,
		search: "",
		limit: null,
		focus: null,
		expanded: new Map(),
		selected: null,
		stack: 0,
		showsSource: false,
	};

	tabs.set(tab, known);
	return known;
}

/** @param {Partial<TabState>} changes */
export function changeTab(changes) {
	Object.assign(tabState(), changes);
	redraw();
}

/** @param {string} tab @param {Partial<TabState>} [changes] */
export function openTab(tab, changes = {}) {
	state.tab = tab;
	changeTab(changes);
	scrollTo(0, 0);
}

/** The result or the comparison that is shown. */
export function shownViews() {
	return state.side?.result ?? state.data.comparison ?? { views: [] };
}
