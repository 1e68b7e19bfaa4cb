# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What recording tools and their options add to a trace, repeat in it, or hide from it.

# One sleep of poller, as 'trace-cmd report' prints it.
one_sleep() {
	while read -r thread time event; do
		printf '%20s [000] %s: %s\n' "$thread" "$time" "$event"
	done <<-'END'
		poller-700 100.000000 hrtimer_start: hrtimer=c0ffee function=hrtimer_wakeup expires=100009050000 softexpires=100009000000
		poller-700 100.000010 sched_switch: poller:700 [120] S ==> swapper/0:0 [120]
		<idle>-0 100.000020 cpu_idle: state=2 cpu_id=0
		<idle>-0 100.009060 cpu_idle: state=4294967295 cpu_id=0
		<idle>-0 100.009070 local_timer_entry: vector=236
		<idle>-0 100.009080 hrtimer_cancel: hrtimer=c0ffee
		<idle>-0 100.009090 hrtimer_expire_entry: hrtimer=c0ffee function=hrtimer_wakeup now=100009060000
		<idle>-0 100.009100 sched_waking: comm=poller pid=700 prio=120 target_cpu=000
		<idle>-0 100.009110 hrtimer_expire_exit: hrtimer=c0ffee
		<idle>-0 100.009120 local_timer_exit: vector=236
		<idle>-0 100.009130 sched_switch: swapper/0:0 [120] R ==> poller:700 [120]
	END
}

expect_one_sleep() {
	pwrread import "$1" -o out.pwr
	expect_eq "$(rows out.pwr wakeups reason,owner,count)" 'user-timer poller 1' "wake-ups in $1"
	expect_eq "$(rows out.pwr timers arms,cancels,expiries)" '1 0 1' "timers in $1"
	expect_eq "$(metric out.pwr records)" "${2:-11}" "events in $1"
}

test_the_time_difference_column_is_skipped() {
	one_sleep | sed -E '2,$s/([0-9]{6}:) /\1 (+10)    /' >trace
	expect_one_sleep trace
}

# cause_with_wheel_timer ADDRESS FUNCTION FLAGS: what gets the wake-up when it runs on the tick.
cause_with_wheel_timer() {
	local timer=$1 function=$2 flags=$3

	sed 's/^/<idle>-0 [000] /' <<-END | pwrread import - -o out.pwr
		100.000000: timer_start: timer=$timer function=$function expires=102 [timeout=2] cpu=0 idx=1 flags=$flags
		100.000020: cpu_idle: state=2 cpu_id=0
		100.008000: cpu_idle: state=4294967295 cpu_id=0
		100.008010: local_timer_entry: vector=236
		100.008020: hrtimer_expire_entry: hrtimer=c0ffee function=tick_sched_timer now=100008000000
		100.008030: hrtimer_expire_exit: hrtimer=c0ffee
		100.008040: local_timer_exit: vector=236
		100.008050: softirq_entry: vec=1 [action=TIMER]
		100.008060: timer_expire_entry: timer=$timer function=$function now=102
		100.008070: timer_expire_exit: timer=$timer
		100.008080: softirq_exit: vec=1 [action=TIMER]
		100.008090: cpu_idle: state=2 cpu_id=0
	END
	rows out.pwr wakeups object
}

test_a_deferrable_timer_is_not_blamed_where_the_text_can_tell() {
	expect_eq "$(cause_with_wheel_timer beef sensor_poll D)" tick_sched_timer
	expect_eq "$(cause_with_wheel_timer beef sensor_poll P)" sensor_poll
	expect_eq "$(cause_with_wheel_timer 0xbeef sensor_poll 'D|P|I')" sensor_poll
	expect_eq "$(cause_with_wheel_timer 0xbeef tcp_orphan_update 'D|P|I')" tick_sched_timer
}

test_events_that_are_not_understood_are_never_silent() {
	one_sleep | sed -E 's/([0-9]{6}:) /\1 {42} /' >column
	run pwrread import column -o out.pwr
	expect_stderr "no event's name after it: 11 \(the first is line 1\)"
	one_sleep | sed 's/cpu_idle:/power_start:/; s/sched_waking:/sched_blocked_reason:/' >kinds
	run pwrread import kinds -o out.pwr
	expect_stderr 'does not use: 3 \(power_start, sched_blocked_reason\)'
}

