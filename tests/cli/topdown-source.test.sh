# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# The shipped models against their source, the pmu-events of Debian's newest linux-source.

export XDG_CONFIG_HOME=$PWD/config

need_source() {
	SOURCE=$("$ROOT/scripts/formulas/fetch.sh") || skip 'linux-source cannot be downloaded'
}

test_every_model_agrees_with_perfs_own_expressions() {
	need_source
	python3 "$ROOT/tests/cli/topdown-source.py" "$SOURCE" "$ROOT/user/model/formulas"
}

test_the_shipped_files_are_what_the_script_derives() {
	need_source
	grep -q "from Linux $(cat "$SOURCE/version")," "$ROOT/user/model/formulas/amd/zen4.ini" ||
		skip 'the files come from another Linux; make formulas brings them up to date'
	cp -r "$ROOT/user/model/formulas" .
	"$ROOT/scripts/formulas/derive.py" "$SOURCE" formulas
	diff -r formulas "$ROOT/user/model/formulas"
}
