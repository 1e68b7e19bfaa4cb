#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Times `pwrread import` against `trace-cmd report` on this machine, on a guest's real traces, and
# then its refusals of oversized input. Fails if a figure misses its bound. TRACES_DIR names a folder
# that already has a trace.dat of one CPU, a perf.data and its kallsyms; an empty one is filled. The
# long inputs are the same events ten times in a row; zx10 has them compressed, as trace-cmd does.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"
# shellcheck source=tests/cli/oversized.sh
. "$ROOT/tests/cli/oversized.sh"

RUNS=${RUNS:-5}
LEAST_SPEED=5
MOST_GROWTH_PERCENT=10
LEAST_BINARY_RATE=2000000
LEAST_DAT_SPEED=10
MOST_BINARY_MIB=64
OVERSIZED_BYTES=300000000
REFUSAL_SECONDS=2
REFUSAL_MIB=256

# In real time: a virtual clock races ahead whenever the guest waits for one of the host's files.
record_traces() {
	cat >record.sh <<-'END'
		trace-cmd start -b 32768 -e power:cpu_idle -e sched -e irq -e irq_vectors -e timer
		culprit nanosleep 500 20000
		echo 0 >/sys/kernel/tracing/tracing_on
		trace-cmd extract -o /out/trace.dat
		trace-cmd reset
		perf record -a -g -m 64M -N --no-bpf-event --buildid-mmap -o /out/perf.data \
			-e 'power:cpu_idle,sched:sched_switch,sched:sched_wak*,irq:*' \
			-e 'irq_vectors:local_timer_*,timer:*' -- culprit nanosleep 500 20000
		cat /proc/kallsyms >/out/kallsyms
	END
	say 'Recording traces in a guest'
	"$ROOT/scripts/guest.sh" --bare --cpus 1 --host-root --timeout 600 --out "$TRACES_DIR" record.sh \
		>guest.log 2>&1 || die "the guest failed: $(tail -n 40 guest.log)"
}

# measure COMMAND...: prints its status, CPU seconds and peak MiB, and leaves its errors in stderr.
measure() {
	local TIMEFORMAT='%3U %3S' status=0

	{ time /usr/bin/time -o memory -f %M "$@" >/dev/null 2>stderr || status=$?; } 2>seconds
	awk -v status=$status -v kib="$(tail -n 1 memory)" \
		'{ print status, $1 + $2, kib / 1024 }' seconds
}

# sample NAME COMMAND...: prints the name, CPU seconds, peak MiB and the events last imported.
sample() {
	local status figures

	# Or an import would pay for deleting the result of a longer one.
	[ "$2" != pwrread ] || rm -f out.pwr
	read -r status figures < <(measure "${@:2}")
	[ "$status" -eq 0 ] || die "$1 failed: $(cat stderr)"
	printf '%s %s ' "$1" "$figures"
	pwrread report out.pwr --view platform --format json |
		jq -er '.rows[] | select(.key == "imported_events").value'
}

