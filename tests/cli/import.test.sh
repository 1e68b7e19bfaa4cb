# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# `pwrread import`: other people's traces with known answers, and small ones written here.

# Two sleeps, of which a device ends the first and a broadcast the second, both before the exit.
phone_trace() {
	cat <<-'END'
		# tracer: nop
		<idle>-0 (-----) [001] d..2 100.000000: cpu_idle: state=1 cpu_id=1
		<idle>-0 (-----) [001] d.h2 100.001000: irq_handler_entry: irq=9 name=touch screen
		<idle>-0 (-----) [001] dnh3 100.001010: sched_wakeup: comm=a-1 [b]: c pid=7 prio=120 target_cpu=001
		<idle>-0 (-----) [001] dnh2 100.001020: irq_handler_exit: irq=9 ret=handled
		<idle>-0 (-----) [001] .n.2 100.001030: cpu_idle: state=4294967295 cpu_id=1
		<idle>-0 (-----) [001] d..3 100.001040: sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=a-1 [b]: c next_pid=7 next_prio=120
		a-1 [b]: c-7 (    5) [001] ...1 100.001100: tracing_mark_write: B|5|draw "x"
		a-1 [b]: c-7 (    5) [001] ...1 100.001200: tracing_mark_write: E
		a-1 [b]: c-7 (    5) [001] d..3 100.002040: sched_switch: prev_comm=a-1 [b]: c prev_pid=7 prev_prio=120 prev_state=S ==> next_comm=swapper/1 next_pid=0 next_prio=120
		<idle>-0 (-----) [001] d..2 100.003000: cpu_idle: state=0 cpu_id=1
		<idle>-0 (-----) [001] d..2 100.004000: ipi_entry: (Timer broadcast interrupts)
		<idle>-0 (-----) [001] d..2 100.004010: ipi_exit: (Timer broadcast interrupts)
		<idle>-0 (-----) [001] ...2 100.005000: cpu_idle: state=-1 cpu_id=1
	END
}

# expect_phone FILE: it holds what phone_trace does.
expect_phone() {
	pwrread import "$1" -o phone.pwr
	expect_eq "$(rows phone.pwr wakeups reason,object,count)" \
		'ipi timer_broadcast 1; irq touch screen 1' "causes in $1"
	expect_eq "$(rows phone.pwr tasks tid,comm,cpu_time_ns)" '7 a-1 [b]: c 1000000' "threads in $1"
	expect_eq "$(metric phone.pwr duration_ns)" 5000000 "duration of $1"
}

# Standard input, as `atrace -z` deflates it: gzip's data, between zlib's header and checksum.
deflate() {
	cat >plain
	printf '\x78\x9c'
	gzip -nc plain | tail -c +11 | head -c -8
	# shellcheck disable=SC2059 # The escapes are the point.
	printf "$(od -An -v -tu1 plain | awk 'BEGIN { a = 1 }
		{ for (i = 1; i <= NF; i++) { a = (a + $i) % 65521; b = (b + a) % 65521 } }
		END { printf "\\x%02x\\x%02x\\x%02x\\x%02x", b / 256, b % 256, a / 256, a % 256 }')"
}

test_import_gives_known_residency() {
	need_traces
	for file in trappy_idle.dat $(jq -r 'keys[]' "$TRACES/expected.json"); do
		jq --arg name "${file/%.dat/.report.txt}" '.[$name]' "$TRACES/expected.json" >expected
		pwrread import "$TRACES/$file" -o out.pwr
		view out.pwr idle >idle.json
		# shellcheck disable=SC2016 # jq expands this.
		expect_json idle.json --slurpfile expected expected '$expected[0].time_ns ==
			([.rows[] | select(.state != "unknown" and .state != "asleep" and .time_ns > 0) |
			  {"\(.cpu)/\(.index // .state)": .time_ns}] | add)'
		expect_eq "$(metric out.pwr wakeups)" "$(jq .wakeups expected)" "wake-ups of $file"
		expect_eq "$(metric out.pwr duration_ns)" "$(jq .duration_ns expected)" "time of $file"
	done
	expect_eq "$(metric out.pwr records)" 2506
}

