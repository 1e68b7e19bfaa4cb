#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: web-tools.sh DIR
# Installs in DIR the npm packages that lint and test the explorer page.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

[ $# -eq 1 ] || die "$(usage)"
# Node.js from its makers has npm inside, and Debian's npm would conflict with it.
command -v npm >/dev/null || "$ROOT/scripts/deps.sh" node
mkdir -p "$1"
cp "$ROOT"/tests/web/package{,-lock}.json "$1"
cd "$1"
npm ci --ignore-scripts --no-audit --no-fund --no-update-notifier --loglevel=error >/dev/null
