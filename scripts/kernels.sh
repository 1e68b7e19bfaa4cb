#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: kernels.sh [--drivers] [KERNEL...]
# Unpacks Debian's kernels for the guests into the cache, unless they are there, and prints their
# folders. Each holds vmlinuz, build (the headers) and initramfs/ (the drivers a guest needs).
# With --drivers, each also holds drivers/, with all of the kernel's modules.
# Kernels: x86-6.1 x86-6.12 arm64-6.1 x86-7.3 (the default is these four), x86-6.12-rt,
# x86-6.1-oldest, x86-5.10, and x86-6.12-debug and x86-6.12-clang, which are built from Debian's
# source.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

# Name: suite, architecture, and what follows linux-image- in the meta-package's name.
declare -A KERNELS=(
	[x86-5.10]='bullseye amd64 amd64'
	[x86-6.1]='bookworm amd64 amd64'
	[x86-6.1-oldest]='bookworm amd64 oldest'
	[x86-6.12]='bookworm amd64 6.12-amd64'
	[x86-6.12-rt]='bookworm amd64 6.12-rt-amd64'
	[x86-7.3]='trixie-backports amd64 amd64'
	[arm64-6.1]='bookworm arm64 arm64'
)

# Those that are built here, and their compilers.
declare -A BUILT_KERNELS=(
	[x86-6.12-debug]=gcc
	[x86-6.12-clang]=clang-19
)

