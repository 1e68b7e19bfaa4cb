#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Counts the instructions of each probe of a default capture, on average and at worst, over timers
# of every kind. The worst is a first sight: it unwinds, looks names up and copies a user stack.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

make_scratch
cat >"$scratch/probes.sh" <<'END'
events=cpu_idle,tick_stop,sched_switch,sched_waking,sched_process_fork,task_rename
events=$events,local_timer_entry,local_timer_exit,irq_handler_entry,irq_handler_exit
events=$events,softirq_entry,softirq_exit,timer_init
for timer in timer hrtimer; do
	events=$events,${timer}_start,${timer}_cancel,${timer}_expire_entry,${timer}_expire_exit
done
cat >timers <<'TIMERS'
for kind in periodic soft wheel work churn wheelchurn msleeper; do
	echo "$kind 4000 0" >/proc/culprit
done
for kind in nanosleep epoll timerfd posix itimer; do
	culprit $kind 1000 300 >/dev/null
done
echo stop >/proc/culprit
# The serial port is a device that interrupts.
echo >/dev/ttyS0
TIMERS
load culprit
load pwrtrace

load stopwatch "events=$events"
sh -e timers
cp /proc/stopwatch /out/empty
unload stopwatch

load stopwatch "events=$events"
pwrread record -o result -- sh -ec '. ./timers; cp /proc/stopwatch /out/whole'
END
"$ROOT/scripts/guest-root.sh" x86-6.1 "$scratch/root"
cp "$("$ROOT/scripts/build-module.sh" x86-6.1 "$ROOT/tests/bench/modules")"/*.ko "$scratch/root/modules"
"$ROOT/scripts/guest.sh" --icount --root "$scratch/root" --out "$scratch" "$scratch/probes.sh"

printf '%-22s %8s %8s %8s\n' tracepoint calls mean worst
awk 'NR == FNR { if ($2) { calls += $2; total += $3 }; next }
     $2 { empty = total / calls; printf "%-22s %8d %8.0f %8.0f\n", $1, $2, $3 / $2 - empty, $4 - empty }' \
	"$scratch"/{empty,whole} | sort -k 4,4nr
