// SPDX-License-Identifier: GPL-2.0
#include "report/table.h"

#include <math.h>

int cell_compare(const struct cell *a, const struct cell *b)
{
	if (a->kind == CELL_NULL || b->kind == CELL_NULL)
		return (a->kind != CELL_NULL) - (b->kind != CELL_NULL);
	if (a->kind == CELL_TEXT && b->kind == CELL_TEXT)
		return strcmp(a->text, b->text);
	if (a->kind == CELL_INT && b->kind == CELL_INT)
		return (a->integer > b->integer) - (a->integer < b->integer);
	return (cell_number(a) > cell_number(b)) - (cell_number(a) < cell_number(b));
}

static void show_measures(struct table *table)
{
	table->nr_shown = table->nr_keys;
	for (u32 i = 0; i < table->nr_columns; i++)
		if (table->columns[i].role != ROLE_KEY)
			table->shown[table->nr_shown++] = i;
}

u32 table_add_column(struct table *table, const struct column *column)
{
	g_assert(table->nr_columns < MAX_COLUMNS && !table->rows->len);
	table->columns[table->nr_columns] = *column;
	if (column->role == ROLE_KEY && !(column->flags & COLUMN_OPTIONAL))
		table->shown[table->nr_keys++] = table->nr_columns;
	table->nr_columns++;
	show_measures(table);
	return table->nr_columns - 1;
}

static GHashTable *groups_new(GDestroyNotify free_value)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				     free_value);
}

struct table *table_new(const char *name, const struct column *columns, u32 count)
{
	struct table *table = g_new0(struct table, 1);

	table->name = name;
	table->rows = g_ptr_array_new_with_free_func(g_free);
	table->notes = notes_new();
	table->groups = groups_new(NULL);
	for (u32 i = 0; i < count; i++)
		table_add_column(table, &columns[i]);
	return table;
}

void table_free(struct table *table)
{
	if (!table)
		return;
	g_hash_table_unref(table->groups);
	g_ptr_array_unref(table->notes);
	g_ptr_array_unref(table->rows);
	g_free(table);
}

int table_column(const struct table *table, const char *name)
{
	for (u32 i = 0; i < table->nr_columns; i++)
		if (!g_ascii_strcasecmp(table->columns[i].name, name))
			return (int)i;
	return -1;
}

bool table_shows(const struct table *table, u32 column)
{
	for (u32 i = 0; i < table->nr_shown; i++)
		if (table->shown[i] == column)
			return true;
	return false;
}

char *table_keys(const struct table *table)
{
	GString *keys = g_string_new(NULL);

	for (u32 i = 0; i < table->nr_keys; i++)
		g_string_append_printf(keys, "%s%s", i ? "," : "",
				       table->columns[table->shown[i]].name);
	return g_string_free(keys, FALSE);
}

static bool no_such_column(const struct table *table, const char *name, bool as_key, GError **error)
{
	g_autoptr(GString) known = g_string_new(NULL);

	for (u32 i = 0; i < table->nr_columns; i++)
		if (as_key ? table->columns[i].role == ROLE_KEY : table_shows(table, i))
			g_string_append_printf(known, "%s%s", known->len ? ", " : "",
					       table->columns[i].name);
	return fail(error, "unknown column '%s'; the %s view %s by %s", name, table->name,
		    as_key ? "groups" : "sorts", known->str);
}

bool table_group_by(struct table *table, const char *keys, GError **error)
{
	g_auto(GStrv) names = g_strsplit(keys, ",", -1);

	if (!*names)
		return no_such_column(table, "", true, error);
	table->nr_keys = 0;
	table->nr_shown = 0;
	for (char **name = names; *name; name++) {
		int column = table_column(table, g_strstrip(*name));

		if (column < 0 || table->columns[column].role != ROLE_KEY)
			return no_such_column(table, *name, true, error);
		table->columns[column].flags &= ~COLUMN_NOT_IN_TEXT;
		if (!table_shows(table, column))
			table->shown[table->nr_keys++] = column;
		table->nr_shown = table->nr_keys;
	}
	show_measures(table);
	return true;
}

