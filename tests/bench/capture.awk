# SPDX-License-Identifier: GPL-2.0
#
# Prints the table of capture.bench.sh. Fails on loss, or when the sleep workload misses a target.

function target(what, value, limit, unit) {
	printf "%s: %.2f%s, at most %s%s: %s\n", what, value, unit, limit, unit,
		value <= limit ? "met" : "MISSED"
	failed += value > limit
}

BEGIN {
	row = "%-9s %-17s %11s %7s %9s %5s %12s %13s\n"
	printf row, "workload", "tracer", "instr/cycle", "added", "records", "lost", "bytes/record",
		"finish/record"
}

{
	tracer = $2; per_cycle = $3 / cycles; finish = $4; bytes = $5; records = $6; lost = $7
	if (tracer == "untraced") {
		base = per_cycle
		base_finish = finish
	}
	added[$1, tracer] = per_cycle - base
	recorded = NF > 4
	if (recorded && (lost != "0" || records < cycles)) {
		printf "%s under %s is void: %s records, %s lost\n", $1, tracer, records, lost
		failed++
		next
	}
	size[$1, tracer] = recorded ? bytes / records : 0
	# The peers read the host's files as they finish, so their counts would include waiting.
	printf row, $1, tracer, sprintf("%.0f", per_cycle), sprintf("%.0f", per_cycle - base),
		recorded ? records : "-", recorded ? lost : "-",
		recorded ? sprintf("%.2f", bytes / records) : "-",
		tracer ~ /^pwrread/ ? sprintf("%.0f", (finish - base_finish) / records) : "-"
}

END {
	print ""
	if (("sleep", "pwrread") in size) {
		if (("sleep", "trace-cmd") in size)
			target("Added to a sleep cycle, against trace-cmd without stacks",
			       100 * added["sleep", "pwrread"] / added["sleep", "trace-cmd"], 50, "%")
		if (("sleep", "watch") in size)
			target("Added by watch, against record",
			       100 * added["sleep", "watch"] / added["sleep", "pwrread"], 100, "%")
		target("Bytes a record, when finished", size["sleep", "pwrread"], 6, "")
	}
	exit failed > 0
}
