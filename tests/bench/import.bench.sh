#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Times `pwrread import` against `trace-cmd report` on this machine, on a guest's real trace.
# TRACE_DAT names another trace.dat. The long text is the same events ten times in a row.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

RUNS=5

make_scratch
if [ -z "${TRACE_DAT:-}" ]; then
	cat >"$scratch/record.sh" <<-'END'
		trace-cmd start -b 65536 -e power:cpu_idle -e sched -e irq -e irq_vectors -e timer
		culprit nanosleep 100 20000
		trace-cmd stop
		trace-cmd extract -o /out/trace.dat
	END
	"$ROOT/scripts/guest.sh" --icount --host-root --timeout 600 --out "$scratch" \
		"$scratch/record.sh" >/dev/null
	TRACE_DAT=$scratch/trace.dat
fi
trace-cmd report "$TRACE_DAT" >"$scratch/short.txt"
for round in {0..9}; do
	sed "s/\] *\([0-9]*\.[0-9]*:\)/] 1${round}00000000\1/; s/\] \(1.\)0*\([0-9]\{7\}\.\)/] \1\2/" \
		"$scratch/short.txt"
done >"$scratch/long.txt"

# measure NAME COMMAND...: prints the least CPU time of some runs, and the most memory.
measure() {
	rm -f "$scratch/time"
	for _ in $(seq "$RUNS"); do
		/usr/bin/time -a -o "$scratch/time" -f '%U %S %M' "${@:2}" >/dev/null 2>&1
	done
	awk -v name="$1" '{ s = $1 + $2; if (NR == 1 || s < least) least = s; if ($3 > kb) kb = $3 }
		END { print name, least, kb / 1024 }' "$scratch/time"
}

events() {
	"$BUILD/pwrread" report "$scratch/out.pwr" --format json |
		jq -e '.rows[] | select(.metric == "records").value'
}

import=("$BUILD/pwrread" import -o "$scratch/out.pwr")
{
	echo "$(measure import-trace.dat "${import[@]}" "$TRACE_DAT") $(events)"
	echo "$(measure trace-cmd-report trace-cmd report "$TRACE_DAT") $(events)"
	echo "$(measure import-text "${import[@]}" "$scratch/short.txt") $(events)"
	echo "$(measure import-text-x10 "${import[@]}" "$scratch/long.txt") $(events)"
} | awk '{ name[NR] = $1; s[NR] = $2; mb[NR] = $3; n[NR] = $4 }
	END {
		printf "%-18s %10s %8s %12s %8s %8s\n", "", "events", "CPU s", "events/s", "speed", "peak MB"
		for (i = 1; i <= NR; i++)
			printf "%-18s %10d %8.2f %12.0f %7.1fx %8.1f\n", name[i], n[i], s[i],
				n[i] / s[i], n[i] / s[i] / (n[2] / s[2]), mb[i]
	}'
