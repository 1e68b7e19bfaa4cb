// SPDX-License-Identifier: GPL-2.0
#include "model/formula_link.h"

#include <math.h>

#include "model/event_spelling.h"

#define MAX_METRIC_DEPTH 16

/*
 * Two events may share a spelling if their files differ, or if it is a code. A user's file then
 * stays valid when the model that it extends gains an event.
 */
static bool add_spelling(struct cpu_model *model, struct definition *event, const char *text,
			 GError **error)
{
	const struct event_spelling spelling = event_spelling_of(text);
	GPtrArray *events = g_hash_table_lookup(model->by_event, spelling.event);

	if (!events) {
		events = g_ptr_array_new();
		g_hash_table_insert(model->by_event, (void *)spelling.event, events);
	}
	for (guint i = 0; i < events->len; i++) {
		const struct definition *other = events->pdata[i];

		if (other == event)
			return true;
		if (other->origin.path == event->origin.path && !spelling.is_code)
			return fail_at_line(error, &event->origin,
					    "%s is already the event '%s', at %s:%u", text,
					    other->name, other->origin.path, other->origin.line);
	}
	g_ptr_array_add(events, event);
	return true;
}

static bool link_event(struct cpu_model *model, struct definition *event, GError **error)
{
	event->spellings =
		setting_words(&(struct setting_line){ event->origin.text ?: event->name });
	for (char **name = event->spellings; *name; name++) {
		if (g_str_has_suffix(*name, ","))
			return fail_at_line(
				error, &event->origin,
				"syntax error: part an event's spellings by spaces alone");
		if (!add_spelling(model, event, *name, error))
			return false;
	}
	return true;
}

static bool link_default(struct definition *definition, GError **error)
{
	const char *text = definition->fallback.text;
	char *end;

	if (!text)
		return true;
	definition->default_value = g_ascii_strtod(text, &end);
	if (end == text || !isfinite(definition->default_value) || (*end && !g_ascii_isspace(*end)))
		return fail_at_line(error, &definition->fallback,
				    "syntax error: a default is a number, then a space and why");
	definition->default_reason = end + strspn(end, " \t");
	return true;
}

static bool link_formula(const struct cpu_model *model, const struct setting_line *line,
			 struct expression **formula, GError **error)
{
	g_autoptr(GPtrArray) names = g_ptr_array_new();
	g_autoptr(GError) why = NULL;

	if (!line->text)
		return true;
	*formula = expression_parse(line->text, &why);
	if (!*formula)
		return fail_at_line(error, line, "%s", why->message);
	expression_list_names(*formula, names);
	for (guint i = 0; i < names->len; i++) {
		struct expression *name = names->pdata[i];
		const struct definition *known = cpu_model_lookup(model, name->name);

		if (!known)
			return fail_at_line(
				error, line,
				"unknown name '%s'; define it under [events] or [terms], or as a metric",
				name->name);
		name->symbol = known->index;
	}
	return true;
}

static bool link_metric(const struct cpu_model *model, struct definition *metric, GError **error)
{
	const char *parent = metric->parent_line.text, *threshold = metric->threshold_line.text;
	char *end = NULL;

	metric->parent = parent ? cpu_model_lookup(model, parent) : NULL;
	if (parent && (!metric->parent || metric->parent->kind != DEFINES_METRIC))
		return fail_at_line(error, &metric->parent_line,
				    "unknown name '%s'; a parent must be a metric", parent);
	metric->threshold = threshold ? g_ascii_strtod(threshold, &end) : NAN;
	if (threshold &&
	    (end == threshold || !isfinite(metric->threshold) || end[strspn(end, " %")]))
		return fail_at_line(error, &metric->threshold_line,
				    "syntax error: a threshold is a number such as 12.5, not '%s'",
				    threshold);
	return link_formula(model, &metric->contribution_line, &metric->contribution, error);
}

static bool link_definition(struct cpu_model *model, struct definition *definition, GError **error)
{
	if (definition->kind == DEFINES_EVENT && !link_event(model, definition, error))
		return false;
	if (definition->kind <= DEFINES_EVENT)
		return link_default(definition, error);
	if (!definition->formula_line.text)
		return fail_at_line(error, &definition->origin, "'%s' has no formula",
				    definition->name);
	return link_formula(model, &definition->formula_line, &definition->formula, error) &&
	       (definition->kind == DEFINES_TERM || link_metric(model, definition, error));
}

