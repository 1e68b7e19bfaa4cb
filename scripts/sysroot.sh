#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: sysroot.sh x86_64|arm64 GROUP [SUITE]
# Unpacks the packages of scripts/deps/GROUP*.list, without their dependencies, into the cache,
# unless they are there, and prints the folder.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

fetch() {
	say "Unpacking into $1: ${names[*]}"
	use_archive "$suite" "${arch/x86_64/amd64}"
	unpack "$1" "${names[@]}"
}

[ $# -ge 2 ] || die "$(usage)"
arch=$1
suite=${3:-bookworm}
mapfile -t names < <(packages "$2")
dir=$CACHE/sysroots/$2-$arch-$(md5sum <<<"${names[*]}" | cut -c 1-8)
make_scratch
cached "$dir" fetch
echo "$dir"
