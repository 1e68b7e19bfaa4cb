#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: guest-root.sh [--bare] [--suite SUITE] KERNEL DIR
# Builds what is stale and lays out a guest's root file system in DIR.
# --bare leaves out pwrread and pwrtrace.ko. --suite adds that folder's modules/, programs/ and
# prelude.sh.
set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

# add_libraries ELF: copies the shared libraries it needs, and theirs.
add_libraries() {
	local name found

	for name in $(LC_ALL=C readelf -d "$1" 2>/dev/null | sed -n 's/.*NEEDED.*\[\(.*\)\]/\1/p'); do
		[ ! -e "$root/lib/$triplet/$name" ] || continue
		found=$userland/usr/lib/$triplet/$name
		[ -e "$found" ] || found=$libc_dir/$name
		[ -e "$found" ] || die "$1 needs $name: add its package to scripts/deps/initramfs.list"
		cp -L "$found" "$root/lib/$triplet/$name"
		add_libraries "$found"
	done
}

add_program() {
	cp "$1" "$root/bin/"
	add_libraries "$1"
}

# Debian 12's jq 1.6 takes seconds to start under emulation. Debian 13's needs its own libc.
add_jq() {
	local from

	from=$("$ROOT/scripts/sysroot.sh" "$arch" jq trixie)
	mkdir "$root/lib/jq"
	cp -L "$from/usr/bin/jq" "$root/lib/jq"
	cp -L "$from/usr/lib/$triplet/"{lib{c.so.6,m.so.6,jq.so.1,onig.so.5},"${loader##*/}"} \
		"$root/lib/jq"
	printf '#!/bin/sh\nexec /lib/jq/%s --library-path /lib/jq /lib/jq/jq "$@"\n' \
		"${loader##*/}" >"$root/bin/jq"
	chmod +x "$root/bin/jq"
}

add_modules() {
	local built

	built=$("$ROOT/scripts/build-module.sh" "$name" "$ROOT/$1")
	flock "$built.lock" find "$built" -name '*.ko' -exec cp -t "$root/modules" {} +
}

# add_test_programs SUITE
add_test_programs() {
	local out=$BUILD/${1##*/}/programs-$arch file

	mkdir -p "$out"
	for file in "$ROOT/$1"/programs/*.mk; do
		project_make -f "${file#"$ROOT"/}" CC="$triplet-gcc" ARCH="$arch" \
			OUT="${out#"$ROOT"/}" >&2
	done
	for file in "$out"/*; do
		[[ ! -f $file || ! -x $file ]] || add_program "$file"
	done
}

add_reader() {
	if [ "$arch" = x86_64 ]; then
		project_make user >&2
		add_program "$BUILD/pwrread"
	else
		project_make static ARCH="$arch" >&2
		add_program "$BUILD/static-$arch/pwrread"
	fi
}

bare='' suite=''
while [ $# -gt 2 ]; do
	case $1 in
	--bare) bare=1 ;;
	--suite) suite=$(realpath -e --relative-to "$ROOT" "$2") && shift ;;
	*) break ;;
	esac
	shift
done
[ $# -eq 2 ] || die "$(usage)"
name=$1
root=$2

case $name in
arm64-*)
	arch=arm64 triplet=aarch64-linux-gnu
	libc_dir=/usr/$triplet/lib loader=lib/ld-linux-aarch64.so.1
	;;
*)
	arch=x86_64 triplet=x86_64-linux-gnu
	libc_dir=/usr/lib/$triplet loader=lib64/ld-linux-x86-64.so.2
	;;
esac
kernel=$("$ROOT/scripts/kernels.sh" "$name")
userland=$("$ROOT/scripts/sysroot.sh" "$arch" initramfs)

mkdir -p "$root"/{bin,data,dev,etc,host,lib/$triplet,lib64,modules,out,proc,share,sys,tmp,usr}
cp -r "$kernel/initramfs/." "$root"
cp "$ROOT"/tests/guest/{init,lib.sh,faults.regex} "$ROOT/tests/assert.sh" "$root"
[ ! -d "$ROOT/tests/guest/data" ] || cp -r "$ROOT/tests/guest/data" "$root"
printf '%s\n' root:x:0:0::/tmp:/bin/sh nobody:x:65534:65534::/tmp:/bin/sh >"$root/etc/passwd"
printf '%s\n' root:x:0: nogroup:x:65534: >"$root/etc/group"
cp -L "$libc_dir/${loader##*/}" "$root/$loader"
# glibc loads this one by hand, to cancel or end a thread.
cp -L "$libc_dir/libgcc_s.so.1" "$root/lib/$triplet/"
add_program "$userland/bin/busybox"
add_jq

[ ! -e "$ROOT/tests/guest/modules/Kbuild" ] || add_modules tests/guest/modules
[ -n "$bare" ] || add_modules kmod
if [ -n "$suite" ]; then
	[ ! -d "$ROOT/$suite/modules" ] || add_modules "$suite/modules"
	[ ! -e "$ROOT/$suite/prelude.sh" ] || cp "$ROOT/$suite/prelude.sh" "$root"
fi

# Guests start side by side, and two makes must not write one object.
mkdir -p "$BUILD/guest"
exec 9>"$BUILD/guest/$arch.lock"
flock 9
add_test_programs tests/guest
[ -z "$suite" ] || add_test_programs "$suite"
[ -n "$bare" ] || add_reader
