// SPDX-License-Identifier: GPL-2.0
#include "report/html/grids.h"

#include "report/core_type_key.h"
#include "report/summary.h"

#define FEW_ROWS 20

/* A grain is filled by as many keys as possible: the first of these that gives few enough rows. */
enum detail {
	BY_ALL_KEYS,
	BY_STACK_TOO,
	BY_USUAL_KEYS,
};

struct grid {
	struct page *page;
	struct analysis *analysis;
	const struct view *view;
	const struct table *columns; /* empty, with every key that the view has here */
	struct json_object *tables;
};

bool grids_prepare(struct analysis *analysis, GError **error)
{
	g_autoptr(GPtrArray) views = views_sorted();

	g_ptr_array_remove(views, (void *)&summary_view);
	for (guint i = 0; i < views->len; i++) {
		g_autoptr(table_t) table = view_prepare(views->pdata[i], analysis, NULL, error);

		if (!table)
			return false;
	}
	return true;
}

/* Leaves each ratio undivided, so that the page can merge rows as the table does. */
static void fill_undivided(const struct grid *grid, struct table *table)
{
	u64 ratios = 0;

	for (u32 i = 0; i < table->nr_columns; i++) {
		struct column *column = &table->columns[i];

		if (column->role == ROLE_RATIO && !(column->flags & COLUMN_AFTER_MERGE)) {
			column->role = ROLE_SUM;
			ratios |= 1ULL << i;
		}
	}
	view_fill(grid->view, grid->analysis, table);
	for (u32 i = 0; i < table->nr_columns; i++)
		if (ratios >> i & 1)
			table->columns[i].role = ROLE_RATIO;
}

/* Adds a table, with the keys that must and must not be in use for it to apply. */
static void add_table(const struct grid *grid, struct table *table, const struct grain *grain)
{
	struct json_object *object = json_push(grid->tables, page_table(grid->page, table));
	struct json_object *with = json_put(object, "with", json_object_new_array());
	struct json_object *without = json_put(object, "without", json_object_new_array());

	for (u32 i = 0; i < grid->columns->nr_columns; i++) {
		const struct column *column = &grid->columns->columns[i];

		if (column->role == ROLE_KEY && grain_needs(grain, column->name))
			json_push(with, page_text(grid->page, column->name));
		else if (column->role == ROLE_KEY && !grain_allows(grain, column->name))
			json_push(without, page_text(grid->page, column->name));
	}
}

static void add_exact(const struct grid *grid, struct table *table)
{
	g_autofree char *keys = table_keys(table);

	add_table(grid, table, &(struct grain){ .with = keys, .only = keys });
}

/* The passes are there, and the keys have been checked, so preparing a table cannot fail. */
static void add_grouping(const struct grid *grid, const char *keys)
{
	g_autoptr(table_t) table = view_prepare(grid->view, grid->analysis, keys, NULL);

	fill_undivided(grid, table);
	add_exact(grid, table);
}

static char *keys_of_grain(const struct grid *grid, const struct grain *grain, enum detail detail)
{
	GString *keys = g_string_new(NULL);

	for (u32 i = 0; i < grid->columns->nr_columns; i++) {
		const struct column *column = &grid->columns->columns[i];
		const bool is_wanted = detail == BY_ALL_KEYS ||
				       !(column->flags & COLUMN_OPTIONAL) ||
				       (detail == BY_STACK_TOO && column->type == TYPE_STACK);

		if (column->role == ROLE_KEY && grain_allows(grain, column->name) &&
		    (is_wanted || grain_needs(grain, column->name)))
			g_string_append_printf(keys, "%s%s", keys->len ? "," : "", column->name);
	}
	return g_string_free(keys, FALSE);
}

/* A small view gets each grouping by one or two keys that no grain can give. */
static void add_unmerged_groupings(const struct grid *grid)
{
	const struct table *all = grid->columns;

	for (u32 first = 0; first < all->nr_columns; first++) {
		for (u32 second = first; second < all->nr_columns; second++) {
			g_autofree char *keys = g_strjoin(",", all->columns[first].name,
							  all->columns[second].name, NULL);
			g_autoptr(table_t) table = view_prepare(grid->view, grid->analysis, keys,
								NULL);

			if (!table || !grid->view->grains[table->grain].never_merges)
				continue;
			fill_undivided(grid, table);
			add_exact(grid, table);
		}
	}
}

