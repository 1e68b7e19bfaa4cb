// SPDX-License-Identifier: GPL-2.0
// The page's figures against those of the command line.
const assert = require("node:assert/strict");
const { existsSync, writeFileSync } = require("node:fs");
const { calm, counted, made, pageTest, rowsOf, server, stormy } = require("./explorer.js");
const { agrees, plain, sweepComparison, sweepResult } = require("./sweep.js");

const TRACES = process.env.PWRTRACE_TRACES ?? `${process.env.ROOT}/../shared/traces`;
const PHONE = `${TRACES}/trappy_surfaceflinger.html`;
const TIME = "from=0.4501234&to=1.2345678";

function sweepTest(name, command, sweep, options) {
	const body = async (explorer, page, context) => {
		const counts = await sweepResult(page, command(), sweep);

		context.diagnostic(JSON.stringify(counts));
		assert.equal(counts.refused, 0);
		assert.ok(counts.filtered >= sweep.filters.length);
	};

	pageTest(`sweep: ${name}`, command, body, options);
}

sweepTest(
	"meters, services, core types, samples, loss and frames",
	() => `pwrread report ${server()}`,
	{
		filters: [
			...["cpu=0", "pid=200", "pid=407", "comm=sink", "process=pool", "unit=ingest.service"],
			...[
				"cgroup=/system.slice",
				"reason=task",
				"object=foo_poll",
				TIME,
				`cpu=0&unit=ingest.service&${TIME}`,
			],
		],
		oneIn: process.env.SWEEP === "all" ? 1 : 29,
	},
);

sweepTest("frames, markers and a storm", () => `pwrread report ${stormy()}`, {
	filters: ["cpu=2", "pid=10", "reason=user-timer&object=epoll_wait", TIME],
	oneIn: 150,
});

sweepTest(
	"every kind of record",
	() => `pwrread report ${made("everything.pwr", "invent-everything 40 finished")}`,
	{ filters: ["cpu=0"], oneIn: 40 },
);

sweepTest("top-down metrics and counts", () => `pwrread report ${counted()}`, {
	filters: [],
	oneIn: 2,
});

sweepTest(
	"a page that was made with options",
	() =>
		`pwrread report ${stormy()} --between Choreographer#doFrame,Choreographer#doFrame --frame-budget 7ms --storm-rate 50 --sysroot / --samples`,
	{ filters: ["cpu=1", "pid=10", TIME], oneIn: 400 },
);

sweepTest("buckets", () => `pwrread report ${stormy()} --page-facts 8000 --from 0.1234`, {
	filters: [TIME],
	oneIn: 400,
});

sweepTest(
	"a real phone's trace",
	() => `pwrread import ${PHONE} -o phone.pwr >/dev/null 2>&1; pwrread report phone.pwr`,
	{ filters: ["from=0.05&to=0.65", "cpu=4", "pid=7459"], oneIn: 200 },
	{ skip: !existsSync(PHONE) && `no sample traces in ${TRACES} (set PWRTRACE_TRACES)` },
);

/** CPU 1 wakes every 100 ms for a second, and CPU 0 every 10 ms from 0.8 s on. */
function lateCpuReport(name, header) {
	const lines = [header];

	for (let ms = 0; ms <= 1000; ms += 10)
		for (const cpu of [...(ms >= 800 ? [0] : []), ...(ms % 100 ? [] : [1])])
			for (const [after, state] of [
				[0, -1],
				[1, 1],
			])
				lines.push(
					`<idle>-0 [${cpu}] ${(1 + (ms + after) / 1000).toFixed(3)}: cpu_idle: state=${state} cpu_id=${cpu}`,
				);
	writeFileSync(`${name}.txt`, `${lines.join("\n")}\n`);
	return `pwrread import ${name}.txt -o ${name}.pwr >/dev/null 2>&1; pwrread report ${name}.pwr`;
}

sweepTest(
	"a wrapped import, whose rates leave out its gaps",
	() => lateCpuReport("wrapped", "# entries-in-buffer/entries-written: 64/224   #P:2"),
	{ filters: ["from=0.5&to=0.95"], oneIn: 400 },
);

pageTest(
	"an import's first sleep has a state and a colour of its own",
	() => lateCpuReport("asleep", "cpus=2"),
	async (explorer) => {
		await explorer.go("timeline");
		const swatch = explorer.page.locator(".legend li", { hasText: "asleep" }).locator("i");

		assert.match(await swatch.getAttribute("style"), /--asleep/);
	},
);

for (const [name, files, options] of [
	["of unequal lengths", () => `${server()} ${made("longer.pwr", "invent-server 3 20")}`, ""],
	["by total, with a filter", () => `${stormy()} ${calm()}`, "--by total --cpu 0-1"],
]) {
	const command = () => `pwrread diff ${files()} ${options}`;

	pageTest(`sweep: a comparison ${name}`, command, async (explorer, page) => {
		const sweep = { filters: [TIME], oneIn: 400, side: "side=new" };

		assert.ok((await sweepComparison(page, command())) > 100);
		assert.ok((await sweepResult(page, command(), sweep)).filtered > 0);
	});
}

pageTest(
	"filtered metrics and culprits are the command line's",
	() => `pwrread report ${server()}`,
	async (explorer, page) => {
		await explorer.go(`overview?cpu=0&${TIME}`);
		const report = `pwrread report ${server()} --cpu 0 --from 0.4501234 --to 1.2345678`;
		const printed = rowsOf(report);

		for (const metric of ["duration_ns", "wakeups", "wakeups_per_second", "cpu_time_ns"]) {
			const shown = await page.locator(`[data-metric=${metric}]`).getAttribute("data-value");

			assert.ok(
				agrees(plain(shown), printed.find((row) => row.metric === metric).value),
				metric,
			);
		}
		const [culprit] = rowsOf(`${report} --view culprits`);
		const shown = explorer.section("Top culprits").locator("[data-value]").first();

		assert.ok(agrees(plain(await shown.getAttribute("data-value")), culprit.per_second));
	},
);

pageTest(
	"a filter that the command line lacks keeps the rows with that key",
	() => `pwrread report ${server()}`,
	async (explorer) => {
		const printed = rowsOf(`pwrread report ${server()} --view wakeups --group-by owner,cpu`);

		await explorer.go("wakeups?by=cpu&layout=flat&owner=middle");
		assert.deepEqual(
			(await explorer.rows()).map(({ cpu, count }) => [Number(cpu), Number(count)]),
			printed.filter(({ owner }) => owner === "middle").map(({ cpu, count }) => [cpu, count]),
		);
		assert.match((await explorer.texts(".command"))[0], /cannot filter by owner/);
	},
);
