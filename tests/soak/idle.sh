# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# By the kernel's own counters, the flight recorder hardly wakes an idle machine, and saves nothing.
# Yet it finds each pattern of storm between two looks.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace
load testidle
load culprit

SPAN=600

# These two drift in and out of sharing wake-ups with other timers, which would drown ours.
set_value /proc/sys/vm/compaction_proactiveness 0
set_value /proc/sys/kernel/watchdog 0

wakeups() {
	count_idle idle sleep $SPAN
	paste /out/idle.before /out/idle.after | awk '{ rise += $7 - $3 } END { print rise }'
}

# stays_quiet NAME [OPTION...]: against the quieter of the untraced spans on either side.
stays_quiet() {
	before=$untraced
	start_watch "$@"
	sleep 5
	traced=$(wakeups)
	stop_reader
	sleep 10
	untraced=$(wakeups)
	echo "$1: $traced wake-ups in $SPAN s; untraced, $before before and $untraced after"
	expect_between "$traced" 1 $(((before < untraced ? before : untraced) + SPAN / 5)) "wake-ups"
	expect_eq "$(count_results)" 0 "results"
}

series() {
	awk -v name="^pwrtrace_$1" '$1 ~ name { sum += $NF } END { print sum }' /out/quiet.prom
}

# Let the work that follows loading die down.
sleep 10
untraced=$(wakeups)
stays_quiet plain
stays_quiet metrics --metrics /out/quiet.prom
expect_between "$(series wakeups_total)" "$traced" $((traced + 500)) "wake-ups in the metrics"
expect_near "$(series idle_seconds_total)" $((2 * (SPAN + 5))) 2 "seconds asleep in the metrics"

# The first is too slight to fill a lane, so it is found at the next look.
start_watch patterns --before 2 --calm 3
for storm in '20000 slow' '64000 many' '10000 churn'; do
	# shellcheck disable=SC2086 # Two words.
	start_timers $storm
	sleep 1.5
	stop_timers
	sleep 65
done
stop_reader

cat /out/patterns.log
expect_eq "$(count_results)" 3 "results"
for armer in slow_arm many_arm churn_arm; do
	expect_match /out/patterns.log "Armed by $armer.*Saved"
done
