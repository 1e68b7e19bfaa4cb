// SPDX-License-Identifier: GPL-2.0
// Opens grids by their addresses, and compares each with the command that it prints.
const assert = require("node:assert/strict");
const { shell } = require("./explorer.js");

/** A tree by stack has no command of its own, so its lines are checked against sums of this. */
const STACK_MEASURES = {
	wakeups: "count",
	timers: "expiries",
	storms: "wakeups",
	hotspots: "samples",
};
const SHOWN_BY_INDENT = ["node", "parent", "path", "depth"];
const AT_ONCE = 100;

const printedRows = new Map();

/** Runs the commands as they are printed, in one shell. */
function runAll(commands) {
	const due = [...new Set(commands)].filter((command) => !printedRows.has(command));
	const outputs = due.length
		? shell(due.map((one) => `${one} --format json; printf '\\0'`).join("\n"))
		: "";

	outputs
		.split("\0", due.length)
		.forEach((json, index) => printedRows.set(due[index], JSON.parse(json).rows));
}

/** In the page: what each address shows. */
function readGrids(addresses) {
	return addresses.map((address) => {
		history.replaceState(null, "", address);
		dispatchEvent(new PopStateEvent("popstate"));
		const texts = (selector) =>
			[...document.querySelectorAll(selector)].map((one) => one.textContent);
		const rows = [...document.querySelectorAll(".rows tbody tr")].map((row) => ({
			depth: row.getAttribute("aria-level") - 1,
			cells: Object.fromEntries(
				[...row.querySelectorAll("[data-column]")].map(({ dataset }) => [
					dataset.column,
					dataset.value ?? null,
				]),
			),
			bounds: [...row.cells]
				.filter((cell) => cell.textContent.startsWith("≥"))
				.map((cell) => cell.dataset.column),
		}));

		return {
			address,
			rows,
			command: texts(".command code")[0],
			caveats: texts(".caveat").join(" "),
			isNested: Boolean(document.querySelector(".rows td.wide")),
			keys: texts("[data-id^='key ']"),
			groupings: texts("[data-id^='Group by ']"),
			measures: texts("[data-id^='Show ']"),
		};
	});
}

async function read(page, addresses) {
	const grids = [];

	for (let i = 0; i < addresses.length; i += AT_ONCE)
		grids.push(...(await page.evaluate(readGrids, addresses.slice(i, i + AT_ONCE))));
	return grids;
}

/** The page writes what is not printable as \xNN, and JSON does not. */
function plain(value = null) {
	if (value === null || Array.isArray(value)) return value?.join("\n") ?? null;
	if (typeof value === "string" && (value.trim() === "" || !isFinite(value)))
		return value.replace(/\\x(0[0-9a-f])/g, (_, hex) => String.fromCharCode(parseInt(hex, 16)));
	return Number(value);
}

/** Integers are exact. JSON has twelve digits of other numbers. */
function agrees(shown, printed) {
	if (typeof shown !== "number" || typeof printed !== "number") return shown === printed;
	if (Number.isInteger(shown) && Number.isInteger(printed)) return shown === printed;
	return Math.abs(shown - printed) <= 1e-9 * Math.abs(printed);
}

