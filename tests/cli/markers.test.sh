# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The markers and frames of traces from real phones.

test_an_atrace_file_has_its_known_markers_and_frames() {
	need_traces
	pwrread import "$TRACES/catapult_atrace_z.bin" -o phone.pwr
	view phone.pwr markers >markers.json
	expect_json markers.json 'any(.notes[]; startswith("Markers written: 1042,"))'
	expect_json markers.json '[.rows[] | select(.name == "Choreographer#doFrame").count] == [15]'
	view phone.pwr frames >frames.json
	expect_json frames.json '[.rows[].pid] == [range(15) | 18926]'
}

test_a_systrace_page_has_its_known_markers() {
	need_traces
	pwrread import "$TRACES/trappy_surfaceflinger.html" -o phone.pwr
	view phone.pwr markers --group-by kind >markers.json
	expect_json markers.json '[.rows[] | select(.kind == "span").count] == [70]'
	expect_json markers.json '[.rows[] | select(.kind == "counter").count] == [18]'
	expect_json markers.json 'all(.notes[]; startswith("Unmatched") | not)'
}
