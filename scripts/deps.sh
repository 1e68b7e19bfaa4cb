#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: deps.sh GROUP...
# Installs those Debian packages of scripts/deps/GROUP*.list that are missing, without a prompt.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
		-o Acquire::Retries=3 -o Dpkg::Use-Pty=0 "$@" </dev/null
}

[ $# -gt 0 ] || die "$(usage)"
wanted=$(packages "$@")
command -v dpkg-query >/dev/null ||
	die "this is not Debian; install your system's equivalents of: ${wanted//$'\n'/ }"
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p' | sort -u)
mapfile -t missing < <(comm -23 <(echo "$wanted") <(echo "$installed"))
[ ${#missing[@]} -gt 0 ] || exit 0

say "Installing with apt-get: ${missing[*]}"
# One unreachable third-party source should not stop the installation, which fails by itself if
# Debian's lists are missing too.
apt_get update || true
apt_get install -y --no-install-recommends --no-remove "${missing[@]}" >/dev/null
