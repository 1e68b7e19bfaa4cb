# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Real Perfetto traces, against answers that were worked out apart from pwrtrace.
# shellcheck disable=SC2016 # The dollars are jq's.

# shellcheck source=tests/cli/perfetto.sh
. "$ROOT/tests/cli/perfetto.sh"

# Imports a recording to out.pwr, and leaves its answers in known.json.
import_recording() {
	[ -f "$RECORDINGS/$1" ] || skip "no $1 in $RECORDINGS (set PWRTRACE_RECORDINGS)"
	xz -dc "$RECORDINGS/$1" >trace
	pwrread import trace -o out.pwr 2>notes
	jq --arg name "$1" '.[$name]' "$RECORDINGS/expected.json" >known.json
}

# expect_known VIEW FILTER: the filter has the answers in $known.
expect_known() {
	view out.pwr "$1" >"$1.json"
	expect_json "$1.json" --argjson known "$(cat known.json)" "$2"
}

expect_known_cpus() {
	expect_known summary '.rows | map({(.metric): .value}) | add |
		.duration_ns == $known.duration_ns and .wakeups == $known.wakeups and .lost_records == 0'
	expect_known idle '[.rows[] | select((.index != null or .state == "active") and .time_ns > 0) |
		{"\(.cpu)/\(.index // .state)": .time_ns}] | add == $known.time_to_end_ns'
	# The answers leave out the 45,625 ns for which one thread still ran at the end.
	expect_known tasks '[.rows[:3][] | {tid, comm,
		cpu_time_ns: (.cpu_time_ns - if .comm == "traced_probes" then 45625 else 0 end)}] ==
		$known.busiest_threads'
}

test_a_phone_at_rest() {
	import_recording perfetto_phone_idle.pftrace.xz
	expect_known_cpus
	expect_eq "$(metric out.pwr records)" "$(jq '.ftrace_events | add' known.json)"
	expect_eq "$(metric out.pwr cpus) $(metric out.pwr frames)" '8 null'
	expect_match notes 'no events of CPUs 4, 7'
}

test_an_emulator_with_samples_and_frames() {
	import_recording perfetto_samples_frames.pftrace.xz
	expect_known_cpus
	expect_known hotspots 'def samples(f): [.rows[] | select(f).samples] | add;
		samples(true) == $known.samples and
		samples(.function != "(unknown)") == $known.samples_with_stack and
		samples(.module == "kernel") == $known.samples_in_kernel'
	expect_known frames '$known.frames.surface as $apps | .rows | all(.source == "timeline") and
		length == $apps.frames and (map(select(.jank)) | length) == $apps.janks and
		(map(select(.duration_ns > 1e9 / 60)) | length) == $apps.longer_than_60th_s and
		(map(select(.jank_type == "app-deadline")) | length) == $apps.by_jank_type["64"]'
	expect_known platform '.rows | map({(.key): .value}) | add | $known.frames.display as $own |
		.display_frames == "\($own.frames)" and .display_janks == "\($own.janks)"'
	expect_eq "$(rows out.pwr tasks process,command --group-by process,command --pid 10296)" \
		'.android.chrome com.android.chrome'
	pwrread report out.pwr --format html -o out.html
}

test_a_real_trace_that_is_cut_opens_up_to_the_cut() {
	import_recording perfetto_phone_idle.pftrace.xz
	head -c 800000 trace | pwrread import - -o out.pwr 2>notes
	expect_match notes 'cut short after 79[0-9],[0-9]+ bytes'
	expect_between "$(metric out.pwr wakeups)" 2000 4000
}
