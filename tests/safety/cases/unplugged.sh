# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# A CPU fills its lane as it goes offline, too late to wake the reader, and stays offline. The
# capture must still end.

# shellcheck source=tests/guest/programs/watching.sh
. watching.sh
load pwrtrace
load burst
start_kernel_storm

start_reader /out/unplugged.pwr --buffer 64K
echo 0 >$CPUS/cpu1/online
stop_reader
echo 1 >$CPUS/cpu1/online

start_watch unplugged --buffer 64K
echo 0 >$CPUS/cpu1/online
stop_reader
wait_until rmmod pwrtrace 2>/dev/null
