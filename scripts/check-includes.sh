#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: check-includes.sh [DIR]
# Checks the floor plan of DIR (default: user/): that includes point one way, between folders and
# between files; that no folder is overfull; and that nothing below cli/ prints an error or exits.
set -euo pipefail
cd "${1:-$(dirname "$0")/../user}"

MAX_FILES=26

# A folder may include those on earlier lines, but not the others on its own line. Folders that
# share a top folder are compared by the line of each, and the rest by that of their top folder.
PLAN='
base
trace
	trace/readings
model
	model/blockers model/suspends
symbols/files
	symbols/elf
	symbols
	symbols/runtimes
	symbols/runtimes/go symbols/runtimes/hotspot symbols/runtimes/loops symbols/runtimes/python symbols/runtimes/node
translate
tracepoints
capture/machine
capture import analysis
	capture/sideband
	capture/collectors capture/inspection capture/instances capture/blockers
	capture/doctor capture/tracefs
	import/perf_stat import/perfetto
	import/ftrace
	import/systrace import/trace_dat import/perf_data
	analysis/replay
	analysis/passes/storms
	analysis/passes
	analysis/passes/energy analysis/passes/markers analysis/passes/blockers
	analysis/passes/culprits
report
	report/formats
	report/views report/annotate report/energy report/suspends report/topdown
	report/diff report/export
	report/html
watch top
cli
'

mapfile -t files < <(find . -name '*.[ch]' -printf '%P\n' | sort)
status=0

# Prints "includer included" for tsort, where a source file and its header count as one.
edges=$(awk -v plan="$PLAN" -v max_files="$MAX_FILES" '
function complain(message) {
	print FILENAME ":" FNR ": " message >"/dev/stderr"
	failed = 1
}

function without(path, pattern) {
	sub(pattern, "", path)
	return path
}

function may_include(folder, used,    top, used_top) {
	top = without(folder, "/.*")
	used_top = without(used, "/.*")
	if (top != used_top)
		return rank[used_top] < rank[top]
	return used == folder || rank[used] < rank[folder]
}

BEGIN {
	for (line = split(plan, lines, "\n"); line > 0; line--)
		for (i = split(lines[line], names, " "); i > 0; i--)
			rank[names[i]] = line
}

FNR == 1 {
	folder = without(FILENAME, "/[^/]*$")
	if (!(folder in rank))
		complain("give " folder "/ a place in the plan of check-includes.sh")
	if (++count[folder] == max_files + 1)
		complain(folder "/ has over " max_files " source files; split it")
}

/^#[ \t]*include/ && match($0, /["<].*\/.*[">]/) {
	header = substr($0, RSTART + 1, RLENGTH - 2)
	used = without(header, "/[^/]*$")
	if (header ~ /^(\.|user\/)/)
		complain("give the path of " header " from user/")
	else if (used in rank && folder in rank && !may_include(folder, used))
		complain(folder "/ must not include " used "/")
	print without(FILENAME, "[.][ch]$"), without(header, "[.]h$")
}

folder != "cli" && /^\t+(exit|errx?|warnx?|perror|g_printerr|g_error|g_warning)\(|fprintf\(stderr/ {
	complain("only cli/ prints errors or exits; return a GError")
}

END { exit failed }
' "${files[@]}") || status=1

if ! tsort <<<"$edges" >/dev/null; then
	echo 'The files above include each other in a circle.' >&2
	status=1
fi
exit "$status"
