# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

open_view visit timers
timer_is '.object == "visitor_fire"' hrtimer visitor_fire visitor visitor_arm "$(cat visitor-count)"
timer_is '.module == "culprit" and .kind == "hrtimer"' hrtimer periodic_fire culprit periodic_arm \
	"$(kernel_count periodic expiries)"

seconds=$(calculate "$(metric before.pwr duration_ns) / 1e9")
open_view before timers
for name in periodic wheel; do
	row=".object == \"${name}_fire\""
	equal "$name" "$(values owner "$row") $(values armed_by "$row")" "culprit null"
done
near "expiries" "$(total expiries '.object == "periodic_fire"')" "$(calculate "$seconds * 125")" 3
row='.object == "work_fire" and .expiries > 0'
equal "work" "$(values kind "$row") $(values owner "$row") $(values armed_by "$row")" "work culprit null"
between "its expiries" "$(total expiries "$row")" 1 "$(calculate "$seconds / 3 + 1")"
row='.owner == "early" and .armed_at == "(not seen)"'
equal "a sleep" "$(values kind "$row") $(values armed_by "$row") $(total expiries "$row")" \
	"sleep null 1"
noted 'before the capture|not seen'
