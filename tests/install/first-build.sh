#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: first-build.sh gcc|clang
# Follows the README in a fresh root. Fails on any warning, on too many packages, or if the reader
# that was built does not give the known answers for a result.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/assert.sh
. "$ROOT/tests/assert.sh"

MAX_PACKAGES=349

[[ $# -eq 1 && $1 =~ ^(gcc|clang)$ ]] || die "$(usage)"
make_scratch
cd "$scratch"

make -C "$ROOT" deps-build
nr_packages=$(dpkg-query -W | wc -l)
expect_between "$nr_packages" 1 "$MAX_PACKAGES" 'the number of packages'
[ "$1" = gcc ] || "$ROOT/scripts/deps.sh" other-compiler

make -C "$ROOT" CC="$1" 2>&1 | tee log | grep -v '^  '
expect_no_match log '[Ww]arning'
grep -q bullseye /etc/os-release || expect_no_match log '^Built without'

make -s -C "$ROOT" CC="$1" build/tools/invent-phone
"$BUILD/tools/invent-phone" 2 1000 >phone.pwr
"$BUILD/pwrread" report phone.pwr >summary
expect_match summary '^STORM .* 1,000/s'
"$BUILD/pwrread" annotate take_samples phone.pwr --format csv >code
expect_match code 'invent-phone\.c'
echo "$nr_packages packages, no warning: $("$1" --version | sed -n 1p)"
