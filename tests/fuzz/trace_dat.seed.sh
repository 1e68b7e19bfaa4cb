#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -euo pipefail

for words in markers 'big-endian 32-bit markers' 'instance date' 'stamps discarded guest' 'cut=1:90' \
	'lossy sleeps=11 page=1280' 'v7 markers cycles' 'v7 instance cut=1:90' 'v7 cut=3:0' 'zstd instance' \
	'zstd cut=3:20' 'zlib big-endian'; do
	# shellcheck disable=SC2086 # It is a list.
	tests/cli/trace_dat.py sleeps=2 page=512 $words >"$1/${words// /-}"
done
