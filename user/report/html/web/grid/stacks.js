// SPDX-License-Identifier: GPL-2.0
// The call stacks of a grid's selected row.
/** @import {Sheet} from "page/grid/sheet.js" */
/** @import {Line} from "page/grid/tree.js" */
import { copyButton, tabulate } from "page/base/clipboard.js";
import { button, element, enabledIf } from "page/base/dom.js";
import { formatCount } from "page/base/format.js";
import { identify, regroup, sortRows } from "page/figures/table.js";
import { changeTab } from "page/shell/state.js";

/** What ranks each view's stacks. @type {Record<string, string>} */
const WEIGHTS = { wakeups: "count", timers: "expiries", storms: "wakeups", hotspots: "samples" };

/** @param {Sheet} sheet @param {Line} line */
export function stackPane(sheet, line) {
	const measure = WEIGHTS[sheet.view.name];
	const keys = [...new Set([...line.keys, "stack"])];
	const table = sheet.side && measure && sheet.tableFor(keys);

	if (!table || !table.rows.some(({ cells }) => cells.stack)) return null;
	const pane = element("aside", { "aria-label": "Call stack" }, element("h2", {}, "Call stack"));
	const id = identify(line.group, line.keys);
	const rows = line.frames
		? line.group.members
		: table.rows.filter((row) => identify(row, line.keys) === id);
	const withStacks = regroup(
		table,
		keys,
		rows.filter(({ cells }) => cells.stack),
	);
	const stacks = sortRows(withStacks, measure, true, keys);

	if (!stacks.length) {
		pane.append(element("p", { class: "none" }, "This row has no stack."));
		return pane;
	}
	const index = Math.min(sheet.state.stack, stacks.length - 1);
	const { function: sampled, stack } = stacks[index].cells;
	const frames = `${sampled ? `${sampled}\n` : ""}${stack}`.split("\n");
	const part = formatCount(Number(stacks[index].cells[measure]));
	const whole = formatCount(Number(line.group.cells[measure]));
	/** @param {string} label @param {number} to */
	const step = (label, to) =>
		button(label, () => changeTab({ stack: to }), enabledIf(to in stacks));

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
