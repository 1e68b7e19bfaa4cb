#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -euo pipefail

for rounds in 1 2 3 6 10; do
	invent-everything "$rounds" lanes >"$1/lanes-$rounds"
done
