// SPDX-License-Identifier: GPL-2.0
#include "report/html/html.h"

#include <unistd.h>

#include "report/diff/verdict.h"
#include "report/html/result.h"
#include "analysis/replay/replay.h"

/*
 * The number of facts is limited, because each takes a few bytes of the page, and every redraw of
 * the timeline may visit it.
 */
#define PAGE_FACTS 500000

static const struct option_spec page_options[] = {
	{ "view", "page-facts", 0, "N",
	  "in html, the most facts to keep before time gets coarser (" G_STRINGIFY(
		  PAGE_FACTS) ")" },
};
DEFINE_OPTIONS(page_options);

static struct json_object *new_keys(struct page *page, const struct table *table)
{
	struct json_object *keys = json_object_new_array();

	for (u32 i = 0; i < table->nr_keys; i++)
		json_push(keys, page_text(page, table->columns[table->shown[i]].name));
	return keys;
}

/* What the page shows first. A wrong view or column is the same error as in other formats. */
static bool add_start(struct page *page, struct analysis *analysis, GError **error)
{
	const char *name = settings_get(analysis->settings, "view");
	const char *group_by = settings_get(analysis->settings, "group-by");
	const char *sort_by = settings_get(analysis->settings, "sort");
	const struct view *view = view_find(name ? name : "summary", error);
	g_autoptr(table_t) table = view ? view_prepare(view, analysis, group_by, error) : NULL;
	struct json_object *start = json_put(page->root, "start", json_object_new_object());
	int column = table && sort_by ? table_sort_column(table, sort_by, error) : 0;

	if (!table || column < 0)
		return false;
	for (u32 i = 0; i < table->nr_keys; i++) {
		const struct column *key = &table->columns[table->shown[i]];

		if (table->derived.value)
			return fail(
				error,
				"a page cannot group by 'core_type'; use another --format, or choose a core type with --cpu");
		if (key->flags & COLUMN_OPTIONAL && identity_is_process_key(key))
			return fail(
				error,
				"a page cannot group by '%s'; use another --format, or choose processes with --process, --unit or --cgroup",
				key->name);
	}
	json_put(start, "view", page_text(page, view->name));
	json_put(start, "keys", group_by ? new_keys(page, table) : NULL);
	json_put(start, "sort", page_text(page, sort_by ? table->columns[column].name : NULL));
	return true;
}

static void add_metrics(struct page *page)
{
	struct json_object *all = json_put(page->root, "metrics", json_object_new_object());

	for (size_t i = 0; i < registry_size(metrics); i++) {
		const struct metric_list *list = registry_at(metrics, i);

		for (const struct metric *metric = list->metrics;
		     metric < list->metrics + list->count; metric++) {
			struct json_object *object = json_put(all, metric->name,
							      json_object_new_object());

			json_put(object, "description", page_text(page, metric->description));
			json_put(object, "view", page_text(page, metric->view));
			json_put(object, "measure", page_text(page, metric->measure));
		}
	}
}

static struct page *begin_page(struct analysis *analysis, FILE *out, size_t *most_facts,
			       GError **error)
{
	g_autoptr(page_t) page = page_new();
	double facts = PAGE_FACTS;

	if (isatty(fileno(out))) {
		fail(error,
		     "a page is of no use in a terminal; give it a name, as in -o report.html");
		return NULL;
	}
	if (!settings_real(analysis->settings, "page-facts", 100, 10 * PAGE_FACTS, &facts, error) ||
	    !add_start(page, analysis, error))
		return NULL;
	add_metrics(page);
	json_put(page->root, "results", json_object_new_array());
	*most_facts = (size_t)facts;
	return g_steal_pointer(&page);
}

/* Runs the analysis, and begins its result in the page. */
static struct json_object *run(struct page *page, struct analysis *analysis, GError **error)
{
	if (!analysis_run(analysis, error))
		return NULL;
	return json_push(json_object_object_get(page->root, "results"),
			 html_result_begin(page, analysis));
}

bool html_report(struct analysis *analysis, FILE *out, GError **error)
{
	size_t most_facts;
	g_autoptr(page_t) page = begin_page(analysis, out, &most_facts, error);
	g_autoptr(GArray) grids = page ? html_result_prepare(analysis, most_facts, error) : NULL;
	g_autoptr(table_t) summary = grids ? view_prepare(&summary_view, analysis, NULL, error) :
					     NULL;
	struct json_object *result = summary ? run(page, analysis, error) : NULL;

	if (!result)
		return false;
	view_fill(&summary_view, analysis, summary);
	html_result_finish(page, analysis, grids, summary, result);
	return page_write(page, out, error);
}

static GPtrArray *add_all_views(struct comparison *comparison, GError **error)
{
	g_autoptr(GPtrArray) views = views_sorted();
	g_autoptr(GPtrArray) pairs = g_ptr_array_new();

	for (guint i = 0; i < views->len; i++) {
		struct view_pair *pair = comparison_add(comparison, views->pdata[i], NULL, error);

		if (!pair)
			return NULL;
		g_ptr_array_add(pairs, pair);
	}
	return g_steal_pointer(&pairs);
}

/* One view at a time, since a table of differences has a row for each measure of each row. */
static void add_differences(struct page *page, struct comparison *comparison,
			    const GPtrArray *pairs)
{
	struct json_object *compared = json_put(page->root, "comparison", json_object_new_object());
	struct json_object *tables = json_put(compared, "tables", json_object_new_array());
	g_autoptr(GPtrArray) verdict = diff_verdict(comparison);
	g_autofree char *lengths = diff_describe_lengths(comparison);

	json_put(compared, "verdict", page_texts(page, verdict));
	json_put(compared, "lengths", page_text(page, lengths));
	comparison_drop_rows(comparison, comparison->causes);
	comparison_drop_rows(comparison, comparison->culprits);
	for (guint i = 0; i < pairs->len; i++) {
		struct view_pair *pair = pairs->pdata[i];

		pair->most_rows = PAGE_MOST_ROWS;
		comparison_fill(comparison, pair);
		json_push(tables, page_view(page, pair->view, pair->diff));
		comparison_drop_rows(comparison, pair);
	}
}

bool html_diff(struct comparison *comparison, FILE *out, GError **error)
{
	size_t facts;
	g_autoptr(page_t) page = begin_page(comparison->new, out, &facts, error);
	g_autoptr(GArray) base = page ? html_result_prepare(comparison->base, facts / 2, error) :
					NULL;
	g_autoptr(GArray) new = base ? html_result_prepare(comparison->new, facts / 2, error) :
				       NULL;
	g_autoptr(GPtrArray) pairs = new ? add_all_views(comparison, error) : NULL;
	struct json_object *base_result = pairs ? run(page, comparison->base, error) : NULL;
	struct json_object *new_result = base_result ? run(page, comparison->new, error) : NULL;

	if (!new_result)
		return false;
	comparison_conclude(comparison);
	add_differences(page, comparison, pairs);
	html_result_finish(page, comparison->base, base, comparison->summary->base, base_result);
	html_result_finish(page, comparison->new, new, comparison->summary->new, new_result);
	return page_write(page, out, error);
}
