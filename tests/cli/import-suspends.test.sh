# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Attempts to suspend in imported logs: outcomes, causes, slow devices, and logs with parts missing.

# as_log: turns lines of "SECONDS EVENT" into ftrace text. An event without a name is a phase.
as_log() {
	sed -E -e 's/^([0-9.]+) ([a-z_]+\[)/\1 suspend_resume: \2/' \
		-e 's/ start: / device_pm_callback_start: /; s/ end: / device_pm_callback_end: /' \
		-e 's/ (activate|deactivate): (.*)/ wakeup_source_\1: \2 state=0x10001/' \
		-e 's/^([0-9.]+) /sleep-300 [000] ..... \1: /'
}

import_log() {
	as_log | pwrread import - -o "${1:-out.pwr}"
}

# going_down SECOND STATE: up to the devices' suspend, which begins 0.1 s later.
going_down() {
	printf "$1.%s\n" "00 suspend_enter[$2] begin" '01 freeze_processes[0] begin' \
		'02 freeze_processes[0] end' "02 suspend_enter[$2] end" '03 dpm_prepare[2] begin' \
		'10 dpm_suspend[2] begin'
}

# coming_up SECOND
coming_up() {
	printf "$1.%s\n" '50 dpm_resume[16] begin' '80 thaw_processes[0] begin' '90 thaw_processes[0] end'
}

# A suspend to idle that goes back to sleep once, an abort, and a device's refusal.
three_attempts() {
	going_down 10 1
	cat <<-'END'
		10.11 start: Generic PHY mdio:01, parent: mdio, bus [suspend]
		10.41 end: Generic PHY mdio:01, err=0
		11.0 machine_suspend[1] begin
		11.1 timekeeping_freeze[0] begin
		12.9 timekeeping_freeze[0] end
		13.0 machine_suspend[1] end
		13.1 activate: battery
		13.2 deactivate: battery
		13.5 machine_suspend[1] begin
		13.6 timekeeping_freeze[0] begin
		14.4 timekeeping_freeze[0] end
		14.5 machine_suspend[1] end
		14.6 dpm_resume_noirq[16] begin
		14.7 activate: lid switch
		14.8 deactivate: lid switch
	END
	coming_up 15
	going_down 20 3
	echo '20.2 activate: wlan'
	coming_up 20
	echo '20.95 deactivate: wlan'
	going_down 30 3
	echo '30.2 start: alarmtimer alarmtimer.0.auto, parent: rtc0, bus [suspend]'
	echo '30.3 end: alarmtimer alarmtimer.0.auto, err=-16'
	coming_up 30
}

attempts() {
	rows out.pwr suspends "$@"
}

expect_three_attempts() {
	expect_eq "$(attempts state,outcome,cause,candidate,error,slept_ns)" "$(printf '%s' \
		'mem aborted wlan true null 0; mem failed alarmtimer alarmtimer.0.auto false -16 0; ' \
		's2idle resumed lid switch true null 3000000000')"
	expect_eq "$(attempts slowest_device,slowest_ns,wakeups,reentries,wakeup_sources --to 9)" \
		'Generic PHY mdio:01 300000000 2 1 battery, lid switch'
}

test_each_attempt_has_its_outcome_and_cause() {
	three_attempts | import_log
	expect_three_attempts
	expect_eq "$(metric out.pwr suspends) $(metric out.pwr failed_suspends)" '3 2'
	expect_eq "$(metric out.pwr suspends --from 9 --to 12)" 1
	pwrread report out.pwr | tr -s ' \n' ' ' >verdict
	expect_match verdict 'lost. SUSPEND At 10.0 s, a suspend to mem was aborted in dpm_suspend. The cause is only a candidate: the wakeup source wlan.'
	expect_match verdict 'failed: alarmtimer alarmtimer.0.auto returned -16 \(Device or resource busy\) in dpm_suspend'
}