# A kernel of another suite wants that suite's compiler, and its build tools that suite's libc.
declare -A TOOLCHAINS=(
	[bullseye]='bullseye gcc-10 libelf1 libssl1.1'
	[trixie-backports]='trixie gcc-14 libelf1t64 libdw1t64 libssl3t64 libxxhash0'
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

# unpack_toolchain DIR SUITE PACKAGE...
unpack_toolchain() {
	local names folder

	use_archive "$2" amd64
	names=$(closure "${@:3}" make bash dash coreutils diffutils findutils grep sed mawk kmod)
	mkdir "$1"
	# shellcheck disable=SC2086 # A list.
	unpack "$1" $names
	ln -s mawk "$1/usr/bin/awk"
	# Only /usr is mounted, and Debian 11's packages have files beside it.
	for folder in bin sbin lib lib64; do
		[ ! -d "$1/$folder" ] || cp -al "$1/$folder" "$1/usr"
	done
}

# headers_package FLAVOUR. The archive's oldest kernel lacks what stable updates have taken since.
headers_package() {
	if [ "$1" = oldest ]; then
		private_apt "$archive" cache pkgnames linux-headers-6.1.0- |
			grep -Ex 'linux-headers-6\.1\.0-[0-9]+-amd64' | sort -V | sed -n 1p
	else
		dependencies "linux-headers-$1" '^linux-headers-'
	fi
}

# image_packages SUITE RELEASE: those with the kernel and its modules.
image_packages() {
	if [[ $1 == bookworm || $1 == bullseye ]]; then
		echo "linux-image-$2"
	else
		dependencies "linux-image-$2" '^linux-(base|binary|modules)-[0-9]'
	fi
}

# fetch SUITE ARCH FLAVOUR DIR
fetch() {
	local suite=$1 arch=$2 dir=$4 root=$4/root headers release common kbuild image

	use_archive "$suite" "$arch"
	headers=$(headers_package "$3")
	release=${headers#linux-headers-}
	common=$(dependencies "$headers" '^linux-headers-.*-common')
	kbuild=$(dependencies "$headers" '^linux-kbuild-')
	say "Unpacking Linux $release into $dir"

	image=$(image_packages "$suite" "$release")
	mkdir "$root"
	# shellcheck disable=SC2086 # A list.
	unpack "$root" $image "$headers" "$common"
	use_archive "$suite" amd64
	unpack "$root" "$kbuild"

	find "$root" -type f -name 'vmlinuz*' -exec mv {} "$dir/vmlinuz" \;
	ln -s "root/usr/src/$headers" "$dir/build"
	sed -i "s#/usr/src/#$root/usr/src/#" "$dir/build/Makefile"
	keep_drivers "$dir" "$release"
	# shellcheck disable=SC2086 # A list.
	[ "$suite" = bookworm ] || unpack_toolchain "$dir/toolchain" ${TOOLCHAINS[$suite]}
}

# fetch_drivers SUITE ARCH FLAVOUR DIR. Few guests need them, and they are most of a kernel's size.
fetch_drivers() {
	local release image

	release=$(basename "$4"/../initramfs/lib/modules/*)
	say "Unpacking the drivers of Linux $release into $4"
	use_archive "$1" "$2"
	image=$(image_packages "$1" "$release")
	# shellcheck disable=SC2086 # A list.
	unpack "$4" $image
}

# settings_of KERNEL
settings_of() {
	grep -h '^CONFIG_' "$ROOT"/tests/kernels/{common,"$1"}.config
}

# kernel_make SOURCE ARGUMENT...
kernel_make() {
	env -u MAKEFLAGS -u ARCH -u CC -u CFLAGS make -s -j"$JOBS" CC="${BUILT_KERNELS[$name]}" -C "$@"
}

# configure SOURCE SETTINGS: Kconfig silently drops a setting whose dependencies are not met.
configure() {
	local dropped

	kernel_make "$1" tinyconfig >/dev/null
	(cd "$1" && scripts/kconfig/merge_config.sh -m .config "$2" >/dev/null)
	kernel_make "$1" olddefconfig
	dropped=$(grep -v '=n$' "$2" | grep -vxFf "$1/.config" || true)
	[ -z "$dropped" ] || die "the kernel's configuration lacks ${dropped//$'\n'/ }"
}

# build_kernel DIR
build_kernel() {
	local source=$1/source

	say "Building a kernel in $1, once; this takes a quarter of an hour of CPU time"
	use_archive bookworm amd64
	[ -d "$scratch/source" ] || unpack "$scratch/source" linux-source-6.12
	mkdir "$source"
	tar -x -f "$scratch/source/usr/src/linux-source-6.12.tar.xz" -C "$source" --strip-components 1
	settings_of "$name" >"$1/settings"
	configure "$source" "$1/settings"
	kernel_make "$source" bzImage modules
	kernel_make "$source" modules_install INSTALL_MOD_PATH="$1/root"
	kernel_make "$source" run-command \
		KBUILD_RUN_COMMAND="scripts/package/install-extmod-build $1/build"
	cp "$source/.config" "$1/build"
	cp "$source/arch/x86/boot/bzImage" "$1/vmlinuz"
	cp -r "$1/root" "$1/drivers"
	keep_drivers "$1" "$(cat "$source/include/config/kernel.release")"
	rm -r "$source" "$1/root"
}

with_drivers=
[ "${1:-}" != --drivers ] || { with_drivers=1 && shift; }
[ $# -gt 0 ] || set -- x86-6.1 x86-6.12 arm64-6.1 x86-7.3
make_scratch
for name; do
	dir=$CACHE/kernels/$name
	if [ -n "${BUILT_KERNELS[$name]:-}" ]; then
		settings_of "$name" | cmp -s - "$dir/settings" || rm -f "$dir/.complete"
		cached "$dir" build_kernel
	elif [ -n "${KERNELS[$name]:-}" ]; then
		# shellcheck disable=SC2086 # Three words.
		cached "$dir" fetch ${KERNELS[$name]}
		# shellcheck disable=SC2086 # The same.
		[ -z "$with_drivers" ] || cached "$dir/drivers" fetch_drivers ${KERNELS[$name]}
	else
		die "unknown kernel '$name'; choose from ${!KERNELS[*]} ${!BUILT_KERNELS[*]}"
	fi
	echo "$dir"
done
