# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# virtual-time
#
# Timers armed before the capture are still named. So is one whose module comes and goes inside
# it, even when another module then takes its addresses.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace

capture visit 'taskset 2 insmod /modules/visitor.ko
	sleep 0.5
	unload visitor
	sleep 0.1
	load culprit
	start_timers 4000 periodic
	sleep 0.5
	stop_timers'
dmesg | sed -n 's/.*visitor: .* expiries //p' >/out/visitor-count

start_timers 8000 periodic wheel
# These two repeat, so that they are pending however long the reader takes to start.
start_timers 3000000 work
taskset 2 culprit nanosleep 3000000 1000 early &
sleep 0.1
capture before 'sleep 3.5'
