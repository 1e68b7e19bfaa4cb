# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Every command, option and view that the manual or the help mentions exists, and every one
# that the help lists is in the manual and is used by a test. The manual's links and its
# steps for adding a view work.

save_help() {
	mkdir help
	pwrread help >help/plain
	sed -n '/^Commands/,/^$/s/^  \([a-z][^ ]*\).*/\1/p' help/plain | while read -r command; do
		pwrread help "$command" >"help/$command"
	done
}

mistakes_in() {
	awk -f "$ROOT/tests/cli/docs.awk" help/* "$@"
}

# Prints "command NAME", "option NAME" or "view NAME" for all that the help lists.
list_features() {
	sed -n -e '/^Commands/,/^$/s/^  \([a-z][^ ]*\).*/command \1/p' \
		-e '/^Options/,/^$/s/^  \(-.,\|   \) \(--[a-z0-9-]*\).*/option \2/p' \
		-e '/^Views/,/^$/s/^  \([a-z][^ ]*\).*/view \1/p' help/* | sort -u
}

# undocumented PAGE...
undocumented() {
	local kind name
	local -A before=([command]='pwrread ' [option]='[` ]' [view]='(`|--view )')

	list_features | while read -r kind name; do
		grep -Eq -- "${before[$kind]}$name([^a-z0-9_-]|$)" "$@" ||
			{ [ "$kind" = view ] && grep -Eq "^#+ (.* )?$name(,| |$)" "$@"; } || echo "$kind $name"
	done
}

# untested TEST...: a comment or a refusal is no use. A view is used through one of the helpers.
untested() {
	local kind name
	local -A before=([command]='pwrread ' [option]='[ "`]'
		[view]='(--view[ =]|view [^ ]+ |expect_rows |machine_view\(")')

	sed -e ':more' -e '/\\$/{N; s/\\\n//; b more}' "$@" |
		grep -Ev '^\s*(#|//|/?\* )|expect_error|refused' >uses
	list_features | while read -r kind name; do
		grep -Eq -- "${before[$kind]}$name([^a-z0-9_-]|$)" uses || echo "$kind $name"
	done
}

test_everything_that_the_help_lists_is_in_the_manual() {
	save_help
	expect_eq "$(undocumented "$ROOT"/README.md "$ROOT"/docs/*/*.md)" '' 'what the manual lacks'
}

# Only the suites of `make test` count.
test_everything_that_the_help_lists_is_used_by_a_test() {
	save_help
	mapfile -t tests < <(find "$ROOT"/tests/{cli,guest/cases,unit,web} -name node_modules -prune -o \
		\( -name '*.sh' -o -name '*.c' -o -name '*.test.js' \) ! -name docs.test.sh -print)
	expect_eq "$(untested "${tests[@]}")" '' 'what no test uses'
}

test_omissions_are_found() {
	save_help
	cat >page.md <<-'END'
		`pwrread doctor`, `--frame-budget` and `idle`; but watch the timers.
	END
	cat >script.sh <<-'END'
		pwrread doctor && view a.pwr idle --frame-budget 1ms
		# pwrread watch --frame x
		expect_error 'no such' \
			pwrread report --view timers
	END
	for missing in "$(undocumented page.md)" "$(untested script.sh)"; do
		expect_eq "$(list_features | grep -vxF "$missing" | xargs)" \
			'command doctor option --frame-budget view idle'
		expect_eq "$(grep -cxE 'command watch|option --frame|view timers' <<<"$missing")" 3
	done
}

