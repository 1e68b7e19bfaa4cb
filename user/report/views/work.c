// SPDX-License-Identifier: GPL-2.0
#include "analysis/names.h"
#include "analysis/passes/work.h"
#include "base/text.h"
#include "report/formats/format.h"
#include "report/summary.h"

#define SUMMARY_ROWS 3
/* These three are shares of one CPU. */
#define SUMMARY_SHARE 0.01
#define VERDICT_SHARE 0.1
#define UNSEEN_SHARE 0.02

enum {
	FUNCTION,
	MODULE,
	QUEUED_BY,
	CONTEXT,
	SOURCE,
	QUEUED_AT,
	CPU,
	PID,
	COUNT,
	PER_SECOND,
	CPU_TIME,
	PERCENT,
	NR_COLUMNS
};

/* By its usual keys a row is a whole function. By any others, each queuer has a row of its own. */
#define WHOLE_FUNCTIONS 0
#define USUAL_KEYS "function,module,queued_by,context,source"

/* Who queues a function most often may differ between two runs, which must not part its rows. */
static const struct column columns[NR_COLUMNS] = {
	[FUNCTION] = { "function", TYPE_TEXT, ROLE_KEY, "The work function" },
	[MODULE] = { "module", TYPE_TEXT, ROLE_KEY, "Its module" },
	[QUEUED_BY] = { "queued_by", TYPE_TEXT, ROLE_KEY,
			"The function that queued it; where no stack tells, its source",
			COLUMN_UNSTABLE },
	[CONTEXT] = { "context", TYPE_TEXT, ROLE_KEY,
		      "What that ran in: timer, irq, softirq, work or thread", COLUMN_UNSTABLE },
	[SOURCE] = { "source", TYPE_TEXT, ROLE_KEY,
		     "The name of that timer, interrupt, work function or thread",
		     COLUMN_UNSTABLE },
	[QUEUED_AT] = { "queued_at", TYPE_TEXT, ROLE_KEY, "The line or offset that queued it",
			COLUMN_OPTIONAL | COLUMN_UNSTABLE },
	[CPU] = { "cpu", TYPE_ID, ROLE_KEY, "The CPU that ran it", COLUMN_OPTIONAL },
	[PID] = IDENTITY_COLUMN("pid", "The process whose thread queued it", COLUMN_OPTIONAL),
	[COUNT] = { "count", TYPE_COUNT, ROLE_SUM, "How often it started" },
	[PER_SECOND] = { "per_second", TYPE_REAL, ROLE_SUM, "The count over the duration",
			 COLUMN_PER_SECOND, .counted_in = "count" },
	[CPU_TIME] = { "cpu_time_ns", TYPE_NS, ROLE_SUM,
		       "Time on a CPU, with the interrupts taken there; not asleep or preempted" },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_SHARE, "Its share of this work's time", 0,
		      "cpu_time_ns" },
};

static const char *queued_by(const struct work *work)
{
	return work->queued_by ?: work_source(work);
}

static bool knows_time(const struct analysis *analysis)
{
	return analysis_has(analysis, TRACE_HAS_SWITCH | TRACE_HAS_WORK_RUN);
}

static void add_row(const struct analysis *analysis, struct table *table,
		    const struct work_part *part)
{
	const struct work *work = part->work;
	const bool lost = analysis->lost_events;
	struct cell row[MAX_COLUMNS] = {
		[FUNCTION] = cell_text(work->cause->object),
		[MODULE] = cell_text(work->cause->module),
		[QUEUED_BY] = cell_text(queued_by(work)),
		[CONTEXT] = cell_text(work->context),
		[SOURCE] = cell_text(work_source(work)),
		[QUEUED_AT] = cell_text(work->queued_at),
		[CPU] = cell_int(part->cpu),
		[COUNT] = cell_at_least(lost, cell_int((s64)part->count)),
		[PER_SECOND] = cell_at_least(lost, cell_per_second(analysis, (double)part->count)),
		[CPU_TIME] = cell_at_least(lost, cell_int_if(knows_time(analysis),
							     (s64)part->cpu_time_ns)),
	};

	identity_add_row(analysis, table, row, &(struct identity){ .thread = work->thread });
}

static bool takes_share(const struct analysis *analysis, u64 time_ns, double share)
{
	return knows_time(analysis) && analysis->duration_ns &&
	       (double)time_ns >= share * (double)analysis->duration_ns;
}

/* Switching to a worker and back takes time too, so only a large rest is worth a note. */
static void note_unseen(const struct analysis *analysis, GPtrArray *notes)
{
	const struct work_tally *tally = analysis_state(analysis, &work_pass);
	const u64 rest_ns = tally->workers_ns - MIN(tally->workers_in_work_ns, tally->workers_ns);
	g_autofree char *rest = text_duration((double)rest_ns);

	if (rest_ns > tally->workers_ns / 2 && takes_share(analysis, rest_ns, UNSEEN_SHARE) &&
	    !analysis->filter.by_thread && !analysis->filter.by_cause)
		note(notes,
		     "Kernel workers ran for %s outside the work items that were seen to start: between them, or in one that began earlier. '--view hotspots --group-by comm,function' shows where.",
		     rest);
}

