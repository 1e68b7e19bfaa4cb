// SPDX-License-Identifier: GPL-2.0
// Wake-ups a second over time, stacked by culprit, with the storms above and the power below.
/** @import {Culprit, Range, Storm} from "page/figures/data.js" */
/** @import {Share} from "page/figures/culprits.js" */
/** @import {Side} from "page/shell/state.js" */
import { button, element, hideTip, shape, showTip } from "page/base/dom.js";
import { formatCount, formatReal, formatSeconds, roundStep } from "page/base/format.js";
import { binsOf, lossIn, ratesOf, totalPower } from "page/figures/series.js";
import { openTab, state } from "page/shell/state.js";

export const NAMED_CULPRITS = 6;
const MOST_STORM_ROWS = 3;
const MOST_EPISODES = 60;

/** @typedef {{ns: number, rate: number, watts: number, stormRows: number}} Scale What the axes reach. */

/** @param {Culprit} culprit */
export function culpritTitle({ owner, name }) {
	return owner && owner !== name ? `${owner}: ${name}` : name;
}

/** @param {Side} side @param {Culprit} culprit */
export function openEvidence(side, culprit) {
	state.side = side;
	openTab("culprit", { focus: `${side.result.culprits.indexOf(culprit)}` });
}

/** @param {string} colour */
export function swatch(colour) {
	return element("i", { class: "swatch", style: `background: ${colour}` });
}

/** Gives the first names a colour each. @param {Share[]} shares */
export function paletteOf(shares) {
	const titles = [...new Set(shares.map(({ culprit }) => culpritTitle(culprit)))].slice(
		0,
		NAMED_CULPRITS,
	);

	return (/** @type {Culprit} */ culprit) => {
		const index = titles.indexOf(culpritTitle(culprit));

		return index < 0 ? null : `var(--series-${index})`;
	};
}

/** @param {number} most */
function axisTop(most) {
	const step = most > 0 ? roundStep(most / 4) : 1;

	return Math.max(Math.ceil(most / step), 1) * step;
}

export class Chart {
	/** @param {Side} side @param {Share[]} shares @param {number} step Of its bins.
	 * @param {(culprit: Culprit) => string | null} colourOf */
	constructor(side, shares, step, colourOf) {
		const named = shares.filter(({ culprit }) => colourOf(culprit)).slice(0, NAMED_CULPRITS);
		const others = shares.filter((share) => !named.includes(share));
		const bins = binsOf(side.result, side.filter, step);

		this.side = side;
		this.bins = bins.bins;
		this.start = this.bins[0][0];
		this.end = this.bins[this.bins.length - 1][1];
		/** @type {{title: string, colour: string, rates: number[], culprit?: Culprit}[]} */
		this.bands = named.map(({ culprit, tracks }) => ({
			culprit,
			title: culpritTitle(culprit),
			colour: `${colourOf(culprit)}`,
			rates: ratesOf(tracks, bins),
		}));
		if (others.length)
			this.bands.push({
				title: `${formatCount(others.length)} other${others.length > 1 ? "s" : ""}`,
				colour: "var(--others)",
				rates: ratesOf(
					others.flatMap(({ tracks }) => tracks),
					bins,
				),
			});
		this.totals = this.bins.map((_, index) =>
			this.bands.reduce((sum, { rates }) => sum + rates[index], 0),
		);
		this.power = totalPower(side.result, bins);
		this.losses = lossIn(side.result, bins);
		this.storms = side.result.storms.filter(
			({ culprit, episodes }) =>
				episodes.some((episode) => this.overlaps(episode)) &&
				(culprit === null ||
					shares.some((share) => share.culprit === side.result.culprits[culprit])),
		);
		/** @type {Scale} */
		this.scale = {
			ns: this.end - this.start,
			stormRows: Math.min(this.storms.length, MOST_STORM_ROWS),
			rate: axisTop(Math.max(...this.totals)),
			watts: axisTop(Math.max(0, ...(this.power?.watts.filter(isFinite) ?? []))),
		};
	}

	/** @param {Range} range */
	overlaps([from, to]) {
		return from < this.end && to > this.start;
	}

	/** In percent of the width. @param {number} time */
	x(time) {
		return (
			(100 * (Math.min(Math.max(time, this.start), this.end) - this.start)) / this.scale.ns
		);
	}

	/** @param {Range} range */
	across([from, to]) {
		return `left: ${this.x(from)}%; width: ${this.x(to) - this.x(from)}%`;
	}

	/** The outline of bars that stand on floors. @param {number[]} floors @param {number[]} tops
	 * @param {number} most */
	outline(floors, tops, most) {
		/** @param {number[]} values */
		const points = (values) =>
			this.bins.flatMap((bin, index) =>
				bin.map((time) => `${this.x(time)},${100 - (100 * (values[index] || 0)) / most}`),
			);

		return [...points(tops), ...points(floors).reverse()].join(" ");
	}

	/** @param {number} index */
	describeBin(index) {
		const watts = this.power?.watts[index] ?? NaN;

		return [
			`${this.bins[index].map(formatSeconds).join(" to ")} s: ${formatReal(this.totals[index])} wake-ups/s`,
			...this.bands
				.filter(({ rates }) => rates[index])
				.map(({ title, rates }) => `${title}: ${formatReal(rates[index])}/s`),
			...(isFinite(watts) ? [`${formatReal(watts)} W, ${this.power?.basis}`] : []),
			...(this.losses[index]
				? ["Events were lost here, so the rates are lower bounds."]
				: []),
		];
	}