/* Sums over a part of the rows would be wrong, so a grain with too many has no table. */
static void add_grain(const struct grid *grid, u32 index)
{
	const struct grain *grain = &grid->view->grains[index];
	g_autoptr(table_t) nothing = table_new(grid->view->name, NULL, 0);

	for (enum detail detail = BY_ALL_KEYS; !grain->never_merges && detail <= BY_USUAL_KEYS;
	     detail++) {
		g_autofree char *keys = keys_of_grain(grid, grain, detail);
		g_autoptr(table_t) table = view_prepare(grid->view, grid->analysis, keys, NULL);

		if (!table)
			break;
		table->grain = index;
		fill_undivided(grid, table);
		if (table->rows->len <= PAGE_MOST_ROWS) {
			add_table(grid, table, grain);
			return;
		}
	}
	add_table(grid, nothing, grain);
}

static bool fits_any(const struct grain *grain)
{
	return !grain->with && !grain->without && !grain->only;
}

static bool has_unmerged_grain(const struct view *view)
{
	for (u32 i = 0; i < MAX_GRAINS; i++)
		if (view->grains[i].never_merges)
			return true;
	return false;
}

static bool has_optional_keys(const struct table *table)
{
	for (u32 i = 0; i < table->nr_columns; i++)
		if (table->columns[i].flags & COLUMN_OPTIONAL)
			return true;
	return false;
}

static struct json_object *new_view(struct page *page, const struct view *view,
				    const struct table *columns, const struct table *usual)
{
	struct json_object *object = json_object_new_object();
	struct json_object *keys = json_put(object, "keys", json_object_new_array());
	struct json_object *why = json_put(object, "whyEmpty", json_object_new_array());

	json_put(object, "name", page_text(page, view->name));
	json_put(object, "help", page_text(page, view->help));
	json_put(object, "sortBy", page_text(page, view->sort_by));
	json_put(object, "totalsKey", page_text(page, view->totals_key));
	json_put(object, "isEmpty", json_object_new_boolean(!usual->rows->len));
	for (u32 i = 0; i < columns->nr_columns; i++)
		if (columns->columns[i].role == ROLE_KEY)
			json_push(keys, page_column(page, &columns->columns[i]));
	for (guint i = usual->nr_general_notes; !usual->rows->len && i < usual->notes->len; i++)
		json_push(why, page_text(page, usual->notes->pdata[i]));
	return object;
}

void grids_add_fixed(struct page *page, const struct view *view, struct table *table,
		     struct json_object *views)
{
	struct json_object *object = json_push(views, new_view(page, view, table, table));

	add_exact(&(struct grid){ page, NULL, view, table,
				  json_put(object, "tables", json_object_new_array()) },
		  table);
}

static void add_view(struct grid *grid, struct json_object *views)
{
	const struct settings *settings = grid->analysis->settings;
	const struct trace_header *header = &grid->analysis->result->header;
	const struct view *view = grid->view;
	const bool is_asked_for = !g_ascii_strcasecmp(settings_get(settings, "view") ?: "",
						      view->name);
	const char *asked_keys = is_asked_for ? settings_get(settings, "group-by") : NULL;
	g_autoptr(table_t) columns = view_prepare(view, grid->analysis, NULL, NULL);
	g_autoptr(table_t) usual = view_prepare(view, grid->analysis, NULL, NULL);
	bool is_all = fits_any(view->grains);

	core_type_key_add_if_named(columns, header,
				   trace_is_hybrid(header) ? CORE_TYPE_KEY : asked_keys);
	grid->columns = columns;
	fill_undivided(grid, usual);
	grid->tables = json_put(json_push(views, new_view(grid->page, view, columns, usual)),
				"tables", json_object_new_array());
	is_all &= !has_optional_keys(columns) && usual->rows->len <= PAGE_MOST_ROWS;
	if (is_all) {
		add_table(grid, usual, view->grains);
		return;
	}
	add_exact(grid, usual);
	if (usual->rows->len && usual->rows->len <= FEW_ROWS && has_unmerged_grain(view))
		add_unmerged_groupings(grid);
	g_ptr_array_set_size(usual->rows, 0);
	if (asked_keys)
		add_grouping(grid, asked_keys);
	for (u32 i = 0; i < MAX_GRAINS && (!i || !fits_any(&view->grains[i - 1])); i++)
		add_grain(grid, i);
}

void grids_add(struct page *page, struct analysis *analysis, struct json_object *views)
{
	g_autoptr(GPtrArray) all = views_sorted();

	g_ptr_array_remove(all, (void *)&summary_view);
	for (guint i = 0; i < all->len; i++)
		add_view(&(struct grid){ page, analysis, all->pdata[i] }, views);
}
