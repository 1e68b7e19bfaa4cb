#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Times `pwrread import` on invented Perfetto traces of a million events, in each encoding, and on
# one of ten times the size whose bundles are as far out of order as they can be. Fails if a figure
# misses its bound.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

ROUNDS=105
EVENTS_PER_ROUND=9600
LEAST_PER_SECOND=2000000
MOST_MIB=64

# Prints the CPU seconds and the peak KiB of one import.
measure() {
	local TIMEFORMAT='%3U %3S'

	{ time /usr/bin/time -o memory -f %M pwrread import trace -o out.pwr 2>stderr; } 2>seconds ||
		die "the import failed: $(cat stderr)"
	awk -v kib="$(tail -n 1 memory)" '{ print $1 + $2, kib }' seconds
}

# row RUNS ROUNDS [FORM...]: the least CPU time of some runs, and the most memory.
row() {
	local events

	invent-perfetto "${@:2}" >trace
	for _ in $(seq "$1"); do
		measure
	done >runs
	events=$(pwrread report out.pwr --view platform --format json |
		jq -er '.rows[] | select(.key == "imported_events").value')
	[ "$events" -eq $(($2 * EVENTS_PER_ROUND)) ] || die "only $events events were read"
	awk -v name="${*:3}" -v events="$events" -v least=$LEAST_PER_SECOND -v most=$MOST_MIB '
		NR == 1 || $1 < seconds { seconds = $1 }
		$2 / 1024 > mib { mib = $2 / 1024 }
		END {
			if (events / seconds < least)
				verdict = " FAILED: under " least " events a second"
			else if (mib >= most)
				verdict = " FAILED: over " most " MiB"
			printf "%-18s %10d %8.3f %12.0f %9.1f%s\n", name ? name : "plain", events, seconds,
				events / seconds, mib, verdict
			exit verdict != ""
		}' runs || failed=1
}

export PATH=$BUILD:$BUILD/tools:$PATH LC_ALL=C
failed=0
make_scratch
cd "$scratch"
printf '%-18s %10s %8s %12s %9s\n' '' events 'CPU s' events/s 'peak MiB'
row 3 $ROUNDS
row 3 $ROUNDS compact
row 3 $ROUNDS compact deflated
row 1 $((10 * ROUNDS)) compact by-cpu
[ $failed -eq 0 ]
