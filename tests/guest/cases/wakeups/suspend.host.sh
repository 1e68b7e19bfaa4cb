# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

mapfile -t at <uptimes
away=$(calculate "(${at[1]} - ${at[0]} + 0.02) * 1e9")
adds_up suspend
between "CPU 0 suspended" "$(total time_ns '.cpu == 0 and .state == "suspended"')" 1e9 "$away"
between "CPU 1 suspended" "$(total time_ns '.cpu == 1 and .state == "suspended"')" 1e9 "$away"

open_view suspend timers
timer_is '.owner == "resumed"' sleep clock_nanosleep resumed nanosleep_arm 50
timer_is '.owner == "drowsy"' sleep clock_nanosleep drowsy nanosleep_arm 10

# attempt_is CONDITION STATE OUTCOME CAUSE CANDIDATE
attempt_is() {
	equal "attempts, state, outcome, cause, candidate" \
		"$(count_rows "$1") $(values state "$1") $(values outcome "$1") $(
			values cause "$1") $(values candidate "$1")" "1 ${*:2}"
}

clock="$(cat clock) (rtc_cmos)"

open_view suspend suspends
equal "the suspend to RAM" "$(values state) $(values outcome) $(values candidate)" "mem resumed true"
matches "its cause" "$(values cause)" "$(cat clock) [(]rtc_cmos[)]"
between "its sleep" "$(total slept_ns)" 1e9 "$away"
between "its resuming" "$(total resuming_ns)" 1e6 "$away"

open_view serial suspends
if [ -e reports-irq ]; then
	attempt_is true s2idle resumed ttyS0 false
else
	attempt_is true s2idle resumed null null
fi
between "its sleep" "$(total slept_ns)" 1e8 "$(metric serial.pwr duration_ns)"
equal "the hardware's" "$(total hardware_sleep_ns)" 750000000
between "wake-ups inside it" "$(total wakeups)" 1 1e5
open_view serial suspend-devices
between "the slow device" \
	"$(total longest_ns '.device == "testsuspend testsuspend.0" and .phase == "dpm_suspend"')" \
	6e8 "$(metric serial.pwr duration_ns)"

open_view aborted suspends
equal "outcomes in order" "$(jq -r '[.rows[].outcome] | join(" ")' view.json)" "aborted failed aborted"
attempt_is '.candidate == false and .error == null' s2idle aborted "$clock" false
attempt_is '.error == -5' s2idle failed "testsuspend testsuspend.0" false
attempt_is '.candidate' s2idle aborted testsuspend.0 true
equal "failed suspends" "$(metric aborted.pwr failed_suspends)" 3
matches "the verdict" "$(pwrread report aborted.pwr | sed -n '/^SUSPEND/,+1p' | tr -s ' \n' ' ')" \
	"SUSPEND At [0-9.]+ s, a suspend to s2idle was aborted in [a-z_]+. The cause was the wakeup source $(cat clock)"

check expect_match metrics.prom '^pwrtrace_suspends_total\{outcome="aborted"\} 1$'
check expect_match metrics.prom '^pwrtrace_last_suspend_timestamp_seconds\{outcome="aborted",cause="testsuspend.0",'
open_view watched suspends
attempt_is true s2idle aborted testsuspend.0 true
