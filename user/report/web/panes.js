// SPDX-License-Identifier: GPL-2.0
// What a grid shows beside or below the selected row: its call stacks, and its source.
/** @import {Result, Table} from "page/data.js" */
/** @import {GridState} from "page/state.js" */
/** @import {Line} from "page/tree.js" */
import { copyButton, tabulate } from "page/clipboard.js";
import { button, element, enabledIf } from "page/dom.js";
import { formatCount } from "page/format.js";
import { redraw } from "page/state.js";
import { measuresOf, regroup, sortRows } from "page/table.js";

/** @param {Table} table @param {GridState} grid @param {Line | undefined} line */
export function stackPane(table, grid, line) {
	const pane = element("aside", { "aria-label": "Call stack" }, element("h2", {}, "Call stack"));
	const measure = grid.measure ?? table.sortBy ?? measuresOf(table)[0].name;
	const rows = line?.group.members.filter(({ cells }) => cells.stack) ?? [];
	const stacks = sortRows(regroup(table, ["stack"], rows), measure, true, ["stack"]);

	if (!line || !stacks.length) {
		pane.append(
			element("p", { class: "none" }, line ? "This row has no stack." : "Select a row."),
		);
		return pane;
	}
	const index = Math.min(grid.stack, stacks.length - 1);
	const frames = String(stacks[index].cells.stack).split("\n");
	const part = formatCount(Number(stacks[index].cells[measure]));
	const whole = formatCount(Number(line.group.cells[measure]));
	/** @param {string} label @param {number} to */
	const step = (label, to) =>
		button(
			label,
			() => {
				grid.stack = to;
				redraw();
			},
			enabledIf(to in stacks),
		);

	pane.append(
		element("p", {}, `${index + 1} of ${stacks.length}, with ${part} of ${whole} (${measure})`),
		element(
			"div",
			{ class: "tools" },
			step("Previous", index - 1),
			step("Next", index + 1),
			copyButton("stack", () => tabulate(frames.map((frame) => [frame])), "Copy"),
		),
		element(
			"ol",
			{},
			frames.map((frame) => element("li", {}, frame)),
		),
	);
	return pane;
}

/** @param {Result} result @param {GridState} grid @param {Line} line */
export function sourcePane(result, grid, line) {
	const { function: name } = line.group.cells;
	const modules = new Set(line.group.members.map(({ cells }) => cells.module));
	const listings = (result.listings ?? []).filter(
		(listing) => listing.function === name && modules.has(listing.module),
	);
	const close = () => {
		grid.showsSource = false;
		redraw();
	};

	return element(
		"section",
		{ class: "source", "aria-label": "Source and assembly", "data-id": "source", tabindex: -1 },
		element("header", {}, element("h2", {}, `${name}`), button("Close", close)),
		listings.map(({ text }) => element("pre", { tabindex: 0 }, text)),
		!listings.length &&
			element(
				"p",
				{},
				"The page lists only the hottest functions. For others, run pwrread annotate.",
			),
	);
}
