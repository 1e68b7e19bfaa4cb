# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# What a script in a guest has besides tests/assert.sh. init cleans up after it.

# shellcheck source=tests/assert.sh
. /assert.sh

# load MODULE [PARAMETER...]
load() {
	module_file=/modules/$1.ko
	shift
	insmod "$module_file" "$@" || fail "cannot load $module_file: $(dmesg | tail -n 5)"
}

unload() {
	rmmod "$1" || fail "cannot unload $1"
}

# defer COMMAND: shell text to run after the script, however it ends; the last runs first.
defer() {
	printf '%s\n' "$*" >>/deferred
}

# set_value FILE VALUE: for /proc/sys and /sys. A file that lists choices has the current one in [].
set_value() {
	defer "[ ! -e '$1' ] || echo '$(sed 's/.*\[\(.*\)\].*/\1/' "$1")' >'$1'"
	echo "$2" >"$1"
}

# wait_until COMMAND...
wait_until() {
	polls_left=300
	until "$@"; do
		polls_left=$((polls_left - 1))
		[ "$polls_left" -gt 0 ] || fail "still not true after 30 s: $*"
		sleep 0.1
	done
}

# suspend_for SECONDS: to RAM. The shared folder's driver would not survive it.
suspend_for() {
	umount /share
	unload 9pnet_virtio
	defer 'modprobe 9pnet_virtio; mount -t 9p -o trans=virtio,version=9p2000.L share /share'
	echo "+$1" >/sys/class/rtc/rtc0/wakealarm
	echo mem >/sys/power/state
}

# as_user COMMAND...
as_user() {
	# shellcheck disable=SC2016 # The inner shell expands these.
	su nobody -c 'exec "$0" "$@"' -- "$@"
}
