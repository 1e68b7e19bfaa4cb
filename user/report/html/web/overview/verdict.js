// SPDX-License-Identifier: GPL-2.0
// The verdict and the top culprits, as the terminal gives them. Each leads to its evidence.
/** @import {Culprit} from "page/figures/data.js" */
/** @import {Share} from "page/figures/culprits.js" */
/** @import {Side} from "page/shell/state.js" */
import { button, disclosure, element } from "page/base/dom.js";
import { formatReal, formatValue } from "page/base/format.js";
import { isFiltering } from "page/figures/filter.js";
import { viewOf } from "page/figures/views.js";
import { NAMED_CULPRITS, openEvidence, swatch } from "page/overview/chart.js";
import { section } from "page/overview/sections.js";
import { openTab } from "page/shell/state.js";

const STORMS_SHOWN = 3;
/** As in overview.css. */
const SIDE_BY_SIDE_PIXELS = 1400;

/** @typedef {{label: string, lines: string[], open: () => void}} Entry */

/** @param {Side} side @returns {Entry[]} */
function entriesOf(side) {
	const { findings, storms, largeCulprits, culprits } = side.result;
	const named = storms.filter(({ isInVerdict }) => isInVerdict);
	const rest = named.length - STORMS_SHOWN;
	/** @param {number | null} rank */
	const opener = (rank) => () =>
		rank === null ? openTab("storms") : openEvidence(side, culprits[rank]);

	return [
		...findings.map(({ label, lines, view }) => ({ label, lines, open: () => openTab(view) })),
		...named
			.slice(0, STORMS_SHOWN)
			.map(({ lines, culprit }) => ({ label: "STORM", lines, open: opener(culprit) })),
		...(rest > 0 ? [{ label: "STORM", lines: [`And ${rest} more.`], open: opener(null) }] : []),
		...largeCulprits.map((rank) => ({
			label: "WAKES",
			lines: culprits[rank].lines ?? [],
			open: opener(rank),
		})),
	];
}

/** On a narrow screen only two paragraphs show at once, to leave room for the chart.
 * @param {Entry} entry @param {number} index */
function card({ label, lines: [finding, ...rest], open }, index) {
	const evidence = button("Evidence", open, { class: "link", "data-id": `evidence ${index}` });
	const paragraphs = rest.map((line) => element("p", {}, line));
	const isFolded = rest.length > 1 && innerWidth < SIDE_BY_SIDE_PIXELS;

	return element(
		"div",
		{ class: `finding ${label.toLowerCase()}` },
		element("p", {}, element("strong", {}, label), finding, " ", evidence),
		isFolded ? disclosure(`finding ${index}`, rest[0], paragraphs.slice(1)) : paragraphs,
	);
}

/** @param {Side} side */
export function verdictSection(side) {
	const { result, filter } = side;
	const entries = entriesOf(side);
	const metrics = viewOf(result, "summary")?.tables[0].rows ?? [];
	const isCalm = metrics.some(({ cells }) => cells.metric === "storms" && cells.value === 0);
	const calm = isCalm
		? [result.lostEvents ? "No timer storm in what was recorded." : "No timer storm."]
		: [];
	const lines = () =>
		[result.headline, ...calm, ...entries.flatMap((entry) => entry.lines)].map((line) => [
			line,
		]);

	return section(
		isFiltering(filter) ? "Verdict, without the page's filter" : "Verdict",
		{ tab: "summary" },
		lines,
		[
			element("p", { class: "headline" }, [result.headline, ...calm].join(" ")),
			...entries.map(card),
		],
		"verdict",
	);
}

/** @param {Side} side @param {Share[]} shares @param {(culprit: Culprit) => string | null} colourOf */
export function culpritsSection(side, shares, colourOf) {
	const total = shares.reduce((sum, { count }) => sum + count, 0);
	const top = shares.slice(0, NAMED_CULPRITS);
	const titles = ["culprit", "service or driver", "pid", "wake-ups/s", "share", "in"];
	const kinds = ["text", "text", "number", "number", "number", "text"];
	/** @param {Share} share */
	const row = ({ culprit, count, perSecond }) => {
		const { name, owner, process, source } = culprit;
		const percent = (100 * count) / total;
		const link = button(name, () => openEvidence(side, culprit), {
			class: "link",
			"data-id": `culprit ${name}`,
		});

		return element(
			"tr",
			{},
			element("td", { class: "text" }, swatch(colourOf(culprit) ?? "var(--others)"), link),
			element("td", { class: "text" }, owner),
			element("td", { class: "number" }, process && `${process.pid}`),
			element(
				"td",
				{ class: "number", "data-value": perSecond },
				`${side.result.lostEvents ? "≥" : ""}${formatReal(perSecond)}`,
			),
			element(
				"td",
				{ class: "number share", style: `--share: ${percent}%` },
				formatValue("percent", percent),
			),
			element("td", { class: "text long" }, source),
		);
	};
	const values = () => [
		titles,
		...top.map(({ culprit: { name, owner, process, source }, count, perSecond }) => [
			name,
			owner,
			process?.pid,
			perSecond,
			(100 * count) / total,
			source,
		]),
	];
	const headings = titles.map((title, index) => element("th", { class: kinds[index] }, title));
	const table = element(
		"table",
		{},
		element("thead", {}, element("tr", {}, headings)),
		element("tbody", {}, top.map(row)),
	);

	return (
		top.length > 0 &&
		section(
			"Top culprits",
			{ tab: "culprits" },
			values,
			element("div", { class: "scroller" }, table),
			"culprits",
		)
	);
}
