# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

open_view handover timers
for name in tic tac ping pong; do
	row=".object == \"${name}_fire\""
	equal "$name's arms and expiries" "$(total arms "$row") $(total expiries "$row")" '47 47'
done
timer_is '.object == "link_poll"' work link_poll handover link_open 20
timer_is '.object == "kthread_link_poll"' work kthread_link_poll handover kthread_link_open 10

open_view handover wakeups --cpu 1
# CPU 1 may happen to be awake for a few of the 50.
between "by the interrupt" "$(total count '.reason == "irq" and .object == "(untraced interrupt)"')" 45 50
# kthreadd makes k-woken, and the thread itself starts and stops it.
between "by the thread under it" \
	"$(total_or_zero count '.reason == "task" and .object == "k-woken" and .owner != "kthreadd"')" 0 2