test_other_spellings_give_the_same() {
	three_attempts | as_log >plain
	sed 's/$/\r/' plain >crlf
	sed -E 's/^sleep-300 \S+ \S+ (\S+): (.*)/ \1 |   0)   sleep-300    |               |  \/* \2 *\//
		a\ 1.000000 |   1)   other-301    |   0.120 us    |  mutex_lock();' plain >graph
	sed -E -e 's/resume: (.*)\[(.*)\] begin/resume: action=\1 val=\2 start=1/' \
		-e 's/resume: (.*)\[(.*)\] end/resume: action=\1 val=\2 start=0/' \
		-e 's/start: (.*) (\S+), parent: .*/start: device=\2 driver=\1 parent=x pm_ops=bus event=2/' \
		-e 's/end: (.*) (\S+), err=/end: device=\2 driver=\1 error=/; s/activate: /&name=/' plain >raw
	for log in crlf graph raw; do
		pwrread import $log -o out.pwr
		expect_three_attempts
	done
}

test_a_log_that_ends_inside_an_attempt_claims_no_outcome() {
	{
		going_down 10 3
		echo '10.2 start: nvme 0000:01:00.0, parent: pci0, bus [suspend]'
		echo '15.2 tracing_mark_write: still here'
	} | import_log
	expect_eq "$(attempts outcome,slept_ns,slowest_device,slowest_ns,lower_bounds)" \
		'null null nvme 0000:01:00.0 5000000000 ["slowest_ns"]'
	three_attempts | sed -n '1,/^13.6/p' | import_log
	expect_eq "$(attempts outcome,slept_ns)" 'null null'
	three_attempts | sed -n '1,/^14.7/p' | import_log
	expect_eq "$(attempts outcome,slept_ns,resuming_ns)" 'resumed 3000000000 null'
}

test_a_log_that_begins_inside_an_attempt_claims_no_abort() {
	three_attempts | sed -n '/^14.5/,/^15.9/p' | import_log
	expect_eq "$(attempts state,outcome,slept_ns,suspending_ns)" 's2idle resumed null null'
	coming_up 15 | import_log
	expect_eq "$(attempts state,outcome)" 'null null'
}

test_lost_events_make_no_abort() {
	local lost='CPU:1 [LOST 40 EVENTS]' other='a-1 [001] ..... 5.0: tracing_mark_write: here'

	{ echo "$other" && echo "$lost" && going_down 10 3 && coming_up 10; } | import_log
	expect_eq "$(attempts outcome)" null
	{ echo "$other" && echo "$lost" && echo "${other/5.0/6.0}" && going_down 10 3 && coming_up 10; } |
		import_log
	expect_eq "$(attempts outcome,cause)" 'aborted null'
	{
		echo '# entries-in-buffer/entries-written: 10/900   #P:2'
		going_down 10 3 && coming_up 10 && echo "${other/5.0/11.0}"
	} | import_log
	expect_eq "$(attempts outcome)" null
}

# stopped_in_freezer SECONDS: when it gives up.
stopped_in_freezer() {
	printf '%s\n' '10.0 suspend_enter[3] begin' '10.0 freeze_processes[0] begin' \
		"$1 thaw_processes[0] begin" "$1 thaw_processes[0] end" "$1 freeze_processes[0] end"
}

test_the_freezer_is_aborted_at_once_or_fails_after_a_wait() {
	{ printf '%s\n' '8.0 activate: gone' '8.5 deactivate: gone' '9.0 activate: held' &&
		stopped_in_freezer 10.01; } | import_log
	expect_eq "$(attempts outcome,phase,cause,candidate)" 'aborted freeze_processes held true'
	stopped_in_freezer 30.0 | import_log
	expect_eq "$(attempts outcome,cause,candidate)" 'failed a task that would not freeze true'
}

test_an_attempt_without_an_end_is_over_when_the_next_begins() {
	{
		printf '%s\n' '1.0 suspend_enter[3] begin' '1.0 sync_filesystems[0] begin' \
			'1.1 activate: keys' '1.2 deactivate: keys' '2.0 suspend_enter[1] begin' \
			'2.0 sync_filesystems[0] begin' '2.1 sync_filesystems[0] end' '3.0 activate: later' \
			'4.0 suspend_enter[2] begin'
	} | import_log
	expect_eq "$(attempts state,outcome,phase,cause)" \
		'mem aborted sync_filesystems keys; s2idle failed suspend_enter null; standby null suspend_enter null'
}

