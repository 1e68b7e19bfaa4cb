# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Every command, option and view that the manual or the help mentions exists.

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

test_the_manual_and_the_examples_name_only_what_exists() {
	save_help
	shopt -s nullglob
	mistakes_in "$ROOT"/README*.md "$ROOT"/docs/*.md >mistakes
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
