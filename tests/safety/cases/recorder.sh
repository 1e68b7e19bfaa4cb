# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# debug-icount
# timeout: 240
#
# The flight recorder's lanes are overwritten while it saves them, and it is stopped and killed.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace
load burst
start_kernel_storm

start_watch saved --buffer 64K --stacks --before 1 --after 1
disturb
kill -STOP "$reader"
burst 2
kill -CONT "$reader"
# A burst holds up every call across CPUs, so it ends while the child analyses the snapshot.
for count in 1 2 3 4; do
	burst 3 &
	taskset 1 sh -c "sleep 0.2; kill -USR1 $reader"
	wait $!
	wait_until has_logged "$count" 'Saved|Not saved|cannot save'
	! has_logged 1 'Not saved|cannot save' || fail "$(cat /out/saved.log)"
done
stop_reader
cat /out/saved.log

start_watch killed --buffer 64K
kill -USR1 "$reader"
sleep 0.1
kill -KILL "$reader"
wait_until rmmod pwrtrace 2>/dev/null
