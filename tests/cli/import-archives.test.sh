# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Traces that are compressed, in an archive or in a page, and other tools' files that are no traces.

# sleeps COUNT: a trace with so many wake-ups, whose times do not compress well.
sleeps() {
	awk -v count="$1" 'BEGIN { for (i = 1; i <= count; i++)
		printf "<idle>-0 [000] d... %d.%06d: cpu_idle: state=1 cpu_id=0\n" \
			"<idle>-0 [000] d... %d.%06d: cpu_idle: state=4294967295 cpu_id=0\n",
			i, rand() * 400000, i, 500000 + rand() * 400000 }'
}

# expect_wakeups COUNT FILE [OPTION...]
expect_wakeups() {
	pwrread import "${@:2}" -o out.pwr 2>stderr || fail "$2 is refused: $(cat stderr)"
	expect_eq "$(metric out.pwr wakeups)" "$1" "wake-ups in $2"
}

test_every_packing_gives_the_trace() {
	sleeps 3 >trace
	for tool in xz zstd bzip2 lz4; do
		$tool -c trace >packed.$tool
		{ head -n 2 trace | $tool && tail -n +3 trace | $tool; } >joined.$tool
	done
	mkdir folder
	gzip <trace >folder/trace.gz
	zip -q packed.zip trace
	zip -qr packed.folder.zip folder
	tar cf packed.tar trace
	tar czf packed.tgz folder
	tar cJf packed.txz packed.zip
	iconv -t UTF-16 trace | xz >packed.utf16
	for file in packed.* joined.*; do
		expect_wakeups 3 "$file"
		expect_no_match stderr 'cut short|archive'
	done
	zip -q - - <trace | expect_wakeups 3 -
}

