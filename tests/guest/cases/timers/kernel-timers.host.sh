# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

# counted NAME KIND OBJECT
counted() {
	local row=".object == \"$3\"" measure

	[ "$3" != shared_fire ] || row+=" and .armed_by == \"$1_arm\""
	timer_is "$row" "$2" "$3" culprit "$1_arm" "$(kernel_count "$1" expiries)"
	for measure in arms cancels; do
		equal "  $measure" "$(total $measure "$row")" "$(kernel_count "$1" $measure)"
	done
}

open_view timers timers
for name in periodic soft oneshot many old new hrpush churn paths; do
	counted $name hrtimer ${name}_fire
done
for name in wheel deferrable push wheelchurn; do
	counted $name wheel ${name}_fire
done
counted work work work_fire
counted left hrtimer shared_fire
counted right hrtimer shared_fire
equal "callers of one callback" "$(values armed_by '.object == "shared_fire"')" left_arm,right_arm
equal "their module" "$(values module '.object == "shared_fire"')" culprit

for name in msleeper usleeper timeout; do
	timer_is ".owner == \"k-$name\"" sleep ${name}_nap k-$name ${name}_nap \
		"$(kernel_count $name expiries)"
done

plumbing='^(hrtimer_wakeup|process_timeout|delayed_work_timer_fn)$'
equal "rows that stop at the plumbing" "$(values object ".object // \"\" | test(\"$plumbing\")")" ""

open_view timers wakeups --cpu 1
few_are_unknown
equal "a kernel thread's reason" "$(values reason '.object == "usleeper_nap"')" kernel-timer

pwrread report timers.pwr --view wakeups --group-by reason,object,stack --object usleeper_nap |
	tee tree
check expect_match tree 'repeat_step \[culprit\]'
check expect_match tree '\bkthread\b'
