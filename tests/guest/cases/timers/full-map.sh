# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# virtual-time
# kernels: x86-6.1
#
# More timers are pending than the module's map holds. All are counted, and those that it had no
# room for say so.

# shellcheck source=tests/guest/programs/serving.sh
. serving.sh
load pwrtrace
set_slots 16384 0
capture full 'ulimit -n 30000; on_cpu1 crowd timerfds 20000' --buffer 16M
