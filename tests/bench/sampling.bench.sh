#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Counts the instructions that a PMU sample costs under pwrread and perf, in one arm64 guest. There
# an instruction is a nanosecond and a cycle, so a busy CPU's extra time is the tracer's cost.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=scripts/apt.sh
. "$ROOT/scripts/apt.sh"

PERIOD=100000

fetch_perf() {
	local names

	say "Unpacking perf for arm64 into $1"
	use_archive bookworm arm64
	names=$(closure linux-perf)
	# shellcheck disable=SC2086 # A list.
	unpack "$1" $names
}

make_root() {
	local from=$CACHE/sysroots/perf-arm64

	cached "$from" fetch_perf
	"$ROOT/scripts/guest-root.sh" arm64-6.1 "$1"
	aarch64-linux-gnu-gcc -O2 -Wall -Wextra -Werror -fno-omit-frame-pointer -o "$1/bin/spin" \
		"$ROOT/tests/bench/spin.c"
	mkdir "$1/lib/perf"
	cp -a "$from/usr/bin/perf" "$from"/{usr/,}lib/aarch64-linux-gnu/*.so* "$1/lib/perf"
}

# samples RESULT: prints the number of samples, and of losses.
samples() {
	case ${1##*/} in
	pwrread*)
		"$BUILD/pwrread" report "$1" --view hotspots --format json | jq '[.rows[].samples] | add'
		"$BUILD/pwrread" report "$1" --format json |
			jq '.rows[] | select(.metric == "lost_records").value'
		;;
	perf*)
		perf report -f --stats -i "$1" |
			awk '$1 ~ /^LOST/ { lost += $3 } $1 == "SAMPLE" && !n { n = $3 }
			     END { print n + 0; print lost + 0 }'
		;;
	esac
}

make_scratch
make_root "$scratch/root"
cat >"$scratch/sample.sh" <<END
perf() {
	/lib/perf/ld-linux-aarch64.so.1 --library-path /lib/perf /lib/perf/perf "\$@"
}
load pwrtrace
cd /out
spin >untraced.ns
pwrread record -e cycles/period=$PERIOD/ -o pwrread -- spin >pwrread.ns
pwrread record -e cycles/period=$PERIOD/ -g -o pwrread-stacks -- spin >pwrread-stacks.ns
spin deep >untraced-deep.ns
pwrread record -e cycles/period=$PERIOD/ -g -o pwrread-deep -- spin deep >pwrread-deep.ns
unload pwrtrace
perf record -q -N -B -a -e cycles -c $PERIOD -o perf -- spin >perf.ns
perf record -q -N -B -a -e cycles -c $PERIOD -g -o perf-fp -- spin >perf-fp.ns
perf record -q -N -B -a -e cycles -c $PERIOD -g -o perf-fp-deep -- spin deep >perf-fp-deep.ns
perf record -q -N -B -a -e cycles -c $PERIOD --call-graph dwarf -m 16M -o perf-dwarf -- spin >perf-dwarf.ns
END
"$ROOT/scripts/guest.sh" --kernel arm64-6.1 --icount --timeout 600 --root "$scratch/root" \
	--out "$scratch" "$scratch/sample.sh"

for tracer in pwrread perf pwrread-stacks perf-fp perf-dwarf pwrread-deep perf-fp-deep; do
	untraced=untraced
	[[ $tracer != *-deep ]] || untraced+=-deep
	echo "$tracer $(cat "$scratch/"{"$untraced","$tracer"}.ns | xargs)" \
		"$(samples "$scratch/$tracer" | xargs)"
done | awk -v period="$PERIOD" '
	function compare(ours, theirs) {
		printf "%s against %s: %.0f%%, under 100%%: %s\n", ours, theirs,
			100 * cost[ours] / cost[theirs], cost[ours] < cost[theirs] ? "met" : "MISSED"
		failed += cost[ours] >= cost[theirs]
	}
	BEGIN { printf "%-15s %8s %5s %13s\n", "tracer", "samples", "lost", "instr/sample" }
	{
		due = $3 / period
		cost[$1] = ($3 - $2) / due
		printf "%-15s %8d %5d %13.0f\n", $1, $4, $5, cost[$1]
		if ($5 != "0" || $4 + 0 < 0.9 * due) {
			printf "%s is void: %d samples were due\n", $1, due
			failed++
		}
	}
	END {
		print ""
		compare("pwrread", "perf")
		compare("pwrread-stacks", "perf-fp")
		printf "pwrread-deep against perf-fp-deep: %.0f%%, with no target\n",
			100 * cost["pwrread-deep"] / cost["perf-fp-deep"]
		compare("pwrread-stacks", "perf-dwarf")
		exit failed > 0
	}'
