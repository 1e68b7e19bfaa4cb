// SPDX-License-Identifier: GPL-2.0
#include "analysis/blame.h"
#include "analysis/profile.h"
#include "report/format.h"
#include "report/summary.h"

#define SUMMARY_ROWS 5

enum {
	FUNCTION,
	MODULE,
	PID,
	TID,
	COMM,
	CPU,
	SAMPLES,
	PERCENT,
	CPI,
	FIRST_COUNTER
};

static const struct column columns[FIRST_COUNTER] = {
	[FUNCTION] = { "function", TYPE_TEXT, ROLE_KEY, "The function that was running" },
	[MODULE] = { "module", TYPE_TEXT, ROLE_KEY, "Its module or binary" },
	[PID] = { "pid", TYPE_ID, ROLE_KEY, "The process", COLUMN_OPTIONAL | COLUMN_UNSTABLE },
	[TID] = { "tid", TYPE_ID, ROLE_KEY, "The thread", COLUMN_OPTIONAL | COLUMN_UNSTABLE },
	[COMM] = { "comm", TYPE_TEXT, ROLE_KEY, "The thread's name", COLUMN_OPTIONAL },
	[CPU] = { "cpu", TYPE_ID, ROLE_KEY, "The CPU", COLUMN_OPTIONAL },
	[SAMPLES] = { "samples", TYPE_COUNT, ROLE_SUM, "Samples that fell here" },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_SHARE, "Its share of these samples", 0,
		      "samples" },
	[CPI] = { "cpi", TYPE_REAL, ROLE_RATIO, "Cycles per instruction, from events",
		  COLUMN_NOT_IN_TEXT },
};

static bool prepare(struct analysis *analysis, struct table *table, GError **error)
{
	const struct trace_header *header = &analysis->result->header;

	for (u32 i = 0; i < header->nr_counters; i++)
		if (header->counters[i].source != SAMPLE_TICK)
			table_add_column(table,
					 &(struct column){
						 header->counters[i].name, TYPE_COUNT, ROLE_SUM,
						 "Events: what the counter advanced by" });
	return true;
}

static void add_entry(const struct analysis *analysis, struct table *table,
		      const struct profile_entry *entry)
{
	const struct trace_header *header = &analysis->result->header;
	const bool lost = analysis->lost_samples;
	u32 column = FIRST_COUNTER;
	u64 samples = 0;
	struct cell row[MAX_COLUMNS] = {
		[FUNCTION] = cell_text(entry->location->function),
		[MODULE] = cell_text(entry->location->module),
		[PID] = cell_int(entry->thread->pid),
		[TID] = cell_int(entry->thread->tid),
		[COMM] = cell_text(entry->thread->comm),
		[CPU] = cell_int(entry->cpu),
	};

	for (u32 i = 0; i < header->nr_counters; i++) {
		samples += entry->samples[i];
		if (header->counters[i].source != SAMPLE_TICK)
			row[column++] = cell_at_least(lost, cell_int((s64)entry->events[i]));
	}
	row[SAMPLES] = cell_at_least(lost, cell_int((s64)samples));
	table_add(table, row);
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct profile *profile = analysis_state(analysis, &profile_pass);
	const struct trace_header *header = &analysis->result->header;
	struct profile_entry *entry;
	GHashTableIter iter;

	if (!header->nr_counters)
		note(table->notes, "This result has no samples, so it has no hotspots.");
	else if (header->counters[0].source == SAMPLE_TICK)
		note(table->notes,
		     "There is no PMU, so hotspots are sampled from the tick. They are biased: work that starts and ends between two ticks is missed.");
	g_hash_table_iter_init(&iter, profile->entries);
	while (g_hash_table_iter_next(&iter, (void **)&entry, NULL)) {
		add_entry(analysis, table, entry);
		note_unnamed(table->notes, entry->location);
	}
}

static const struct view hotspots_view = {
	.name = "hotspots",
	.help = "the functions in which the CPUs spent their time",
	.columns = columns,
	.nr_columns = FIRST_COUNTER,
	.sort_by = "samples",
	.passes = { &profile_pass },
	.prepare = prepare,
	.fill = fill,
};
DEFINE_VIEW(hotspots_view);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	summary_add(summary, "cpi", (struct cell){ 0 },
		    "cycles and instructions were not both sampled");
	if (own->rows->len)
		notes_append(summary->notes, own->notes);
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	if (!own->rows->len)
		return;
	summary_heading(analysis, out, "Top hotspots", "hotspots");
	format_text_rows(own, SUMMARY_ROWS, out);
}

static const struct summary_part hotspots_part = {
	.order = 60,
	.view = &hotspots_view,
	.add_metrics = add_metrics,
	.print = print,
};
DEFINE_SUMMARY_PART(hotspots_part);
