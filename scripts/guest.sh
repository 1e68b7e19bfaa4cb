#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: guest.sh [OPTION...] SCRIPT...
# Boots an emulated guest and runs the scripts there in turn. Fails if one does, or if the kernel
# complains. docs/internals/testing.md says what a script finds there. A script with a line
# `# drivers: NAME...` can modprobe those modules of the guest's kernel.
#
#   --kernel NAME    x86-6.1 (default), or another that kernels.sh lists
#   --cpus N         QEMU's -smp (default 2; 1 with --icount)
#   --virtual-time   the clock follows the instruction count, and idle time is skipped
#   --icount         the same, at one instruction a nanosecond
#   --timeout S      for each script (default 120)
#   --append ARGS    more kernel command line
#   --qemu ARGS      more QEMU options
#   --host-root      the host's root, read-only, in /host, with its /usr and /etc in place
#   --out DIR        receives the files left in /out
#   --keep DIR       keep console.log, root/ and share/SCRIPT/{log,status,out} in this new folder
#   --root DIR       start from this root, made by guest-root.sh, and build nothing
#   --bare           leave out pwrread and pwrtrace.ko
#   --suite DIR      add its modules/ and programs/, and run its prelude.sh before each script
set -euo pipefail
shopt -s nullglob
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/lib.sh"

SLOTS=2
# Seconds on top of a script's own limit, for booting and cleaning up.
GRACE=90

name=x86-6.1 cpus='' icount_shift='' limit=120 append='' host_root='' out='' work='' root=''
root_options=() qemu_options=()

parse_options() {
	local parsed words

	parsed=$(getopt -n guest.sh -o h -l kernel:,cpus:,virtual-time,icount,timeout:,append: \
		-l qemu:,host-root,out:,keep:,root:,bare,suite:,help -- "$@") || exit 2
	eval "set -- $parsed"
	while [ "$1" != -- ]; do
		case $1 in
		--kernel) name=$2 && shift ;;
		--cpus) cpus=$2 && shift ;;
		--virtual-time) icount_shift=${icount_shift:-2} ;;
		--icount) icount_shift=0 cpus=${cpus:-1} ;;
		--timeout) limit=$2 && shift ;;
		--append) append+=" $2" && shift ;;
		--qemu) read -ra words <<<"$2" && qemu_options+=("${words[@]}") && shift ;;
		--host-root) host_root=1 ;;
		--out) out=$2 && shift ;;
		--keep) work=$(realpath -m "$2") && shift ;;
		--root) root=$2 && shift ;;
		--bare) root_options+=(--bare) ;;
		--suite) root_options+=(--suite "$2") && shift ;;
		*) usage && exit ;;
		esac
		shift
	done
	shift
	scripts=("$@")
	[ $# -gt 0 ] || die "no script to run; try --help"
	[[ $limit =~ ^[1-9][0-9]*$ ]] || die "--timeout takes whole seconds, not '$limit'"
	[[ -z $host_root || $name == x86-* ]] || die "--host-root needs an x86 guest"
}

