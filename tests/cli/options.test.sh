# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What single options and small views do, on the results that tests/tools describes.

annotate() {
	pwrread annotate take_samples phone.pwr --format json "$@"
}

test_output_takes_the_place_of_standard_output() {
	invent >pwrtrace.pwr
	run pwrread report --view idle --output idle.txt
	expect_no_match stdout .
	pwrread report --view idle | cmp - idle.txt
}

test_samples_replace_events_in_text() {
	invent >pwrtrace.pwr
	run pwrread report --view hotspots
	expect_stdout '^copy_page +kernel +40 +100.0% +40,000$'
	run pwrread report --view hotspots --samples
	expect_stdout '^copy_page +kernel +40 +100.0% +40 +1,000$'
}

test_storm_churn_sets_the_cancels_that_make_a_storm() {
	# Each of its sleepers cancels about 40 timers a second.
	invent-phone 2 1000 >phone.pwr
	view phone.pwr storms --storm-churn 10 >json
	expect_json json '[.rows[] | select(.pattern == "churn").owner] | unique | length == 6'
	view phone.pwr storms --storm-churn 200 >json
	expect_json json '[.rows[].pattern] == ["short-period"]'
}

test_annotate_lines_add_up_the_instructions() {
	invent-phone 1 1000 >phone.pwr
	annotate >instructions
	annotate --lines >lines
	expect_json instructions '.rows | any(.instruction)'
	expect_json lines '.rows | all(has("instruction") | not) and
		length == (map([.file, .line]) | unique | length)'
	expect_eq "$(jq '[.rows[].samples] | add' lines)" "$(jq '[.rows[].samples] | add' instructions)"
}

test_annotate_module_chooses_the_binary() {
	invent-phone 1 1000 >phone.pwr
	annotate --module invent-phone >json
	expect_json json '[.rows[].samples] | add > 0'
	expect_error "no samples in 'kernel', but has some in invent-phone" annotate --module kernel
}

test_annotate_source_reads_the_files_from_there() {
	invent-phone 1 1000 >phone.pwr
	mkdir -p moved/tools
	sed 's|$| /* moved */|' "$ROOT/tests/tools/invent-phone.c" >moved/tools/invent-phone.c
	annotate --lines --source moved >json
	expect_json json '[.rows[] | select(.file | endswith("invent-phone.c")).source] |
		length > 0 and all(endswith("/* moved */"))'
}

test_concurrency_counts_the_one_thread_that_runs() {
	invent >pwrtrace.pwr
	view pwrtrace.pwr concurrency >json
	expect_json json '.rows | map([.runnable_threads, .time_ns]) == [[0, 3920e6], [1, 80e6]]'
}
