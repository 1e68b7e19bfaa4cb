// SPDX-License-Identifier: GPL-2.0
#include "top/state.h"

#include "analysis/replay/replay.h"
#include "base/text.h"
#include "report/culprit_text.h"
#include "report/formats/format.h"
#include "report/summary.h"
#include "report/verdict.h"

#define DETAIL_PROCESSES 5

static const char *const tab_names[] = { "culprits", "wakeups",	 "timers", "storms", "idle",
					 "tasks",    "hotspots", "freq",   "energy", "work" };

/* The first sentence of the verdict, or NULL. */
static char *describe_worst(const struct analysis *analysis)
{
	const GArray *storms = storm_culprits(analysis);
	g_autoptr(GPtrArray) large = large_culprits(analysis);
	g_autoptr(GPtrArray) lines = NULL;

	if (storms->len) {
		const struct storm *storm = &g_array_index(storms, struct storm, 0);
		g_autofree char *text = verdict_lead(analysis, storm) ?:
						verdict_headline(analysis, storm);

		return g_strconcat("STORM  ", text, NULL);
	}
	if (!large->len)
		return NULL;
	lines = culprit_verdict(analysis, large->pdata[0]);
	return g_strconcat("WAKES  ", lines->pdata[0], NULL);
}

static char *describe_finding(const struct finding *finding)
{
	return g_strconcat(finding->label, "  ", finding->paragraphs->pdata[0], NULL);
}

/* Returns its place. A view that already has a tab keeps it. */
static guint add_tab(struct top_state *state, const struct view *view)
{
	guint place;

	if (g_ptr_array_find(state->tabs, view, &place))
		return place;
	g_ptr_array_add(state->tabs, (void *)view);
	return state->tabs->len - 1;
}

static void set_headlines(struct top_state *state, struct analysis *analysis,
			  const struct table *summary)
{
	g_autoptr(GPtrArray) findings = summary_findings(analysis);

	g_free(state->headline);
	state->headline = summary_headline(analysis, summary);
	g_free(state->verdict);
	state->verdict = findings->len ? describe_finding(findings->pdata[0]) :
					 describe_worst(analysis);
	for (guint i = 0; i < findings->len; i++)
		add_tab(state, view_find(((struct finding *)findings->pdata[i])->view, NULL));
}

/* The current view of the current result; with more keys, each of its rows divided by those. */
static struct table *analyse(struct top_state *state, const char *more_keys, GError **error)
{
	const struct view *view = state->tabs->pdata[state->tab];
	g_autoptr(symbols_t) symbols = symbols_open(state->result, NULL, error);
	g_autoptr(analysis_t) analysis =
		symbols ? analysis_new(state->result, symbols, state->settings, error) : NULL;
	g_autoptr(table_t) summary = analysis ? view_prepare(&summary_view, analysis, NULL, error) :
						NULL;
	g_autoptr(GString) keys = more_keys ? g_string_new(more_keys) : NULL;
	g_autoptr(table_t) table = NULL;

	for (u32 i = 0; keys && i < state->table->nr_keys; i++)
		g_string_append_printf(keys, ",%s",
				       state->table->columns[state->table->shown[i]].name);
	table = summary ? view_prepare(view, analysis, keys ? keys->str : NULL, error) : NULL;
	if (!table || !analysis_run(analysis, error))
		return NULL;
	identity_show_instances(analysis, table);
	view_fill(&summary_view, analysis, summary);
	view_fill(view, analysis, table);
	set_headlines(state, analysis, summary);
	return g_steal_pointer(&table);
}

static bool update_table(struct top_state *state, GError **error)
{
	if (!state->result)
		return true;
	table_free(state->table);
	intern_drop_passing();
	state->table = analyse(state, NULL, error);
	if (state->table && state->sorted_by >= 0)
		table_sort(state->table, state->sorted_by);
	return state->table;
}

/* Long lines are folded rather than cut, because a frame ends with its line number. */
static void add_detail(struct top_state *state, const char *lead, const char *text)
{
	g_autofree char *printable = text_printable(text, "");
	const glong room = MAX(state->width - (int)strlen(lead), 8);

	for (glong at = 0; at == 0 || at < g_utf8_strlen(printable, -1); at += room) {
		g_autofree char *part = g_utf8_substring(
			printable, at, MIN(at + room, g_utf8_strlen(printable, -1)));

		g_ptr_array_add(state->detail,
				g_strdup_printf("%*s%s", (int)strlen(lead), at ? "" : lead, part));
	}
}

static void add_stack(struct top_state *state, const struct table *stacks, const struct cell *row)
{
	const struct cell *stack = &row[table_column(stacks, "stack")];
	const u32 measure = stacks->shown[stacks->nr_keys];
	g_autofree char *value = format_cell(&stacks->columns[measure], &row[measure]);
	g_auto(GStrv) frames =
		g_strsplit(stack->kind == CELL_TEXT ? stack->text : "(none was seen)", "\n", -1);

	add_detail(state, "", "");
	g_ptr_array_add(state->detail,
			g_strdup_printf("Stack (%s %s):", stacks->columns[measure].name, value));
	for (char **frame = frames; *frame; frame++) {
		g_autofree char *name = text_name(*frame);

		add_detail(state, "  ", name);
	}
}

static bool is_part_of(const struct table *table, const struct cell *row, const struct cell *part)
{
	for (u32 i = 0; i < table->nr_keys; i++)
		if (cell_compare(&row[table->shown[i]], &part[table->shown[i]]))
			return false;
	return true;
}

