# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The kernel's events in Perfetto traces: their encodings, their order, their loss, and bad input.

# shellcheck source=tests/cli/perfetto.sh
. "$ROOT/tests/cli/perfetto.sh"

test_the_smallest_trace() {
	import_encoded <<-'END'
		write(bundle(0, naps(0, 2000)))
	END
	expect_eq "$(metric out.pwr wakeups) $(metric out.pwr duration_ns)" '2 3000000'
	expect_eq "$(cat notes)" ''
}

test_every_encoding_and_order_gives_the_same_result() {
	local form name

	# 240,000 events are too many for the sorter's memory.
	for form in '' 'compact deflated by-cpu'; do
		# shellcheck disable=SC2086 # A form is several words.
		invent-perfetto 25 $form | pwrread import - -o out.pwr 2>notes
		for name in idle tasks wakeups timers markers; do
			view out.pwr $name
		done >"views${form// /-}"
	done
	cmp views views?*
	expect_eq "$(metric out.pwr records) $(metric out.pwr lost_records)" '240000 0'
	expect_eq "$(rows out.pwr wakeups reason,count --group-by reason)" 'user-timer 20000'
	expect_eq "$(rows out.pwr tasks tid,cpu_time_ns --cpu 7)" "1007 $((2499 * 200000 + 9000))"
	invent-perfetto 25 >trace
	TMPDIR=/nonexistent expect_error 'sorted events in /nonexistent .TMPDIR' \
		pwrread import trace -o out.pwr
}

test_compact_wakings_belong_to_the_running_thread() {
	import_encoded <<-'END'
		write(bundle(1, [idle(0, 1, 1), idle(3010, EXIT, 1), idle(4010, 1, 1)], {4: {5: ["swapper", "helper"],
		      1: packed([ns(3020), 980000]), 2: packed([0, 1]), 3: packed([8, 0]), 6: packed([1, 0])}}),
		      bundle(0, [], {4: {5: ["helper", "app", "swapper"],
		      1: [ns(1000), 4000000], 2: [0, 1], 3: [7, 0], 6: [1, 2],
		      7: packed([ns(3000)]), 8: packed([8]), 11: packed([0])}}))
	END
	expect_eq "$(rows out.pwr tasks comm,cpu_time_ns)" 'app 4000000; helper 980000'
	expect_eq "$(rows out.pwr wakeups reason,owner,count)" 'task app 1'
}

test_compressed_packets_mix_with_plain_ones() {
	import_encoded <<-'END'
		write(deflated(bundle(0, naps(0)), bundle(0, naps(2000))), bundle(0, naps(4000)),
		      zstd(bundle(0, naps(6000)), deflated(bundle(0, naps(8000)))))
	END
	expect_eq "$(metric out.pwr wakeups) $(cpu_time state1 0)" '5 5000000'
}

test_symbols_and_timers_outlive_their_ids() {
	import_encoded <<-'END'
		def expiry(us, timer, function, *inside):
		    return [idle(us - 500, 1), idle(us, EXIT), event(us + 1, 0, 36, 11, "arch_timer"),
		            event(us + 2, 0, 552, timer), event(us + 3, 0, 553, timer, ns(us), function), *inside,
		            event(us + 9, 0, 554, timer), event(us + 10, 0, 37, 11, 1)]
		write(bundle(0, [switch(0, IDLE, APP), event(10, 7, 551, 1, 2, ns(2000), ns(2000)),
		                 event(20, 7, 551, 3, 4, ns(9000), ns(9000)), event(500, 7, 552, 3),
		                 switch(600, APP, IDLE)], outer=symbols({2: "hrtimer_wakeup", 4: "watch_fan"})),
		      bundle(0, expiry(2000, 2, 1, event(2005, 0, 20, "app", 7)) + expiry(3000, 3, 4),
		             outer=symbols({1: "hrtimer_wakeup", 4: "poll_sensor"})))
	END
	expect_eq "$(rows out.pwr timers object,owner,arms,cancels,expiries)" \
		'poll_sensor kernel 0 0 1; sleep app 1 0 1; watch_fan kernel 1 1 0'
	expect_eq "$(rows out.pwr wakeups reason,object)" 'kernel-timer poll_sensor; user-timer sleep'
}

