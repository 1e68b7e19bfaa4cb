#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh 'KERNEL...' [CASE...]
# Runs the safety cases (default: all). The case `planted` shows that the checkers can fail.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

HERE=$ROOT/tests/safety
DEBUG_KERNEL=x86-6.12-debug
GUEST_CASES=(faulty-reader endings hotplug suspend lifetimes overload markers)

# A fault, and the report that it must cause. The last two turn lockdep off.
PLANTED=(
	'leak unreferenced object'
	'leak-mapping leaked: '
	'invert-locks circular locking dependency'
	'use-after-free KASAN: slab-use-after-free'
)

check_planted_faults() {
	local run=$BUILD/safety/runs/planted scripts=() entry fault report status

	for entry in "${PLANTED[@]}"; do
		fault=${entry%% *}
		scripts+=("$scratch/$fault.sh")
		echo "load planted fault=$fault" >"${scripts[-1]}"
	done
	rm -rf "$run"
	mkdir -p "$(dirname "$run")"
	"$ROOT/scripts/guest.sh" --kernel $DEBUG_KERNEL --bare --suite "$HERE" --keep "$run" \
		--timeout 360 "${scripts[@]}" >"$run.log" 2>&1 || true
	for entry in "${PLANTED[@]}"; do
		read -r fault report <<<"$entry"
		status=0
		grep -qsx 1 "$run/share/$fault/status" && grep -q "$report" "$run/share/$fault/log" ||
			status=1
		record_result planted "a planted fault fails its guest: $fault" $status "$run.log"
	done
}

[ $# -ge 1 ] || die "$(usage)"
kernels=$1
shift
[ $# -gt 0 ] || set -- "$HERE"/cases/*.sh "${GUEST_CASES[@]}" planted
mapfile -t cases < <(printf '%s\n' "$@" | grep -vx planted)

make_scratch
start_suite safety
start_suite planted
status=0
if [ ${#cases[@]} -gt 0 ]; then
	"$ROOT/tests/guest/run.sh" --suite "$HERE" "$kernels" "${cases[@]}" || status=$?
fi
if [[ ${#cases[@]} -lt $# && $kernels == *$DEBUG_KERNEL* ]]; then
	check_planted_faults
	say '== all'
	summarise safety planted
fi
exit "$status"
