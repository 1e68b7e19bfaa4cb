# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What the cases share on the host. A check prints its figure; after a wrong one the rest still run.

wrong=0
trap '[ "$wrong" -eq 0 ] || exit 1' EXIT

# check ASSERTION...
check() {
	("$@") || wrong=1
}

# open_view NAME VIEW [OPTION...]: the view of NAME.pwr that the functions below read.
open_view() {
	local sysroot=()

	# The static reader leaves user symbols to the host.
	[[ $KERNEL != arm64-* ]] || sysroot=(--sysroot "$SYSROOT")
	echo "--- $*"
	view "$1.pwr" "${@:2}" "${sysroot[@]}" >view.json
}

# total COLUMN [CONDITION]
total() {
	jq "[.rows[] | select(${2:-true}).$1] | add // 0" view.json
}

# values COLUMN [CONDITION]: the distinct ones, sorted and joined by commas.
values() {
	jq -r "[.rows[] | select(${2:-true}).$1 | tostring] | unique | join(\",\")" view.json
}

# largest COLUMN KEY [CONDITION]: that key of the row where the column is largest.
largest() {
	jq -r "[.rows[] | select(${3:-true})] | max_by(.$1).$2" view.json
}

calculate() {
	awk "BEGIN { printf \"%.15g\", $1 }"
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

	awk -v name="$1" -v column="${column[$2]}" '$1 == name { print $column }' kernel-counts
}

# idle_rise NAME CPU-REGEX STATE-REGEX entries|us: by the kernel's counters.
idle_rise() {
	local -A column=([entries]=3 [us]=4)

	paste "$1.before" "$1.after" | awk -v cpu="^($2)$" -v state="^($3)$" -v n="${column[$4]}" \
		'$1 ~ cpu && $2 ~ state { rise += $(n + 4) - $n } END { printf "%.0f", rise }'
}

# timer_is CONDITION KIND OBJECT OWNER ARMED_BY EXPIRIES: holds for all such rows of `timers`.
timer_is() {
	equal "kind, object, owner, armed by, expiries" \
		"$(values kind "$1") $(values object "$1") $(values owner "$1") $(
			values armed_by "$1") $(total expiries "$1")" "${*:2}"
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

	unknown=$(total count '.reason == "unknown"')
	between "unknown wake-ups, percent" "$(calculate "100 * $unknown / $(total count)")" 0 1.999
}
