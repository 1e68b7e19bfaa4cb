// SPDX-License-Identifier: GPL-2.0
// Starts Chromium: $CHROMIUM, or else the one on the path.
const { execFileSync } = require("node:child_process");
const { chromium } = require("playwright-core");

exports.launch = () =>
	chromium.launch({
		executablePath:
			process.env.CHROMIUM ??
			execFileSync("sh", ["-c", "command -v chromium"]).toString().trim(),
		args: ["--disable-gpu", "--disable-quic"],
	});
