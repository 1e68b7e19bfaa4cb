# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0

# shellcheck source=tests/guest/cases/lib.host.sh
. "$ROOT/tests/guest/cases/lib.host.sh"

open_view routes callers --comm routes
for route in \
	'framed_leaf;framed_call;framed_inner;framed_outer' \
	'bare_leaf;bare_call;bare_inner;bare_outer' \
	'left_leaf;framed_call;shared;left_inner;left_outer' \
	'right_leaf;framed_call;shared;right_inner;right_outer' \
	'far_leaf;framed_call;far_inner;far_outer' \
	'sized_leaf;bare_call;bare_inner;sized' \
	'sorted_leaf;compare;([^;]+;){1,4}sort'; do
	leaf=${route%%;*}
	samples=$(total samples ".path == \"$leaf\"")
	between "samples of $leaf" "$samples" 100 2000
	equal "$route" "$(total samples ".path | test(\"^$route;serve;(main|in_thread)\$\")")" "$samples"
done

equal "with a frame pointer that leads nowhere" \
	"$(total samples '.path == "stray_leaf;bare_call;stray"')" \
	"$(total samples '.path == "stray_leaf"')"

# Beyond the last frame record, libc's own frames may have none.
equal "from main to the entry point" \
	"$(total samples '.path | test("^(left|bare)_leaf;.*;main;.*;_start$")')" \
	"$(total samples '.path | test("^(left|bare)_leaf;.*;main$")')"
