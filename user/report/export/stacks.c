// SPDX-License-Identifier: GPL-2.0
#include "report/export/stacks.h"

#include "analysis/replay/replay.h"

#define PROCESS_KEYS "pid,process,command,parent,cgroup,unit,container"
#define CAUSE_KEYS "module,armed_by,code,code_at,instance"

static const struct stack_kind kinds[] = {
	{ "samples", "hotspots", "comm,stack", PROCESS_KEYS ",tid,module", "samples" },
	{ "wakeups", "wakeups", "reason,owner,stack,object", PROCESS_KEYS ",tid," CAUSE_KEYS,
	  "count" },
	{ "timers", "timers", "kind,owner,stack,object", PROCESS_KEYS "," CAUSE_KEYS, "expiries" },
};

const struct stack_kind *stack_kind_named(const char *name, GError **error)
{
	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++)
		if (!g_ascii_strcasecmp(name, kinds[i].name))
			return &kinds[i];
	fail(error, "--stacks is timers, samples or wakeups, not '%s'", name);
	return NULL;
}

struct table *stacks_table(const struct stack_kind *kind, struct analysis *analysis,
			   bool with_labels, GPtrArray *notes, GError **error)
{
	const struct view *view = view_find(kind->view, error);
	g_autofree char *keys = g_strjoin(",", kind->frames, with_labels ? kind->labels : NULL,
					  NULL);
	g_autoptr(table_t) table = view ? view_prepare(view, analysis, keys, error) : NULL;

	if (!table || !analysis_run(analysis, error))
		return NULL;
	view_fill(view, analysis, table);
	notes_append(notes, table->notes);
	if (!table->rows->len)
		note(notes, "There are no %s to export.", kind->name);
	return g_steal_pointer(&table);
}

static void add_key(GPtrArray *frames, const struct column *column, const struct cell *cell)
{
	g_auto(GStrv) calls = NULL;

	if (cell->kind != CELL_TEXT)
		return;
	if (column->type != TYPE_STACK) {
		g_ptr_array_add(frames, g_strdup(cell->text));
		return;
	}
	calls = g_strsplit(cell->text, "\n", -1);
	for (guint i = g_strv_length(calls); i > 0; i--)
		g_ptr_array_add(frames, g_strdup(calls[i - 1]));
}

GPtrArray *stacks_frames(const struct stack_kind *kind, const struct table *table,
			 const struct cell *row)
{
	GPtrArray *frames = g_ptr_array_new_with_free_func(g_free);
	u32 key = 0;

	for (const char *comma = kind->frames; comma; comma = strchr(comma + 1, ','), key++)
		add_key(frames, &table->columns[table->shown[key]], &row[table->shown[key]]);
	if (!frames->len)
		g_ptr_array_add(frames, g_strdup("(unknown)"));
	return frames;
}
