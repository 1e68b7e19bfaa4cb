# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

finds_pollers full
noted 'map of pending timers was full'
noted 'thread_slots'
equal "the crowd's armings" "$(total arms '.armed_by == "park_timers"')" 7000
timer_is '.owner == "late"' sleep clock_nanosleep late crowd_nap 2000
