#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -euo pipefail

for rounds in 1 4 10; do
	invent-everything "$rounds" finished >"$1/finished-$rounds"
	invent-everything "$rounds" unfinished >"$1/unfinished-$rounds"
done
invent-app app >"$1/app"
pwrread import tests/cli/perf-stat/zen4.txt --cpu-model zen4 -o "$1/counts" >/dev/null 2>&1