test_a_timer_without_a_name_is_not_blamed() {
	import_encoded <<-'END'
		write(bundle(0, [idle(0, 1), idle(900, EXIT), event(901, 0, 36, 11, "arch_timer"),
		                 event(902, 0, 552, 1), event(903, 0, 553, 1, ns(900), 2), event(904, 0, 554, 1),
		                 event(905, 0, 37, 11, 1)]))
	END
	expect_eq "$(rows out.pwr wakeups reason,object)" 'irq arch_timer'
	expect_match notes 'no name: 1;.*symbolize_ksyms'
}

test_generic_events_are_read_by_name() {
	import_encoded <<-'END'
		layout = {1: "hrtimer_expire_entry", 2: [{1: "function", 3: 1}, {1: "now", 3: 2}, {1: "hrtimer", 3: 3}]}
		write(bundle(0, [*naps(0), generic(1001, 0, "reschedule_entry", vector=253),
		                 generic(1002, 0, "reschedule_exit", vector=253),
		                 *naps(2000), generic(3001, 0, "timer_expire_entry", function=5, now=1, timer=9),
		                 generic(3002, 0, "timer_expire_exit", timer=9), generic(3003, 0, "fan_speed", rpm=3),
		                 *naps(4000), event(5001, 0, 65536, 6, ns(5000), 8), idle(6000, 1)],
		             {11: {1: 65536, 2: layout}}, symbols({5: "blink", 6: "poll_sensor"})))
	END
	expect_eq "$(rows out.pwr wakeups reason,object)" \
		'ipi reschedule; kernel-timer blink; kernel-timer poll_sensor'
	expect_match notes 'does not use: 1;'
}

test_work_frequency_markers_hotplug_and_suspends() {
	import_encoded <<-'END'
		worker = (9, "kworker/0:1")
		def phase(us, name, begins):
		    return event(us, 7, 113, name, 3, begins)
		write(bundle(0, [event(0, 0, 11, 300000, 0), idle(0, EXIT), switch(0, IDLE, APP), marker(100, 7, "B|7|lo\x1bad"),
		                 event(200, 7, 59, 1, 2), marker(600, 7, "E|7"), switch(1000, APP, worker),
		                 event(1000, 9, 58, 1, 2), event(1500, 9, 57, 1), switch(2000, worker, APP),
		                 event(2000, 7, 11, 900000, 0), event(2000, 7, 19, 1, 0, 0),
		                 phase(3000, "suspend_enter", 1), phase(3100, "suspend_enter", 0),
		                 phase(3200, "dpm_suspend", 1), event(3300, 7, 504, "0:0", "ufs", "", "", 2),
		                 event(3700, 7, 505, "0:0", "ufs", -16), phase(3800, "dpm_suspend", 0),
		                 phase(3900, "thaw_processes", 1), phase(4000, "thaw_processes", 0)],
		             outer=symbols({2: "flush_cache"})),
		      bundle(1, naps(0, cpu=1)))
	END
	expect_eq "$(rows out.pwr work function,count,cpu_time_ns)" 'flush_cache 1 500000'
	expect_eq "$(rows out.pwr freq khz,time_ns --cpu 0)" '300000 2000000; 900000 2000000'
	expect_eq "$(rows out.pwr markers name,total_ns)" $'lo\ead 500000'
	expect_eq "$(cpu_time offline 1)" 2000000
	expect_eq "$(rows out.pwr suspends outcome,slowest_device,slowest_ns)" 'failed ufs 0:0 400000'
}

