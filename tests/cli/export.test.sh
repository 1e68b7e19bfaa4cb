# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# `pwrread export`, on the result that tests/tools/invent-app.c describes.

invent-app app >pwrtrace.pwr

# expect_events CATEGORY FILTER EXPECTED: the filter gets that category's events of trace.json.
expect_events() {
	# From 1.7 on, jq prints a number as it was spelt, unless it has calculated with it.
	expect_eq "$(jq -c "[.traceEvents[] | select(.cat == \"$1\")] | $2 | (.. | numbers) += 0" \
		trace.json)" "$3" "$1"
}

test_trace_json_has_every_track() {
	pwrread export pwrtrace.pwr --format trace-json -o trace.json
	expect_events idle 'map(select(.name == "C6").dur) | add' 980000
	expect_events thread '[length, (map(.dur) | add), .[0].name]' '[10,20000,"app"]'
	expect_events wakeup '[length, .[0].name, .[0].args.armed_by]' '[10,"foo_poll","foo_open"]'
	expect_events frequency 'map(.args.value)' '[2000000]'
	expect_events power 'map(.args.value)' '[3]'
	expect_events marker 'map(.ph + .name) | unique' '["Cqueue","Itap","Xapp","bload","eload"]'
	expect_events marker 'map(select(.ph == "X"))[0] | [.pid, .ts, .dur]' '[10,50000,2000]'
}

test_filters_cut_the_trace() {
	pwrread export --from 51ms --to 151ms >trace.json
	expect_events marker 'map(select(.ph == "X") | [.ts, .dur])' '[[51000,1000],[150000,1000]]'
	expect_events power 'map(.ts)' '[51000]'
	expect_events wakeup length 1
}

test_folded_stacks_start_at_the_root() {
	run pwrread export --format folded
	expect_stdout '^app;do_fault[^;]*;copy_page[^;]* 10$'
	run pwrread export --format folded --stacks wakeups
	expect_stdout '^kernel-timer;foo;chrdev_open[^;]*;foo_open[^;]*;foo_poll 10$'
	run pwrread export --format folded --stacks timers
	expect_stdout '^hrtimer;foo;chrdev_open[^;]*;foo_open[^;]*;foo_poll 10$'
}

test_names_stay_text() {
	invent-app $'a;"\\\n\377' >odd.pwr
	pwrread export odd.pwr -o trace.json
	expect_events marker 'map(select(.ph == "X").name | explode)[0]' '[97,59,34,92,10,65533]'
	pwrread export odd.pwr --format folded -o folded
	expect_eq "$(wc -l <folded) $(tr -cd ';' <folded)" '1 ;;'
}

test_mistakes_are_refused_and_lose_nothing() {
	echo earlier >out
	expect_error 'trace-json or folded' pwrread export --format csv -o out
	expect_error 'samples or wakeups' pwrread export --format folded --stacks all -o out
	expect_error 'needs --format folded' pwrread export --stacks wakeups -o out
	expect_error 'result' pwrread export -o pwrtrace.pwr
	expect_eq "$(cat out)" earlier
}

# pprof OPTION...: Go's reader, on profile.pb.gz.
pprof() {
	local go=/usr/lib/go-1.19/bin/go

	[ -x $go ] || go=go
	$go tool pprof "$@" profile.pb.gz
}

# expect_total RESULT STACKS TYPE VIEW COLUMN: pprof's total of that type is the view's.
expect_total() {
	local total

	total=$(view "$1" "$4" | jq "[.rows[].$5] | add")
	expect_between "$total" 1 1000000000000 "the view's $5"
	pwrread export "$1" --format pprof --stacks "$2" -o profile.pb.gz
	pprof -top -nodefraction=0 ${3:+"-sample_index=$3"} >top
	expect_match top "100% of $total total"
}

test_pprof_reads_our_totals() {
	invent-phone 1 1000 >phone.pwr
	expect_total phone.pwr samples '' hotspots samples
	expect_total phone.pwr samples cycles hotspots cycles
	expect_total phone.pwr wakeups '' wakeups count
	expect_total phone.pwr timers '' timers expiries
	expect_total phone.pwr timers arms timers arms
}

test_pprof_has_stacks_and_labels() {
	pwrread export --format pprof >profile.pb.gz
	expect_eq "$(pprof -traces | tail -n 4 | head -n 3 | xargs)" '10 copy_page do_fault app'
	pprof -top -tagfocus=pid=10 >top
	expect_match top '^ +10 .* copy_page$'
	pprof -top -tagignore=comm=app >top
	expect_no_match top copy_page
	pwrread export --format pprof --stacks wakeups --to 0.5 -o profile.pb.gz
	pprof -raw >raw
	expect_match raw 'armed_by:\[foo_open\].* module:\[foo\].* reason:\[kernel-timer\]'
	expect_match raw '^ +5: '

	invent-app $'a\e[2J\377' >odd.pwr
	pwrread export odd.pwr --format pprof -o profile.pb.gz
	pprof -top >top
	expect_match top ' a\\x1b\[2J\\xff$'
}