test_an_event_in_two_buffer_instances_counts_once() {
	one_sleep >plain
	sed 'p; s/^/pm: /' plain >same-time
	sed -E 'p; s/^/pm: /; s/0: /2: /' plain >later
	sed '/cpu_idle/s/^/pm: /; /hrtimer/{p; s/^/timers: /;}' plain >shared-out
	{ echo '# tracer: nop' && cat plain && echo '# tracer: nop' && cat plain; } >joined
	for file in same-time later shared-out joined; do
		expect_one_sleep "$file"
	done
	sed '2a pm:           poller-700 [000] 100.000001: kernel_stack: <stack trace>\n=> __x64_sys_ppoll (ffff)' \
		same-time >stack
	expect_one_sleep stack 12
	expect_eq "$(rows out.pwr wakeups object)" ppoll

	# An event that really happens twice is no copy.
	printf '%20s [000] 1.000000: tracing_mark_write: tick\n' app-7 app-7 | sed 'p; s/^/pm: /' |
		pwrread import - -o out.pwr
	expect_eq "$(rows out.pwr markers name,count)" 'tick 2'
}

test_timers_without_addresses_are_matched_by_callback_and_deadline() {
	cat >trace <<-'END'
		alpha-7 [000] d..1. 1.000000: hrtimer_start: hrtimer=NONE function=hrtimer_wakeup expires=1006000000 softexpires=1005950000
		alpha-7 [000] d..1. 1.000010: hrtimer_start: hrtimer=NONE function=sensor_poll [demo] expires=1002000000 softexpires=1002000000
		beta-8 [000] d..1. 1.000020: hrtimer_start: hrtimer=NONE function=hrtimer_wakeup expires=1004000000 softexpires=1003950000
		gamma-9 [000] d..1. 1.000030: hrtimer_start: hrtimer=NONE function=hrtimer_wakeup expires=1004000001 softexpires=1003950001
		gamma-9 [000] d..1. 1.000040: hrtimer_cancel: hrtimer=NONE
		gamma-9 [000] d..1. 1.000050: timer_start: timer=NONE function=delayed_work_timer_fn expires=20 [timeout=2]
		gamma-9 [000] d..1. 1.000060: timer_start: timer=NONE function=delayed_work_timer_fn expires=30 [timeout=3]
		<idle>-0 [000] d.h1. 1.002000: hrtimer_cancel: hrtimer=NONE
		<idle>-0 [000] d.h1. 1.002001: hrtimer_expire_entry: hrtimer=NONE function=sensor_poll [demo] now=1002000500
		<idle>-0 [000] d.h1. 1.002002: hrtimer_expire_exit: hrtimer=NONE
		<idle>-0 [000] d.h1. 1.002003: hrtimer_start: hrtimer=NONE function=sensor_poll [demo] expires=1009000000 softexpires=1009000000
		<idle>-0 [000] d.h1. 1.004000: hrtimer_cancel: hrtimer=NONE
		<idle>-0 [000] d.h1. 1.004001: hrtimer_expire_entry: hrtimer=NONE function=hrtimer_wakeup now=1004000500
		<idle>-0 [000] d.h1. 1.004002: hrtimer_expire_exit: hrtimer=NONE
		<idle>-0 [000] d.h1. 1.005000: hrtimer_expire_entry: hrtimer=NONE function=hrtimer_wakeup now=1005000000
		<idle>-0 [000] d.h1. 1.005001: sched_waking: comm=old pid=5 prio=120 target_cpu=000
		<idle>-0 [000] d.h1. 1.005002: hrtimer_expire_exit: hrtimer=NONE
		<idle>-0 [000] d.s1. 1.005100: timer_expire_entry: timer=NONE function=delayed_work_timer_fn now=21
		<idle>-0 [000] d.s1. 1.005101: workqueue_queue_work: work struct=NONE function=first_work workqueue=events
		<idle>-0 [000] d.s1. 1.005200: timer_expire_entry: timer=NONE function=delayed_work_timer_fn now=31
		<idle>-0 [000] d.s1. 1.005201: workqueue_queue_work: work struct=NONE function=second_work workqueue=events
	END
	for address in 0000000000000000 '(____ptrval____)' '(nil)'; do
		sed "s/NONE/$address/" trace | pwrread import - -o out.pwr
		expect_eq "$(rows out.pwr timers object,owner,arms,cancels,expiries)" "$(
			printf '%s; ' 'first_work kernel 1 0 1' 'second_work kernel 1 0 1' \
				'sensor_poll demo 2 0 1' 'sleep alpha 1 0 0' 'sleep beta 1 0 1' 'sleep gamma 1 1 0'
		)sleep old 0 0 1" "timers at $address"
	done
}

