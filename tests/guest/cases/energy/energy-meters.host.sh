# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

# draws NAME WATTS PERCENT
draws() {
	near "joules of $1" "$(metric "$1.pwr" joules)" \
		"$(calculate "$2 * $(metric "$1.pwr" duration_ns) / 1e9")" "$3"
}

draws wrapping 4 1
# The emulated timer ends a long sleep 30 us early. The CPU polls for the rest, which is no sleep.
untraced=$(idle_rise untraced '.*' 'C.*' entries)
traced=$(idle_rise traced '.*' 'C.*' entries)
between "wake-ups a second added ($traced against $untraced in 300 s)" \
	"$(calculate "($traced - $untraced) / 300")" -1e9 1.5

draws hwmon 7 3
draws battery 9 3

near "watts of a meter that vanishes" "$(metric vanishing.pwr watts)" 7 3
open_view vanishing energy
noted 'is left out: the meter had disappeared'

equal "joules while charging" "$(metric charging.pwr joules)" null
open_view charging energy
noted 'charging or full is no meter'

open_view unmetered energy
noted 'every meter was left out'
