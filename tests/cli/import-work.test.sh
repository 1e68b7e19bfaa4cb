# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Work items and IPIs in other tools' traces, as Linux 6.12 spells them.

# The thread app queues flush_cache, which sleeps once and queues notify. Then app sends two IPIs.
work_trace() {
	sed 's/ENTER$/cpu_idle: state=1 cpu_id=1/; s/EXIT$/cpu_idle: state=4294967295 cpu_id=1/
		s/RUN$/sched_switch: swapper\/1:0 [120] R ==> kworker\/1:0:9 [120]/
		s/REST$/sched_switch: kworker\/1:0:9 [120] D ==> swapper\/1:0 [120]/' <<-'END'
		<idle>-0 [001] d..2 1.000000: ENTER
		<idle>-0 [000] d..2 1.000000: sched_switch: swapper/0:0 [120] R ==> app:7 [120]
		app-7 [000] d..1 1.001000: workqueue_queue_work: work struct=00000000a1b2c3d4 function=flush_cache [disk] workqueue=events req_cpu=1 cpu=1
		app-7 [000] d..1 1.001000: <stack trace>
		 => trace_event_raw_event_workqueue_queue_work
		 => __queue_work
		 => queue_work_on
		 => disk_write [disk]
		 => vfs_write
		app-7 [000] d..2 1.001010: sched_waking: comm=kworker/1:0 pid=9 prio=120 target_cpu=001
		<idle>-0 [001] ...2 1.001020: EXIT
		<idle>-0 [001] d..2 1.001030: RUN
		kworker/1:0-9 [001] .... 1.002000: workqueue_execute_start: work struct 00000000a1b2c3d4: function flush_cache [disk]
		kworker/1:0-9 [001] d..2 1.003000: REST
		<idle>-0 [001] d..2 1.008000: RUN
		kworker/1:0-9 [001] d..1 1.009000: workqueue_queue_work: work struct=00000000e5f6a7b8 function=notify workqueue=events req_cpu=1 cpu=1
		kworker/1:0-9 [001] .... 1.010000: workqueue_execute_end: work struct 00000000a1b2c3d4: function flush_cache [disk]
		kworker/1:0-9 [001] .... 1.010100: workqueue_execute_start: work struct 00000000e5f6a7b8: function notify
		kworker/1:0-9 [001] .... 1.010200: workqueue_execute_end: work struct 00000000e5f6a7b8: function notify
		kworker/1:0-9 [001] d..2 1.010300: REST
		<idle>-0 [001] d..2 1.011000: ENTER
		app-7 [000] .... 1.012000: csd_queue_cpu: cpu=1 callsite=on_each_cpu_cond_mask+0x24/0x40 func=flush_tlb_func csd=0000000011223344
		app-7 [000] .... 1.012001: ipi_send_cpu: cpu=1 callsite=on_each_cpu_cond_mask+0x24/0x40 callback=generic_smp_call_function_single_interrupt+0x0/0x20
		<idle>-0 [001] d.h1 1.012010: call_function_single_entry: vector=251
		<idle>-0 [001] d.h1 1.012020: call_function_single_exit: vector=251
		<idle>-0 [001] ...2 1.012030: EXIT
		<idle>-0 [001] d..2 1.013000: ENTER
		app-7 [000] d..1 1.014000: ipi_send_cpu: cpu=1 callsite=add_timer_on+0x9a/0x110 callback=0x0
		<idle>-0 [001] d.h1 1.014010: reschedule_entry: vector=253
		<idle>-0 [001] d.h1 1.014020: reschedule_exit: vector=253
		<idle>-0 [001] ...2 1.014030: EXIT
		<idle>-0 [001] d..2 1.015000: ENTER
		<idle>-0 [001] d.h1 1.016010: reschedule_entry: vector=253
		<idle>-0 [001] d.h1 1.016020: reschedule_exit: vector=253
		<idle>-0 [001] ...2 1.016030: EXIT
		<idle>-0 [001] d..2 1.017000: ENTER
	END
}

# rows VIEW COLUMNS [OPTION...]: a sorted line of those columns, which are a jq list.
rows() {
	view out.pwr "$1" "${@:3}" | jq -r "[.rows[] | [$2 | tostring] | join(\" \")] | sort | join(\"; \")"
}

