#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: root.sh
# Makes a Debian 12 root with a kernel, its headers, DKMS and systemd, unless the cache has one, and
# prints its folder. Needs root.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

bootstrap() {
	make_scratch
	sources bookworm >"$scratch/sources.list"
	unshare --mount mmdebstrap --mode=root --variant=apt --skip=cleanup/apt/lists \
		--dpkgopt=force-unsafe-io \
		--include=tiny-initramfs,linux-image-amd64,linux-headers-amd64,dkms,systemd,git \
		bookworm "$1/root" "$scratch/sources.list"
}

cached "$CACHE/install-root" bootstrap
echo "$CACHE/install-root/root"
