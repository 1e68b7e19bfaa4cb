// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/formulas.h"
#include "analysis/passes/unsampled.h"
#include "model/event_spelling.h"
#include "report/formats/format.h"
#include "report/sample_columns.h"
#include "report/summary.h"

#define SUMMARY_ROWS 5
/* The summary speaks of a module without names only from this share, and this many samples. */
#define SUMMARY_UNNAMED_PERCENT 10
#define SUMMARY_UNNAMED_SAMPLES 10
#define NOTED_WORK_PERCENT 5

enum {
	FUNCTION,
	MODULE,
	PROCESS,
	THREAD,
	PID,
	TID,
	COMM,
	CPU,
	SOURCE_FILE,
	LINE,
	INLINED,
	OFFSET,
	STACK,
	WORK,
	NR_KEYS
};

#define UNSTABLE (COLUMN_OPTIONAL | COLUMN_UNSTABLE)

static const struct column columns[NR_KEYS] = {
	[FUNCTION] = { "function", TYPE_TEXT, ROLE_KEY, "The function that was running" },
	[MODULE] = { "module", TYPE_TEXT, ROLE_KEY, "Its module or binary" },
	[PROCESS] = { "process", TYPE_TEXT, ROLE_KEY, "The process's name and pid", UNSTABLE },
	[THREAD] = { "thread", TYPE_TEXT, ROLE_KEY, "The thread's name and tid", UNSTABLE },
	[PID] = IDENTITY_COLUMN("pid", NULL, COLUMN_OPTIONAL),
	[TID] = IDENTITY_COLUMN("tid", NULL, COLUMN_OPTIONAL),
	[COMM] = IDENTITY_COLUMN("comm", NULL, COLUMN_OPTIONAL),
	[CPU] = { "cpu", TYPE_ID, ROLE_KEY, "The CPU", COLUMN_OPTIONAL },
	[SOURCE_FILE] = { "file", TYPE_TEXT, ROLE_KEY, "The source file", COLUMN_OPTIONAL },
	[LINE] = { "line", TYPE_TEXT, ROLE_KEY, "The source line, as file:line", UNSTABLE },
	[INLINED] = { "inlined", TYPE_TEXT, ROLE_KEY, "The innermost function inlined there",
		      COLUMN_OPTIONAL },
	[OFFSET] = { "offset", TYPE_ID, ROLE_KEY, "Bytes from the start of the function",
		     UNSTABLE },
	[STACK] = { "stack", TYPE_STACK, ROLE_KEY, "The call stack, innermost first",
		    COLUMN_OPTIONAL },
	[WORK] = { "work", TYPE_TEXT, ROLE_KEY, "The kernel work function that it ran for",
		   COLUMN_OPTIONAL },
};

struct filler {
	const struct profile *profile;
	struct table *table;
	GHashTable *files; /* the last part of a path -> the path, or NULL if several end in it */
	GArray *frames;
	bool knows_cpus;
};

static bool prepare(struct analysis *analysis, struct table *table, GError **error)
{
	sample_columns_add(analysis_state(analysis, &profile_pass), table);
	return true;
}

static const char *last_part(const char *path)
{
	const char *slash = strrchr(path, '/');

	return slash ? slash + 1 : path;
}

static void learn_file(void *key, void *value, void *files)
{
	const char *path = ((const struct profile_entry *)key)->location->file;
	void *known;

	if (path)
		g_hash_table_insert(files, (char *)last_part(path),
				    g_hash_table_lookup_extended(files, last_part(path), NULL,
								 &known) &&
						    known != path ?
					    NULL :
					    (char *)path);
}

static struct cell line_cell(const struct filler *filler, const struct location *location)
{
	const char *name = last_part(location->file);
	g_autofree char *text =
		g_strdup_printf("%s:%u",
				g_hash_table_lookup(filler->files, name) ? name : location->file,
				location->line);

	return cell_text(text);
}