test_import_gives_other_known_answers() {
	need_traces
	gzip <"$TRACES/bart_sched.dat" | pwrread import - -o out.pwr
	expect_eq "$(rows out.pwr tasks cpu_time_ns --comm ls)" 3473720
	expect_eq "$(metric out.pwr wakeups)" null
	pwrread import "$TRACES/lisa_raw_report.txt" -o out.pwr
	expect_eq "$(metric out.pwr duration_ns)" 6676497000
	pwrread import "$TRACES/catapult_atrace_z.bin" -o out.pwr
	expect_eq "$(metric out.pwr records)" 1042
	view out.pwr frames >frames.json
	expect_json frames.json '.rows | length == 15'
	pwrread import "$TRACES/tracecompass_x86_timers.txt" -o out.pwr
	view out.pwr timers --group-by kind >timers.json
	expect_json timers.json \
		'[.rows[] | select(.expiries > 0) | {(.kind): .expiries}] | add == {tick: 6, sleep: 1}'
}

test_import_reads_every_spelling() {
	phone_trace >tracefs
	sed -E 's/ \([- 0-9]+\)//; s/(\] )[a-z.]{3}[0-9] /\1/' tracefs >bare
	sed -E 's/ \([- 0-9]+\) \[001\] /   1/' tracefs >latency
	sed -E 's/(\] [a-z.]{3}[0-9]) ([0-9.]+)/\1. \2000/' tracefs >nanoseconds
	sed -E 's/prev_comm=(.*) prev_pid=(.*) prev_prio=120 prev_state=(.) ==> next_comm=(.*) next_pid=(.*) next_prio=120/\1:\2 [120] \3 ==> \4:\5 [120]/
		s/comm=(.*) pid=7 prio=120 target_cpu=/\1:7 [120] CPU:/
		s/tracing_mark_write:/print:      &/' bare >compact
	sed 's/prev_state=R ==>/prev_state=0/; s/prev_state=S ==>/prev_state=1/' bare >raw
	sed 's/=handled/=1/; /ipi_exit\|irq_handler_exit/d' tracefs >no-exits
	sed 's/$/\r/' tracefs >crlf
	tr '\n' '\r' <tracefs >cr
	{ printf 'phone:/ # cat trace\nTRACE:\n' && cat tracefs; } >prompt
	{ printf '\xff\xfe' && iconv -t UTF-16LE crlf; } >utf16
	head -c -1 tracefs >unterminated
	tac tracefs >reversed
	for file in tracefs bare latency nanoseconds compact raw no-exits crlf cr prompt utf16 \
		unterminated reversed; do
		expect_phone "$file"
		expect_eq "$(rows phone.pwr markers name,total_ns)" 'draw "x" 100000' "markers in $file"
	done
}

test_import_reads_every_wrapping() {
	sample='<idle>-0 [002] 1.000000: cpu_idle: state=0 cpu_id=2'
	{ phone_trace | head -n 5 | gzip && phone_trace | tail -n +6 | gzip; } >members
	{ printf 'capturing trace... done\nTRACE:\n' && phone_trace | deflate; } >atrace
	LC_ALL=C sed -z 's/\n/\r\n/g' atrace >through-terminal
	{
		printf '<!DOCTYPE html>\n<script>\n%s\n' "$sample"
		head -c 1000000 /dev/zero | tr '\0' x
		printf '</script>\n<script class="trace-data" type="application/text">\n{"a": "'
		head -c 1000000 /dev/zero | tr '\0' x
		printf '"}</script>\n<script class="trace-data" type="application/text">\n'
		echo 'dummy-0000 [000] 0.0: 0: trace_event_clock_sync: parent_ts=0.0'
		phone_trace
		printf '  </script>\n%s\n' "$sample"
	} >page
	{
		printf '<html>\n<script>\n  var linuxPerfData = "\\\n'
		phone_trace | sed 's/$/\\n\\/'
		printf '\\n";\n%s\n' "$sample"
	} >old-page
	phone_trace | jq -Rsc '{traceEvents: [], systemTraceEvents: .}' >json
	gzip <page >page.gz
	for file in members atrace through-terminal page old-page json page.gz; do
		expect_phone "$file"
		expect_eq "$(metric phone.pwr records)" 13 "events in $file"
	done
	phone_trace | gzip | expect_phone -
}

