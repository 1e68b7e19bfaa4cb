# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Which events a capture opens on real CPUs, against the stand-in for the kernel in mock-pmu. The
# PMUs' files are as arch/x86/events and drivers/perf make them.

export XDG_CONFIG_HOME=$PWD/config
PMUS=root/sys/bus/event_source/devices

put() {
	mkdir -p "${1%/*}"
	echo "$2" >"$1"
}

# x86 VENDOR FAMILY MODEL: a machine with four CPUs.
x86() {
	rm -rf root
	put root/proc/cpuinfo "$(for cpu in 0 1 2 3; do
		printf 'processor\t: %d\nvendor_id\t: %s\ncpu family\t: %d\nmodel\t\t: %d\nstepping\t: 4\n\n' \
			$cpu "$@"
	done)"
}

# arm PART...: a machine with a CPU for each.
arm() {
	local cpu=0

	rm -rf root
	put root/proc/cpuinfo "$(for part; do
		printf 'processor\t: %d\nCPU implementer\t: 0x41\nCPU part\t: %s\n\n' $((cpu++)) "$part"
	done)"
}

# pmu NAME TYPE CPUS [ALIAS:TERMS]...
pmu() {
	put "$PMUS/$1/type" "$2"
	[ -z "$3" ] || put "$PMUS/$1/cpus" "$3"
	for entry in event:0-7,32-35 umask:8-15 edge:18 any:21 inv:23 cmask:24-31; do
		put "$PMUS/$1/format/${entry%:*}" "config:${entry#*:}"
	done
	for entry in "${@:4}"; do
		put "$PMUS/$1/events/${entry%:*}" "${entry#*:}"
	done
}

# with_metrics NAME TYPE CPUS: the PMU of a P-core.
with_metrics() {
	local umask=$((0x80)) aliases=()

	for field in retiring bad-spec fe-bound be-bound heavy-ops br-mispredict fetch-lat mem-bound; do
		aliases+=("topdown-$field:event=0x00,umask=$((umask++))")
	done
	pmu "$@" slots:event=0x00,umask=0x4 "${aliases[@]}"
}

meteorlake() {
	x86 GenuineIntel 6 170
	with_metrics cpu_core 4 0
	pmu cpu_atom 10 1-3 topdown-retiring:event=0x72 topdown-bad-spec:event=0x73 \
		topdown-fe-bound:event=0x71 topdown-be-bound:event=0x74
}

# counting PMU CONFIG=COUNT...
counting() {
	for pair in "${@:2}"; do
		put "root/counts/$1/${pair%=*}" "${pair#*=}"
	done
}

capture() {
	run mock-pmu root "$@"
	expect_status 0
}

