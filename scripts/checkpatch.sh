#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: checkpatch.sh [FILE...]
# Runs the kernel's checkpatch.pl, as .checkpatch.conf sets it. Debian ships it only in the kernel's
# source, from which the first call takes it into the cache.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

SOURCE=linux-source-6.1

fetch() {
	say "Unpacking checkpatch.pl into $1"
	make_scratch
	use_archive bookworm amd64
	unpack "$scratch/source" "$SOURCE"
	tar -C "$1" --strip-components=2 -xf "$scratch/source/usr/src/$SOURCE.tar.xz" \
		"$SOURCE"/scripts/{checkpatch.pl,spelling.txt,const_structs.checkpatch}
}

cached "$CACHE/checkpatch" fetch
cd "$ROOT"
[ $# -eq 0 ] || exec perl "$CACHE/checkpatch/checkpatch.pl" --file "$@"