# Thread 910 runs for 10 ms, sleeps on a timer, and runs for 20 ms more. LINE comes in its second run.
two_threads() {
	cat <<-END
		<idle>-0 [000] d..2. 1.000000: sched_switch: swapper/0:0 [120] R ==> app:900 [120]
		<idle>-0 [001] d..2. 1.001000: sched_switch: swapper/1:0 [120] R ==> render:910 [120]
		app-900 [000] d..2. 1.010000: sched_switch: app:900 [120] S ==> swapper/0:0 [120]
		render-910 [001] d..1. 1.010500: hrtimer_start: hrtimer=a0 function=hrtimer_wakeup expires=9 softexpires=9
		render-910 [001] d..2. 1.011000: sched_switch: render:910 [120] S ==> swapper/1:0 [120]
		<idle>-0 [001] d..2. 1.020000: sched_switch: swapper/1:0 [120] R ==> render:910 [120]
		${1:-}
		render-910 [001] d..2. 1.040000: sched_switch: render:910 [120] S ==> swapper/1:0 [120]
	END
}

test_a_threads_process_is_found_without_the_tgid_column() {
	printf 'PROCESS DUMP\nUSER PID PPID VSZ\nu0_a1 900 1 910\nUSER      PID   TID CMD\nu0_a1 900 900 app\nu0_a1 900 910 render\n' >dump
	for part in dump events; do
		echo '<script class="trace-data" type="application/text">'
		if [ $part = dump ]; then cat dump; else two_threads; fi
		echo '</script>'
	done >page
	two_threads | jq -Rsc --rawfile dump dump '{systemTraceEvents: ., androidProcessDump: $dump}' >json
	two_threads 'render-910 [001] ..... 1.030000: tracing_mark_write: B|900|DrawFrame' >marker
	two_threads 'render-910 (  900) [001] ..... 1.030000: tracing_mark_write: hello' >late-column
	two_threads | sed '1a app-900 [000] ..... 1.000500: task_newtask: pid=910 comm=app clone_flags=3d0f00 oom_score_adj=0
		1a app-900 [000] ..... 1.000600: tracing_mark_write: B|900|start' >clone
	tr '\n' '\r' <page >cr-page
	for file in page cr-page json marker late-column clone; do
		pwrread import "$file" -o out.pwr
		expect_eq "$(rows out.pwr tasks pid,tid,cpu_time_ns --pid 900)" \
			'900 900 10000000; 900 910 30000000' "threads in $file"
		expect_eq "$(rows out.pwr timers owner,arms --pid 900)" 'render 1' "timers in $file"
		expect_eq "$(rows out.pwr tasks process,cpu_time_ns --group-by process --process app)" \
			'app 40000000' "the process in $file"
	done

	# A counter may be written for another process.
	two_threads 'render-910 [001] ..... 1.030000: tracing_mark_write: C|900|queued|1' | pwrread import - -o out.pwr
	expect_eq "$(rows out.pwr tasks tid --pid 900)" 900
	run pwrread report out.pwr --view tasks --pid 900
	expect_stdout 'does not give the process of 2 of its threads'
}

test_devlibs_markers_give_the_frequency() {
	for event in 'print: tracing_mark_write: cpu_frequency_devlib:' 'cpu_frequency_devlib:' \
		'tracing_mark_write: 0xffffff800819fac8s: cpu_frequency_devlib:' 'tracing_mark_write: cpu_frequency:'; do
		pwrread import - -o out.pwr <<-END
			shutils-50 [001] 1.000000: $event        state=800000 cpu_id=0
			<idle>-0 [000] 1.000000: cpu_idle: state=4294967295 cpu_id=0
			<idle>-0 [000] 2.000000: cpu_frequency: state=900000 cpu_id=0
			<idle>-0 [000] 2.500000: cpu_idle: state=0 cpu_id=0
		END
		expect_eq "$(rows out.pwr freq cpu,khz,time_ns)" '0 800000 1000000000; 0 900000 500000000' "$event"
	done
}