test_the_process_tree_gives_commands() {
	import_encoded <<-'END'
		def tree(us, processes, threads=[]):
		    return packet({8: ns(us), 2: {1: [{1: pid, 2: parent, 3: words} for pid, parent, words in processes],
		                                  2: [{1: tid, 3: pid} for tid, pid in threads]}})
		order = [IDLE, (8, "pool"), (30, "kswapd0"), (40, "sh"), IDLE]
		write(tree(-50, [(7, 1, ["/usr/bin/python3", "worker.py"]), (30, 2, ["kswapd0"])], [(8, 7)]),
		      bundle(0, [switch(1000 * i, order[i], order[i + 1]) for i in range(4)] +
		                [event(500, 8, 235, 40, "sh", 0)]),
		      tree(9000, [(40, 7, ["sh", "-c", "true"]), (7, 1, ["/usr/bin/python3", "worker.py"])]))
	END
	expect_eq "$(rows out.pwr tasks tid,process,parent,command --group-by tid,process,parent,command)" \
		'30 kswapd0 2 null; 40 sh 7 sh -c true; 8 python3 1 /usr/bin/python3 worker.py'
	pwrread report out.pwr --view tasks --group-by command >text
	expect_no_match text 'not known'
}

test_two_data_sources_count_once() {
	import_encoded <<-'END'
		write(bundle(0, naps(0, 2000)), bundle(0, naps(0, 2000) + [marker(2500, 0, "x")], sequence=3))
	END
	expect_eq "$(metric out.pwr wakeups) $(metric out.pwr records)" '2 5'
}

test_the_kernels_loss_is_placed_and_counted() {
	import_encoded <<-'END'
		write(kernel_stats(1, [10, 0]), bundle(0, naps(0) + [idle(2000, 1)]), bundle(1, naps(0, 9000, cpu=1)),
		      bundle(0, naps(6000), {3: 1}), bundle(0, naps(9000), {3: 1}), kernel_stats(2, [62, 0]))
	END
	expect_eq "$(metric out.pwr lost_records)" 52
	expect_eq "$(cpu_time unknown 0) $(cpu_time unknown 1)" '6000000 0'
	pwrread report out.pwr >text
	expect_no_match text 'Nothing lost'
}

test_dropped_packets_leave_a_gap_unless_the_bundles_join() {
	import_encoded <<-'END'
		write(bundle(0, naps(0), {10: 0}, {42: 1}), bundle(1, naps(0, cpu=1), {10: 0}),
		      bundle(0, naps(5000), {10: ns(3000)}, {42: 1}), bundle(1, naps(5000, cpu=1), {10: ns(1000)}))
	END
	expect_eq "$(cpu_time unknown 0) $(cpu_time unknown 1)" '4000000 0'
	view out.pwr summary >summary.json
	expect_json summary.json '.rows[] | select(.metric == "lost_records").note | test("lower bound")'
}

test_a_ring_buffer_that_wrapped_says_so() {
	import_encoded <<-'END'
		write(bundle(0, naps(0, 9000)), bundle(1, [idle(5000, EXIT, 1)]), packet({35: {1: {3: 17}}}))
	END
	expect_match notes 'wrapped.*write_into_file'
	expect_eq "$(cpu_time unknown 1)" 5000000
	# Here the buffer that wrapped was another.
	import_encoded <<-'END'
		write(bundle(0, naps(0, 9000), {10: 0}), bundle(1, [idle(5000, EXIT, 1)], {10: 0}),
		      packet({35: {1: [{3: 0}, {3: 17}]}}))
	END
	expect_eq "$(cpu_time asleep 1) $(metric out.pwr lost_records)" '5000000 0'
}

test_a_cut_trace_opens_up_to_the_cut() {
	import_encoded <<-'END'
		write(bundle(0, naps(0, 8000)), bundle(1, naps(0, cpu=1)), bundle(1, naps(2000, 8000, cpu=1))[:-9])
	END
	expect_match notes 'cut short after [0-9]+ bytes'
	expect_eq "$(metric out.pwr wakeups) $(cpu_time unknown 1)" '3 8000000'
	import_encoded <<-'END'
		write(deflated(*(bundle(0, naps(2000 * i)) for i in range(200)))[:-300])
	END
	expect_match notes 'cut short'
	expect_between "$(metric out.pwr wakeups)" 100 199
	import_encoded <<-'END'
		write(bundle(0, naps(0)), bytes(64))
	END
	expect_match notes 'damaged after 4[0-9] bytes'
}

