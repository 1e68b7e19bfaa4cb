#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: embed-page.sh DIR
# Prints the explorer page, all but its data, as a C array. An import map carries the modules, so
# they run as they were written and need no bundler.
set -euo pipefail

page() {
	local module separator=

	cat "$1/page.html"
	printf '<style>\n%s\n</style>\n' "$(cat "$1"/*/*.css)"
	printf '<script type="importmap">{"imports": {'
	for module in "$1"/*.js "$1"/*/*.js; do
		printf '%s\n"page/%s": "data:text/javascript;base64,' "$separator" "${module#"$1"/}"
		{ cat "$module"; echo "//# sourceURL=${module#"$1"/}"; } | base64 -w 0
		printf '"'
		separator=,
	done
	printf '\n}}</script>\n<script type="module">import "page/main.js";</script>\n'
}

echo 'static const unsigned char page_template[] = {'
page "$1" | od -An -v -tu1 | sed 's/[0-9]\+/&,/g'
echo '};'
