// SPDX-License-Identifier: GPL-2.0
// The cells of a table's row, for the grids and the overview alike.
/** @import {Column, Row} from "page/figures/data.js" */
import { element } from "page/base/dom.js";
import { columnTitle, formatCell, typeOfName } from "page/base/format.js";

const IN_UNIT_OF_MEASURE = ["value", "base", "new", "delta"];
const LONG_TEXT = 30;
const LEAST_LETTERS = 8;
const LETTER_PIXELS = 7.5;
const PADDING_PIXELS = 16;

/** A comparison of platforms has text in its columns of numbers.
 * @param {Column} column @param {Row | undefined} row */
export function asShown(column, row) {
	return typeof row?.cells[column.name] === "string" && column.type === "real"
		? { ...column, type: "text" }
		: column;
}

/** @param {Column} column */
export function alignment({ type }) {
	return type === "text" || type === "stack" ? "text" : "number";
}

/** @param {Column} column @param {Row} row
 * @param {string | null} [measure] The measure or metric that the row is of. */
export function dataCell(column, row, measure) {
	const { name, role, type } = column;
	const value = row.cells[name] ?? null;
	const inUnit = measure && IN_UNIT_OF_MEASURE.includes(name);
	const isTotal = name === "consumer" && row.cells.kind === "total";
	const text = isTotal ? "(total)" : formatCell(column, row, inUnit ? typeOfName(measure) : type);
	const isLong = typeof value === "string" && text.length > LONG_TEXT;
	const isFlag = type === "bool" && value && ["flagged", "jank"].includes(name);
	const classes = {
		[typeof value === "string" ? "text" : alignment(column)]: true,
		share: name === "percent" && value,
		none: value === null,
		long: isLong,
		flag: isFlag,
	};

	return element(
		"td",
		{
			class: Object.keys(classes)
				.filter((one) => classes[one])
				.join(" "),
			style: classes.share ? `--share: ${value}%` : null,
			title: isLong ? value : null,
			"data-column": name,
			"data-value": value,
		},
		// A name may be cut after some lines, but a formula or a fix is of no use unless whole.
		isLong && role === "key" ? element("div", {}, text) : isFlag ? `⚑ ${name}` : text,
	);
}

/** One cell for all of a row's keys, each with its name. @param {Column[]} columns @param {Row} row */
export function joinedCell(columns, row) {
	const known = columns.filter(({ name }) => (row.cells[name] ?? null) !== null);
	const parts = known.map((column) => {
		const value = row.cells[column.name];

		return element(
			"span",
			{
				"data-column": column.name,
				"data-value": value,
				title: `${value}`.length > LONG_TEXT ? value : null,
			},
			element("small", {}, columnTitle(column)),
			formatCell(column, row),
		);
	});

	return element("td", { class: "text joined" }, parts.length ? parts : "–");
}

/** Whether a column holds sentences or formulas, which need more room than a column has.
 * @param {Column} column @param {Row[]} rows */
export function isProse({ name, type }, rows) {
	return type === "text" && rows.some(({ cells }) => `${cells[name]}`.length > 2 * LONG_TEXT);
}

/** One cell for all of those, a paragraph each. @param {Column[]} columns @param {Row} row */
export function proseCell(columns, { cells }) {
	const paragraphs = columns.map(
		({ name }) =>
			Boolean(cells[name]) &&
			element(
				"p",
				{ "data-column": name, "data-value": cells[name] },
				columns.length > 1 && element("small", {}, name),
				`${cells[name]}`,
			),
	);

	return element("td", { class: "text prose" }, paragraphs);
}

/** Roughly how many pixels the columns would need side by side.
 * @param {Column[]} columns @param {Row[]} rows */
export function widthOf(columns, rows) {
	const lengths = columns.map((column) =>
		Math.max(
			LEAST_LETTERS,
			...rows.map((row) => Math.min(formatCell(column, row).length, LONG_TEXT)),
		),
	);

	return lengths.reduce((sum, length) => sum + length * LETTER_PIXELS + PADDING_PIXELS, 0);
}

/** @param {Column[]} columns @param {Row[]} rows */
export function valuesOf(columns, rows) {
	return [
		columns.map(({ name }) => name),
		...rows.map(({ cells, lowerBounds }) =>
			columns.map(({ name }) =>
				lowerBounds?.has(name) && cells[name] !== null
					? `>=${cells[name]}`
					: (cells[name] ?? null),
			),
		),
	];
}
