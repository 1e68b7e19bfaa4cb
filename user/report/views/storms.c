// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/names.h"
#include "report/advice.h"
#include "report/formats/format.h"
#include "report/summary.h"
#include "report/verdict.h"

#define SUMMARY_STORMS 3

enum {
	PATTERN,
	OBJECT,
	OWNER,
	MODULE,
	ARMED_BY,
	ARMED_AT,
	STACK,
	CULPRIT_PID,
	CULPRIT_TID,
	PID,
	TID,
	START,
	END,
	PER_SECOND,
	CULPRIT_PER_SECOND,
	PERIOD,
	TIMERS,
	CALLBACK,
	WAKEUPS,
	AVOIDABLE,
	ADVICE,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[PATTERN] = { "pattern", TYPE_TEXT, ROLE_KEY,
		      "short-period, many-timers, long-callback or churn" },
	[OBJECT] = IDENTITY_COLUMN("object", NULL, 0),
	[OWNER] = IDENTITY_COLUMN(
		"owner", "The thread or module responsible; of several, one of the busiest", 0),
	[MODULE] = IDENTITY_COLUMN("module", NULL, COLUMN_NOT_IN_TEXT),
	[ARMED_BY] = IDENTITY_COLUMN("armed_by", NULL, 0),
	[ARMED_AT] = IDENTITY_COLUMN("armed_at", NULL, COLUMN_NOT_IN_TEXT),
	[STACK] = IDENTITY_COLUMN("stack", "The calls that first armed it", COLUMN_OPTIONAL),
	[CULPRIT_PID] = { "culprit_pid", TYPE_ID, ROLE_KEY, "The process to blame, if it is one",
			  COLUMN_UNSTABLE },
	[CULPRIT_TID] = { "culprit_tid", TYPE_ID, ROLE_KEY, "The thread to blame, if it is one",
			  COLUMN_UNSTABLE },
	[PID] = IDENTITY_COLUMN("pid", NULL, COLUMN_OPTIONAL),
	[TID] = IDENTITY_COLUMN("tid", NULL, COLUMN_OPTIONAL),
	[START] = { "start_ns", TYPE_NS, ROLE_KEY, "When it began", COLUMN_UNSTABLE },
	[END] = { "end_ns", TYPE_NS, ROLE_KEY, "When it ended", COLUMN_UNSTABLE },
	[PER_SECOND] = { "per_second", TYPE_REAL, ROLE_MAX,
			 "Expiries a second while it lasted; for churn, cancels",
			 COLUMN_PER_SECOND },
	[CULPRIT_PER_SECOND] = { "culprit_per_second", TYPE_REAL, ROLE_MAX,
				 "The same for the thread to blame, while it stormed by itself",
				 COLUMN_PER_SECOND | COLUMN_NOT_IN_TEXT },
	[PERIOD] = { "period_ns", TYPE_NS, ROLE_MAX, "The mean period of its busiest timer" },
	[TIMERS] = { "timers", TYPE_COUNT, ROLE_MAX,
		     "Distinct timers that expired within a second" },
	[CALLBACK] = { "callback_ns", TYPE_NS, ROLE_SUM, "Time in their callbacks" },
	[WAKEUPS] = { "wakeups", TYPE_COUNT, ROLE_SUM, "Idle exits charged to it" },
	[AVOIDABLE] = { "avoidable", TYPE_COUNT, ROLE_SUM,
			"Those of them in which nothing else was due" },
	[ADVICE] = { "advice", TYPE_TEXT, ROLE_MAX, "What fits the evidence", COLUMN_NOT_IN_TEXT },
};

static void add_storm(const struct analysis *analysis, struct table *table,
		      const struct storm *storm)
{
	const bool lost = analysis->lost_events, has_idle = analysis_has(analysis, TRACE_HAS_IDLE);
	const double period_ns = storm_period_ns(storm);
	struct cell row[MAX_COLUMNS] = {
		[PATTERN] = cell_text(storm_pattern_names[storm->pattern]),
		[CULPRIT_PID] = cell_int_if(storm->pid, storm->pid),
		[CULPRIT_TID] = cell_int_if(storm->tid, storm->tid),
		[START] = cell_int(storm->start_ns),
		[END] = cell_int(storm->end_ns),
		[PER_SECOND] = cell_at_least(lost, cell_real(storm_rate(storm))),
		[PERIOD] = cell_int_if(period_ns > 0 && !lost, llround(period_ns)),
		[TIMERS] = cell_at_least(storm->timers == STORM_MAX_TIMERS,
					 cell_int_if(storm->timers, storm->timers)),
		[CALLBACK] = cell_at_least(lost,
					   cell_int_if(analysis_has(analysis, TRACE_HAS_TIMER_DONE),
						       (s64)storm->amounts.callback_ns)),
		[WAKEUPS] = cell_at_least(lost, cell_int_if(has_idle, (s64)storm->amounts.wakeups)),
		[AVOIDABLE] = cell_at_least(lost,
					    cell_int_if(has_idle, (s64)storm->amounts.avoidable)),
		[ADVICE] = cell_text(advice_for_storm(analysis, storm)),
	};

	if (storm->own_rate > 0)
		row[CULPRIT_PER_SECOND] = cell_at_least(lost, cell_real(storm->own_rate));
	identity_fill(analysis, table, row,
		      &(struct identity){ .site = storm->site,
					  .is_of_several_processes = !storm->pid,
					  .is_of_several_instances = !storm->instance });
	row[PID] = row[CULPRIT_PID];
	row[TID] = row[CULPRIT_TID];
	table_add(table, row);
}

