# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

check expect_match summary.txt '^STORM .* sleeper \(pid [0-9]+\) sleeps for 1\.[0-9]+ ms in nanosleep_arm'
# At HZ=1000, the tick that the sleeper keeps running wakes the CPU as often as the sleeper does.
rivals=true
[[ $KERNEL != *-clang ]] || rivals='.reason != "tick"'
for result in default driver; do
	equal "lost records" "$(metric $result.pwr lost_records)" 0
	open_view $result wakeups
	equal "top cause" \
		"$(largest count reason "$rivals") $(largest count object "$rivals") $(largest count owner "$rivals")" \
		"user-timer clock_nanosleep sleeper"
	near "its wake-ups" "$(largest count count "$rivals")" 2000 10
	few_are_unknown
	equal "causes, against the summary" "$(total count)" "$(metric $result.pwr wakeups)"

	open_view $result wakeups --group-by cpu --comm sleeper --reason user-timer
	equal "CPUs that it woke" "$(values cpu '.count > 0')" 1

	open_view $result tasks
	near "the thread's wake-ups" "$(total wakeups '.comm == "sleeper"')" 2000 10
	between "its CPU time" "$(total cpu_time_ns '.comm == "sleeper"')" 1e6 1e9

	open_view $result utilization
	near "time at any load" "$(total time_ns)" "$(metric $result.pwr duration_ns)" 2
	equal "most of the time, busy CPUs" "$(largest time_ns busy_cpus)" 0
	adds_up $result
done
