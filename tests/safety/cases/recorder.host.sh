# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

for result in saved/*.pwr; do
	"$BUILD/tools/audit" "$result"
done | tee audits.json
check expect_json audits.json --slurp 'all(.[][]; .lost == 0 and .mismatches == 0)'
check expect_json audits.json --slurp 'any(.samples.read > 0) and any(.bursts.read > 0)'
