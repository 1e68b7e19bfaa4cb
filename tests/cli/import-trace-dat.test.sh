# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# `pwrread import` of trace.dat in each form, whole, cut and damaged. trace_dat.py says what is in them.

# The trace lasts 296.002 ms.
WHOLE_CPU='1 180000000'
UNKNOWN_CPU='unknown 296002000'

# import_dat WORD...: leaves in.dat, out.pwr and the notes in stderr.
import_dat() {
	"$ROOT/tests/cli/trace_dat.py" "$@" >in.dat
	run pwrread import in.dat -o out.pwr
	expect_status 0
}

# refused MESSAGE WORD...
refused() {
	"$ROOT/tests/cli/trace_dat.py" "${@:2}" >in.dat
	expect_error "$1" pwrread import in.dat -o out.pwr
}

# time_of CPU: how long it slept, and for how long it is unknown.
time_of() {
	view out.pwr idle | jq -r --argjson cpu "$1" '[.rows[] |
		select(.cpu == $cpu and .time_ns > 0 and .state != "active") |
		"\(.index // .state) \(.time_ns)"] | sort | join(", ")'
}

expect_whole() {
	expect_eq "$(time_of 0); $(time_of 1); $(time_of 2); $(time_of 3)" \
		"$WHOLE_CPU; $WHOLE_CPU; $UNKNOWN_CPU; $WHOLE_CPU" "time in $1"
	expect_eq "$(rows out.pwr timers object,owner,wakeups)" \
		'fan_poll fan 30; watchdog_fn kernel 60' "timers in $1"
	expect_eq "$(metric out.pwr lost_records)" 0 "loss in $1"
}

# patch_at TEXT DISTANCE BYTES: overwrites in.dat so far after the start of that text.
patch_at() {
	local at

	at=$(grep -abo -m1 "$1" in.dat | cut -d: -f1)
	printf '%b' "$3" | dd of=in.dat bs=1 seek=$((at + $2)) conv=notrunc status=none
}

test_every_form_gives_the_same() {
	for words in v6 v7 zstd zlib 'big-endian stamps discarded' '32-bit page=8192' instance \
		'zstd big-endian 32-bit instance' 'v7 stamps discarded'; do
		# shellcheck disable=SC2086 # It is a list.
		import_dat $words
		expect_whole "$words"
		expect_eq "$(metric out.pwr records)" 360 "events in $words"
		expect_no_match stderr 'cut short'
	done
}

test_markers_are_printed() {
	for words in v6 'zlib 32-bit'; do
		# shellcheck disable=SC2086 # It is a list.
		import_dat markers $words
		expect_eq "$(rows out.pwr markers name,total_ns)" \
			"$(printf 'long%.0s' {1..40}) 4000000; render 3000000" "markers in $words"
	done
}

test_a_clock_that_is_a_count_is_refused() {
	refused 'the clock x86-tsc, which is a count' clock=x86-tsc
	refused 'the clock counter, which is a count' v7 clock=counter
}

test_times_are_corrected() {
	import_dat cycles clock=x86-tsc
	expect_eq "$(time_of 0)" '1 90000000' 'at two cycles a nanosecond'
	import_dat v7 guest
	expect_eq "$(time_of 0)" '1 181800000' "on the host's clock"
	# Views have no absolute times. With the date's second, this offset moves the start just to 0.
	import_dat date offset=-101000000000
	expect_whole 'a trace that starts at 0'
	refused 'damaged in its time stamps' date offset=-101000000001
}

test_lost_and_damaged_pages_leave_a_gap() {
	import_dat lossy
	expect_eq "$(metric out.pwr lost_records)" 77
	expect_eq "$(time_of 1)" '1 180000000, unknown 3998000'
	for damage in overfull endless; do
		import_dat $damage
		expect_stderr 'Damaged pages: 1;'
		expect_eq "$(time_of 1)" '1 120000000, unknown 103998000' "$damage"
	done
}

test_a_cut_leaves_cpus_unknown() {
	for form in v6 v7; do
		import_dat $form cut=1:4096
		expect_stderr 'cut short.* Events of CPUs 1, 3 are missing'
		expect_eq "$(time_of 0); $(time_of 1); $(time_of 3)" \
			"$WHOLE_CPU; 1 60000000, unknown 200000000; $UNKNOWN_CPU" $form
		view out.pwr summary >summary.json
		expect_json summary.json '.rows[] | select(.metric == "wakeups") |
			.value == 40 and (.note | test("lower bound"))'
		# The page's header, an entry into sleep and half of its exit: the sleep has no known length.
		import_dat $form cut=1:$((4096 + 16 + 20 + 10))
		expect_no_match stderr Damaged
		expect_eq "$(time_of 1)" '1 60000000, unknown 196002000' "$form, inside a page"
	done
}

