// SPDX-License-Identifier: GPL-2.0
#include "report/view.h"

#include "analysis/unmatched.h"
#include "base/text.h"
#include "report/core_type_key.h"

static int by_name(const void *a, const void *b)
{
	return strcmp((*(const struct view *const *)a)->name,
		      (*(const struct view *const *)b)->name);
}

GPtrArray *views_sorted(void)
{
	GPtrArray *sorted = g_ptr_array_new();

	for (size_t i = 0; i < registry_size(views); i++)
		g_ptr_array_add(sorted, (void *)registry_at(views, i));
	g_ptr_array_sort(sorted, by_name);
	return sorted;
}

const struct view *view_find(const char *name, GError **error)
{
	g_autoptr(GPtrArray) views = views_sorted();
	g_autoptr(GString) known = g_string_new(NULL);

	for (guint i = 0; i < views->len; i++) {
		const struct view *view = views->pdata[i];

		if (!g_ascii_strcasecmp(view->name, name))
			return view;
		g_string_append_printf(known, "%s%s", i ? ", " : "", view->name);
	}
	fail(error, "unknown view '%s'; the views are %s", name, known->str);
	return NULL;
}

static bool is_listed(const char *list, const char *key)
{
	g_auto(GStrv) keys = g_strsplit(list ?: "", ",", -1);

	return g_strv_contains((const char *const *)keys, key);
}

bool grain_needs(const struct grain *grain, const char *key)
{
	return is_listed(grain->with, key);
}

bool grain_allows(const struct grain *grain, const char *key)
{
	return !is_listed(grain->without, key) && (!grain->only || is_listed(grain->only, key));
}

static bool grain_fits(const struct grain *grain, const struct table *table)
{
	for (u32 i = 0; i < table->nr_columns; i++) {
		const char *name = table->columns[i].name;

		if (table->columns[i].role == ROLE_KEY &&
		    (table_shows(table, i) ? !grain_allows(grain, name) : grain_needs(grain, name)))
			return false;
	}
	return true;
}

struct table *view_prepare(const struct view *view, struct analysis *analysis, const char *group_by,
			   GError **error)
{
	g_autoptr(table_t) table = identity_table_new(view->name, view->columns, view->nr_columns,
						      view->subjects);

	for (size_t i = 0; i < G_N_ELEMENTS(view->passes) && view->passes[i]; i++)
		if (!analysis_need(analysis, view->passes[i], error))
			return NULL;
	if (view->prepare && !view->prepare(analysis, table, error))
		return NULL;
	core_type_key_add_if_named(table, &analysis->result->header, group_by);
	if (group_by && !table_group_by(table, group_by, error))
		return NULL;
	while (table->grain + 1 < MAX_GRAINS && !grain_fits(&view->grains[table->grain], table))
		table->grain++;
	return g_steal_pointer(&table);
}

static void note_loss(const struct analysis *analysis, struct table *table)
{
	g_autofree char *lost = text_count((s64)analysis->result->lost_records);

	if (analysis->lost_events && result_is_import(analysis->result))
		note(table->notes,
		     "Events were lost, so counts and times are lower bounds, and the gaps count as unknown time. Rates of wake-ups are over the time that each CPU's events cover.");
	else if (analysis->lost_events && analysis->result->lost_records)
		note(table->notes,
		     "%s records were lost to a full buffer (a larger --buffer helps). Wake-ups, storms, idle states, CPU time and samples are lower bounds, and the gaps count as unknown time.",
		     lost);
	else if (analysis->lost_events)
		note(table->notes,
		     "Some CPUs' events are missing for part of the time, so counts and times are lower bounds, and the gaps count as unknown time.");
	else if (analysis->lost_samples && analysis->result->lost_records)
		note(table->notes, "%s records were lost%s, so samples are lower bounds.", lost,
		     result_is_import(analysis->result) ? "" : " to a full buffer");
}

static void note_missing_pids(const struct analysis *analysis, struct table *table)
{
	const char *threads = result_property(analysis->result, "threads_without_pid");

	if (threads && analysis->filter.pids->wanted->len)
		note(table->notes,
		     "The trace does not give the process of %s of its threads, so --pid finds those only by their own ids. The tracefs option record-tgid gives it.",
		     threads);
	if (threads && (analysis->filter.by_process || identity_shows_process(table)))
		note(table->notes,
		     "The trace does not give the process of %s of its threads, so those count for no process. The tracefs option record-tgid gives it.",
		     threads);
}

