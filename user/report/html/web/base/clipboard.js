// SPDX-License-Identifier: GPL-2.0
// Copies figures as text with tabs, which suits both a message and a spreadsheet.
/** @import {Value} from "page/figures/data.js" */
import { announce, button } from "page/base/dom.js";

/** As in CSV, text that a spreadsheet would run gets a leading quote. @param {Value | undefined} value */
function field(value = null) {
	if (typeof value !== "string")
		return value === null ? "" : String(Number(value.toPrecision(12)));
	const text = /^\s*[=+\-@]/.test(value) ? `'${value}` : value;

	return /["\n]/.test(text) ? `"${text.replaceAll('"', '""')}"` : text;
}

/** @param {(Value | undefined)[][]} rows */
export function tabulate(rows) {
	return rows.map((row) => `${row.map(field).join("\t")}\n`).join("");
}

/** @param {string} text */
async function copy(text) {
	try {
		await navigator.clipboard.writeText(text);
		announce("Copied.");
	} catch {
		announce("The browser refused the clipboard. Select the text and copy it.");
	}
}

/** @param {string} what @param {() => string} text @param {string} [label] */
export function copyButton(what, text, label = "Copy to clipboard") {
	return button(label, () => copy(text()), { "data-id": `copy ${what}` });
}
