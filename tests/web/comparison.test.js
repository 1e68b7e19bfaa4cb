// SPDX-License-Identifier: GPL-2.0
const assert = require("node:assert/strict");
const { calm, made, pageTest, rowsOf, server, stormy } = require("./explorer.js");

const diff = () => `pwrread diff ${stormy()} ${calm()}`;
const unequal = () => `pwrread diff ${server()} ${made("longer.pwr", "invent-server 3 20")}`;

pageTest(
	"a comparison opens on what changed, with two charts on one scale",
	unequal,
	async (explorer, page) => {
		const scales = await page.$$eval(".chart", (all) =>
			all.map(({ dataset }) => [dataset.rate, dataset.ns]),
		);

		assert.match(
			await explorer.section("What changed").textContent(),
			/Storm not seen again: foo_poll/,
		);
		assert.deepEqual(scales, [
			["1500", "3000000000"],
			["1500", "3000000000"],
		]);
		assert.match(
			(await explorer.section("Sleep states").locator("dd").allTextContents())[0],
			/^[\d.]+% base[\d.]+% new$/,
		);
		await page.locator(".chart").last().getByText("kernel: eth0").click();
		assert.deepEqual(
			[await explorer.texts("h1 small"), (await explorer.texts("h2"))[0]],
			[["longer.pwr"], "kernel: eth0"],
		);
	},
);

pageTest(
	"every place names its filters and scaling, and has its figures on the screen",
	() => `${unequal()} --cpu 0-2`,
	async (explorer, page) => {
		await page.setViewportSize({ width: 1024, height: 768 });
		for (const tab of [
			"overview",
			"culprits",
			"wakeups",
			"timers",
			"storms",
			"idle",
			"energy",
			"hotspots",
			"callees",
		]) {
			await explorer.go(tab);
			assert.match(
				(await explorer.texts("#top"))[0],
				/Both results are filtered by--cpu 0-2.*multiplied by 0\.6667/,
			);
			const { x, width } = await page
				.locator("[data-column=change_percent]")
				.first()
				.boundingBox();

			assert.ok(x + width < 1024, tab);
		}
	},
);

pageTest("a metric opens its own differences", diff, async (explorer, page) => {
	const linked = await explorer.section("Metrics").locator("td button").allTextContents();

	for (const metric of ["duration_ns", "records", "cpus"]) assert.ok(!linked.includes(metric));
	for (const [metric, view, measure] of [
		["cpi", "hotspots", "cpi"],
		["wakeups", "wakeups", "count"],
		["timer_expiries", "timers", "expiries"],
		["janks", "framerate", "janks"],
	]) {
		await explorer.press("place Overview", metric);
		assert.match(page.url(), new RegExp(`#${view}\\?show=${measure}$`));
		const printed = rowsOf(`${diff()} --view ${view}`).filter((row) => row.measure === measure);
		const size = ({ delta }) => Number(Math.abs(delta).toPrecision(9));

		assert.deepEqual(
			(await explorer.rows()).map(size),
			printed.map(size).sort((a, b) => b - a),
		);
	}
	await explorer.go("hotspots");
	assert.deepEqual(await explorer.texts("[aria-label=Show] [aria-pressed=true]"), ["samples"]);
});

pageTest("passing the timeline does not leave the comparison", diff, async (explorer) => {
	await explorer.press("place Timeline", "place Overview");
	assert.equal(await explorer.section("What changed").count(), 1);
	await explorer.press("place Timeline", "New result");
	assert.equal((await explorer.swimlanes()).includes("storm foo_poll"), false);
	await explorer.control("Result Base").click();
	assert.equal((await explorer.swimlanes()).includes("storm foo_poll"), true);
});

pageTest(
	"a comparison obeys --group-by and --sort",
	() => `${diff()} --view timers --group-by object --sort delta`,
	async (explorer) => {
		const printed = rowsOf(await explorer.command()).filter(
			({ measure }) => measure === "wakeups",
		);

		assert.match(await explorer.command(), /--view timers --group-by object --sort delta$/);
		assert.deepEqual(
			await explorer.names(),
			printed.map(({ object }) => object),
		);
		assert.equal((await explorer.names()).at(-1), "foo_poll");
	},
);

pageTest(
	"a comparison names a mistyped filter",
	() => `${diff()} --object foo_pol --by total`,
	async (explorer) => {
		assert.match(
			await explorer.section("What changed").textContent(),
			/matches nothing in either result; the nearest is 'foo_poll'/,
		);
	},
);
