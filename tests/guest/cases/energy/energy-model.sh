# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# append: tsc=unstable
# alone
#
# Frequencies, the Energy Model, hardware residency, and a meter through a suspend. A CPU's Energy
# Model cannot be removed again, hence the boot of its own. Changes of frequency would make the kernel
# give up the TSC, and an emulated CPU can lose its timer in that switch, so it boots without.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load testfreq energy_model=1
load testcstate

POLICY=$CPUS/cpu1/cpufreq
echo performance >"$CPUS/cpu0/cpufreq/scaling_governor"
echo performance >"$POLICY/scaling_governor"
echo 2000000 >"$POLICY/scaling_max_freq"
taskset 2 culprit spin 1000 100000 busy &
spinner=$!
# Between its first and last change, the kernel's count and the trace cover the same time.
capture stepped "sleep 0.3; cat $POLICY/stats/time_in_state >/out/steps.before
	echo 1000000 >$POLICY/scaling_max_freq; sleep 1.5
	echo 3000000 >$POLICY/scaling_max_freq; sleep 1
	echo 2000000 >$POLICY/scaling_max_freq; sleep 0.3
	cat $POLICY/stats/time_in_state >/out/steps.after"
kill "$spinner"
unload testfreq

load testmeter busy_mw=0 wakeup_uj=0
# The shared folder's driver does not survive a suspend.
umount /share
unload 9pnet_virtio
defer 'modprobe 9pnet_virtio; mount -t 9p -o trans=virtio,version=9p2000.L share /share'
capture suspend 'sleep 1; echo +4 >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state; sleep 1' --meter-period 0.25
