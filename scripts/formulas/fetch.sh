#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: fetch.sh [--fresh]
# Prints the folder with tools/perf/pmu-events/arch of the newest linux-source in Debian's $SUITE
# (default: trixie-backports). It is downloaded once, or again with --fresh.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

SUITE=${SUITE:-trixie-backports}
folder=$CACHE/pmu-events/$SUITE

# fetch DIR
fetch() {
	local package

	use_archive "$SUITE" amd64
	package=$(dependencies linux-source '^linux-source-')
	unpack "$scratch/package" "$package"
	tar -x -f "$scratch/package/usr/src/$package.tar.xz" -C "$1" --strip-components 5 \
		"$package"/tools/perf/pmu-events/arch/{x86,arm64}
	echo "${package#linux-source-}" >"$1/version"
}

case ${1:-} in
--fresh) rm -f "$folder/.complete" ;;
'') ;;
*) die "$(usage)" ;;
esac
make_scratch
cached "$folder" fetch
echo "$folder"