	/** A plot that explains what is under the pointer, and filters by a range that is dragged.
	 * @param {string} kind @param {number} most @param {string} unit @param {SVGElement[]} shapes */
	plot(kind, most, unit, shapes) {
		const shade = element("div", { class: "selection", hidden: "" });
		const levels = [1, 0.5].map((part) =>
			element(
				"div",
				{ class: "level", style: `bottom: ${100 * part}%` },
				element(
					"span",
					{},
					`${Number((most * part).toPrecision(3)).toLocaleString("en-US")}${unit}`,
				),
			),
		);
		const lost = this.bins.filter((_, index) => this.losses[index]);
		const area = element(
			"div",
			{ class: `plot ${kind}`, onpointerleave: hideTip },
			levels,
			lost.map((bin) => element("div", { class: "lost", style: this.across(bin) })),
			shape(
				"svg",
				{ viewBox: "0 0 100 100", preserveAspectRatio: "none", "aria-hidden": true },
				shapes,
			),
			shade,
		);
		let anchor = -1;
		/** @param {PointerEvent} event */
		const binAt = ({ clientX }) => {
			const { left, width } = area.getBoundingClientRect();

			return Math.max(
				this.bins.findLastIndex(
					([from]) => this.x(from) <= (100 * (clientX - left)) / width,
				),
				0,
			);
		};
		/** @param {number} index @returns {Range} */
		const dragged = (index) => [
			this.bins[Math.min(anchor, index)][0],
			this.bins[Math.max(anchor, index)][1],
		];

		area.addEventListener(
			"pointerdown",
			(event) => (anchor = event.button ? -1 : binAt(event)),
		);
		area.addEventListener("pointermove", (event) => {
			if (!event.buttons) anchor = -1;
			shade.hidden = anchor < 0 || anchor === binAt(event);
			if (!shade.hidden) {
				area.setPointerCapture(event.pointerId);
				shade.style.cssText = this.across(dragged(binAt(event)));
			}
			showTip(this.describeBin(binAt(event)), event.clientX, event.clientY);
		});
		area.addEventListener("pointerup", (event) => {
			if (shade.hidden) return;
			state.side = this.side;
			this.side.showTime(dragged(binAt(event)), state.tab);
		});
		return area;
	}

	/** @param {Storm} storm @param {number} row */
	stormMarks({ episodes, lines, object, culprit }, row) {
		const who = this.side.result.culprits[culprit ?? -1];
		const shown = episodes.filter((episode) => this.overlaps(episode));

		return shown.slice(0, MOST_EPISODES).map((episode, index) => {
			const open = () => {
				state.side = this.side;
				this.side.showTime(episode, "timeline");
			};

			return button(`Storm: ${who ? culpritTitle(who) : object}`, open, {
				style: this.across(episode),
				title: lines[0],
				tabindex: index ? -1 : 0,
				"data-id": `storm ${row} ${index}`,
			});
		});
	}

	stormRows() {
		return Array.from({ length: this.scale.stormRows }, (_, row) =>
			element(
				"div",
				{ class: "storms" },
				this.storms[row] && this.stormMarks(this.storms[row], row),
			),
		);
	}

	timeAxis() {
		const step = roundStep(this.scale.ns / 8);
		const ticks = [];

		for (let time = Math.ceil(this.start / step) * step; time <= this.end; time += step)
			ticks.push(
				element("span", { style: `left: ${this.x(time)}%` }, `${formatSeconds(time)} s`),
			);
		return element("div", { class: "ticks" }, ticks);
	}

	legend() {
		const entries = this.bands.map(({ title, colour, culprit }) =>
			element(
				"li",
				{},
				swatch(colour),
				culprit
					? button(title, () => openEvidence(this.side, culprit), {
							class: "link",
							"data-id": `band ${title}`,
						})
					: title,
			),
		);
		const { power } = this;
		const meters =
			power &&
			(power.domains.length > 3
				? `${power.domains.length} meters`
				: power.domains.join(" + "));

		return element(
			"ul",
			{ class: "legend" },
			entries,
			power && element("li", {}, swatch("var(--power)"), `power, ${power.basis} (${meters})`),
			this.losses.includes(true) &&
				element("li", {}, element("i", { class: "swatch lost" }), "events lost"),
		);
	}

	/** For the clipboard. */
	values() {
		return [
			[
				"from_s",
				"to_s",
				...this.bands.map(({ title }) => title),
				...(this.power ? ["watts"] : []),
			],
			...this.bins.map((bin, index) => [
				...bin.map((time) => time / 1e9),
				...this.bands.map(({ rates }) => rates[index]),
				...(this.power ? [this.power.watts[index] || null] : []),
			]),
		];
	}

	draw() {
		const { scale, power } = this;
		const zeros = this.bins.map(() => 0);
		let floors = zeros;
		const bands = this.bands.map(({ rates, colour, culprit, title }) => {
			const tops = floors.map((floor, index) => floor + rates[index]);
			const points = this.outline(floors, tops, scale.rate);
			const onclick = () =>
				culprit ? openEvidence(this.side, culprit) : openTab("culprits");

			floors = tops;
			return shape("polygon", {
				points,
				style: `fill: ${colour}`,
				"data-band": title,
				onclick,
			});
		});
		const watts =
			power && shape("polygon", { points: this.outline(zeros, power.watts, scale.watts) });

		return element(
			"div",
			{ class: "chart", "data-rate": scale.rate, "data-ns": scale.ns },
			this.stormRows(),
			bands.length > 0 && this.plot("rates", scale.rate, "/s", bands),
			watts && this.plot("watts", scale.watts, " W", [watts]),
			this.timeAxis(),
			this.legend(),
		);
	}
}
