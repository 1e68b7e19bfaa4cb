# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# What the scripts that look for pollers on a crowded server share inside a guest.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh

# set_slots TIMERS THREADS: the sizes of the module's tables in later captures.
set_slots() {
	echo "$1" >/sys/module/pwrtrace/parameters/timer_slots
	echo "$2" >/sys/module/pwrtrace/parameters/thread_slots
}

await_server() {
	until [ -e "$1" ]; do
		kill -0 "$server" || fail "the server has ended"
		sleep 0.1
	done
	rm "$1"
}

# start_server SLEEPERS WAKERS TIMERFDS POSIX-TIMERS: as $server.
start_server() {
	set_value /proc/sys/fs/file-max 1000000
	# shellcheck disable=SC3045 # busybox has these. The pollers share the limit on signals.
	ulimit -n 1000000 && ulimit -i 1000000
	taskset 2 crowd server "$@" &
	server=$!
	await_server ready
}

# poll_in_server USR1|USR2: a new thread sleeps, or reads a timerfd, 2,000 times.
poll_in_server() {
	kill "-$1" "$server"
	await_server polled
}

# poll_beside_server NAME: three other programs poll, and leave their own counts in /out/NAME.counts.
poll_beside_server() {
	for kind in nanosleep timerfd posix; do
		on_cpu1 culprit $kind 1000 2000
	done >"/out/$1.counts"
}
