# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# timeout: 240
#
# A server has more threads and pending timers than the module's tables hold. Pollers that come
# after them are named all the same, with exact counts. `make test-scale` does this at full size.

# shellcheck source=tests/guest/programs/serving.sh
. serving.sh
load pwrtrace
set_slots 4096 4096
start_reader /out/full.pwr
start_server 5000 0 5000 2000
sleep 5
poll_in_server USR1
poll_beside_server full
stop_reader
kill "$server"
wait

# A reader that is stopped recycles nothing, so the threads' table stays full.
start_reader /out/stuck.pwr --buffer 16M
kill -STOP "$reader"
start_server 5500 0 0 0
poll_in_server USR1
poll_in_server USR2
poll_beside_server stuck
kill -CONT "$reader"
stop_reader
