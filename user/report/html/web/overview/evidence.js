// SPDX-License-Identifier: GPL-2.0
// The evidence on one culprit: what it is, when it wakes the machine, and what it wakes in turn.
/** @import {Culprit} from "page/figures/data.js" */
/** @import {Link, Share} from "page/figures/culprits.js" */
/** @import {Side} from "page/shell/state.js" */
import { button, caveat, element } from "page/base/dom.js";
import { formatCount, formatValue } from "page/base/format.js";
import { chainsOf, culpritShares } from "page/figures/culprits.js";
import { isFiltering, rangeOf } from "page/figures/filter.js";
import { binStep } from "page/figures/series.js";
import { groupBy, sumOver } from "page/figures/tracks.js";
import { sampleTermsCaveat } from "page/grid/tools.js";
import { Chart, culpritTitle, paletteOf } from "page/overview/chart.js";
import { section } from "page/overview/sections.js";
import { openTab, tabState } from "page/shell/state.js";

const MOST_BRANCHES = 12;
const UNEXPLAINED =
	"These wake-ups follow from other work, which no chain of the recorded events leads back to.";

/** @param {Culprit} culprit @returns {Record<string, string | number>} */
function termsOf({ process, thread, cause: { reason, object } }) {
	if (process || thread) return { pid: Number(process?.pid ?? thread?.tid) };
	return object ? { reason, object } : { reason };
}

/** @param {Side} side @param {Culprit} culprit */
function identity(side, culprit) {
	const { result, filter } = side;
	const { process, source, owner, cause } = culprit;
	const rank = result.culprits.indexOf(culprit);
	const storms = result.storms.filter((storm) => storm.culprit === rank && storm.isInVerdict);
	const lines = storms.length
		? storms.flatMap((storm) => storm.lines)
		: (culprit.lines ?? (culprit.canBeActedOn ? [] : [UNEXPLAINED]));
	const facts = Object.entries({
		[process ? "Service" : "Module"]: process ? process.unit : owner,
		Container: process?.container,
		Command: process?.command,
		Pid: process?.pid,
		In: source,
		"Armed by":
			!cause.armed_by?.startsWith("0x") &&
			[cause.armed_by, cause.armed_at].filter(Boolean).join(", "),
	}).filter(([, value]) => value);
	/** @param {string} tab @param {string} label */
	const filtered = (tab, label) =>
		button(label, () => {
			side.replaceFilter({ ...filter, terms: { ...filter.terms, ...termsOf(culprit) } });
			openTab(tab);
		});
	const content = [
		element(
			"dl",
			{ class: "facts" },
			facts.flatMap(([name, value]) => [
				element("dt", {}, name),
				element("dd", {}, `${value}`),
			]),
		),
		isFiltering(filter) &&
			lines.length > 0 &&
			caveat("These sentences are without the page's filter."),
		...lines.map((line) => element("p", { class: "sentence" }, line)),
		element(
			"div",
			{ class: "tools" },
			"Filter by it, and show",
			filtered("wakeups", "its wake-ups"),
			filtered("timers", "its timers"),
			filtered("timeline", "its timeline"),
			filtered("flame-samples", "its CPU time"),
		),
	];

	return section(
		culpritTitle(culprit),
		{ tab: "culprits" },
		() => [...facts.map((fact) => fact.map(String)), ...lines.map((line) => [line])],
		content,
		"verdict",
	);
}

/** @param {Link[]} links @param {number} depth @returns {(Link & {depth: number})[]} */
function flatten(links, depth) {
	const rest = links.slice(MOST_BRANCHES);
	const total = rest.reduce((sum, link) => sum + link.total, 0);

	return [
		...links
			.slice(0, MOST_BRANCHES)
			.flatMap((link) => [{ ...link, depth }, ...flatten(link.next, depth + 1)]),
		...(total
			? [
					{
						name: `${formatCount(rest.length)} more`,
						how: "",
						own: total,
						total,
						next: [],
						depth,
					},
				]
			: []),
	];
}

