// SPDX-License-Identifier: GPL-2.0
// The two fields in which a range of time is shown and typed.
/** @import {Range} from "page/figures/data.js" */
import { element } from "page/base/dom.js";
import { formatSeconds } from "page/base/format.js";

export class RangeInputs {
	/** @param {Range} whole @param {(range: Range) => void} choose */
	constructor(whole, choose) {
		this.whole = whole;
		this.complaint = element("p", { class: "caveat", role: "alert" });
		this.fields = ["From", "To"].map((name) =>
			element("input", {
				"aria-label": name,
				"data-id": name,
				onchange: () => this.isValid() && choose(this.typed()),
			}),
		);
	}

	/** @returns {Range} */
	typed() {
		const [from, to] = this.fields.map(({ value }) =>
			value.trim() ? Math.round(Number(value.replace(",", ".")) * 1e9) : NaN,
		);

		return [from, to];
	}

	/** Says what is wrong with what was typed, if anything is. */
	isValid() {
		const [from, to] = this.typed();
		const [start, end] = this.whole;
		const isValid = from < to && from < end && to > start;

		this.complaint.textContent = isValid
			? ""
			: `Give two times in seconds, the earlier first, from ${formatSeconds(start)} to ${formatSeconds(end)}.`;
		for (const field of this.fields) field.ariaInvalid = `${!isValid}`;
		return isValid;
	}

	/** @param {Range} range */
	show(range) {
		this.fields.forEach(
			(field, index) => (field.value = formatSeconds(Math.round(range[index]))),
		);
		this.isValid();
	}

	draw() {
		return [
			element("label", {}, "From ", this.fields[0]),
			element("label", {}, "to ", this.fields[1], " s"),
		];
	}
}
