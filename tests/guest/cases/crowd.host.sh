# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

open_view crowd timers
timer_is '.object == "periodic_fire"' hrtimer periodic_fire culprit periodic_arm \
	"$(kernel_count periodic expiries)"

named='(.owner // "" | startswith("brief-"))'
merged='(.armed_by == null and .kind != "tick" and .arms > 0)'
between "expiries under their own thread's name" "$(total expiries "$named")" 100 5000
equal "the most for one of them" "$(values expiries "$named" | tr , '\n' | sort -n | tail -n 1)" 1
matches "their callers" "$(values armed_by "$named")" '^forks_arm(,null)?$'
# The kernel's own few timers may be among the merged.
between "named or merged" "$(total expiries "$named or $merged")" 5000 5100
noted 'full|too fast|too many'
