#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# The traces that the command-line tests encode, a battery, and a rail.
set -euo pipefail

awk -v dir="$1" '
	/^\t+END$/ { out = "" }
	out { sub(/^\t+/, ""); print >out }
	/<<-.END.$/ { out = dir "/trace" ++count ".py" }' tests/cli/perfetto*.test.sh
cat >"$1/meters.py" <<-'END'
	write(bundle(0, naps(0, 900000)), packet({40: {1: {1: 0, 2: "cpu"}}}), *(packet({8: ns(10**5 * i),
	      38: {1: 9000 - i, 3: -9000, 6: 8000 - i // 5, 7: 4000000}}) + packet({40: {2: {1: 0,
	      2: ns(10**5 * i) // 10**6, 3: 70 * i}}}) for i in range(12)))
END
for script in "$1"/*.py; do
	/usr/bin/python3 -S tests/cli/perfetto.py <"$script" >"${script%.py}"
	rm "$script"
done
