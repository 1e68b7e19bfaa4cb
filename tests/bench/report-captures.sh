#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: report-captures.sh DIR
# Records one workload in a guest with pwrread, perf and trace-cmd, and a tenth of it with pwrread.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

[ $# -eq 1 ] || die "$(usage)"
make_scratch

# The guest keeps real time: under -icount there is no jitter, and files inflate unrealistically fast.
cat >"$scratch/captures.sh" <<'END'
CYCLES=100000
EVENTS='-e timer:hrtimer_expire_entry -e power:cpu_idle -e sched:sched_switch -e timer:hrtimer_start'

cat >sleepers <<-'WORKLOAD'
	#!/bin/sh
	taskset 1 culprit nanosleep 100 "$1" &
	taskset 2 culprit nanosleep 100 "$1"
	wait
WORKLOAD
chmod +x sleepers

load pwrtrace
pwrread record -o /out/tenth.pwr -- ./sleepers $((CYCLES / 10))
pwrread record -o /out/whole.pwr -- ./sleepers $CYCLES
unload pwrtrace
trace-cmd record -o /out/trace.dat -b 32768 $EVENTS ./sleepers $CYCLES
perf record -o /out/perf.data -a -m 16M $EVENTS -- ./sleepers $CYCLES
END
say "Recording three tracers in a guest, into $1"
"$ROOT/scripts/guest.sh" --host-root --timeout 1500 --out "$1" "$scratch/captures.sh"
