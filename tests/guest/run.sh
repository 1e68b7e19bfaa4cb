#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh [--suite DIR] 'KERNEL...' [CASE...]
# Runs tests/guest/cases/*/CASE.sh (default: all) on those of the kernels that each asks for.
# Cases with equal machine settings share a boot. With --suite (see guest.sh), cases are
# looked for in DIR/cases first.
set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

CASES=$ROOT/tests/guest/cases
suite=guest suite_dir=$ROOT/tests/guest root_options=()

# case_file NAME
case_file() {
	local file

	for file in "$suite_dir/cases/$1" "$CASES"/*/"$1"; do
		[ ! -e "$file" ] || break
	done
	echo "$file"
}

# Prints a case's header as lines of `KEY VALUE`.
header() {
	sed -En -e '/^(#|$)/!q' \
		-e 's/^# (virtual-time|icount|debug-icount|host-root|alone) *$/\1/p' \
		-e 's/^# (kernels|cpus|append|qemu|timeout): *(.*[^ ]) *$/\1 \2/p' \
		"$(case_file "$1.sh")"
}

# runs_on CASE KERNEL
runs_on() {
	local wanted word

	wanted=$(header "$1" | sed -n 's/^kernels //p')
	for word in $wanted; do
		[[ $word =~ ^(x86|arm64)-[0-9.]+(-rt|-debug)?$ ]] || die "$1: '$word' is no kernel"
	done
	[[ " $wanted " != *' x86-6.1 '* ]] || wanted+=' x86-6.1-oldest x86-5.10'
	[[ " $wanted " != *' x86-6.12 '* ]] || wanted+=' x86-7.3 x86-6.12-rt x86-6.12-debug x86-6.12-clang'
	[[ $2 == x86-* ]] || ! grep -qx host-root <(header "$1") || return 1
	[[ -z $wanted || " $wanted " == *" $2 "* ]]
}

# Prints what must be equal for cases to share a boot.
machine_of() {
	header "$1" | sed -E -e '/^(kernels|timeout) /d' -e "s/^alone/alone $1/" | sort |
		awk '/^icount$/ { icount = 1 } /^cpus / { cpus = 1 } { print }
		     END { if (!cpus) print "cpus", icount ? 1 : 2 }' | sort
}

# check_on_host KERNEL CASE RUN
check_on_host() {
	# shellcheck disable=SC2016 # The inner shell expands these.
	env -C "$3/share/$2/out" KERNEL="$1" SYSROOT="$3/root" PATH="$BUILD:$PATH" \
		timeout -v 300 bash -euo pipefail -c '. "$ROOT/tests/cli/lib.sh"; . "$0"' \
		"$(case_file "$2.host.sh")" </dev/null
}

# prepare KERNEL CASE: lets the case put files in the guest's /data.
prepare() {
	local script status=0

	script=$(case_file "$2.prepare.sh")
	[ -e "$script" ] || return 0
	env -C "$scratch/$1/data" bash -euo pipefail "$script" </dev/null >"$RUNS/$1.log" 2>&1 ||
		status=$?
	record_result "$suite" "$1/(preparing $2)" "$status" "$RUNS/$1.log"
}

# judge KERNEL CASE RUN
judge() {
	local dir=$3/share/$2 status

	if [ ! -s "$dir/status" ]; then
		record_result "$suite" "$1/$2" 1 "$3.log"
		return
	fi
	status=$(cat "$dir/status")
	if [ "$status" -eq 0 ] && [ -e "$(case_file "$2.host.sh")" ]; then
		check_on_host "$@" >>"$dir/log" 2>&1 || status=$?
	fi
	record_result "$suite" "$1/$2" "$status" "$dir/log"
}

# boot KERNEL CASE...
boot() {
	local kernel=$1 run=$RUNS/$1.$2 options=() scripts=() key value name limit

	shift
	while read -r key value; do
		case $key in
		alone) ;;
		debug-icount) [[ $kernel != *-debug ]] || options+=(--icount) ;;
		*) options+=("--$key" ${value:+"$value"}) ;;
		esac
	done < <(machine_of "$1")
	for name; do
		scripts+=("$(case_file "$name.sh")")
	done
	limit=$(for name; do header "$name"; done |
		awk -v most=120 '$1 == "timeout" && $2 > most { most = $2 } END { print most }')
	[[ $kernel != *-debug ]] || limit=$((3 * limit))

	rm -rf "$run"
	"$ROOT/scripts/guest.sh" --kernel "$kernel" --root "$scratch/$kernel" --keep "$run" \
		--timeout "$limit" "${options[@]}" "${scripts[@]}" >/dev/null 2>"$run.log" || true
	for name; do
		judge "$kernel" "$name" "$run"
	done
	rm -rf "$run/root"
	if [ ! -s "$run/share/.verdict" ]; then
		record_result "$suite" "$kernel/(the boot of $1)" 1 "$run.log"
	fi
}

# test_kernel KERNEL: starts its boots in the background.
test_kernel() {
	local -A boots=()
	local name machine status=0

	for name in "${cases[@]}"; do
		if runs_on "$name" "$1"; then
			boots[$(machine_of "$name")]+=" $name"
		fi
	done
	[ ${#boots[@]} -gt 0 ] || return 0

	"$ROOT/scripts/guest-root.sh" "${root_options[@]}" "$1" "$scratch/$1" >"$RUNS/$1.log" 2>&1 ||
		status=1
	record_result "$suite" "$1/(builds without warnings)" "$status" "$RUNS/$1.log"
	[ "$status" -eq 0 ] || return 0
	# shellcheck disable=SC2048 # Lists.
	for name in ${boots[*]}; do
		prepare "$1" "$name"
	done

	for machine in "${!boots[@]}"; do
		limit_jobs $((JOBS < 2 ? 1 : 2))
		# shellcheck disable=SC2086 # A list.
		boot "$1" ${boots[$machine]} &
		for name in ${boots[$machine]}; do
			expected+=("$1/$name")
		done
	done
}

if [[ $# -ge 2 && $1 == --suite ]]; then
	suite=$(basename "$2") suite_dir=$(realpath -e "$2") root_options=(--suite "$2")
	shift 2
fi
[ $# -ge 1 ] || die "$(usage)"
read -ra kernels <<<"$1"
shift
[ $# -gt 0 ] || set -- "$CASES"/*/*.sh
cases=() expected=()
for name; do
	[[ $name != *.host.sh && $name != *.prepare.sh ]] || continue
	cases+=("$(basename "$name" .sh)")
	[ -f "$(case_file "${cases[-1]}.sh")" ] || die "no case in $CASES is named ${cases[-1]}"
done

export ROOT BUILD
make_scratch
RUNS=$BUILD/$suite/runs
mkdir -p "$RUNS"
start_suite "$suite"
for kernel in "${kernels[@]}"; do
	test_kernel "$kernel"
done
wait
require_results "$suite" "${expected[@]}"
summarise "$suite"
