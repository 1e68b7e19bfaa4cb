// SPDX-License-Identifier: GPL-2.0
// The top of the page: which result, which place and tab, and the filters in force.
/** @import {Filter} from "page/figures/filter.js" */
/** @import {Side} from "page/shell/state.js" */
import { button, choice, control, disclosure, element, enabledIf } from "page/base/dom.js";
import { formatSeconds, formatValue } from "page/base/format.js";
import { optionWords } from "page/figures/command.js";
import { NO_FILTER, isFiltering, withoutTerms } from "page/figures/filter.js";
import { hasData, places, whyNoData } from "page/shell/places.js";
import { openTab, redraw, state } from "page/shell/state.js";

/** @param {string} label
 * @param {{id: string, title: string, tab: string, isOpen: boolean, isEmpty?: boolean}[]} items */
function tabList(label, items) {
	const open = items.findIndex(({ isOpen }) => isOpen);
	/** @param {KeyboardEvent} event */
	const onkeydown = ({ key, altKey }) => {
		const step = Number(key === "ArrowRight") - Number(key === "ArrowLeft");
		const next = items[(Math.max(open, 0) + step + items.length) % items.length];

		if (!step || altKey) return;
		openTab(next.tab);
		control(next.id)?.focus();
	};
	const tabs = items.map(({ id, title, tab, isOpen, isEmpty }, index) =>
		button(title, () => openTab(tab), {
			role: "tab",
			class: isEmpty ? "none" : null,
			"aria-selected": isOpen,
			tabindex: index === Math.max(open, 0) ? 0 : -1,
			"data-id": id,
		}),
	);

	return element("nav", { role: "tablist", "aria-label": label, class: label, onkeydown }, tabs);
}

/** @param {[string, string][]} tabs */
function absentTabs(tabs) {
	const entries = tabs.flatMap(([tab, title]) => [
		element("dt", {}, title),
		element("dd", {}, whyNoData(tab)),
	]);

	return disclosure("absent", `${tabs.length} without data`, element("dl", {}, entries));
}

function navigation() {
	const all = places();
	const current = state.tab === "culprit" ? "culprits" : state.tab;
	const here = all.find(({ tabs }) => tabs.some(([tab]) => tab === current)) ?? all[0];
	const shown = here.tabs.filter(([tab]) => hasData(tab) || tab === current);
	const absent = here.tabs.filter((entry) => !shown.includes(entry));
	const placeTabs = all.map((place) => {
		const first = place.tabs.find(([tab]) => hasData(tab));
		const { title } = place;
		const [tab] = first ?? place.tabs[0];

		return { id: `place ${title}`, title, tab, isOpen: place === here, isEmpty: !first };
	});
	const viewTabs = shown.map(([tab, title]) => ({
		id: `tab ${tab}`,
		title,
		tab,
		isOpen: tab === state.tab,
	}));

	return [
		tabList("places", placeTabs),
		here.tabs.length > 1 &&
			element(
				"div",
				{ class: "tabs" },
				tabList("views", viewTabs),
				absent.length > 0 && absentTabs(absent),
			),
	];
}

function sideChoice() {
	const names = ["Comparison", "Base", "New"];
	const sides = [null, ...state.sides];

	return choice("Result", names, names[sides.indexOf(state.side)], (name) => {
		state.side = sides[names.indexOf(name)];
		// A rank means another culprit there.
		if (state.tab === "culprit") state.tab = "culprits";
		redraw();
	});
}

/** @param {Side} side */
function ownFilters(side) {
	const { filter, earlier } = side;
	/** @param {string} label @param {Filter} without */
	const chip = (label, without) =>
		button(label, () => side.setFilter(without), { class: "chip", title: `Remove ${label}` });

	if (!earlier.length && !isFiltering(filter)) return [];
	return [
		...Object.entries(filter.terms).map(([name, value]) =>
			chip(
				`${name}: ${formatValue(typeof value === "string" ? "stack" : "id", value)}`,
				withoutTerms(filter, [name]),
			),
		),
		filter.range &&
			chip(`time: ${filter.range.map(formatSeconds).join(" to ")} s`, {
				...filter,
				range: null,
			}),
		button("Undo", () => side.undo(), enabledIf(earlier.length > 0)),
		button("Clear", () => side.setFilter(NO_FILTER), enabledIf(isFiltering(filter))),
	];
}

function filters() {
	const { side, data } = state;
	const given = data.results[0].options.filter(({ isFilter }) => isFilter);
	const own = side ? ownFilters(side) : [];
	const lead = given.length || (side && isFiltering(side.filter)) ? "Filtered by" : "No filter";
	const lengths = side ? null : data.comparison?.lengths;

	return [
		given.length + own.length > 0 &&
			element(
				"div",
				{ class: "tools filters", role: "group", "aria-label": "Filters" },
				side ? lead : "Both results are filtered by",
				given.map((option) => element("code", {}, optionWords(option))),
				own,
			),
		lengths && element("p", { class: "filters lengths" }, lengths),
	];
}

function switchTheme() {
	state.theme = document.documentElement.dataset.theme === "dark" ? "light" : "dark";
	redraw();
}

export function header() {
	const results = state.side ? [state.side.result] : state.data.results;
	const title = element(
		"h1",
		{},
		"pwrtrace",
		element("small", {}, results.map(({ path }) => path).join(" → ")),
	);

	return element(
		"div",
		{},
		element(
			"div",
			{ class: "tools" },
			title,
			state.data.comparison && sideChoice(),
			button("Light / dark", switchTheme),
		),
		navigation(),
		filters(),
	);
}