test_the_one_trace_is_found_among_extras() {
	mkdir -p FS/data __MACOSX
	echo 2.0 >version.txt
	echo '<html><body>a report</body></html>' >report.html
	echo '{"a": 1}' >data.json
	printf '\0\5\26\7\0\2\0\0Mac OS X' >__MACOSX/._trace
	touch empty
	zip -q windows.zip version.txt data.json
	zip -qr report.zip ./*
	expect_error 'report.zip holds no trace among its 6 files: .*version.txt.*As for the largest' \
		pwrread import report.zip
	sleeps 3 >FS/data/träce
	zip -q report.zip FS/data/träce
	expect_wakeups 3 report.zip
	expect_stderr "archive's 7 files, only FS/data/träce is a trace"
}

test_several_traces_need_a_choice() {
	sleeps 2 >before.txt
	sleeps 5 >after.txt
	echo notes >README
	tar czf both.tgz ./README ./before.txt ./after.txt
	expect_error 'holds 2 traces: ./before.txt, ./after.txt; choose one with --member' pwrread import both.tgz
	expect_wakeups 5 both.tgz --member after.txt
	expect_error "holds no file 'x'; it has ./README, ./before.txt" pwrread import both.tgz --member x
	expect_error 'both.tgz:./README has no events' pwrread import both.tgz --member README
	zip -q outer.zip both.tgz
	expect_wakeups 2 outer.zip --member both.tgz --member before.txt
}

test_a_cut_file_opens_up_to_the_cut() {
	sleeps 4000 >trace
	xz -0 <trace >whole.xz
	zstd <trace >whole.zst
	bzip2 -1 <trace >whole.bz2
	zip -q whole.zip trace
	tar cf whole.tar trace
	tar czf whole.tgz trace
	for file in whole.*; do
		head -c $(($(wc -c <"$file") * 3 / 4)) "$file" >part
		pwrread import part -o out.pwr 2>stderr
		expect_stderr '(compressed trace|archive) is cut short'
		expect_between "$(metric out.pwr wakeups)" 1900 3100 "wake-ups in $file"
	done
	head -c 100 whole.zst >part
	expect_error 'cut short before the end of its first compressed block' pwrread import part
}

test_damage_is_never_read_as_a_trace() {
	sleeps 500 >trace
	gzip -k trace
	xz -k trace
	zstd -q trace
	zip -q0 trace.zip trace
	for file in trace.*; do
		printf 9999 | dd of="$file" bs=1 seek=2000 conv=notrunc status=none
		expect_error 'copy it again' pwrread import "$file"
	done
	zip -qP secret locked.zip trace
	expect_error 'cannot unpack locked.zip.*unpack it first' pwrread import locked.zip
	zip -q sound.zip trace
	TMPDIR=$PWD/absent expect_error 'copy of sound.zip in .*absent .TMPDIR' pwrread import sound.zip
}

test_limits_hold_across_the_files_of_an_archive() {
	sleeps 1 >depth0
	for depth in 1 2 3 4 5; do
		tar cf depth$depth depth$((depth - 1))
	done
	expect_wakeups 1 depth4
	expect_error 'limit of 4 times over' pwrread import depth5
	xz <depth0 | zstd | bzip2 | xz | lz4 >streams
	expect_error 'limit of 4 times over' pwrread import streams
	# Each of these is under the limit alone.
	head -c 9000000 < <(yes "$(printf '%0999d' 0)") | zstd >a.zst
	cp a.zst b.zst
	zip -q both.zip depth0 a.zst b.zst
	expect_error 'limit of 200 times its size' pwrread import both.zip
	touch empty
	head -n 10001 < <(yes empty) | tar cf many.tar --hard-dereference -T -
	expect_error 'limit of 10000 files' pwrread import many.tar --member trace
}

test_a_sleepgraph_page_gives_its_log() {
	{
		printf '<!DOCTYPE html>\n<title>SleepGraph</title>\n<div id="dmesglog">\n'
		sleeps 9
		printf '</div>\n<div id="ftracelog" style="display:none;">\n'
		sleeps 3
		printf '</div>\n'
		sleeps 9
	} >page.html
	expect_wakeups 3 page.html
	sed -i s/ftracelog/testlog/ page.html
	expect_error 'read as sleepgraph page.*sleepgraph -addlogs' pwrread import page.html
}

test_a_real_suspend_log_gives_the_same_from_a_zipped_page() {
	local recordings=${PWRTRACE_RECORDINGS:-$ROOT/../shared/recordings}

	[ -d "$recordings" ] || skip "no recordings in $recordings (set PWRTRACE_RECORDINGS)"
	{
		printf '<html>\n<div id="ftracelog" style="display:none;">\n'
		cat "$recordings/pmgraph_mem.txt"
		echo '</div>'
	} | zip -q page.zip -
	for file in "$recordings/pmgraph_mem.txt" page.zip; do
		pwrread import "$file" -o out.pwr
		# The clock stopped, so the 1.314 ms of machine_suspend are not the time asleep.
		expect_eq "$(rows out.pwr suspends state,outcome,slept_ns,slowest_device,slowest_ns)" \
			'mem resumed null sd 0:0:0:0 840534000'
	done
}

test_other_tools_reports_are_refused_by_name() {
	local instead="record with pwrread, or with 'trace-cmd record"

	printf 'Core\tCPU\tAvg_MHz\tIPC\tPkgWatt\n-\t-\t100\t0.50\t3.50\n0\t0\t100\t0.50\t3.50\n' >table
	printf 'turbostat version 2024.05.10\ncpu0: MSR_PLATFORM_INFO: 0x0\n' >verbose
	printf '10.003 sec\r\nPkgWatt\r\n3.50\r\n' >one-column
	for file in table verbose one-column; do
		expect_error "output of turbostat.*$instead" pwrread import $file
	done
	printf '_____\n\t\t\tP o w e r T O P\n\nUsage;Events/s;Category\n' >report.csv
	printf '<!DOCTYPE html>\n<html lang="en">\n<head>\n<title>PowerTOP</title>\n' >report.html
	for file in report.csv report.html; do
		expect_error "report of PowerTOP.*$instead" pwrread import $file
	done
	mkdir -p session/kernel
	expect_error 'session is a folder; name the trace' pwrread import session
	echo '/* CTF 1.8 */' >session/kernel/metadata
	for path in session session/kernel session/kernel/metadata; do
		expect_error "CTF trace.*$instead" pwrread import $path
	done
	{ echo '# turbostat Avg_MHz=5|Busy%=1' && sleeps 2; } >trace
	expect_wakeups 2 trace
}
