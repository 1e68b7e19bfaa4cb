// SPDX-License-Identifier: GPL-2.0
// Starts Chromium or, if $BROWSER_KIND says so, Firefox. $CHROMIUM and $FIREFOX may give their paths.
const { execFileSync } = require("node:child_process");
const playwright = require("playwright-core");

const found = (name) =>
	execFileSync("sh", ["-c", `command -v ${name}`])
		.toString()
		.trim();

/** A distribution's Firefox lacks Playwright's patches, so it is driven by WebDriver BiDi. */
function launchFirefox() {
	return playwright._bidiFirefox.launch({
		executablePath: process.env.FIREFOX ?? found("firefox-esr"),
		// The sweep changes the address faster than a person could.
		firefoxUserPrefs: { "dom.navigation.navigationRateLimit.count": 0 },
	});
}

function launchChromium() {
	return playwright.chromium.launch({
		executablePath: process.env.CHROMIUM ?? found("chromium"),
		args: ["--disable-gpu", "--disable-quic"],
	});
}

exports.launch = process.env.BROWSER_KIND === "firefox" ? launchFirefox : launchChromium;