bool table_keep_names(struct table *table, bool strict, GError **error)
{
	u32 kept = 0;

	for (u32 i = 0; i < table->nr_keys; i++) {
		const struct column *column = &table->columns[table->shown[i]];

		if (!(column->flags & COLUMN_UNSTABLE))
			table->shown[kept++] = table->shown[i];
		else if (strict)
			return fail(
				error,
				"'%s' differs between boots or builds, so rows cannot be matched by it; group by names",
				column->name);
	}
	table->nr_keys = kept;
	table->by_name_only = true;
	show_measures(table);
	return true;
}

/* A scope is made for one run, and its name ends in that run's id, as in docker-3f9a.scope. */
static const char *scope_across_boots(const char *name)
{
	const char *id = strrchr(name, '-');
	g_autofree char *general = NULL;

	if (!id || !strpbrk(id, "0123456789"))
		return name;
	general = g_strdup_printf("%.*s-*.scope", (int)(id - name), name);
	return intern(general);
}

const char *name_across_boots(const char *name)
{
	static const char *const numbered[][2] = {
		{ "0x", "(unnamed)" },
		{ "kworker/", "kworker" },
		{ "iou-wrk-", "iou-wrk" },
		{ "iou-sqp-", "iou-sqp" },
	};

	if (!name)
		return NULL;
	if (g_str_has_suffix(name, ".scope"))
		return scope_across_boots(name);
	for (size_t i = 0; i < G_N_ELEMENTS(numbered); i++)
		if (g_str_has_prefix(name, numbered[i][0]))
			return intern(numbered[i][1]);
	return name;
}

/* Text is interned, so its address stands for it. */
GBytes *table_row_keys(const struct table *table, const struct cell *row, unsigned int mask,
		       unsigned int flags)
{
	s64 words[2 * MAX_COLUMNS];
	size_t count = 0;

	for (u32 i = 0; i < table->nr_keys; i++) {
		const struct cell *cell = &row[table->shown[i]];

		if ((table->columns[table->shown[i]].flags & mask) != flags)
			continue;
		words[count++] = cell->kind;
		words[count++] = cell->kind == CELL_NULL ? 0 : cell->integer;
	}
	return g_bytes_new(words, count * sizeof(words[0]));
}

void cell_combine(enum column_role role, struct cell *into, const struct cell *cell)
{
	bool lower_bound = into->lower_bound || cell->lower_bound;

	if (cell->kind == CELL_NULL)
		return;
	if (into->kind == CELL_NULL || (role == ROLE_MAX && cell_compare(cell, into) > 0)) {
		*into = *cell;
	} else if (role != ROLE_MAX && into->kind == CELL_INT && cell->kind == CELL_INT) {
		into->integer = (s64)((u64)into->integer + (u64)cell->integer);
	} else if (role != ROLE_MAX) {
		*into = cell_ratio(cell_number(into) + cell_number(cell),
				   into->divisor + cell->divisor);
	}
	into->lower_bound = lower_bound;
}

static void add_or_merge(struct table *table, const struct cell *cells)
{
	g_autoptr(GBytes) group = table_row_keys(table, cells, 0, 0);
	struct cell *row = g_hash_table_lookup(table->groups, group);

	if (!row) {
		row = g_memdup2(cells, table->nr_columns * sizeof(*cells));
		g_ptr_array_add(table->rows, row);
		g_hash_table_insert(table->groups, g_steal_pointer(&group), row);
		return;
	}
	for (u32 i = table->nr_keys; i < table->nr_shown; i++) {
		u32 column = table->shown[i];

		cell_combine(table->columns[column].role, &row[column], &cells[column]);
	}
}

