# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# perf.data: other people's files, those that perf records here, and invented ones for the rest.

invent() {
	"$ROOT/tests/cli/perf_data.py" "$@"
}

# kallsyms TOP: of the invented kernel, where TOP has the digits above its 16 MiB.
kallsyms() {
	sed "s/^/$1/" <<-'END'
		000000 T _text
		001000 t hrtimer_wakeup
		002000 T __x64_sys_clock_nanosleep
		003000 T hrtimer_start_range_ns
		004000 T _etext
		200000 t snd_pcm_open	[snd_pcm]
		201000 d snd_pcm_devices	[snd_pcm]
	END
}

# A program that spends two thirds of its time in crunch. Skips the test if perf may not sample it.
build_spinner() {
	cat >spin.c <<-'END'
		volatile unsigned long sum;
		__attribute__((noinline)) void crunch(void) { for (int i = 0; i < 30000000; i++) sum += i; }
		__attribute__((noinline)) void other(void) { for (int i = 0; i < 15000000; i++) sum -= i; }
		int main(void) { crunch(); other(); return 0; }
	END
	cc -g -O1 -Wl,--build-id spin.c -o spin
	export HOME=$PWD
	perf record -e cpu-clock:u -N --no-bpf-event -o probe.data true >probe.log 2>&1 ||
		skip "perf cannot record here: $(head -n 2 probe.log)"
}

record_spinner() {
	perf record -q -e cpu-clock:u -N --no-bpf-event "$@" ./spin
}

# in_crunch FILE: the samples and the nanoseconds that perf itself finds there.
in_crunch() {
	perf script -i "$1" -G -F period,ip,sym |
		awk '$3 == "crunch" { n++; ns += $1 } END { print "crunch", n, ns }'
}

crunch_of() {
	rows "$1" hotspots function,samples,cpu-clock:u | grep -o 'crunch [0-9]* [0-9]*'
}

test_perf_data_gives_known_answers() {
	# shellcheck source=tests/recordings.sh
	. "$ROOT/tests/recordings.sh"
	[ -f "$RECORDINGS/expected.json" ] || skip "no recordings in $RECORDINGS (set PWRTRACE_RECORDINGS)"
	jq -r 'keys[] | select(startswith("perf.data"))' "$RECORDINGS/expected.json" >names
	expect_match names .
	while read -r name; do
		jq --arg name "$name" '.[$name]' "$RECORDINGS/expected.json" >expected
		pwrread import "$RECORDINGS/$name" -o out.pwr
		view out.pwr hotspots --group-by module >modules.json
		# shellcheck disable=SC2016 # jq expands these.
		expect_json modules.json --slurpfile want expected '.rows as $rows | $want[0] |
			(.events | to_entries | all(.key as $event | .value ==
				{samples: ($rows | map(.[$event + "_samples"]) | add),
				 period_sum: ($rows | map(.[$event]) | add)})) and
			.top_binaries == ($rows | sort_by(-.samples)[:3] | map({samples,
				binary: (.module | sub("^kernel$"; "[kernel.kallsyms]"))}))'
		expect_eq "$(metric out.pwr lost_records)" "$(jq '.lost_records + .lost_samples' expected)" \
			"loss in $name"
	done <names
}

test_perf_data_agrees_with_perf_in_every_form() {
	build_spinner
	record_spinner -g -o plain
	record_spinner -z -o compressed
	record_spinner -o - >piped
	record_spinner --threads -o folder
	record_spinner --overwrite -o backwards
	for file in plain compressed piped folder backwards; do
		pwrread import $file -o $file.pwr
		expect_eq "$(crunch_of $file.pwr)" "$(in_crunch $file)" "samples of $file"
	done
	gzip <plain | pwrread import - -o out.pwr
	expect_eq "$(crunch_of out.pwr)" "$(crunch_of plain.pwr)"
	perf script -i plain | pwrread import - -o out.pwr
	expect_eq "$(crunch_of out.pwr)" "$(crunch_of plain.pwr)"
	run pwrread annotate crunch plain.pwr
	expect_stdout '100.0% .* void crunch'
	run pwrread diff plain.pwr piped.pwr --view hotspots
	expect_stdout '^crunch +spin +percent'
	mv folder/data alone
	expect_error 'import that folder' pwrread import alone
}

test_perf_data_unwinds_copies_of_stacks() {
	invent copies | pwrread import - -o out.pwr
	pwrread export out.pwr --format folded -o stacks
	expect_match stacks '0x403000;0x402000;0x401000 '
	build_spinner
	record_spinner --call-graph dwarf,2048 -o perf.data
	pwrread import perf.data -o out.pwr
	rm spin
	view out.pwr hotspots --group-by function,stack >stacks.json
	expect_json stacks.json '.rows[0] | .function == "crunch" and (.stack | tostring | test("main.*_start"))'
}

