# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What a Perfetto trace has beside the kernel's events: samples, frames, rails and batteries.

# shellcheck source=tests/cli/perfetto.sh
. "$ROOT/tests/cli/perfetto.sh"

test_samples_have_stacks_and_keep_their_place_in_time() {
	import_encoded <<-'END'
		names = {17: interned({1: "lib", 2: "libapp.so", 3: "kernel"}), 19: [{1: 1, 7: [1, 2]}, {1: 2, 7: 3}],
		         5: interned({1: "main", 2: "_ZN3app6crunchEv", 3: "clear_page"}),
		         6: [{1: 1, 2: 1, 3: 1, 4: 64}, {1: 2, 2: 2, 3: 1, 4: 64}, {1: 3, 2: 3, 3: 2}, {1: 4, 3: 1, 4: 0x500}],
		         7: [{1: 1, 2: [1, 2]}, {1: 2, 2: [1, 2, 3]}, {1: 3, 2: packed([1, 4])}]}
		def sample(raw_us, stack, mode=2):
		    return packet({8: ns(raw_us), 13: 2, 66: {1: 0, 2: 7, 3: 7, 4: stack, 5: mode}}, 5)
		defaults = {13: 1, 59: {58: 5, 12: {1: {2: 1000, 4: 1}}}}
		write(sample(-499000, 1), packet({**defaults, 12: names}, 5),
		      sample(-497000, 2, 1), sample(-499000, 1), sample(-496000, 3), sample(-495000, 1, 1),
		      packet({66: {1: 1, 17: 6}}, 5), packet(defaults, 5), sample(-494000, 1), sample(9000000, 1),
		      bundle(0, [switch(0, IDLE, APP), switch(10000, APP, IDLE)]), snapshot(0, {5: -500000}))
	END
	expect_eq "$(rows out.pwr hotspots function,module,cpu-clock)" \
		'(unknown) (unknown) 1000000; (unknown) kernel 1000000; 0x500 libapp.so 1000000; app::crunch libapp.so 1000000; clear_page kernel 1000000'
	expect_eq "$(rows out.pwr hotspots comm,stack --group-by comm,stack --from 0.002 --to 0.0035)" \
		'app ["clear_page","app::crunch","main"]'
	expect_eq "$(metric out.pwr lost_records)" 6
	expect_match notes 'names and clock were overwritten: 1;'
	expect_match notes 'well outside.*: 1;'
}

test_running_counts_become_advances() {
	import_encoded <<-'END'
		def sample(us, cycles, instructions):
		    return packet({8: ns(us), 66: {1: 2, 2: 7, 3: 8, 6: cycles, 7: instructions}}, 5)
		write(packet({13: 1, 59: {12: {1: {2: 1000, 4: 10}, 4: {1: 11}}}}, 5),
		      packet({2: {2: {1: 8, 2: "pool", 3: 7}}}),
		      sample(0, 90000, 1000), sample(2000, 93000, 2500), sample(1000, 91000, 1500),
		      sample(50000, 193000, 52500))
	END
	expect_eq "$(rows out.pwr hotspots comm,samples,cycles,instructions --group-by comm)" 'pool 8 5000 2500'
	expect_eq "$(metric out.pwr duration_ns)" 50000000
	expect_match notes 'followed a pause: 2;.*estimates'
}

test_a_sysroot_names_what_the_recorder_could_not() {
	local id address

	mkdir -p root/bin
	cp "$BUILD/tools/invent-perfetto" root/bin/app
	id=$(readelf -n root/bin/app | awk '/Build ID/ { print $3 }')
	address=$(nm root/bin/app | awk '$3 == "main" { print $1 }')
	import_encoded <<-END
		names = {17: interned({1: "bin", 2: "app"}), 16: interned({1: bytes.fromhex("$id")}),
		         19: {1: 1, 2: 1, 7: [1, 2]}, 5: interned({1: "main"}), 7: [{1: 1, 2: 1}, {1: 2, 2: 2}],
		         6: [{1: 1, 3: 1, 4: 0x$address + 4}, {1: 2, 2: 1, 3: 1, 4: 0x$address + 8}]}
		write(packet({13: 1, 12: names, 59: {12: {1: {1: 1000}}}}, 5),
		      *(packet({8: ns(stack), 66: {2: 7, 3: 7, 4: stack}}, 5) for stack in (1, 2)))
	END
	expect_eq "$(rows out.pwr hotspots function,offset --group-by function,offset --sysroot root)" 'main 4; main 8'
}

