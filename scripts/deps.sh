#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: deps.sh GROUP...
# Installs those Debian packages of scripts/deps/GROUP*.list that are missing, without a prompt.
# Of `A | B`, it takes the first that this release has; `A | nothing` may be left out.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

apt_get() {
	as_root env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=600 \
		-o Acquire::Retries=3 -o Dpkg::Use-Pty=0 "$@" </dev/null
}

is_satisfied() {
	grep -qxF "${1//|/$'\n'}" <<<"$installed"
}

# choose 'A|B': prints the first that apt can install.
choose() {
	local name

	for name in ${1//|/ }; do
		[ "$name" != nothing ] || return 0
		if grep -qxF "$name" <<<"$available"; then
			echo "$name"
			return
		fi
	done
	die "apt knows no package ${1//|/ or }; check its sources"
}

# Saves an update, and the need for root, each time that only such packages are missing.
is_known_to_be_absent() {
	[[ $1 == *'|nothing' && -n $(apt-get indextargets) ]] &&
		! apt-cache pkgnames "${1%%|*}" | grep -xF "${1%%|*}" >/dev/null
}

[ $# -gt 0 ] || die "$(usage)"
command -v apt-get >/dev/null ||
	die "this is not Debian; docs/guide/install.md names the packages of Fedora and Arch"
installed=$(dpkg-query -W -f '${db:Status-Status} ${Package}\n' | sed -n 's/^installed //p')
wanted=$(packages "$@")
missing=()
for choices in $wanted; do
	is_satisfied "$choices" || is_known_to_be_absent "$choices" || missing+=("$choices")
done
[ ${#missing[@]} -gt 0 ] || exit 0

# One unreachable third-party source should not stop the installation, which fails by itself if
# Debian's lists are missing too.
apt_get update || true
available=$(apt-cache pkgnames)
chosen=$(for choices in "${missing[@]}"; do choose "$choices"; done)
[ -n "$chosen" ] || exit 0
say "Installing with apt-get: ${chosen//$'\n'/ }"
# shellcheck disable=SC2086 # A list.
apt_get install -y --no-install-recommends --no-remove $chosen >/dev/null
