# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

# queued FUNCTION QUEUED_BY CONTEXT SOURCE
queued() {
	local row=".function == \"$1\""

	equal "$1" "$(values queued_by "$row") $(values context "$row") $(values source "$row") $(
		total count "$row")" "${*:2} 20"
}

open_view busy work
equal "the first row" "$(jq -r '.rows[0] | "\(.function) \(.module)"' view.json)" 'toil_busy toil'
near "its CPU time" "$(total cpu_time_ns '.function == "toil_busy"')" "$(cat busy-ns)" 10
queued toil_busy toil_submit thread sh
open_view busy tasks
equal "its worker's work" "$(largest cpu_time_ns work '.work != null')" toil_busy
open_view busy hotspots --group-by work
equal "the work with most samples" "$(largest samples work '.work != null')" toil_busy
pwrread report busy.pwr >summary
check expect_match summary '^BUSY  The work function toil_busy \[toil\] takes'
check expect_match watched.prom '^pwrtrace_work_cpu_ratio\{function="toil_busy",module="toil"\} 0\.0[3-9]'

open_view senders work
queued toil_for_thread toil_submit thread sh
queued toil_for_work toil_for_thread work toil_for_thread
queued toil_for_timer toil_fire timer toil_fire
queued toil_for_irq toil_interrupt irq irq_work
queued toil_in_kthread toil_send_all thread sh
[[ $KERNEL =~ -(5\.10|6\.1)(-|$) ]] || queued toil_in_softirq toil_send_all thread sh
equal "a driver's delayed work" "$(values source '.function == "bond_mii_monitor"')" '(its timer)'

# Work that was running as the capture began has no name. Attaching the tracepoints starts some.
open_view senders wakeups --from 0.005
# CPU 1 may happen to be awake for a few of the 20, here and below.
between "wake-ups for work" "$(total count '.object == "toil_for_thread" and .owner == "sh"')" 15 20
equal "rows that end at a worker" "$(count_rows \
	'.reason == "task" and ([.object, .owner] | any(tostring | startswith("kworker")))')" 0
if [[ $KERNEL =~ -(5\.10|6\.1)(-|$) ]]; then
	noted 'this kernel lacks the tracepoints csd_queue_cpu'
else
	between "IPIs" "$(total count '.reason == "ipi" and .object == "toil_remote" and .owner == "sh"')" 15 20
	between "by an irq_work" "$(total count '.reason == "ipi" and .object == "toil_interrupt"')" 15 40
	open_view senders culprits
	equal "IPIs outside their chain" "$(count_rows '.module == "toil" and .pid == null and .object != "toil_fire"')" 0
fi
open_view senders culprits
equal "workers among the culprits" "$(count_rows '.process | tostring | startswith("kworker")')" 0
