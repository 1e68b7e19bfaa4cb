# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# What the scripts that run the flight recorder share inside a guest.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh

# start_watch NAME [OPTION...]: saves in /out/NAME and logs to /out/NAME.log, as $reader.
start_watch() {
	watch_dir=/out/$1
	shift
	pwrread watch --dir "$watch_dir" "$@" 2>"$watch_dir.log" &
	reader=$!
	wait_until grep -qs 'watching;' "$watch_dir.log"
}

# has_logged COUNT REGEX
has_logged() {
	[ "$(grep -Ec "$2" "$watch_dir.log")" -ge "$1" ]
}

count_results() {
	find "$watch_dir" -name '*Z-*.pwr' | wc -l
}

# ask_for_snapshot COUNT: waits until that is the number saved, or not saved, so far.
ask_for_snapshot() {
	kill -USR1 "$reader"
	wait_until has_logged "$1" 'Saved|Not saved'
}
