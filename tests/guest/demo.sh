# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# What `make demo` runs in a guest. The test driver stands in for a real machine's sleep states.

echo "Linux $(uname -r), emulated. A module's timer fires every 1 ms; a thread sleeps 4 ms at a time."
load testidle
load culprit
echo 'periodic 1000 1' >/proc/culprit
taskset 1 culprit nanosleep 4000 1000000 poller &

printf '\n# insmod pwrtrace.ko\n'
load pwrtrace
echo '# pwrread'
pwrread
