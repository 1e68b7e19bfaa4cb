// SPDX-License-Identifier: GPL-2.0
#include "report/html/story.h"

#include "report/culprit_text.h"
#include "report/summary.h"
#include "report/verdict.h"

static struct json_object *rank_of(const struct analysis *analysis, const struct culprit *culprit)
{
	guint rank = 0;
	const bool is_found = g_ptr_array_find((GPtrArray *)culprits_folded(analysis), culprit,
					       &rank);

	return json_int_if(is_found, rank);
}

static struct json_object *new_storm(struct page *page, struct analysis *analysis,
				     const struct storm *storm, bool is_in_verdict)
{
	g_autoptr(GPtrArray) lines = verdict_lines(analysis, storm);
	struct json_object *object = json_object_new_object();
	struct json_object *episodes = json_put(object, "episodes", json_object_new_array());
	const struct cause *cause = storm->site->cause;

	for (const struct storm *part = storm; part; part = part->next)
		page_push_windows(episodes, part->episodes);
	json_put(object, "lines", page_texts(page, lines));
	json_put(object, "isInVerdict", json_object_new_boolean(is_in_verdict));
	json_put(object, "reason", page_text(page, reason_names[cause->reason]));
	json_put(object, "object", page_text(page, cause->object));
	json_put(object, "culprit", rank_of(analysis, culprit_of_site(analysis, storm->site)));
	return object;
}

static struct json_object *new_storms(struct page *page, struct analysis *analysis)
{
	const GArray *found = storm_culprits(analysis);
	g_autoptr(GPtrArray) named = verdict_storms(analysis);
	struct json_object *storms = json_object_new_array();

	for (guint i = 0; i < found->len; i++) {
		const struct storm *storm = &g_array_index(found, struct storm, i);

		json_push(storms,
			  new_storm(page, analysis, storm, g_ptr_array_find(named, storm, NULL)));
	}
	return storms;
}

static struct json_object *new_large_culprits(const struct analysis *analysis)
{
	g_autoptr(GPtrArray) large = large_culprits(analysis);
	struct json_object *ranks = json_object_new_array();

	for (guint i = 0; i < large->len; i++)
		json_push(ranks, rank_of(analysis, large->pdata[i]));
	return ranks;
}

static struct json_object *new_findings(struct page *page, struct analysis *analysis)
{
	g_autoptr(GPtrArray) findings = summary_findings(analysis);
	struct json_object *entries = json_object_new_array();

	for (guint i = 0; i < findings->len; i++) {
		const struct finding *finding = findings->pdata[i];
		struct json_object *entry = json_push(entries, json_object_new_object());

		json_put(entry, "label", page_text(page, finding->label));
		json_put(entry, "view", page_text(page, finding->view));
		json_put(entry, "lines", page_texts(page, finding->paragraphs));
	}
	return entries;
}

void story_add(struct page *page, struct analysis *analysis, const struct table *summary,
	       struct json_object *result)
{
	g_autofree char *headline = summary_headline(analysis, summary);

	json_put(result, "headline", page_text(page, headline));
	json_put(result, "findings", new_findings(page, analysis));
	json_put(result, "storms", new_storms(page, analysis));
	json_put(result, "largeCulprits", new_large_culprits(analysis));
}
