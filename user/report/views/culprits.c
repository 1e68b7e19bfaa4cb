// SPDX-License-Identifier: GPL-2.0
#include "analysis/names.h"
#include "base/text.h"
#include "report/culprit_text.h"
#include "report/formats/format.h"
#include "report/summary.h"

#define SUMMARY_ROWS 5
#define NOTED_CULPRITS 5
#define NOTED_SHARE 0.05

/* By its usual keys a row is a whole culprit. By fewer, each part goes to the row of its own. */
#define WHOLE_CULPRITS 0
#define USUAL_KEYS "unit,container,process,command,pid,thread,object,module,instance,code,code_at"

enum {
	UNIT,
	CONTAINER,
	PROCESS,
	COMMAND,
	PID,
	THREAD,
	OBJECT,
	MODULE,
	INSTANCE,
	CODE,
	CODE_AT,
	REASON,
	WAKEUPS,
	PER_SECOND,
	PERCENT,
	DOWNSTREAM,
	TICKS,
	AVOIDABLE,
	JOULES,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[UNIT] = IDENTITY_COLUMN("unit", NULL, 0),
	[CONTAINER] = IDENTITY_COLUMN("container", NULL, COLUMN_UNSTABLE | COLUMN_NOT_IN_TEXT),
	[PROCESS] = IDENTITY_COLUMN("process", NULL, 0),
	[COMMAND] = IDENTITY_COLUMN("command", NULL, 0),
	[PID] = IDENTITY_COLUMN("pid", NULL, 0),
	[THREAD] = { "thread", TYPE_TEXT, ROLE_KEY,
		     "The thread, only if its process is not known" },
	[OBJECT] = { "object", TYPE_TEXT, ROLE_KEY,
		     "The callback or interrupt; for a process, the call of its largest part" },
	[MODULE] = { "module", TYPE_TEXT, ROLE_KEY, "The module or binary that has the code" },
	[INSTANCE] = { "instance", TYPE_TEXT, ROLE_KEY,
		       "The device, socket, variable or CPU that a kernel timer belongs to" },
	[CODE] = { "code", TYPE_TEXT, ROLE_KEY,
		   "The program's own function behind its largest part", COLUMN_FROM_ARMING },
	[CODE_AT] = { "code_at", TYPE_TEXT, ROLE_KEY, "That function's file and line",
		      COLUMN_UNSTABLE },
	[REASON] = { "reason", TYPE_TEXT, ROLE_KEY, "What kind of event begins its chains",
		     COLUMN_OPTIONAL },
	[WAKEUPS] = { "wakeups", TYPE_COUNT, ROLE_SUM,
		      "Idle exits in its chains, with the downstream ones and the tick's" },
	[PER_SECOND] = { "per_second", TYPE_REAL, ROLE_SUM,
			 "The wake-ups over the duration, less an import's gaps", COLUMN_PER_SECOND,
			 .counted_in = "wakeups" },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_SHARE, "Its share of these wake-ups", 0,
		      "wakeups" },
	[DOWNSTREAM] = { "downstream_wakeups", TYPE_COUNT, ROLE_SUM,
			 "Those for the threads that it wakes, and the timers that follow on" },
	[TICKS] = { "tick_wakeups", TYPE_COUNT, ROLE_SUM,
		    "Those by the tick, which it keeps running", COLUMN_NOT_IN_TEXT },
	[AVOIDABLE] = { "avoidable", TYPE_COUNT, ROLE_SUM,
			"The wake-ups that removing it would save, downstream and tick too" },
	[JOULES] = { "joules", TYPE_REAL, ROLE_SUM,
		     "The modelled energy of its own work and of its chains" },
};

