// SPDX-License-Identifier: GPL-2.0
const assert = require("node:assert/strict");
const { made, pageTest, server, stormy } = require("./explorer.js");

const report = () => `pwrread report ${stormy()}`;

/** The sum of red, green and blue, at a fraction of a swimlane's width. */
function lightness(explorer, swimlane, fraction, y) {
	return explorer.control(swimlane).evaluate(
		(canvas, [across, down]) => {
			const copy = new OffscreenCanvas(1, 1).getContext("2d");

			copy.drawImage(canvas, -Math.round(canvas.width * across), -down);
			const [red, green, blue, alpha] = copy.getImageData(0, 0, 1, 1).data;

			return alpha ? red + green + blue : null;
		},
		[fraction, y],
	);
}

pageTest(
	"a deeper state is darker, and wake-ups are marked",
	() => `pwrread report ${made("simple.pwr", "invent")}`,
	async (explorer) => {
		await explorer.press("place Timeline");
		const inC6 = await lightness(explorer, "cpu 0", 0.11, 25);

		assert.ok(inC6 > 0 && inC6 + 100 < (await lightness(explorer, "cpu 1", 0.11, 25)));
		assert.equal(await lightness(explorer, "cpu 0", 0.2, 7), null);
		assert.ok((await lightness(explorer, "cpu 0", 0.5, 7)) > 0);
	},
);

pageTest("hovering on each kind of swimlane gives its details", report, async (explorer) => {
	await explorer.press("place Timeline");
	for (const [swimlane, seconds, details] of [
		["storm foo_poll", 1, /Armed by foo_open/],
		["power package-0", 1.05, /[2-5]\.\d\d W, measured/],
		["cpu 0", 1, /C6: .*Woken by kernel-timer foo_poll \(foo\) from foo_open/],
		["frequency 1", 0.2, /800 MHz/],
		["frequency 1", 0.5, /2,400 MHz/],
		["thread 10 ui", 0.425, /Ran on CPU 1.*Janky frame: 22.0 ms.*<i>layout<\/i>: 20.0 ms/],
	]) {
		await explorer.pointAt(swimlane, seconds / 2);
		assert.match((await explorer.texts("#tip:visible")).join(), details);
	}
});

pageTest("a dragged range zooms, or zooms and filters in", report, async (explorer, page) => {
	const drag = async (from, to) => {
		await explorer.pointAt("cpu 2", from);
		await page.mouse.down();
		await explorer.pointAt("cpu 3", to);
		await page.mouse.up();
	};

	await explorer.press("place Timeline");
	assert.equal(await lightness(explorer, "storm foo_poll", 0.1, 3), null);
	await drag(0.25, 0.75);
	await explorer.control("Zoom in").click();
	assert.deepEqual(await explorer.range(), [0.5, 1.5]);
	assert.ok((await lightness(explorer, "storm foo_poll", 0.1, 3)) > 0);
	assert.deepEqual(await explorer.texts(".chip"), []);
	await drag(0.5, 0.25);
	await explorer.control("Zoom and filter in").click();
	assert.deepEqual(await explorer.range(), [0.75, 1]);
	assert.deepEqual(await explorer.texts(".chip"), ["time: 0.75 to 1 s"]);
	await explorer.control("Undo").click();
	assert.deepEqual(await explorer.range(), [0.5, 1.5]);
	await drag(0.5, 0.25);
	await explorer.press("Zoom and filter in", "Show all");
	assert.deepEqual(await explorer.range(), [0, 2]);
	assert.equal(await lightness(explorer, "cpu 0", 0.7, 25), null);
});

pageTest("the keyboard zooms, pans, selects and explains", report, async (explorer) => {
	await explorer.press("place Timeline");
	await explorer.control("cpu 0").focus();
	await explorer.type("+", "d");
	assert.deepEqual(await explorer.range(), [0.75, 1.75]);
	await explorer.type("ArrowRight");
	assert.match((await explorer.texts("#tip:visible")).join(), /foo_poll.*: 20×/);
	await explorer.type("0", "Shift+ArrowRight", "Shift+ArrowRight", "f");
	assert.deepEqual(await explorer.texts(".chip"), ["time: 0.78 to 0.9 s"]);
});

pageTest("swimlanes can be put in order", report, async (explorer, page) => {
	const name = (text) => page.locator(".name", { hasText: text }).first();
	const sourcePosition = { x: 10, y: 10 };

	await explorer.press("place Timeline");
	await name("10 · ").dragTo(name("foo_poll"), { sourcePosition });
	assert.deepEqual((await explorer.swimlanes()).slice(0, 2), ["thread 10 ui", "storm foo_poll"]);
	await explorer.control("thread 10 ui").focus();
	await explorer.type("Alt+ArrowDown", "Alt+ArrowDown");
	await explorer.press("place Overview", "place Timeline");
	assert.equal((await explorer.swimlanes()).indexOf("thread 10 ui"), 2);
});

