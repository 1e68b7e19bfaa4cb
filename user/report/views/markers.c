// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/markers/markers.h"
#include "report/view.h"
#include "trace/no_module.h"

enum {
	NAME,
	KIND,
	PID,
	TID,
	COMM,
	COUNT,
	TOTAL,
	LONGEST,
	HIGHEST,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[NAME] = { "name", TYPE_TEXT, ROLE_KEY, "The marker's name, or its whole text" },
	[KIND] = { "kind", TYPE_TEXT, ROLE_KEY, "span, async, counter, instant or text" },
	[PID] = { "pid", TYPE_ID, ROLE_KEY, "The process that wrote it",
		  COLUMN_OPTIONAL | COLUMN_UNSTABLE },
	[TID] = { "tid", TYPE_ID, ROLE_KEY, "The thread", COLUMN_OPTIONAL | COLUMN_UNSTABLE },
	[COMM] = { "comm", TYPE_TEXT, ROLE_KEY, "The thread's name", COLUMN_OPTIONAL },
	[COUNT] = { "count", TYPE_COUNT, ROLE_SUM, "How often it began, or was written" },
	[TOTAL] = { "total_ns", TYPE_NS, ROLE_SUM, "From begin to end, with what nests inside" },
	[LONGEST] = { "max_ns", TYPE_NS, ROLE_MAX, "The longest span" },
	[HIGHEST] = { "max_value", TYPE_REAL, ROLE_MAX, "A counter's highest value" },
};

struct total {
	struct marker first; /* its name, kind, thread and pid are the key */
	u64 count;
	u64 unfinished;
	u64 total_ns;
	u64 max_ns;
	double max_value;
};

struct tally {
	const struct filter *filter;
	struct marker_reader *reader;
	GHashTable *totals; /* a set of struct total */
	struct marker_counts counts;
};

static guint hash_marker(const void *key)
{
	const struct marker *marker = key;

	return g_direct_hash(marker->name) * 31 + g_direct_hash(marker->thread) + marker->pid;
}

static gboolean same_marker(const void *a, const void *b)
{
	const struct marker *first = a, *second = b;

	return first->name == second->name && first->kind == second->kind &&
	       first->thread == second->thread && first->pid == second->pid;
}

static void add_marker(void *context, const struct marker *marker)
{
	const struct tally *tally = context;
	struct total *total = g_hash_table_lookup(tally->totals, marker);
	const u64 time_ns = marker->is_unfinished ?
				    0 :
				    filter_overlap(tally->filter, marker->start_ns, marker->end_ns);

	if (!total) {
		total = g_new(struct total, 1);
		*total = (struct total){ .first = *marker, .max_value = marker->value };
		g_hash_table_add(tally->totals, total);
	}
	total->count++;
	total->unfinished += marker->is_unfinished;
	total->total_ns += time_ns;
	total->max_ns = MAX(total->max_ns, time_ns);
	total->max_value = MAX(total->max_value, marker->value);
}

static void *create(struct analysis *analysis, GError **error)
{
	struct tally *tally = g_new0(struct tally, 1);

	tally->filter = &analysis->filter;
	tally->reader = marker_reader_new(tally->filter, add_marker, tally);
	tally->totals = g_hash_table_new_full(hash_marker, same_marker, g_free, NULL);
	return tally;
}

static void destroy(void *state)
{
	struct tally *tally = state;

	marker_reader_free(tally->reader);
	g_hash_table_unref(tally->totals);
	g_free(tally);
}

static void on_event(void *state, const struct event *event, s64 time_ns,
		     const struct thread *running)
{
	marker_reader_add(((struct tally *)state)->reader, event, time_ns, running);
}

static void finish(void *state)
{
	struct tally *tally = state;

	tally->counts = marker_reader_finish(tally->reader);
}

static const struct pass tally_pass = {
	.create = create,
	.destroy = destroy,
	.on_event = on_event,
	.finish = finish,
};

static void add_total(struct table *table, const struct total *total, bool lost)
{
	const struct marker *marker = &total->first;
	const struct thread *thread = marker->thread;
	const bool has_ended = (marker->kind == MARKER_SPAN || marker->kind == MARKER_ASYNC) &&
			       total->unfinished < total->count;
	struct cell row[NR_COLUMNS] = {
		[NAME] = cell_text(marker->name),
		[KIND] = cell_text(marker_kind_names[marker->kind]),
		[PID] = cell_int_if(marker->pid, marker->pid),
		[TID] = cell_int_if(thread, thread ? thread->tid : 0),
		[COMM] = cell_text(thread ? thread->comm : NULL),
		[COUNT] = cell_at_least(lost, cell_int((s64)total->count)),
		[TOTAL] = cell_at_least(lost || total->unfinished, cell_int((s64)total->total_ns)),
		[LONGEST] = cell_int_if(has_ended, (s64)total->max_ns),
	};

	if (marker->kind == MARKER_COUNTER)
		row[HIGHEST] = cell_real(total->max_value);
	table_add(table, row);
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct tally *tally = analysis_state(analysis, &tally_pass);
	const char *blocked = result_property(analysis->result, "markers_blocked");
	GHashTableIter iter;
	void *total;

	g_hash_table_iter_init(&iter, tally->totals);
	while (g_hash_table_iter_next(&iter, &total, NULL))
		add_total(table, total, analysis->lost_events);
	if (result_had_no_module(analysis->result))
		note(table->notes, "Only the module records markers.");
	else if (view_requires(analysis, table, TRACE_HAS_MARKER, "markers"))
		note(table->notes, "Markers written: %llu, counting each begin and each end.",
		     tally->counts.writes);
	if (blocked)
		note(table->notes, "Applications could not write to trace_marker: %s.", blocked);
	if (analysis->filter.by_cause)
		note(table->notes, "--reason and --object do not apply to markers.");
	note_unmatched_markers(table->notes, &tally->counts);
}

static const struct view markers_view = {
	.name = "markers",
	.help = "what applications wrote to trace_marker",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.sort_by = "total_ns",
	.passes = { &tally_pass },
	.fill = fill,
};
DEFINE_VIEW(markers_view);
