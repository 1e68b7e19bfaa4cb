# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Importing `perf stat` output, in each of its spellings.

# expect_counts 'EVENT=COUNT@SHARE ...' LINE...
expect_counts() {
	printf '%b\n' "${@:2}" >stat.txt
	pwrread import stat.txt -o stat.pwr 2>/dev/null || fail "refused: ${*:2}"
	expect_eq "$(view stat.pwr counts |
		jq -r '[.rows[] | "\(.event)=\(.count)@\(.running_percent)"] | join(" ")')" "$1" "${*:2}"
}

HEADING=" Performance counter stats for 'sleep 1':"

test_counts_in_every_locale() {
	for count in 1234567 1,234,567 1.234.567 12,34,567 '1 234 567' "1'234'567" \
		'1\xe2\x80\xaf234\xe2\x80\xaf567' '1\xe2\x80\x99234\xe2\x80\x99567' '1\xa0234\xa0567'; do
		expect_counts 'cycles:u=1234567@19.97' "   $count      cycles:u   #  1,2 GHz  (19,97%)"
	done
	for count in 1234.50 1,234.50 1.234,50 '1 234,50' 1234,500000; do
		expect_counts 'task-clock=1234.5@100 cs=1234@100' "$HEADING" \
			"  $count msec task-clock  # 0,9 CPUs utilized" '  1.234      cs'
	done
}

test_plain_output_among_other_text() {
	expect_counts 'instructions=3000@83.33 cycles=6000@50 branches=null@null r3c=null@null' \
		'5.677689 GB/sec' '12 files_done' "$HEADING" '' \
		'  3,000      instructions  #  0.50  insn per cycle' \
		'                           #  0.10  stalled cycles per insn  ( +-  0.14% )  (83.33%)' \
		'  6,000      cycles        ( +-  1.00% )  (50.00%)' \
		'  <not counted>      branches   (0.00%)' '  <not supported>      r3c' \
		'             TopdownL1     #  45.8 %  tma_backend_bound' \
		'  # Table of individual measurements:' '  1,0345 (+0,0133) ###' \
		'  1,0212 +- 0,0133 seconds time elapsed  ( +- 1,30% )' '  0.004290000 seconds user'
	expect_eq "$(metric stat.pwr duration_ns)" 1021200000
	expect_eq "$(metric stat.pwr cpi)" 2
}

test_separated_output() {
	local event=cpu/INT_MISC.RECOVERY_CYCLES,cmask=1,edge/u

	for s in ',' ';' '\t' '|' ':' ' ' ', '; do
		expect_counts "task-clock=1.42@100 $event=47@49.98 cycles:u=null@null" \
			'# started on Mon Jan  1 00:00:00 2024' '' \
			"1.42${s}msec${s}task-clock${s}1418180${s}100.00${s}0.137${s}CPUs utilized" \
			"47$s$s$event${s}1.04%${s}1121246${s}49.98$s$s" "$s$s$s$s${s}0.5${s}stalled" \
			"<not counted>$s${s}cycles:u${s}0${s}0.00$s$s"
	done
	expect_counts "task-clock=1.42@100 $event=47@49.98" \
		'1,42,msec,task-clock,2,60%,1418180,100,00,0,137,CPUs utilized' \
		"47,,$event,1121246,49,98,41,918,K/sec"
	expect_counts 'cycles=47@50' '47,,cycles,/user.slice,1121246,50.00,,'
}

test_json_output_even_with_decimal_commas() {
	expect_counts 'page-faults=46@49.98 cycles=null@null' \
		'{"counter-value" : "46,000000", "unit" : "", "event" : "page-faults", "event-runtime" : 2253737, "pcnt-running" : 49,98, "metric-value" : 19,739066, "metric-unit" : "K/sec"}' \
		'{"metric-value" : 0.5, "metric-unit" : "stalled"}' \
		'{"counter-value" : "<not supported>", "unit" : "", "event" : "cycles", "pcnt-running" : 100.00, '
}

test_intervals_and_places_add_up_but_not_their_summary() {
	expect_counts 'cycles=1111@100' '#  time CPU  counts unit events' \
		'  1.000000001 CPU0   1 000      cycles' '  1.000000001 CPU1   100      cycles' \
		'  2.000000000 CPU0   10      cycles' '  2.000000000 CPU1   1      cycles' \
		"$HEADING" 'CPU0  1 010      cycles' 'CPU1  101      cycles'
	expect_eq "$(metric stat.pwr duration_ns)" 2000000000
	expect_eq "$(view stat.pwr counts --cpu 1 | jq '.rows[0].count')" 101
	expect_eq "$(view stat.pwr counts --from 1 | jq -c '.rows')" '[]'
	expect_counts 'cycles=1300@100' "$HEADING" 'S0-D0-C0  2  1 100      cycles' 'S0-D0-C1  2  200      cycles'
	expect_counts 'cycles=30@100' '  1.000000000,S0,2,10,,cycles,5,100.00,,' \
		'  2.000000000,S0,2,20,,cycles,5,100.00,,' '  summary,S0,2,30,,cycles,10,100.00,,'
	expect_counts 'cycles=30@100' "$HEADING" ' Web Content-12  10      cycles' ' 7z-13  20      cycles'
	expect_counts 'cycles=3@100' '{"cpu" : "0", "counter-value" : "1.000000", "event" : "cycles"}' \
		'{"cpu" : "1", "counter-value" : "2.000000", "event" : "cycles"}'
}

