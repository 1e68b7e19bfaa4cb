# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

open_view crowd timers
timer_is '.object == "periodic_fire"' hrtimer periodic_fire culprit periodic_arm \
	"$(kernel_count periodic expiries)"

named='(.owner // "" | startswith("brief-"))'
equal "arms under their own thread's name" "$(total arms "$named")" 5000
brief_sleeps_expired "$(total expiries "$named")" 5000
equal "the most for one of them" "$(values expiries "$named" | tr , '\n' | sort -n | tail -n 1)" 1
equal "their callers" "$(values armed_by "$named")" forks_arm
not_noted 'full|too fast|too many'
