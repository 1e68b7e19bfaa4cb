# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What the cases share on the host. A check prints its figure; after a wrong one the rest still run.

# A file, because most helpers run inside $(...), where a variable or an exit status would be lost.
FAILURE_MARK=$PWD/.failed
trap '[ ! -e "$FAILURE_MARK" ] || fail "these checks: $(cat "$FAILURE_MARK")"' EXIT

# check COMMAND...: if it fails, so does the case, once its other checks have run.
check() {
	("$@") || echo "${*:1:5}" | head -n 1 >>"$FAILURE_MARK"
}

# open_view NAME VIEW [OPTION...]: the view of NAME.pwr that the functions below read.
open_view() {
	local sysroot=()

	# The static reader leaves user symbols to the host.
	[[ $KERNEL != arm64-* ]] || sysroot=(--sysroot "$SYSROOT")
	echo "--- $*"
	view "$1.pwr" "${@:2}" "${sysroot[@]}" >view.json
}

# query_rows COLUMNS CONDITION FILTER: gives the filter an array of the rows that meet the condition.
# To jq a missing column is null, so each .name in COLUMNS and CONDITION must be in every row.
query_rows() {
	# shellcheck disable=SC2016 # jq's variables.
	check jq -r --arg names "$1 $2" '
		def numbers_or_fail: map(numbers // error("\($names): \(.) is no number"));
		def some_or_fail: if . == [] then error("\($names): no such row") else . end;
		[$names | scan("(?:^|[ (])[.]\"?([a-z_][a-z0-9_-]*)")[]] as $columns |
		.rows | map(($columns - keys)[0] as $missing |
			if $missing then error("the view has no column \($missing)") else . end) |
		'"map(select($2)) | $3" view.json
}

# total COLUMN [CONDITION]: some row must match, and each that does must have a number there.
total() {
	query_rows ".$1" "${2:-true}" "some_or_fail | map(.$1) | numbers_or_fail | add"
}

# total_or_zero COLUMN CONDITION: the same, for a check that expects few such rows or none.
total_or_zero() {
	query_rows ".$1" "$2" "map(.$1) | numbers_or_fail | add // 0"
}

# count_rows CONDITION
count_rows() {
	query_rows '' "$1" length
}

# values COLUMN [CONDITION]: the distinct ones, sorted and joined by commas.
values() {
	query_rows ".$1" "${2:-true}" "map(.$1 | tostring) | unique | join(\",\")"
}

# largest COLUMN KEY [CONDITION]: that key of the row where the column is largest.
largest() {
	query_rows ".$1 .$2" "${3:-true}" "some_or_fail | max_by([.$1] | numbers_or_fail).$2"
}

# calculate EXPRESSION: of numbers alone, since awk would take a word such as null for 0.
calculate() {
	local number='[0-9.]+([eE][-+]?[0-9]+)?'
	local operand="[( ]*-?${number}[) ]*"

	if [[ $1 =~ ^$operand([-+*/]$operand)*$ ]]; then
		check awk "BEGIN { printf \"%.15g\", $1 }"
	else
		check fail "cannot calculate '$1'"
	fi
}

# equal WHAT ACTUAL EXPECTED
equal() {
	echo "$1: $2"
	check expect_eq "$2" "$3" "$1"
}

# between WHAT ACTUAL LOW HIGH
between() {
	echo "$1: $2 (from $3 to $4)"
	check expect_between "$2" "$3" "$4" "$1"
}

# near WHAT ACTUAL EXPECTED PERCENT
near() {
	echo "$1: $2 (within $4% of $3)"
	check expect_near "$2" "$3" "$4" "$1"
}

# figures_agree ACTUAL EXPECTED PERCENT: two files with lines of FIGURE=VALUE.
figures_agree() {
	local figure value

	while IFS='=' read -r figure value; do
		near "$figure" "$(awk -F = -v figure="$figure" '$1 == figure { print $2 }' "$1")" \
			"$value" "$3"
	done <"$2"
}

# matches WHAT TEXT REGEX
matches() {
	echo "$1: $2"
	[[ $2 =~ $3 ]] || check fail "$1 is '$2', expected to match $3"
}

# noted REGEX
noted() {
	jq -r '.notes[]' view.json >notes
	grep -E -- "$1" notes || check fail "no note matches '$1': $(cat notes)"
}

not_noted() {
	jq -r '.notes[]' view.json >notes
	check expect_no_match notes "$1"
}

# kernel_count NAME arms|cancels|expiries: what a kernel culprit counted itself.
kernel_count() {
	local -A column=([arms]=2 [cancels]=3 [expiries]=4)

	# shellcheck disable=SC2016 # awk's fields.
	check awk -v name="$1" -v column="${column[$2]}" \
		'$1 == name { print $column; found = 1 } END { exit !found }' kernel-counts
}

# idle_rise NAME CPU-REGEX STATE-REGEX entries|us: by the kernel's counters.
idle_rise() {
	local -A column=([entries]=3 [us]=4)

	# shellcheck disable=SC2016 # awk's fields.
	paste "$1.before" "$1.after" |
		check awk -v cpu="^($2)$" -v state="^($3)$" -v n="${column[$4]}" '
			$1 ~ cpu && $2 ~ state && NF == 8 { rise += $(n + 4) - $n; found = 1 }
			END { if (!found) exit 1; printf "%.0f", rise }'
}

# timer_is CONDITION KIND OBJECT OWNER ARMED_BY EXPIRIES: holds for all such rows of `timers`.
timer_is() {
	local expiries

	expiries=$(total expiries "$1")
	if [[ $KERNEL == x86-7.3 && $2 == sleep ]]; then
		brief_sleeps_expired "$expiries" "$6"
		expiries=$6
	fi
	equal "kind, object, owner, armed by, expiries" \
		"$(values kind "$1") $(values object "$1") $(values owner "$1") $(
			values armed_by "$1") $expiries" "${*:2}"
}