test_work_has_its_queuer_and_only_its_time_on_a_cpu() {
	work_trace | pwrread import - -o out.pwr
	expect_eq "$(rows work '.function, .module, .queued_by, .context, .source, .count, .cpu_time_ns')" \
		'flush_cache disk disk_write thread app 1 3000000; notify kernel flush_cache work flush_cache 1 100000'
	expect_eq "$(rows work '.function, .count, .cpu_time_ns' --from 0.0025 --to 0.009)" \
		'flush_cache 0 1500000'
	expect_eq "$(rows work .function --comm app)" flush_cache
	expect_eq "$(rows tasks '.comm, .work')" 'app null; kworker/1:0 flush_cache'
	expect_eq "$(metric out.pwr work_cpu_time_ns)" 3100000
	pwrread report out.pwr >summary
	expect_match summary '^BUSY  The work function flush_cache \[disk\] takes 18% of a CPU'
}

test_a_spare_worker_that_finds_no_work_is_not_named() {
	pwrread import - -o out.pwr <<-'END'
		<idle>-0 [001] d..2 1.000000: cpu_idle: state=1 cpu_id=1
		<idle>-0 [000] d..2 1.000000: sched_switch: swapper/0:0 [120] R ==> kworker/u4:1:8 [120]
		kworker/u4:1-8 [000] .... 1.000100: workqueue_execute_start: work struct 00000000a1b2c3d4: function poll_link
		kworker/u4:1-8 [000] d..2 1.001000: sched_waking: comm=kworker/u4:0 pid=9 prio=120 target_cpu=001
		kworker/u4:1-8 [000] .... 1.001010: workqueue_execute_end: work struct 00000000a1b2c3d4: function poll_link
		<idle>-0 [001] ...2 1.001020: cpu_idle: state=4294967295 cpu_id=1
		<idle>-0 [001] d..2 1.001030: sched_switch: swapper/1:0 [120] R ==> kworker/u4:0:9 [120]
		kworker/u4:0-9 [001] d..2 1.001040: sched_switch: kworker/u4:0:9 [120] D ==> swapper/1:0 [120]
		<idle>-0 [001] d..2 1.001050: cpu_idle: state=1 cpu_id=1
	END
	expect_eq "$(rows wakeups '.reason, .object, .owner')" 'task (no work item seen) poll_link'
}

test_wakeups_name_the_work_and_the_sender_of_an_ipi() {
	work_trace | pwrread import - -o out.pwr
	expect_eq "$(rows wakeups '.reason, .object, .owner, .detail' --group-by reason,object,owner,detail)" \
		"$(printf '%s; ' 'ipi flush_tlb_func app call_function_single' \
			'ipi reschedule app sent from add_timer_on' 'ipi reschedule kernel null')task flush_cache app null"
	expect_eq "$(rows culprits '.thread // .object, .wakeups')" 'app 3; reschedule 1'
}

test_work_says_which_events_it_lacks() {
	work_trace | grep -v execute_end | pwrread import - -o out.pwr
	expect_eq "$(rows work '.function, .count, .cpu_time_ns')" 'flush_cache 1 null; notify 1 null'
	view out.pwr work >work.json
	expect_json work.json '.notes | any(test("workqueue_execute_"))'

	work_trace | grep -v 'queue_work:\|^ *=>\|stack trace' | pwrread import - -o out.pwr
	expect_eq "$(rows work '.queued_by, .cpu_time_ns')" 'null 100000; null 3000000'
	expect_eq "$(rows wakeups .object --reason task)" flush_cache

	view "$ROOT/tests/cli/data/version1.pwr" work >work.json
	expect_json work.json '.rows == [] and (.notes | any(test("did not record them")))'
}

test_diff_matches_work_by_its_function_whoever_queues_it() {
	work_trace | pwrread import - -o base.pwr
	work_trace | sed 's/disk_write/disk_sync/; s/1.003000/1.004000/' | pwrread import - -o new.pwr
	pwrread diff base.pwr new.pwr --view work --format json >diff.json
	expect_json diff.json \
		'[.rows[] | select(.function == "flush_cache" and .measure == "cpu_time_ns").delta] == [1e6]'
	run pwrread diff base.pwr new.pwr --fail-if 'work_cpu_time_ns>+10%'
	expect_status 1
}
