# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What --no-module refuses before it looks at the machine. The guest test no-module has the rest.

test_options_that_need_the_module_are_refused_by_name() {
	local option

	for option in event=cycles sample-interval=1ms stacks target=init atrace=gfx atrace-app=app; do
		expect_error "--${option%=*} does not work with --no-module: only the module" \
			pwrread record --no-module "--$option"
	done
	[ ! -e pwrtrace.pwr ] || fail "a refused capture left a result"
}

test_the_flight_recorder_needs_the_module() {
	expect_error 'no-module' pwrread watch --dir snapshots --no-module
}
