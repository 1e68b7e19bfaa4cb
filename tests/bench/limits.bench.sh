#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Times the refusal of each kind of oversized result, by the page, which runs every analysis. Fails
# if one is not refused within the bounds.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

MAX_SECONDS=2
MAX_MIB=256

make_scratch
missed=
printf '%-12s %14s %8s %8s %9s\n' oversized 'file bytes' 'wall s' 'CPU s' 'peak MiB'
while read -r kind _; do
	"$BUILD/tools/invent-oversized" "$kind" "$scratch/result"
	/usr/bin/time -q -o "$scratch/time" -f '%x %e %U %S %M' "$BUILD/pwrread" report \
		"$scratch/result" --format html -o "$scratch/page" 2>/dev/null || true
	awk -v kind="$kind" -v bytes="$(stat -c %s "$scratch/result")" -v seconds=$MAX_SECONDS \
		-v mib=$MAX_MIB '{
		printf "%-12s %14.0f %8.2f %8.2f %9.1f\n", kind, bytes, $2, $3 + $4, $5 / 1024
		exit $1 != 2 || $2 > seconds || $5 > mib * 1024
	}' "$scratch/time" || missed+=" $kind"
done < <("$BUILD/tools/invent-oversized")
[ -z "$missed" ] || die "not refused within $MAX_SECONDS s and $MAX_MIB MiB:$missed"
