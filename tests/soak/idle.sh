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

# An untraced guest's wake-ups vary by 0.15 a second from one ten minutes to the next.
SPAN=7200

# These two drift in and out of sharing wake-ups with other timers, which would drown ours.
set_value /proc/sys/vm/compaction_proactiveness 0
set_value /proc/sys/kernel/watchdog 0

wakeups() {
	count_idle idle sleep "$1"
	paste /out/idle.before /out/idle.after | awk '{ rise += $7 - $3 } END { print rise }'
}

series() {
	awk -v name="^pwrtrace_$1" '$1 ~ name { sum += $NF } END { print sum }' /out/quiet.prom
}

# Let the work that follows loading die down.
sleep 10
before=$(wakeups $((SPAN / 2)))
start_watch quiet --metrics /out/quiet.prom
sleep 5
traced=$(wakeups $SPAN)
stop_reader
sleep 10
after=$(wakeups $((SPAN / 2)))
echo "$traced wake-ups in $SPAN s; untraced, $before in half as long before and $after after"
expect_between "$traced" 1 $((before + after + SPAN / 5)) "wake-ups"
expect_eq "$(count_results)" 0 "results"
expect_between "$(series wakeups_total)" "$traced" $((traced + 500)) "wake-ups in the metrics"
expect_near "$(series idle_seconds_total)" $((2 * (SPAN + 5))) 2 "seconds asleep in the metrics"

# The first is too slight to fill a lane, so it is found at the next look.
start_watch patterns --before 2 --calm 3
for storm in '20000 slow' '64000 many' '10000 churn'; do
	# shellcheck disable=SC2086 # Two words.
	start_timers $storm
	sleep 1.5
	stop_timers
	sleep 245
done
stop_reader

cat /out/patterns.log
expect_eq "$(count_results)" 3 "results"
for armer in slow_arm many_arm churn_arm; do
	expect_match /out/patterns.log "Armed by $armer.*Saved"
done
