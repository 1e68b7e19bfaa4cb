#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Sizes and times the explorer page, beside that of the last release: for 10 million invented records,
# and for a result near the limit on facts, which is the most work for the browser. Fails if the first
# paints or zooms more slowly than the release's, if a page reaches 20 MB, or if making one of 9,000
# short-lived processes takes 150 MB.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

RELEASE=af728a6

"$ROOT/scripts/deps.sh" browser
project_make web-tools tools
make_scratch
cd "$scratch"
mkdir release
git -C "$ROOT" archive $RELEASE | tar -x -C release
env -u BUILD -u WERROR make -s -C release -j"$(nproc)" user >/dev/null

# make_page NAME READER
make_page() {
	local bytes

	/usr/bin/time -o time -f '%U %S %M' "$2" report result.pwr --format html -o "$1.html"
	bytes=$(stat -c %s "$1.html")
	awk -v name="$1" -v bytes="$bytes" '{
		printf "%s: a page of %.1f MB, made in %.1f CPU s and %.0f MB\n",
			name, bytes / 1e6, $1 + $2, $3 / 1024 }' time
	[ "$bytes" -lt 20000000 ] || die 'the page is too large'
}

for seconds in 250 20; do
	"$BUILD/tools/invent-phone" "$seconds" 1000 >result.pwr
	printf '\n%d records\n' "$("$BUILD/pwrread" report result.pwr --format json |
		jq -e '.rows[] | select(.metric == "records").value')"
	make_page current "$BUILD/pwrread"
	make_page release release/build/pwrread
	NODE_PATH=$BUILD/web/node_modules node "$ROOT/tests/web/bench.js" current.html release.html ||
		[ "$seconds" -ne 250 ] || die "the page is slower than that of $RELEASE"
done

# Each process adds rows to several views, and tracks of its own.
"$BUILD/tools/invent-churn" 9000 >churn.pwr
echo
for command in 'report churn.pwr' 'diff churn.pwr churn.pwr'; do
	# shellcheck disable=SC2086 # Several words.
	/usr/bin/time -o time -f '%U %S %M' "$BUILD/pwrread" $command --format html -o page.html
	awk -v command="${command%% *}" '{
		printf "9,000 short-lived processes, %s: made in %.1f CPU s and %.0f MB\n",
			command, $1 + $2, $3 / 1024
		exit $3 * 1024 >= 150e6 }' time || die 'making the page takes too much memory'
done
