# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

for name in during before; do
	finds_pollers $name
	timer_is '.owner == "late"' sleep clock_nanosleep late crowd_nap 2000
	check expect_match "watch-$name.log" 'clock_nanosleep in late .*Armed by crowd_nap'
done
# That capture's tables were sized for the crowd.
not_noted 'full|too fast'
equal "threads that woke" "$(values owner '(.owner // "" | startswith("w-")) and .expiries > 0' |
	tr , '\n' | wc -l)" 2000
check expect_match top.txt '^STORM +culprit nanosleep'