/** Every shown row is a printed one. With isWhole, the page lacks only rows of zeros. */
function assertRows(grid, shown, printed, keys, isWhole) {
	const where = `${grid.address}, against ${grid.command}`;
	const columns = [...new Set(shown.flatMap(({ cells }) => Object.keys(cells)))];
	const unknown = grid.caveats.match(/cannot work out (.*) for these/)?.[1].split(", ") ?? [];
	const compared = columns.filter((name) => !unknown.includes(name));
	const unmatched = [...printed];

	for (const { cells, bounds } of shown) {
		const index = unmatched.findIndex((row) =>
			compared.every((name) => {
				const [own, theirs] = [plain(cells[name]), plain(row[name])];

				// The page cannot filter the module's exact totals of timers.
				return (
					agrees(own, theirs) ||
					(bounds.includes(name) && /^#timers/.test(grid.address) && own <= theirs)
				);
			}),
		);

		assert.ok(index >= 0, `${where}: no such row is printed: ${JSON.stringify(cells)}`);
		for (const name of unmatched.splice(index, 1)[0].lower_bounds ?? [])
			assert.ok(
				!compared.includes(name) || bounds.includes(name),
				`${where}: ${name} is no lower bound`,
			);
	}
	const hasFigure = (row) =>
		Object.keys(row).some(
			(name) => ![...keys, "lower_bounds"].includes(name) && plain(row[name]),
		);
	const mayLack = (name) =>
		[
			...columns,
			...unknown,
			...SHOWN_BY_INDENT,
			"core_type",
			"measure",
			"lower_bounds",
		].includes(name) || /_(samples|period)$/.test(name);

	if (!isWhole) return;
	assert.deepEqual(unmatched.filter(hasFigure), [], `${where}: the page lacks these rows`);
	for (const row of printed.filter(hasFigure))
		for (const name of Object.keys(row))
			assert.ok(mayLack(name) || row[name] === null, `${where}: no ${name}`);
}

/** Gives each line of a tree the keys of the lines above it. */
function withParentsKeys(rows, keys) {
	const above = [];

	return rows.map((row) => {
		above[row.depth] = row.cells[keys[row.depth]];
		const inherited = keys.slice(0, row.depth).map((key, depth) => [key, above[depth]]);

		return { ...row, cells: { ...Object.fromEntries(inherited), ...row.cells } };
	});
}

function assertFrames(grid, lines, printed, keys) {
	const measure = STACK_MEASURES[grid.address.match(/\w+/)[0]];
	const sum = (rows) => rows.reduce((total, row) => total + Number(row[measure] ?? 0), 0);

	for (const { cells, bounds } of lines) {
		const own = printed.filter(
			(row) =>
				keys.every((key) => agrees(plain(cells[key]), plain(row[key]))) &&
				(cells.stack ? `${plain(row.stack)}\n`.startsWith(`${cells.stack}\n`) : !row.stack),
		);
		const shown = Number(cells[measure] ?? 0);

		assert.ok(
			shown === sum(own) || (bounds.includes(measure) && shown <= sum(own)),
			`${grid.address}: ${cells.stack}`,
		);
	}
	if (!keys.length && !lines.some(({ bounds }) => bounds.length))
		assert.equal(
			sum(lines.filter(({ depth }) => !depth).map(({ cells }) => cells)),
			sum(printed),
			grid.address,
		);
}

/** The commands for the levels of a tree, but for that of its stack. */
function levelCommands({ command, chosen }) {
	const keys = chosen.filter((key) => key !== "stack");

	return keys.map((_, depth) =>
		depth + 1 === chosen.length
			? command
			: `${command.replace(/ --group-by \S+/, "")} --group-by ${keys.slice(0, depth + 1)}`,
	);
}

function assertTree(grid) {
	const keys = grid.chosen.filter((key) => key !== "stack");
	const lines = withParentsKeys(grid.rows, keys);
	// Below the first level, a view with totals or overlapping sources has rows without a parent.
	const hasOrphans = /^#(energy|cores|counts|storms)/.test(grid.address);

	levelCommands(grid).forEach((command, depth) => {
		const level = lines.filter((line) => line.depth === depth);

		assertRows(
			{ ...grid, command },
			level,
			printedRows.get(command),
			grid.keys,
			!depth || !hasOrphans,
		);
	});
	assertFrames(
		grid,
		lines.filter(({ depth }) => depth >= keys.length),
		printedRows.get(grid.command),
		keys,
	);
}

/** Each key alone, and each two. */
function groupingsOf(keys) {
	return [
		...keys.map((key) => [key]),
		...keys.flatMap((first, i) => keys.slice(i + 1).map((second) => [first, second])),
	];
}

function viewsOf(command) {
	return shell(`${command} --view none 2>&1 || true`)
		.match(/views are (.*)/)[1]
		.split(", ");
}

/** A seeded choice of one in so many. */
function sampler(oneIn) {
	let seed = 1;

	return () => (seed = (seed * 48271) % 2147483647) % oneIn === 0;
}

/** Sweeps one result. filters are parts of an address, and so is side. Returns counts of grids. */
async function sweepResult(page, command, { filters, oneIn, side = "" }) {
	const isChosen = sampler(oneIn);
	const counts = { compared: 0, filtered: 0, refused: 0 };

	for (const view of viewsOf(command)) {
		const [{ keys }] = await read(page, [`#${view}?${side}`]);
		const cases = ["", ...filters].flatMap((filter) =>
			[null, ...groupingsOf(keys)].flatMap((chosen) =>
				(chosen ? ["flat", "open"] : ["usual"])
					.filter(
						() =>
							!chosen || (!filter && chosen.length === 1 && oneIn < 30) || isChosen(),
					)
					.map((layout) => ({ filter, chosen, layout })),
			),
		);
		const addressOf = ({ filter, chosen, layout }) =>
			`#${view}?${side}&rows=99999&${filter}&${chosen ? `by=${chosen}&layout=${layout}` : `layout=${/^(call|topdown)/.test(view) ? "open" : "flat"}`}`;
		const grids = (await read(page, cases.map(addressOf))).map((grid, index) => ({
			...grid,
			...cases[index],
		}));
		const shown = grids.filter(({ caveats }) => !/cannot work this grouping out/.test(caveats));

		runAll(
			shown.flatMap((grid) => [grid.command, ...(grid.isNested ? levelCommands(grid) : [])]),
		);
		for (const grid of shown) {
			const isFiltered =
				grid.filter && grid.command.includes(` --${grid.filter.match(/\w+/)[0]} `);
			const printed = printedRows.get(grid.command);

			if (grid.isNested) assertTree(grid);
			else assertRows(grid, grid.rows, printed, keys, true);
			if (grid.filter && !isFiltered && grid.rows.length && view !== "platform")
				assert.match(grid.caveats, /without the page's filter/, grid.address);
			counts.filtered += Boolean(isFiltered && grid.rows.length);
		}
		counts.compared += shown.length;
		counts.refused += grids.length - shown.length;
		printedRows.clear();
	}
	return counts;
}

/** Sweeps every grouping and measure of every view of differences. Returns the rows compared. */
async function sweepComparison(page, command) {
	let rows = 0;

	for (const view of viewsOf(command)) {
		const [{ groupings }] = await read(page, [`#${view}`]);

		for (const keys of groupings.length ? groupings : [""]) {
			const address = `#${view}?rows=99999${keys && `&by=${keys.replaceAll(" ", "")}`}`;
			const [{ measures }] = await read(page, [address]);
			const grids = await read(
				page,
				measures.length ? measures.map((one) => `${address}&show=${one}`) : [address],
			);

			runAll(grids.map((grid) => grid.command));
			grids.forEach((grid, index) => {
				const printed = printedRows
					.get(grid.command)
					.filter(({ measure }) => measure === (measures[index] ?? measure));

				assert.equal(grid.rows.length, printed.length, grid.address);
				assertRows(grid, grid.rows, printed, [], true);
				rows += printed.length;
			});
		}
	}
	return rows;
}

module.exports = { agrees, plain, sweepComparison, sweepResult };
