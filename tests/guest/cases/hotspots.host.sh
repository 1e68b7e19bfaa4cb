# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

open_view spin hotspots
equal "first" "$(jq -r '.rows[0] | "\(.function) \(.module)"' view.json)" "spin culprit"
between "its samples" "$(total samples '.function == "spin"')" 50 1e9
if [[ $KERNEL == arm64-* ]]; then
	# The emulated counter ticks once a nanosecond.
	between "its cycles" "$(total cycles '.function == "spin"')" 0.7e9 1.2e9
else
	noted 'tick'
fi
