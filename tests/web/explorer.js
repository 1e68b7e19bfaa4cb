// SPDX-License-Identifier: GPL-2.0
// What the tests share: invented results, and a page that is driven as a person would drive it.
const assert = require("node:assert/strict");
const { execFileSync } = require("node:child_process");
const { existsSync } = require("node:fs");
const { test } = require("node:test");
const { pathToFileURL } = require("node:url");
const { launch } = require("./browser.js");

let browser;
let closing;

/** Node.js 18 runs a file's last hook only once nothing is open, so no hook can do this. */
function closeIfLeftIdle() {
	closing = setTimeout(async () => {
		const idle = browser;

		browser = undefined;
		await (await idle).close();
	}, 500);
}

function shell(command) {
	return execFileSync("bash", ["-eu"], { input: command, encoding: "utf8", maxBuffer: 1 << 28 });
}

/** Makes a file once, as the output of a command. */
function made(name, command) {
	if (!existsSync(name)) shell(`${command} >${name}`);
	return name;
}

const stormy = () => made("stormy.pwr", "invent-phone 2 1000");
const calm = () => made("calm.pwr", "invent-phone 2 10");
const server = () => made("server.pwr", "invent-server 2 1000");

/** An import of the counts of a Skylake core that mostly waits for memory. */
function counted() {
	const counts = {
		"cpu_clk_unhalted.thread": 1000000,
		"inst_retired.any": 700000,
		"idq_uops_not_delivered.core": 400000,
		"uops_issued.any": 900000,
		"uops_retired.retire_slots": 800000,
		"int_misc.recovery_cycles": 10000,
	};
	const lines = Object.entries(counts).map(
		([event, count]) => `${count},,${event},1000000000,100.00,,`,
	);
	const file = made("counts.csv", `printf '%s\\n' ${lines.join(" ")}`);

	shell(`pwrread import ${file} --cpu-model skylake -o counted.pwr >/dev/null 2>&1`);
	return "counted.pwr";
}

const rowsOf = (command) => JSON.parse(shell(`${command} --format json`)).rows;

class Explorer {
	constructor(page) {
		this.page = page;
	}

	control(id) {
		return this.page.locator(`[data-id=${JSON.stringify(id)}]`);
	}

	/** The mouse is for tests of the mouse: this takes a fraction of the time. */
	async press(...ids) {
		await this.page.evaluate((all) => {
			for (const id of all) document.querySelector(`[data-id="${id}"]`).click();
		}, ids);
	}

	/** Goes to a part of the page, as a pasted link does. */
	async go(address) {
		await this.page.evaluate(
			(hash) =>
				new Promise((resolve) => {
					addEventListener("hashchange", () => resolve(), { once: true });
					if (location.hash === hash) resolve();
					else location.hash = hash;
				}),
			`#${address}`,
		);
	}

	/** The address is written a moment after a burst of changes. */
	async reload() {
		await this.page.evaluate(() => new Promise((resolve) => setTimeout(resolve, 150)));
		await this.page.reload();
		await this.page.locator("nav.places").waitFor();
	}

	async command() {
		return (await this.texts(".command code"))[0];
	}

	async caveats() {
		return (await this.texts(".caveat")).join(" ");
	}

	async openTab() {
		return (await this.texts("[role=tab][aria-selected=true]")).at(-1);
	}

	async type(...keys) {
		for (const key of keys) await this.page.keyboard.press(key);
	}

	row(text) {
		return this.page.locator("tbody tr", { hasText: text }).first();
	}

	section(title) {
		return this.page.locator(`section[aria-label=${JSON.stringify(title)}]`);
	}

	texts(selector) {
		return this.page.locator(selector).allTextContents();
	}

	/** The first cell of each row, without its hint. */
	names() {
		return this.page.$$eval("tbody td:first-child", (cells) =>
			cells.map((cell) => [...cell.childNodes].find((node) => node instanceof Text).data),
		);
	}

	/** The exact values behind the grid's cells. */
	rows() {
		return this.page.$$eval("tbody tr", (rows) =>
			rows.map((row) =>
				Object.fromEntries(
					[...row.querySelectorAll("[data-column]")].map(({ dataset }) => [
						dataset.column,
						dataset.value ?? null,
					]),
				),
			),
		);
	}

	swimlanes() {
		return this.page.$$eval(".swimlane canvas[data-id]", (all) =>
			all.map((one) => one.dataset.id),
		);
	}

	range() {
		return this.page.$$eval("label input", (inputs) =>
			inputs.map(({ value }) => Number(value)),
		);
	}

	/** A point of a swimlane, by the fraction of its width. */
	async pointAt(swimlane, fraction) {
		const { x, y, width, height } = await this.control(swimlane).boundingBox();

		await this.page.mouse.move(x + width * fraction, y + height / 2);
	}

	/** What a button hands to the clipboard, which not every browser lets a test read. */
	copied(button) {
		return this.control(button).evaluate(
			(element) =>
				new Promise((resolve) => {
					navigator.clipboard.writeText = async (text) => resolve(text);
					element.click();
				}),
		);
	}
}

let pages = 0;

/** A test of the page that command() makes. It fails on any console message or request. */
function pageTest(name, command, body, options = {}) {
	test(name, options, async (testContext) => {
		const file = made(`${pages++}.html`, `${command()} --format html`);
		const url = pathToFileURL(file).href;
		clearTimeout(closing);
		const context = await (
			await (browser ??= launch())
		).newContext({
			viewport: { width: 1280, height: 800 },
		});
		const page = await context.newPage();
		const faults = [];

		page.setDefaultTimeout(120_000);
		page.on("console", (message) => faults.push(message.text()));
		page.on("pageerror", (error) => faults.push(error.stack));
		page.on("request", (request) => {
			if (!request.url().startsWith(url) && !request.url().startsWith("data:"))
				faults.push(request.url());
		});
		try {
			await page.goto(url);
			await page.locator("nav.places").waitFor();
			await body(new Explorer(page), page, testContext);
		} finally {
			await context.close();
			closeIfLeftIdle();
			assert.deepEqual(faults, []);
		}
	});
}

module.exports = { calm, counted, made, pageTest, rowsOf, server, shell, stormy };
