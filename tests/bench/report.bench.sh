#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Times `pwrread report` on this machine, on two real captures of a guest. One is ten times the
# other, which shows how time and memory grow.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

VIEWS=${VIEWS:-summary idle wakeups tasks}

make_scratch
cat >"$scratch/capture.sh" <<'END'
load pwrtrace
pwrread record -o /out/small.pwr -- culprit nanosleep 100 30000
pwrread record -o /out/large.pwr -- culprit nanosleep 100 300000
END
"$ROOT/scripts/guest.sh" --icount --timeout 600 --out "$scratch" "$scratch/capture.sh" >/dev/null

printf '%-10s %10s %8s %12s %8s\n' view records 'CPU s' records/s 'peak MB'
for file in "$scratch"/{small,large}.pwr; do
	records=$("$BUILD/pwrread" report "$file" --format json |
		jq -e '.rows[] | select(.metric == "records").value')
	for view in $VIEWS; do
		# Ten times, since time(1) counts in hundredths of a second.
		# shellcheck disable=SC2016 # The inner shell expands these.
		/usr/bin/time -o "$scratch/time" -f '%U %S %M' \
			bash -ec 'for _ in {1..10}; do "$@"; done' - \
			"$BUILD/pwrread" report "$file" --view "$view" >/dev/null
		awk -v view="$view" -v n="$records" '{ s = ($1 + $2) / 10
			printf "%-10s %10d %8.3f %12.0f %8.1f\n", view, n, s, n / s, $3 / 1024 }' \
			"$scratch/time"
	done
done
