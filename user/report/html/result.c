// SPDX-License-Identifier: GPL-2.0
#include "report/html/result.h"

#include "analysis/passes/residency.h"
#include "report/html/grids.h"
#include "report/html/story.h"
#include "report/html/tracks.h"

bool html_result_prepare(struct analysis *analysis, size_t most_facts, GError **error)
{
	if (!grids_prepare(analysis, error) || !analysis_need(analysis, &tracks_pass, error))
		return false;
	tracks_set_limit(analysis_state(analysis, &tracks_pass), most_facts);
	for (size_t i = 0; i < registry_size(page_parts); i++) {
		const struct page_part *part = registry_at(page_parts, i);

		if (part->pass && !analysis_need(analysis, part->pass, error))
			return false;
	}
	return true;
}

static struct json_object *new_cpus(struct page *page, const struct analysis *analysis)
{
	const struct trace_header *header = &analysis->result->header;
	struct json_object *cpus = json_object_new_array();

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		const struct core_type *type = trace_core_type(header, cpu);
		const struct cpu_info *info = &header->cpus[cpu];
		struct json_object *object, *gaps;

		if (!analysis_covers_cpu(analysis, cpu))
			continue;
		object = json_push(cpus, json_object_new_object());
		json_put(object, "cpu", json_int(cpu));
		json_put(object, "core", json_int_if(info->core >= 0, info->core));
		json_put(object, "package", json_int_if(info->package >= 0, info->package));
		json_put(object, "core_type", page_text(page, type ? type->name : NULL));
		gaps = json_put(object, "gaps", json_object_new_array());
		if (analysis_gaps(analysis, cpu))
			page_push_windows(gaps, analysis_gaps(analysis, cpu));
	}
	return cpus;
}

/* The page's colours for sleep run from the first state to this one. */
static int deepest_of_all(const struct analysis *analysis)
{
	int deepest = 0;

	for (u32 cpu = 0; cpu < analysis->result->header.nr_cpus; cpu++)
		deepest = MAX(deepest, deepest_state(analysis, cpu));
	return deepest;
}

static struct json_object *new_options(struct page *page, const struct settings *settings)
{
	g_autoptr(GArray) given = summary_options(settings);
	struct json_object *options = json_object_new_array();

	for (guint i = 0; i < given->len; i++) {
		const struct given_option *option = &g_array_index(given, struct given_option, i);
		struct json_object *object = json_push(options, json_object_new_object());

		json_put(object, "name", page_text(page, option->spec->name));
		json_put(object, "value", page_text(page, option->value));
		json_put(object, "isFilter",
			 json_object_new_boolean(!strcmp(option->spec->group, "filter")));
	}
	return options;
}

struct json_object *html_result_begin(struct page *page, struct analysis *analysis)
{
	struct json_object *result = json_object_new_object();

	for (size_t i = 0; i < registry_size(page_parts); i++) {
		const struct page_part *part = registry_at(page_parts, i);

		if (part->add)
			part->add(analysis, page, result);
	}
	tracks_write(analysis_state(analysis, &tracks_pass), page, result);
	return result;
}

void html_result_finish(struct page *page, struct analysis *analysis, struct table *summary,
			struct json_object *result)
{
	struct json_object *views = json_put(result, "views", json_object_new_array());

	story_add(page, analysis, summary, result);
	grids_add_fixed(page, &summary_view, summary, views);
	grids_add(page, analysis, views);
	json_put(result, "path", page_text(page, analysis->result->path));
	json_put(result, "options", new_options(page, analysis->settings));
	json_put(result, "windows",
		 page_push_windows(json_object_new_array(), analysis->filter.windows));
	json_put(result, "cpus", new_cpus(page, analysis));
	json_put(result, "deepestState", json_int(deepest_of_all(analysis)));
	json_put(result, "lostEvents", json_object_new_boolean(analysis->lost_events));
}
