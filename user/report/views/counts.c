// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/passes/formulas.h"
#include "model/cpi.h"
#include "report/formats/format.h"
#include "report/sample_columns.h"
#include "report/summary.h"

#define SUMMARY_ROWS 8

enum {
	EVENT,
	COPY,
	CPU,
	COUNT,
	UNIT,
	PER_SECOND,
	RUNNING,
	NOTE,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[EVENT] = { "event", TYPE_TEXT, ROLE_KEY, "The event, as it was spelt", COLUMN_INSTRUMENT },
	[COPY] = { "copy", TYPE_ID, ROLE_KEY, "From 1, for an event counted in several groups" },
	[CPU] = { "cpu", TYPE_ID, ROLE_KEY, "The CPU that counted it", COLUMN_OPTIONAL },
	[COUNT] = { "count", TYPE_REAL, ROLE_SUM, "Events, scaled up if the counter was shared" },
	[UNIT] = { "unit", TYPE_TEXT, ROLE_MAX, "Of the count, unless that is of plain events" },
	[PER_SECOND] = { "per_second", TYPE_REAL, ROLE_SUM, "The count over the duration",
			 COLUMN_PER_SECOND },
	[RUNNING] = { "running_percent", TYPE_PERCENT, ROLE_RATIO,
		      "The share of the time in which it had a counter" },
	[NOTE] = { "note", TYPE_TEXT, ROLE_MAX, "Why there is no count, or that it is scaled" },
};

static const char *remark(const struct event_count *count)
{
	if (count->state == COUNT_COUNTED)
		return count_share(count) < 1 ? "scaled" : NULL;
	return count->state == COUNT_NOT_COUNTED ? "not counted" : "not supported";
}

static void add_count(const struct analysis *analysis, struct table *table,
		      const struct event_count *count, u32 copy)
{
	const bool is_whole = !count->unit && count->value < 9e18;
	struct cell row[NR_COLUMNS] = {
		[EVENT] = cell_text(count->name),
		[COPY] = cell_int(copy),
		[CPU] = cell_int_if(count->cpu != NO_CPU, count->cpu),
		[UNIT] = cell_text(count->unit),
		[NOTE] = cell_text(remark(count)),
	};

	if (count->state == COUNT_COUNTED) {
		row[COUNT] = cell_at_least(count->is_partial,
					   is_whole ? cell_int(llround(count->value)) :
						      cell_real(count->value));
		row[PER_SECOND] = cell_at_least(count->is_partial,
						cell_per_second(analysis, count->value));
		row[RUNNING] = cell_ratio(100 * count_share(count), 1);
		if (count_share(count) < 1)
			note(table->notes,
			     "Events took turns on the counters. A scaled count is an estimate, from the share of the time in which its event ran.");
	}
	table_add(table, row);
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);
	const bool by_cpu = (table_shows(table, CPU) || table->derived.value) &&
			    !formulas->unfiltered;
	const GArray *counts = by_cpu ? formulas->counts : formulas->totals;
	g_autoptr(GHashTable) last_copy = g_hash_table_new(NULL, NULL);
	u32 copies[MAX_COUNTED_EVENTS] = { 0 };

	if (formulas->unfiltered)
		note(table->notes, "%s", formulas->unfiltered);
	if (!formulas->counts->len)
		note(table->notes,
		     "This result has no counted events. Record with --count or --topdown, or import the output of 'perf stat'.");
	for (guint i = 0; i < formulas->totals->len; i++) {
		const struct event_count *total = &g_array_index(formulas->totals,
								 struct event_count, i);

		copies[total->index] =
			GPOINTER_TO_UINT(g_hash_table_lookup(last_copy, total->name)) + 1;
		g_hash_table_insert(last_copy, (void *)total->name,
				    GUINT_TO_POINTER(copies[total->index]));
	}
	if (g_hash_table_size(last_copy) == formulas->totals->len)
		table->columns[COPY].flags |= COLUMN_NOT_IN_TEXT;
	else if (!table_shows(table, COPY))
		note(table->notes,
		     "An event that was counted in several groups shows only its first copy: copies must not be added.");
	for (guint i = 0; i < counts->len; i++) {
		const struct event_count *count = &g_array_index(counts, struct event_count, i);

		if ((copies[count->index] == 1 || table_shows(table, COPY)) &&
		    (!by_cpu || filter_cpu(&analysis->filter, count->cpu)))
			add_count(analysis, table, count, copies[count->index]);
	}
}

static const struct view counts_view = {
	.name = "counts",
	.help = "the events that were counted, live or by perf stat",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.grains = { { .without = "cpu,core_type,copy" },
		    { .without = "cpu,core_type" },
		    { .without = "copy" } },
	.passes = { &formulas_pass },
	.fill = fill,
};
DEFINE_VIEW(counts_view);

/* NAN if there is none. Sets basis to what it rests on. */
static double counted_cpi(const struct analysis *analysis, GString *basis)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);
	const bool whole_cpus = formulas->constants[CONSTANT_SYSTEM_WIDE] > 0 ||
				analysis->result->header.nr_cpus;

	g_string_assign(basis, "from counted cycles and instructions");
	return cpi_of_counts(formulas->totals, whole_cpus, basis);
}

/* Counted events replace the samples' CPI, and are exact. */
static const char *why_cpi_unsure(const struct analysis *analysis)
{
	const struct profile *profile = analysis_state(analysis, &profile_pass);
	g_autoptr(GString) basis = g_string_new(NULL);

	if (profile->cycles < 0 || !isnan(counted_cpi(analysis, basis)))
		return NULL;
	return why_sampled_cpi_unsure(profile);
}

static const struct metric count_metrics[] = {
	{ "cpi", NATURE_LEVEL, "Cycles per instruction", "hotspots", "cpi",
	  .why_unsure = why_cpi_unsure },
};
DEFINE_METRICS(count_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);
	g_autoptr(GString) basis = g_string_new(NULL);
	const double cpi = counted_cpi(analysis, basis);

	if (formulas->counts->len)
		notes_append(summary->notes, own->notes);
	if (isnan(cpi))
		return;
	summary_add(summary, "cpi", (struct cell){ 0 }, NULL);
	/* Counts are exact, so they replace whatever samples gave. */
	for (guint i = 0; i < summary->rows->len; i++) {
		struct cell *row = summary->rows->pdata[i];

		if (!strcmp(row[SUMMARY_METRIC].text, "cpi")) {
			row[SUMMARY_VALUE] = cell_real(cpi);
			row[SUMMARY_NOTE] = cell_text(basis->str);
		}
	}
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	g_autoptr(GString) basis = g_string_new(NULL);
	const double cpi = counted_cpi(analysis, basis);

	if (!own->rows->len)
		return;
	summary_heading(analysis, out, "Counted events", "counts");
	format_text_rows(own, SUMMARY_ROWS, out);
	if (!isnan(cpi))
		format_paragraph(out, "", "CPI %.3f, %s.", cpi, basis->str);
}

static const struct summary_part counts_part = {
	.order = 66,
	.view = &counts_view,
	.add_metrics = add_metrics,
	.print = print,
};
DEFINE_SUMMARY_PART(counts_part);
