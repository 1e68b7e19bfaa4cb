# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What perf script prints, and the layouts that tracefs's options give.

# One sleep: the time in us, the thread, its flags, and the event.
sleep_events() {
	cat <<-'END'
		0|poller|700|d..1.|timer:hrtimer_start: hrtimer=00000000c0ffee00 function=hrtimer_wakeup expires=100009050000 softexpires=100009000000
		5|poller|700|d..1.|sched:sched_switch: prev_comm=poller prev_pid=700 prev_prio=120 prev_state=S ==> next_comm=swapper/1 next_pid=0 next_prio=120
		10|<idle>|0|d..1.|power:cpu_idle: state=2 cpu_id=1
		9060|<idle>|0|d..1.|power:cpu_idle: state=4294967295 cpu_id=1
		9064|<idle>|0|d.h1.|timer:hrtimer_expire_entry: hrtimer=00000000c0ffee00 function=hrtimer_wakeup now=100009060000
		9065|<idle>|0|d.h1.|sched:sched_waking: comm=poller pid=700 prio=120 target_cpu=001
		9067|<idle>|0|d.h1.|timer:hrtimer_expire_exit: hrtimer=00000000c0ffee00
		9075|<idle>|0|d..1.|sched:sched_switch: prev_comm=swapper/1 prev_pid=0 prev_prio=120 prev_state=R ==> next_comm=poller next_pid=700 next_prio=120
	END
}

test_import_reads_the_layouts_of_tracefs() {
	sleep_events | sed 's/|[a-z]*:/|/' >events
	awk -F '|' '{ printf "%8.8s-%-7d   1%s %4dus%s: %s\n", $2, $3, $4, $1,
		substr(" +!#*@$ ", NR, 1), $5 }' events >latency
	awk -F '|' '{ printf "%16s %7d   1 %d 00000001 %08x [%08x] %.3fms (+0.005ms): %s\n", $2, $3,
		$4 ~ /h/ ? 9 : 1, NR, 100000000 + $1, $1 / 1000, $5 }' events >verbose
	# The option fields prints each number twice.
	awk -F '|' '{ printf "%16s-%-7d [001] %s 100.%06d: %s\n", $2, $3, $4, $1, $5 }' events |
		sed 's/pid=700/pid=0x2bc (700)/g; s/pid=0 /pid=0x0 (0) /g; s/cpu_id=1/cpu_id=0x1 (1)/
			s/state=2/state=0x2 (2)/; s/state=4294967295/state=0xffffffff (-1)/
			s/state=S ==>/state=0x1 (1)/; s/state=R ==>/state=0x0 (0)/
			s/hrtimer=00000000/hrtimer=0x/; s/hrtimer_wakeup/&+0x0\/0x30 (0xffffffff81101000)/' >fields
	for file in latency verbose fields; do
		pwrread import $file -o out.pwr
		expect_eq "$(rows out.pwr wakeups reason,owner,count)" 'user-timer poller 1' "$file"
		expect_eq "$(rows out.pwr idle cpu,state,time_ns | grep -o '. state2 [0-9]*')" \
			'1 state2 9050000' "$file"
	done
}

test_perf_script_gives_timers_their_stacks() {
	sleep_events | awk -F '|' '{ printf "%s %d [001] 100.%06d: %s\n", $2, $3, $1, $5 }
		NR == 1 {
			print "\tffffffff81100000 hrtimer_start_range_ns+0x1f0 ([kernel.kallsyms])"
			print "\tffffffff81103000 __x64_sys_clock_nanosleep+0xe0 ([kernel.kallsyms])"
			print "\t           cf545 clock_nanosleep+0x65 (/usr/lib/libc.so.6)"
			print "\t            11a0 nap+0x8 (inlined)"
			print "\t            11a0 poll_sensor+0x20 (/opt/poller)\n"
		}' >script
	pwrread import script -o out.pwr
	expect_eq "$(rows out.pwr wakeups object,owner,module,armed_by,count)" \
		'clock_nanosleep poller poller poll_sensor 1'
	sed -i '/poll_sensor/s/.*/\t7469007869736f70 [unknown] ([unknown])/; /inlined/d' script
	echo 'swapper 0 [001] 100.010000: PERF_RECORD_LOST lost 12' >>script
	pwrread import script -o out.pwr
	expect_eq "$(rows out.pwr wakeups armed_by) $(metric out.pwr lost_records)" 'null 12'
}

