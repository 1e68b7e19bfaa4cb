// SPDX-License-Identifier: GPL-2.0
#include "analysis/blame.h"
#include "analysis/names.h"
#include "analysis/passes/tally.h"
#include "report/summary.h"
#include "trace/no_module.h"

enum {
	KIND,
	OBJECT,
	MODULE,
	OWNER,
	ARMED_BY,
	ARMED_AT,
	PID,
	STACK,
	ARMS,
	CANCELS,
	EXPIRIES,
	CALLBACK,
	WAKEUPS,
	AVOIDABLE,
	TICK_WAKEUPS,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[KIND] = { "kind", TYPE_TEXT, ROLE_KEY,
		   "hrtimer, wheel, work, sleep, timerfd, posix, itimer or tick" },
	[OBJECT] = IDENTITY_COLUMN(
		"object",
		"The callback or work function, the system call, or the kernel function that sleeps",
		0),
	[MODULE] = IDENTITY_COLUMN("module", NULL, COLUMN_NOT_IN_TEXT),
	[OWNER] = IDENTITY_COLUMN("owner", NULL, 0),
	[ARMED_BY] = IDENTITY_COLUMN("armed_by", NULL, 0),
	[ARMED_AT] = IDENTITY_COLUMN(
		"armed_at", "The line or offset that armed it, or why that is not known", 0),
	[PID] = IDENTITY_COLUMN("pid", "The process of a sleep or user timer", COLUMN_OPTIONAL),
	[STACK] = IDENTITY_COLUMN("stack", NULL, COLUMN_OPTIONAL),
	[ARMS] = { "arms", TYPE_COUNT, ROLE_SUM, "Armings, restarts included" },
	[CANCELS] = { "cancels", TYPE_COUNT, ROLE_SUM,
		      "Cancels, but not those that are part of an expiry or a re-arming" },
	[EXPIRIES] = { "expiries", TYPE_COUNT, ROLE_SUM, "Times that it fired" },
	[CALLBACK] = { "callback_ns", TYPE_NS, ROLE_SUM, "Time in the timer's own callback" },
	[WAKEUPS] = { "wakeups", TYPE_COUNT, ROLE_SUM, "Idle exits charged to it" },
	[AVOIDABLE] = { "avoidable", TYPE_COUNT, ROLE_SUM,
			"Those of them in which nothing else was due: what removing it would save" },
	[TICK_WAKEUPS] = { "tick_wakeups", TYPE_COUNT, ROLE_SUM,
			   "Wake-ups by the tick, which it kept from stopping: a further saving" },
};

static struct cell figure(const struct analysis *analysis, u32 families, bool is_lower_bound,
			  u64 value)
{
	return cell_at_least(is_lower_bound,
			     cell_int_if(analysis_has(analysis, families), (s64)value));
}

static void add_site(struct analysis *analysis, struct table *table, const struct timer_site *site,
		     const struct site_tally *tally, bool is_exact)
{
	const u32 waking = TRACE_HAS_IDLE | TRACE_HAS_TIMER_EXPIRE;
	const struct pwr_site_counts *counts = &tally->counts;
	/* These filters drop the tick's wake-ups. */
	const bool keeps_tick = !analysis->filter.by_cause && !analysis->filter.by_thread;
	struct cell row[MAX_COLUMNS] = {
		[KIND] = cell_text(site->kind),
		[ARMS] = figure(analysis, TRACE_HAS_TIMER_ARM, !is_exact, counts->arms),
		[CANCELS] = figure(analysis, TRACE_HAS_TIMER_CANCEL, !is_exact, counts->cancels),
		[EXPIRIES] = figure(analysis, TRACE_HAS_TIMER_EXPIRE, !is_exact, counts->expiries),
		[CALLBACK] = figure(analysis, TRACE_HAS_TIMER_DONE, !is_exact, counts->callback_ns),
		[WAKEUPS] = figure(analysis, waking, analysis->lost_events, tally->wakeups),
		[AVOIDABLE] = figure(analysis, waking, analysis->lost_events, tally->avoidable),
		[TICK_WAKEUPS] = keeps_tick ? figure(analysis, waking | TRACE_HAS_TICK_STOP,
						     analysis->lost_events, tally->tick_wakeups) :
					      (struct cell){ 0 },
	};

	identity_add_row(analysis, table, row, &(struct identity){ .site = site });
}

