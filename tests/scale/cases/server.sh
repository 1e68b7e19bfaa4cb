# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1 x86-6.12
# virtual-time
# host-root
# qemu: -m 4G
# timeout: 1500
#
# A server has 22,000 threads and 522,000 pending timers. Pollers that come late are named, with
# exact counts, by readers that started before that crowd and by those that start after it.

# shellcheck source=tests/guest/programs/serving.sh
. serving.sh
load pwrtrace

# cost WHAT PID
cost() {
	echo "$1 at $(uptime_s) s: $(awk '{ print ($14 + $15 + $16 + $17) / 100 }' "/proc/$2/stat") CPU s," \
		"$(awk '/^RssAnon/ { print $2 }' "/proc/$2/status") KiB"
}

# find_pollers NAME: with $watcher and $reader running. It first lets each thread wake that does.
find_pollers() {
	cost "$1: watch" "$watcher"
	cost "$1: record" "$reader"
	sleep 21
	cost "$1: watch" "$watcher"
	poll_in_server USR1
	poll_beside_server "$1"
	cost "$1: record" "$reader"
	stop_reader
	echo "$1: finished at $(uptime_s) s"
	reader=$watcher
	stop_reader
	cat "/out/watch-$1.log"
}

start_readers() {
	start_watch "watch-$1" --metrics "/out/$1.prom"
	watcher=$reader
	start_reader "/out/$1.pwr"
}

start_readers during
start_server 20000 2000 400000 100000
find_pollers during

start_readers before
find_pollers before

export TERMINFO_DIRS=/usr/lib/terminfo SHELL=/bin/sh LANG=C.UTF-8 TMUX_TMPDIR="$PWD"
mkdir -p /dev/pts
mount -t devpts devpts /dev/pts && defer 'umount -l /dev/pts'
kill "$server"
wait

# This way round, top knows a site for each thread.
tmux -f /dev/null new-session -d -x 120 -y 24 'exec pwrread top'
top=$(tmux display-message -p '#{pane_pid}')
wait_until is_capturing "$top"
sleep 5
cost "top, alone" "$top"
sleep 5
cost "top, alone" "$top"
start_server 20000 0 0 0
sleep 10
cost "top, with the crowd" "$top"
sleep 5
cost "top, with the crowd" "$top"
taskset 2 culprit nanosleep 1000 1000000 &
sleep 5
tmux capture-pane -p | tee /out/top.txt
kill $! "$server"
wait
