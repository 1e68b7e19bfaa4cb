# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# alone
# timeout: 400
#
# Pending timers overfill the smallest map, so that entries are evicted while a storm uses it from the
# other CPU. The debug kernel has no memory for the threads that would fill their table too.

# shellcheck source=tests/guest/programs/serving.sh
. serving.sh
load pwrtrace
set_slots 4096 4096
start_reader /out/crowded.pwr --buffer 16M
start_server 100 0 6000 200
disturb
poll_in_server USR1
stop_reader
kill "$server"
