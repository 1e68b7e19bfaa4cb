#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: build-module.sh KERNEL DIR [MAKE-ARGUMENT...]
# Builds a Kbuild directory of the checkout for a guest kernel, in build/guest/KERNEL/DIR, and
# prints that folder. Any warning fails it.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

# Before Linux 6.13, Kbuild writes beside a module's sources: so give it a tree of links to them,
# without the files that a build in the checkout leaves (those that git ignores, by name).
link_sources() {
	local ignored=() pattern file

	while read -r pattern; do
		ignored+=(! -name "${pattern##*/}")
	done < <(grep -hsEv '^(#|$)|/$' "$ROOT/.gitignore" "$source/.gitignore")

	find "$out" -type l -delete
	(cd "$source" && find . -type f "${ignored[@]}") | while read -r file; do
		mkdir -p "$out/${file%/*}"
		ln -sf "$source/$file" "$out/$file"
	done
	ln -sfn "$ROOT/include" "$BUILD/guest/$name/include"
}

kbuild() {
	# BTF needs pahole, and nothing here reads it.
	local command=(env -u MAKEFLAGS -u ARCH -u CC -u CFLAGS LC_ALL=C
		make -s -j"$JOBS" -C "$(realpath "$kernel/build")" M="$out" KCFLAGS=-Werror
		CONFIG_DEBUG_INFO_BTF_MODULES= CONFIG_PAHOLE_VERSION=0)

	# KASAN's redzones double a frame.
	[[ $name != *-debug ]] || command+=(KCFLAGS='-Werror -Wframe-larger-than=4096')
	[[ $name != *-clang ]] || command+=(CC=clang-19)
	[[ $name != arm64-* ]] || command+=(CROSS_COMPILE=aarch64-linux-gnu-)
	if [ -d "$kernel/toolchain" ]; then
		# shellcheck disable=SC2016 # The inner shell expands these.
		command=(unshare --map-root-user --mount sh -c 'mount --bind "$0" /usr && exec "$@"'
			"$kernel/toolchain/usr" "${command[@]}")
	fi
	"${command[@]}" "$@" modules
}

is_current() {
	[ -e "$out/.built" ] &&
		[ -z "$(find "$source" "$ROOT/include" "$kernel/.complete" -newer "$out/.built")" ]
}

[ $# -ge 2 ] || die "$(usage)"
name=$1
source=$(realpath -e "$2")
shift 2
kernel=$("$ROOT/scripts/kernels.sh" "$name")
out=$BUILD/guest/$name/${source#"$ROOT"/}
mkdir -p "$out"
exec 9>"$out.lock"
flock 9

if [ $# -gt 0 ] || ! is_current; then
	say "  KBUILD  ${source#"$ROOT"/} for $name $*"
	rm -f "$out/.built" "$out"/*.ko
	touch "$out/.started"
	link_sources
	kbuild "$@" 2>&1 | tee "$out/.log" >&2
	if grep -Eqi '(warning|error):' "$out/.log"; then
		# Or the next build would find them up to date, and pass.
		find "$out" \( -name '*.o' -o -name '*.ko' \) -delete
		die "warnings in ${source#"$ROOT"/} for $name"
	fi
	mv "$out/.started" "$out/.built"
fi
echo "$out"