test_a_cut_keeps_whole_chunks() {
	local size

	for form in zstd zlib; do
		# Inside the last of CPU 3's three chunks. CPU 2 has none, and must not get them.
		"$ROOT/tests/cli/trace_dat.py" $form sleeps=20 cut=3:0 >start.dat
		"$ROOT/tests/cli/trace_dat.py" $form sleeps=20 >short.dat
		size=$(($(stat -c %s short.dat) - $(stat -c %s start.dat)))
		import_dat $form cut=3:$size
		expect_stderr 'cut short.* Events of CPU 3 are missing'
		expect_eq "$(time_of 1); $(time_of 2); $(time_of 3)" \
			"$WHOLE_CPU; $UNKNOWN_CPU; 1 120000000, unknown 100000000" $form
	done
}

test_a_cut_in_a_later_instance_keeps_the_first() {
	for form in v6 v7 zstd; do
		import_dat $form instance cut=1:0
		expect_stderr 'cut short.* Events of CPUs 1, 3 are missing'
		expect_stderr 'also in another buffer instance: 120;'
		expect_eq "$(time_of 1)" "$WHOLE_CPU" $form
	done
}

test_a_cut_after_the_events_loses_nothing() {
	"$ROOT/tests/cli/trace_dat.py" zstd >whole.dat
	# In the descriptions of the sections, and in the index before them.
	for bytes in 5 60; do
		head -c -$bytes whole.dat | pwrread import - -o out.pwr 2>stderr
		expect_match stderr 'cut short, but only after its last event'
		expect_whole "a file that lacks $bytes bytes"
	done
}

test_cpus_are_not_guessed_without_the_index() {
	for form in v7 zstd; do
		refused 'cut short.* lost the index .*--file-version 6' $form no-statistics cut=3:0
		refused 'statistics do not tell which CPU' $form miscount=0 cut=3:0
		import_dat $form miscount=1 cut=3:100
		expect_eq "$(time_of 0); $(time_of 1); $(time_of 3)" \
			"$WHOLE_CPU; $UNKNOWN_CPU; $UNKNOWN_CPU" $form
	done
}

test_a_real_file_opens_up_to_a_cut() {
	need_traces
	# Its CPUs have 2, 735, 10, 0, 0 and 10 events, and the last of them fit in a page.
	head -c -4096 "$TRACES/bart_sched.dat" >6.dat
	trace-cmd convert --file-version 7 --compression zstd -i "$TRACES/bart_sched.dat" -o whole.dat
	head -c $((($(stat -c %s whole.dat) - 1) / 4096 * 4096)) whole.dat >7.dat
	for file in 6.dat 7.dat; do
		run pwrread import $file -o out.pwr
		expect_stderr 'Events of CPU 5 are missing'
		expect_eq "$(metric out.pwr records)" 747 "events in $file"
	done
}

test_what_cannot_be_read_is_refused() {
	for form in v6 v7 zstd; do
		refused 'cut short before its first event' $form cut=0:10
		head -c 300 in.dat >header.dat
		expect_error 'cut short before its first event' pwrread import header.dat -o out.pwr
	done
	refused 'has no events' sleeps=0
	patch_at tracing 7 8
	expect_error 'of version 8, and pwrread reads 6 and 7' pwrread import in.dat -o out.pwr

	import_dat zlib
	cp in.dat sound.dat
	patch_at zlib 0 lzma
	expect_error 'neither zstd nor zlib' pwrread import in.dat -o out.pwr
	# The inflated size of the first section follows the file's header, its own and one word.
	cp sound.dat in.dat
	patch_at zlib 34 '\x01\x00\x00\x00'
	expect_error 'damaged in its compressed data' pwrread import in.dat -o out.pwr
	patch_at zlib 34 '\x00\x00\x00\x08'
	expect_error 'limit of 200 times its size' pwrread import in.dat -o out.pwr
	patch_at zlib 34 '\xff\xff\xff\xff'
	expect_error 'limit of 192 MiB' pwrread import in.dat -o out.pwr
}

test_a_trace_that_no_result_could_hold_is_refused() {
	printf '<idle>-0 [%s] %s: cpu_idle: state=1 cpu_id=%s\n' 000 1.0 0 800 60000000.0 800 >long.txt
	expect_error 'long.txt span more than the limit of 146 years' pwrread import long.txt -o out.pwr
	printf '%s,CPU%s,1,,cycles,5,100.00,,\n' 1.000000000 0 1.000000000 800 60000000.000000000 0 \
		60000000.000000000 800 >long.csv
	expect_error 'long.csv span more than the limit' pwrread import long.csv -o out.pwr
	[ ! -e out.pwr ] || fail 'it left a result that cannot be opened'
}