test_perf_data_takes_names_only_from_the_build_that_ran() {
	build_spinner
	record_spinner -o with-ids
	perf buildid-cache -a spin
	record_spinner -z -o without-ids
	mkdir board
	cp spin board
	sed -i s/crunch/munch/g spin.c
	cc -g -O1 -Wl,--build-id spin.c -o spin
	pwrread import with-ids -o cached.pwr
	mv .debug elsewhere
	pwrread import with-ids --sysroot board -o rooted.pwr
	expect_eq "$(crunch_of cached.pwr)" "$(crunch_of rooted.pwr)"
	expect_eq "$(rows rooted.pwr hotspots function | grep -c crunch)" 1
	for file in with-ids without-ids; do
		pwrread import $file -o $file.pwr
		view $file.pwr hotspots >$file.json
		expect_no_match $file.json 'crunch|munch'
	done
	expect_match with-ids.json 'spin: the file here is another build'
	expect_match without-ids.json 'spin: the imported file has no build ID'
	expect_eq "$(rows with-ids.pwr hotspots function --sysroot board | grep -c crunch)" 1
}

test_perf_data_follows_processes_in_any_encoding() {
	kallsyms ffffffff81 >names
	for words in '' big-endian pipe 'pipe big-endian zstd' zstd-aligned; do
		# shellcheck disable=SC2086 # It is a list.
		invent samples $words | pwrread import - --kallsyms names -o out.pwr
		expect_eq "$(rows out.pwr hotspots comm,cpu,module,function,cycles:pp,cpi \
			--group-by comm,cpu,module,function)" "$(printf '%s; ' \
			'shell 0 guest (guest) 100 null' 'swapper 0 snd_pcm snd_pcm_open 200 null' \
			'tool 0 kernel hrtimer_wakeup 500 null' \
			'tool 0 tool 0x1000 3000 2')tool 1 shell 0x2000 700 null" "hotspots, with '$words'"
	done
	expect_eq "$(metric out.pwr cpi) $(metric out.pwr duration_ns)" '3 80000'
	pwrread export out.pwr --format folded -o stacks
	expect_match stacks '0x1000;__x64_sys_clock_nanosleep.*;hrtimer_wakeup'
}

test_perf_data_moves_the_kernels_names_but_not_its_modules() {
	invent samples >perf.data
	kallsyms ffffffff9a >other-boot
	pwrread import perf.data --kallsyms other-boot -o out.pwr
	rows out.pwr hotspots module,function >functions
	expect_match functions 'kernel hrtimer_wakeup;.*snd_pcm 0xffffffff81200010'
	pwrread import perf.data -o out.pwr
	view out.pwr hotspots >hotspots.json
	expect_match hotspots.json 'kernel: perf.data has no names for the kernel'
	sed 's/^[0-9a-f]*/0000000000000000/' other-boot >hidden
	expect_error 'has no addresses' pwrread import perf.data --kallsyms hidden
	expect_error 'cannot read --kallsyms absent: No such' pwrread import perf.data --kallsyms absent
}

test_perf_data_finds_the_kernel_by_its_build_id() {
	local id=0102030405060708090a0b0c0d0e0f10

	invent samples kernel-id >perf.data
	mkdir -p right wrong "archive/.build-id/01/${id:2}"
	printf '%s\n' '_text: .skip 4096' 'hrtimer_wakeup: .skip 4096' 'other: .skip 16' >kernel.s
	cc -nostdlib -static -Wl,-e0,--build-id=0x$id kernel.s -o right/vmlinux
	cc -nostdlib -static -Wl,-e0,--build-id=0x${id/01/ff} kernel.s -o wrong/vmlinux
	kallsyms ffffffff81 >"archive/.build-id/01/${id:2}/kallsyms"
	for case in right:1 archive:1 wrong:0; do
		pwrread import perf.data --sysroot "${case%:*}" -o out.pwr
		rows out.pwr hotspots function >functions
		expect_eq "$(grep -c hrtimer_wakeup functions)" "${case#*:}" "names from ${case%:*}"
		expect_no_match functions snd_pcm_open
	done
}

