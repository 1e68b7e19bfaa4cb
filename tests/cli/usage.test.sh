# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Help, and bad input: each exits 2 with the cause and the way out.

# These tests must never start a capture of the machine that runs them.
need_no_module() {
	[ ! -e /dev/pwrtrace ] || skip "the module is loaded on this machine"
}

test_help_has_examples() {
	for command in '' record report; do
		run pwrread ${command:+"$command"} --help
		expect_status 0
		expect_stdout "^Usage: pwrread $command"
		expect_stdout "^  pwrread $command"
		expect_between "$(wc -L <stdout)" 1 100 "the widest line"
		pwrread help ${command:+"$command"} | cmp - stdout
	done
	run pwrread --version
	expect_stdout '^pwrread [0-9]+\.[0-9]+'
}

test_the_examples_of_report_work() {
	invent >pwrtrace.pwr
	cp pwrtrace.pwr board.pwr
	mkdir rootfs
	pwrread report --help | grep '^  pwrread report' >examples
	run bash -e examples
	expect_status 0
}

test_no_module() {
	need_no_module
	expect_error 'insmod' pwrread
	expect_error 'insmod' pwrread record -- touch ran
	expect_eq "$(echo *)" 'stderr stdout' 'what is left'
}

test_a_failed_capture_keeps_the_earlier_result() {
	need_no_module
	invent >pwrtrace.pwr
	cp pwrtrace.pwr copy
	expect_error 'insmod' pwrread record -d 1
	cmp pwrtrace.pwr copy
}

test_bad_capture_options() {
	need_no_module
	expect_error 'duration' pwrread record -d 0
	expect_error "duration.*'soon'" pwrread record -d soon
	expect_error 'duration' pwrread record -d -1
	expect_error 'buffer' pwrread record --buffer lots
	expect_error 'buffer.*64K' pwrread record --buffer 1K
	expect_error 'buffer.*1G' pwrread record --buffer 2G
	expect_error 'storm-rate' pwrread --storm-rate 0
}

test_bad_commands() {
	need_no_module
	expect_error "unknown command 'reprot'.*report" pwrread reprot
	expect_error "pwrread report old.pwr" pwrread old.pwr
	expect_error "after '--'" pwrread record sleep 1
	expect_error "unknown option '--veiw'.*report --help" pwrread report --veiw idle
	expect_error "missing after '--view'" pwrread report --view
	expect_error "unexpected 'b'" pwrread report a b
}

test_files_that_are_no_result() {
	expect_error 'cannot open pwrtrace.pwr.*to capture' pwrread report
	touch empty
	expect_error 'empty is empty.*pwrread record' pwrread report empty
	seq 1000 >text
	expect_error 'text is not a pwrtrace result.*pwrread record' pwrread report text
	mkdir folder
	expect_error 'not a regular file' pwrread report folder
	mkfifo pipe
	expect_error 'not a regular file' pwrread report pipe
	invent >stump
	truncate -s 30 stump
	expect_error 'cut short' pwrread report stump
}

test_unknown_names_list_the_known_ones() {
	invent >pwrtrace.pwr
	expect_error "unknown view 'idel'.*idle" pwrread report --view idel
	expect_error "unknown column 'x'.*armed_by" pwrread report --view wakeups --group-by reason,x
	expect_error "unknown column 'x'.*time_ns" pwrread report --view idle --sort x
	expect_error "unknown format 'xml'.*json" pwrread report --format xml
	expect_error "unknown reason 'timer'.*user-timer" pwrread report --reason timer
}

test_bad_filters() {
	invent >pwrtrace.pwr
	expect_error '--cpu takes' pwrread report --cpu 1-0
	expect_error '--cpu takes' pwrread report --cpu 99999999999
	expect_error 'no CPU of this result' pwrread report --cpu 7
	expect_error '--comm' pwrread report --pid app
	expect_error 'past the end.*4 s' pwrread report --from 5
	expect_error 'later than --from' pwrread report --from 2 --to 1
	for time in nan inf -1 1e99 '' 1,5; do
		expect_error '--to' pwrread report --to "$time"
	done
	expect_error '--limit' pwrread report --limit -1
	expect_error '--sysroot must be a directory' pwrread report --sysroot missing
}

test_an_error_shows_what_was_typed_as_text() {
	expect_error 'x1b\[2J' pwrread report $'\e[2J'
	expect_no_match stderr $'\e'
}
