# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# Forked readers race to start a session, and then use and stop it all at once.

start_kernel_storm
load pwrtrace
sessions fork
unload pwrtrace
