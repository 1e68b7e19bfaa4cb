# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The metrics that `perf stat` prints without their counts, and files of several runs.

SAMPLES=$ROOT/tests/cli/perf-stat
HEADING=" Performance counter stats for 'system wide':"
USUAL='20 10 40 30'

# levels [OPTION...]: the first level of stat.pwr, each type of core's after its name.
levels() {
	view stat.pwr topdown "$@" | jq -r '[.rows[] | select(.parent == null)] | group_by(.core_type) |
		map([.[0].core_type // empty, (.[].percent | if . then . * 10 | round / 10 else "-" end)] |
			join(" ")) | join("; ")'
}

import_lines() {
	printf '%b\n' "$@" >stat.txt
	pwrread import stat.txt -o stat.pwr 2>stderr || fail "refused: $(cat stderr stat.txt)"
}

# expect_levels 'FRONTEND WASTED BACKEND RETIRING' LINE...
expect_levels() {
	import_lines "${@:2}"
	expect_eq "$(levels)" "$1" "$(cat stat.txt)"
}

test_printed_levels_are_shown_as_perfs() {
	for file in printed-topdown.txt topdown-flag.txt; do
		pwrread import "$SAMPLES/$file" -o stat.pwr
		expect_eq "$(levels)" "$USUAL" "$file"
		view stat.pwr topdown >view.json
		expect_json view.json 'all(.rows[]; .source == "perf") and any(.notes[]; test("perf.s own")) and
			[.rows[] | select(.flagged).metric] == ["frontend_bound", "backend_bound"]'
		run pwrread report stat.pwr
		expect_stdout '^backend_bound +40.0% of slots +from perf +FLAGGED'
	done
	expect_eq "$(levels --from 0.5)" ''
}

test_comments_of_every_version() {
	expect_levels "$USUAL" "$HEADING" ' 300      a_b  #  30.0% retiring' ' 100      c_d  #  10,0% bad speculation' \
		' 200      e_f  #  \e[31m20.0%\e[m Frontend Bound  (50.00%)' \
		' 400      g_h  #  40.0% backend bound   #  25.0% Core bound'
	expect_eq "$(rows stat.pwr topdown metric,parent,percent | grep -o 'core_bound[^;]*')" 'core_bound backend_bound 25'
	expect_levels "$USUAL" "$HEADING" ' 1      a_b  #  0.20 Frontend_Bound' '  #  0.10 Bad_Speculation' \
		' 1      c_d  #  0.40 Backend_Bound_SMT' '  #  0.30 Retiring'
	expect_levels "$USUAL" '//  PipelineL1  #  20.0 %slots  frontend_bound' '//  #  10.0 %  bad_speculation  <== here' \
		'//  #  40.0 percent of slots  backend_bound' '//  #  30.0 %  retiring  ( +-  1.00% )  (50.00%)'
	view stat.pwr topdown >view.json
	expect_json view.json 'all(.rows[]; .threshold == null) and .rows[3].running_percent == 50'
}

test_groups_with_separators_and_in_json() {
	local s time

	for s in ',' ';' / '\t' ' '; do
		for time in '' "1.000000000$s" "1.000000000${s}CPU0$s"; do
			expect_levels "$USUAL" "${time}5$s${s}cycles${s}9${s}100.00${s}1.0${s}GHz" \
				"$time${s}9${s}100.00$s$s$s${s}TopdownL1" \
				"$time$s$s$s$s${s}40.0$s%  tma_backend_bound${s}bad" \
				"$time$s$s$s$s${s}10.0$s%  tma_bad_speculation" \
				"$time${s}9${s}49.00$s$s${s}20.0$s%  tma_frontend_bound" \
				"$time$s$s$s$s${s}30.0$s%  tma_retiring"
		done
	done
	expect_levels "cpu_atom $USUAL" '{"counter-value" : "5.0", "event" : "cpu_core/cycles/"}' \
		'{"event-runtime" : 9, "pcnt-running" : 100.00, "metricgroup" : "TopdownL1 (cpu_atom)"}' \
		"$(printf '{"metric-value" : "%s.000000", "metric-unit" : "%%  tma_%s"}\n' \
			40 backend_bound 10 bad_speculation 20 frontend_bound 30 retiring)"
}

test_each_type_of_core_keeps_its_figures() {
	local both="cpu_atom 25 5 55 15; cpu_core $USUAL"

	expect_levels "$both" "$(cat "$SAMPLES/hybrid-printed.txt")"
	view stat.pwr topdown >view.json
	expect_json view.json '[.notes[] | select(test("under 5% of the run"))[:8]] == ["cpu_atom"]'
	# Many versions leave out the second heading.
	expect_levels "$both" "$(sed 's/TopdownL1 (cpu_atom)//' "$SAMPLES/hybrid-printed.txt")"
	expect_levels "unnamed-1 $USUAL; unnamed-2 25 5 55 15" "$HEADING" \
		"$(printf '%%  tma_%s ' backend_bound retiring bad_speculation frontend_bound \
			retiring bad_speculation backend_bound frontend_bound)" ' 40.0 30.0 10.0 20.0 15.0 5.0 55.0 25.0'
	# With four figures under eight headings, either type may have run.
	sed -i 's/ 15.0.*//' stat.txt
	expect_error 'stat.txt:3: these figures cannot be matched.*-M TopdownL1' pwrread import stat.txt
}

test_tables_of_every_form() {
	local old=(retiring 'bad speculation' 'frontend bound' 'backend bound')

	expect_levels "$USUAL" "$HEADING" '' "$(printf '%20s ' "${old[@]}")" 'S0-C3 1  30,0%  10,0%  20,0%  40,0%'
	expect_levels '20 40 30' "$HEADING" "$(printf '%20s ' "${old[@]}")" "$(printf '%20s ' 30.0% '' 20.0% 40.0%)"
	expect_levels '20 10 40' "core,cpus,$(printf '%s,' "${old[@]}")" 'S0-C0,1,,10.0,20.0,40.0,' \
		'S0-C1,1,n/a,50.0,20.0,30.0,'
	expect_stderr 'cannot be matched with the headings: 1 \(the first is line 3'
	expect_levels "$USUAL" " time,$(printf '%%  tma_%s;' retiring bad_speculation frontend_bound backend_bound)" \
		'     1.000000000;30.0;;;10.0;20.0;40.0;;'
	expect_levels "$USUAL" '{}' '{"core" : "S0-D0-C0", "aggregate-number" : 2, "%  tma_retiring" : "30.0", "%  tma_bad_speculation" : "10.0", "%  tma_frontend_bound" : "20.0", "%  tma_backend_bound" : "40.0", "GHz" : "none"}'
	expect_levels "$USUAL" "{$(printf '"unit" : "%s", ' K/sec "${old[@]}")}" \
		"$(printf '{"metric-value" : "%s.0"}' 30 10 20 40)"
	expect_levels '20 10 15 30' "$HEADING" "${old[*]}" '30.0% 10.0% 20.0% 15.0%'
	run pwrread report stat.pwr
	expect_stdout 'Do not trust.*as perf printed them, the first level adds'
}

test_parts_are_averaged_and_say_how() {
	expect_levels '20 10 40 30' "$(cat "$SAMPLES/topdown-per-core.txt")"
	expect_eq "$(metric stat.pwr duration_ns)" 1500000000
	view stat.pwr topdown >view.json
	expect_json view.json '(.rows[3].formula | endswith("from 10.0 to 80.0")) and
		any(.notes[]; test("2 places and 2 intervals.*an idle one counts as much"))'
	view stat.pwr perf-metrics >view.json
	expect_json view.json '[.rows[] | select(.metric == "retiring") | [.place, .value, .highest]] ==
		[["S0-D0-C0", 20, 40], ["S0-D0-C1", 40, 80]]'

	expect_levels 18 "$HEADING" 'CPU0  900      cycles' 'CPU1  100      cycles' \
		'CPU0   TopdownL1  #  10.0 %  tma_retiring' 'CPU1   #  90.0 %  tma_retiring'
	expect_eq "$(levels --cpu 1)" 90
	expect_levels 18 '1.000000000  900      cycles' '1.000000000  TopdownL1  #  10.0 %  tma_retiring' \
		'2.000000000  100      cycles' '2.000000000  #  90.0 %  tma_retiring'
	expect_levels 17 "$(cat stat.txt)" "$HEADING" ' 1000      cycles' ' TopdownL1  #  17.0 %  tma_retiring'
}

test_our_figures_come_first_and_perfs_fill_the_gaps() {
	import_lines "$HEADING" ' 1000      slots  #  31.0 %  tma_retiring' '  #  7.0 %  tma_dram_bound' \
		'  #  33.0 %  tma_memory_bound' ' 300      topdown-retiring' ' 100      topdown-bad-spec' \
		' 200      topdown-fe-bound' ' 400      topdown-be-bound'
	expect_eq "$(levels)" "$USUAL"
	view stat.pwr topdown >view.json
	expect_json view.json '[.rows[] | select(.source == "perf") | [.metric, .parent, .percent, .flagged]] ==
		[["memory_bound", "backend_bound", 33, true], ["dram_bound", "memory_bound", 7, false]]'
}

test_other_metrics_are_kept() {
	import_lines "$HEADING" '' \
		'   GHz  insn per cycle stalled cycles per insn branch-misses of all branches MB/s  memory_bandwidth_read' \
		' 3.500  0.50  0.25  1.50%  900.0'
	expect_eq "$(rows stat.pwr perf-metrics metric,value,unit)" \
		'GHz 3.5 null; branch-misses of all branches 1.5 %; insn per cycle 0.5 null; memory_bandwidth_read 900 MB/s; stalled cycles per insn 0.25 null'
	expect_eq "$(metric stat.pwr cpi)" 2
	run pwrread report stat.pwr
	expect_stdout '^memory_bandwidth_read +900 +MB/s'
}

test_any_separator_gives_the_counts() {
	pwrread import "$SAMPLES/slash-separator.txt" -o stat.pwr
	expect_eq "$(metric stat.pwr cpi)" 2
	for s in / @ '~' = :: -; do
		import_lines "0.52${s}msec${s}task-clock${s}5${s}100.00${s}0.9${s}CPUs utilized" \
			"7$s${s}cpu/event=0x3c/u${s}5${s}50.00$s$s" "2.00${s}Joules${s}power/energy-pkg/${s}5${s}100.00$s$s"
		expect_eq "$(rows stat.pwr counts event,count,running_percent)" \
			'cpu/event=0x3c/u 7 50; power/energy-pkg/ 2 100; task-clock 0.52 100' "with $s"
	done
	import_lines 'CPU0/9//cs/5/100.00/2.5//sec' 'CPU1/1//cs/5/100.00/2.5/K/sec'
	expect_eq "$(rows stat.pwr counts event,count)" 'cs 10'
}

# expect_runs FORMAT: makes three runs, in which %s is the count of cycles.
expect_runs() {
	local run

	# shellcheck disable=SC2059 # The caller gives the format.
	printf "$1\n" 10 20 30 >runs.txt
	expect_error 'has 3 runs of perf stat \(1 at line .*; 3 at line .*--run N' pwrread import runs.txt
	for run in 2:20 last:30; do
		pwrread import runs.txt --run "${run%:*}" -o stat.pwr 2>/dev/null
		expect_eq "$(view stat.pwr counts | jq '.rows[0].count')" "${run#*:}" "$1"
	done
}

test_a_run_is_chosen() {
	pwrread import "$SAMPLES/two-runs.txt" --run 2 -o stat.pwr
	expect_eq "$(metric stat.pwr joules)" 30
	expect_runs "12 files_done\n$HEADING\n %s      cycles\n 1.0 seconds time elapsed\n3 files_left"
	expect_runs ' %s      cycles\n 1.0 seconds time elapsed'
	expect_runs '# started on Monday\n\n%s,,cycles,5,100.00,,'
	expect_runs '1.000000000,%s,,cycles,5,100.00,,\n2.000000000,0,,cycles,5,100.00,,'
	expect_runs '{"counter-value" : "%s", "event" : "cycles"}'
	expect_runs '%s,,cycles,5,100.00,,\n5,,instructions,5,100.00,,'
	expect_error 'has no run 4; it has only 3' pwrread import runs.txt --run 4
	expect_error "from 1, or last; not '0'" pwrread import runs.txt --run 0
	printf '%s\n' "$HEADING" ' 1,23,4      cycles' "$HEADING" ' 5      cycles' >runs.txt
	expect_error 'runs.txt:2: cannot read' pwrread import runs.txt --run 1
	pwrread import runs.txt --run last -o stat.pwr
	expect_eq "$(rows stat.pwr counts count)" 5
}
