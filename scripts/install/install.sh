#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: install.sh reader|module|remove...
# Copies what is built to $DESTDIR$PREFIX, or removes it. make sets these, $UNITDIR and $KDIR.
set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../lib.sh"

[ $# -gt 0 ] || die "$(usage)"
[[ ${PREFIX:?} == /* ]] || die "PREFIX must start with a slash, and '$PREFIX' does not"
prefix=$DESTDIR${PREFIX%/}
modules=$DESTDIR/lib/modules
# A folder of its own, so that removal never takes a module that DKMS installed.
MODULE_PATH=extra/pwrtrace/pwrtrace.ko

# each_file ACTION: runs `ACTION MODE SOURCE TARGET` for each file of the reader.
each_file() {
	local file

	"$1" 755 "$BUILD/pwrread" "$prefix/bin/pwrread"
	"$1" 644 "$BUILD/pwrread.1" "$prefix/share/man/man1/pwrread.1"
	"$1" 644 "$ROOT/scripts/install/completion.sh" \
		"$prefix/share/bash-completion/completions/pwrread"
	"$1" 644 "$BUILD/pwrtrace.service" "$DESTDIR$UNITDIR/pwrtrace.service"
	for file in "$ROOT"/user/model/formulas/*/*.ini; do
		"$1" 644 "$file" "$prefix/share/pwrtrace/formulas/${file#"$ROOT"/user/model/formulas/}"
	done
	for file in "$ROOT"/scripts/prometheus/*.yml; do
		"$1" 644 "$file" "$prefix/share/pwrtrace/prometheus/${file##*/}"
	done
	for file in "$ROOT"/README*.md "$ROOT"/docs/*/*.*; do
		"$1" 644 "$file" "$prefix/share/doc/pwrtrace/${file#"$ROOT"/}"
	done
}

put() {
	install -D -m "$1" "$2" "$3"
}

take() {
	rm -f "$3"
}

# prune DIR...: removes those of our folders that are empty. What a user has added stays.
prune() {
	local dir

	for dir; do
		[ ! -d "$dir" ] || find "$dir" -type d -empty -delete
	done
}

index_modules() {
	[ -n "$DESTDIR" ] || depmod "$1"
}

install_reader() {
	local unit

	unit=$(<"$ROOT/scripts/install/pwrtrace.service.in")
	rm -f "$BUILD/pwrtrace.service"
	printf '%s\n' "${unit//@PREFIX@/"${PREFIX%/}"}" >"$BUILD/pwrtrace.service"
	each_file put
	say "Installed $prefix/bin/pwrread"
}

install_module() {
	local release

	# Without headers, make has said why there is no module.
	[ -d "$KDIR" ] || return 0
	if [[ -z $DESTDIR && $EUID -ne 0 ]]; then
		say "Left the module in kmod/pwrtrace.ko: only root can install it in $modules."
		return
	fi
	release=$(modinfo -F vermagic "$ROOT/kmod/pwrtrace.ko" | cut -d ' ' -f 1)
	put 644 "$ROOT/kmod/pwrtrace.ko" "$modules/$release/$MODULE_PATH"
	index_modules "$release"
	say "Installed $modules/$release/$MODULE_PATH"
}

remove() {
	local module kernel

	each_file take
	prune "$prefix/share/pwrtrace" "$prefix/share/doc/pwrtrace"
	for module in "$modules"/*/"$MODULE_PATH"; do
		kernel=${module%/"$MODULE_PATH"}
		if [ ! -w "${module%/*}" ]; then
			say "Left $module: only root can remove it."
			continue
		fi
		rm "$module"
		rmdir --ignore-fail-on-non-empty "${module%/*}" "$kernel/extra"
		index_modules "${kernel##*/}"
	done
}

for action; do
	case $action in
	reader | module) "install_$action" ;;
	remove) remove ;;
	*) die "$(usage)" ;;
	esac
done