test_import_follows_timers() {
	cat >trace <<-'END'
		app-7 [000] d... 1.000000: hrtimer_start: hrtimer=a0 function=hrtimer_wakeup expires=9000 softexpires=1000
		app-7 [000] d... 1.000001: <stack trace>
		 => trace_event_raw_event_hrtimer_start
		 => hrtimer_start_range_ns
		 => __x64_sys_epoll_wait
		app-7 [000] d... 1.000010: hrtimer_start: hrtimer=b0 function=poll_it.cfi_jt [foo] expires=2000 softexpires=2000
		app-7 [000] d... 1.000011: <stack trace>
		 => hrtimer_start_range_ns+0x10/0x20
		 => foo_open+0x4c/0x80 [foo]
		app-7 [000] d... 1.000020: timer_start: timer=c0 function=delayed_work_timer_fn expires=5 [timeout=1] cpu=0 idx=1 flags=I
		<idle>-0 [000] d... 1.000100: cpu_idle: state=1 cpu_id=0
		<idle>-0 [000] d.h. 1.001000: hrtimer_cancel: hrtimer=a0
		<idle>-0 [000] d.h. 1.001001: hrtimer_expire_entry: hrtimer=a0 now=2001 function=hrtimer_wakeup/0x0
		<idle>-0 [000] d.h. 1.001002: hrtimer_cancel: hrtimer=b0
		<idle>-0 [000] d.h. 1.001003: hrtimer_expire_entry: hrtimer=b0 function=poll_it.cfi_jt [foo] now=2001
		<idle>-0 [000] d.h. 1.001004: hrtimer_start: hrtimer=b0 function=poll_it.cfi_jt [foo] expires=4000 softexpires=4000
		<idle>-0 [000] .... 1.001010: cpu_idle: state=4294967295 cpu_id=0
		<idle>-0 [000] d... 1.001100: cpu_idle: state=1 cpu_id=0
		<idle>-0 [000] d.s. 1.002000: timer_cancel: timer=c0
		<idle>-0 [000] d.s. 1.002001: timer_expire_entry: timer=c0 function=delayed_work_timer_fn now=5
		<idle>-0 [000] d.s. 1.002002: workqueue_queue_work: work struct=d0 function=bar_work [bar] workqueue=events req_cpu=8 cpu=0
		<idle>-0 [000] .... 1.002010: cpu_idle: state=4294967295 cpu_id=0
		<idle>-0 [000] d... 1.002100: cpu_idle: state=1 cpu_id=0
		<idle>-0 [000] d.h. 1.003000: hrtimer_expire_entry: hrtimer=e0 function=timerfd_tmrproc now=3000
		<idle>-0 [000] d.h. 1.003001: sched_waking: comm=old pid=8 prio=120 target_cpu=000
		<idle>-0 [000] .... 1.003010: cpu_idle: state=4294967295 cpu_id=0
		app-7 [000] d... 1.004000: hrtimer_cancel: hrtimer=b0
	END
	pwrread import trace -o out.pwr
	expect_eq "$(rows out.pwr timers kind,object,owner,armed_by,arms,cancels,expiries,wakeups)" \
		"$(printf '%s; ' 'hrtimer poll_it foo foo_open 2 1 1 1' \
			'sleep epoll_wait app null 1 0 1 0' 'timerfd timerfd_settime old null 0 0 1 1'
		)work bar_work bar null 1 0 1 1"
}

