# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# What the cases share inside a guest. Culprits run on CPU 1; the case and the reader stay on CPU 0.

CPUS=/sys/devices/system/cpu
taskset -p 1 $$ >/dev/null

# capture NAME SHELL-TEXT [OPTION...]: records /out/NAME.pwr while the text runs.
capture() {
	capture_file=/out/$1.pwr
	capture_text=$2
	shift 2
	rm -f captured
	pwrread record -o "$capture_file" "$@" -- \
		sh -euc ". /lib.sh; . workloads.sh; $capture_text; : >captured"
	[ -e captured ] || fail "the workload of $capture_file failed"
}

on_cpu1() {
	taskset 2 "$@"
}

# start_timers PERIOD_US NAME...: kernel culprits.
start_timers() {
	timer_period=$1
	shift
	for timer_name; do
		echo "$timer_name $timer_period 1" >/proc/culprit
	done
}

stop_timers() {
	echo stop >/proc/culprit
	cat /proc/culprit >/out/kernel-counts
}

# A session is running once a reader has mapped its buffers.
is_capturing() {
	grep -qs /dev/pwrtrace "/proc/$1/maps"
}

# start_reader FILE [OPTION...]: records in the background, as $reader, until it is signalled.
start_reader() {
	pwrread record -o "$@" &
	reader=$!
	wait_until is_capturing "$reader"
}

stop_reader() {
	kill -TERM "$reader"
	wait "$reader" || fail "the reader ended with status $?"
}

uptime_s() {
	read -r seconds _ </proc/uptime
	echo "$seconds"
}

# Prints the kernel's own "CPU STATE ENTRIES MICROSECONDS" for each sleep state.
idle_counters() {
	for state in "$CPUS"/cpu[0-9]*/cpuidle/state*; do
		cpu=${state#"$CPUS"/cpu}
		read -r state_name <"$state/name"
		read -r entries <"$state/usage"
		read -r microseconds <"$state/time"
		echo "${cpu%%/*} $state_name $entries $microseconds"
	done
}

# count_idle NAME COMMAND...: leaves the counters in /out/NAME.before and /out/NAME.after.
count_idle() {
	counters=/out/$1
	shift
	idle_counters >"$counters.before"
	"$@"
	idle_counters >"$counters.after"
}
