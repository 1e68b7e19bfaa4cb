// SPDX-License-Identifier: GPL-2.0
// What stands around a grid: its groupings, its caveats and its command.
/** @import {Column} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
/** @import {Sheet} from "page/grid/sheet.js" */
import { button, caveat, choice, described, element, enabledIf } from "page/base/dom.js";
import { diffCommand, pageOnlyTerms, reportCommand } from "page/figures/command.js";
import { canAddUp } from "page/figures/feeds.js";
import { SAMPLE_TERMS, isFiltering, withoutTerms } from "page/figures/filter.js";
import { columnOf, keysOf } from "page/figures/table.js";
import { withoutMeasure } from "page/grid/sheet.js";
import { changeTab, state } from "page/shell/state.js";

/** @param {Sheet} sheet */
function comparedGroupings({ view, keys }) {
	const names = view.tables.map((table) =>
		withoutMeasure(keysOf(table).map(({ name }) => name)).join(", "),
	);
	/** @param {string} name */
	const regroup = (name) => changeTab({ keys: name.split(", ") });

	return names.length > 1
		? ["Group by", choice("Group by", [...new Set(names)], keys.join(", "), regroup)]
		: [];
}

/** @param {Sheet} sheet */
function ownGroupings({ view, keys, layout, hasParents }) {
	/** @param {Column} column */
	const toggle = ({ name, description }) => {
		const others = keys.filter((key) => key !== name);
		const toggled = keys.includes(name) ? others : [...keys, name];

		return button(name, () => changeTab({ keys: toggled.length ? toggled : keys }), {
			...described(description),
			"aria-pressed": keys.includes(name),
			"data-id": `key ${name}`,
		});
	};
	const offered = view.keys.filter(({ name }) =>
		view.tables.some((table) => columnOf(table, name)),
	);
	/** @param {"flat" | "tree" | "open"} to */
	const arrange = (to) => changeTab({ layout: to, expanded: new Map() });

	if (offered.length < 2) return [];
	return [
		"Group by",
		element("span", { class: "choice" }, offered.map(toggle)),
		!hasParents &&
			choice("Layout", ["Flat", "Tree"], layout === "flat" ? "Flat" : "Tree", (name) =>
				arrange(name === "Flat" ? "flat" : "tree"),
			),
		button("Expand all", () => arrange("open"), enabledIf(hasParents || layout !== "flat")),
	];
}

/** @param {Sheet} sheet */
export function groupingTools(sheet) {
	const tools = sheet.side ? ownGroupings(sheet) : comparedGroupings(sheet);

	return (
		tools.length > 0 &&
		element("div", { class: "tools", role: "group", "aria-label": "Group by" }, tools)
	);
}

/** @param {Sheet} sheet @param {Filter} filter */
function commandOf({ view, side, keys, usualKeys, sort, state: { descending } }, filter) {
	const isKey = keys.includes(`${sort}`);
	// The command line sorts measures from the largest, and keys from the smallest.
	const options = [
		`--view ${view.name}`,
		`${keys}` !== `${usualKeys}` && `--group-by ${keys}`,
		sort && /^[\w.:-]+$/.test(sort) && descending !== isKey && `--sort ${sort}`,
	];
	const more = options.filter(Boolean).join(" ");

	return element(
		"code",
		{},
		side ? reportCommand(side.result, filter, more) : diffCommand(state.data, more),
	);
}

/** @param {Sheet} sheet */
export function commandLine(sheet) {
	const lacking = pageOnlyTerms(sheet.filter).join(", ");
	const choosesFrames =
		isFiltering(sheet.filter) &&
		sheet.side?.result.options.some(({ name }) => name === "slow-frames");

	return element(
		"p",
		{ class: "command" },
		lacking
			? `On the command line, which cannot filter by ${lacking}: `
			: "On the command line: ",
		commandOf(sheet, sheet.filter),
		choosesFrames &&
			" There the filter chooses among the slow frames too, so it may keep less time.",
	);
}

/** Says which terms choose only among samples, if the filter has any. @param {Filter} filter */
export function sampleTermsCaveat({ terms }) {
	const names = SAMPLE_TERMS.filter((name) => name in terms);

	return (
		names.length > 0 &&
		caveat(
			`The filter by ${names.join(" and ")} chooses among samples. Other figures are without it.`,
		)
	);
}

/** @param {Sheet} sheet */
function filterCaveat(sheet) {
	const { side, view, filter, keys } = sheet;

	if (!side || view.name === "platform" || view.isEmpty) return null;
	if (canAddUp(view.name, keys)) return filter !== side.filter && sampleTermsCaveat(side.filter);
	const what = canAddUp(view.name, []) ? "this grouping" : "this view";
	const isAskable = isFiltering(withoutTerms(side.filter, pageOnlyTerms(side.filter)));

	return (
		isFiltering(side.filter) &&
		caveat(
			`The page cannot filter ${what}, so these figures are without the page's filter.`,
			isAskable && [" The command line can: ", commandOf(sheet, side.filter)],
		)
	);
}

/** @param {Sheet} sheet */
export function caveats(sheet) {
	const unknown = sheet.unknownMeasures().join(", ");

	if (!sheet.table)
		return [caveat("The page cannot work this grouping out. The command below prints it.")];
	return [
		filterCaveat(sheet),
		unknown &&
			caveat(`The page cannot work out ${unknown} for these rows. The command below can.`),
	];
}