test_copies_of_an_event_are_never_added() {
	expect_counts 'cycles=10@40 cycles=20@60' ' 10      cycles  (40.00%)' ' 20      cycles  (60.00%)'
	expect_eq "$(view stat.pwr counts --group-by event | jq '.rows[0].count')" 10
}

test_what_cannot_be_read_is_refused_with_its_line() {
	printf '%s\n' "$HEADING" ' 10      cycles' ' 1,23,4      instructions' >stat.txt
	expect_error "stat.txt:3: cannot read '1,23,4" pwrread import stat.txt
	printf '%s\n' '2.1E+11,,cycles,5,100.00,,' '5,,instructions,5,100.00,,' >stat.txt
	expect_error "stat.txt:1: cannot read '2.1E" pwrread import stat.txt
	printf '%s\n' '5,,cycles,5,100.00,,' '5,,cpu/event=1,edge/,n/a,50.00,,' >stat.txt
	expect_error "stat.txt:2: cannot read" pwrread import stat.txt
	printf '%s\n' '2.1E+11,,cycles,5,100.00,,' >stat.txt
	expect_error "stat.txt:1: cannot read '2.1E" pwrread import stat.txt
	printf '%s\n' "$HEADING" '' ' 1.0 seconds time elapsed' >stat.txt
	expect_error 'without --metric-only' pwrread import stat.txt
	[ ! -e pwrtrace.pwr ] || fail "a refused import left a result"
}

test_a_count_in_another_spelling_is_refused_on_any_line() {
	local good='61,,page-faults,521000,100.00,117.000,K/sec'

	for count in n/a '#N/A' '' -5 1.2K 0x10 NaN '<unknown>' '0.52(ms)'; do
		printf '%s\n' "$count,msec,task-clock,521000,100.00,," "$good" >stat.txt
		expect_error 'stat.txt:1: cannot read' pwrread import stat.txt
		printf '%s\n' "$good" "$count,msec,task-clock,521000,100.00,," >stat.txt
		expect_error 'stat.txt:2: cannot read' pwrread import stat.txt
	done
	for count in n/a -5 1.2K '1.2 M' 1.2e9 '0.52(ms)'; do
		printf '%s\n' " $count      cycles" ' 10      instructions' >stat.txt
		expect_error 'stat.txt:1: cannot read' pwrread import stat.txt
		printf '%s\n' "$HEADING" " $count      cycles" ' 10      instructions' >stat.txt
		expect_error 'stat.txt:2: cannot read' pwrread import stat.txt
	done
	for count in null 1.2e9 '"n/a"'; do
		printf '{"counter-value" : %s, "event" : "cycles"}\n' "$count" '"5"' >stat.txt
		expect_error 'stat.txt:1: cannot read' pwrread import stat.txt
	done
	expect_counts 'cycles=1234@100' '"1,234",,cycles,5,100.00,,'
	expect_counts 'cycles=5@100' '1.2K files_done' 'disk,read,seq,100,5.5' '5,,cycles,5,100.00,,'
}

# summary_of LINE...: imports them into stat.pwr.
summary_of() {
	printf '%s\n' "$@" >stat.txt
	pwrread import stat.txt -o stat.pwr 2>/dev/null
	view stat.pwr summary >summary.json
}

# expect_metric NAME JQ-CONDITION: about its row of the summary.
expect_metric() {
	expect_json summary.json ".rows[] | select(.metric == \"$1\") | $2"
}

test_cpi_covers_every_kind_of_core() {
	summary_of "$(cat "$ROOT/tests/cli/perf-stat/hybrid-cpi.txt")"
	expect_metric cpi '(.value * 100 | round) == 167 and (.note | test("cpu_atom and cpu_core"))'
	# A program that spent a tenth of its time on the E-cores: (400 + 900) / (100 + 1800).
	summary_of "$HEADING" ' 4000      cpu_atom/cycles/u  (10.00%)' ' 1000      cpu_core/cycles/u  (90.00%)' \
		' 1000      cpu_atom/instructions/u  (10.00%)' ' 2000      cpu_core/instructions/u  (90.00%)'
	expect_metric cpi '(.value * 1000 | round) == 684'
	summary_of "$HEADING" ' <not counted>      cpu_atom/cycles/  (0.00%)' ' 1000      cpu_core/cycles/' \
		' <not counted>      cpu_atom/instructions/  (0.00%)' ' 2000      cpu_core/instructions/'
	expect_metric cpi '.value == 0.5 and (.note | endswith("of cpu_core"))'
	summary_of "$HEADING" ' 30      armv8_cortex_a55/cpu_cycles/' ' 10      armv8_cortex_a55/inst_retired/' \
		' 10      armv8_cortex_a76/cpu_cycles/' ' 10      armv8_cortex_a76/inst_retired/'
	expect_metric cpi '.value == 2'
	summary_of "$HEADING" ' 30      cycles:u' ' 10      instructions:u' ' 10      cycles:k' ' 10      instructions:k'
	expect_metric cpi '.value == 2'
	summary_of "$HEADING" ' 30      cycles:u' ' 10      instructions:u' ' 40      cycles' ' 40      instructions'
	expect_metric cpi '.value == 1'
}

