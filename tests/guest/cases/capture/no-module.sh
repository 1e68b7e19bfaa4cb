# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# icount
# cpus: 2
# alone
# timeout: 900
#
# Under lockdown and with no module, --no-module finds what the module finds. It follows processes,
# modules and CPUs, accounts for loss, cleans up, and leaves other tracers alone.
#
# At 4 ns an instruction, as under plain virtual time, tracing alone would merge over 2% of the wake-ups.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
TRACING=/sys/kernel/tracing
CGROUPS=/sys/fs/cgroup
mount -t securityfs securityfs /sys/kernel/security
mount -t cgroup2 none $CGROUPS
mkdir $CGROUPS/old.service $CGROUPS/new.service
load testidle

# Whether a poll times out just before a timer, or is ended by it, depends on the tracer's own cost.
for cpu in 0 1; do
	echo 1 >"$CPUS/cpu$cpu/cpuidle/state0/disable"
done

# start_in UNIT COMMAND...: in the background, as $!.
start_in() {
	(
		echo 0 >"$CGROUPS/$1/cgroup.procs"
		shift
		exec taskset 2 "$@"
	) &
}

# start_tracing FILE [OPTION...]: as start_reader. The file appears once the capture runs.
start_tracing() {
	pwrread record --no-module -o "$@" &
	reader=$!
	wait_until test -e "$1"
}

instances() {
	(cd $TRACING/instances && echo *)
}

# What another tracer would notice.
other_tracers() {
	(cd $TRACING && grep . tracing_on trace_clock buffer_size_kb set_event trace_options \
		instances/pwrtrace-mine/set_event)
}

mkdir $TRACING/instances/pwrtrace-mine
echo 1 >$TRACING/instances/pwrtrace-mine/events/task/task_rename/enable
echo 0 >$TRACING/tracing_on
echo 1 >$TRACING/options/stacktrace
other_tracers >before

echo 0 >"$CPUS/cpu1/online"
start_tracing /out/changes.pwr
echo 1 >"$CPUS/cpu1/online"
other_tracers | diff before - || fail "the capture changed another tracer's settings"
load culprit
start_timers 4000 periodic work
start_in new.service culprit nanosleep 2000 1000000 newcomer
newcomer=$!
sleep 1
stop_timers
echo 0 >"$CPUS/cpu1/online"
sleep 0.5
echo 1 >"$CPUS/cpu1/online"
stop_reader
kill $newcomer
cp /out/kernel-counts /out/changes-counts

start_in old.service culprit timerfd 1700 1000000 poller
echo $! >/out/poller.pid
# On the other CPU. Tracefs keeps a CPU awake for longer, and a timer that is due then wakes nothing.
echo 'periodic 2900 0' >/proc/culprit
load pwrtrace
pwrread record -d 3 -o /out/module.pwr
unload pwrtrace

echo integrity >/sys/kernel/security/lockdown
set_value /proc/sys/kernel/kptr_restrict 1
if insmod /modules/pwrtrace.ko; then fail "lockdown let the module in"; fi
expect_error 'not loaded.*--no-module' pwrread -d 1
run pwrread doctor --format json
expect_stdout "capture now with 'pwrread --no-module'"
pwrread --no-module -d 3 -o /out/tracefs.pwr | tee /out/summary.txt
expect_eq "$(instances)" pwrtrace-mine "instances after a capture"

# A capture beside a live one spares it; the one after a killed one clears that away.
start_tracing /out/killed.pwr
pwrread record --no-module -o /out/command.pwr -- sh -c 'sleep 1.2; exit 3'
expect_eq "$(instances)" "pwrtrace-$reader pwrtrace-mine" "instances beside a live capture"
kill -KILL $reader
wait $reader || true
wait_until grep -qx 0 "$TRACING/instances/pwrtrace-$reader/tracing_on"
run pwrread record --no-module --max-size 100K -o /out/full.pwr
expect_status 0
expect_stderr "removed .*/pwrtrace-$reader,"
expect_stderr 'reached --max-size'

start_tracing /out/overload.pwr --buffer 64K
sleep 0.3
kill -STOP $reader
sleep 1
kill -CONT $reader
sleep 0.3
stop_reader

expect_error 'quarter of' pwrread --no-module --buffer 1G
expect_error 'needs root' as_user pwrread --no-module
echo 2 >/proc/sys/kernel/kptr_restrict
expect_error 'sysctl kernel.kptr_restrict=1' pwrread --no-module
expect_eq "$(instances)" pwrtrace-mine "instances at the end"
other_tracers | diff before - || fail "another tracer's settings have changed"
stop_timers