make_initramfs() {
	local script id drivers watchdog=$limit retranslate=

	if [ -n "$root" ]; then
		cp -r "$root" "$work/root"
	else
		"$ROOT/scripts/guest-root.sh" "${root_options[@]}" "$name" "$work/root"
	fi
	mapfile -t drivers < <(sed -n 's/^# drivers://p' "${scripts[@]}" | xargs -rn 1)
	[ ${#drivers[@]} -eq 0 ] || "$ROOT/scripts/guest-drivers.sh" "$name" "$work/root" "${drivers[@]}"
	mkdir "$work/root/scripts"
	ids=()
	for script in "${scripts[@]}"; do
		id=$(basename "$script" .sh | tr -c 'A-Za-z0-9_.\n-' _)
		[ ! -e "$work/root/scripts/$id" ] || die "two scripts are named $id"
		cp "$script" "$work/root/scripts/$id"
		ids+=("$id")
	done
	# Virtual time races ahead whenever the guest waits for the host's files.
	[[ -z $icount_shift || -z $host_root ]] || watchdog=
	# Without the instruction clock the CPUs run in parallel: see tests/guest/modules/retranslate.c.
	[[ -n $icount_shift || $name != x86-* ]] || retranslate=1
	echo "KERNEL=$name SCRIPTS='${ids[*]}' WATCHDOG=$watchdog HOST_ROOT=$host_root" \
		"RETRANSLATE=$retranslate" >"$work/root/settings"
	chmod -R a+rX "$work/root"
	(cd "$work/root" && find . | cpio --quiet -o -H newc -R 0:0) >"$scratch/initramfs"
}

# More guests than this at once starve each other into time-outs.
take_slot() {
	local slot=0 file

	while :; do
		file=/tmp/pwrtrace-guest-slot.$((slot++ % SLOTS))
		[ -e "$file" ] || (umask 0 && : >>"$file")
		exec 8<"$file"
		! flock -w 0.3 8 || return 0
	done
}

# In real time, a guest's time-stamp counter is the host's. Left to measure its rate on a busy host,
# the kernel can be wrong by a factor of 20, and all its timers with it.
host_tsc_khz() {
	cc -O2 -o "$scratch/tsc-khz" "$ROOT/scripts/tsc-khz.c" && "$scratch/tsc-khz"
}

start_qemu() {
	local machine share=local,security_model=none,multidevs=remap
	local cmdline='panic=-1 oops=panic loglevel=5 cryptomgr.notests'

	case $name in
	arm64-*)
		machine=(aarch64 -M virt -cpu cortex-a72)
		cmdline+=' console=ttyAMA0'
		;;
	*)
		# Without RDRAND, the first use of random numbers spins for a second.
		machine=(x86_64 -M pc -cpu "qemu64,+arat,+rdrand")
		# On a busy host, the kernel's checks of one clock against another fail.
		cmdline+=' console=ttyS0 tsc=reliable no_timer_check'
		[[ $name != *-clang ]] || cmdline+=' tsc=unstable'
		[ -n "$icount_shift" ] || cmdline+=" tsc_early_khz=$(host_tsc_khz)"
		;;
	esac
	[ -z "$icount_shift" ] || machine+=(-icount "shift=$icount_shift,sleep=off" -rtc clock=vm)
	[ -z "$host_root" ] || machine+=(-virtfs "$share,mount_tag=host,path=/,readonly=on")

	# The outer limit holds even if this script is killed.
	timeout -s KILL $(((limit + GRACE) * ${#ids[@]} + GRACE)) \
		"$ROOT/scripts/qemu.sh" "${machine[@]}" \
		-accel tcg -smp "${cpus:-2}" -m 1G -nodefaults -display none -no-reboot \
		-serial "file:$work/console.log" -virtfs "$share,mount_tag=share,path=$work/share" \
		-kernel "$CACHE/kernels/$name/vmlinuz" -initrd "$scratch/initramfs" \
		-append "$cmdline$append" "${qemu_options[@]}" </dev/null &
	qemu=$!
}

# wait_for FILE: fails if the guest ends, or runs out of time, before it writes the file.
wait_for() {
	local deadline=$((SECONDS + limit + GRACE))

	while [ ! -s "$1" ] && kill -0 "$qemu" 2>/dev/null; do
		if [ "$SECONDS" -ge "$deadline" ]; then
			say "guest.sh: the guest ran out of time"
			kill "$qemu"
			return 1
		fi
		sleep 0.2
	done
	[ -s "$1" ]
}

# Prints each script's output as it ends. Fails if a script did.
follow_scripts() {
	local id dir failed=0

	for id in "${ids[@]}"; do
		dir=$work/share/$id
		if ! wait_for "$dir/status"; then
			say "guest.sh: the guest never finished $id"
			return 1
		fi
		cat "$dir/log"
		[ -z "$out" ] || cp -r "$dir/out/." "$out"
		if ! grep -Eqx '0|77' "$dir/status"; then
			say "guest.sh: $id failed with status $(cat "$dir/status")"
			failed=1
		fi
	done
	return "$failed"
}

ends_cleanly() {
	wait_for "$work/share/.verdict" && wait "$qemu" &&
		! grep -Eqf "$ROOT/tests/guest/faults.regex" "$work/console.log"
}

parse_options "$@"
make_scratch
work=${work:-$scratch/work}
mkdir -p "$(dirname "$work")" ${out:+"$out"}
mkdir "$work" "$work/share"
make_initramfs
"$ROOT/scripts/qemu.sh"
take_slot
start_qemu
trap 'kill "$qemu" 2>/dev/null || true; rm -rf "$scratch"' EXIT

status=0
follow_scripts || status=1
if ! ends_cleanly; then
	say "guest.sh: the kernel complained, or the guest gave no verdict. Its console:"
	tail -n 120 "$work/console.log" >&2
	rm -f "$work/share/.verdict"
	status=1
fi
exit "$status"
