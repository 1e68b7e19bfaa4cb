#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: man.sh READER
# Prints the man page: pwrread.1.in, around a reference made from that reader's help.
set -euo pipefail
shopt -s inherit_errexit
here=$(dirname "$0")
reader=$1

reference() {
	local commands command

	commands=$("$reader" help | sed -n '/^Commands/,/^$/s/^  \([a-z][^ ]*\).*/\1/p')
	for command in '' $commands; do
		"$reader" help "$command" | awk -v command="$command" -f "$here/man.awk"
	done
}

version=$("$reader" --version)
date=$(date -u ${SOURCE_DATE_EPOCH:+-d "@$SOURCE_DATE_EPOCH"} +%F)
sed -e "s/@VERSION@/$version/; s/@DATE@/$date/" -e '/^@REFERENCE@$/,$d' "$here/pwrread.1.in"
reference
sed '1,/^@REFERENCE@$/d' "$here/pwrread.1.in"
