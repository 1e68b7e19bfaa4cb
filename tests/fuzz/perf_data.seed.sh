#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -euo pipefail

for words in samples 'samples pipe' 'samples big-endian zstd' 'samples pipe zstd-aligned' losses \
	group extras copies simpleperf 'simpleperf encoded' 'trace kallsyms' 'trace pipe lossy kallsyms' \
	'trace big-endian 32-bit'; do
	# shellcheck disable=SC2086 # It is a list.
	tests/cli/perf_data.py $words >"$1/${words// /-}"
done
