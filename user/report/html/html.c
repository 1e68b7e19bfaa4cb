// SPDX-License-Identifier: GPL-2.0
#include "report/html/html.h"

#include <unistd.h>

#include "report/diff/verdict.h"
#include "report/html/grids.h"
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

static const struct view *asked_view(const struct analysis *analysis, GError **error)
{
	return view_find(settings_get(analysis->settings, "view") ?: summary_view.name, error);
}

/* What the page shows first. A wrong column is the same error as in other formats. */
static bool add_start(struct page *page, const struct settings *settings, struct table *table,
		      GError **error)
{
	const char *sort_by = settings_get(settings, "sort");
	const int column = sort_by ? table_sort_column(table, sort_by, error) : 0;
	struct json_object *start = json_put(page->root, "start", json_object_new_object());

	if (column < 0)
		return false;
	json_put(start, "view", page_text(page, table->name));
	json_put(start, "keys", settings_get(settings, "group-by") ? new_keys(page, table) : NULL);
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
	if (!settings_real(analysis->settings, "page-facts", 100, 10 * PAGE_FACTS, &facts, error))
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
	const char *group_by = settings_get(analysis->settings, "group-by");
	size_t most_facts;
	g_autoptr(page_t) page = begin_page(analysis, out, &most_facts, error);
	const struct view *view = page ? asked_view(analysis, error) : NULL;
	g_autoptr(table_t) first = view ? view_prepare(view, analysis, group_by, error) : NULL;
	g_autoptr(table_t) summary = NULL;
	struct json_object *result;

	if (!first || !add_start(page, analysis->settings, first, error) ||
	    !html_result_prepare(analysis, most_facts, error))
		return false;
	summary = view_prepare(&summary_view, analysis, NULL, error);
	result = summary ? run(page, analysis, error) : NULL;
	if (!result)
		return false;
	view_fill(&summary_view, analysis, summary);
	html_result_finish(page, analysis, summary, result);
	return page_write(page, out, error);
}

/* Differences do not merge, so a comparison has only the usual groupings, and these. */
static const struct {
	const char *view;
	const char *keys;
} more_groupings[] = {
	{ "culprits", "unit" },	       { "wakeups", "reason" }, { "idle", "state" },
	{ "energy", "consumer,kind" }, { "freq", "khz" },	{ "hotspots", "module" },
};

static bool add_pair(struct comparison *comparison, const struct view *view, const char *group_by,
		     GPtrArray *pairs, GError **error)
{
	struct view_pair *pair = comparison_add(comparison, view, group_by, error);

	if (pair)
		g_ptr_array_add(pairs, pair);
	return pair;
}

/* The last pair is the one that the page opens on. */
static GPtrArray *add_all_pairs(struct comparison *comparison, GError **error)
{
	const char *group_by = settings_get(comparison->new->settings, "group-by");
	const struct view *asked = asked_view(comparison->new, error);
	g_autoptr(GPtrArray) views = views_sorted();
	g_autoptr(GPtrArray) pairs = g_ptr_array_new();

	if (!asked)
		return NULL;
	if (!group_by)
		g_ptr_array_remove(views, (void *)asked);
	for (guint i = 0; i < views->len; i++)
		if (!add_pair(comparison, views->pdata[i], NULL, pairs, error))
			return NULL;
	return add_pair(comparison, asked, group_by, pairs, error) ? g_steal_pointer(&pairs) : NULL;
}

static bool start_comparison(struct page *page, struct comparison *comparison, GPtrArray *pairs,
			     GError **error)
{
	const struct view_pair *asked = pairs->pdata[pairs->len - 1];
	g_autoptr(table_t) first = diff_table_new(asked->base);

	for (size_t i = 0; i < G_N_ELEMENTS(more_groupings); i++)
		if (!add_pair(comparison, view_find(more_groupings[i].view, NULL),
			      more_groupings[i].keys, pairs, error))
			return false;
	return add_start(page, comparison->new->settings, first, error);
}

/* One view at a time, since a table of differences has a row for each measure of each row. */
static void add_differences(struct page *page, struct comparison *comparison,
			    const GPtrArray *pairs)
{
	struct json_object *compared = json_put(page->root, "comparison", json_object_new_object());
	struct json_object *views = json_put(compared, "views", json_object_new_array());
	g_autoptr(GPtrArray) verdict = diff_verdict(comparison);
	g_autofree char *lengths = diff_describe_lengths(comparison);

	json_put(compared, "verdict", page_texts(page, verdict));
	json_put(compared, "lengths", page_text(page, lengths));
	json_put(compared, "scale", json_object_new_double(comparison->scale));
	json_put(compared, "byTotal", json_object_new_boolean(comparison->by_total));
	comparison_drop_rows(comparison, comparison->causes);
	comparison_drop_rows(comparison, comparison->culprits);
	for (guint i = 0; i < pairs->len; i++) {
		struct view_pair *pair = pairs->pdata[i];

		pair->most_rows = PAGE_MOST_ROWS;
		comparison_fill(comparison, pair);
		grids_add_fixed(page, pair->view, pair->diff, views);
		comparison_drop_rows(comparison, pair);
	}
}

bool html_diff(struct comparison *comparison, FILE *out, GError **error)
{
	size_t facts;
	g_autoptr(page_t) page = begin_page(comparison->new, out, &facts, error);
	g_autoptr(GPtrArray) pairs = page ? add_all_pairs(comparison, error) : NULL;
	struct json_object *results[NR_SIDES];

	if (!pairs || !start_comparison(page, comparison, pairs, error))
		return false;
	for (int side = 0; side < NR_SIDES; side++) {
		results[side] = html_result_prepare(comparison->sides[side], facts / 2, error) ?
					run(page, comparison->sides[side], error) :
					NULL;
		if (!results[side])
			return false;
	}
	comparison_conclude(comparison);
	add_differences(page, comparison, pairs);
	for (int side = 0; side < NR_SIDES; side++)
		html_result_finish(page, comparison->sides[side], comparison->summary->sides[side],
				   results[side]);
	return page_write(page, out, error);
}
