# shellcheck shell=sh
# SPDX-License-Identifier: GPL-2.0
#
# What `make demo` runs in a guest. The test driver stands in for a real machine's sleep states.

echo "Linux $(uname -r), emulated. A thread sleeps 4 ms at a time; soon a module starts a 1 ms timer."
load testidle
load culprit
taskset 1 culprit nanosleep 4000 1000000 poller &
(sleep 2 && echo 'periodic 1000 1' >/proc/culprit) &

printf '\n# insmod pwrtrace.ko\n'
load pwrtrace
echo '# pwrread'
pwrread
