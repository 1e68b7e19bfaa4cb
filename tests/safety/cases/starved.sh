# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# timeout: 600
#
# Each allocation of a session's set-up, and of each call after it, fails in turn.

FAULTS=/sys/kernel/debug
[ -e $FAULTS/failslab ] || skip 'this kernel injects no faults'
start_kernel_storm
load pwrtrace

for kind in failslab fail_page_alloc fail_usercopy; do
	set_value $FAULTS/$kind/verbose 0
done
set_value $FAULTS/failslab/ignore-gfp-wait N
set_value $FAULTS/fail_page_alloc/ignore-gfp-wait N
set_value $FAULTS/fail_page_alloc/ignore-gfp-highmem N
set_value $FAULTS/fail_page_alloc/min-order 0

# The kernel logs a failed vmalloc with a stack. That alone is no fault, so the log is judged here.
set_value /proc/sys/kernel/printk 4
sessions starve

# Counters are made by the hotplug threads. One CPU's failing leaves the other's counting.
set_value $FAULTS/failslab/task-filter Y
set_value $FAULTS/failslab/times -1
set_value $FAULTS/failslab/probability 100
set_value "/proc/$(pidof cpuhp/1)/make-it-fail" 1
sessions brief stream
set_value "/proc/$(pidof cpuhp/0)/make-it-fail" 1
run sessions brief stream
expect_stderr 'start.*Cannot allocate memory'

dmesg -c >/out/dmesg
grep -v 'Call ' /faults.regex >faults.regex
if grep -E -A 40 -f faults.regex /out/dmesg; then
	fail 'the kernel complained'
fi
