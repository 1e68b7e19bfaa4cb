# shellcheck shell=bash
# SPDX-License-Identifier: GPL-2.0
#
# Input past each stated limit, for the test that it is refused and the benchmark of how quickly.

# repeated TEXT BYTES
repeated() {
	head -c "$2" < <(yes "$1" | tr -d '\n')
}

# Standard input, and then 10 GB of short lines, gzipped.
bomb() {
	gzip
	head -c 10000000 < <(yes) | gzip >member
	for _ in {1..1000}; do echo member; done | xargs cat
}

# each_oversized BYTES FUNCTION: makes the inputs in this directory, the large ones of that size, and
# calls FUNCTION NAME MESSAGE COMMAND... for each.
each_oversized() {
	local size=$1 check=$2 import=(pwrread import -o refused.pwr)

	echo 'a-1 [000] 1.0: cpu_idle: state=0 cpu_id=0' >trace
	pwrread import trace -o trace.pwr
	printf '%s\n' " Performance counter stats for 'x':" ' 1000      cycles' >counts
	repeated 0123456789 "$size" >large

	$check line 'longer than the limit of 256 KiB' "${import[@]}" large
	sed 's/000/99999999999/' trace | cat - large >cpu
	$check cpu-number 'past the limit of 8191' "${import[@]}" cpu
	bomb <trace >trace.gz
	$check inflated-trace 'limit of 200 times its size' "${import[@]}" trace.gz
	bomb <<<'<html>' >page.gz
	$check inflated-page 'limit of 200 times its size' "${import[@]}" page.gz
	bomb <counts >counts.gz
	$check inflated-counts 'limit of 200 times its size' "${import[@]}" counts.gz
	gzip <trace.gz | gzip | gzip | gzip >nested
	$check nested-gzip 'limit of 4 times over' "${import[@]}" nested
	{ cat trace && repeated 0123456789 20000000; } | zstd -1 >trace.zst
	$check inflated-zstd 'limit of 200 times its size' "${import[@]}" trace.zst
	repeated 0123456789 20000000 | zip -q trace.zip -
	$check inflated-zip 'limit of 200 times its size' "${import[@]}" trace.zip
	seq -f ' 1000      event_%.0f' 100000 | cat counts - >events
	$check counted-events 'over 2048 events' "${import[@]}" events

	$check formula-file 'may have 256 KiB' "${import[@]}" counts --cpu-model ./large
	printf '[metric a]\nformula = %s\n' "$(repeated '(' 200000)" >deep.ini
	$check nested-formula 'may have 2000 characters' "${import[@]}" counts --cpu-model deep.ini
	{ echo '[terms]' && seq -f 'a%.0f = 1' 10000; } >names.ini
	$check formula-names 'may define 512 names' "${import[@]}" counts --cpu-model names.ini
	for i in {1..20}; do
		printf '[metric m%d]\nformula = 1\nparent = m%d\n' "$i" $((i - 1))
		printf '[model]\nextends = %d.ini\n' $((i + 1)) >"$i.ini"
	done | sed '3d' >tree.ini
	$check nested-metrics 'over 16 deep' "${import[@]}" counts --cpu-model tree.ini
	$check nested-files 'at most 8 files' "${import[@]}" counts --cpu-model 1.ini
	$check power-model 'at most 64K' pwrread report trace.pwr --view energy --power-model large
}
