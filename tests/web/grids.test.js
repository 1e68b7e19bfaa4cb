// SPDX-License-Identifier: GPL-2.0
const assert = require("node:assert/strict");
const { test } = require("node:test");
const { counted, made, pageTest, rowsOf, server, shell, stormy } = require("./explorer.js");

const view = (name) => () => `pwrread report ${stormy()} --view ${name}`;
const phone = () => `pwrread report ${stormy()}`;
const services = () => `pwrread report ${server()}`;
const column = async (explorer, name) => (await explorer.rows()).map((row) => row[name]);
const sum = (values) => values.reduce((total, value) => total + Number(value), 0);

pageTest("a grid sorts and regroups", view("timers --sort ARMS"), async (explorer) => {
	const arms = async () => (await column(explorer, "arms")).map(Number);
	const printed = rowsOf(view("timers --sort arms")()).map((row) => row.arms);

	assert.deepEqual(await arms(), printed);
	assert.match(await explorer.command(), /--view timers --sort arms$/);
	await explorer.control("sort arms").click();
	assert.deepEqual(await arms(), printed.reverse());
	for (const key of ["kind", "module", "owner", "armed_by", "armed_at"])
		await explorer.press(`key ${key}`);
	await explorer.control("sort object").click();
	assert.deepEqual(await explorer.names(), ["epoll_wait", "foo_poll", "futex"]);
	assert.match(await explorer.copied("copy grid"), /^object\tarms\t.*\nepoll_wait\t\d+\t/);
});

pageTest("regrouping adds no totals and no overlapping meters", services, async (explorer) => {
	const near = (actual, expected) => assert.ok(Math.abs(actual - expected) < 1e-6, `${actual}`);

	await explorer.go("energy?by=pid");
	near(sum(await column(explorer, "joules")), 24);
	near(sum(await column(explorer, "percent")), 100);
	await explorer.go("energy?by=domain,consumer&layout=open");
	const lines = await explorer.rows();
	const firstDomain = lines.slice(
		1,
		lines.findIndex((line, index) => index && line.domain),
	);

	assert.deepEqual(
		lines.filter(({ domain }) => domain).map(({ percent }) => Math.round(percent)),
		[100, 100, 100, 100, 100],
	);
	near(sum(firstDomain.map(({ percent }) => percent)), 100);
	await explorer.go("cores?by=cpu");
	assert.deepEqual((await column(explorer, "percent")).map(Math.round), [100, 100, 100, 100]);
	await explorer.go("wakeups?by=stack&layout=tree");
	assert.deepEqual(
		(await explorer.names()).map((name) => name.match(/[\w( )]+/)[0].trim()),
		["foo_open", "(no stack)"],
	);
	near(sum(await column(explorer, "percent")), 100);
});

