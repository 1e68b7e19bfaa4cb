// SPDX-License-Identifier: GPL-2.0
// Names stay text.
const assert = require("node:assert/strict");
const { made, pageTest, rowsOf } = require("./explorer.js");

/** A thread's name as the shell spells it, as the page shows it, and in the clipboard. */
const NAMES = [
	["'</script><b>'", "</script><b>", "</script><b>"],
	[
		"$'=\"\\'\\n\\t\\e[2J\\xe2\\x82'",
		"=\"'\\x0a\\x09\\x1b[2J\\xe2\\x82",
		'"\'=""\'\\x0a\\x09\\x1b[2J\\xe2\\x82"',
	],
];

NAMES.forEach(([spelt, shown, copied], index) => {
	const file = () => made(`name${index}.pwr`, `invent ${spelt}`);

	pageTest(
		`a thread named ${shown} stays text`,
		() => `pwrread report ${file()}`,
		async (explorer, page) => {
			const assertPlain = async () => assert.equal(await page.locator("b").count(), 0);

			assert.ok((await explorer.texts(".culprits button")).includes(shown));
			assert.ok((await explorer.copied("copy Top culprits")).includes(`\n${copied}\t`));
			await assertPlain();
			await explorer.page.locator(".culprits tbody button", { hasText: shown }).click();
			assert.deepEqual((await explorer.texts("h2"))[0], shown);
			await assertPlain();
			await explorer.press("tab flame-wakeups");
			assert.ok((await explorer.texts(".flame button")).includes(shown));
			await assertPlain();
			await explorer.press("place Timeline");
			assert.ok((await explorer.texts(".name span")).includes(shown));
			await explorer.pointAt("cpu 1", 1.011 / 4);
			assert.ok((await explorer.texts("#tip div")).some((line) => line.includes(shown)));
			await assertPlain();

			await explorer.press("place Where the time goes", "key pid", "key tid");
			await explorer.page.locator("tbody tr").click();
			await explorer.type("f");
			await explorer.reload();
			assert.deepEqual(await explorer.texts(".chip"), [`comm: ${shown}`]);
			assert.equal(rowsOf((await explorer.texts(".command code"))[0])[0].cpu_time_ns, 80e6);
			await assertPlain();
		},
	);
});
