// SPDX-License-Identifier: GPL-2.0
// The first screen, the evidence on a culprit, and the way to the other places.
const assert = require("node:assert/strict");
const { counted, made, pageTest, rowsOf, server, shell, stormy } = require("./explorer.js");

const phone = () => `pwrread report ${stormy()}`;
const services = () => `pwrread report ${server()}`;
const oneLine = (text) => text.replace(/\s+/g, " ").trim();

pageTest(
	"the first screen has the terminal's verdict and culprits",
	services,
	async (explorer, page) => {
		const text = oneLine(shell(services()));
		const verdict = (await explorer.copied("copy Verdict")).trim().split("\n");
		const culprits = await explorer
			.section("Top culprits")
			.locator("tbody tr")
			.evaluateAll((rows) =>
				rows.map((row) => [...row.cells].map((cell) => cell.textContent)),
			);

		assert.ok(verdict.length > 6);
		for (const line of verdict) assert.ok(text.includes(line), line);
		assert.equal(culprits.length, 3);
		for (const [name, owner, pid, rate, share, source] of culprits)
			assert.ok(
				text.includes(
					[owner, name, pid || "-", rate.replace("≥", ">="), share, source].join(" "),
				),
				name,
			);
		await page.setViewportSize({ width: 1024, height: 768 });
		const { y, height } = await explorer.section("Wake-ups a second, by culprit").boundingBox();

		assert.ok(y + height < 768);
	},
);

pageTest(
	"the chart adds up to the wake-ups, and to the total's joules",
	services,
	async (explorer) => {
		const [titles, ...bins] = (await explorer.copied("copy Wake-ups a second, by culprit"))
			.trim()
			.split("\n")
			.map((line) => line.split("\t"));
		const integral = (title) =>
			Math.round(
				bins.reduce((sum, bin) => sum + (bin[1] - bin[0]) * bin[titles.indexOf(title)], 0),
			);

		assert.deepEqual(
			titles.slice(2, -1).map(integral),
			rowsOf(`${services()} --view culprits`).map((row) => row.wakeups),
		);
		assert.equal(integral("watts"), 24);
		assert.match(
			(await explorer.texts(".chart .legend"))[0],
			/power, measured \(package-0 \+ package-1\).*events lost/,
		);
		const energy = await explorer
			.section("Energy")
			.locator("[data-column=joules]")
			.allTextContents();

		assert.equal(energy[0], "24.0");
	},
);

pageTest(
	"the chart, the verdict and the culprits lead to their evidence",
	services,
	async (explorer, page) => {
		const heading = async () => (await explorer.texts("h2"))[0];
		const { x, y, width, height } = await page.locator(".plot.rates").boundingBox();

		await page.mouse.click(x + width / 2, y + height - 5);
		assert.equal(await heading(), "foo: foo_poll");
		assert.match((await explorer.texts(".stack"))[0], /^foo_open.*chrdev_open/);
		await explorer.press("place Overview", "evidence 1");
		assert.equal(await heading(), "ingest.service: /usr/bin/source --serve");
		await explorer.press("place Overview", "culprit eth0");
		assert.equal(await heading(), "kernel: eth0");
		await explorer.press("tab culprits");
		await explorer.row("ingest.service").getByText("Evidence").click();
		await explorer.press("its timers");
		assert.deepEqual(
			(await explorer.rows()).map(({ object }) => object),
			["clock_nanosleep"],
		);
		await explorer.press("Clear", "place Overview", "storm 0 0");
		assert.deepEqual(
			[await explorer.openTab(), (await explorer.range()).map((time) => time.toFixed(1))],
			["Timeline", ["0.5", "1.5"]],
		);
	},
);

pageTest("dragging across the chart filters by that time", services, async (explorer, page) => {
	const { x, y, width } = await page.locator(".plot.rates").boundingBox();

	await page.mouse.move(x + width * 0.105, y + 5);
	await page.mouse.down();
	await page.mouse.move(x + width * 0.195, y + 5);
	await page.mouse.up();
	assert.deepEqual(await explorer.texts(".chip"), ["time: 0.2 to 0.4 s"]);
	assert.deepEqual(await explorer.texts(".culprits button[data-id^=culprit]"), [
		"/usr/bin/source --serve",
		"eth0",
	]);
});

