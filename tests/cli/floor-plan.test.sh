# SPDX-License-Identifier: GPL-2.0
#
# scripts/check-includes.sh, on small trees that break one rule each.

# plant FILE [HEADER]: makes a source file that includes the header.
plant() {
	mkdir -p "tree/$(dirname "$1")"
	echo "${2:+#include \"$2\"}" >>"tree/$1"
}

expect_refused() {
	run "$ROOT/scripts/check-includes.sh" tree
	expect_status 1
	expect_stderr "$1"
	rm -r tree
}

test_includes_that_point_down_pass() {
	plant cli/report.c report/views/timers.h
	plant report/views/timers.c report/table.h
	plant report/views/timers.c analysis/passes/tally.h
	run "$ROOT/scripts/check-includes.sh" tree
	expect_status 0
}

test_includes_that_point_up_or_sideways_fail() {
	plant trace/result.c symbols/symbols.h
	expect_refused 'trace/ must not include symbols/'
	plant import/ftrace/ftrace.c analysis/facts.h
	expect_refused 'import/ftrace/ must not include analysis/'
	plant analysis/filter.c analysis/replay/replay.h
	expect_refused 'analysis/ must not include analysis/replay/'
	plant analysis/passes/energy/usage.c analysis/passes/markers/frames.h
	expect_refused 'must not include analysis/passes/markers/'
	plant base/text.c ../cli/command.h
	expect_refused 'from user/'
}

test_a_circle_of_files_fails() {
	plant base/text.c base/cursor.h
	plant base/cursor.c base/text.h
	expect_refused 'in a circle'
}

test_an_unplanned_or_overfull_folder_fails() {
	plant report/extras/one.c
	expect_refused 'give report/extras/ a place'
	for number in {1..27}; do
		plant "base/file$number.c"
	done
	expect_refused 'base/ has over 26 source files'
}
