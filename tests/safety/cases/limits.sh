# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# append: slub_debug=FZP
# timeout: 900
#
# Latency requests, their holders, devices and a CPU come and go while captures and doctor read
# them. Each holder has a limit of its own, so that the host can check every name.

QOS=/sys/module/testqos/parameters
load pwrtrace

# repeat COMMAND...: in the background, until the case has finished.
repeat() {
	while [ ! -e finished ]; do
		"$@"
		sleep 0.5
	done &
	repeaters="${repeaters:-} $!"
}

# hold_briefly NAME ARGUMENT...
hold_briefly() {
	[ -e "$1" ] || { cp /bin/hold "$1" && mkfifo "$1.said"; }
	program=$1
	shift
	"./$program" "$@" >"$program.said" &
	# On the debug kernel, starting it can take longer than it is to hold.
	read -r _ <"$program.said"
	sleep 0.3
	kill $!
	wait $! 2>/dev/null || true
}

visit_with_driver() {
	load testqos
	for _ in 1 2 3; do
		echo 21 >$QOS/in_variable
		echo 22 >$QOS/in_device
		echo 23 >$QOS/unlinked
		echo 5 >$QOS/use
		echo 5 >$QOS/use_later
		sleep 0.2
		echo testqos.0 >/sys/bus/platform/drivers/testqos/unbind
		echo testqos.0 >/sys/bus/platform/drivers/testqos/bind
	done
	unload testqos
}

limit_cpu() {
	echo 31 >/sys/devices/system/cpu/cpu1/power/pm_qos_resume_latency_us
	disturb
	echo 0 >/sys/devices/system/cpu/cpu1/power/pm_qos_resume_latency_us
	sleep 3
}

ask_doctor() {
	pwrread doctor >/dev/null
	sleep 3
}

repeat hold_briefly first limit 11
repeat hold_briefly second limit 12
repeat hold_briefly bystander open
repeat visit_with_driver
repeat limit_cpu
repeat ask_doctor
# Or the repeaters would leave the reader little time to finish its results.
renice -n -15 -p $$
for round in 1 2 3; do
	echo "round $round" >/dev/console
	pwrread record -d 15 -o "/out/$round.pwr"
done
: >finished
for repeater in $repeaters; do
	wait "$repeater"
done
wait_until rmmod pwrtrace 2>/dev/null