/** @param {Side} side @param {Share} share */
function chains({ result, filter }, share) {
	const links = flatten(chainsOf(share, rangeOf(result, filter)), 0);
	const titles = ["its own wake-ups", "with what follows", "share"];
	/** @param {number} count */
	const counted = (count) =>
		element(
			"td",
			{ class: "number", "data-value": count },
			`${result.lostEvents ? "≥" : ""}${formatCount(count)}`,
		);
	const rows = links.map(({ name, how, own, total, depth }) =>
		element(
			"tr",
			{ "aria-level": depth + 1 },
			element(
				"td",
				{ class: "text wide", style: `padding-left: ${depth * 1.4 + 0.5}em` },
				depth > 0 && "↳ ",
				name,
				element("small", {}, how),
			),
			counted(own),
			counted(total),
			element(
				"td",
				{ class: "number share", style: `--share: ${(100 * total) / share.count}%` },
				formatValue("percent", (100 * total) / share.count),
			),
		),
	);
	const headings = element(
		"tr",
		{},
		element("th", {}, "what begins a chain, and what that wakes"),
		titles.map((title) => element("th", { class: "number" }, title)),
	);
	const values = () => [
		["depth", "name", "how", "own", "total"],
		...links.map(({ depth, name, how, own, total }) => [depth, name, how, own, total]),
	];

	return section(
		"What it wakes",
		{ tab: "timeline" },
		values,
		[
			element(
				"table",
				{ role: "treegrid" },
				element("thead", {}, headings),
				element("tbody", {}, rows),
			),
			element(
				"p",
				{ class: "none" },
				"A thread counts here when waking it ended a CPU's sleep.",
			),
		],
		"broad",
	);
}

/** @param {Side} side @param {Share} share */
function commonestStack({ result, filter }, { tracks }) {
	const range = rangeOf(result, filter);
	const armed = tracks.filter(({ cause, fields }) => fields.link === "root" && cause?.stack);
	const [commonest] = [...groupBy(armed, ({ cause }) => `${cause?.stack}`)]
		.map(([stack, own]) => ({
			frames: stack.split("\n"),
			count: own.reduce((sum, track) => sum + sumOver(track, range).count, 0),
		}))
		.sort((a, b) => b.count - a.count);

	if (!commonest?.count) return null;
	const { frames, count } = commonest;

	return section(
		"The calls that armed it",
		{ tab: "flame-wakeups" },
		() => frames.map((frame) => [frame]),
		[
			element(
				"p",
				{ class: "none" },
				`The commonest stack, behind ${formatCount(count)} wake-ups, innermost first.`,
			),
			element(
				"ol",
				{ class: "stack" },
				frames.map((frame) => element("li", {}, frame)),
			),
		],
	);
}

/** @param {Side} side */
export function evidenceTab(side) {
	const { result, filter } = side;
	const culprit = result.culprits[Number(tabState().focus)];

	if (!culprit) return [element("p", { class: "absent" }, "This result has no such culprit.")];
	const shares = culpritShares(result, filter);
	const share = shares.find((one) => one.culprit === culprit);
	const [from, to] = rangeOf(result, filter);
	const colour = paletteOf(shares)(culprit) ?? "var(--others)";
	const chart = share && new Chart(side, [share], binStep(result, to - from), () => colour);

	return [
		sampleTermsCaveat(filter),
		element(
			"div",
			{ class: "sections" },
			element(
				"div",
				{ class: "story" },
				identity(side, culprit),
				chart
					? section(
							"Its wake-ups a second",
							{ tab: "timeline" },
							() => chart.values(),
							chart.draw(),
							"over-time",
						)
					: caveat("The filter keeps none of its wake-ups."),
			),
			share && [chains(side, share), commonestStack(side, share)],
		),
	];
}