test_the_manual_and_the_examples_name_only_what_exists() {
	save_help
	shopt -s nullglob
	mistakes_in "$ROOT"/README*.md "$ROOT"/docs/*/*.md >mistakes
	for file in help/*; do
		{ echo '```' && sed -n '/^Examples/,/^$/p' "$file"; } >examples.md
		mistakes_in examples.md >>mistakes
	done
	expect_no_match mistakes .
}

test_mistakes_are_found() {
	save_help
	cat >page.md <<-'END'
		Run `pwrread reprot`, or `pwrread report --view timers | jq --slurp`. pwrread then says so.
		There is `--colour`, and `--sysroot DIR`; `pwrread -d 1 -- ls --all` and `ls --all` are fine.
		```sh
		sudo build/pwrread doctor --buffer 1M  # not --this
		pwrread report a.pwr \
		    --view=wakups
		```
	END
	expect_eq "$(mistakes_in page.md)" "$(printf 'page.md:%s\n' \
		'1: no command reprot' '2: no option --colour' '4: no option --buffer in doctor' \
		'6: no view wakups')"
}

# broken_links PAGE...: prints each link to a file or a heading that does not exist.
broken_links() {
	local page link file

	for page; do
		{ grep -oP '\]\(\K[^):]+(?=\))' "$page" || true; } | while read -r link; do
			file=$page
			[[ $link == '#'* ]] || file=$(dirname "$page")/${link%#*}
			[ -f "$file" ] && { [[ $link != *'#'* ]] || has_heading "$file" "${link#*#}"; } ||
				echo "$page: $link"
		done
	done
}

# has_heading PAGE ANCHOR
has_heading() {
	sed -n '/^##* /{s/^#* //; s/[^[:alnum:] _-]//g; s/ /-/g; s/.*/\L&/p}' "$1" | grep -xF -- "$2" >/dev/null
}

test_every_link_leads_somewhere() {
	expect_eq "$(broken_links "$ROOT"/README.md "$ROOT"/docs/*/*.md)" '' 'broken links'

	printf '%s\n' "## The ring's model" '[a](#the-rings-model) [b](page.md#ring) [c](gone.md)' >page.md
	expect_eq "$(broken_links page.md | xargs)" 'page.md: page.md#ring page.md: gone.md'
}

# code_blocks LANGUAGE FILE
code_blocks() {
	sed -n "/^\`\`\`$1\$/,/^\`\`\`\$/{/^\`\`\`/!p}" "$2"
}

# The objects are copied last, so that make finds them up to date and compiles only what is new.
copy_built_checkout() {
	cp -r "$ROOT"/{Makefile,include,scripts,user} .
	mkdir tests
	cp -r "$ROOT"/tests/{tools,runtimes} tests
	find "$ROOT/tests/unit" -maxdepth 1 \( -name '*.mk' -o -name 'machine.*' -o -name 'everything.*' \) \
		-exec install -D -m 644 -t tests/unit {} +
	in_copy make -s build/compile.flags
	cp -r "$BUILD/gen" build
	(cd "$BUILD" && find obj -name '*.o' -exec cp --parents -t "$OLDPWD/build" {} +)
}

in_copy() {
	env -u BUILD -u MAKEFLAGS -u MAKELEVEL "$@"
}

# Prints the JSON inside a page. gzip inflates a zlib stream, and then misses its own trailer.
page_data() {
	{
		printf '\37\213\10\0\0\0\0\0\0\0'
		sed -n 's|^<script id="data"[^>]*>\(.*\)</script>$|\1|p' "$1" | base64 -d | tail -c +3
	} | { gzip -d 2>/dev/null || true; }
}

# In the invented result, CPU 0 wakes 2,000 times from 1 s on, and CPU 1 every 50 ms or sooner.
test_the_steps_for_adding_a_view_give_it_in_every_format() {
	local rows='[{cpu: 0, sleeps: 2000, longest_ns: 1e9}, {cpu: 1, sleeps: 80, longest_ns: 5e7}]'

	sed -n '/^## A view$/,/^## /p' "$ROOT/docs/internals/extending.md" >steps.md
	copy_built_checkout
	code_blocks c steps.md >"$(grep -oP 'Save this as .\K[a-z_/]+\.c' steps.md)"
	code_blocks sh steps.md >steps.sh
	in_copy bash -e steps.sh

	code_blocks text steps.md | diff - sleeps.txt
	expect_json sleeps.json ".rows == $rows"
	expect_eq "$(tr -d '\r' <sleeps.csv | xargs)" 'cpu,sleeps,longest_ns 0,2000,1000000000 1,80,50000000'
	page_data sleeps.html >page.json
	# shellcheck disable=SC2016 # These are jq's variables.
	expect_json page.json '.strings as $strings | walk(if type == "string" and test("^[0-9]+$")
		then $strings[tonumber] else . end) | .start.view as $shown | .results[0].views[] |
		select(.name == "longest-sleeps" and .name == $shown) |
		.tables[0].rows == [[0, 2000, 1e9], [1, 80, 5e7]]'
	build/pwrread report --help >help
	expect_match help '^  longest-sleeps '
	build/pwrread diff example.pwr example.pwr --view longest-sleeps --format json >diff.json
	expect_json diff.json '.rows | any(.measure == "sleeps" and .base == 2000 and .delta == 0)'
}
