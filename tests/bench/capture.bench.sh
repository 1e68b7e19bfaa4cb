#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Counts the instructions that each tracer adds to a cycle of each workload, in one x86 guest with
# one CPU. TRACERS and WORKLOADS choose rows. docs/internals/performance.md explains the method.
set -euo pipefail
shopt -s inherit_errexit
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

WORKLOADS=${WORKLOADS:-sleep timerfd ktimer churn pipe}

# The peers record four tracepoints, far less than pwrread does, into buffers that lose nothing.
# For `churn`, the guest puts hrtimer_cancel in $more.
# shellcheck disable=SC2016
EVENTS='$more -e timer:hrtimer_expire_entry -e power:cpu_idle -e sched:sched_switch -e timer:hrtimer_start'

# What goes before the workload's command line. The result is named `result`.
declare -A COMMAND=(
	[untraced]=''
	[idle]='load pwrtrace;'
	[remember]='load pwrtrace remember=1;'
	[pwrread]='load pwrtrace; pwrread record -o result --'
	[pwrread-no-module]='pwrread record --no-module -o result --'
	[watch]='load pwrtrace; watched'
	[trace-cmd]="trace-cmd record -o result -b 32768 $EVENTS"
	[trace-cmd-stacks]="trace-cmd record -o result -b 32768 $EVENTS -R stacktrace"
	[perf]="perf record -o result -a -m 16M $EVENTS --"
	[perf-stacks]="perf record -o result -a -m 16M $EVENTS/call-graph=fp/ --"
	[bpftrace]='counted_by_stack'
)

cycles_of() {
	if [ "$1" = sleep ]; then echo 50000; else echo 20000; fi
}

# Stacks only make a peer dearer, so beyond `sleep` the cheapest form of each is enough.
tracers_of() {
	local more=

	[ "$1" != sleep ] || more='watch trace-cmd-stacks perf-stacks'
	echo "untraced ${TRACERS:-idle remember pwrread pwrread-no-module trace-cmd perf bpftrace $more}"
}

# guest_script WORKLOAD TRACER: pauses the guest five times. The short first run brings the tracer
# into the page cache; then come the start, the end, and the tracer's exit.
guest_script() {
	cat <<-'END'
		# To the flight recorder the timer workloads are storms, so it takes a snapshot too.
		watched() {
			pwrread watch --dir results 2>log &
			wait_until grep -qs 'watching;' log
			"$@"
			kill $!
			wait $!
			rm -r log results
		}
		# One tracepoint: who arms the timer or, where there is none, who wakes the task.
		counted_by_stack() {
			event=timer:hrtimer_start
			[ "$2" != pipe ] || event=sched:sched_waking
			bpftrace -o result -c "/bin/$*" -e "tracepoint:$event { @[kstack] = count(); }"
		}
		load culprit
	END
	cat <<-END
		more=
		[ $1 != churn ] || more='-e timer:hrtimer_cancel'
		${COMMAND[$2]} workload $1 1000
		rm -f result
		${COMMAND[$2]#load pwrtrace*;} workload $1 $(cycles_of "$1")
		workload
		[ ! -e result ] || mv result /out
	END
}

# Prints the guest's instruction count at each pause, and lets it go on.
count_instructions() {
	local line

	exec 3<>"$scratch/qmp.in" <"$scratch/qmp.out"
	echo '{"execute": "qmp_capabilities"}' >&3
	while read -r line; do
		case $line in
		*'"event": "STOP"'*) echo '{"execute": "query-replay"}' >&3 ;;
		*'"icount"'*)
			jq .return.icount <<<"$line"
			echo '{"execute": "cont"}' >&3
			;;
		esac
	done
}

# inspect TRACER FILE: prints the number of records, and of losses.
inspect() {
	case $1 in
	pwrread*)
		"$BUILD/pwrread" report "$2" --format json | jq -r \
			'.rows | map({(.metric): .value}) | add | "\(.records) \(.lost_records)"'
		;;
	trace-cmd*)
		trace-cmd report -N "$2" |
			awk '/EVENTS DROPPED/ { lost++ } / (hrtimer_[a-z_]*|cpu_idle|sched_switch): / { n++ }
			     END { print n + 0, lost + 0 }'
		;;
	perf*)
		perf report -f --stats -i "$2" |
			awk '$1 ~ /^LOST/ { lost += $3 } $1 == "SAMPLE" && !n { n = $3 }
			     END { print n + 0, lost + 0 }'
		;;
	bpftrace)
		awk '/\]: [0-9]+$/ { n += $NF } /^Lost / { lost += $2 } END { print n + 0, lost + 0 }' "$2"
		;;
	esac
}

run_guest() {
	local workload tracer scripts=() counter

	"$ROOT/scripts/guest-root.sh" x86-6.1 "$scratch/root"
	gcc -O2 -Wall -Wextra -Werror -o "$scratch/root/bin/workload" "$ROOT/tests/bench/workload.c"
	for workload in $WORKLOADS; do
		for tracer in $(tracers_of "$workload"); do
			[[ -v COMMAND[$tracer] ]] || die "no tracer '$tracer'; there are ${!COMMAND[*]}"
			scripts+=("$scratch/$workload.$tracer.sh")
			guest_script "$workload" "$tracer" >"${scripts[-1]}"
		done
	done

	say "Counting instructions in ${#scripts[@]} runs"
	mkfifo "$scratch"/qmp.{in,out}
	count_instructions >"$scratch/counts" &
	counter=$!
	if ! "$ROOT/scripts/guest.sh" --icount --host-root --timeout 300 --root "$scratch/root" \
		--qemu "-device pvpanic -action panic=pause -qmp pipe:$scratch/qmp" \
		--keep "$scratch/run" "${scripts[@]}" >"$scratch/log" 2>&1; then
		kill "$counter" 2>/dev/null || true
		die "the guest failed: $(tail -n 40 "$scratch/log")"
	fi
	wait "$counter"
	[ "$(wc -l <"$scratch/counts")" -eq $((5 * ${#scripts[@]})) ] || die "missed a pause"
}

# Prints a line for each run: workload, tracer, cycles, instructions, those to finish, bytes,
# records, lost.
measurements() {
	local workload tracer start end finished file

	for workload in $WORKLOADS; do
		for tracer in $(tracers_of "$workload"); do
			read -r _ _ start end finished <&4
			file=$scratch/run/share/$workload.$tracer/out/result
			printf '%s ' "$workload" "$tracer" "$(cycles_of "$workload")" $((end - start)) \
				$((finished - end))
			[[ $tracer =~ ^(untraced|idle|remember|watch)$ ]] ||
				printf '%s ' "$(stat -c %s "$file")" "$(inspect "$tracer" "$file")"
			echo
		done
	done 4< <(paste - - - - - <"$scratch/counts")
}

# This needs a boot of its own, because pressure statistics vary more than the figure.
count_standing_wakeups() {
	"$ROOT/scripts/guest.sh" --icount --append psi=0 --timeout 3000 --root "$scratch/root" \
		--out "$scratch/standing" "$ROOT/tests/bench/standing.sh" >"$scratch/log" 2>&1 ||
		die "the guest failed: $(tail -n 40 "$scratch/log")"
	awk -f "$ROOT/tests/bench/standing.awk" "$scratch/standing/spans"
}

make_scratch
run_guest
measurements >"$scratch/measurements"
status=0
awk -f "$ROOT/tests/bench/capture.awk" "$scratch/measurements" || status=1
if [[ " $(tracers_of sleep) " == *' remember '* ]]; then
	count_standing_wakeups || status=1
fi
exit $status