pageTest("a culprit's chain is a tree with counts", services, async (explorer) => {
	await explorer.go("culprit?focus=1");
	const lines = (await explorer.copied("copy What it wakes")).trim().split("\n").slice(1);

	assert.deepEqual(lines, [
		"0\tclock_nanosleep\tuser-timer of source (100)\t98\t294",
		"1\tmiddle (200)\twoken\t98\t196",
		"2\tsink (300)\twoken\t98\t98",
	]);
});

pageTest("each box explains, copies and leads to details", phone, async (explorer, page) => {
	const details = {
		Verdict: "Metrics",
		"Wake-ups a second, by culprit": "Timeline",
		"Top culprits": "Culprits",
		"Sleep states": "Sleep states",
		Energy: "Energy",
		"Top hotspots": "Hotspots",
		Frequencies: "Frequencies",
		"Busy CPUs": "Busy CPUs",
		"Runnable threads": "Runnable",
		"Frame rate": "Frame rate",
		Metrics: "Metrics",
	};

	assert.deepEqual(await explorer.texts("h2"), Object.keys(details));
	assert.match(await explorer.copied("copy Metrics"), /\nduration_ns\t2000000000\t/);
	assert.match(await explorer.copied("copy Sleep states"), /^state\tpercent\nactive\t17\./);
	await page.locator("[data-metric=wakeups]").focus();
	assert.match(await page.locator("#tip:visible").textContent(), /Idle exits/);
	for (const [title, tab] of Object.entries(details)) {
		await explorer.press(`details ${title}`);
		assert.equal(await explorer.openTab(), tab);
		await explorer.press("place Overview");
	}
});

pageTest(
	"top-down is in the overview",
	() => `pwrread report ${counted()}`,
	async (explorer) => {
		assert.match(
			await explorer.section("Top-down").textContent(),
			/backend_bound.*66\.5%⚑ flagged/i,
		);
	},
);

pageTest(
	"a view without data is out of the way, and says how to get some",
	services,
	async (explorer, page) => {
		const views = shell(`! ${services()} --view none 2>&1`)
			.match(/views are (.*)/)[1]
			.split(", ");
		const withRows = views.filter((view) => rowsOf(`${services()} --view ${view}`).length);
		const tabs = [];

		await page.setViewportSize({ width: 1024, height: 768 });
		for (const place of await explorer.texts(".places button")) {
			await explorer.press(`place ${place}`);
			tabs.push(
				...(await page.$$eval(".views button", (all) =>
					all.map(({ dataset }) => dataset.id.slice(4)),
				)),
			);
		}
		assert.deepEqual(tabs.filter((tab) => !tab.startsWith("flame-")).sort(), withRows);
		await explorer.press("place Where the time goes");
		assert.match((await explorer.texts(".tabs details"))[0], /Top-down.*Record with --topdown/);
		await explorer.go("suspends");
		assert.match((await explorer.texts(".absent"))[0], /Suspend the machine during a capture/);
	},
);

function aborted() {
	const events = [
		"suspend_resume: suspend_enter[3] begin",
		"suspend_resume: freeze_processes[0] begin",
		"wakeup_source_activate: <b>lid</b> state=0x1",
		"suspend_resume: thaw_processes[0] begin",
		"suspend_resume: thaw_processes[0] end",
	];
	const lines = events.map((event, i) => `'sh-9 [000] 5.${i}: ${event}'`);
	const log = made("aborted.txt", `printf '%s\\n' ${lines.join(" ")}`);

	shell(`pwrread import ${log} -o aborted.pwr`);
	return "pwrread report aborted.pwr";
}

pageTest(
	"an aborted suspend leads the verdict, and zooms to its time",
	aborted,
	async (explorer) => {
		assert.match(
			await explorer.section("Verdict").textContent(),
			/SUSPEND.*was aborted.*candidate.*<b>lid<\/b>/,
		);
		await explorer.press("evidence 0");
		assert.equal(await explorer.openTab(), "Suspends");
		await explorer.row("<b>lid</b>").getByText("Show").click();
		assert.deepEqual(await explorer.texts(".chip"), ["time: 0 to 0.4 s"]);
		assert.ok((await explorer.swimlanes()).includes("suspends"));
	},
);

pageTest(
	"a cause that cannot be acted on gets no advice",
	() => `pwrread report ${made("everything.pwr", "invent-everything 40 finished")}`,
	async (explorer) => {
		await explorer.go("culprits");
		await explorer.row("flush_tlb_func").getByText("Evidence").click();
		assert.deepEqual(
			(await explorer.texts(".sentence")).map((line) => line.split(",")[0]),
			["These wake-ups follow from other work"],
		);
	},
);
