#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
set -euo pipefail

printf 'active 2.5\nstate C1 0.5\n' >"$1/plain"
printf '\xef\xbb\xbf"cpu";0-1\r\n"frequency";800000;0.2\r\nstate=C1=5uW\r\n' >"$1/spreadsheet"
cat >"$1/clusters" <<'END'
base 1.5 W # the board
cpus 0-3,8
freq 600MHz 120mW
freq 1.8 GHz 0.9
state WFI 20 mW
wakeup 15uJ
cpus 4-7
active 2
state C1 0.1
END