static struct cell task_cell(const char *comm, u32 id)
{
	g_autofree char *text = g_strdup_printf("%s (%u)", comm ?: "?", id);

	return cell_text(text);
}

/* The idle task is no process, but this column has always given it a row. */
static const char *process_name(const struct thread *thread)
{
	if (!thread->tid)
		return thread->comm;
	return thread->process ? thread->process->name : NULL;
}

static struct cell stack_cell(const struct filler *filler, const struct profile_entry *entry)
{
	/* If the function is a key too, the stack starts at its caller, so as not to repeat it. */
	bool skipping = table_shows(filler->table, FUNCTION);
	g_autoptr(GString) text = g_string_new(NULL);

	profile_stack(entry, filler->frames);
	for (guint i = 0; i < filler->frames->len; i++) {
		const struct stack_frame *frame = &g_array_index(filler->frames, struct stack_frame,
								 i);

		if (!skipping)
			g_string_append_printf(text, "%s%s", text->len ? "\n" : "",
					       frame->function);
		skipping &= frame->is_inlined;
	}
	return cell_text(text->len ? text->str : NULL);
}

static void add_entry(void *key, void *value, void *context)
{
	const struct profile_entry *entry = key;
	const struct location *location = entry->location;
	const struct thread *thread = entry->thread;
	const struct filler *filler = context;
	struct table *table = filler->table;
	struct cell row[MAX_COLUMNS] = {
		[FUNCTION] = cell_text(location->function),
		[MODULE] = cell_text(location->module),
		[CPU] = cell_int_if(filler->knows_cpus, entry->cpu),
		[SOURCE_FILE] = cell_text(location->file),
		[INLINED] = cell_text(location->inlined ? location->inlined[0] : NULL),
		[WORK] = cell_text(entry->work),
		[OFFSET] = cell_int((s64)location->offset),
	};

	identity_fill(filler->profile->analysis, table, row,
		      &(struct identity){ .thread = thread });
	/* Samples of the idle task have pid 0, which is null in other views. */
	row[PID] = cell_int(thread->pid);
	if (table_shows(table, PROCESS))
		row[PROCESS] = task_cell(process_name(thread), thread->pid);
	if (table_shows(table, THREAD))
		row[THREAD] = task_cell(thread->comm, thread->tid);
	if (table_shows(table, LINE) && location->file)
		row[LINE] = line_cell(filler, location);
	if (table_shows(table, STACK))
		row[STACK] = stack_cell(filler, entry);
	if (!location->file && (table_shows(table, LINE) || table_shows(table, SOURCE_FILE)))
		note(table->notes,
		     "Code without debug information has no line. Build it with -g, or put its debug file under --sysroot.");
	sample_columns_add_row(filler->profile, table, row, entry);
}

/* A helper's samples, or a worker's, do not say which work item they were for. */
static void note_work(const struct profile *profile, GPtrArray *notes)
{
	g_autoptr(GHashTable) sums = g_hash_table_new(NULL, NULL);
	const double total = (double)profile_weight(profile, &profile->total);
	const struct profile_entry *entry;
	const char *largest = NULL;
	GHashTableIter iter;
	size_t most = 0;

	g_hash_table_iter_init(&iter, profile->entries);
	while (g_hash_table_iter_next(&iter, (void **)&entry, NULL)) {
		const size_t sum = GPOINTER_TO_SIZE(g_hash_table_lookup(sums, entry->work)) +
				   profile_weight(profile, entry);

		g_hash_table_insert(sums, (void *)entry->work, GSIZE_TO_POINTER(sum));
		if (entry->work &&
		    (sum > most || (sum == most && g_strcmp0(entry->work, largest) < 0))) {
			most = sum;
			largest = entry->work;
		}
	}
	if (largest && 100 * (double)most >= NOTED_WORK_PERCENT * total)
		note(notes,
		     "%.0f%% of this is for the kernel work function %s; '--group-by work,function' shows each one's hotspots.",
		     100 * (double)most / total, largest);
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct profile *profile = analysis_state(analysis, &profile_pass);
	const bool knows_cpus = !result_property(analysis->result, "sampled_cpus_unknown");
	g_autoptr(GHashTable) files = g_hash_table_new(g_str_hash, g_str_equal);
	g_autoptr(GArray) frames = g_array_new(false, false, sizeof(struct stack_frame));

	sample_notes(profile, table->notes);
	if (table_shows(table, LINE))
		g_hash_table_foreach(profile->entries, learn_file, files);
	if (table_shows(table, STACK) && !g_hash_table_size(profile->calls))
		note(table->notes, NO_STACKS_NOTE);
	g_hash_table_foreach(profile->entries, add_entry,
			     &(struct filler){ profile, table, files, frames, knows_cpus });
	sample_columns_finish(profile, table, &profile->total);
	sample_notes_unnamed(profile, table->notes, 0, 0);
	if (!table_shows(table, WORK))
		note_work(profile, table->notes);
}

