# SPDX-License-Identifier: GPL-2.0
#
# Prints the table of capture.bench.sh. Fails on loss, or when a target is missed.

function target(what, value, limit, unit) {
	printf "%s: %.2f%s, at most %.4g%s: %s\n", what, value, unit, limit, unit,
		value <= limit ? "met" : "MISSED"
	failed += value > limit
}

function compare(workload, ours, theirs, limit) {
	if ((workload, ours) in size && (workload, theirs) in size)
		target(workload ": added by " ours ", against " theirs,
		       100 * added[workload, ours] / added[workload, theirs], limit, "%")
}

BEGIN {
	row = "%-9s %-17s %11s %7s %9s %5s %12s %13s\n"
	printf row, "workload", "tracer", "instr/cycle", "added", "records", "lost", "bytes/record",
		"finish/record"
}

{
	tracer = $2; cycles = $3; per_cycle = $4 / cycles; finish = $5; bytes = $6; records = $7
	lost = $8
	if (tracer == "untraced") {
		base = per_cycle
		base_finish = finish
		workloads[++nr_workloads] = $1
	}
	added[$1, tracer] = per_cycle - base
	recorded = NF > 5
	if (recorded && (lost != "0" || records < cycles)) {
		printf "%s under %s is void: %s records, %s lost\n", $1, tracer, records, lost
		failed++
		next
	}
	if (recorded && tracer !~ /^pwrread/ && (!($1 in cheapest) || per_cycle - base < added[$1, cheapest[$1]]))
		cheapest[$1] = tracer
	if (tracer == "idle")
		idle_percent[$1] = 100 * (per_cycle - base) / base
	size[$1, tracer] = recorded ? bytes / records : 0
	# The peers read the host's files as they finish, so their counts would include waiting.
	printf row, $1, tracer, sprintf("%.0f", per_cycle), sprintf("%.0f", per_cycle - base),
		recorded ? records : "-", recorded ? lost : "-",
		recorded && tracer != "bpftrace" ? sprintf("%.2f", bytes / records) : "-",
		tracer ~ /^pwrread/ ? sprintf("%.0f", (finish - base_finish) / records) : "-"
}

END {
	print ""
	compare("sleep", "pwrread", "trace-cmd", 100 / 4)
	compare("sleep", "pwrread", "trace-cmd-stacks", 100 / 7)
	compare("sleep", "watch", "pwrread", 100)
	if (("sleep", "remember") in size)
		target("sleep: instructions added by remember=1", added["sleep", "remember"], 250, "")
	if (("sleep", "pwrread") in size)
		target("sleep: bytes a record, when finished", size["sleep", "pwrread"], 6, "")
	for (i = 1; i <= nr_workloads; i++) {
		compare(workloads[i], "pwrread", cheapest[workloads[i]], 100)
		# Two untraced runs differ by up to this: the tick falls elsewhere, and memory lies otherwise.
		if (workloads[i] in idle_percent)
			target(workloads[i] ": added by the idle module", idle_percent[workloads[i]], 0.5, "%")
	}
	exit failed > 0
}
