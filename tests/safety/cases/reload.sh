# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
# kernels: x86-6.12-rt
# alone
# timeout: 600
#
# Reloads with both CPUs running at once.

reload_often
