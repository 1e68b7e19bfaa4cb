# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

KERNEL_CULPRIT='.object == "periodic_fire"'
USER_CULPRIT='.owner == "poller"'

check expect_match summary.txt "^STORM +old.service: culprit timerfd .*\(pid $(cat poller.pid)\)"
check expect_match summary.txt 'periodic_fire'
check expect_match summary.txt 'Nothing lost'
open_view module wakeups
by_kernel=$(total count "$KERNEL_CULPRIT")
by_user=$(total count "$USER_CULPRIT")
open_view tracefs wakeups
near "wake-ups by the kernel's culprit" "$(total count "$KERNEL_CULPRIT")" "$by_kernel" 2
near "wake-ups by the user's culprit" "$(total count "$USER_CULPRIT")" "$by_user" 2
near "all wake-ups" "$(total count)" "$(metric module.pwr wakeups)" 2
equal "the reader's wake-ups under another reason" \
	"$(count_rows '.reason != "self" and (.owner == "pwrread" or .object == "pwrread")')" 0
few_are_unknown
noted 'no-module.*lacks user stacks'
adds_up tracefs
between "unknown time" "$(total_or_zero time_ns '.state == "unknown"')" 0 0

cp changes-counts kernel-counts
open_view changes timers
timer_is "$KERNEL_CULPRIT" hrtimer periodic_fire culprit periodic_arm "$(kernel_count periodic expiries)"
timer_is '.object == "work_fire"' work work_fire culprit work_arm "$(kernel_count work expiries)"
open_view changes timers --comm newcomer --group-by object,command,unit
equal "a new process" "$(values object), $(values command), $(values unit)" \
	"clock_nanosleep, culprit nanosleep 2000 1000000 newcomer, new.service"
adds_up changes
between "time offline" "$(total time_ns '.cpu == 1 and .state == "offline"')" 5e8 1.2e9

equal "the command's status" "$(metric command.pwr command_status)" 3
open_view killed wakeups
between "a killed capture's wake-ups, by name" "$(total count "$KERNEL_CULPRIT")" 100 1e6

between "lost records" "$(metric overload.pwr lost_records)" 1000 1e6
open_view overload wakeups
noted 'lower bound'
between "the reader's own wake-ups" "$(total count '.reason == "self"')" 1 1e4
adds_up overload
between "time that the loss hides" "$(total time_ns '.cpu == 1 and .state == "unknown"')" 5e8 1.1e9
