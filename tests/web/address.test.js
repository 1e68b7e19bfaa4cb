// SPDX-License-Identifier: GPL-2.0
// The address holds what the reader has chosen.
const assert = require("node:assert/strict");
const { calm, pageTest, stormy } = require("./explorer.js");

const report = () => `pwrread report ${stormy()}`;
const theme = (page) => page.evaluate(() => getComputedStyle(document.body).colorScheme);

pageTest(
	"a reload keeps place, grouping, sort, search, filter, zoom and theme",
	report,
	async (explorer, page) => {
		const shown = () => explorer.texts("#top, #panel");

		await explorer.press(
			"place Timeline",
			"filter cpu 2",
			"Zoom in",
			"Zoom and filter in",
			"Zoom in",
		);
		await explorer.press(
			"place What wakes it",
			"tab timers",
			"key kind",
			"Layout Tree",
			"sort arms",
			"sort arms",
			"Light / dark",
		);
		await explorer.control("search").fill("worker");
		const before = await shown();

		await explorer.reload();
		assert.deepEqual(await shown(), before);
		assert.deepEqual(await explorer.texts(".chip"), ["cpu: 2", "time: 0.5 to 1.5 s"]);
		assert.equal(await theme(page), "dark");
		await explorer.press("place Timeline");
		assert.deepEqual(await explorer.range(), [0.75, 1.25]);
	},
);

pageTest(
	"Back undoes a change of place or filter, and stays on the page",
	report,
	async (explorer, page) => {
		const step = (delta) =>
			page.evaluate(
				(by) =>
					new Promise((resolve) => {
						addEventListener("popstate", () => resolve(), { once: true });
						history.go(by);
					}),
				delta,
			);

		await explorer.press("place Timeline", "Zoom in", "filter cpu 2", "place How it sleeps");
		await step(-1);
		assert.deepEqual(
			[await explorer.openTab(), await explorer.texts(".chip")],
			["Timeline", ["cpu: 2"]],
		);
		await step(-1);
		assert.deepEqual([await explorer.range(), await explorer.texts(".chip")], [[0.5, 1.5], []]);
		await step(-1);
		assert.equal(await explorer.openTab(), "Overview");
		await step(3);
		assert.equal(await explorer.openTab(), "Sleep states");
	},
);

pageTest(
	"a pasted link opens its place, and nonsense in it is left out",
	() => `${report()} --view idle`,
	async (explorer) => {
		await explorer.go("wakeups");
		await explorer.reload();
		assert.equal(await explorer.openTab(), "Wake-ups");
		await explorer.go(
			"tasks?by=nope&sort=nope&cpu=x&from=9&to=z&zoom=3&rows=-1&side=new&layout=x&focus=%",
		);
		assert.match(await explorer.command(), /stormy.pwr --view tasks$/);
		for (const address of ["nope", "constructor", "culprit?focus=999"]) {
			await explorer.go(address);
			assert.match((await explorer.texts("#panel"))[0], /^Verdict|no such culprit/);
		}
	},
);

pageTest(
	"a reload keeps the side of a comparison",
	() => `pwrread diff ${stormy()} ${calm()}`,
	async (explorer) => {
		await explorer.press("Result Base");
		await explorer.reload();
		assert.deepEqual(await explorer.texts("h1 small"), ["stormy.pwr"]);
	},
);

pageTest(
	"the page follows the system's light or dark, until told",
	report,
	async (explorer, page) => {
		assert.equal(await theme(page), "light");
		await page.addInitScript(() => {
			const own = matchMedia;

			window.matchMedia = (query) => own(query.includes("dark") ? "all" : query);
		});
		await explorer.reload();
		assert.equal(await theme(page), "dark");
		await explorer.control("Light / dark").click();
		assert.equal(await theme(page), "light");
	},
);
