# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

open_view full timers
row='(.kind == "timerfd" and .owner != "pwrread")'
equal "arms and expiries" "$(total arms "$row") $(total expiries "$row")" '20000 20000'
matches "where they were armed" "$(values armed_at "$row")" '^\(map full\),crowd.c:[0-9]+$'
between "beyond the map's 16,384" "$(total expiries "$row and .armed_by == null")" 3616 5300
noted 'map of pending timers was full'
