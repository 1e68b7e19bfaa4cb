// SPDX-License-Identifier: GPL-2.0
// Usage: node bench.js PAGE. Prints how long the page takes to appear, and to answer.
const { pathToFileURL } = require("node:url");
const { launch } = require("./browser.js");

/** Milliseconds from pressing a control until the next frame has been drawn. */
function timePress(page, id) {
	return page.evaluate(async (name) => {
		const start = performance.now();

		document.querySelector(`[data-id="${name}"]`).click();
		await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
		return performance.now() - start;
	}, id);
}

function notePaint() {
	new MutationObserver((_, observer) => {
		if (!document.querySelector("section")) return;
		observer.disconnect();
		requestAnimationFrame(() => setTimeout(() => (window.paintedAt = performance.now())));
	}).observe(document, { childList: true, subtree: true });
}

async function main() {
	const browser = await launch();
	const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
	const session = await page.context().newCDPSession(page);
	const zooms = [];
	let busyMs = 0;

	/** The main thread's CPU time depends little on what else the machine is doing. */
	async function show(what, ms, repeats = 1) {
		const { metrics } = await session.send("Performance.getMetrics");
		const before = busyMs;

		busyMs = 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
		const cpuMs = (busyMs - before) / repeats;

		console.log(
			`${what.padEnd(28)}${ms.toFixed(0).padStart(6)} ms, with ${cpuMs.toFixed(0)} ms of the main thread's CPU`,
		);
	}

	await session.send("Performance.enable", { timeDomain: "threadTicks" });
	await page.addInitScript(notePaint);
	await page.goto(pathToFileURL(process.argv[2]).href);
	await show(
		"first paint of the summary",
		await (await page.waitForFunction(() => window.paintedAt)).jsonValue(),
	);
	await show("opening the timeline", await timePress(page, "tab timeline"));
	for (const id of ["Zoom in", "Zoom out"])
		for (let i = 0; i < 6; i++) zooms.push(await timePress(page, id));
	await show(
		"redrawing a zoom, mean",
		zooms.reduce((a, b) => a + b) / zooms.length,
		zooms.length,
	);
	await browser.close();
}

main();