test_unknown_fields_are_skipped_and_wrong_types_counted() {
	import_encoded <<-'END'
		fixed = varint(700 << 3 | 1) + bytes(8) + varint(701 << 3 | 5) + bytes(4)
		write(field(1, message({1: {1: 0, 2: [{**nap, 900: "new"} for nap in naps(0)], 901: 5}}) + fixed),
		      field(2, "new"), packet({900: {1: 2}}), packet({38: 5}),
		      bundle(0, [event(2000, 0, 13, "deep", 0), idle(3000, EXIT), event(3500, 0, 11, "fast", 0),
		                 *naps(4000)]))
	END
	expect_match notes 'Packets that are malformed.*: 1;'
	expect_match notes 'Events that are malformed.*: 2;'
	expect_eq "$(metric out.pwr wakeups) $(metric out.pwr lost_records) $(cpu_time unknown 0)" '2 1 2000000'
	import_encoded <<-'END'
		write(bundle(0, naps(0)), bundle(0, [], {4: {5: "a", 1: packed([ns(2000), 5]), 2: packed([0, 0]),
		      3: packed([7]), 6: packed([0, 0])}}), bundle(0, naps(4000)))
	END
	expect_eq "$(rows out.pwr tasks tid) $(cpu_time unknown 0)" ' 3000000'
}

# refused MESSAGE: for the trace that standard input describes.
refused() {
	encode
	expect_error "$1" pwrread import trace -o out.pwr
}

test_refusals_name_the_cause() {
	refused 'track events.*linux.ftrace' <<<'write(packet({8: ns(0), 11: {9: 1, 23: "draw"}}))'
	refused 'no ftrace events, samples, frames or energy' <<<'write(snapshot(0, {3: 0}))'
	refused 'cut short at byte 0' <<<'write(bundle(0, naps(0))[:-5])'
	refused 'CPU 8192, past the limit' <<<'write(bundle(8192, naps(0)))'
	refused 'span more than the limit' <<<'write(bundle(9, naps(0, 10**15)))'
	refused 'compressed packet .* is damaged' <<<'write(deflated(bundle(0, naps(0)))[:-1] + b"?")'
	refused 'goes on after its end' <<<'write(field(1, {50: 2 * zlib.compress(bundle(0, naps(0)))}))'
	refused 'past the limit of 4' <<<'write(deflated(deflated(zstd(deflated(deflated(b""))))))'
	refused 'limit of 200 times' <<<'write(deflated(packet({900: bytes(20 << 20)})))'
	refused 'limit of 200 times' <<<'write(zstd(packet({900: bytes(20 << 20)})))'
	{ printf '\n\x85\x80\x80\x20\x12\x80\x80\x80\x20' && head -c 64M /dev/zero; } >trace
	expect_error 'past the limit of 64 MiB' pwrread import trace -o out.pwr
}

test_text_that_begins_with_a_line_feed_is_still_text() {
	printf '\n%s' '  a-1 [000] 1.0: cpu_idle: state=0 cpu_id=0' '  a-1 [000] 2.0: cpu_idle: state=-1 cpu_id=0' |
		pwrread import - -o out.pwr
	expect_eq "$(metric out.pwr wakeups)" 1
}

test_a_suspend_that_only_the_clocks_show_is_noted() {
	local clocks='snapshot(-9000000, {3: -9000000}), snapshot(0, {3: -8000000}), snapshot(6000000, {3: -7000000})'

	import_encoded <<<"write($clocks, bundle(0, naps(0, 5999000)))"
	expect_match notes 'suspended for at least 5\.0 s'
	import_encoded <<<"write($clocks, bundle(0, naps(0, 900000)))"
	expect_no_match notes suspended
	import_encoded <<<"write($clocks, bundle(0, naps(0, 5999000) + [
		event(500000, 7, 113, 'syscore_suspend', 0, 1), event(5500000, 7, 113, 'syscore_resume', 0, 0)]))"
	expect_eq "$(cpu_time suspended 0)" 5000000000
	expect_no_match notes 'clocks show'
}
