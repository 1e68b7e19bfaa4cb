# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

added_reads() {
	echo $(($(cat "$1.reads") - $(cat untraced.reads)))
}

between "reads that a capture adds, if the TSC may stop" "$(added_reads wavering)" 25000 1e6
between "and if it is steady" "$(added_reads steady)" -2500 5000
for result in wavering steady; do
	equal "lost records" "$(metric $result.pwr lost_records)" 0
	open_view $result wakeups
	equal "top cause" "$(largest count reason) $(largest count owner)" "user-timer sleeper"
	near "its wake-ups" "$(largest count count)" 5000 10
	adds_up $result
done