static bool fail_cycle(const GPtrArray *path, guint first, GError **error)
{
	const struct definition *start = path->pdata[first];
	g_autoptr(GString) names = g_string_new(NULL);

	for (guint i = first; i < path->len; i++)
		g_string_append_printf(names, "%s -> ",
				       ((const struct definition *)path->pdata[i])->name);
	return fail_at_line(error, &start->formula_line, "a cycle of formulas: %s%s", names->str,
			    start->name);
}

static bool put_in_order(struct cpu_model *model, struct definition *definition, GPtrArray *path,
			 bool *done, GError **error)
{
	g_autoptr(GPtrArray) names = NULL;
	guint first;

	if (done[definition->index])
		return true;
	if (g_ptr_array_find(path, definition, &first))
		return fail_cycle(path, first, error);
	names = g_ptr_array_new();
	expression_list_names(definition->formula, names);
	g_ptr_array_add(path, definition);
	for (guint i = 0; i < names->len; i++) {
		const struct expression *name = names->pdata[i];

		if (!put_in_order(model, model->definitions->pdata[name->symbol], path, done,
				  error))
			return false;
	}
	g_ptr_array_set_size(path, (int)path->len - 1);
	g_ptr_array_add(model->in_order, definition);
	done[definition->index] = true;
	return true;
}

static bool find_depth(struct definition *metric, GError **error)
{
	for (const struct definition *above = metric->parent; above; above = above->parent)
		if (++metric->depth > MAX_METRIC_DEPTH)
			return fail_at_line(error, &metric->parent_line,
					    "the parents of '%s' form a cycle, or are over %d deep",
					    metric->name, MAX_METRIC_DEPTH);
	return true;
}

static void list_metrics(struct cpu_model *model, const struct definition *parent)
{
	for (guint i = 0; i < model->definitions->len; i++) {
		struct definition *metric = model->definitions->pdata[i];

		if (metric->kind == DEFINES_METRIC && metric->parent == parent) {
			g_ptr_array_add(model->metrics, metric);
			list_metrics(model, metric);
		}
	}
}

static bool link_together(struct cpu_model *model, GError **error)
{
	const struct setting_line *line = &model->together_line;
	g_auto(GStrv) names = setting_words(line);

	for (char **name = names; *name; name++) {
		struct definition *event = cpu_model_lookup(model, *name);

		if (!event || event->kind != DEFINES_EVENT)
			return fail_at_line(error, line,
					    "unknown name '%s'; list it under [events]", *name);
		g_ptr_array_add(model->together, event);
	}
	return true;
}

/* As in perf's own table of CPUs, a pattern may leave out the stepping. */
static GRegex *cpu_pattern(const char *text)
{
	g_autofree char *whole = g_strdup_printf("^(?:%s)(?:-|$)", text);

	return g_regex_new(whole, G_REGEX_CASELESS | G_REGEX_RAW, 0, NULL);
}

bool cpu_pattern_matches(const char *text, const char *cpu_id)
{
	g_autoptr(GRegex) pattern = text && cpu_id ? cpu_pattern(text) : NULL;

	return pattern && g_regex_match(pattern, cpu_id, 0, NULL);
}

bool cpu_model_is_for(const struct cpu_model *model, const char *cpu_id)
{
	return cpu_pattern_matches(model->cpu.text, cpu_id);
}

bool cpu_model_serves(const struct cpu_model *model, const char *pmu)
{
	g_auto(GStrv) names = setting_words(&model->pmu);

	return !*names || g_strv_contains((const char *const *)names, pmu && *pmu ? pmu : "cpu");
}

bool cpu_model_link(struct cpu_model *model, GError **error)
{
	g_autoptr(GRegex) pattern = model->cpu.text ? cpu_pattern(model->cpu.text) : NULL;
	g_autoptr(GPtrArray) path = g_ptr_array_new();
	bool done[MAX_FORMULA_NAMES] = { 0 };

	if (model->cpu.text && !pattern)
		return fail_at_line(error, &model->cpu,
				    "syntax error: '%s' is no regular expression", model->cpu.text);
	for (guint i = 0; i < model->definitions->len; i++)
		if (!link_definition(model, model->definitions->pdata[i], error))
			return false;
	for (guint i = 0; i < model->definitions->len; i++)
		if (!put_in_order(model, model->definitions->pdata[i], path, done, error) ||
		    !find_depth(model->definitions->pdata[i], error))
			return false;
	list_metrics(model, NULL);
	if (!model->metrics->len)
		return fail(error, "%s:1: this file has no [metric NAME] section",
			    g_array_index(model->sources, struct formula_source, 0).path);
	return link_together(model, error);
}
