# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Shared by the scripts that run on the host.

ROOT=$(realpath "$(dirname "${BASH_SOURCE[0]}")/..")
BUILD=$(cd "$ROOT" && realpath -m "${BUILD:-build}")
# shellcheck disable=SC2034 # For those that source this.
CACHE=${PWRTRACE_CACHE:-${XDG_CACHE_HOME:-~/.cache}/pwrtrace}
JOBS=${JOBS:-$(nproc)}
# Debian keeps depmod and modprobe off a user's path.
PATH=$PATH:/usr/sbin:/sbin

say() {
	printf '%s\n' "$*" >&2
}

die() {
	say "${0##*/}: $*"
	exit 2
}

# Prints the comment at the top of the running script.
usage() {
	sed -n '4,/^[^#]/s/^# \?//p' "$0"
}

as_root() {
	if [ "$EUID" -eq 0 ]; then
		"$@"
	else
		command -v sudo >/dev/null || die "this needs root, and sudo is not installed: $*"
		sudo "$@"
	fi
}

# Runs make in the checkout, with the build directory spelt as the dependency files spell it.
project_make() {
	MAKEFLAGS='' make -s -C "$ROOT" -j"$JOBS" BUILD="${BUILD#"$ROOT"/}" "$@"
}

# Sets $scratch to a directory that is removed on exit.
make_scratch() {
	scratch=$(mktemp -d -t pwrtrace.XXXXXX)
	trap 'rm -rf "$scratch"' EXIT
}

# limit_jobs N: waits until fewer than N background jobs run.
limit_jobs() {
	while [ "$(jobs -rp | wc -l)" -ge "$1" ]; do
		wait -n || true
	done
}

# packages GROUP...: prints the Debian packages in scripts/deps/GROUP*.list.
packages() {
	local group

	for group; do
		cat "$ROOT/scripts/deps/$group"*.list
	done | sed -e 's/#.*//' -e 's/[[:space:]]//g' -e '/^$/d' | sort -u
}

# cached DIR COMMAND...: unless DIR is complete, runs `COMMAND... DIR` to fill it. Of several
# callers one fills and the others wait; an interrupted attempt is thrown away by the next.
cached() {
	local dir=$1

	shift
	[ ! -e "$dir/.complete" ] || return 0
	mkdir -p "$(dirname "$dir")"
	(
		flock 9
		[ ! -e "$dir/.complete" ] || exit 0
		rm -rf "$dir"
		mkdir "$dir"
		"$@" "$dir" >&2
		touch "$dir/.complete"
	) 9>"$dir.lock"
}

start_suite() {
	mkdir -p "$BUILD/results"
	: >"$BUILD/results/$1.tap"
}

# record_result SUITE NAME STATUS LOG: status 0 passed, 77 skipped, any other failed.
record_result() {
	local line details=

	case $3 in
	0) line="ok - $2" ;;
	77) line="ok - $2 # SKIP $(tail -n 1 "$4")" ;;
	*)
		line="not ok - $2"
		details=$'\n'$(tail -n 100 "$4" | sed 's/^/#   /'; echo "#   exit status $3")
		;;
	esac
	echo "$line" >>"$BUILD/results/$1.tap"
	echo "$line$details"
}

# require_results SUITE NAME...: a test whose runner died in the background has failed.
require_results() {
	local suite=$1 name

	shift
	for name; do
		sed -E 's/^(not )?ok - //; s/ # SKIP.*//' "$BUILD/results/$suite.tap" |
			grep -xF "$name" >/dev/null || record_result "$suite" "$name" 1 /dev/null
	done
}

# summarise SUITE...: prints the totals; fails if a test did, or if none ran.
summarise() {
	local suites=("${@/%/.tap}")

	awk '/^ok.*# SKIP/ { skipped++; next }
	     /^ok/ { passed++ }
	     /^not ok/ { failed++; print }
	     END {
		if (skipped)
			print skipped " skipped"
		printf "%d passed, %d failed\n", passed, failed
		exit failed || !(passed + skipped)
	     }' "${suites[@]/#/$BUILD/results/}"
}