test_import_does_not_blame_a_thread_for_an_untraced_interrupt() {
	cat >trace <<-'END'
		<idle>-0 [001] d... 1.000000: cpu_idle: state=1 cpu_id=1
		busy-5 [000] FLAGS 1.001000: sched_wakeup: comm=app pid=7 prio=120 target_cpu=001
		<idle>-0 [001] .... 1.001010: cpu_idle: state=4294967295 cpu_id=1
		<idle>-0 [001] d... 1.001020: sched_switch: swapper/1:0 [120] R ==> app:7 [120]
	END
	sed s/FLAGS/d..3/ trace | pwrread import - -o out.pwr
	expect_eq "$(rows out.pwr wakeups reason,owner)" 'task busy'
	sed s/FLAGS/d.h3/ trace | pwrread import - -o out.pwr
	expect_eq "$(rows out.pwr wakeups reason,owner)" 'ipi kernel'
}

test_import_notes_damage_and_uses_the_rest() {
	{
		phone_trace | sed '/state=0 cpu_id/a CPU:1 [LOST 52 EVENTS]'
		printf '%s\n' 'stray' 'a-7 [001] 100.005500: cpu_idle: state='
		printf 'a-7 [001] 100.006000: sched_switch: prev_comm=a prev_pid=7 prev_pr'
	} >trace
	pwrread import trace -o out.pwr
	expect_eq "$(metric out.pwr wakeups) $(metric out.pwr lost_records)" '1 52'
	expect_eq "$(metric out.pwr duration_ns)" 6000000
	run pwrread report out.pwr --view idle --format json
	for note in 'Lost-event lines: 1 .*52 events' 'missing fields: 1 ' 'no events: 1 ' 'cut short'; do
		expect_stdout "$note"
	done

	seq 20000 | sed 's/.*/a-7 [000] &.0: cpu_idle: state=0 cpu_id=0/' >long
	gzip <long | head -c 9000 >cut.gz
	run pwrread import cut.gz -o out.pwr
	expect_status 0
	expect_stderr 'compressed trace is cut short'
	head -n 1 long | cat long - >late
	run pwrread import late -o out.pwr
	expect_stderr 'more than 16384 places out of order: 1;'
	expect_eq "$(metric out.pwr lost_records)" 1
}

test_import_refuses_by_kind_and_keeps_the_earlier_result() {
	phone_trace >trace
	pwrread import trace -o out.pwr
	cp out.pwr earlier.pwr
	refused() {
		cat >bad
		expect_error "$1" pwrread import bad -o out.pwr
		cmp out.pwr earlier.pwr
	}
	refused 'is empty' </dev/null
	refused 'has no events' <<<'# tracer: nop'
	refused 'has no events .*systrace page' <<<'<html></html>'
	refused 'already a pwrtrace result' <earlier.pwr
	printf 'PK\3\4....' | refused 'is cut short, and holds no files'
	printf '\n\4\x40\1\x50\2\n\2\x40\2' | refused 'Perfetto trace with no ftrace events'
	printf '\x17\x08\x44tracing6\0\0\x08junk' | refused 'trace.dat file that is damaged'
	printf '\x1f\x8b\x08\0\0\0\0\0\0\3\xff\xff\xff' | refused 'compressed data .* is damaged'
	refused 'CPU 8192 is past the limit' <<<'a-1 [8192] 1.0: cpu_idle: state=0 cpu_id=8192'
	refused 'trace_clock' <<<'a-1 [000] .... 123456: cpu_idle: state=0 cpu_id=0'
	expect_error 'would destroy it' pwrread import trace -o trace
	expect_error 'cannot read absent' pwrread import absent
}

test_import_needs_little_memory_for_many_names() {
	seq -f 'a-1 [000] 1.0: irq_handler_entry: irq=1 name=%.0f' 400000 >trace
	(ulimit -d $((200 << 10)) && pwrread import trace -o out.pwr)
	expect_eq "$(metric out.pwr records)" 400000
}

test_import_refuses_what_is_past_a_limit() {
	# shellcheck source=tests/cli/oversized.sh
	. "$ROOT/tests/cli/oversized.sh"
	# shellcheck disable=SC2317 # each_oversized calls it.
	refused() {
		expect_error "${@:2}"
	}
	each_oversized 300000 refused
}