test_perf_data_gives_wakeups_and_timers() {
	for words in '' 'pipe zstd' big-endian 'big-endian 32-bit'; do
		kallsyms "$([[ $words == *32-bit ]] && echo c1 || echo ffffffff81)" >names
		# shellcheck disable=SC2086 # It is a list.
		invent trace $words >perf.data
		run pwrread import perf.data --kallsyms names -o out.pwr
		expect_stderr 'does not use: 1 \(all:kmalloc\)'
		expect_eq "$(rows out.pwr wakeups reason,object,owner,armed_by,count)" \
			'irq disk kernel null 1; user-timer clock_nanosleep poller 0x1000 3' "with '$words'"
		expect_eq "$(rows out.pwr idle state,time_ns --cpu 1 | grep -o 'state2 [0-9]*')" 'state2 2700000'
	done
	# Old versions of perf keep the kernel's names themselves.
	invent trace kallsyms | pwrread import - -o out.pwr
	expect_eq "$(rows out.pwr wakeups object --cpu 1)" nanosleep
	invent trace lossy | pwrread import - -o out.pwr
	expect_eq "$(metric out.pwr lost_records) $(metric out.pwr wakeups --cpu 1)" '5 2'
}

test_perf_data_counts_no_wakeups_from_a_part_of_the_events() {
	for case in 'of-command:only some threads' 'sampled:only some of their events' \
		'wrong-type:Events with missing fields: 8;'; do
		invent trace "${case%%:*}" >perf.data
		run pwrread import perf.data -o out.pwr
		expect_stderr "${case#*:}"
		expect_eq "$(metric out.pwr wakeups)" null
	done
}

test_perf_data_reads_groups_and_losses() {
	invent group | pwrread import - -o out.pwr
	expect_eq "$(rows out.pwr hotspots function,cycles,instructions,cpi)" \
		'0x1000 1000 500 2; 0x2000 1100 4400 0.25'
	# Five are told of twice, one only at the end, and the hardware dropped two.
	invent losses | pwrread import - -o out.pwr
	expect_eq "$(metric out.pwr lost_records)" 8
	run pwrread report out.pwr --view hotspots
	expect_stdout '>=2 .*>=2,000'
	expect_stdout 'throttled cycles'
}

test_perf_data_keeps_the_counts_of_many_threads_apart() {
	invent crowd >perf.data
	(ulimit -t 5 && pwrread import perf.data -o out.pwr)
	expect_eq "$(rows out.pwr hotspots samples,cycles)" '100000 700000'
}

test_perf_data_says_that_it_lacks_periods() {
	invent no_periods >perf.data
	run pwrread import perf.data -o out.pwr
	expect_stderr 'have no periods, so each counts as one event'
	expect_eq "$(rows out.pwr hotspots samples,cycles)" '2 2'
}

test_perf_data_takes_kallsyms_from_a_terminal() {
	kallsyms ffffffff95 | sed 's/$/\r/' >list
	invent samples | pwrread import - --kallsyms list -o out.pwr
	expect_eq "$(rows out.pwr hotspots function --from 0.000055 --to 0.000065)" hrtimer_wakeup
}

test_perf_data_names_what_it_does_not_use() {
	invent extras >perf.data
	run pwrread import perf.data -o out.pwr
	expect_stderr 'does not use: AUX data.*; records of unknown types; the samples of r8 '
	expect_stderr 'malformed, or of no known event: 2;'
	pwrread export out.pwr --format folded -o stacks
	expect_match stacks '0x3001;0x2001;0x1000 '
	invent extras only-aux >perf.data
	expect_error 'no samples; it has AUX data.*perf inject --itrace' pwrread import perf.data
}

test_perf_data_of_simpleperf_has_its_own_names() {
	for form in plain encoded; do
		invent simpleperf $form | pwrread import - -o out.pwr
		expect_eq "$(rows out.pwr hotspots function,module,cpu-clock:u)" \
			'0x4200 libgame.so 1000; game::draw libgame.so 2000; vfs_read kernel 1000' "$form"
	done
}

test_perf_data_opens_up_to_a_cut() {
	invent samples pipe | head -c -20 >short
	run pwrread import short -o out.pwr
	expect_stderr 'cut short in a record'
	expect_eq "$(metric out.pwr duration_ns)" 40000
	invent samples >whole
	head -c -20 whole >short
	run pwrread import short -o out.pwr
	expect_stderr 'cut short or damaged after its last record'
	expect_eq "$(metric out.pwr cpi)" 3
	# perf fills in the size of the records last.
	{ head -c 48 whole && head -c 8 /dev/zero && tail -c +57 whole; } >killed
	run pwrread import killed -o out.pwr
	expect_stderr 'perf did not finish the file'
	expect_eq "$(metric out.pwr cpi)" 3
	head -c 150 whole >short
	expect_error 'cut short before its first record' pwrread import short
}

test_perf_data_refuses_bad_compression() {
	invent bomb zstd >large
	expect_error 'inflate to more than the limit of 2000 times' pwrread import large
	invent samples zstd | LC_ALL=C sed 's/\x28\xb5\x2f\xfd/junk/' >damaged
	expect_error 'compressed records of damaged are damaged' pwrread import damaged
}
