# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

# figures NAME [OPTION...]: a line of "FIGURE=VALUE" for each thing that must agree.
figures() {
	view "$1.pwr" wakeups "${@:2}" --group-by reason,object,owner |
		jq -r '"first cause \(.rows[0].object)=1",
			(.rows[] | select(.count >= 100) | "\(.reason) \(.object) \(.owner)=\(.count)")'
	view "$1.pwr" timers "${@:2}" --group-by kind,object,owner,armed_by |
		jq -r '.rows[] | select(.expiries >= 100 and .kind != "tick") |
			"\(.kind) \(.object) \(.owner) by \(.armed_by), expiries=\(.expiries)"'
	echo "wake-ups=$(metric "$1.pwr" wakeups "${@:2}")"
}

# agrees NAME: with the capture, within 2%.
agrees() {
	echo "--- $1"
	figures "$1" >imported
	figures_agree imported captured 2
	equal 'lost records' "$(metric "$1.pwr" lost_records)" 0
}

figures both --between begin,end >captured
check expect_match captured '^user-timer clock_nanosleep sleeper='
check expect_match captured 'sleeper by nanosleep_arm,'
pwrread import perf.data --kallsyms kallsyms --sysroot "$SYSROOT" -o data.pwr
agrees data

# No list of this machine's is of the guest's kernel, and none may stand in for it.
HOME=$PWD pwrread import perf.data -o unnamed.pwr
open_view unnamed timers
noted 'no names for the kernel'
equal 'timers with a name' "$(count_rows '.expiries > 0 and (.object | startswith("0x") | not)')" 0

perf script -f --ns -i perf.data --kallsyms kallsyms --symfs . | pwrread import - -o text.pwr
# The text does not say which module a timer is in, nor whether it only went along with the tick.
sed -i 's/ culprit\([ =]\)/ kernel\1/; /^tick /d' captured
# Nor has perf the guest's programs.
sed -i '/^sleep\|^timerfd/s/ by [a-z_]*,/ by null,/' captured
agrees text