first_level() {
	view mock.pwr topdown "$@" | jq -r '[.rows[] | select(.parent == null) |
		[.core_type // empty, (.percent | if . then round else . end | tostring)] | join(" ")] | join(", ")'
}

test_each_recorded_machine_gets_its_models() {
	local recordings=${PWRTRACE_RECORDINGS:-$ROOT/../shared/recordings}

	[ -d "$recordings" ] || skip "no recordings in $recordings (set PWRTRACE_RECORDINGS)"
	while read -r machine models; do
		mkdir "$machine"
		tar -x -f "$recordings/machine_$machine.tar.xz" -C "$machine" --exclude '*/system/*'
		expect_eq "$(mock-pmu "$machine" | sed -n 's/^type //p' | xargs)" "$models" "$machine"
	done <<-'END'
		meteorlake cpu_core: meteorlake cpu_atom: meteorlake-atom
		emeraldrapids cpu: emeraldrapids
		clearwaterforest cpu: clearwaterforest
		genoa cpu: zen4
		ivybridge cpu: none
	END
}

test_a_hybrid_has_a_model_a_pmu_and_figures_for_each_type() {
	meteorlake
	counting cpu_core 400=1000 8000=300 8100=100 8200=250 8300=350 10ad=50
	counting cpu_atom 0=100 3c=100 71=60 72=120 73=30 74=390
	capture topdown
	expect_stdout '^group on 0, cpu_core: 400 8000 8100 8200 8300 8400 8500 8600 8700 '
	expect_stdout '^group on 3, cpu_atom: 71 3c '
	expect_eq "$(first_level)" \
		'cpu_core 20, cpu_core 15, cpu_core 35, cpu_core 30, cpu_atom 10, cpu_atom 5, cpu_atom 65, cpu_atom 20'
	expect_eq "$(first_level --cpu 2)" 'cpu_atom 10, cpu_atom 5, cpu_atom 65, cpu_atom 20'
	expect_eq "$(view mock.pwr topdown --group-by metric | jq '[.rows[] | select(.metric == "retiring")] | length')" 2
	view mock.pwr counts >view.json
	expect_json view.json '.rows[] | select(.event == "cpu_atom/TOPDOWN_FE_BOUND.ALL/").count == 180'
	expect_json view.json 'all(.rows[]; .note == null)'
	run pwrread report mock.pwr
	expect_stdout 'Top-down of cpu_atom'
	# By name it is the same.
	capture cpu-model=meteorlake
	expect_eq "$(first_level --cpu 0,1 | cut -d, -f4,5)" ' cpu_core 30, cpu_atom 10'
}

test_a_bare_name_counts_on_every_type_of_core() {
	meteorlake
	counting cpu_core 8000=1 3c=10 0=10
	counting cpu_atom 72=100 3c=1000 0=1000
	capture count=topdown-retiring,r3c,cpu/event=0x3c/,cycles,cpu_atom/r3c/
	expect_stdout '^group on 0, cpu_core: 400 8000 3c 3c 0$'
	expect_eq "$(rows mock.pwr counts event,count)" \
		'cpu/event=0x3c/ 3010; cpu_atom/r3c/ 3000; cycles 3010; r3c 3010; slots 0; topdown-retiring 301'
	capture event=cycles,CPU_CLK_UNHALTED.THREAD:u,TOPDOWN_BE_BOUND.ALL
	expect_stdout '^sample cycles: 0 0$'
	expect_stdout '^sample cpu_core/CPU_CLK_UNHALTED.THREAD/u: 4 3c$'
	expect_stdout '^sample cpu_atom/CPU_CLK_UNHALTED.THREAD/u: 10 3c$'
	expect_stdout '^sample cpu_atom/TOPDOWN_BE_BOUND.ALL/: 10 74$'
	expect_error 'cpu_core/topdown-retiring/ cannot be sampled' mock-pmu root event=topdown-retiring
	# The P-cores' code for a name must not reach the E-cores.
	expect_error "unknown event 'UOPS_RETIRED.SLOTS'" \
		env LIBPFM_FORCE_PMU=spr mock-pmu root count=cpu_atom/UOPS_RETIRED.SLOTS/
}

test_a_bare_name_counts_on_big_and_little_cores() {
	arm 0xd05 0xd05 0xd4f
	pmu armv8_cortex_a55 8 0-1 inst_retired:event=0x08
	pmu armv9_neoverse_v2 9 2 inst_retired:event=0x08
	counting armv8_cortex_a55 8=1
	counting armv9_neoverse_v2 8=10 11=100 3e=80 3d=400 3f=480 3a=240 3b=320
	capture count=inst_retired event=inst_retired topdown
	expect_stdout '^sample inst_retired: 4 8$'
	view mock.pwr counts >view.json
	expect_json view.json '.rows[] | select(.event == "inst_retired").count == 12'
	expect_json view.json 'any(.notes[]; test("cortex-a55 have no top-down model"))'
	expect_eq "$(first_level)" 'neoverse-v2 10, neoverse-v2 10, neoverse-v2 50, neoverse-v2 30'
}

test_slots_leads_its_group_wherever_it_is_listed() {
	x86 GenuineIntel 6 143
	with_metrics cpu 4 ''
	capture count=cycles,topdown-fe-bound,instructions,slots,topdown-retiring,topdown-be-bound:u
	expect_stdout '^group on 1, cpu: 0$'
	expect_stdout '^group on 1, cpu: 400 8200 8000 1$'
	expect_stdout '^group on 1, cpu: 400 8300$'
	capture topdown count=cpu/topdown-retiring/
	view mock.pwr counts >view.json
	expect_json view.json 'all(.rows[]; .note == null)'
}

test_a_guest_counts_the_stand_ins_by_the_kernels_codes() {
	while read -r model library dropping; do
		x86 GenuineIntel 6 "$model"
		pmu cpu 4 ''
		counting cpu 1a4=1000 19c=210 "$dropping=10" 2c2=300 2a4=420
		LIBPFM_FORCE_PMU=$library capture topdown
		expect_eq "$(first_level)" '20, 8, 42, 30' "model $model"
		expect_no_match stdout ' (200|400|8[0-7]00)( |$)'
	done <<-'END'
		126 icl 100d
		106 icx 100d
		143 spr 10ad
		173 spr 10ad
	END
	LIBPFM_FORCE_PMU=spr capture event=TOPDOWN.BACKEND_BOUND_SLOTS,topdown.bad_spec_slots
	expect_stdout '^sample TOPDOWN.BACKEND_BOUND_SLOTS: 4 2a4$'
	expect_stdout '^sample topdown.bad_spec_slots: 4 4a4$'
}

test_models_count_without_a_librarys_names() {
	x86 AuthenticAMD 26 2
	pmu cpu 4 ''
	counting cpu 76=100 1000001a0=200 100001ea0=400 7aa=200 c1=160
	capture topdown
	expect_eq "$(first_level)" '25, 5, 50, 20, 0'

	x86 GenuineIntel 6 85
	pmu cpu 4 ''
	counting cpu 3c=999 20003c=500 19c=150 10e=300 2c2=250 20010d=25
	capture cpu-model=skylake smt
	expect_eq "$(first_level)" '15, 10, 50, 25'
	view mock.pwr topdown >view.json
	expect_json view.json 'all(.notes[]; test("not meant") | not)'
	capture cpu-model=zen4
	expect_no_match stdout '1a0|7aa'
}