static void add_notes(struct analysis *analysis, struct table *table)
{
	if (!analysis_has(analysis, TRACE_HAS_WORK_RUN) && !result_is_import(analysis->result)) {
		note(table->notes,
		     "Work items are not known: the pwrread or the module that made this result did not record them.");
		return;
	}
	if (!view_requires(analysis, table, TRACE_HAS_WORK_RUN, "work items"))
		return;
	view_requires(analysis, table, TRACE_HAS_SWITCH, "work items' CPU time");
	view_requires(analysis, table, TRACE_HAS_WORK_QUEUE, "who queued work");
	note_unseen(analysis, table->notes);
	if (table->rows->len)
		notes_append(table->notes, analysis->names->notes);
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct work_tally *tally = analysis_state(analysis, &work_pass);
	const bool is_whole = table->grain == WHOLE_FUNCTIONS;

	for (guint i = 0; is_whole && i < tally->functions->len; i++) {
		const struct work_function *function = &g_array_index(tally->functions,
								      struct work_function, i);

		add_row(analysis, table,
			&(struct work_part){ .work = function->main,
					     .count = function->count,
					     .cpu_time_ns = function->cpu_time_ns });
	}
	for (guint i = 0; !is_whole && i < tally->parts->len; i++)
		add_row(analysis, table, &g_array_index(tally->parts, struct work_part, i));
	add_notes(analysis, table);
}

static const struct view work_view = {
	.name = "work",
	.help = "each kernel work function's runs and CPU time, and who queued it",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.subjects = IDENTITY_THREAD,
	.needs = TRACE_HAS_WORK_RUN,
	.sort_by = "cpu_time_ns",
	.grains = { [WHOLE_FUNCTIONS] = { .with = USUAL_KEYS, .only = USUAL_KEYS } },
	.passes = { &work_pass },
	.fill = fill,
};
DEFINE_VIEW(work_view);

static const struct metric work_metrics[] = {
	{ "work_items", NATURE_AMOUNT, "Kernel work items that started", "work", "count",
	  .counts_events = true },
	{ "work_cpu_time_ns", NATURE_AMOUNT, "Their time on a CPU", "work", "cpu_time_ns" },
};
DEFINE_METRICS(work_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const bool has_time = knows_time(analysis);
	struct cell count = cell_at_least(analysis->lost_events, cell_int(0));
	struct cell time = cell_at_least(analysis->lost_events, cell_int_if(has_time, 0));

	if (!analysis_has(analysis, TRACE_HAS_WORK_RUN))
		return;
	for (guint i = 0; i < own->rows->len; i++) {
		cell_combine(ROLE_SUM, &count, &table_row(own, i)[COUNT]);
		cell_combine(ROLE_SUM, &time, &table_row(own, i)[CPU_TIME]);
	}
	summary_add(summary, "work_items", count, NULL);
	summary_add(summary, "work_cpu_time_ns", time,
		    has_time ? NULL : "the trace has no sched_switch events");
	note_unseen(analysis, summary->notes);
}

/* To be freed. */
static char *describe_queuer(const struct work *work)
{
	g_autofree char *caller = work->queued_by ? text_name(work->queued_by) : NULL;
	g_autofree char *source = work_source(work) ? text_name(work_source(work)) : NULL;

	if (!work->context)
		return g_strdup("Its queueing was not seen.");
	if (work->source == work->cause->object && !strcmp(work->context, "work"))
		return g_strdup("It queues itself.");
	if (!g_strcmp0(work->source, WORK_OWN_TIMER))
		return g_strdup_printf("It is delayed work%s%s.", caller ? ", started by " : "",
				       caller ?: "");
	if (!source)
		return g_strdup_printf("It is queued%s%s in a %s.", caller ? " by " : "",
				       caller ?: "", work->context);
	return g_strdup_printf("It is queued%s%s in the %s %s.", caller ? " by " : "", caller ?: "",
			       work->context, source);
}

/* The function with the most CPU time, if that is this share of one CPU or more; else NULL. */
static const struct work_function *busiest_from(const struct analysis *analysis, double share)
{
	const struct work_tally *tally = analysis_state(analysis, &work_pass);
	const struct work_function *first = (const void *)tally->functions->data;

	return tally->functions->len && takes_share(analysis, first->cpu_time_ns, share) ? first :
											   NULL;
}

/* To be freed. */
static char *describe_busy(const struct analysis *analysis, const struct work_function *function)
{
	const struct cause *cause = function->main->cause;
	g_autofree char *name = text_name(cause->object), *module = text_name(cause->module);
	g_autofree char *rate = text_real(cell_per_second(analysis, (double)function->count).real);
	g_autofree char *queuer = describe_queuer(function->main);

	return g_strdup_printf(
		"The work function %s [%s] takes %s%.0f%% of a CPU, in %s runs/s. %s", name, module,
		analysis->lost_events ? "at least " : "",
		100 * (double)function->cpu_time_ns / (double)analysis->duration_ns, rate, queuer);
}

static void add_findings(struct analysis *analysis, const struct table *own, GPtrArray *findings)
{
	const struct work_function *busiest = busiest_from(analysis, VERDICT_SHARE);

	if (busiest)
		g_ptr_array_add(summary_add_finding(findings, "BUSY", "work"),
				describe_busy(analysis, busiest));
}

/* The verdict comes long before the table, whose part needs the pass for both. */
static const struct summary_part busy_part = { .order = 12, .add_findings = add_findings };
DEFINE_SUMMARY_PART(busy_part);

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	if (!busiest_from(analysis, SUMMARY_SHARE))
		return;
	summary_heading(analysis, out, "Top kernel work", "work");
	format_text_rows(own, SUMMARY_ROWS, out);
}

static const struct summary_part work_part = {
	.order = 45,
	.view = &work_view,
	.add_metrics = add_metrics,
	.print = print,
};
DEFINE_SUMMARY_PART(work_part);