test_counted_joules_are_the_energy() {
	summary_of "$(cat "$ROOT/tests/cli/perf-stat/rapl-joules.txt")"
	expect_metric joules '.value == 30'
	expect_metric watts '.value == 15'
	view stat.pwr energy >energy.json
	expect_json energy.json '[.rows[] | select(.consumer == null) | [.joules, .watts, .basis]] ==
		[[30, 15, "measured"], [4, 2, "measured"]]'
	expect_eq "$(view stat.pwr energy --from 1 | jq -c .rows)" '[]'
	run pwrread report stat.pwr
	expect_stdout '30.0 J at 15.0 W measured'
	# Two sockets, a second copy that must not be added, and no duration.
	summary_of 'S0,1,10.00,Joules,power/energy-pkg/,5,100.00,,' 'S1,1,5.00,Joules,power/energy-pkg/,5,100.00,,' \
		'S0,1,10.00,Joules,power/energy-pkg/,5,100.00,,' 'S0,1,40.00,Joules,power/energy-psys/,5,100.00,,'
	expect_metric joules '.value == 15'
	expect_metric watts '.value == null'
	summary_of '0.00,Joules,power/energy-pkg/,5,100.00,,' '40.00,Joules,power/energy-psys/,5,100.00,,'
	expect_metric joules '.value == 40'
	summary_of '9.00,Joules,power/energy-cores/,5,100.00,,'
	expect_metric joules '.value == null'
}

test_old_forms_and_rare_units() {
	expect_counts 'cycles:u=2000@100 task-clock=15@100 r3c=null@null' \
		'2000,cycles:u,0.50%' '15.000000,task-clock' '<not counted>,r3c'
	expect_counts 'cycles=30@100' '1.000000000;10;cycles' '2.000000000;20;cycles'
	expect_counts 'cycles=2000@80' "$HEADING" ' 2000  cycles  #  2400.1 M/sec  (scaled from 80.00%)'
	expect_counts 'i915/actual-frequency/=8215@100 temp_cpu=55@100' "$HEADING" \
		' 8215 M    i915/actual-frequency/' " 55.00 'C   temp_cpu"
	expect_counts 'temp_cpu=55@100' "55.00,'C,temp_cpu,5,100.00,,"
	printf '%s\n' 12,notes.txt 13,more.txt >table.csv
	expect_error 'has no events' pwrread import table.csv
}

# expect_excerpt 'COUNT... DURATION' NOTE TEXT
expect_excerpt() {
	printf '%b' "$3" >stat.txt
	run pwrread import stat.txt -o stat.pwr
	expect_status 0
	expect_eq "$(view stat.pwr counts | jq -j '.rows[] | "\(.count) "')$(metric stat.pwr duration_ns)" "$1" "$3"
	if [ "$2" ]; then
		expect_stderr "$2"
	else
		expect_no_match stderr 'cut short|left out'
	fi
}

test_a_cut_line_is_left_out() {
	local json='{"counter-value" : "20", "event" : "cycles", "pcnt-running" : 100.00}'

	for rest in 10 10,,instr 10,,instructions,5,10; do
		expect_excerpt '20 null' 'last line is cut short' "20,,cycles,5,100.00,,\n$rest"
	done
	for rest in 1,00 '10  instructions  (50.'; do
		expect_excerpt '20 null' 'last line is cut short' "$HEADING\n 20  cycles\n $rest"
	done
	for rest in "${json%0.00\}}" '{"counter-val'; do
		expect_excerpt '20 null' 'last line is cut short' "$json\n$rest"
	done
	expect_excerpt '20 10 null' 'may be cut short' "$HEADING\n 20  cycles\n 10  instructions  (50.00%)"
	expect_excerpt '20 10 null' '' '20,,cycles,5,100.00,,\n10,,instructions,5,100.00'
}

test_a_partial_interval_is_left_out() {
	local c='.000000000,20,,cycles,5,100.00,,\n' i='.000000000,10,,instructions,5,100.00,,\n'

	expect_excerpt '40 20 2000000000' 'last interval is cut short' "1${c}1${i}2${c}2${i}3$c"
	expect_excerpt '20 10 1000000000' 'last interval is cut short' "1${c}1${i}2${c}2.000000000,1"
	expect_excerpt '20 10 1000000000' 'lacks its beginning' "1${i}2${c}2$i"
	expect_excerpt '40 2000000000' 'lacks its beginning' "101${c}102${c}103$c"
	# The program ended in the second interval, and so did a thread.
	expect_excerpt '40 11000000000' '' "10${c}11$c"
	expect_excerpt '60 2000000000' '' "1${c/,/,a-7,}1${c/,/,b-8,}2${c/,/,a-7,}"
}
