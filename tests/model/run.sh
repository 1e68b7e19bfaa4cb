#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Usage: run.sh
# Checks the ring's protocol with spin, and its real code on reordering memory. Then plants each
# bug of bugs.sh in both, which must catch it.
set -euo pipefail
# shellcheck source=scripts/lib.sh
. "$(dirname "$0")/../../scripts/lib.sh"

HERE=$ROOT/tests/model
read -ra glib < <(pkg-config --cflags --libs glib-2.0)

# edit FILE SED-SCRIPT COPY
edit() {
	mkdir -p "$(dirname "$3")"
	sed "$2" "$1" >"$3"
	if cmp -s "$1" "$3"; then
		echo "'$2' no longer changes $1: bring tests/model up to date with the ring"
		return 1
	fi
}

# search MODEL MODE: leaves spin's report in ./report.
search() {
	spin -DOVERWRITE="$([ "$2" = overwrite ] && echo 1 || echo 0)" -a "$1"
	gcc -w -DSAFETY -DNOFAIR -o pan pan.c
	timeout 300 ./pan -n -w22 | tee report
}

# reorder MODE: a source in the current directory takes the place of the checkout's.
reorder() {
	gcc -std=gnu11 -D_GNU_SOURCE -I. -Iuser -I"$ROOT" -I"$ROOT/user" -I"$ROOT/include" \
		-o reorder "$HERE/reorder.c" "${glib[@]}" -lm
	timeout 60 ./reorder "$1"
}

model_holds() {
	search "$HERE/ring.pml" "$1"
	grep -q 'errors: 0$' report
	if grep -Eq 'too small|not completed' report; then
		return 1
	fi
	sed -n 's/^ *\([0-9]* states\), stored/#   \1/p' report >remark
}

# model_catches MODE EDIT
model_catches() {
	edit "$HERE/ring.pml" "$2" planted.pml
	search planted.pml "$1"
	grep -q '^pan:1: assertion violated' report
}

# plant_in_code FILE EDIT. ring.c finds ring.h beside itself, so the two are copied together.
plant_in_code() {
	mkdir kmod
	cp "$ROOT"/kmod/ring.[ch] kmod
	edit "$ROOT/$1" "$2" "$1"
}

# code_catches MODE FILE EDIT
code_catches() {
	plant_in_code "$2" "$3"
	reorder "$1" 2>&1 | tee report || true
	grep -q '^reorder: violated' report
}

# check NAME COMMAND...: runs it in the background, in a directory of its own.
check() {
	local dir=$scratch/${#expected[@]}

	expected+=("$1")
	mkdir "$dir"
	limit_jobs "$JOBS"
	(
		set +e
		(
			set -e
			cd "$dir"
			"${@:2}"
		) >"$dir/log" 2>&1
		record_result model "$1" $? "$dir/log"
		[ ! -e "$dir/remark" ] || cat "$dir/remark"
	) &
}

plant() {
	check "the model catches: $1" model_catches "$2" "$3"
	if [ "${6:-}" = model-only ]; then
		check "the code is free of: $1" plant_in_code "$4" "$5"
	else
		check "the code's test catches: $1" code_catches "$2" "$4" "$5"
	fi
}

expected=()
make_scratch
start_suite model
for mode in stream overwrite; do
	check "the model holds: $mode" model_holds $mode
	check "the code holds: $mode" reorder $mode
done
# shellcheck source=tests/model/bugs.sh
. "$HERE/bugs.sh"
wait
require_results model "${expected[@]}"
summarise model
