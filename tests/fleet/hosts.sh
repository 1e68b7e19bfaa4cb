# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# One machine of the fleet: the common culprit, and on x86-6.12 a worse one of its own.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace
load testidle
load culprit

start_watch results --metrics /out/pwrtrace.prom
start_timers 1000 periodic
if [ "$KERNEL" = x86-6.12 ]; then
	on_cpu1 culprit timerfd 500 4000 "$(printf 'a"b\\c\n\377')" >/dev/null
else
	sleep 2
fi
stop_timers
stop_reader
