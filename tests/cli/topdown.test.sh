# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The topdown view and formula files, on imported counts.

SAMPLES=$ROOT/tests/cli/perf-stat
export XDG_CONFIG_HOME=$PWD/config
MINE=$XDG_CONFIG_HOME/pwrtrace/formulas
mkdir -p "$MINE"

# analyse FILE [OPTION...]: leaves the view in view.json.
analyse() {
	pwrread import "$@" -o counts.pwr 2>/dev/null
	view counts.pwr topdown >view.json
}

# expect_percent METRIC=PERCENT...: to one decimal, or null; of $CORE_TYPE, if that is set.
expect_percent() {
	local percent

	for pair; do
		percent=$(jq -r --arg name "${pair%=*}" --arg type "${CORE_TYPE:-}" \
			'.rows[] | select(.metric == $name and (.core_type // "") == $type).percent' view.json)
		[ "$percent" = null ] || percent=$(LC_ALL=C printf %.1f "$percent")
		expect_eq "$percent" "${pair#*=}" "${pair%=*}"
	done
}

expect_note() {
	jq -r '.notes[]' view.json >notes
	expect_match notes "$1"
}

# counts EVENT=COUNT...: writes counts.txt.
counts() {
	for pair; do
		printf '%18s      %s\n' "${pair##*=}" "${pair%=*}"
	done | cat <(echo " Performance counter stats for 'x':") - >counts.txt
}

test_published_runs_match_to_the_printed_digit() {
	analyse "$SAMPLES/icelake-level1.txt" --cpu-model icelake
	expect_percent retiring=25.5 backend_bound=44.3 frontend_bound=24.3 bad_speculation=6.0
	analyse "$SAMPLES/icelake-backend.txt" --cpu-model icelake
	expect_percent core_bound=24.9 memory_bound=17.5 frontend_bound=null
	expect_note 'frontend_bound, bad_speculation: INT_MISC.UOP_DROPPING is missing'
	analyse "$SAMPLES/icelake-core.txt" --cpu-model icelake
	expect_percent ports_utilization=31.2 divider=0.1 core_bound=null
	expect_json view.json 'all(.rows[]; .flagged != true)'
	analyse "$SAMPLES/icelake-ports.txt" --cpu-model icelake
	expect_percent ports_utilized_3m=22.9 ports_utilized_2=12.5 ports_utilized_1=12.5 \
		ports_utilized_0=14.1
	analyse "$SAMPLES/skylake-smt.txt" --cpu-model skylake
	expect_percent retiring=14.2 frontend_bound=41.1 backend_bound=36.2 bad_speculation=8.4
	analyse "$SAMPLES/zen4.txt" --cpu-model zen4
	expect_percent bad_speculation=2.0 retiring=81.0 smt_contention=0.0 frontend_bound=2.1 \
		backend_bound=14.9
}

test_a_published_hybrid_run_gives_each_type_its_own_figures() {
	for option in '' --cpu-model=alderlake; do
		analyse "$SAMPLES/alderlake.txt" ${option:+"$option"}
		CORE_TYPE=cpu_core expect_percent frontend_bound=19.7 bad_speculation=10.4 \
			backend_bound=35.7 retiring=34.1
		CORE_TYPE=cpu_atom expect_percent frontend_bound=34.2 bad_speculation=15.1 \
			backend_bound=38.4 retiring=12.2
		analyse "$SAMPLES/alderlake-p-only.txt" ${option:+"$option"}
		CORE_TYPE=cpu_core expect_percent frontend_bound=40.6 bad_speculation=10.4 \
			backend_bound=32.2 retiring=16.9
		expect_json view.json 'all(.rows[]; .core_type == "cpu_core")'
	done
	expect_note 'cpu_atom has no figures: .* was not counted'
	pwrread import "$SAMPLES/alderlake.txt" -o hybrid.pwr
	pwrread import "$SAMPLES/xeon-level2.txt" -o xeon.pwr
	run pwrread report hybrid.pwr --view topdown
	expect_stdout '^Top-down analysis for .*E-cores \(cpu_atom\)'
	for pair in hybrid.pwr:xeon.pwr xeon.pwr:hybrid.pwr hybrid.pwr:counts.pwr; do
		pwrread diff "${pair%:*}" "${pair#*:}" --view topdown --format json >diff.json
		expect_json diff.json 'all(.rows[]; has("core_type") and (.measure | type) == "string")'
	done
	expect_json diff.json '.rows[] | select([.metric, .core_type, .measure] ==
		["retiring", "cpu_core", "percent"]) | .delta | round == -17'
}

