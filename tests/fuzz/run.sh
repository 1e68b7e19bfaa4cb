#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh DIR SECONDS NAME...
# Runs each fuzzer DIR/bin/NAME for SECONDS. Beside tests/fuzz/NAME.c there may be:
#   NAME.seed.sh  fills the directory that it is given with first inputs. It runs from the top of
#                 the checkout, with pwrread and the programs of tests/tools on PATH
#   NAME.dict     words of the format
#   NAME.flags    libFuzzer's flags, one a line, such as -max_len=65536
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

if [ $# -lt 3 ] || ! [[ $2 =~ ^[1-9][0-9]*$ ]]; then
	die "$(usage)"
fi
dir=$(realpath "$1")
seconds=$2
shift 2

PATH=$(dirname "$dir"):$(dirname "$dir")/tools:$PATH
# GLib's slice allocator would hide its objects from ASan.
export G_SLICE=always-malloc G_DEBUG=fatal-criticals UBSAN_OPTIONS=print_stacktrace=1
export ASAN_OPTIONS=quarantine_size_mb=64

# One input may take 10 s, or 256 MiB at once. The sanitizers need most of the resident limit.
LIMITS=(-timeout=10 -malloc_limit_mb=256 -rss_limit_mb=1024)

fuzz() {
	local name=$1 source=tests/fuzz/$1 flags=()
	local seeds=$dir/seeds/$name corpus=$dir/corpus/$name log=$dir/$name.log

	rm -rf "$seeds" "$log"
	mkdir -p "$seeds" "$corpus" "$dir/findings"
	if [ -e "$source.seed.sh" ] && ! "$source.seed.sh" "$seeds"; then
		echo "$name: FAILED, in $source.seed.sh"
		return 1
	fi
	[ ! -e "$source.flags" ] || mapfile -t flags < <(grep '^-' "$source.flags")
	[ ! -e "$source.dict" ] || flags+=("-dict=$source.dict")
	if ! "$dir/bin/$name" "${LIMITS[@]}" "${flags[@]}" -max_total_time="$seconds" \
		-print_final_stats=1 -artifact_prefix="$dir/findings/$name-" "$corpus" "$seeds" \
		>"$log" 2>&1; then
		grep -av '^#[0-9]\|# Uses: ' "$log" | tail -n 80
		echo "$name: FAILED; see $log. To repeat it: $dir/bin/$name FILE"
		return 1
	fi
	awk -v name="$name" '
		$2 == "DONE" { edges = $4; features = $6; corpus = $8 }
		$1 == "Done" { runs = $2; seconds = $5 }
		$1 == "stat::peak_rss_mb:" { peak = $2 }
		END {
			if (!runs) {
				print name ": FAILED, it ended early"
				exit 1
			}
			printf "%s: clean; %d executions in %d s, %d edges, %d features, corpus %s, peak %d MiB\n",
				name, runs, seconds, edges, features, corpus, peak
		}' "$log"
}

status=0
for name; do
	fuzz "$name" || status=1
done
exit $status