static void note_crowding(const struct timer_site *site, GPtrArray *notes)
{
	if (!g_strcmp0(site->cause->armed_at, ARMED_MAP_FULL))
		note(notes,
		     "Where armed_at is " ARMED_MAP_FULL
		     ", the module's map of pending timers was full, so it could not keep who armed the timer. The armings are counted in their own rows, which lack these expiries and cancels.");
	if (!g_strcmp0(site->cause->armed_at, ARMED_NO_ROOM))
		note(notes,
		     "The module's site table was full, or new sites came too fast, so some timers are counted by thread name and callback only, or as (other). Their arming is " ARMED_NO_ROOM
		     ", and a busy timer's own row may lack its first few. If there are many threads, raise the module's thread_slots.");
}

static void note_exactness(const struct analysis *analysis, const struct timer_tally *tally,
			   GPtrArray *notes)
{
	if (analysis->lost_events && tally->is_exact)
		note(notes,
		     "Timers' arms, cancels, expiries and callback time are exact even so, because the module counts them; wakeups and avoidable are lower bounds.");
	else if (analysis->lost_events && result_had_no_module(analysis->result))
		note(notes, "Timers' counts are lower bounds too.");
	else if (analysis->lost_events && !result_is_import(analysis->result))
		note(notes,
		     "Timers' counts are lower bounds too: the module's exact totals cover only a whole capture, on all CPUs.");
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct timer_tally *tally = analysis_state(analysis, &timer_pass);
	static const struct site_tally nothing;

	for (guint i = 0; i < tally->sites->len; i++) {
		const struct site_tally *counts = &g_array_index(tally->sites, struct site_tally,
								 i);
		const struct timer_site *site = analysis->names->sites->pdata[i];

		if (!memcmp(counts, &nothing, sizeof(nothing)))
			continue;
		add_site(analysis, table, site, counts, tally->is_exact);
		note_crowding(site, table->notes);
		if (!g_strcmp0(site->cause->armed_at, ARMED_UNSEEN))
			note(table->notes,
			     "Where armed_at is " ARMED_UNSEEN
			     ", the timer was armed before the capture began, so its arming was not seen. Start the culprit during a capture to see who arms it.");
		if (lacks_early_armer(site->cause))
			note_remember(analysis->result, table->notes);
	}
	note_exactness(analysis, tally, table->notes);
	view_requires(analysis, table,
		      TRACE_HAS_TIMER_ARM | TRACE_HAS_TIMER_CANCEL | TRACE_HAS_TIMER_EXPIRE |
			      TRACE_HAS_TIMER_DONE | TRACE_HAS_IDLE,
		      "every figure of timers");
	if (table->rows->len)
		notes_append(table->notes, analysis->names->notes);
	table_sort(table, EXPIRIES);
}

static const struct view timers_view = {
	.name = "timers",
	.help = "every arming site: its counts, and what removing it would save",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.subjects = IDENTITY_THREAD | IDENTITY_CAUSE,
	.needs = TRACE_HAS_TIMER_EXPIRE,
	.sort_by = "wakeups",
	.passes = { &timer_pass },
	.fill = fill,
};
DEFINE_VIEW(timers_view);

static const struct metric timer_metrics[] = {
	{ "timer_expiries", NATURE_AMOUNT, "Times that any timer fired", "timers", "expiries",
	  .noise = NOISE_EXPIRIES },
};
DEFINE_METRICS(timer_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	struct cell expiries = figure(analysis, TRACE_HAS_TIMER_EXPIRE, false, 0);

	for (guint i = 0; i < own->rows->len; i++)
		cell_combine(ROLE_SUM, &expiries, &table_row(own, i)[EXPIRIES]);
	summary_add(summary, "timer_expiries", expiries,
		    expiries.kind == CELL_NULL ? "the trace has no timer events" : NULL);
	note_exactness(analysis, analysis_state(analysis, &timer_pass), summary->notes);
	for (guint i = 0; i < analysis->names->sites->len; i++)
		note_crowding(analysis->names->sites->pdata[i], summary->notes);
}

static const struct summary_part timers_part = {
	.order = 25,
	.view = &timers_view,
	.group_by = "kind",
	.add_metrics = add_metrics,
};
DEFINE_SUMMARY_PART(timers_part);