pageTest("what the page cannot work out, it says", services, async (explorer) => {
	await explorer.go("storms?by=unit,object,owner");
	assert.deepEqual(await explorer.rows(), []);
	assert.match(await explorer.caveats(), /cannot work this grouping out/);
	assert.equal(rowsOf(await explorer.command())[0].object, "foo_poll");
	await explorer.go("energy?cpu=1");
	assert.match(await explorer.caveats(), /without the page's filter.*--cpu 1 --view energy/);
	assert.doesNotMatch(await explorer.command(), /--cpu/);
});

pageTest(
	"a page opens on any grouping that it is asked for",
	() => `${services()} --view storms --group-by unit,object,owner`,
	async (explorer) => {
		assert.deepEqual(await column(explorer, "wakeups"), ["1000"]);
	},
);

pageTest("a filter gives no false zeros", services, async (explorer, page) => {
	const metric = async (name) =>
		Number(await page.locator(`[data-metric=${name}]`).getAttribute("data-value"));
	const wakeups = await metric("wakeups");

	await explorer.go("energy?by=domain");
	await explorer.row("psys").click();
	await explorer.type("f");
	assert.match((await explorer.texts("#status"))[0], /nothing can be filtered by it/);
	assert.deepEqual(await explorer.texts(".chip"), []);

	await explorer.go("hotspots");
	await explorer.row(/^mainsink/).click();
	await explorer.type("f");
	assert.deepEqual(await column(explorer, "module"), ["sink"]);
	await explorer.press("place Overview");
	assert.equal(await metric("wakeups"), wakeups);
	assert.match(await explorer.caveats(), /function and binary chooses among samples/);

	await explorer.go("markers");
	await explorer.row("job").click();
	await explorer.type("f");
	await explorer.press("place Overview");
	assert.deepEqual(
		[await metric("duration_ns"), (await metric("cpu_time_ns")) >= 500_000],
		[500_000, true],
	);
});

pageTest("a frame's row zooms to its time, and filters by it", view("frames"), async (explorer) => {
	const jank = rowsOf(view("frames")()).find((row) => row.jank);
	const seconds = [jank.start_ns / 1e9, (jank.start_ns + jank.duration_ns) / 1e9];

	await explorer.row("⚑ jank").getByText("Show").click();
	assert.equal(await explorer.openTab(), "Timeline");
	assert.deepEqual(await explorer.range(), seconds);
	await explorer.press("place Where the time goes");
	assert.equal((await explorer.rows())[0].cpu_time_ns, `${jank.duration_ns}`);
});

pageTest(
	"the printed command repeats the page's options",
	() =>
		`${phone()} --slow-frames --frame-budget 7ms --storm-rate 50 --cpu-model skylake --power-model ${made("board.model", "echo active 0.4")} --sysroot / --view tasks`,
	async (explorer) => {
		const command = await explorer.command();

		for (const option of [
			"--slow-frames --",
			"--frame-budget 7ms",
			"--storm-rate 50",
			"--cpu-model skylake",
			"--power-model board.model",
			"--sysroot /",
		])
			assert.ok(command.includes(option), `${command} lacks ${option}`);
		assert.deepEqual(
			(await column(explorer, "cpu_time_ns")).map(Number),
			rowsOf(command).map((row) => row.cpu_time_ns),
		);
	},
);

pageTest(
	"reason, object and stack expand, by mouse and keyboard",
	phone,
	async (explorer, page) => {
		await explorer.press("place What wakes it", "tab wakeups");
		await explorer.row("foo_poll").locator(".twist").click();
		await explorer.type("ArrowDown", "ArrowRight", "ArrowDown", "ArrowRight");
		const names = await explorer.names();

		assert.deepEqual(
			names.slice(-5).map((name) => name.match(/[\w-]+/)[0]),
			["kernel-timer", "foo_poll", "foo", "foo_open", "chrdev_open"],
		);
		assert.match(
			(await explorer.texts("aside"))[0],
			/1 of 1, with 1,000 of 1,000.*foo_open.*chrdev_open/,
		);
		const copied = await explorer.copied("copy grid");

		assert.match(copied, /\nkernel-timer\t\t\t\t1000\t.*\nkernel-timer\tfoo_poll\t\t\t1000\t/);
		assert.equal(copied.match(/\t\d+\t[\d.]+\t[\d.]+\n/g).length, names.length);
		await explorer.row(/^foo_open/).focus();
		await explorer.type("ArrowLeft", "ArrowLeft", "ArrowLeft");
		assert.equal((await explorer.names()).at(-1), "foo");
		await explorer.control("tab wakeups").focus();
		await explorer.type("ArrowRight");
		assert.equal(
			await page.locator("[role=tab][aria-selected=true]:focus").textContent(),
			"Timers",
		);
	},
);

pageTest("filters can be seen, removed and undone", phone, async (explorer) => {
	await explorer.go("wakeups");
	const all = await explorer.names();

	await explorer.row("foo_poll").click();
	await explorer.control("Filter in").click();
	assert.deepEqual(await explorer.texts(".chip"), ["reason: kernel-timer", "object: foo_poll"]);
	assert.deepEqual(await explorer.names(), ["kernel-timer", "foo_poll"]);
	await explorer.press("place Timeline");
	assert.deepEqual(await explorer.swimlanes(), ["storm foo_poll", "power package-0", "cpu 0"]);
	await explorer.control("object: foo_poll").click();
	assert.deepEqual(await explorer.texts(".chip"), ["reason: kernel-timer"]);
	await explorer.control("Undo").click();
	assert.equal((await explorer.texts(".chip")).length, 2);
	await explorer.press("Undo", "place What wakes it", "tab wakeups");
	assert.deepEqual(await explorer.names(), all);
});

pageTest("a row filters by its service, process or thread", services, async (explorer) => {
	for (const [address, row, chips] of [
		["tasks?by=unit", "store.service", ["unit: store.service"]],
		["tasks", "pool-59", ["pid: 459"]],
		["tasks", /^400400pool/, ["pid: 400", "tid: 400"]],
		["culprits", "ingest.service", ["pid: 100"]],
		["energy", "middle", ["process: middle"]],
	]) {
		await explorer.go(address);
		await explorer.row(row).locator("td").last().click();
		await explorer.type("f");
		assert.deepEqual(await explorer.texts(".chip"), chips);
	}
});

pageTest("a search keeps the rows with its text, and their figures", services, async (explorer) => {
	await explorer.go("tasks");
	const sink = (await explorer.rows()).filter(({ comm }) => comm === "sink");

	await explorer.control("search").click();
	await explorer.type("I", "n", "k", "Home", "S");
	assert.deepEqual(await explorer.rows(), sink);
	await explorer.go("wakeups?find=chrdev");
	assert.deepEqual(
		(await explorer.names()).map((name) => name.match(/[\w-]+/)[0]),
		["kernel-timer", "foo_poll", "foo", "foo_open", "chrdev_open"],
	);
});

pageTest("sleep states keep their order under a filter", phone, async (explorer) => {
	await explorer.go("idle?by=state&reason=irq");
	assert.deepEqual(await explorer.names(), ["active", "C1", "C6"]);
});

pageTest(
	"a formula is whole, and a flag stands out",
	() => `pwrread report ${counted()} --view topdown`,
	async (explorer, page) => {
		const isCut = (cell) =>
			cell.scrollWidth > cell.clientWidth || cell.getBoundingClientRect().right > innerWidth;
		const formula = page.locator("td:has([data-column=formula])").nth(1);

		assert.ok((await formula.textContent()).length > 60);
		assert.equal(await formula.evaluate(isCut), false);
		assert.ok((await explorer.texts("td.flag")).includes("⚑ flagged"));
	},
);

pageTest(
	"hotspots show callers, stacks, and samples or events",
	view("hotspots --group-by function,stack"),
	async (explorer) => {
		const cycles = async () =>
			Object.keys((await explorer.rows())[0]).filter((name) => /^cycles/.test(name));

		await explorer.row("copy_page").locator(".twist").click();
		assert.deepEqual(await explorer.texts(".frame"), ["do_wp_page", "do_cow_fault"]);
		assert.deepEqual(await explorer.texts("aside li"), [
			"copy_page",
			"do_wp_page",
			"do_syscall_64",
		]);
		await explorer.control("Next").click();
		assert.equal(
			await explorer.copied("copy stack"),
			"copy_page\ndo_cow_fault\ndo_syscall_64\n",
		);
		assert.deepEqual(await cycles(), ["cycles"]);
		await explorer.control("Show Samples").click();
		assert.deepEqual(await cycles(), ["cycles_samples", "cycles_period"]);

		await explorer.row("do_cow_fault").click();
		await explorer.type("Enter");
		assert.deepEqual(await explorer.texts(".source h2"), ["do_cow_fault"]);
		await explorer.row("do_cow_fault").focus();
		await explorer.type("f");
		assert.deepEqual(await explorer.names(), ["copy_page", "do_cow_fault"]);
		await explorer.press("place Timeline");
		assert.deepEqual(
			(await explorer.swimlanes()).filter((id) => id.startsWith("thread")),
			["thread 10 ui"],
		);
	},
);

pageTest(
	"a function opens its source and assembly, or says why not",
	view("hotspots"),
	async (explorer) => {
		await explorer.row("take_samples").evaluate(({ dataset }) => {
			const clicks = [1, 2].map(() => new MouseEvent("click"));

			for (const click of clicks)
				document.querySelector(`[data-id='${dataset.id}']`).dispatchEvent(click);
		});
		const [source, assembly] = await explorer.texts(".listings .hottest");
		const scrolled = () => explorer.control("Assembly").evaluate(({ scrollTop }) => scrollTop);

		assert.match(source, /100.0%/);
		assert.match(assembly, /100.0%.*0x[0-9a-f]+[a-z]/);
		assert.match((await explorer.texts("[aria-label=Source]"))[0], /static void take_samples/);
		await explorer.control("Assembly").evaluate((pane) => pane.scrollTo(0, 50));
		await explorer.press("Show Samples");
		assert.equal(await scrolled(), 50);
		await explorer.control("Close").click();
		await explorer.row("copy_page").click();
		await explorer.type("Enter");
		assert.match((await explorer.texts(".source"))[0], /^copy_page.*No source or assembly: ./);
	},
);

test("a mistyped option is an error, and writes no page", () => {
	for (const command of [`report ${stormy()}`, `diff ${stormy()} ${stormy()}`])
		for (const option of ["--view idle --group-by nope", "--sort nope", "--page-facts nope"])
			assert.match(
				shell(
					`pwrread ${command} --format html -o no.html ${option} 2>&1 || echo "status $?"; ! test -e no.html`,
				),
				/'nope'.*status 2/s,
			);
});
