#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh [NAME...]
# Runs every test_* function of tests/cli/NAME.test.sh (default: all), each in an empty directory.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

TIME_LIMIT=300

# run_test FILE FUNCTION NAME
run_test() {
	local dir status=0

	dir=$(mktemp -d -p "$scratch")
	# shellcheck disable=SC2016 # The inner shell expands these.
	env -C "$dir" timeout -v "$TIME_LIMIT" bash -euo pipefail -c \
		'. "$ROOT/tests/cli/lib.sh"; . "$0"; "$1"' "$1" "$2" </dev/null >"$dir.log" 2>&1 ||
		status=$?
	record_result cli "$3" "$status" "$dir.log"
}

files=() names=()
for name; do
	files+=("$ROOT/tests/cli/$(basename "$name" .test.sh).test.sh")
done
[ $# -gt 0 ] || files=("$ROOT"/tests/cli/*.test.sh)

make_scratch
start_suite cli
export ROOT BUILD PATH=$BUILD:$BUILD/tools:$PATH LC_ALL=C.UTF-8

for file in "${files[@]}"; do
	[ -f "$file" ] || die "no such test file: $file"
	mapfile -t functions < <(sed -n 's/^\(test_[A-Za-z0-9_]*\) *().*/\1/p' "$file")
	[ ${#functions[@]} -gt 0 ] || die "$file defines no test_* function"
	for function in "${functions[@]}"; do
		limit_jobs "$JOBS"
		names+=("$(basename "$file" .test.sh)/${function#test_}")
		run_test "$file" "$function" "${names[-1]}" &
	done
done
wait
require_results cli "${names[@]}"
summarise cli
