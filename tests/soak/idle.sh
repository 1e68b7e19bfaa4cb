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

# Any wake-up may start psi_avgs_work, which then runs on for a time that drifts from hour to hour.
# Traced and untraced spans alternate, so that the drift falls on both.
SPAN=1200
ROUNDS=12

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

untraced=0
traced=0
for _ in $(seq $ROUNDS); do
	# Let the work that follows loading or stopping die down.
	sleep 10
	untraced=$((untraced + $(wakeups $SPAN)))
	start_watch quiet --metrics /out/quiet.prom
	sleep 5
	count=$(wakeups $SPAN)
	stop_reader
	traced=$((traced + count))
	expect_eq "$(count_results)" 0 "results"
	expect_between "$(series wakeups_total)" "$count" $((count + 500)) "wake-ups in the metrics"
	expect_near "$(series idle_seconds_total)" $((2 * (SPAN + 5))) 2 "seconds asleep in the metrics"
done
echo "$traced wake-ups in $((ROUNDS * SPAN)) s; $untraced untraced"
expect_between "$traced" 1 $((untraced + ROUNDS * SPAN / 5)) "wake-ups"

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
