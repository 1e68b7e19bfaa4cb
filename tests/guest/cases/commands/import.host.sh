# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

# figures NAME: a line of "FIGURE=VALUE" for each thing that must agree.
figures() {
	local between=(--between 'begin,end')

	view "$1.pwr" wakeups "${between[@]}" --group-by reason,object,owner |
		jq -r '.rows[:3][] | "\(.reason) \(.object) \(.owner)=\(.count)"'
	view "$1.pwr" idle "${between[@]}" |
		jq -r '.rows[] | select(.percent >= 10 and .index != null) |
			"CPU \(.cpu) state \(.index)=\(.time_ns)"'
	view "$1.pwr" timers "${between[@]}" --group-by kind,object,owner |
		jq -r '.rows[] | select(.expiries >= 100 and .kind != "tick") |
			"\(.kind) \(.object) \(.owner)" as $site |
			"\($site) arms=\(.arms)", "\($site) expiries=\(.expiries)"'
	echo "wake-ups=$(metric "$1.pwr" wakeups "${between[@]}")"
}

# agrees NAME: with the capture, within 1%.
agrees() {
	echo "--- $1"
	figures "$1" >imported
	figures_agree imported captured 1
	view "$1.pwr" idle >idle.json
	check expect_json idle.json \
		'[.rows[] | select(.state == "offline") | [.cpu, .time_ns >= 1e9]] == [[1, true]]'
}

figures both >captured
check expect_match captured '^user-timer clock_nanosleep sleeper='
check expect_match captured '^CPU 1 state'
pwrread import trace.dat -o dat.pwr
agrees dat
view dat.pwr summary >summary.json
check expect_match summary.json 'also in another buffer instance'
pwrread import tracefs.txt -o tracefs.pwr
agrees tracefs

# trace-cmd's text does not say which module a function is in.
trace-cmd report -t --ts-diff trace.dat | pwrread import - -o report.pwr
sed -i 's/ culprit\([ =]\)/ kernel\1/' captured
agrees report

# A wrapped trace has the loss that the kernel counted, and about the first workload's rate.
overwritten=$(sed -n 's|.*entries-written: \([0-9]*\)/\([0-9]*\).*|\2 - \1|p' wrapped.txt)
trace-cmd report wrapped.dat >wrapped.report
for file in wrapped.txt wrapped.dat wrapped.report; do
	pwrread import "$file" -o wrapped.pwr
	# trace-cmd's text may not give the number.
	[ $file = wrapped.report ] ||
		check expect_eq "$(metric wrapped.pwr lost_records)" $((overwritten)) "loss in $file"
	near "rate in $file" "$(metric wrapped.pwr wakeups_per_second --cpu 1)" \
		"$(metric both.pwr wakeups_per_second --cpu 1 --between begin,end)" 40
done
