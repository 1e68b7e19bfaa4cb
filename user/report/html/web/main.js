// SPDX-License-Identifier: GPL-2.0
// Reads the data, and draws the page again whenever the reader has chosen something.
/** @import {Child} from "page/base/dom.js" */
import { byId, control, hideTip } from "page/base/dom.js";
import { readData } from "page/figures/data.js";
import { usualKeys, viewOf } from "page/figures/views.js";
import { flameTab } from "page/flame/flame.js";
import { gridTab } from "page/grid/grid.js";
import { comparedTimelines, comparisonTab } from "page/overview/compare.js";
import { evidenceTab } from "page/overview/evidence.js";
import { summaryTab } from "page/overview/summary.js";
import { readAddress, writeAddress } from "page/shell/address.js";
import { header } from "page/shell/header.js";
import { FLAME_VIEWS } from "page/shell/places.js";
import { Side, shownViews, state, tabState } from "page/shell/state.js";
import { Timeline } from "page/timeline/timeline.js";

const prefersDark = matchMedia("(prefers-color-scheme: dark)");
/** @type {Timeline | null} */
let timeline = null;

/** @returns {Child[]} */
function panel() {
	const { side, tab, data } = state;
	const view = viewOf(shownViews(), tab);

	timeline = side && tab === "timeline" ? new Timeline(side) : null;
	if (timeline) return timeline.draw();
	if (view) return gridTab(view, side);
	if (tab in FLAME_VIEWS) return flameTab(FLAME_VIEWS[tab]);
	if (side) return tab === "culprit" ? evidenceTab(side) : summaryTab(side);
	if (tab === "timeline") return comparedTimelines();
	return data.comparison ? comparisonTab(data.comparison) : [];
}

/** Returns a function that puts focus, caret, scrolling and open parts back, after a redraw. */
function rememberControls() {
	const focused = document.activeElement;
	const focusedId = focused?.getAttribute("data-id");
	const caret = focused instanceof HTMLInputElement ? focused.selectionStart : null;
	const parts = [...document.querySelectorAll(".scroller[data-id], details[open]")].map(
		(part) => ({
			id: `${part.getAttribute("data-id")}`,
			left: part.scrollLeft,
			top: part.scrollTop,
		}),
	);

	return () => {
		for (const { id, left, top } of parts) {
			const part = control(id);

			if (part instanceof HTMLDetailsElement) part.open = true;
			else part?.scrollTo(left, top);
		}
		if (!focusedId) return;
		const again = control(focusedId) ?? byId("panel");

		again.focus({ preventScroll: true });
		if (again instanceof HTMLInputElement) again.setSelectionRange(caret, caret);
	};
}

function draw() {
	const restoreControls = rememberControls();

	document.documentElement.dataset.theme =
		state.theme ?? (prefersDark.matches ? "dark" : "light");
	byId("top").replaceChildren(header());
	byId("panel").replaceChildren(...panel().filter((child) => child instanceof Node));
	restoreControls();
	hideTip();
	timeline?.paint();
	writeAddress();
}

/** Applies --view, --group-by and --sort. */
function openAsAsked() {
	const { view, keys, sort } = state.data.start;

	state.side = state.data.comparison ? null : state.sides[0];
	const asked = viewOf(shownViews(), view);
	const isKey = asked?.keys.some(({ name }) => name === sort) || keys?.includes(`${sort}`);

	if (!asked || (view === "summary" && !sort)) return;
	state.tab = view;
	Object.assign(tabState(), {
		keys: keys ?? usualKeys(asked),
		layout: keys?.includes("stack") ? "tree" : "flat",
		sort,
		descending: !isKey,
	});
}

try {
	state.data = await readData(byId("data").textContent ?? "");
} catch (error) {
	byId("panel").textContent =
		`This page is cut short or damaged, or the browser is too old (${error}).`;
	throw error;
}
byId("data").remove();
state.sides = state.data.results.map((result) => new Side(result));
document.title = `pwrtrace: ${state.data.results.map(({ path }) => path).join(" → ")}`;
if (location.hash) readAddress();
else openAsAsked();
addEventListener("redraw", draw);
addEventListener("popstate", () => {
	readAddress();
	draw();
});
addEventListener("resize", () => timeline?.paint());
addEventListener("scroll", () => timeline?.paintVisible());
addEventListener("keydown", ({ key }) => key === "Escape" && hideTip());
prefersDark.addEventListener("change", draw);
draw();
