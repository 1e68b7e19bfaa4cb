// SPDX-License-Identifier: GPL-2.0
// Usage: node bench.js PAGE OTHER. Prints how long each takes to appear and to answer, and fails if
// the first takes more of the main thread's time to paint or to zoom.
const { pathToFileURL } = require("node:url");
const { launch } = require("./browser.js");

const STEPS = ["first paint", "opening the timeline", "redrawing a zoom"];
const RUNS = 5;
const ZOOMS = 12;

/** Milliseconds from pressing a control until the next frame has been drawn. */
function timePress(page, selector) {
	return page.evaluate(async (control) => {
		const start = performance.now();

		document.querySelector(control).click();
		await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
		return performance.now() - start;
	}, selector);
}

function notePaint() {
	new MutationObserver((_, observer) => {
		if (!document.querySelector("section")) return;
		observer.disconnect();
		requestAnimationFrame(() => setTimeout(() => (window.paintedAt = performance.now())));
	}).observe(document, { childList: true, subtree: true });
}

/** By step, the wall time and the main thread's CPU time, which depends less on the machine's load. */
async function measure(browser, file) {
	const page = await browser.newPage({ viewport: { width: 1600, height: 900 } });
	const session = await page.context().newCDPSession(page);
	const steps = [];
	let busyMs = 0;
	let zoomMs = 0;

	async function endStep(wallMs, repeats = 1) {
		const { metrics } = await session.send("Performance.getMetrics");
		const before = busyMs;

		busyMs = 1000 * metrics.find(({ name }) => name === "TaskDuration").value;
		steps.push([wallMs / repeats, (busyMs - before) / repeats]);
	}

	await session.send("Performance.enable", { timeDomain: "threadTicks" });
	await page.addInitScript(notePaint);
	await page.goto(pathToFileURL(file).href);
	await endStep(await (await page.waitForFunction(() => window.paintedAt)).jsonValue());
	await endStep(await timePress(page, "[data-id='place Timeline'], [data-id='tab timeline']"));
	for (const id of ["Zoom in", "Zoom out"])
		for (let i = 0; i < ZOOMS / 2; i++) zoomMs += await timePress(page, `[data-id='${id}']`);
	await endStep(zoomMs, ZOOMS);
	await page.close();
	return steps;
}

async function main() {
	const browser = await launch();
	const files = process.argv.slice(2);
	const runs = files.map(() => []);

	for (let run = 0; run < RUNS; run++)
		for (const [index, file] of files.entries()) runs[index].push(await measure(browser, file));
	await browser.close();
	console.log(`${"".padEnd(24)}${files.map((file) => file.padStart(28)).join("")}`);
	STEPS.forEach((name, step) => {
		const median = (own, clock) =>
			own.map((run) => run[step][clock]).sort((a, b) => a - b)[RUNS >> 1];
		const cells = runs.map(
			(own) => `${median(own, 0).toFixed(0)} ms (${median(own, 1).toFixed(1)} of CPU)`,
		);

		console.log(`${name.padEnd(24)}${cells.map((cell) => cell.padStart(28)).join("")}`);
		if (step !== 1 && median(runs[0], 1) > median(runs[1], 1)) process.exitCode = 1;
	});
}

main();
