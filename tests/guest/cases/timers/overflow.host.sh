# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

finds_pollers full
noted 'map of pending timers was full'
noted 'thread_slots'
equal "the crowd's armings" "$(total arms '.armed_by == "park_timers"')" 7000
timer_is '.owner == "late"' sleep clock_nanosleep late crowd_nap 2000

# That reader also missed what these programs mapped, so their callers have no names.
open_view stuck timers
for name in nanosleep timerfd posix; do
	equal "$name, with a stack" "$(total expiries ".owner == \"$name\" and .armed_by != null")" 2000
done
noted 'may lack its first few'
timer_is '.owner == "late"' sleep clock_nanosleep late crowd_nap 2000

# Others had used up the sites for this one's call, so it got its own only as its timer restarted.
open_view stuck timers --group-by owner,pid
between "ticker" "$(total expiries '.owner == "ticker" and .pid != null')" 1960 1999
equal "  with those before" "$(total expiries '.owner == "ticker"')" 2000
open_view stuck storms
matches "the ticker's thread" "$(values culprit_tid '.owner == "ticker"')" '^[1-9][0-9]*$'
