# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# alone
#
# The kernel has given up the TSC. A TSC that may stop is not used, and a steady one spares the
# kernel's slow clock nearly all reads. The answer is the same.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace

READS=/sys/module/testclock/parameters/reads

# workload NAME: notes how often the clock is read meanwhile.
workload() {
	echo "echo 0 >$READS; on_cpu1 culprit nanosleep 100 5000 sleeper; cat $READS >/out/$1.reads"
}

load testclock
eval "$(workload untraced)"
capture wavering "$(workload wavering)"
unload testclock

load testclock steady=1
capture steady "$(workload steady)"
