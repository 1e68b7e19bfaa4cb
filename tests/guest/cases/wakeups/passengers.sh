# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# virtual-time
#
# Only what ended the sleep is charged: not a deferrable timer, nor one that rode on its slack,
# nor the IPI that carried a wake-up from another CPU.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load testidle
load culprit

# A deferrable timer waits for a tick, which the short sleeps bring.
capture riders 'start_timers 10000 front
	start_timers 20000 passenger deferrable
	sleep 1
	on_cpu1 culprit nanosleep 300 20 restless
	sleep 1
	stop_timers'
capture remote 'culprit pipe 5000 200 waker'
