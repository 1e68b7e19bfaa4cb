# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# virtual-time
#
# By the kernel's own counters, a capture wakes an idle machine at most once a second. What it
# does cause is labelled self.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load testidle
load culprit

# Let the work that follows loading die down.
sleep 10
count_idle untraced sleep 30
cp /proc/stat /out/stat.before
capture idle 'sleep 2; count_idle traced sleep 30; cp /proc/stat /out/stat'

# A small buffer under a storm makes the reader wake its own, otherwise idle, CPU.
capture drained 'start_timers 500 periodic; sleep 2; stop_timers' --buffer 64K
