#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Times the ring natively: an instruction count knows nothing of caches or slow instructions.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

make_scratch
gcc -O2 -Wall -Werror -fno-strict-aliasing -pthread -I"$ROOT" -I"$ROOT/include" \
	-o "$scratch/ring" "$ROOT/tests/bench/ring.c"
"$scratch/ring"

records=1000000
valgrind -q --tool=callgrind --toggle-collect=write_records --callgrind-out-file="$scratch/counts" \
	"$scratch/ring" $records
awk -v records=$records '$1 == "totals:" {
	printf "%-32s %6.1f instructions a record, with the loop\n", "ring alone", $2 / records }' \
	"$scratch/counts" | grep .
