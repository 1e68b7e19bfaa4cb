// SPDX-License-Identifier: GPL-2.0
#include "report/html/data.h"

#include "base/text.h"
#include "page_template.h"
#include "report/html/deflated.h"

/* Comes before a list's number, where the list belongs. In strings, json-c escapes it. */
#define LIST_MARK '\1'

struct page_list {
	struct deflated *json;
	guint number;
	bool has_elements;
};

static void free_list(void *list)
{
	deflated_free(((struct page_list *)list)->json);
	g_free(list);
}

struct page *page_new(void)
{
	struct page *page = g_new(struct page, 1);

	page->root = json_object_new_object();
	page->strings = json_put(page->root, "strings", json_object_new_array());
	page->string_indices = g_hash_table_new(g_str_hash, g_str_equal);
	page->lists = g_ptr_array_new_with_free_func(free_list);
	return page;
}

void page_free(struct page *page)
{
	g_hash_table_unref(page->string_indices);
	g_ptr_array_unref(page->lists);
	json_object_put(page->root);
	g_free(page);
}

static size_t string_index(struct page *page, const char *text, const char *keep)
{
	g_autofree char *printable = text_printable(text, keep);
	size_t index = json_object_array_length(page->strings);
	struct json_object *string;
	void *known;

	if (g_hash_table_lookup_extended(page->string_indices, printable, NULL, &known))
		return GPOINTER_TO_SIZE(known);
	string = json_push(page->strings, json_object_new_string(printable));
	if (string)
		g_hash_table_insert(page->string_indices, (char *)json_object_get_string(string),
				    GSIZE_TO_POINTER(index));
	return index;
}

static struct json_object *new_reference(struct page *page, const char *text, const char *keep)
{
	char digits[24];

	if (!text)
		return NULL;
	g_snprintf(digits, sizeof(digits), "%zu", string_index(page, text, keep));
	return json_object_new_string(digits);
}

struct json_object *page_text(struct page *page, const char *text)
{
	return new_reference(page, text, "");
}

struct json_object *page_stack(struct page *page, const char *frames)
{
	return new_reference(page, frames, "\n");
}

struct json_object *page_texts(struct page *page, const GPtrArray *texts)
{
	struct json_object *array = json_object_new_array();

	for (guint i = 0; i < texts->len; i++)
		json_push(array, page_text(page, texts->pdata[i]));
	return array;
}

struct json_object *page_verbatim(GString *json)
{
	struct json_object *value = json_object_new_array();

	json_object_set_serializer(value, json_object_userdata_to_json_string,
				   g_string_free(json, FALSE), json_object_free_userdata);
	return value;
}

struct page_list *page_list_new(struct page *page)
{
	struct page_list *list = g_new(struct page_list, 1);

	*list = (struct page_list){ deflated_new(), page->lists->len };
	deflated_write(list->json, "[", 1);
	g_ptr_array_add(page->lists, list);
	return list;
}

void page_list_add(struct page_list *list, struct json_object *element)
{
	size_t size = 0;
	const char *json = json_object_to_json_string_length(element, JSON_C_TO_STRING_PLAIN,
							     &size);

	if (list->has_elements)
		deflated_write(list->json, ",", 1);
	list->has_elements = true;
	deflated_write(list->json, json, size);
	json_object_put(element);
}

struct json_object *page_list_end(struct page_list *list)
{
	GString *mark = g_string_new(NULL);

	deflated_write(list->json, "]", 1);
	deflated_close(list->json);
	g_string_printf(mark, "%c%u", LIST_MARK, list->number);
	return page_verbatim(mark);
}

struct json_object *page_column(struct page *page, const struct column *column)
{
	static const char *const types[] = {
		[TYPE_TEXT] = "text",	    [TYPE_STACK] = "stack", [TYPE_ID] = "id",
		[TYPE_COUNT] = "count",	    [TYPE_NS] = "ns",	    [TYPE_REAL] = "real",
		[TYPE_PERCENT] = "percent", [TYPE_BOOL] = "bool",
	};
	static const char *const roles[] = {
		[ROLE_KEY] = "key",	[ROLE_SUM] = "sum",	[ROLE_MAX] = "max",
		[ROLE_RATIO] = "ratio", [ROLE_SHARE] = "share",
	};
	static const struct {
		unsigned int flag;
		const char *name;
	} flags[] = {
		{ COLUMN_SCOPE, "scope" },
		{ COLUMN_AFTER_MERGE, "afterMerge" },
		{ COLUMN_ALWAYS, "always" },
	};
	struct json_object *object = json_object_new_object();

