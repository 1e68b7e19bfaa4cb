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

			assert.ok((await explorer.texts("[data-column=owner]")).includes(shown));
			assert.ok(
				(await explorer.copied("copy Top causes of wake-ups")).includes(`\t${copied}\t`),
			);
			await assertPlain();
			await explorer.press("tab timeline");
			assert.ok((await explorer.texts(".name span")).includes(shown));
			await explorer.pointAt("cpu 1", 1.011 / 4);
			assert.ok((await explorer.texts("#tip div")).some((line) => line.includes(shown)));
			await assertPlain();

			await explorer.press("tab tasks", "key pid", "key tid");
			await explorer.page.locator("tbody tr").click();
			await explorer.type("f");
			assert.deepEqual(await explorer.texts(".chip"), [`comm: ${shown}`]);
			assert.equal(rowsOf((await explorer.texts(".command code"))[0])[0].cpu_time_ns, 80e6);
			await assertPlain();
		},
	);
});
