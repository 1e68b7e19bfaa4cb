#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Runs every stage of `make test`, even after one has failed, and adds up their results.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

export WERROR=1

# stage NAME MAKE-ARGUMENT...
stage() {
	local name=$1 start=$SECONDS status=0

	shift
	say "== $name"
	project_make --keep-going "$@" || status=$?
	record_result stages "$name ($((SECONDS - start)) s)" "$status" /dev/null
}

for suite in stages unit model simulation cli web guest; do
	start_suite "$suite"
done

# The downloads overlap the build. If they fail, the guest tests try again and report it.
{ "$ROOT/scripts/kernels.sh" x86-6.1 x86-6.12 arm64-6.1 && "$ROOT/scripts/qemu.sh"; } >/dev/null &
stage build user tools
stage 'static build for x86-64' static ARCH=x86_64
stage lint lint
stage 'unit tests' unit
stage "the ring's model" test-model
stage 'the simulated machine' test-simulation
stage 'command-line tests' cli
stage 'tests of the page' web
wait
stage 'guest tests' guest-test

say '== all'
summarise stages unit model simulation cli web guest