make_inputs() {
	trace-cmd report "$TRACES_DIR/trace.dat" >short.txt
	for round in {0..9}; do
		sed "s/\] *\([0-9]*\.[0-9]*:\)/] 1${round}00000000\1/
			s/\] \(1.\)0*\([0-9]\{7\}\.\)/] \1\2/" short.txt
	done >long.txt
	trace-cmd convert --file-version 6 --compression none -i "$TRACES_DIR/trace.dat" \
		-o plain.dat >/dev/null 2>&1
	"$ROOT/tests/bench/lengthen.py" plain.dat >long.dat
	trace-cmd convert --file-version 7 --compression zstd -i long.dat -o packed.dat >/dev/null 2>&1
	"$ROOT/tests/bench/lengthen.py" "$TRACES_DIR/perf.data" >long.data
	# Or the kernel would write them out during the first runs.
	sync ./*
}

sample_each() {
	local import=(pwrread import -o out.pwr) kallsyms=(--kallsyms "$TRACES_DIR/kallsyms")

	sample import-trace.dat "${import[@]}" "$TRACES_DIR/trace.dat"
	sample trace-cmd-report trace-cmd report "$TRACES_DIR/trace.dat"
	sample import-text "${import[@]}" short.txt
	sample import-text-x10 "${import[@]}" long.txt
	sample import-trace.dat-x10 "${import[@]}" long.dat
	sample trace-cmd-report-x10 trace-cmd report long.dat
	sample import-trace.dat-zx10 "${import[@]}" packed.dat
	sample import-perf.data "${import[@]}" "${kallsyms[@]}" "$TRACES_DIR/perf.data"
	sample import-perf.data-x10 "${import[@]}" "${kallsyms[@]}" long.data
}

# Each command's least CPU time and most memory. They take turns, so that a slow spell of the host
# falls on both sides of a comparison.
measure_speeds() {
	make_inputs
	for _ in $(seq "$RUNS"); do
		sample_each
	done >samples
	rm short.txt long.txt plain.dat long.dat packed.dat long.data
	awk '
		!($1 in least) { names[++count] = $1; least[$1] = $2; events[$1] = $4 }
		$2 < least[$1] { least[$1] = $2 }
		$3 > most[$1] { most[$1] = $3 }
		END {
			for (i = 1; i <= count; i++)
				print names[i], least[names[i]], most[names[i]], events[names[i]]
		}' samples
}

judge_speeds() {
	awk -v least=$LEAST_SPEED -v growth=$MOST_GROWTH_PERCENT -v rate=$LEAST_BINARY_RATE \
		-v least_dat=$LEAST_DAT_SPEED -v most_mib=$MOST_BINARY_MIB '
		function miss(what) { print "FAILED: " what; failed = 1 }
		function rate_of(i) { return n[i] / s[i] }
		function speed(i) { return rate_of(i) / rate_of(i >= 5 && i <= 7 ? 6 : 2) }
		{ name[NR] = $1; s[NR] = $2; mib[NR] = $3; n[NR] = $4 }
		END {
			printf "%-21s %10s %8s %12s %8s %9s\n", "", "events", "CPU s", "events/s", "speed", "peak MiB"
			for (i = 1; i <= NR; i++)
				printf "%-21s %10d %8.3f %12.0f %7.1fx %9.1f\n", name[i], n[i], s[i],
					rate_of(i), speed(i), mib[i]
			if (n[3] != n[1] || n[4] != 10 * n[1] || n[5] != n[4] || n[7] != n[4] ||
			    n[9] != 10 * n[8])
				miss("the imports did not read the same events")
			if (speed(3) < least || speed(4) < least)
				miss("text import is under " least " times as fast as trace-cmd report")
			if (mib[4] > mib[3] * (1 + growth / 100))
				miss("memory grew by over " growth "% with ten times the text")
			for (i = 1; i <= NR; i++) {
				if (name[i] ~ /\.dat/ && rate_of(i) < rate)
					miss(name[i] " reads under " rate " events a second")
				if (name[i] ~ /\.dat/ && mib[i] >= most_mib)
					miss(name[i] " takes " most_mib " MiB or more")
				if (name[i] ~ /trace\.dat/ && speed(i) < least_dat)
					miss(name[i] " is under " least_dat " times as fast as trace-cmd report")
			}
			exit failed
		}'
}

# refusal NAME MESSAGE COMMAND...
refusal() {
	local status seconds mib verdict=''

	read -r status seconds mib < <(measure "${@:3}")
	if [ "$status" -ne 2 ] || ! grep -q "$2" stderr; then
		verdict="FAILED: not refused with '$2'"
	elif awk "BEGIN { exit $seconds <= $REFUSAL_SECONDS && $mib <= $REFUSAL_MIB }"; then
		verdict="FAILED: over $REFUSAL_SECONDS s or $REFUSAL_MIB MiB"
	fi
	printf '%-18s %8.3f %9.1f %s\n' "$1" "$seconds" "$mib" "$verdict"
	[ -z "$verdict" ] || failed=1
}

export PATH=$BUILD:$PATH LC_ALL=C
[ -z "${TRACES_DIR:-}" ] || TRACES_DIR=$(realpath "$TRACES_DIR")
failed=0
make_scratch
cd "$scratch"
TRACES_DIR=${TRACES_DIR:-$scratch}
[ -e "$TRACES_DIR/trace.dat" ] || record_traces
measure_speeds >speeds
judge_speeds <speeds || failed=1
printf '\n%-18s %8s %9s\n' refused 'CPU s' 'peak MiB'
each_oversized $OVERSIZED_BYTES refusal
[ $failed -eq 0 ]
