# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# append: psi=0
# timeout: 3000
#
# On a quiet machine the metrics tell of a disabled state at the next update if a process was
# started to disable it, and otherwise within 16 minutes.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace
load testidle
set_value /proc/sys/vm/compaction_proactiveness 0
set_value /proc/sys/kernel/watchdog 0

DISABLE=/sys/devices/system/cpu/cpu1/cpuidle/state3/disable

# These two start no process, which the recorder would take for a reason to look.
pause() {
	# shellcheck disable=SC3045 # busybox has it.
	read -r -t "$1" _ <>nothing || true
}

read_disabled_states() {
	while read -r name value; do
		case $name in
		pwrtrace_blockers*disabled*) disabled=$value ;;
		esac
	done <quiet.prom
}

mkfifo nothing
start_watch quiet --metrics quiet.prom
# The first sight of a rare timer is such a reason too.
pause 1500
read_disabled_states
expect_eq "$disabled" 0 "disabled states at first"
echo 1 >$DISABLE
pause 960
read_disabled_states
expect_eq "$disabled" 1 "disabled states after 16 minutes"
sh -c "echo 0 >$DISABLE"
pause 240
read_disabled_states
expect_eq "$disabled" 0 "disabled states after a process has run"
stop_reader
