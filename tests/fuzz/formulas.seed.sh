#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -euo pipefail

cp user/model/formulas/{amd/zen4,arm/neoverse-n2,intel-atom/clearwaterforest}.ini "$1"
cd "$1"
echo 'if(has(a) and not b <= 2, min(a, -1e3) / (b - 1), max(counted(c), 0) * 3) or a == b' >formula
printf '%s\n' '[model]' 'extends = base' 'cpu = Genuine.*-6-(4E|8E)' '[terms]' 'slots = 8 * clocks' \
	'[metric b]' 'parent = a' 'formula = if(smt, a, slots)' '  / seconds' 'contribution = b / 2' \
	'unit = ops' $'\f[model]' 'together = clocks ops' '[events]' 'clocks = cycles cpu/event=0x3c/' \
	'ops =' '[defaults]' 'ops = 0 why' '[terms]' 'slots = 4 * clocks' '[metric a]' \
	'formula = ops / slots' 'threshold = 50%' >extended
