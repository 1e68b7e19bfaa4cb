# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.12-debug
# icount
# cpus: 2
# alone
# timeout: 600
#
# Reloads under the checkers. The CPUs take turns: with a thread for each, the emulator runs stale
# code before this slow kernel has patched its tracepoints so many times.

reload_often
