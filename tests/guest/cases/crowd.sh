# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# virtual-time
#
# More short-lived processes than the site table holds: no expiry is lost or given a wrong name,
# and the notes say what was merged.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load culprit
capture crowd 'start_timers 5000 periodic
	on_cpu1 culprit forks 100 5000 brief
	stop_timers'