test_results_that_the_kernel_ignores_are_no_failure() {
	{
		going_down 10 3 | sed '/prepare/a 10.04 end: pci a, err=-11\n10.05 end: pci b, err=1'
		printf '%s\n' '11.0 machine_suspend[3] begin' '11.001 machine_suspend[3] end' \
			'11.002 syscore_resume[0] end'
		coming_up 11 | sed '/dpm_resume/a 11.6 start: usb 1-1, parent: x, type [resume]\n11.7 end: usb 1-1, err=-71'
	} | import_log
	expect_eq "$(attempts outcome,error,slept_ns)" 'resumed null null'
	expect_eq "$(rows out.pwr suspend-devices device,phase,error | grep -o 'usb.*')" 'usb 1-1 dpm_resume -71'
}

test_hibernation_is_one_attempt() {
	printf '%s\n' '1.0 dpm_prepare[1] begin' '1.1 dpm_suspend[1] begin' '1.2 machine_suspend[4] begin' \
		'1.3 machine_suspend[4] end' '1.4 dpm_resume[64] begin' '1.5 thaw_processes[0] end' | import_log
	expect_eq "$(attempts state,outcome)" 'disk resumed'
}

test_a_fix_shows_in_diff_and_a_gate_sees_a_new_abort() {
	three_attempts | import_log bad.pwr
	three_attempts | sed -n '1,/^15.9/p' | import_log good.pwr
	run pwrread diff bad.pwr good.pwr
	expect_stdout 'Aborted or failed suspends fell from 2 to 0'
	run pwrread diff good.pwr bad.pwr --fail-if 'failed_suspends>+0%'
	expect_status 1
	pwrread diff bad.pwr good.pwr --view suspends --format json >diff.json
	expect_json diff.json '[.rows[] | select(.measure == "count") | [.outcome, .base, .new]] | sort ==
		[["aborted", 1, 0], ["failed", 1, 0], ["resumed", 1, 1]]'
}

test_a_result_without_the_events_says_why() {
	echo '1.0 tracing_mark_write: hello' | import_log
	expect_eq "$(metric out.pwr suspends)" null
	run pwrread report out.pwr --view suspends
	expect_stdout 'no power:suspend_resume events'
	run pwrread report "$ROOT/tests/cli/data/version1.pwr" --view suspends
	expect_stdout 'an older pwrread or module'
	{ going_down 10 3 && coming_up 10; } | import_log
	run pwrread report out.pwr --view suspend-devices
	expect_stdout 'power:device_pm_callback'
}

test_real_logs_give_their_phases_and_slowest_devices() {
	local recordings=${PWRTRACE_RECORDINGS:-$ROOT/../shared/recordings} log

	[ -d "$recordings" ] || skip "no recordings in $recordings (set PWRTRACE_RECORDINGS)"
	for log in pmgraph_mem.txt pmgraph_freeze.txt; do
		pwrread import "$recordings/$log" -o out.pwr
		expect_eq "$(view out.pwr suspend-devices | jq -c '[.rows[:3][] | [.device, .phase, .longest_ns]]')" \
			"$(jq -c --arg log $log '[.. | .[$log]? // empty | .slowest_callbacks[] |
				[.driver + " " + .device, .phase, .time_ns]]' "$recordings/expected.json")"
		expect_eq "$(view out.pwr suspend-phases | jq -c '[.rows[] | [.phase, .time_ns]] | sort')" \
			"$(jq -c --arg log $log '[.[$log].phases[] | select(.phase | test("^(CPU|acpi)_") | not) |
				[(.phase | split("[")[0]), .time_ns]] | sort' "$recordings/expected.json")"
	done
	expect_eq "$(attempts state,outcome,slept_ns,slowest_device,slowest_ns)" \
		's2idle resumed 9993805000 sd 0:0:0:0 839765000'
}

test_a_phase_that_runs_twice_adds_up() {
	three_attempts | import_log
	view out.pwr suspend-phases >phases.json
	expect_eq "$(jq -c '.rows[] | select(.phase == "machine_suspend") | [.time_ns, .count]' phases.json)" \
		'[3000000000,2]'
	expect_eq "$(jq '[.rows[] | select(.phase == "dpm_resume")] | length' phases.json)" 0 \
		'rows for a phase that never ends'
}
