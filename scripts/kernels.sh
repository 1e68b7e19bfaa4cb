#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: kernels.sh [KERNEL...]
# Unpacks Debian's kernels for the guests into the cache, unless they are there, and prints their
# folders. Each holds vmlinuz, build (the headers) and initramfs/ (the drivers a guest needs).
# Kernels: x86-6.1 x86-6.12 arm64-6.1 x86-7.3 (the default is these four), x86-6.12-rt.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

# Name: suite, architecture, and what follows linux-image- in the meta-package's name.
declare -A KERNELS=(
	[x86-6.1]='bookworm amd64 amd64'
	[x86-6.12]='bookworm amd64 6.12-amd64'
	[x86-6.12-rt]='bookworm amd64 6.12-rt-amd64'
	[x86-7.3]='trixie-backports amd64 amd64'
	[arm64-6.1]='bookworm arm64 arm64'
)

# Enough to share folders with the host.
DRIVERS='virtio|virtio_ring|virtio_pci.*|9p|9pnet|9pnet_virtio|netfs|fscache'

# keep_drivers DIR RELEASE
keep_drivers() {
	local modules=$1/initramfs/lib/modules/$2

	mkdir -p "$modules"
	find "$1/root" -type f -regextype posix-extended \
		-regex ".*/(($DRIVERS)\.ko(\.xz)?|modules\.(order|builtin|builtin\.modinfo))" \
		-exec mv -t "$modules" {} +
	find "$modules" -name '*.xz' -exec unxz {} +
	depmod -b "$1/initramfs" "$2"
	find "$1/root" -type d -path "*/lib/modules/$2/kernel" -prune -exec rm -r {} +
}

# A newer suite's kernel wants that suite's compiler, and its build tools that suite's libc.
unpack_toolchain() {
	local names

	use_archive trixie amd64
	names=$(closure gcc-14 make bash dash coreutils diffutils findutils grep sed mawk kmod \
		libelf1t64 libdw1t64 libssl3t64 libxxhash0)
	mkdir "$1"
	# shellcheck disable=SC2086 # A list.
	unpack "$1" $names
	ln -s mawk "$1/usr/bin/awk"
}

# fetch SUITE ARCH FLAVOUR DIR
fetch() {
	local suite=$1 arch=$2 dir=$4 root=$4/root headers release common kbuild image

	use_archive "$suite" "$arch"
	headers=$(dependencies "linux-headers-$3" '^linux-headers-')
	release=${headers#linux-headers-}
	common=$(dependencies "$headers" '^linux-headers-.*-common')
	kbuild=$(dependencies "$headers" '^linux-kbuild-')
	say "Unpacking Linux $release into $dir"

	image=linux-image-$release
	[ "$suite" = bookworm ] || image=$(dependencies "$image" '^linux-(base|binary|modules)-[0-9]')
	mkdir "$root"
	# shellcheck disable=SC2086 # A list.
	unpack "$root" $image "$headers" "$common"
	use_archive "$suite" amd64
	unpack "$root" "$kbuild"

	find "$root" -type f -name 'vmlinuz*' -exec mv {} "$dir/vmlinuz" \;
	ln -s "root/usr/src/$headers" "$dir/build"
	sed -i "s#/usr/src/#$root/usr/src/#" "$dir/build/Makefile"
	keep_drivers "$dir" "$release"
	[ "$suite" = bookworm ] || unpack_toolchain "$dir/toolchain"
}

[ $# -gt 0 ] || set -- x86-6.1 x86-6.12 arm64-6.1 x86-7.3
make_scratch
for name; do
	[ -n "${KERNELS[$name]:-}" ] || die "unknown kernel '$name'; choose from ${!KERNELS[*]}"
	# shellcheck disable=SC2086 # Three words.
	cached "$CACHE/kernels/$name" fetch ${KERNELS[$name]}
	echo "$CACHE/kernels/$name"
done