static void note_unmatched(struct analysis *analysis, struct table *table)
{
	g_autoptr(GPtrArray) sentences = notes_new();

	unmatched_in_result(analysis, sentences);
	for (guint i = 0; i < sentences->len; i++)
		note(table->notes, "%s.", (const char *)sentences->pdata[i]);
}

void view_fill(const struct view *view, struct analysis *analysis, struct table *table)
{
	note_unmatched(analysis, table);
	notes_append(table->notes, analysis->result->notes);
	note_loss(analysis, table);
	note_missing_pids(analysis, table);
	identity_add_notes(analysis, table);
	if (analysis->saw_forced_poll)
		note(table->notes,
		     "At times the kernel polled instead of sleeping, as it does while it waits for a broadcast timer. That counts as active time, and its end is no wake-up.");
	table->nr_general_notes = table->notes->len;
	view->fill(analysis, table);
	table->is_unavailable = !table->rows->len && table->notes->len > table->nr_general_notes &&
				!(view->needs && analysis_has(analysis, view->needs));
	table_finish(table);
	if (view->sort_by)
		table_sort(table, table_column(table, view->sort_by));
}

struct cell cell_per_second(const struct analysis *analysis, double count)
{
	if (!analysis->duration_ns)
		return (struct cell){ 0 };
	return cell_real(count * NSEC_PER_SEC / (double)analysis->duration_ns);
}

struct cell cell_per_second_on(const struct analysis *analysis, u32 cpu, double count)
{
	if (!analysis->duration_ns)
		return (struct cell){ 0 };
	return cell_real(count * NSEC_PER_SEC / (double)analysis_covered_ns(analysis, cpu));
}

char *view_missing_events(const struct analysis *analysis, u32 families)
{
	static const struct {
		u32 family;
		const char *events;
	} names[] = {
		{ TRACE_HAS_IDLE, "power:cpu_idle" },
		{ TRACE_HAS_SWITCH, "sched:sched_switch" },
		{ TRACE_HAS_WAKING, "sched:sched_waking" },
		{ TRACE_HAS_IRQ, "irq:irq_handler_entry" },
		{ TRACE_HAS_IRQ_EXIT, "irq:irq_handler_exit" },
		{ TRACE_HAS_VECTOR, "ipi:ipi_entry or irq_vectors:*" },
		{ TRACE_HAS_TIMER_EXPIRE, "timer:*_expire_entry" },
		{ TRACE_HAS_TIMER_DONE, "timer:*_expire_exit" },
		{ TRACE_HAS_TIMER_ARM, "timer:*_start" },
		{ TRACE_HAS_TIMER_CANCEL, "timer:*_cancel" },
		{ TRACE_HAS_TICK_STOP, "timer:tick_stop" },
		{ TRACE_HAS_FREQUENCY, "power:cpu_frequency" },
		{ TRACE_HAS_WORK_QUEUE, "workqueue:workqueue_queue_work" },
		{ TRACE_HAS_WORK_RUN, "workqueue:workqueue_execute_*" },
		{ TRACE_HAS_IPI_SEND, "csd:csd_queue_cpu, ipi:ipi_send_cpu" },
		{ TRACE_HAS_MARKER, "ftrace:print (trace_marker)" },
		{ TRACE_HAS_DEVICE_CALLBACK, "power:device_pm_callback_*" },
	};
	g_autoptr(GString) missing = g_string_new(NULL);

	for (size_t i = 0; i < G_N_ELEMENTS(names); i++)
		if (families & names[i].family && !analysis_has(analysis, names[i].family))
			g_string_append_printf(missing, "%s%s", missing->len ? ", " : "",
					       names[i].events);
	return missing->len ? g_strdup(missing->str) : NULL;
}

bool view_requires(const struct analysis *analysis, struct table *table, u32 families,
		   const char *figure)
{
	g_autofree char *missing = view_missing_events(analysis, families);

	if (missing)
		note(table->notes, "For %s, the trace would need these events: %s.", figure,
		     missing);
	return !missing;
}
