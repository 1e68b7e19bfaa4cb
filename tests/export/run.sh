#!/bin/bash
# SPDX-License-Identifier: GPL-2.0
#
# Reads the exports back with other people's readers. Usage: run.sh DIRECTORY
set -euo pipefail

HERE=$(realpath "$(dirname "$0")")
# shellcheck source=tests/assert.sh
. "$HERE/../assert.sh"
FLAMEGRAPH=${FLAMEGRAPH:-/usr/share/perl5/Devel/NYTProf/flamegraph.pl}

mkdir -p "$1"
cd "$1"
[ -d node_modules ] ||
	npm install --prefix . --no-audit --no-fund --ignore-scripts @paulirish/trace_engine@0.0.65
cp "$HERE/read-trace.mjs" .
invent-app app >pwrtrace.pwr

pwrread export --format trace-json -o trace.json
node read-trace.mjs trace.json | tee tracks
expect_match tracks '^Idle states / CPU 0 idle state: 11 x C6, 980000 us$'
expect_match tracks '^Wake-up causes / CPU 0 wake-ups: 10 x foo_poll,'
expect_match tracks '^Threads / CPU 0 threads: 10 x app, 20000 us$'
expect_match tracks '^app / app: 10 x app, 20000 us$'

for stacks in samples wakeups; do
	pwrread export --format folded --stacks $stacks | perl "$FLAMEGRAPH" >$stacks.svg
done
grep -ho '<title>[^<]*' samples.svg wakeups.svg | cut -d '>' -f 2 | tee boxes
expect_match boxes '^copy_page.* \(10 samples, 100'
expect_match boxes '^foo_open.* \(10 samples, 100'
echo 'Both formats were read back.'
