// SPDX-License-Identifier: GPL-2.0
// A function's samples, by source line and by instruction.
/** @import {Listing, Result, Table} from "page/figures/data.js" */
/** @import {Side} from "page/shell/state.js" */
/** @import {Line} from "page/grid/tree.js" */
import { alignment, dataCell } from "page/grid/cells.js";
import { button, caveat, element, noteList } from "page/base/dom.js";
import { isFiltering } from "page/figures/filter.js";
import { columnTitle } from "page/base/format.js";
import { changeTab } from "page/shell/state.js";
import { columnOf } from "page/figures/table.js";

/** @param {string} title @param {Table | undefined} table @param {string[]} names Of its columns. */
function listingTable(title, table, names) {
	if (!table?.rows.length) return null;
	const columns = names.flatMap((name) => columnOf(table, name) ?? []);
	const shown = columns.filter(({ name }) =>
		table.rows.some(({ cells }) => cells[name] !== null),
	);
	const most = table.rows.reduce((top, { cells }) => Math.max(top, Number(cells.percent)), 0);
	const headings = shown.map((column) =>
		element("th", { class: alignment(column) }, columnTitle(column)),
	);
	const rows = table.rows.map((row) => {
		const isCold = !row.cells.samples;
		const cells = shown.map((column) =>
			isCold && column.role !== "key" ? element("td") : dataCell(column, row),
		);

		// Names were made printable, and so were the tabs of source code.
		for (const cell of cells)
			cell.textContent = cell.textContent?.replaceAll("\\x09", "\t") ?? "";
		return element("tr", { class: row.cells.percent === most ? "hottest" : null }, cells);
	});

	return element(
		"div",
		{ class: "scroller", tabindex: 0, role: "group", "aria-label": title, "data-id": title },
		element(
			"table",
			{},
			element("thead", {}, element("tr", {}, headings)),
			element("tbody", {}, rows),
		),
	);
}

/** @param {Listing} listing */
function listingParts({ module, failure, lines, instructions }) {
	if (failure) return [caveat(`No source or assembly: ${failure}.`)];
	const files = new Set(lines?.rows.map(({ cells }) => cells.file));
	const place = files.size > 1 ? ["line", "source", "file"] : ["line", "source"];

	return [
		element("p", { class: "none" }, [module, ...files].filter(Boolean).join(", ")),
		element(
			"div",
			{ class: "listings" },
			listingTable("Source", lines, ["samples", "percent", ...place]),
			listingTable("Assembly", instructions, [
				"samples",
				"percent",
				"line",
				"address",
				"instruction",
			]),
		),
		noteList(instructions?.notes ?? []),
	];
}

/** A line of a caller stands for that caller. @param {Line} line */
export function functionOfLine({ frames, group }) {
	return frames ? frames.at(-1) : group.cells.function;
}

/** @param {Result} result @param {Line} line */
function listingsOf(result, line) {
	const { module } = line.frames ? { module: undefined } : line.group.cells;

	return (result.listings ?? []).filter(
		(listing) =>
			listing.function === functionOfLine(line) && (!module || listing.module === module),
	);
}

/** @param {Side} side @param {Line} line */
export function sourcePane({ result, filter }, line) {
	const listings = listingsOf(result, line);
	const close = () => changeTab({ showsSource: false });

	return element(
		"section",
		{ class: "source", "aria-label": "Source and assembly", "data-id": "source", tabindex: -1 },
		element("header", {}, element("h2", {}, `${functionOfLine(line)}`), button("Close", close)),
		isFiltering(filter) && caveat("The page's filters do not apply here."),
		listings.flatMap(listingParts),
		!listings.length &&
			element(
				"p",
				{},
				"The page has only the hottest functions. For this one, run pwrread annotate.",
			),
	);
}

export function scrollToHottest() {
	for (const row of document.querySelectorAll(".hottest"))
		row.closest(".scroller")?.scrollTo(0, /** @type {HTMLElement} */ (row).offsetTop - 120);
}
