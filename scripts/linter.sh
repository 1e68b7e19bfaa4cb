#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: linter.sh [clang-format|clang-tidy|shellcheck ARGUMENT...]
# Runs Debian 12's version of a linter, since each version formats and warns in its own way. On
# another release, the first call unpacks them into the cache.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

fetch() {
	say "Unpacking Debian 12's linters into $1"
	make_scratch
	use_archive bookworm amd64
	# The other libraries that they need have kept their names.
	unpack "$1" clang-format-14 clang-tidy-14 libclang-common-14-dev libclang-cpp14 libllvm14 \
		libedit2 libbsd0 libffi8 libicu72 libxml2 libz3-4 shellcheck
}

if grep -qx VERSION_CODENAME=bookworm /etc/os-release; then
	usr=/usr
else
	cached "$CACHE/linters" fetch
	usr=$CACHE/linters/usr
	export LD_LIBRARY_PATH=$usr/lib/x86_64-linux-gnu
fi
[ $# -eq 0 ] || PATH=$usr/lib/llvm-14/bin:$usr/bin exec "$@"