test_published_runs_without_the_correcting_events_match_too() {
	for option in '' --cpu-model=icelake --cpu-model=emeraldrapids; do
		analyse "$SAMPLES/xeon-level2.txt" ${option:+"$option"}
		expect_percent retiring=24.2 bad_speculation=3.4 frontend_bound=19.2 backend_bound=53.2
		expect_note 'INT_MISC.UOP_DROPPING.* missing, so'
	done
	expect_percent heavy_operations=4.4 light_operations=19.8 branch_mispredicts=2.9 \
		machine_clears=0.5 fetch_latency=12.2 fetch_bandwidth=7.0 memory_bound=30.5 core_bound=22.7
	analyse "$SAMPLES/neoverse-n2.txt"
	expect_percent frontend_bound=23.3 backend_bound=73.0
}

test_every_spelling_of_perf_gives_the_first_level() {
	while read -r type slots retiring wasted frontend backend; do
		counts "$slots=1000" "$retiring=400" "$wasted=100" "$frontend=200" "$backend=300"
		for option in '' --cpu-model=meteorlake; do
			analyse counts.txt ${option:+"$option"}
			CORE_TYPE=${type#-} expect_percent retiring=40.0 bad_speculation=10.0 \
				frontend_bound=20.0 backend_bound=30.0
		done
	done <<-END
		- TOPDOWN.SLOTS:u $(echo topdown-{retiring,bad-spec,fe-bound,be-bound}:u)
		- cpu/slots/ $(echo cpu/topdown-{retiring,bad-spec,fe-bound,be-bound}/)
		- r400 r8000 r8100 r8200 r8300
		- cpu/event=0,umask=4/k $(echo cpu/event=0x00,umask=0x8{0,1,2,3}/k)
		- TOPDOWN.SLOTS:perf_metrics $(echo PERF_METRICS.{RETIRING,BAD_SPECULATION,FRONTEND_BOUND,BACKEND_BOUND})
		cpu_core cpu_core/slots:u/ $(echo cpu_core/topdown-{retiring,bad-spec,fe-bound,be-bound}:u/)
		cpu_core cpu_core/TOPDOWN.SLOTS/u $(echo cpu_core/config=0x8{0,1,2,3}00/u)
		cpu_atom cpu_atom/instructions/ $(echo cpu_atom/topdown-{retiring,bad-spec,fe-bound,be-bound}/)
	END
	counts topdown-total-slots=1000 topdown-slots-retired=400 topdown-slots-issued=460 \
		topdown-fetch-bubbles=200 topdown-recovery-bubbles=40
	analyse counts.txt
	expect_percent retiring=40.0 bad_speculation=10.0 frontend_bound=20.0 backend_bound=30.0
}

test_the_width_of_a_neoverse_core_shows_in_its_counts() {
	counts cpu_cycles=1000 stall_slot=8000 stall_slot_frontend=3000 stall_slot_backend=5000 \
		op_spec=2000 op_retired=1500 stall_frontend_flush=50
	analyse counts.txt
	expect_note 'model neoverse-v3 is inferred'
	counts cpu_cycles=1000 stall_slot=4000 stall_slot_frontend=2000 stall_slot_backend=2000 \
		op_spec=2000 op_retired=1800
	analyse counts.txt
	expect_note 'model neoverse-n2 is inferred'
}

test_vector_capacity_is_a_share_of_the_widest_vector() {
	local fp=FP_ARITH_INST_RETIRED
	local narrow=("$fp".{SCALAR_SINGLE=8,SCALAR_DOUBLE=4,128B_PACKED_{SINGLE=1,DOUBLE=1}}
		"$fp".256B_PACKED_{SINGLE=2,DOUBLE=0})

	counts "${narrow[@]}"
	for model in skylake alderlake lunarlake; do
		analyse counts.txt --cpu-model $model
		expect_percent vector_capacity_usage=31.2
	done
	analyse counts.txt --cpu-model cascadelakex
	expect_percent vector_capacity_usage=null
	counts "${narrow[@]}" "$fp".512B_PACKED_{SINGLE=1,DOUBLE=3}
	for model in skylake skylakex tigerlake graniterapids; do
		analyse counts.txt --cpu-model $model
		expect_percent vector_capacity_usage=32.5
	done
	expect_json view.json '.rows[] | select(.metric == "vector_capacity_usage") |
		.parent == "core_bound" and (.description | test("pwrtrace.s own"))'
}

test_a_copied_reader_has_the_models_and_a_users_file_comes_first() {
	mkdir bin
	cp "$BUILD/pwrread" bin
	PATH=$PWD/bin:$PATH
	counts ls_not_halted_cyc=1000 ex_ret_ops=4000
	analyse counts.txt --cpu-model amdzen5
	expect_percent retiring=50.0
	printf '[model]\nextends = zen4\n[terms]\nslots = 16 * clocks\n' >"$MINE/zen5.ini"
	analyse counts.txt --cpu-model zen5
	expect_percent retiring=25.0
	analyse counts.txt --cpu-model zen6
	expect_percent retiring=50.0
}

test_a_users_file_may_name_an_event_that_its_base_has_too() {
	printf '%s\n' '[model]' 'title = Mine' 'extends = icelake' '[events]' \
		'doubles = FP_ARITH_INST_RETIRED.SCALAR_DOUBLE' 'raw = r3c' '[metric share]' \
		'formula = doubles / raw' >"$MINE/mine.ini"
	counts r53003c=1000 FP_ARITH_INST_RETIRED.SCALAR_DOUBLE=250 ARITH.DIVIDER_ACTIVE=100
	analyse counts.txt --cpu-model mine
	expect_percent share=25.0 divider=10.0
	run pwrread report counts.pwr --view topdown
	expect_stdout '^Top-down analysis for Mine'
}

test_a_repeated_event_comes_from_the_group_of_the_metric() {
	analyse "$SAMPLES/icelake-ports.txt"
	jq -r '.rows[].formula' view.json >formulas
	expect_match formulas '= 3282823 / 14324185$'
	expect_match formulas '= 1823495 / 14599955$'
	expect_match formulas '= 1819926 / 14591940$'
	expect_note 'counts are scaled'
	analyse "$SAMPLES/zen4.txt"
	jq -r '.rows[].formula' view.json >formulas
	expect_match formulas '= 5543991665 / \(6 \* 44116420605\)$'
	expect_match formulas '= 39403115284 / \(6 \* 44117209499\)$'
}

test_a_flagged_parent_with_no_flagged_child_is_explained() {
	analyse "$SAMPLES/ports-flagged.txt"
	expect_percent ports_utilization=24.4 ports_utilized_0=2.2 ports_utilized_1=15.2 \
		ports_utilized_2=10.9 ports_utilized_3m=1.1
	expect_json view.json '[.rows[] | select(.flagged).metric] ==
		["backend_bound", "core_bound", "ports_utilization"]'
	expect_note 'ports_utilization is flagged at 24.4%.*no plain sum.*ports_utilized_1 contributes most.*chain'
	run pwrread report counts.pwr --view topdown
	expect_stdout 'ports_utilization +24.4% of cycles +FLAGGED'
}

test_skylake_tells_smt_from_the_events() {
	counts cycles=1000 IDQ_UOPS_NOT_DELIVERED.CORE=600 INT_MISC.RECOVERY_CYCLES=50 \
		UOPS_ISSUED.ANY=1200 UOPS_RETIRED.RETIRE_SLOTS=1000
	analyse counts.txt --cpu-model skylake
	expect_percent frontend_bound=15.0 bad_speculation=10.0 retiring=25.0 backend_bound=50.0
	counts cycles=1000 IDQ_UOPS_NOT_DELIVERED.CORE=600 CPU_CLK_UNHALTED.ONE_THREAD_ACTIVE=5 \
		CPU_CLK_UNHALTED.REF_XCLK=10
	analyse counts.txt --cpu-model skylake
	expect_percent frontend_bound=20.0
	counts cycles=1000 IDQ_UOPS_NOT_DELIVERED.CORE=600 'CPU_CLK_UNHALTED.THREAD_ANY=<not counted>'
	analyse counts.txt --cpu-model skylake
	expect_percent frontend_bound=null
	expect_note 'THREAD_ANY was not counted'
}

test_icelake_does_without_its_topdown_events() {
	counts slots=1000 IDQ_UOPS_NOT_DELIVERED.CORE=210 INT_MISC.UOP_DROPPING=10 \
		UOPS_RETIRED.SLOTS=300 TOPDOWN.BACKEND_BOUND_SLOTS=400 INT_MISC.CLEARS_COUNT=4
	analyse counts.txt
	expect_percent frontend_bound=20.0 retiring=30.0 backend_bound=42.0 bad_speculation=8.0
}

test_neoverse_has_defaults_and_says_so() {
	local events=(cpu_cycles=1000 stall_slot=4000 stall_slot_frontend=2000
		stall_slot_backend=2000 op_spec=2000 op_retired=1800)

	counts "${events[@]}"
	analyse counts.txt --cpu-model neoverse-n2
	expect_percent frontend_bound=20.0 backend_bound=40.0 retiring=36.0 bad_speculation=4.0
	expect_note 'BR_MIS_PRED is missing, so the default of 0'
	expect_note 'cpu_revision is unknown.*r0p2'
	counts "${events[@]}" br_mis_pred=10
	analyse counts.txt --cpu-model neoverse-n2 --cpu-revision r0p3
	expect_percent frontend_bound=39.0 backend_bound=37.0 retiring=18.0 bad_speculation=6.0
	expect_json view.json 'all(.notes[]; test("default") | not)'
}

test_a_zero_divisor_gives_null_and_the_reason() {
	counts ls_not_halted_cyc=0 ex_ret_ops=5
	analyse counts.txt --cpu-model zen4
	expect_percent retiring=null
	expect_note 'retiring: the divisor 6 \* clocks is zero'
}

test_kinds_of_core_and_privilege_levels_never_mix() {
	counts cpu_atom/cycles/=10 cpu_core/cycles/=1000 cpu_core/ARITH.DIVIDER_ACTIVE/=100
	analyse counts.txt --cpu-model icelake
	expect_percent divider=10.0
	expect_note 'cpu_atom/cycles/, are left out'
	counts cycles:k=10 cycles:u=1000 cpu/cmask=0x1,umask=9,event=20/u=100
	analyse counts.txt --cpu-model icelake
	expect_percent divider=10.0
	counts cycles=1000 cpu/ARITH.DIVIDER_ACTIVE,cmask=2/=100
	analyse counts.txt --cpu-model icelake
	expect_percent divider=null
}

test_an_ambiguous_or_unknown_model_says_what_to_do() {
	counts cycles=1000 ARITH.DIVIDER_ACTIVE=100
	analyse counts.txt
	expect_note 'fit .*icelake and .*skylake.* alike'
	view counts.pwr topdown --cpu-model Skylake >view.json
	expect_percent divider=10.0
	expect_error "alderlake, .*icelake, .*neoverse-n2, .*skylake, .*zen4, zen5.*write $MINE/zen9.ini" \
		pwrread import counts.txt --cpu-model zen9
}

test_zen4_and_zen5_are_told_apart_by_what_their_counts_add_up_to() {
	local no_dispatch=de_no_dispatch_per_slot

	sed 's/#.*//' "$SAMPLES/zen5.txt" >bare.txt
	grep -v smt_contention bare.txt >no-smt.txt
	for file in "$SAMPLES/zen5.txt" bare.txt no-smt.txt; do
		analyse "$file"
		expect_percent frontend_bound=25.0 bad_speculation=5.0 backend_bound=50.0 retiring=20.0
		expect_note 'model zen5 is inferred'
	done
	sed 's/#.*%  *[a-z_]*//' "$SAMPLES/zen4.txt" | grep -v smt_contention >no-smt.txt
	analyse no-smt.txt
	expect_percent retiring=81.0
	counts ls_not_halted_cyc=1000 $no_dispatch.no_ops_from_frontend=2000
	analyse counts.txt
	expect_note 'fit zen4 and zen5 alike'
	analyse bare.txt --cpu-model zen4
	expect_note 'Do not trust.*adds up to 133%'
	run pwrread report counts.pwr
	expect_stdout 'Do not trust'
}

test_a_guessed_model_that_does_not_add_up_is_not_used() {
	for cycles in 700,000,000 2,000,000,000; do
		sed "s/#.*//; s/1,000,000,000 *ls_/$cycles      ls_/" "$SAMPLES/zen5.txt" >counts.txt
		analyse counts.txt
		expect_json view.json '.rows == []'
		expect_note 'No CPU model fits.*with zen5, the first level adds up to (143|50)%'
	done
	# Ice Lake's five slots, through formulas for four whose last metric is the remainder.
	counts cycles=1000 IDQ_UOPS_NOT_DELIVERED.CORE=2000 INT_MISC.RECOVERY_CYCLES=50 \
		UOPS_ISSUED.ANY=2600 UOPS_RETIRED.RETIRE_SLOTS=2500
	analyse counts.txt
	expect_note 'with skylake, backend_bound comes to -20%'
}

test_what_perf_printed_chooses_or_rules_out_a_model() {
	printf '%s\n' '1000,,ls_not_halted_cyc,5,100.00,,' '160,,ex_ret_ops,5,100.00,2.0,%slots  retiring' >a.csv
	printf '{"counter-value" : "%s", "event" : "%s"%s}\n' 1000 ls_not_halted_cyc '' \
		160 ex_ret_ops ', "metric-value" : "2.000000", "metric-unit" : "%  retiring"' >a.json
	for file in a.csv a.json; do
		analyse $file
		expect_percent retiring=2.0
	done
	# An eight-wide Arm core has the events of the five-wide N2.
	counts cpu_cycles=1000 'stall_slot_backend  #  50.0 %  backend_bound=4000'
	analyse counts.txt
	expect_percent backend_bound=50.0
	expect_note 'model neoverse-v1 is inferred'
	expect_note 'fit neoverse-v2 as well'
	counts cpu_cycles=1000 'stall_slot_backend  #  10.0 %  backend_bound=4000'
	analyse counts.txt
	expect_json view.json '.rows | map([.percent, .source]) == [[10, "perf"]]'
	expect_note 'with neoverse-n2, backend_bound comes to 80.0%, where perf printed 10.0%'
}

test_a_users_file_extends_a_model_and_travels_with_the_result() {
	printf '%s\r\n' '[Model]' 'extends = zen4' '[terms]' 'slots = 8 * clocks  # wider' \
		'[metric retiring]' 'Threshold = 50%' '[metric per_cycle]' 'parent = retiring' \
		'formula = -(1 - 2) * ops_retired' '  / clocks' 'unit = ops a cycle' >"$MINE/wide.ini"
	counts cycles=1000 ex_ret_ops=6000
	pwrread import counts.txt --cpu-model wide -o counts.pwr
	rm "$MINE/wide.ini"
	view counts.pwr topdown >view.json
	expect_percent retiring=75.0
	expect_json view.json '[.rows[] | select(.flagged or .value) | [.metric, .value]] ==
		[["retiring", null], ["per_cycle", 6]]'
}

test_faults_in_a_formula_file_give_file_and_line() {
	counts cycles=1000
	while IFS='|' read -r text message; do
		printf '%b' "[events]\ncycles =\n[metric a]\n$text\n" >"$MINE/bad.ini"
		expect_error "$MINE/bad.ini:$message" pwrread import counts.txt --cpu-model bad
	done <<-'END'
		formula = cycles +|4: syntax error
		formula = max(cycles)|4: syntax error
		formula = (cycles|4: syntax error
		formula = cycles 2|4: syntax error
		formula cycles|4: syntax error
		\nformula = cylces|5: unknown name 'cylces'
		formula = b\n[terms]\nb = 2 * a|4: a cycle of formulas: a -> b -> a
		formula = 1\nparent = a|5: the parents of 'a' form a cycle
		formula = 1\nparent = b|5: unknown name 'b'
		formula = 1\nthreshold = 1,5|5: syntax error
		formula = 1\ntreshold = 5|5: unknown key
		formula = 1\n[metric A]|5: 'A' is already defined
		formula = 1\n[model]\nextends = zen4|6: 'extends' must come once
		formula = 1\n[notes]\na = why|6: unknown name 'a'
		threshold = 1|3: 'a' has no formula
	END
	printf '[model]\nextends = bad\n' >"$MINE/bad.ini"
	expect_error 'bad.ini:2: a cycle' pwrread import counts.txt --cpu-model bad
}

test_a_percentage_too_large_for_a_number_is_null() {
	counts cycles=1000
	printf '[events]\ncycles =\n[metric a]\nformula = cycles * 1e305\n' >"$MINE/huge.ini"
	analyse counts.txt --cpu-model huge
	expect_percent a=null
	expect_match view.json 'too large a number'
}

test_long_terms_are_not_all_written_out() {
	counts cycles=1000
	printf '[events]\ncycles =\n[terms]\nt = 0%s\n[metric a]\nformula = 0%s\n' \
		"$(printf '+1%.0s' {1..900})" "$(printf '+t%.0s' {1..60})" >"$MINE/long.ini"
	analyse counts.txt --cpu-model long
	expect_json view.json '.rows[0] | .percent == 5400000 and (.formula | length) < 10000'
}
