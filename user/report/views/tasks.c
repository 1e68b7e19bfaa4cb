// SPDX-License-Identifier: GPL-2.0
#include "analysis/names.h"
#include "analysis/passes/tally.h"
#include "analysis/passes/work.h"
#include "report/summary.h"

enum {
	PID,
	TID,
	COMM,
	CPU_TIME,
	PERCENT,
	WAKEUPS,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[PID] = IDENTITY_COLUMN("pid", NULL, 0),
	[TID] = IDENTITY_COLUMN("tid", NULL, 0),
	[COMM] = IDENTITY_COLUMN("comm", "Its last name", 0),
	[CPU_TIME] = { "cpu_time_ns", TYPE_NS, ROLE_SUM,
		       "Time on a CPU, with the interrupts taken there" },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_SHARE, "Its share of these threads' time", 0,
		      "cpu_time_ns" },
	[WAKEUPS] = { "wakeups", TYPE_COUNT, ROLE_SUM,
		      "Idle exits caused by its timers, or by its waking others" },
};

static const struct column work_column = {
	"work", TYPE_TEXT, ROLE_MAX,
	"For a kernel worker, the work function that took most of its time"
};

static bool prepare(struct analysis *analysis, struct table *table, GError **error)
{
	if (analysis_has(analysis, TRACE_HAS_WORK_RUN))
		table_add_column(table, &work_column);
	return true;
}

static void fill(struct analysis *analysis, struct table *table)
{
	const GArray *tallies = analysis_state(analysis, &thread_pass);
	const bool has_time = view_requires(analysis, table, TRACE_HAS_SWITCH, "threads' time");
	const bool has_wakeups = view_requires(analysis, table, TRACE_HAS_IDLE,
					       "idle time and wake-ups");
	const bool lost = analysis->lost_events;
	const struct work_tally *work = analysis_state(analysis, &work_pass);
	const int work_at = table_shows(table, TID) ? table_column(table, work_column.name) : -1;

	for (guint i = 0; i < tallies->len; i++) {
		const struct thread_tally *tally = &g_array_index(tallies, struct thread_tally, i);
		const struct known_thread *known = analysis->names->threads->pdata[i];
		struct cell row[MAX_COLUMNS] = {
			[CPU_TIME] = cell_at_least(lost,
						   cell_int_if(has_time, (s64)tally->cpu_time_ns)),
			[WAKEUPS] = cell_at_least(lost,
						  cell_int_if(has_wakeups, (s64)tally->wakeups)),
		};

		if (work_at >= 0 && thread_is_kernel_worker(&known->thread))
			row[work_at] = cell_text(g_hash_table_lookup(work->by_worker, known));
		if (tally->cpu_time_ns || tally->wakeups)
			identity_add_row(analysis, table, row,
					 &(struct identity){ .thread = &known->thread });
	}
}

static const struct view tasks_view = {
	.name = "tasks",
	.help = "each thread's CPU time, and the wake-ups that it caused",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.subjects = IDENTITY_THREAD,
	.needs = TRACE_HAS_SWITCH,
	.sort_by = "cpu_time_ns",
	.grains = { { .without = "tid" } },
	.passes = { &thread_pass, &work_pass },
	.prepare = prepare,
	.fill = fill,
};
DEFINE_VIEW(tasks_view);

static const struct metric task_metrics[] = {
	{ "cpu_time_ns", NATURE_AMOUNT, "Time in threads other than the idle task", "tasks",
	  "cpu_time_ns", .noise = NOISE_CPU_TIME },
};
DEFINE_METRICS(task_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const bool known = analysis_has(analysis, TRACE_HAS_SWITCH);
	struct cell total = cell_at_least(analysis->lost_events, cell_int_if(known, 0));

	for (guint i = 0; i < own->rows->len; i++)
		cell_combine(ROLE_SUM, &total, &table_row(own, i)[CPU_TIME]);
	summary_add(summary, "cpu_time_ns", total,
		    known ? NULL : "the trace has no sched_switch events");
}

static const struct summary_part tasks_part = {
	.order = 40,
	.view = &tasks_view,
	.group_by = "comm",
	.add_metrics = add_metrics,
};
DEFINE_SUMMARY_PART(tasks_part);
