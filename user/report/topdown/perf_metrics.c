// SPDX-License-Identifier: GPL-2.0
/* Every metric that an imported `perf stat` printed, as it printed it. */
#include "analysis/passes/formulas.h"
#include "model/topdown_names.h"
#include "report/formats/format.h"
#include "report/summary.h"

#define SUMMARY_ROWS 10

enum {
	METRIC,
	EVENT,
	CORE_TYPE,
	PLACE,
	VALUE,
	UNIT,
	LOWEST,
	HIGHEST,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[METRIC] = { "metric", TYPE_TEXT, ROLE_KEY, "Its name, as perf spells it" },
	[EVENT] = { "event", TYPE_TEXT, ROLE_KEY, "The event whose count it stood beside",
		    COLUMN_NOT_IN_TEXT },
	[CORE_TYPE] = { "core_type", TYPE_TEXT, ROLE_KEY, "On a hybrid CPU, the type of core",
			COLUMN_NOT_IN_TEXT },
	[PLACE] = { "place", TYPE_TEXT, ROLE_KEY, "The CPU, core, socket, thread or cgroup",
		    COLUMN_NOT_IN_TEXT },
	[VALUE] = { "value", TYPE_REAL, ROLE_MAX, "perf's figure, or the mean of its intervals" },
	[UNIT] = { "unit", TYPE_TEXT, ROLE_MAX, "Of the value, if perf gave one" },
	[LOWEST] = { "lowest", TYPE_REAL, ROLE_MAX, "The lowest figure of any interval",
		     COLUMN_NOT_IN_TEXT },
	[HIGHEST] = { "highest", TYPE_REAL, ROLE_MAX, "The highest figure of any interval",
		      COLUMN_NOT_IN_TEXT },
};

static void add_figure(struct table *table, const struct printed_figure *figure)
{
	struct cell row[NR_COLUMNS] = {
		[METRIC] = cell_text(figure->name),	    [EVENT] = cell_text(figure->event),
		[CORE_TYPE] = cell_text(figure->core_type), [PLACE] = cell_text(figure->place),
		[VALUE] = cell_real(figure->value),	    [UNIT] = cell_text(figure->unit),
	};

	if (figure->nr_intervals > 1) {
		row[LOWEST] = cell_real(figure->lowest);
		row[HIGHEST] = cell_real(figure->highest);
		note(table->notes, "Each value is the mean of its intervals, weighted by their %s.",
		     figure->cycles ? "cycles if it is a top-down metric" : "lengths");
	}
	for (u32 i = 0; i < NR_COLUMNS; i++)
		if (row[i].kind)
			table->columns[i].flags &= ~COLUMN_NOT_IN_TEXT;
	table_add(table, row);
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);

	if (!formulas->has_printed)
		note(table->notes,
		     "This result has no metrics of perf's. They come from importing the output of 'perf stat'.");
	else if (formulas->unfiltered)
		note(table->notes, "%s", formulas->unfiltered);
	else
		note(table->notes, "These figures are perf's own, as it printed them.");
	for (guint i = 0; i < formulas->printed->len; i++)
		add_figure(table, &g_array_index(formulas->printed, struct printed_figure, i));
	if (table->rows->len < formulas->printed->len)
		note(table->notes,
		     "perf's figures cannot be added up, so a row that merges several has the largest.");
}

static const struct view perf_metrics_view = {
	.name = "perf-metrics",
	.help = "the metrics that an imported perf stat printed",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.passes = { &formulas_pass },
	.fill = fill,
};
DEFINE_VIEW(perf_metrics_view);

/* NULL unless perf printed just one figure for instructions per cycle. */
static const struct printed_figure *sole_ipc(const GArray *figures)
{
	static const char *const names[] = { "insn per cycle", "insn_per_cycle", "IPC",
					     "tma_info_thread_ipc", NULL };
	const struct printed_figure *ipc = NULL;

	for (guint i = 0; i < figures->len; i++) {
		const struct printed_figure *figure = &g_array_index(figures, struct printed_figure,
								     i);

		if (!g_strv_contains(names, figure->name))
			continue;
		if (ipc || figure->nr_intervals > 1 || figure->core_type || figure->value <= 0)
			return NULL;
		ipc = figure;
	}
	return ipc;
}

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);
	const struct printed_figure *ipc = sole_ipc(formulas->printed);
	struct cell *row = (struct cell *)summary_row(summary, "cpi");

	if (ipc && row && !row[SUMMARY_VALUE].kind) {
		row[SUMMARY_VALUE] = cell_real(1 / ipc->value);
		row[SUMMARY_NOTE] =
			cell_text("from the rounded instructions per cycle that perf printed");
	}
}

/* Counts, and the top-down metrics, have sections of their own. */
static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);
	bool has_others = false;

	for (guint i = 0; i < own->rows->len; i++)
		has_others |= !topdown_metric_named(table_row(own, i)[METRIC].text);
	if (!has_others || formulas->counts->len)
		return;
	summary_heading(analysis, out, "Printed by perf", perf_metrics_view.name);
	format_text_rows(own, SUMMARY_ROWS, out);
}

static const struct summary_part perf_metrics_part = {
	.order = 67,
	.view = &perf_metrics_view,
	.add_metrics = add_metrics,
	.print = print,
};
DEFINE_SUMMARY_PART(perf_metrics_part);
