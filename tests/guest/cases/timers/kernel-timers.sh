# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# virtual-time
#
# Every kind of kernel timer gets the right names and exact counts, all running at once.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load culprit
capture timers 'start_timers 8000 periodic soft oneshot wheel deferrable work left old push hrpush \
		churn wheelchurn msleeper usleeper timeout paths
	start_timers 200000 many
	sleep 1.5
	stop_timers'
