# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.12 arm64-6.1
# virtual-time
#
# The kernel's function tracer shows what the module calls: no search of a module's symbols with
# interrupts masked, and a grace period between a session's last irq_work and its memory's release.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
mkdir tracing
mount -t tracefs tracefs tracing
defer "umount $PWD/tracing"
[ -e tracing/set_ftrace_filter ] || skip 'the kernel has no function tracer'
load pwrtrace
load culprit

functions='module_address_lookup|sprint_symbol_no_offset|synchronize_rcu(_tasks)?|free_percpu'
# By line number, since each name would cost a search of all functions.
grep -nxE "$functions" tracing/available_filter_functions | cut -d: -f1 >tracing/set_ftrace_filter
defer ": >$PWD/tracing/set_ftrace_filter"
set_value "$PWD/tracing/current_tracer" function
set_value "$PWD/tracing/tracing_on" 1

# calls FILE: takes the calls so far. Printing them looks symbols up too.
calls() {
	echo 0 >tracing/tracing_on
	grep -v '^#' tracing/trace >"$1"
	: >tracing/trace
	echo 1 >tracing/tracing_on
}

capture calls 'start_timers 2000 periodic; insmod /modules/visitor.ko; sleep 0.1; rmmod visitor; stop_timers'
calls captured
view /out/calls.pwr timers >timers.json
expect_json timers.json 'any(.rows[]; .object == "visitor_fire" and .expiries > 0)'

masked='\] [dD]....? .*: '
expect_match captured "${masked}sprint_symbol_no_offset <-pwr_built_in_name"
expect_match captured 'pwrread.*: module_address_lookup'
expect_no_match captured "${masked}module_address_lookup"

# irq_work_sync() cannot be traced, so the grace period is known by their common caller.
grep -oE 'synchronize_rcu <-pwr_emit_sync|free_percpu <-pwr_' captured | cut -d' ' -f1 | uniq | xargs >order
expect_eq "$(cat order)" 'synchronize_rcu free_percpu' "the end of the session"

unload pwrtrace
calls unloaded
case $(uname -v) in
*PREEMPT_RT*) expect_match unloaded 'rmmod.*: synchronize_rcu_tasks' ;;
esac
