# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The flight recorder refuses bad options before it opens the device.

test_watch_refuses_bad_options() {
	[ ! -e /dev/pwrtrace ] || skip "the module is loaded on this machine"
	echo text >file
	expect_error 'needs --dir' pwrread watch
	expect_error 'not a directory' pwrread watch --dir file
	expect_error 'before must be from 1 to 120' pwrread watch --dir d --before 1h
	expect_error 'max-files' pwrread watch --dir d --max-files 0
	expect_error 'whole number' pwrread watch --dir d --max-files 1.5
	expect_error 'max-bytes' pwrread watch --dir d --max-bytes 0
	expect_error 'metrics needs a regular file' pwrread watch --dir d --metrics .
	expect_error 'storm-rate' pwrread watch --dir d --storm-rate fast
	expect_error "cannot find the command './file'" pwrread watch --dir d -- ./file
	expect_error 'not loaded' pwrread watch --dir d
	[ ! -e d ] || fail "a refused watch made its directory"
}