void table_add(struct table *table, const struct cell *cells)
{
	struct cell completed[MAX_COLUMNS], renamed[MAX_COLUMNS];

	if (table->derived.value) {
		memcpy(completed, cells, (table->nr_columns - 1) * sizeof(*cells));
		completed[table->nr_columns - 1] = table->derived.value(table, cells);
		cells = completed;
	}
	if (table->by_name_only) {
		memcpy(renamed, cells, table->nr_columns * sizeof(*cells));
		for (u32 i = 0; i < table->nr_keys; i++)
			if (renamed[table->shown[i]].kind == CELL_TEXT)
				renamed[table->shown[i]].text =
					name_across_boots(renamed[table->shown[i]].text);
		cells = renamed;
	}
	add_or_merge(table, cells);
}

static double *total_of_scope(const struct table *table, GHashTable *totals, const struct cell *row)
{
	g_autoptr(GBytes) scope = table_row_keys(table, row, COLUMN_SCOPE, COLUMN_SCOPE);
	double *total = g_hash_table_lookup(totals, scope);

	if (!total) {
		total = g_new0(double, 1);
		g_hash_table_insert(totals, g_steal_pointer(&scope), total);
	}
	return total;
}

static void work_out_share(struct table *table, u32 column)
{
	int of = table_column(table, table->columns[column].share_of);
	g_autoptr(GHashTable) totals = groups_new(g_free);

	g_assert(of >= 0);
	for (guint i = 0; i < table->rows->len; i++)
		*total_of_scope(table, totals,
				table_row(table, i)) += cell_number(&table_row(table, i)[of]);
	for (guint i = 0; i < table->rows->len; i++) {
		struct cell *row = table->rows->pdata[i];

		row[column] = (struct cell){ 0 };
		if (row[of].kind != CELL_NULL)
			row[column] = cell_ratio(100 * cell_number(&row[of]),
						 *total_of_scope(table, totals, row));
	}
}

void table_finish(struct table *table)
{
	for (u32 column = 0; column < table->nr_columns; column++) {
		enum column_role role = table->columns[column].role;

		if (role == ROLE_SHARE)
			work_out_share(table, column);
		for (guint i = 0; i < table->rows->len; i++) {
			struct cell *cell = (struct cell *)table->rows->pdata[i] + column;

			if (cell->kind != CELL_REAL)
				continue;
			if (role == ROLE_SHARE || role == ROLE_RATIO)
				cell->real = cell->divisor != 0 ? cell->real / cell->divisor : NAN;
			if (!isfinite(cell->real))
				*cell = (struct cell){ 0 };
		}
	}
	g_hash_table_remove_all(table->groups);
}

void table_merge_equal_rows(struct table *table)
{
	g_autoptr(GPtrArray) rows = table->rows;

	table->rows = g_ptr_array_new_with_free_func(g_free);
	for (guint i = 0; i < rows->len; i++) {
		struct cell *row = rows->pdata[i];

		/* Ratios merge by their dividends, which table_finish() has divided already. */
		for (u32 column = 0; column < table->nr_columns; column++)
			if (table->columns[column].role == ROLE_RATIO &&
			    row[column].kind == CELL_REAL)
				row[column].real *= row[column].divisor;
		add_or_merge(table, row);
	}
	table_finish(table);
}

int table_sort_column(struct table *table, const char *name, GError **error)
{
	int column = table_column(table, name);

	if (column < 0 || !table_shows(table, column)) {
		no_such_column(table, name, false, error);
		return -1;
	}
	table->columns[column].flags &= ~COLUMN_NOT_IN_TEXT;
	return column;
}

struct sort_order {
	const struct table *table;
	u32 column;
};

static int compare_rows(const void *first, const void *second, void *context)
{
	const struct cell *a = *(struct cell *const *)first, *b = *(struct cell *const *)second;
	const struct sort_order *order = context;
	const struct table *table = order->table;
	int result = cell_compare(&a[order->column], &b[order->column]);

	if (table->columns[order->column].role != ROLE_KEY)
		result = -result;
	for (u32 i = 0; !result && i < table->nr_keys; i++)
		result = cell_compare(&a[table->shown[i]], &b[table->shown[i]]);
	return result;
}

void table_sort(struct table *table, u32 column)
{
	g_ptr_array_sort_with_data(table->rows, compare_rows,
				   &(struct sort_order){ table, column });
}