	json_put(object, "name", page_text(page, column->name));
	json_put(object, "type", page_text(page, types[column->type]));
	json_put(object, "role", page_text(page, roles[column->role]));
	json_put(object, "description", page_text(page, column->description));
	json_put(object, "shareOf", page_text(page, column->share_of));
	for (size_t i = 0; i < G_N_ELEMENTS(flags); i++)
		if (column->flags & flags[i].flag)
			json_put(object, flags[i].name, json_object_new_boolean(true));
	return object;
}

static struct json_object *new_cell(struct page *page, const struct column *column,
				    const struct cell *cell)
{
	struct json_object *value, *triple;

	if (cell->kind == CELL_NULL)
		return NULL;
	if (cell->kind == CELL_TEXT)
		return new_reference(page, cell->text, column->type == TYPE_STACK ? "\n" : "");
	value = cell->kind == CELL_INT ? json_int(cell->integer) :
					 json_object_new_double(cell->real);
	if (!cell->lower_bound &&
	    (column->role != ROLE_RATIO || column->flags & COLUMN_AFTER_MERGE))
		return value;
	triple = json_object_new_array_ext(3);
	json_push(triple, value);
	json_push(triple, json_int(cell->lower_bound));
	json_push(triple, json_object_new_double(cell->divisor));
	return triple;
}

struct json_object *page_table(struct page *page, struct table *table)
{
	struct json_object *object = json_object_new_object();
	struct json_object *columns = json_put(object, "columns", json_object_new_array());
	struct page_list *rows = page_list_new(page);
	const guint nr_rows = table->rows->len + table->nr_unkept_rows;

	if (nr_rows > PAGE_MOST_ROWS)
		note(table->notes,
		     "The page has only the first %u of these %u rows. --format csv gives all.",
		     PAGE_MOST_ROWS, nr_rows);
	json_put(object, "name", page_text(page, table->name));
	json_put(object, "notes", page_texts(page, table->notes));
	for (u32 i = 0; i < table->nr_shown; i++)
		json_push(columns, page_column(page, &table->columns[table->shown[i]]));
	for (guint i = 0; i < MIN(table->rows->len, PAGE_MOST_ROWS); i++) {
		struct json_object *row = json_object_new_array_ext((int)table->nr_shown);

		for (const u32 *shown = table->shown; shown < table->shown + table->nr_shown;
		     shown++)
			json_push(row, new_cell(page, &table->columns[*shown],
						&table_row(table, i)[*shown]));
		page_list_add(rows, row);
	}
	json_put(object, "rows", page_list_end(rows));
	return object;
}

struct json_object *page_push_windows(struct json_object *pairs, const GArray *windows)
{
	for (guint i = 0; i < windows->len; i++) {
		const struct window *window = &g_array_index(windows, struct window, i);
		struct json_object *pair = json_push(pairs, json_object_new_array_ext(2));

		json_push(pair, json_int(window->start_ns));
		json_push(pair, json_int(window->end_ns));
	}
	return pairs;
}

static char *encode_with_lists(const struct page *page, const char *json)
{
	struct deflated *whole = deflated_new();
	char *encoded;

	for (const char *mark; (mark = strchr(json, LIST_MARK));) {
		const struct page_list *list;

		deflated_write(whole, json, mark - json);
		list = page->lists->pdata[g_ascii_strtoull(mark + 1, (char **)&json, 10)];
		deflated_append(whole, list->json);
	}
	deflated_write(whole, json, strlen(json));
	encoded = deflated_encode(whole);
	deflated_free(whole);
	return encoded;
}

/* As base64, nothing that a name contains can end the element that holds it. */
bool page_write(struct page *page, FILE *out, GError **error)
{
	const char *json = json_object_to_json_string_ext(page->root, JSON_C_TO_STRING_PLAIN);
	g_autofree char *encoded = json ? encode_with_lists(page, json) : NULL;

	if (!encoded)
		return fail(error,
			    "no memory for the page; make one of less time with --from and --to");
	fwrite(page_template, 1, sizeof(page_template), out);
	fprintf(out, "<script id=\"data\" type=\"application/octet-stream\">%s</script>\n",
		encoded);
	return true;
}
