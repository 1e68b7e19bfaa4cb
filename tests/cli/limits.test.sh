# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Results past the limits of docs/reference/limits.md. `make bench BENCH=limits` times them.

test_an_oversized_result_is_refused_and_the_limit_named() {
	invent-oversized >kinds
	expect_match kinds '^record-bomb '
	while read -r kind refusal; do
		invent-oversized "$kind" "$kind.pwr"
		expect_error "$kind.pwr.* $refusal" pwrread report "$kind.pwr" --format html -o page.html
		[ ! -e page.html ] || fail "$kind left a page"
		rm "$kind.pwr"
	done <kinds
}

test_a_huge_hole_is_not_read() {
	invent >whole.pwr
	head -c -100 whole.pwr >cut.pwr
	head -c 16 whole.pwr >empty.pwr
	truncate -s 1T whole.pwr cut.pwr empty.pwr
	expect_eq "$(metric whole.pwr wakeups)" 2080
	run pwrread report cut.pwr
	expect_stdout 'cut short'
	expect_error 'before anything of use' pwrread report empty.pwr
}

# From the lowest limit under which the reader starts, up to one that is enough.
test_too_little_memory_is_an_error_that_names_the_limit() {
	local kib=16000 refusals=0

	invent-load 2 20000 >load.pwr
	pwrread report load.pwr --format html -o whole.html
	until (ulimit -v $kib && pwrread --version) &>/dev/null; do
		kib=$((kib + 250))
	done
	for ((kib += 100; ; kib += 100)); do
		run bash -c "ulimit -v $kib && exec pwrread report load.pwr --format html -o page.html"
		[ -e page.html ] && break
		expect_status 2
		expect_stderr 'memory'
		expect_eq "$(find . -name '.pwrread-*')" '' 'temporary files'
		! grep -q "'ulimit -v' allows this process $kib KiB" stderr || refusals=$((refusals + 1))
	done
	expect_status 0
	expect_between $refusals 3 1000 'errors that named the limit'
	cmp page.html whole.html
}

test_a_limit_on_file_size_is_an_error_that_leaves_no_file() {
	invent >a.pwr
	expect_error "File too large.*ulimit -f" bash -c 'ulimit -f 1; exec pwrread report a.pwr --format html -o page.html'
	expect_eq "$(find . -name '.pwrread-*' -o -name page.html)" '' 'files left'
}

test_a_killed_import_leaves_no_file() {
	local reader

	mkdir out
	mkfifo pipe
	pwrread import - -o out/a.pwr <pipe &
	reader=$!
	exec 3>pipe
	# The pipe holds less, so the reader is at work once this is written.
	seq -f '<idle>-0 [000] d... %.6f: cpu_idle: state=1 cpu_id=0' 40000 >&3
	ls -l "/proc/$reader/fd" >descriptors
	kill -KILL $reader
	wait $reader || true
	expect_match descriptors "$PWD/out/"
	expect_eq "$(ls -A out)" '' 'files left'
}

# `make bench BENCH=page` holds the slower comparison to the same bound.
test_the_page_of_9000_processes_takes_under_150_mb() {
	invent-churn 9000 >churn.pwr
	(ulimit -d $((150000000 / 1024)) && pwrread report churn.pwr --format html -o page.html)
	expect_between "$(stat -c %s page.html)" 500000 20000000 'bytes in the page'
}