/* names gives the row's keys, and cost its measures. */
static void add_row(const struct analysis *analysis, struct table *table,
		    const struct culprit *culprit, const struct culprit_part *names,
		    const struct cost *cost)
{
	const bool lost = analysis->lost_events;
	const struct cause *cause = names->cause;
	struct cell row[MAX_COLUMNS] = {
		[THREAD] = cell_text(culprit->thread ? culprit->thread->comm : NULL),
		[CODE] = cell_text(cause->code_at ? cause->object : names->code.code),
		[CODE_AT] = cell_text(cause->code_at ?: names->code.code_at),
		[REASON] = cell_text(reason_names[cause->reason]),
		[WAKEUPS] = cell_at_least(lost, cell_int((s64)cost->wakeups)),
		[DOWNSTREAM] = cell_at_least(lost, cell_int((s64)cost->downstream)),
		[TICKS] = cell_at_least(lost, cell_int((s64)cost->ticks)),
		[AVOIDABLE] = cell_at_least(lost, cell_int((s64)cost->avoidable)),
	};

	/* Between runs a program is matched by its code, through whichever call that waits. */
	if (!table->by_name_only || !culprit_is_program(culprit)) {
		row[OBJECT] = cell_text(cause->reason == REASON_UNKNOWN ? "(unknown)" :
									  cause->object);
		row[MODULE] = cell_text(cause->module);
		row[INSTANCE] = identity_instance(analysis, table, cause);
	}
	/* A callback is matched by its name, since only one result may have its lines. */
	if (table->by_name_only && cause->code_at)
		row[CODE] = cell_text(NULL);
	if (analysis->duration_ns)
		row[PER_SECOND] = cell_at_least(lost, cell_real(cost->per_second));
	if (culprits_have_energy(analysis))
		row[JOULES] = cell_real(cost->joules);
	identity_fill(analysis, table, row, &(struct identity){ .process = culprit->process });
	row[PID] = cell_int_if(culprit->process, culprit->process ? culprit->process->pid : 0);
	table_add(table, row);
}

/* A text table has no room for columns that are empty throughout, or that say nothing more. */
static void hide_empty_columns(struct table *table)
{
	bool needs_process = false;

	for (u32 column = 0; column < NR_COLUMNS; column++) {
		bool is_empty = true;

		for (guint i = 0; is_empty && i < table->rows->len; i++)
			is_empty = table_row(table, i)[column].kind == CELL_NULL;
		if (is_empty)
			table->columns[column].flags |= COLUMN_NOT_IN_TEXT;
	}
	for (guint i = 0; i < table->rows->len; i++)
		needs_process |= table_row(table, i)[PROCESS].kind != CELL_NULL &&
				 table_row(table, i)[COMMAND].kind == CELL_NULL;
	if (!needs_process)
		table->columns[PROCESS].flags |= COLUMN_NOT_IN_TEXT;
}

static void note_code(const struct analysis *analysis, GPtrArray *notes)
{
	const GPtrArray *culprits = culprits_found(analysis);

	for (guint i = 0; i < MIN(culprits->len, NOTED_CULPRITS); i++) {
		const struct culprit *culprit = culprits->pdata[i], *first = culprits->pdata[0];

		if (culprit->largest.division &&
		    (double)culprit->cost.wakeups >= NOTED_SHARE * (double)first->cost.wakeups)
			program_code_note(culprit->largest.division,
					  culprit->process ? culprit->process->name :
							     culprit->largest.cause->owner,
					  notes);
	}
}

static void add_notes(struct analysis *analysis, struct table *table)
{
	if (!view_requires(analysis, table, TRACE_HAS_IDLE, "idle time and wake-ups"))
		return;
	view_requires(analysis, table,
		      TRACE_HAS_IRQ | TRACE_HAS_TIMER_EXPIRE | TRACE_HAS_TIMER_ARM |
			      TRACE_HAS_WAKING | TRACE_HAS_SWITCH | TRACE_HAS_TICK_STOP,
		      "whole chains of wake-ups");
	if (!table->rows->len)
		return;
	if (analysis->filter.by_thread || analysis->filter.by_cause)
		note(table->notes,
		     "The filter keeps a wake-up by its immediate cause, so a culprit may have more downstream and in the tick. The view without the filter has its whole cost.");
	note(table->notes, culprits_have_energy(analysis) ?
				   "Joules are modelled; '--view energy' says how." :
				   "Joules are not known; '--view energy' says why.");
	note_code(analysis, table->notes);
	notes_append(table->notes, analysis->names->notes);
}

