#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: check-includes.sh [DIR]
# Checks that a file in DIR/LAYER (default: user/) includes only its own layer and lower ones, and
# that nothing below cli/ prints an error or exits.
set -euo pipefail
cd "${1:-$(dirname "$0")/../user}"

files=(*/*.[ch])
awk '
function complain(message) {
	print FILENAME ":" FNR ": " message
	failed = 1
}

BEGIN {
	count = split("base 0 trace 1 symbols 2 capture 3 import 3 analysis 3 report 4 cli 5", word)
	for (i = 1; i < count; i += 2)
		rank[word[i]] = word[i + 1]
}

FNR == 1 {
	layer = FILENAME
	sub("/.*", "", layer)
	if (!(layer in rank))
		complain("give " layer "/ a rank in check-includes.sh")
}

/^#[ \t]*include/ && match($0, /["<].*\//) {
	used = substr($0, RSTART + 1, RLENGTH - 2)
	sub("^(\\.\\./|user/)+", "", used)
	sub("/.*", "", used)
	if (used in rank && used != layer && rank[used] >= rank[layer])
		complain(layer "/ must not include " used "/")
}

layer != "cli" && /^\t+(exit|errx?|warnx?|perror|g_printerr|g_error|g_warning)\(|fprintf\(stderr/ {
	complain("only cli/ prints errors or exits; return a GError")
}

END { exit failed }
' "${files[@]}"
