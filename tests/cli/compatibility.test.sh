# SPDX-License-Identifier: GPL-2.0
#
# data/version1.pwr is what tests/tools/invent.c wrote in format version 1. Never make it again.

test_a_version_1_result_keeps_its_figures() {
	local result=$ROOT/tests/cli/data/version1.pwr

	expect_eq "$(metric "$result" duration_ns)" 4000000000
	expect_eq "$(metric "$result" wakeups)" 2080
	expect_eq "$(metric "$result" cpu_time_ns)" 80000000
	view "$result" timers >timers.json
	expect_json timers.json '.rows[0] | [.object, .module, .armed_by, .expiries, .avoidable] ==
		["foo_poll", "foo", "foo_open", 2000, 2000]'
	view "$result" hotspots >hotspots.json
	expect_json hotspots.json '[.rows[] | .function, .cycles] == ["copy_page", 40000]'
	view "$result" idle --cpu 0 >idle.json
	expect_json idle.json '.rows[] | select(.state == "C6").time_ns == 3980000000'
}
