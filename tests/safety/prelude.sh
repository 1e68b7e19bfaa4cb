# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# Runs before each case: a timer storm on every CPU, and a PMU, so that every capture takes NMIs.

load testpmu
# As orphans, so that a case's `wait` does not wait for them.
(
	culprit nanosleep 2000 100000000 storm-sleep &
	culprit timerfd 3000 100000000 storm-timerfd &
) >/dev/null

# The kernel's side of the storm, for the cases that leave the culprit module free.
start_kernel_storm() {
	load culprit
	for storm in 'periodic 2000 1' 'soft 5000 0' 'wheel 4000 1' 'work 8000 0' 'churn 50000 1'; do
		echo "$storm" >/proc/culprit
	done
}

# burst ROUNDS
burst() {
	taskset 2 sh -c "echo $1 >/sys/module/burst/parameters/rounds"
}

# What else may happen to a machine during a capture.
disturb() {
	load visitor
	echo 0 >/sys/devices/system/cpu/cpu1/online
	echo 'a marker' >/sys/kernel/tracing/trace_marker
	echo 1 >/sys/devices/system/cpu/cpu1/online
	unload visitor
}