static const char *text_in(const struct table *table, const struct cell *row, const char *key)
{
	const struct cell *cell = &row[table_column(table, key)];

	return cell->kind == CELL_TEXT ? cell->text : NULL;
}

static void add_process(struct top_state *state, const struct table *parts, const struct cell *part)
{
	const struct process_identity process = {
		.pid = (u32)cell_number(&part[table_column(parts, "pid")]),
		.name = text_in(parts, part, "process"),
		.command = text_in(parts, part, "command"),
		.unit = text_in(parts, part, "unit"),
		.container = text_in(parts, part, "container"),
	};
	g_autofree char *words = process.pid ? process_describe(&process) : NULL;

	if (words)
		add_detail(state, "process   ", words);
}

/* The processes behind a row, the largest first. */
static bool add_processes(struct top_state *state, const struct cell *row, GError **error)
{
	static const char *const wanted[] = { "pid", "process", "command", "unit", "container" };
	g_autoptr(GString) keys = g_string_new(NULL);
	g_autoptr(table_t) parts = NULL;
	guint count = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(wanted); i++) {
		const int column = table_column(state->table, wanted[i]);

		if (column < 0)
			return true;
		if (!table_shows(state->table, column))
			g_string_append_printf(keys, "%s%s", keys->len ? "," : "", wanted[i]);
	}
	if (!keys->len)
		return true;
	parts = analyse(state, keys->str, error);
	for (guint i = 0; parts && i < parts->rows->len; i++)
		if (is_part_of(state->table, row, table_row(parts, i)) &&
		    ++count <= DETAIL_PROCESSES)
			add_process(state, parts, table_row(parts, i));
	if (count > DETAIL_PROCESSES)
		g_ptr_array_add(state->detail,
				g_strdup_printf("process   and %u more", count - DETAIL_PROCESSES));
	return parts;
}

static bool open_detail(struct top_state *state, GError **error)
{
	const struct table *table = state->table;
	g_autoptr(table_t) stacks = NULL;
	const struct cell *row;

	if (!table || !table->rows->len)
		return true;
	row = table_row(table, state->selected);
	state->detail = g_ptr_array_new_with_free_func(g_free);
	state->first_detail = 0;
	for (u32 i = 0; i < table->nr_keys; i++) {
		const struct column *column = &table->columns[table->shown[i]];
		g_autofree char *lead = g_strdup_printf("%-10s", column->name);
		g_autofree char *value = format_cell(column, &row[table->shown[i]]);

		add_detail(state, lead, value);
	}
	if (!add_processes(state, row, error))
		return false;
	if (table_column(table, "stack") < 0)
		return true;
	stacks = analyse(state, "stack", error);
	for (guint i = 0; stacks && i < stacks->rows->len; i++)
		if (is_part_of(table, row, table_row(stacks, i)))
			add_stack(state, stacks, table_row(stacks, i));
	return stacks;
}

bool top_choose_tab(struct top_state *state, guint tab, GError **error)
{
	state->tab = tab % state->tabs->len;
	state->sorted_by = -1;
	state->selected = 0;
	g_clear_pointer(&state->detail, g_ptr_array_unref);
	return update_table(state, error);
}

void top_move_sort(struct top_state *state, int step)
{
	const struct view *view = state->tabs->pdata[state->tab];
	struct table *table = state->table;
	int column = state->sorted_by;
	u32 place = 0;

	if (!table || state->detail)
		return;
	if (column < 0 && view->sort_by)
		column = table_column(table, view->sort_by);
	while (place < table->nr_shown - 1 && (int)table->shown[place] != column)
		place++;
	state->sorted_by = (int)table->shown[(place + table->nr_shown + step) % table->nr_shown];
	table_sort(table, state->sorted_by);
}

void top_move_row(struct top_state *state, int step)
{
	guint *row = state->detail ? &state->first_detail : &state->selected;

	*row = MAX((int)*row + step, 0);
}

bool top_toggle_detail(struct top_state *state, GError **error)
{
	if (!state->detail)
		return open_detail(state, error);
	top_close_detail(state);
	return true;
}

void top_close_detail(struct top_state *state)
{
	g_clear_pointer(&state->detail, g_ptr_array_unref);
}

void top_scroll(struct top_state *state, guint page_rows)
{
	if (state->detail)
		state->first_detail = MIN(state->first_detail, state->detail->len - 1);
	if (state->detail || !state->table)
		return;
	state->selected = MIN(state->selected, MAX(state->table->rows->len, 1) - 1);
	state->first = MIN(state->first, state->selected);
	if (state->selected >= state->first + page_rows)
		state->first = state->selected - page_rows + 1;
}

bool top_take_result(struct top_state *state, struct result *result, GError **error)
{
	if (top_is_frozen(state)) {
		result_close(result);
		return true;
	}
	result_close(state->result);
	state->result = result;
	return update_table(state, error);
}

void top_state_init(struct top_state *state, const struct view *view,
		    const struct settings *settings, int width)
{
	*state = (struct top_state){
		.settings = settings,
		.width = width,
		.tabs = g_ptr_array_new(),
		.sorted_by = -1,
	};
	for (size_t i = 0; i < G_N_ELEMENTS(tab_names); i++)
		if (view_find(tab_names[i], NULL))
			g_ptr_array_add(state->tabs, (void *)view_find(tab_names[i], NULL));
	state->tab = add_tab(state, view);
}

void top_state_clear(struct top_state *state)
{
	top_close_detail(state);
	g_ptr_array_unref(state->tabs);
	table_free(state->table);
	result_close(state->result);
	g_free(state->headline);
	g_free(state->verdict);
}
