// SPDX-License-Identifier: GPL-2.0
#include "analysis/tally.h"
#include "report/view.h"

enum {
	BUSY,
	TIME,
	PERCENT,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[BUSY] = { "busy_cpus", TYPE_ID, ROLE_KEY, "How many CPUs were running a thread at once" },
	[TIME] = { "time_ns", TYPE_NS, ROLE_SUM, "For how long" },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_SHARE, "Its share of the duration", 0,
		      "time_ns" },
};

static void fill(struct analysis *analysis, struct table *table)
{
	const struct utilization *utilization = analysis_state(analysis, &utilization_pass);
	const struct trace_header *header = &analysis->result->header;
	u32 cpus = 0;

	if (!view_requires(analysis, table, TRACE_HAS_SWITCH, "CPUs that run a thread")) {
		if (!analysis_has(analysis, TRACE_HAS_IDLE))
			return;
		note(table->notes, "A CPU counts as busy here whenever it is not idle.");
	}
	if (analysis->lost_events || !header->reader_pid)
		note(table->notes,
		     "A CPU whose state is not known counts as not busy, so busy_cpus is a lower bound.");
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		cpus += analysis_covers_cpu(analysis, cpu);
	for (u32 busy = 0; busy <= header->nr_cpus; busy++)
		if (busy <= cpus || utilization->time_ns[busy])
			table_add(table, (struct cell[NR_COLUMNS]){
						 [BUSY] = cell_int(busy),
						 [TIME] = cell_int((s64)utilization->time_ns[busy]),
					 });
}

static const struct view utilization_view = {
	.name = "utilization",
	.help = "time by the number of busy CPUs",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.passes = { &utilization_pass },
	.fill = fill,
};
DEFINE_VIEW(utilization_view);