static const struct view hotspots_view = {
	.name = "hotspots",
	.help = "the functions in which the CPUs spent their time",
	.columns = columns,
	.nr_columns = NR_KEYS,
	.subjects = IDENTITY_THREAD,
	.sort_by = "percent",
	.grains = { { .with = "stack", .without = "function" } },
	.passes = { &profile_pass, &formulas_pass },
	.prepare = prepare,
	.fill = fill,
};
DEFINE_VIEW(hotspots_view);

static void add_cpi(const struct profile *profile, struct table *summary)
{
	const struct profile_entry *total = &profile->total;
	const int cycles = profile->cycles, instructions = profile->instructions;
	const char *remark = why_sampled_cpi_unsure(profile);

	if (!total->events[cycles] || !total->events[instructions]) {
		summary_add(summary, "cpi", (struct cell){ 0 },
			    "cycles or instructions have no samples");
		return;
	}
	if (!remark && profile->scaled & (1U << cycles | 1U << instructions))
		remark = "scaled: the events were multiplexed";
	else if (*event_spelling_of(profile->analysis->result->header.counters[cycles].name).core)
		remark = "of one kind of core only: the first that was sampled";
	summary_add(summary, "cpi",
		    cell_real((double)total->events[cycles] / (double)total->events[instructions]),
		    remark);
}

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const struct profile *profile = analysis_state(analysis, &profile_pass);

	if (profile->cycles < 0)
		summary_add(summary, "cpi", (struct cell){ 0 },
			    "cycles and instructions were not both sampled");
	else
		add_cpi(profile, summary);
	note_unsampled(analysis, summary->notes);
	if (!own->rows->len && !result_property(analysis->result, "sampling_target"))
		return;
	sample_notes(profile, summary->notes);
	sample_notes_unnamed(profile, summary->notes, SUMMARY_UNNAMED_PERCENT,
			     SUMMARY_UNNAMED_SAMPLES);
}

static void add_headline(struct analysis *analysis, const struct table *summary, GString *line)
{
	for (guint i = 0; i < summary->rows->len; i++) {
		const struct cell *row = table_row(summary, i);

		/* The headline has no room for a caveat, so it leaves out a figure that needs one. */
		if (!strcmp(row[SUMMARY_METRIC].text, "cpi") && row[SUMMARY_NOTE].kind == CELL_NULL)
			g_string_append_printf(line, ", CPI %.3f", row[SUMMARY_VALUE].real);
	}
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	if (!own->rows->len)
		return;
	summary_heading(analysis, out, "Top hotspots", "hotspots");
	format_text_rows(own, SUMMARY_ROWS, out);
}

static const struct summary_part hotspots_part = {
	.order = 60,
	.view = &hotspots_view,
	.add_metrics = add_metrics,
	.add_headline = add_headline,
	.print = print,
};
DEFINE_SUMMARY_PART(hotspots_part);
