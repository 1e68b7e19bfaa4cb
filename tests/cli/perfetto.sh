# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# What the tests of Perfetto traces share.

# shellcheck source=tests/recordings.sh
. "$ROOT/tests/recordings.sh"

# encode: makes the file `trace` from the Python on standard input; see perfetto.py.
encode() {
	/usr/bin/python3 -S "$ROOT/tests/cli/perfetto.py" >trace
}

# import_encoded: the same, and imports it to out.pwr. The notes are left in the file `notes`.
import_encoded() {
	encode
	pwrread import trace -o out.pwr 2>notes || fail "the import failed: $(cat notes)"
}

# cpu_time STATE CPU
cpu_time() {
	view out.pwr idle --cpu "$2" | jq --arg state "$1" '[.rows[] | select(.state == $state).time_ns] | add // 0'
}

# joules DOMAIN [CONSUMER]
joules() {
	view out.pwr energy | jq --arg domain "$1" --arg consumer "${2:-}" \
		'.rows[] | select(.domain == $domain and (.consumer // "") == $consumer).joules'
}
