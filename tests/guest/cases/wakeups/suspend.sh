# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1 x86-6.12
# alone
# timeout: 300
#
# A capture lasts through a suspend to RAM, and accounts for it. Each attempt has its outcome and cause.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load testidle

# The shared folder's driver does not survive a suspend.
umount /share
unload 9pnet_virtio
defer 'modprobe 9pnet_virtio; mount -t 9p -o trans=virtio,version=9p2000.L share /share'

# The reader is thawed with everything else, and needs its turn before it hears CPU 1 again.
capture suspend 'on_cpu1 culprit nanosleep 5000 10 drowsy
	uptime_s >/out/uptimes
	echo +5 >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
	uptime_s >>/out/uptimes
	sleep 0.5
	on_cpu1 culprit nanosleep 5000 50 resumed'

load testsuspend
export DEVICE=/sys/module/testsuspend/parameters
set_value /sys/class/tty/ttyS0/power/wakeup enabled
[ ! -e /sys/power/pm_wakeup_irq ] || : >/out/reports-irq

# No emulated machine times its hardware's sleep, so these files stand in for a platform's driver.
mkdir stats
echo 60000000 >stats/max_hw_sleep
echo 750000 >stats/last_hw_sleep
mount --bind stats /sys/power/suspend_stats
echo 1500 >$DEVICE/serial_ms
echo 600 >$DEVICE/slow_ms
capture serial 'echo freeze >/sys/power/state'
umount /sys/power/suspend_stats
echo 0 >$DEVICE/slow_ms

# A program that suspends safely first hands back the count of wake-up events. The clock's alarm
# then comes before the attempt, and aborts it. A device's refusal and its wake-up follow at once.
# shellcheck disable=SC2016 # The inner shell expands these.
capture aborted 'read -r count </sys/power/wakeup_count
	echo "$count" >/sys/power/wakeup_count
	echo +2 >/sys/class/rtc/rtc0/wakealarm
	sleep 2.5
	if echo freeze >/sys/power/state; then fail "the alarm aborted nothing"; fi
	echo -5 >$DEVICE/error
	if echo freeze >/sys/power/state; then fail "the refusal changed nothing"; fi
	echo 0 >$DEVICE/error
	echo 1 >$DEVICE/wakes
	if echo freeze >/sys/power/state; then fail "the wake-up aborted nothing"; fi'
basename "$(readlink /sys/class/rtc/rtc0/device)" >/out/clock

# Under the safety suite's storm, a slow kernel would leave the recorder's child no time to save.
killall -q culprit || true
pwrread watch --dir snapshots --before 120 --storm-callback 100 --metrics /out/metrics.prom &
reader=$!
wait_until [ -e /out/metrics.prom ]
if echo freeze >/sys/power/state; then fail "the wake-up aborted nothing"; fi
wait_until grep -q last_suspend /out/metrics.prom
kill -USR1 $reader
wait_until sh -c 'ls snapshots/*.pwr >/dev/null 2>&1'
stop_reader
for snapshot in snapshots/*.pwr; do cp "$snapshot" /out/watched.pwr; done