test_the_timeline_gives_frames_their_verdicts() {
	import_encoded <<-'END'
		def frame(cookie, us, length_us, jank_type, layer="main"):
		    start = packet({8: ns(us - 700), 58: 3, 76: {4: {1: cookie, 4: 7, 5: layer, 9: jank_type}}}, 4)
		    return start + (packet({8: ns(us - 700 + length_us), 58: 3, 76: {5: {1: cookie}}}, 4) if length_us else b"")
		write(snapshot(0, {3: -700}), frame(1, 1000, 30000, 1), frame(2, 41000, 5000, 64 | 128),
		      frame(3, 41000, 5000, 1, "popup"), frame(4, 60000, 0, 64), frame(5, -90000, 1000, 4),
		      packet({8: ns(0), 76: {3: {1: 6, 4: 7}}}, 4), packet({8: ns(0), 76: {2: {1: 7, 7: 16}}}, 4),
		      bundle(0, [switch(0, IDLE, APP), marker(10, 7, "B|7|Choreographer#doFrame 1"), marker(20, 7, "E|7"),
		                 switch(43000, APP, (9, "hog")), switch(70000, (9, "hog"), IDLE)]))
	END
	expect_eq "$(rows out.pwr frames start_ns,duration_ns,comm,jank,jank_type,busiest,source)" \
		'-90000000 1000000 app true prediction-error null timeline; 1000000 30000000 app false null null timeline; 41000000 5000000 app false null null timeline; 41000000 5000000 app true app-deadline+buffer-stuffing hog timeline'
	expect_eq "$(metric out.pwr frames) $(metric out.pwr janks)" '4 2'
	expect_eq "$(rows out.pwr tasks comm,cpu_time_ns --slow-frames)" 'app 2000000; hog 3000000'
	expect_eq "$(rows out.pwr frames start_ns,jank --frame-budget 20ms --from 0 --to 0.01)" '1000000 true'
	expect_eq "$(rows out.pwr frames start_ns,source --frame 'Choreographer#doFrame')" '10000 marker'
	expect_eq "$(rows out.pwr frames start_ns --pid 9)" ''
	pwrread report out.pwr --view frames >text
	expect_match text 'end was not seen: 1'
}

# The CPU's rail draws 0.1 W, and 2 W more in the 2.73 s that app runs. The display draws 0.5 W throughout.
test_rails_are_split_and_added_up() {
	import_encoded <<-'END'
		busy_ms = [(37 * i) % 90 + 1 for i in range(60)]
		events = [idle(0, EXIT)]
		for i, ms in enumerate(busy_ms):
		    events += [switch(100000 * i, IDLE, APP), switch(100000 * i + 1000 * ms, APP, IDLE),
		               idle(100000 * i + 1000 * ms + 1, 1), idle(100000 * (i + 1) - 1, EXIT)]
		def poll(i, session):
		    totals = [10000 * i + 2000 * sum(busy_ms[:i]), 50000 * i, 0, 0]
		    return packet({8: ns(100000 * i + 900), 40: {3: session, 2: [
		        {1: rail, 2: ns(100000 * i) // 10**6, 3: 5 * 10**9 + total} for rail, total in enumerate(totals)]}})
		write(packet({40: {1: [{1: 0, 2: "VDD_CPU"}, {1: 1, 2: "DISPLAY"}, {1: 2, 2: "CAMERA"}], 3: 1}}),
		      bundle(0, events), *(poll(i, 1) for i in range(61)), packet({40: {1: {1: 0, 2: "other"}, 3: 2}}))
	END
	expect_near "$(joules VDD_CPU)" 6.06 0.01
	expect_near "$(joules VDD_CPU app)" 5.46 2
	expect_near "$(joules DISPLAY '(idle floor)')" 3.0 1
	expect_eq "$(joules CAMERA) $(joules rail-3)" '0 0'
	expect_near "$(metric out.pwr joules)" 9.06 0.01
	pwrread report out.pwr >text
	expect_match text 'measured \(4 power rails\)'
}

# battery FIELDS: a trace of 21 polls, one a second, with these fields for the poll i.
battery() {
	import_encoded <<<"write(*(packet({8: ns(10**6 * i), 38: $1}) for i in range(21)))"
}

test_a_battery_is_metered_by_the_best_that_it_reports() {
	battery '{3: -250000, 7: 4000000, 1: 3000000}'
	expect_near "$(joules battery)" 20 0.01
	view out.pwr energy >energy.json
	expect_json energy.json '.notes | any(test("no idle or scheduler events, so its energy is not split"))'
	battery '{3: -1000000, 7: 4000000, 6: 9000000 - 500 * i, 5: "main"}'
	expect_near "$(joules main)" 36 0.01
	battery '{7: 4000, 1: 3000000 - 100 * i}'
	expect_near "$(joules battery)" 28.8 0.01
	# This vendor's current is positive while the charge falls.
	battery '{3: 250000, 7: 4000000, 1: 3000000 - 1000 * (i // 15)}'
	expect_near "$(joules battery)" 20 0.01
}

test_a_battery_that_is_no_meter_says_why() {
	battery '{3: 250000, 7: 4000000, 1: 3000000 + 70 * i}'
	expect_eq "$(metric out.pwr joules)" null
	view out.pwr energy >energy.json
	expect_json energy.json '.notes | any(test("charging"))'
	import_encoded <<-'END'
		write(bundle(0, naps(0)), *(packet({8: ns(500 * i), 38: {1: 3000000 - i, 3: -250000}}) for i in range(3)),
		      *(packet({8: ns(500 * i), 38: {3: -250, 7: 4000000, 5: "second"}}) for i in range(3)))
	END
	expect_match notes 'energy of battery is not known: .*BATTERY_COUNTER_VOLTAGE'
	expect_match notes 'energy of second is not known: .*too small'
}

test_other_clocks_are_brought_to_that_of_ftrace() {
	import_encoded <<-'END'
		write(bundle(0, naps(0, 999000), {5: 2, 6: ns(1000000), 7: ns(6000000)}),
		      *(packet({40: {2: {1: 0, 2: ns(us) // 10**6, 3: total}}})
		        for us, total in ((5000000, 0), (5500000, 1000000), (6000000, 4000000))),
		      packet({8: ns(0), 58: 1, 76: {4: {1: 1, 4: 7}}}))
	END
	expect_eq "$(metric out.pwr duration_ns)" 1000000000
	expect_near "$(metric out.pwr joules)" 4 0.01
	expect_match notes 'does not relate to the others: 1;'
}
