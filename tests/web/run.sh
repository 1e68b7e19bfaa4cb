#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh [REGEX]
# Runs the page's tests in a browser, or those whose names match.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

make_scratch
start_suite web
export ROOT BUILD NODE_PATH=$BUILD/web/node_modules PATH=$BUILD:$BUILD/tools:$PATH
status=0 seconds=1200
[ -z "${SWEEP:-}" ] || seconds=14400
env -C "$scratch" timeout -v $seconds node --test-reporter=tap ${1:+"--test-name-pattern=$1"} \
	"$ROOT/tests/web/all.js" | tee "$BUILD/results/web.tap" |
	sed -e '/^ok/,/^  \.\.\./{/^ok/!d}' -e '/^# Subtest/d' -e '/^ok.*# SKIP test name/d' || status=$?
[ "$status" -eq 0 ] || record_result web 'the runner' "$status" /dev/null
summarise web