pageTest("a move under a filter leaves the other swimlanes in order", report, async (explorer) => {
	await explorer.go("timeline");
	const before = await explorer.swimlanes();

	await explorer.go("timeline?cpu=1");
	await explorer.control("frequency 1").focus();
	await explorer.type("Alt+ArrowUp");
	await explorer.press("Clear");
	before.splice(before.indexOf("cpu 1"), 2, "frequency 1", "cpu 1");
	assert.deepEqual(await explorer.swimlanes(), before);
});

pageTest("a range that is typed wrong is refused", report, async (explorer) => {
	await explorer.go("timeline");
	for (const [from, to] of [
		["1.5", "0.5"],
		["soon", "1"],
		["5", "6"],
		["", "1"],
	]) {
		await explorer.control("To").fill(to);
		await explorer.control("From").fill(from);
		await explorer.control("Zoom and filter in").click();
		assert.deepEqual(await explorer.texts(".chip"), []);
		assert.match(await explorer.caveats(), /two times in seconds.*from 0 to 2/);
	}
	await explorer.control("From").fill("0,25");
	await explorer.control("Zoom and filter in").click();
	assert.deepEqual(await explorer.texts(".chip"), ["time: 0.25 to 1 s"]);
});

pageTest("+ zooms around the cursor", report, async (explorer, page) => {
	await explorer.go("timeline");
	await explorer.pointAt("cpu 0", 0.9);
	await page.mouse.down();
	await page.mouse.up();
	await explorer.type("+", "+", "+", "+");
	const [from, to] = await explorer.range();

	assert.ok(from < 1.79 && to > 1.8 && to - from < 0.13, `${from} to ${to}`);
});

pageTest(
	"a frame, a marker and a storm zoom to their time, and filter by it",
	report,
	async (explorer, page) => {
		for (const [swimlane, y, lengthMs] of [
			["thread 10 ui", 29, 22],
			["thread 10 ui", 59, 20],
			["storm foo_poll", 10, 999],
		]) {
			await explorer.go(`timeline?zoom=${lengthMs > 100 ? "0,2" : "0.4,0.45"}`);
			const box = await explorer.control(swimlane).boundingBox();

			await page.mouse.click(box.x + box.width / 2, box.y + y);
			const [from, to] = await explorer.range();

			assert.ok(Math.abs(1000 * (to - from) - lengthMs) <= 1, `${from} to ${to}`);
			assert.deepEqual(await explorer.texts(".chip"), [`time: ${from} to ${to} s`]);
		}
		assert.ok((await explorer.texts(".legend li")).includes("janks"));
	},
);

const services = () => `pwrread report ${server()}`;

pageTest(
	"threads are grouped by service and process, busiest first",
	services,
	async (explorer) => {
		const threads = async () =>
			(await explorer.swimlanes()).filter((id) => id.startsWith("thread"));

		await explorer.go("timeline");
		assert.deepEqual(await explorer.texts(".group span"), [
			"ingest.service: /usr/bin/source --serve",
			"ingest.service: /usr/bin/middle --serve",
			"store.service: /usr/bin/sink --serve",
			"session-1.scope: /usr/bin/pool --serve",
		]);
		assert.deepEqual(
			(await threads()).slice(3, 7),
			[59, 58, 57, 56].map((n) => `thread ${400 + n} pool-${n}`),
		);
		assert.equal((await threads()).length, 50);
		await explorer.control("search").fill("POOL-1");
		assert.equal((await explorer.swimlanes()).at(-1), "thread 401 pool-1");
		await explorer.control("search").fill("store");
		assert.deepEqual(await explorer.swimlanes(), ["thread 300 sink"]);
	},
);

pageTest("arrows go from waker to woken", services, async (explorer, page) => {
	const arrows = () =>
		page.$$eval(".arrows g", (all) =>
			all.map(({ dataset }) => `${dataset.from} > ${dataset.to}`),
		);

	await explorer.go("timeline");
	assert.deepEqual(await arrows(), []);
	assert.match((await explorer.texts(".toolbar"))[0], /Zoom in to see who wakes whom/);
	await explorer.go("timeline?zoom=0.039,0.05");
	assert.deepEqual((await arrows()).sort(), [
		"cpu 0 > thread 100 source",
		"thread 100 source > thread 200 middle",
		"thread 200 middle > thread 300 sink",
	]);
});

pageTest(
	"a clock has its own maximum, and peak power is that of any width",
	services,
	async (explorer, page) => {
		await explorer.go("timeline");
		assert.deepEqual(await explorer.texts(".name:has-text('clock') small"), [
			"to 3,000 MHz",
			"to 1,500 MHz",
		]);
		for (const width of [250, 1920]) {
			await page.setViewportSize({ width, height: 900 });
			await explorer.press("Show all");
			assert.equal(
				await explorer.control("power package-0").getAttribute("aria-description"),
				"mean 8.00 W, peak 12.0 W",
			);
		}
	},
);
