# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

# armed CALLBACK ARMERS
armed() {
	equal "$1 is armed by" "$(values armed_by ".object == \"$1\"")" "$2"
}

# stack_has CALLBACK FRAMES: these follow one another in its stack, without their files and lines.
stack_has() {
	local stack

	stack=$(values stack ".object == \"$1\"" | jq -r 'map(sub(" [^ ]+:[0-9]+"; "")) | join(", ")')
	echo "the stack of $1: $stack"
	[[ $stack == *"$2"* ]] || check fail "the stack of $1 lacks $2"
}

for name in first second; do
	open_view $name timers --group-by object,armed_by,stack
	armed bond_mii_monitor bond_open
	stack_has bond_mii_monitor 'bond_open [bonding], __dev_open'
	armed br_hello_timer_expired br_stp_enable_bridge
	stack_has br_hello_timer_expired 'br_dev_open [bridge], __dev_open'

	for timer in periodic wheel; do
		armed ${timer}_fire ${timer}_arm
	done
	armed from_init_fire veteran_init
	stack_has from_init_fire 'veteran_init [veteran], do_one_initcall'
	armed veteran_poll veteran_init
	armed relay_fire even_relay_work,odd_relay_work
	stack_has lent_fire 'borrower_start [borrower (unloaded)], borrower_init [borrower (unloaded)]'
	stack_has visitor_fire 'visitor_arm [visitor], visitor_init [visitor], '

	armed soft_fire null
	noted 'in spite of remember=1'
done
armed reused_fire veteran_reuse
armed reborn_fire null

open_view first timers
armed reused_fire veteran_init
armed reborn_fire veteran_init
# On arm64, under KASAN and with x86's frame pointers, the compiler may make a real call.
[[ $KERNEL == arm64-* || $KERNEL == *-debug || $KERNEL == *-clang ]] ||
	equal "where relay_fire is armed" "$(values armed_at '.object == "relay_fire"')" '(tail call)'

open_view without timers
armed bond_mii_monitor null
noted 'load the module with remember=1'
open_view without summary
noted 'load the module with remember=1'
