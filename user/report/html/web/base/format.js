// SPDX-License-Identifier: GPL-2.0
// Numbers for a person to read, as the text format shows them.
/** @import {Column, Row, Value} from "page/figures/data.js" */

const integers = new Intl.NumberFormat("en-US", { maximumFractionDigits: 0 });

/** @param {number} value */
export function formatCount(value) {
	return integers.format(value);
}

/** @param {number} value */
export function formatReal(value) {
	const size = Math.abs(value);

	if (size >= 99.95) return formatCount(value);
	if (size >= 0.9995) return value.toFixed(size >= 9.995 ? 1 : 2);
	return String(Number(value.toPrecision(3)));
}

/** @param {number} ns */
export function formatDuration(ns) {
	const units = ["ns", "µs", "ms", "s"];
	let unit = 0;

	for (; Math.abs(ns) >= 999.5 && unit + 1 < units.length; unit++) ns /= 1000;
	return ns ? `${unit ? formatReal(ns) : formatCount(ns)} ${units[unit]}` : "0";
}

/** To the nanosecond, as --from and --to take it. @param {number} ns */
export function formatSeconds(ns) {
	return (ns / 1e9).toFixed(9).replace(/\.?0+$/, "");
}

/** 1, 2 or 5 times a power of ten, and at least this. @param {number} least */
export function roundStep(least) {
	const power = 10 ** Math.floor(Math.log10(least));

	return power * ([1, 2, 5].find((factor) => power * factor >= least) ?? 10);
}

/** @param {string} type @param {Value | undefined} value */
export function formatValue(type, value) {
	if (value === null || value === undefined) return "–";
	if (typeof value === "string") return type === "stack" ? value.replaceAll("\n", " ← ") : value;
	if (type === "ns") return formatDuration(value);
	if (type === "percent") return `${value.toFixed(1)}%`;
	if (type === "bool") return value ? "yes" : "no";
	if (type === "id") return String(value);
	return Number.isInteger(value) ? formatCount(value) : formatReal(value);
}

/** @param {Column} column @param {Row} row @param {string} [type] */
export function formatCell({ name, type: own }, row, type = own) {
	const value = row.cells[name];
	const isChange = name === "delta" || name === "change_percent";
	const sign = isChange && typeof value === "number" && value > 0 ? "+" : "";

	if (row.unknowns?.has(name)) return "?";
	return (row.lowerBounds?.has(name) ? "≥" : "") + sign + formatValue(type, value);
}

/** The type of a metric or measure, which its name gives away. @param {Value | undefined} name */
export function typeOfName(name) {
	if (String(name).endsWith("_ns")) return "ns";
	return String(name).endsWith("percent") ? "percent" : "real";
}

/** @param {Column} column */
export function columnTitle({ name }) {
	if (name === "per_second") return "per second";
	return name
		.replace(/_ns$/, "")
		.replace(/_?percent$/, " %")
		.replaceAll("_", " ")
		.trim();
}
