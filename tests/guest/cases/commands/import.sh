# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# host-root
# timeout: 240
#
# One workload, recorded by pwrtrace and by trace-cmd at once. Each has it between two markers.
# trace-cmd has some events a second time, in another buffer instance.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load testidle
load culprit

# An import knows that a state polls only if a CPU happens to be woken from it by another.
for cpu in 0 1; do
	echo 1 >"$CPUS/cpu$cpu/cpuidle/state0/disable"
done

defer 'trace-cmd reset -a -d -t'
trace-cmd start -b 8192 -e power:cpu_idle -e irq -e irq_vectors -e timer -e workqueue \
	-e sched_switch -e sched_waking -e sched_wake_idle_without_ipi -e task -e cpuhp \
	-e 'timer:*_start' -R stacktrace \
	-B copies -b 2048 -e power:cpu_idle -e 'timer:*_start' -e 'timer:*_expire_entry'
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
trace-cmd stop -B copies
trace-cmd extract -t -B copies -o /out/trace.dat

# A buffer that is too small wraps on the busy CPU.
trace-cmd reset
trace-cmd start -b 32 -e power:cpu_idle
on_cpu1 culprit nanosleep 1000 3000 sleeper
# Not by trace-cmd: while the host's files load, idle time races ahead and would lower the rate.
echo 0 >/sys/kernel/tracing/tracing_on
cat /sys/kernel/tracing/trace >/out/wrapped.txt
trace-cmd extract -o /out/wrapped.dat