static void fill(struct analysis *analysis, struct table *table)
{
	const GPtrArray *culprits = culprits_found(analysis);
	const bool is_whole = table->grain == WHOLE_CULPRITS;

	for (guint i = 0; i < culprits->len; i++) {
		const struct culprit *culprit = culprits->pdata[i];

		if (is_whole)
			add_row(analysis, table, culprit, &culprit->largest, &culprit->cost);
		for (guint j = 0; !is_whole && j < culprit->parts->len; j++)
			add_row(analysis, table, culprit, culprit_part(culprit, j),
				&culprit_part(culprit, j)->cost);
	}
	if (is_whole)
		hide_empty_columns(table);
	add_notes(analysis, table);
}

static const struct view culprits_view = {
	.name = "culprits",
	.help = "the services, drivers and devices behind the wake-ups, and what fixing each saves",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.subjects = IDENTITY_THREAD,
	.needs = TRACE_HAS_IDLE,
	.sort_by = "wakeups",
	.grains = { [WHOLE_CULPRITS] = { .with = USUAL_KEYS } },
	.passes = { &culprit_pass },
	.fill = fill,
};
DEFINE_VIEW(culprits_view);

enum {
	BRIEF_OWNER,
	BRIEF_NAME,
	BRIEF_PID,
	BRIEF_RATE,
	BRIEF_SHARE,
	BRIEF_SOURCE,
	NR_BRIEF_COLUMNS
};

static const struct column brief_columns[NR_BRIEF_COLUMNS] = {
	[BRIEF_OWNER] = { "owner", TYPE_TEXT, ROLE_KEY },
	[BRIEF_NAME] = { "culprit", TYPE_TEXT, ROLE_KEY },
	[BRIEF_PID] = { "pid", TYPE_ID, ROLE_KEY },
	[BRIEF_RATE] = { "wake-ups/s", TYPE_REAL, ROLE_SUM },
	[BRIEF_SHARE] = { "share", TYPE_PERCENT, ROLE_SUM },
	[BRIEF_SOURCE] = { "in", TYPE_TEXT, ROLE_MAX },
};

static void add_brief_row(const struct analysis *analysis, struct table *brief,
			  const struct culprit *culprit, double total)
{
	const struct culprit_label label = culprit_label(culprit);
	struct cell row[NR_BRIEF_COLUMNS] = {
		[BRIEF_OWNER] = cell_text(label.owner),
		[BRIEF_NAME] = cell_text(label.name),
		[BRIEF_SHARE] = cell_real(100 * (double)culprit->cost.wakeups / total),
		[BRIEF_SOURCE] = cell_text(label.source),
	};

	if (analysis->duration_ns)
		row[BRIEF_RATE] = cell_at_least(analysis->lost_events,
						cell_real(culprit->cost.per_second));
	if (culprit->process)
		row[BRIEF_PID] = cell_int(culprit->process->pid);
	table_add(brief, row);
}

static void print_verdicts(const struct analysis *analysis, FILE *out)
{
	g_autoptr(GPtrArray) large = large_culprits(analysis);

	for (guint i = 0; i < large->len; i++) {
		g_autoptr(GPtrArray) lines = culprit_verdict(analysis, large->pdata[i]);

		summary_finding(out, "WAKES", lines);
	}
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	const GPtrArray *culprits = culprits_folded(analysis);
	g_autoptr(table_t) brief = table_new("culprits", brief_columns, NR_BRIEF_COLUMNS);
	double total = 0;

	if (!culprits->len)
		return;
	print_verdicts(analysis, out);
	for (guint i = 0; i < own->rows->len; i++)
		total += cell_number(&table_row(own, i)[WAKEUPS]);
	for (guint i = 0; i < MIN(culprits->len, SUMMARY_ROWS); i++)
		add_brief_row(analysis, brief, culprits->pdata[i], total);
	summary_heading(analysis, out, "Top culprits", "culprits");
	format_text_rows(brief, 0, out);
}

static void add_code_notes(struct analysis *analysis, const struct table *own,
			   struct table *summary)
{
	note_code(analysis, summary->notes);
}

static const struct summary_part culprits_part = {
	.order = 15,
	.view = &culprits_view,
	.add_metrics = add_code_notes,
	.print = print,
};
DEFINE_SUMMARY_PART(culprits_part);
