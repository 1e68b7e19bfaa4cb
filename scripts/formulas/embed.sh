#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: embed.sh FILE...
# Prints formula files as the elements of a C array: the name, the CPUs and the text of each.
set -euo pipefail

ESCAPE='s/[\\"?]/\\&/g'

for file; do
	name=${file##*/}
	printf '{ "%s", "%s",\n' "${name%.ini}" "$(sed -n -e "$ESCAPE" -e 's/^cpu = //p' "$file")"
	sed -e "$ESCAPE" -e 's/.*/"&\\n"/' "$file"
	echo '},'
done
