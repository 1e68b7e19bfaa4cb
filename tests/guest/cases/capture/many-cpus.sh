# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
# append: possible_cpus=576
#
# The module has rings for 576 CPUs, and sysfs says that all are there. Under the usual soft limit on
# open files, a capture starts and has its names. tests/unit/symbols/sideband.c also gives each of
# these CPUs its descriptors.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace

echo 0-575 >all
for list in present online; do
	mount -o bind all $CPUS/$list
	defer "umount $CPUS/$list"
done

# shellcheck disable=SC3045 # Busybox has these options.
ulimit -Hn 4096 && ulimit -Sn 1024
pwrread --buffer 64K -- culprit nanosleep 1000 500 sleeper >summary
expect_match summary '576 CPUs'
expect_match summary 'sleeper \(pid [0-9]+\) sleeps for .* in nanosleep_arm'
