// SPDX-License-Identifier: GPL-2.0
const js = require("@eslint/js");
const globals = require("globals");

const markup = ["innerHTML", "outerHTML", "insertAdjacentHTML"].map((property) => ({
	property,
	message: "Names must stay text: use element() of dom.js.",
}));

module.exports = [
	js.configs.recommended,
	{ rules: { eqeqeq: "error", "prefer-const": "error", "no-var": "error" } },
	{
		files: ["user/**/*.js"],
		languageOptions: { globals: globals.browser },
		rules: { "no-restricted-properties": ["error", ...markup], "no-eval": "error" },
	},
	{
		files: ["tests/**/*.js"],
		languageOptions: {
			sourceType: "commonjs",
			globals: { ...globals.node, ...globals.browser },
		},
	},
];
