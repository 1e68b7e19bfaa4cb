/* SPDX-License-Identifier: GPL-2.0 */
/* What the page is told, as JSON. web/figures/data.js reads it, and declares its types. */
#ifndef PWR_REPORT_HTML_DATA_H
#define PWR_REPORT_HTML_DATA_H

#include <json.h>
#include <stdio.h>

#include "report/view.h"

#define PAGE_MOST_ROWS 50000

typedef struct page {
	struct json_object *root;
	struct json_object *strings;
	GHashTable *string_indices;
	GPtrArray *lists; /* of struct page_list */
} page_t;

struct page *page_new(void);
void page_free(struct page *page);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(page_t, page_free)

/* Text is made printable and stored once; the value is its index, as a string. NULL is null. */
struct json_object *page_text(struct page *page, const char *text);
struct json_object *page_stack(struct page *page, const char *frames);
struct json_object *page_texts(struct page *page, const GPtrArray *texts);
/* The columns in use, the rows and the notes, which say if there were too many rows. */
struct json_object *page_table(struct page *page, struct table *table);
struct json_object *page_column(struct page *page, const struct column *column);
/* Appends a pair of times for each struct window, and returns pairs. */
struct json_object *page_push_windows(struct json_object *pairs, const GArray *windows);
/* Takes text that is JSON already. For long arrays, which would be large as objects. */
struct json_object *page_verbatim(GString *json);

/*
 * A long array, which is kept compressed: as json-c's objects it would take hundreds of times the
 * memory. The page owns it.
 */
struct page_list *page_list_new(struct page *page);
/* Takes the element, which must hold no list. */
void page_list_add(struct page_list *list, struct json_object *element);
/* The value that stands for it. */
struct json_object *page_list_end(struct page_list *list);

/* The whole file. */
bool page_write(struct page *page, FILE *out, GError **error);

/* These return the value, which its parent then owns. */
static inline struct json_object *json_put(struct json_object *object, const char *key,
					   struct json_object *value)
{
	json_object_object_add(object, key, value);
	return value;
}

static inline struct json_object *json_push(struct json_object *array, struct json_object *value)
{
	json_object_array_add(array, value);
	return value;
}

static inline struct json_object *json_int_if(bool known, s64 value)
{
	return known ? json_object_new_int64(value) : NULL;
}

static inline struct json_object *json_int(s64 value)
{
	return json_object_new_int64(value);
}

#endif