static void add_shares(const struct analysis *analysis, struct table *table,
		       const struct storm *storm)
{
	for (guint i = 0; i < storm->shares->len; i++) {
		const struct storm_share *share = storm_share(storm, i);
		struct storm part = *storm;

		part.site = share->site;
		part.pid = share->pid;
		part.tid = share->tid;
		part.instance = share->instance;
		if (share->pid != storm->pid || (share->tid && share->tid != storm->tid))
			part.own_rate = 0;
		part.amounts = share->amounts;
		part.timers = MIN(share->timers, storm->timers);
		part.period_ns = part.timers < STORM_MAX_TIMERS ? share->period_ns :
								  storm->period_ns;
		add_storm(analysis, table, &part);
	}
}

/* Merges the shares that the keys in use do not tell apart, so that a unit's rate is their sum. */
static void add_groups(const struct analysis *analysis, struct table *table,
		       const struct storm *storm)
{
	g_autoptr(GHashTable) places = g_hash_table_new_full(g_bytes_hash, g_bytes_equal,
							     (GDestroyNotify)g_bytes_unref, NULL);
	g_autoptr(GArray) shares = g_array_new(FALSE, FALSE, sizeof(struct storm_share));
	struct storm groups = *storm;

	groups.shares = shares;
	for (guint i = 0; i < storm->shares->len; i++) {
		const struct storm_share *share = storm_share(storm, i);
		struct cell row[MAX_COLUMNS] = { 0 };
		g_autoptr(GBytes) keys = NULL;
		guint place; /* from 1 */

		identity_fill(analysis, table, row, &(struct identity){ .site = share->site });
		keys = table_row_keys(table, row, COLUMN_IDENTITY, COLUMN_IDENTITY);
		place = GPOINTER_TO_UINT(g_hash_table_lookup(places, keys));
		if (place) {
			storm_amounts_add(&storm_share(&groups, place - 1)->amounts,
					  &share->amounts);
			storm_share(&groups, place - 1)->timers += share->timers;
		} else {
			g_array_append_val(shares, *share);
			g_hash_table_insert(places, g_steal_pointer(&keys),
					    GUINT_TO_POINTER(shares->len));
		}
	}
	add_shares(analysis, table, &groups);
}

/* A row with a culprit's id among its keys is a whole episode, so that one is never divided. */
static void add_episode(const struct analysis *analysis, struct table *table,
			const struct storm *storm)
{
	const bool is_whole = table_shows(table, CULPRIT_PID) || table_shows(table, CULPRIT_TID);
	const bool is_divided = identity_shows_instance(table) || identity_shows_process(table) ||
				table_shows(table, PID) || table_shows(table, TID);

	if (!is_whole && is_divided && !storm->site->has_thread) {
		add_groups(analysis, table, storm);
	} else if (!is_whole && table_shows(table, TID)) {
		add_shares(analysis, table, storm);
	} else if (!is_whole && table_shows(table, PID)) {
		struct storm processes = storm_by_process(storm);

		add_shares(analysis, table, &processes);
		storm_clear(&processes);
	} else if (!is_whole && identity_shows_process(table)) {
		add_groups(analysis, table, storm);
	} else {
		add_storm(analysis, table, storm);
	}
}

static void fill(struct analysis *analysis, struct table *table)
{
	const GArray *storms = storms_found(analysis);

	for (guint i = 0; i < storms->len; i++)
		add_episode(analysis, table, &g_array_index(storms, struct storm, i));
	view_requires(analysis, table,
		      TRACE_HAS_TIMER_EXPIRE | TRACE_HAS_TIMER_DONE | TRACE_HAS_TIMER_CANCEL,
		      "every pattern of storm");
	if (storms->len)
		notes_append(table->notes, analysis->names->notes);
}

static const struct view storms_view = {
	.name = "storms",
	.help = "episodes in which one site kept the timers too busy",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.subjects = IDENTITY_THREAD | IDENTITY_CAUSE,
	.needs = TRACE_HAS_TIMER_EXPIRE,
	.grains = { { .with = "culprit_pid" },
		    { .with = "culprit_tid" },
		    { .without = "pid,tid,instance,process,command,parent,cgroup,unit,container" },
		    { .never_merges = true } },
	.passes = { &storm_pass },
	.fill = fill,
};
DEFINE_VIEW(storms_view);

static const struct metric storm_metrics[] = {
	{ "storms", NATURE_TOTAL, "Episodes in which one site kept the timers too busy", "storms",
	  "per_second",
	  .families = TRACE_HAS_TIMER_EXPIRE | TRACE_HAS_TIMER_DONE | TRACE_HAS_TIMER_CANCEL },
};
DEFINE_METRICS(storm_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const bool known = analysis_has(analysis, TRACE_HAS_TIMER_EXPIRE);

	summary_add(summary, "storms",
		    cell_at_least(analysis->lost_events, cell_int_if(known, own->rows->len)),
		    known ? NULL : "the trace has no timer events");
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	g_autoptr(GPtrArray) storms = verdict_storms(analysis);

	for (guint i = 0; i < MIN(storms->len, SUMMARY_STORMS); i++) {
		g_autoptr(GPtrArray) lines = verdict_lines(analysis, storms->pdata[i]);

		summary_finding(out, "STORM", lines);
	}
	if (storms->len > SUMMARY_STORMS) {
		g_autofree char *more = g_strdup_printf("And %u more",
							storms->len - SUMMARY_STORMS);

		summary_heading(analysis, out, more, "storms");
	}
	if (!storms->len && analysis_has(analysis, TRACE_HAS_TIMER_EXPIRE))
		fputs(analysis->lost_events ? "\nNo timer storm in what was recorded.\n" :
					      "\nNo timer storm.\n",
		      out);
}

static const struct summary_part storms_part = {
	.order = 10,
	.view = &storms_view,
	.add_metrics = add_metrics,
	.print = print,
};
DEFINE_SUMMARY_PART(storms_part);
