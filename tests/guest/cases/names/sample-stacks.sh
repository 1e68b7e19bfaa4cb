# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.1 x86-6.12 arm64-6.1
# virtual-time
#
# Every sample has its whole stack, through code with frame pointers, without them, and mixed.

load pwrtrace
pwrread record -o /out/routes.pwr --stacks --event cpu-clock --sample-interval 200us -- routes 3500
