# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Importing what Android's `simpleperf stat` prints.

# table SECONDS ROW...
table() {
	printf '%s\n' 'Performance counter statistics:' '' "${@:2}" '' "Total test time: $1 seconds."
}

# expect_table 'EVENT=COUNT@SHARE ...' [OPTION...] <TEXT
expect_table() {
	run pwrread import - -o stat.pwr "${@:2}"
	expect_status 0
	expect_eq "$(view stat.pwr counts |
		jq -r '[.rows[] | "\(.event)=\(.count)@\(.running_percent)"] | join(" ")')" "$1"
}

test_plain_and_csv_give_the_same() {
	local counts='cpu-cycles=6000000@100 instructions=2000000@100 task-clock=4.5@100'

	table 2.500000 '#        count  event_name     # count / runtime' \
		'     6,000,000  cpu-cycles     # 1.333333 GHz' \
		'     2,000,000  instructions   # 3.000000 cycles per instruction' \
		'  4.500000(ms)  task-clock     # 0.001800 cpus used' >plain.txt
	printf '%s\r\n' 'Performance counter statistics,' '6000000,cpu-cycles,1.333333,GHz,' \
		'2000000,instructions,3.000000,cycles per instruction,' \
		'4.500000(ms),task-clock,0.001800,cpus used,' 'Total test time,2.500000,seconds,' >csv.txt
	tr , ';' <csv.txt >semicolons.txt
	tr , '\t' <csv.txt >tabs.txt
	sed 's/,/, /g; s/^/,/' <csv.txt >spaced.txt
	for file in plain.txt csv.txt semicolons.txt tabs.txt spaced.txt; do
		expect_table "$counts" <$file
		expect_stderr 'simpleperf does not scale'
		expect_eq "$(metric stat.pwr duration_ns) $(metric stat.pwr cpi)" '2500000000 3'
	done
}

test_counts_are_scaled_to_the_highest_share() {
	table 1.000000 '  3,000  cpu-cycles     # 1.0 GHz  (50%)' \
		'  2,000  instructions   # 2.0 K/sec  (100%)' |
		expect_table 'cpu-cycles=6000@50 instructions=2000@100'
	expect_eq "$(metric stat.pwr cpi)" 3
	pwrread report stat.pwr --view counts >whole.txt
	expect_no_match whole.txt '≥|>='
	table 1.000000 '3000;cpu-cycles;1.0;GHz;(50%);' '2000;instructions;2.0;K/sec;(100%);' |
		expect_table 'cpu-cycles=6000@50 instructions=2000@100'

	table 1.000000 '  3,000  cpu-cycles     # 1.0 GHz  (12%)' \
		'  2,000  instructions   # 2.0 K/sec  (13%)' |
		expect_table 'cpu-cycles=3000@100 instructions=2000@100'
	pwrread report stat.pwr --view counts >partial.txt
	expect_match partial.txt '(≥|>=) ?3,000'
}

test_threads_and_cores_add_up() {
	table 1.000000 '# thread_name  pid  tid  cpu  count  event_name   # count / runtime' \
		'  pool 1 2     40   41   0    1,000  cpu-cycles   # 1.0 GHz  (10%)' \
		'  pool 1 2     40   41   3      200  cpu-cycles   # 1.0 GHz  (90%)' \
		'  7zip         40   42   3       30  cpu-cycles   # 1.0 GHz  (100%)' |
		expect_table 'cpu-cycles=1230@100'
	view stat.pwr counts --cpu 3 >third.json
	expect_json third.json '.rows[0].count == 230'
	table 1.000000 '  main  40  40  500  cpu-cycles  # 1.0 GHz' '  io  40  41  60  cpu-cycles  # 1.0 GHz' |
		expect_table 'cpu-cycles=560@100'
	table 1.000000 '0,500,cpu-cycles,1.0,GHz,' '1,60,cpu-cycles,1.0,GHz,' |
		expect_table 'cpu-cycles=560@100'
}

test_a_later_interval_has_no_duration() {
	{
		table 1.000000 '  100  cpu-cycles  # 1.0 GHz'
		table 2.000000 '  250  cpu-cycles  # 1.0 GHz'
	} >intervals.txt
	expect_error 'has 2 runs' pwrread import intervals.txt -o stat.pwr
	expect_table 'cpu-cycles=100@100' --run 1 <intervals.txt
	expect_eq "$(metric stat.pwr duration_ns)" 1000000000
	expect_table 'cpu-cycles=250@100' --run last <intervals.txt
	expect_stderr 'duration is unknown'
}

test_damage_is_named() {
	table 1.000000 '  100  cpu-cycles  # 1.0 GHz' '  1.2M  instructions  # 1.0 M/sec' >short.txt
	expect_error "short.txt:4: cannot read '1.2M" pwrread import short.txt -o stat.pwr
	table 1.000000 '100,cpu-cycles,1.0,GHz,' 'n/a,branch-misses,1.0,M/sec,' >absent.txt
	expect_error "absent.txt:4: cannot read 'n/a" pwrread import absent.txt -o stat.pwr
	table 1.000000 'cpu-cycles(tid 4, cpu 0): count 100, time_enabled 9, time running 9, id 1' \
		'cpu-cycles,tid,4,cpu,0,count,100,time_enabled,9,time running,9,id,1,' \
		'  100  cpu-cycles  # 1.0 GHz' | expect_table 'cpu-cycles=100@100'
	table 1.000000 '  100  cpu-cycles  # 1.0 GHz' | head -n 3 | expect_table 'cpu-cycles=100@100'
	expect_stderr 'may be cut short'
}
