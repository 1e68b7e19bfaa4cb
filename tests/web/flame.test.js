// SPDX-License-Identifier: GPL-2.0
const assert = require("node:assert/strict");
const { made, pageTest, rowsOf, server } = require("./explorer.js");

const report = () => `pwrread report ${server()}`;
const frame = (explorer, name) => explorer.page.locator(".flame button", { hasText: name }).first();
const amounts = async (explorer, name) =>
	(await frame(explorer, name).getAttribute("data-amounts")).split(",").map(Number);

pageTest(
	"flame graphs have the command line's totals, under a filter too",
	report,
	async (explorer) => {
		for (const [tab, view, measure] of [
			["flame-wakeups", "wakeups", "count"],
			["flame-timers", "timers", "expiries"],
			["flame-samples", "hotspots", "cycles"],
		])
			for (const [filter, options] of [
				["", ""],
				["?from=0.3&to=0.7", "--from 0.3 --to 0.7"],
			]) {
				await explorer.go(tab + filter);
				const total = rowsOf(`${report()} --view ${view} ${options}`).reduce(
					(sum, row) => sum + row[measure],
					0,
				);

				assert.deepEqual(await amounts(explorer, "all"), [total]);
			}
	},
);

pageTest(
	"a flame graph searches and zooms, by mouse and keyboard",
	report,
	async (explorer, page) => {
		const width = async (name) => Math.round((await frame(explorer, name).boundingBox()).width);
		const memcpy = rowsOf(`${report()} --view hotspots`).find(
			(row) => row.function === "memcpy",
		);

		await explorer.go("flame-samples");
		await explorer.control("search").fill("MEMC");
		assert.deepEqual(await explorer.texts(".found"), ["memcpy", "memcpy", "memcpy"]);
		assert.match(
			(await explorer.texts(".tools [role=status]"))[0],
			new RegExp(`${memcpy.percent.toFixed(1)}% of all`),
		);
		await frame(explorer, "store.service").click();
		await explorer.reload();
		assert.deepEqual(await explorer.texts(".flame button"), [
			"all",
			"store.service",
			"sink",
			"main",
			"memcpy",
		]);
		assert.equal(await width("sink"), await width("all"));
		await frame(explorer, "store.service").focus();
		await explorer.type("Escape", "ArrowDown", "ArrowDown", "ArrowRight", "Enter");
		assert.equal(await page.locator(".flame :focus").textContent(), "source");
		assert.equal(await width("source"), await width("all"));
	},
);

pageTest(
	"a comparison's flame graph is scaled, and coloured by difference",
	() => `pwrread diff ${made("longer.pwr", "invent-server 3 20")} ${server()}`,
	async (explorer) => {
		const colour = async (name) =>
			(await frame(explorer, name).evaluate((box) => getComputedStyle(box).backgroundColor))
				.match(/\d+/g)
				.map(Number);

		await explorer.go("flame-wakeups");
		assert.deepEqual(await amounts(explorer, "foo_poll"), [30, 1500]);
		const [[red, , blue], [steadyRed, , steadyBlue]] = [
			await colour("foo_poll"),
			await colour("user-timer"),
		];

		assert.ok(red > blue + 100 && Math.abs(steadyRed - steadyBlue) < 15);
	},
);
