# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# host-root
# timeout: 240
#
# One workload, recorded by pwrtrace and by trace-cmd at once. Each has it between two markers.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load testidle
load culprit

# An import knows that a state polls only if a CPU happens to be woken from it by another.
for cpu in 0 1; do
	echo 1 >"$CPUS/cpu$cpu/cpuidle/state0/disable"
done

defer 'trace-cmd reset'
trace-cmd start -b 8192 -e power:cpu_idle -e irq -e irq_vectors -e timer -e workqueue \
	-e sched_switch -e sched_waking -e sched_wake_idle_without_ipi -e task -e cpuhp \
	-e 'timer:*_start' -R stacktrace
capture both 'start_timers 8000 periodic wheel work
	echo begin >/sys/kernel/tracing/trace_marker
	on_cpu1 culprit timerfd 3000 300 ticker &
	on_cpu1 culprit nanosleep 1000 1000 sleeper
	wait
	echo end >/sys/kernel/tracing/trace_marker
	stop_timers'
echo 0 >"$CPUS/cpu1/online"
sleep 1
echo 1 >"$CPUS/cpu1/online"
trace-cmd stop
cat /sys/kernel/tracing/trace >/out/tracefs.txt
trace-cmd extract -o /out/trace.dat
