# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

for name in threads lossy; do
	open_view $name timers --comm late
	timer_is true sleep clock_nanosleep late crowd_nap 4000
	open_view $name timers --comm t-999
	equal "arms, cancels" "$(total arms) $(total cancels)" '4 1'
	brief_sleeps_expired "$(total expiries)" 3
done
between "lost records" "$(metric lossy.pwr lost_records)" 1 1000000

open_view threads timers --pid "$(cat late-tid)"
timer_is true sleep clock_nanosleep late crowd_nap 4000

open_view threads timers
row='(.owner // "" | startswith("t-"))'
equal "names, callers, arms" \
	"$(values owner "$row" | tr , '\n' | wc -l) $(values armed_by "$row") $(total arms "$row")" \
	'5000 crowd_nap 20000'
brief_sleeps_expired "$(total expiries "$row")" 15000
not_noted 'full|too fast'

open_view threads storms
equal "the short period" "$(values owner '.pattern == "short-period"')" late
