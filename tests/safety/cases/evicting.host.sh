# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

open_view crowded timers
noted 'map of pending timers was full'
equal "the late poller's expiries" "$(total expiries '.owner == "late"')" 2000
