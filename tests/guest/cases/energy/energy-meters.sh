# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# append: psi=0
# timeout: 700
#
# Each kind of meter, alone, gives its known joules; reading one hardly wakes the machine. The guest
# is made as quiet as that of the case `quiet`, and each count waits for start-up's work to die down.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
load testidle
set_value /proc/sys/vm/compaction_proactiveness 0
set_value /proc/sys/kernel/watchdog 0

# 4 W, and a wrap every 5 s.
load testmeter range_uj=20000000 busy_mw=0 wakeup_uj=0
sleep 10
count_idle untraced sleep 300
capture wrapping 'sleep 10; count_idle traced sleep 300'
unload testmeter

load testmeter meter=hwmon floor_mw=7000 busy_mw=0 wakeup_uj=0
capture hwmon 'sleep 3'
capture vanishing 'sleep 5; unload testmeter; sleep 3'

load testmeter meter=battery floor_mw=9000
capture battery 'sleep 3'
echo 1 >/sys/module/testmeter/parameters/charging
capture charging 'sleep 1'
capture unmetered true --no-meter '*'
