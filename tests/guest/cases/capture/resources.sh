# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1
# virtual-time
#
# A session's memory counts against its reader's cgroup, and it needs a single hotplug state.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace

mkdir cgroups
mount -t cgroup2 cgroup2 cgroups
defer "umount $PWD/cgroups"
echo +memory >cgroups/cgroup.subtree_control
mkdir cgroups/limited
defer "rmdir $PWD/cgroups/limited"

limited() {
	sh -c 'echo $$ >cgroups/limited/cgroup.procs && exec "$@"' sh "$@"
}

kernel_mib() {
	awk '$1 == "kernel" { print int($2 / 1048576) }' "$1"
}

limited pwrread record --buffer 32M -o large.pwr -- cp cgroups/limited/memory.stat during
expect_between "$(kernel_mib during)" 64 96 'MiB charged for two rings of 32 MiB'

echo 32M >cgroups/limited/memory.max
expect_error 'too little memory.*cgroup.*--buffer' limited pwrread record -d 0.1 --buffer 32M -o large.pwr
expect_match cgroups/limited/memory.events '^oom 0$'
expect_between "$(kernel_mib cgroups/limited/memory.stat)" 0 2 'MiB charged after the refusal'
limited pwrread record -d 0.1 --buffer 1M -o small.pwr

# A warning of the kernel's would fail the case.
load hoarder
expect_error 'all of the kernel.s CPU hotplug states.*unload' pwrread record -d 0.1 -o small.pwr
unload hoarder
load hoarder spare=1
pwrread record -d 0.1 -e cpu-clock -o small.pwr
expect_no_match $CPUS/hotplug/states pwrtrace
