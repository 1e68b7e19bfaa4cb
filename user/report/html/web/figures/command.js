// SPDX-License-Identifier: GPL-2.0
// The command that prints what the page shows.
/** @import {Data, Option, Result} from "page/figures/data.js" */
/** @import {Filter} from "page/figures/filter.js" */
import { formatSeconds } from "page/base/format.js";
import { clip } from "page/figures/filter.js";

const OPTIONS = ["cpu", "pid", "comm", "process", "unit", "cgroup", "reason", "object"];

/** Names hold bytes that are not printable as \xNN, which $'...' turns back. @param {string} text */
function shellWord(text) {
	if (/^[\w+./:,@=-]+$/.test(text)) return text;
	if (/\\x[0-9a-f]{2}/.test(text))
		return `$'${text.replace(/\\(?!x[0-9a-f]{2})|'/g, (special) => `\\${special}`)}'`;
	return `'${text.replaceAll("'", "'\\''")}'`;
}

/** @param {Result} result */
function fileWord({ path }) {
	return shellWord(path.startsWith("-") ? `./${path}` : path);
}

/** @param {Pick<Option, "name" | "value">} option */
export function optionWords({ name, value }) {
	return value === null ? `--${name}` : `--${name} ${shellWord(value)}`;
}

/** The filter's terms that the command line lacks. @param {Filter} filter */
export function pageOnlyTerms({ terms }) {
	return Object.keys(terms).filter((name) => !OPTIONS.includes(name));
}

/** The command that applies the filter, but for its pageOnlyTerms().
 * @param {Result} result @param {Filter} filter @param {string} more */
export function reportCommand(result, filter, more) {
	const own = Object.entries(filter.terms)
		.filter(([name]) => OPTIONS.includes(name))
		.map(([name, value]) => ({ name, value: `${value}` }));
	const range = filter.range && clip(result, filter.range);

	range?.forEach((ns, end) => own.push({ name: end ? "to" : "from", value: formatSeconds(ns) }));
	const given = result.options.filter(({ name }) => !own.some((other) => other.name === name));

	return ["pwrread report", fileWord(result), ...[...given, ...own].map(optionWords), more]
		.filter(Boolean)
		.join(" ");
}

/** @param {Data} data @param {string} more */
export function diffCommand({ results, comparison }, more) {
	const options = results[0].options.map(optionWords);

	if (comparison?.byTotal) options.push("--by total");
	return ["pwrread diff", ...results.map(fileWord), ...options, more].join(" ");
}
