# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# host-root
# timeout: 240
#
# One workload, recorded by pwrtrace and by perf at once. The capture has it between two markers,
# next to which it switches perf on and off.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load testidle
load culprit

# An import knows that a state polls only if a CPU happens to be woken from it by another.
for cpu in 0 1; do
	echo 1 >"$CPUS/cpu$cpu/cpuidle/state0/disable"
done

cat >workload <<-'END'
	. /lib.sh
	. workloads.sh
	tell_perf() {
		echo "$1" >control
		read -r _ <answer
	}
	tell_perf enable
	echo begin >/sys/kernel/tracing/trace_marker
	start_timers 8000 periodic
	on_cpu1 culprit timerfd 3000 500 ticker &
	on_cpu1 culprit nanosleep 1000 1500 sleeper
	wait
	stop_timers
	echo end >/sys/kernel/tracing/trace_marker
	tell_perf disable
END
mkfifo control answer

start_reader /out/both.pwr
# The buffers hold it all, so that perf itself sleeps.
perf record -a -g --buildid-mmap -m 16M --no-bpf-event -o perf.data \
	--delay=-1 --control=fifo:control,answer \
	-e 'power:cpu_idle,sched:sched_switch,sched:sched_waking,sched:sched_wake_idle_without_ipi' \
	-e 'timer:hrtimer_start/call-graph=dwarf,stack-size=2048/' \
	-e 'timer:hrtimer_cancel,timer:hrtimer_expire_*,timer:timer_*,irq:irq_handler_*,irq:softirq_e*' \
	-e 'irq_vectors:local_timer_*,irq_vectors:reschedule_*,irq_vectors:call_function*' \
	-- sh -eu workload
stop_reader
cp perf.data /out
cat /proc/kallsyms >/out/kallsyms