test_perf_script_gives_hotspots() {
	cat >script <<-'END'
		Web Content 700/701 [002] 100.001000:       3000 cycles:u:
		            1150 Grid::fill(int (*)(), int)+0x10 (/opt/my app (deleted))
		            11a0 main+0x20 (/opt/my app (deleted))

		dd 800 [000] 100.002000:       1000 cycles:u:
		ffffffffc0001010 ext4_read+0x10 (/lib/modules/6.1/kernel/fs/ext4.ko.xz)
		            2000 [unknown] (/bin/dd)
		dd 800 [000] 100.003000:        500 cycles:u:      7f00002000 [unknown] (/bin/dd)
		:-1 -1 [000] 100.004000:        100 cycles:u:  ffffffff81000010 do_exit+0x10 ([kernel.kallsyms])
		Web Content 700/701 [002] 100.005000: 1500 instructions:u: 1154 Grid::fill(int (*)(), int)+0x14 (/opt/my app)
	END
	pwrread import script -o out.pwr
	expect_eq "$(rows out.pwr hotspots function,module,cycles:u,cpi)" "$(printf '%s; ' \
		'0x7f00002000 dd 500 null' 'Grid::fill(int (*)(), int) my app 3000 2' \
		'do_exit kernel 100 null')ext4_read ext4 1000 null"
	expect_eq "$(rows out.pwr hotspots comm,pid,cpu --group-by comm,pid,cpu --pid 700)" 'Web Content 700 2'
	view out.pwr hotspots --group-by tid >threads.json
	expect_json threads.json 'all(.rows[]; .tid != 1)'
	pwrread export out.pwr --format folded -o stacks
	expect_match stacks 'main;Grid::fill'
}

test_perf_script_says_what_its_samples_lack() {
	printf 'demo 700 100.00%d000: cpu-clock:\n\t1150 crunch (/opt/demo)\n\n' 1 2 >script
	run pwrread import script -o out.pwr
	expect_stderr 'have no periods'
	expect_stderr 'do not say which CPU'
	expect_eq "$(rows out.pwr hotspots function,cpu,samples --group-by function,cpu)" 'crunch null 2'
	expect_error 'has no build ID' pwrread annotate crunch out.pwr
}

test_perf_script_needs_only_a_time_or_an_event() {
	cat >script <<-'END'
		dd 700 cycles:
		1150 crunch (/opt/demo)
		11a0 main (/opt/demo)

		V8 Worker 1 25607 cycles:
		1150 crunch (/opt/demo)
	END
	run pwrread import script -o out.pwr
	expect_stderr 'no time stamps'
	expect_eq "$(rows out.pwr hotspots comm,tid,stack,cycles --group-by comm,tid,stack)" \
		'V8 Worker 1 25607 ["crunch"] 1; dd 700 ["crunch","main"] 1'
	printf 'dd   700 [003]       2500 cpu-clock:u:  %16s crunch (/opt/demo)\n' 1150 >script
	pwrread import script -o out.pwr
	expect_eq "$(rows out.pwr hotspots tid,cpu,cpu-clock:u --group-by tid,cpu)" '700 3 2500'

	printf 'dd 700 [001] 1.000100:        300 \n\t1150 crunch (/opt/demo)\n\n' >script
	printf 'dd 700 [001] 1.000200:         40  %16s add (/opt/demo)\n' 401136 >>script
	printf 'dd 700 [001] 1.000300:  %16s other (/opt/demo)\ndd 700 [001] 1.000400: 5' 401236 >>script
	run pwrread import script -o out.pwr
	expect_stderr 'do not name their events'
	expect_stderr 'last line .* is cut short'
	expect_eq "$(rows out.pwr hotspots function,events)" 'add 40; crunch 300; other 1'

	printf 'It took 5 cycles:\nand then it stopped.\n' >prose
	expect_error 'has no events' pwrread import prose
}

# shellcheck disable=SC2059 # The formats share their constant parts.
test_perf_script_skips_the_mode_of_a_sample() {
	for head in '[003] U      1.000100:' 'K      1.000100:' '[003] g    ' 'U    '; do
		printf 'dd U   700 %s        250 cycles: \n\t1150 crunch (/opt/demo)\n\n' "$head" >script
		pwrread import script -o out.pwr
		expect_eq "$(rows out.pwr hotspots comm,tid,cycles --group-by comm,tid)" 'dd U 700 250' "$head"
	done
}

test_perf_script_skips_further_fields() {
	local head='demo 700 [001] 100.001000:         10 cycles:' frame='crunch+0x10 (/opt/demo)'

	{
		printf "$head %16s %16s |OP LOAD|LVL L1 hit %15s %16s $frame %16s\n" 7ffd10 68100142 54 1150 3f0010
		printf "$head %16s table+0x8 (/opt/data) %16s $frame\n" 4010 1150
		printf "$head  %16s $frame insn: 48 63 d0\n" 1150
		printf "$head  %16s $frame => %16s other+0x0 (/opt/demo)\n" 1150 1200
		printf "$head  %16s crunch+0x10 (/opt/demo+0x1150)\n  demo.c:3\n" 1150
		printf "$head %16s\n\t1150 $frame\n" 7ffd10
	} >script
	run pwrread import script -o out.pwr
	expect_no_match stderr 'no events'
	expect_eq "$(rows out.pwr hotspots function,module,samples)" 'crunch demo 6'

	printf '%s\n' "$head" '1150 add+0x4' '  demo.h:9 (inlined)' "1150 $frame" '  demo.c:3' \
		'11a0 main+0x20 (/opt/demo)' '  demo[11a0]' '1020 _start+0x20 (/opt/demo)' '  ??:0' >script
	pwrread import script -o out.pwr
	expect_eq "$(rows out.pwr hotspots stack --group-by stack)" '["crunch","main","_start"]'
}