# adds_up NAME [OPTION...]: each CPU's rows of `idle` make the duration, to the nanosecond.
adds_up() {
	local duration cpu

	duration=$(metric "$1.pwr" duration_ns "${@:2}")
	open_view "$1" idle "${@:2}"
	for cpu in 0 1; do
		equal "CPU $cpu in all" "$(total time_ns ".cpu == $cpu")" "$duration"
	done
}

few_are_unknown() {
	local unknown

	unknown=$(total_or_zero count '.reason == "unknown"')
	between "unknown wake-ups, percent" "$(calculate "100 * $unknown / $(total count)")" 0 1.999
}

# blames FUNCTION FILE:LINE SLOWER: in one process's `timers`, grouped by code and code_at.
blames() {
	equal "code that fires most" \
		"$(largest expiries code '.code != null') $(largest expiries code_at '.code != null')" \
		"$1 $2"
	between "expiries of the slower $3" "$(total_or_zero expiries ".code == \"$3\"")" 0 \
		"$(calculate "$(total expiries ".code == \"$1\"") / 4")"
	# A runtime's own threads have some.
	between "expiries without code" "$(total_or_zero expiries '.code == null')" 0 \
		"$(calculate "$(total expiries ".code == \"$1\"") * 2")"
}

# finds_pollers NAME: those of poll_beside_server are storms, and have their callers and exact counts.
finds_pollers() {
	local name function expiries

	open_view "$1" storms
	matches "the storms" "$(values owner)" 'late,nanosleep,posix,timerfd'
	open_view "$1" timers
	equal "pollers" "$(wc -l <"$1.counts")" 3
	while read -r name function expiries; do
		equal "$name" "$(values armed_by ".owner == \"$name\"") $(
			total expiries ".owner == \"$name\"")" "$function $expiries"
	done <"$1.counts"
}

# brief_sleeps_expired EXPIRIES SLEEPS. Linux 7.3 runs no timer whose time is up as it is armed.
brief_sleeps_expired() {
	local least=$2

	[ "$KERNEL" != x86-7.3 ] || least=$(($2 * 99 / 100))
	between "their expiries" "$1" "$least" "$2"
}
