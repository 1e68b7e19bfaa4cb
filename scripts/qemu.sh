#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: qemu.sh [x86_64|aarch64 QEMU-OPTION...]
# Unpacks Debian 13's QEMU into the cache, unless it is there, and runs it. Debian 12's will not do:
# when its clock follows the instruction count, a busy CPU starves the others, even while booting.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

fetch() {
	local names

	say "Unpacking QEMU into $1"
	make_scratch
	use_archive trixie amd64
	names=$(closure qemu-system-x86 qemu-system-arm)
	# shellcheck disable=SC2086 # A list.
	unpack "$1" $names
}

cached "$CACHE/qemu" fetch
[ $# -gt 0 ] || exit 0

usr=$CACHE/qemu/usr
libraries=$usr/lib/x86_64-linux-gnu
export QEMU_MODULE_DIR=$libraries/qemu
exec "$libraries/ld-linux-x86-64.so.2" --library-path "$libraries" "$usr/bin/qemu-system-$1" \
	-L "$usr/share/qemu" -L "$usr/share/seabios" "${@:2}"
