# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# virtual-time
#
# A spinning function comes first: by overflow interrupts on arm64, by the tick on x86.

# shellcheck source=tests/guest/programs/workloads.sh
. workloads.sh
load pwrtrace
capture spin 'on_cpu1 culprit spin 1000 1000'
