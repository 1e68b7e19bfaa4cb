// SPDX-License-Identifier: GPL-2.0
/* Chooses the counts that each metric is worked out from, and says what was missing. */
#include "model/formula_values.h"

#include "model/event_spelling.h"

#include <math.h>

/* A count that is one of the model's events. */
struct binding {
	const struct event_count *count;
	const struct definition *event;
	struct event_spelling spelling;
};

/* How well a group suits a metric: the lower the better, the first field first. */
struct misfit {
	u32 nr_lacking;
	u32 nr_borrowed;
	u32 group_size;
};

double cpu_revision_number(const char *text)
{
	if (!text || !g_regex_match_simple("^r\\d\\d?p\\d\\d?$", text, G_REGEX_CASELESS, 0))
		return NAN;
	return 16 * g_ascii_strtod(text + 1, NULL) + g_ascii_strtod(strpbrk(text, "pP") + 1, NULL);
}

static bool in_scope(const struct event_spelling *event, const struct event_spelling *scope)
{
	return !event->is_core ||
	       (event->levels == scope->levels && (event->core == scope->core || !*event->core));
}

/* Counts of different kinds of core, or of user and kernel code, must not meet in one formula. */
static struct event_spelling widest_scope(const GArray *bindings)
{
	struct event_spelling best = { 0 };
	u32 best_score = 0;

	for (guint i = 0; i < bindings->len; i++) {
		const struct event_spelling *scope =
			&g_array_index(bindings, struct binding, i).spelling;
		u32 score = (*scope->levels ? 0 : 2) + (strcmp(scope->core, "cpu_atom") ? 1 : 0);
		bool seen[MAX_FORMULA_NAMES] = { 0 };

		if (scope->core == best.core && scope->levels == best.levels)
			continue;
		for (guint j = 0; j < bindings->len; j++) {
			const struct binding *other = &g_array_index(bindings, struct binding, j);

			if (!in_scope(&other->spelling, scope) || seen[other->event->index] ||
			    other->count->state != COUNT_COUNTED)
				continue;
			seen[other->event->index] = true;
			score += 4;
		}
		if (!i || score > best_score) {
			best = *scope;
			best_score = score;
		}
	}
	return best;
}

static void note_scope(GPtrArray *notes, const struct event_spelling *scope, const char *left_out)
{
	if (!strcmp(scope->levels, "u") || !strcmp(scope->levels, "k"))
		note(notes, "The events were counted in %s code only.",
		     *scope->levels == 'u' ? "user" : "kernel");
	if (left_out)
		note(notes,
		     "The metrics are for %s%s. Counts of other cores or privilege levels, such as %s, are left out.",
		     *scope->core ? scope->core : "the CPU",
		     *scope->levels ? " at one privilege level" : "", left_out);
}

static GArray *bind(const struct cpu_model *model, const struct formula_input *input)
{
	GArray *bindings = g_array_new(FALSE, FALSE, sizeof(struct binding));
	const char *left_out = NULL;
	struct event_spelling scope;

	for (size_t i = 0; i < input->nr_counts; i++) {
		struct binding binding = { .count = &input->counts[i],
					   .spelling = event_spelling_of(input->counts[i].name) };
		const GPtrArray *events = g_hash_table_lookup(model->by_event,
							      binding.spelling.event);

		for (guint j = 0; events && j < events->len; j++) {
			binding.event = events->pdata[j];
			g_array_append_val(bindings, binding);
		}
	}
	scope = widest_scope(bindings);
	for (guint i = bindings->len; i-- > 0;) {
		const struct binding *binding = &g_array_index(bindings, struct binding, i);

		if (!in_scope(&binding->spelling, &scope)) {
			left_out = binding->count->name;
			g_array_remove_index(bindings, i);
		}
	}
	if (input->notes && bindings->len)
		note_scope(input->notes, &scope, left_out);
	return bindings;
}

/*
 * perf counts one event in several groups, and each copy covers the whole run, so copies are never
 * added. A group uses its own copy or, without one, the nearest that was counted.
 */
static u64 distance(const struct event_count *count, const struct event_count *member)
{
	const u64 apart = count > member ? count - member : member - count;

	return (u64)(count->state != COUNT_COUNTED) << 33 |
	       (u64)(count->group != member->group) << 32 | apart;
}

/* Returns the size of member's group. member may be NULL if there are no bindings. */
static u32 fill_for_group(struct evaluator *evaluator, const GArray *bindings,
			  const struct event_count *member)
{
	u32 size = 0;

	for (guint i = 0; i < evaluator->model->definitions->len; i++)
		evaluator->counts[i] = NULL;
	for (guint i = 0; member && i < bindings->len; i++) {
		const struct binding *binding = &g_array_index(bindings, struct binding, i);
		const struct event_count **chosen = &evaluator->counts[binding->event->index];

		if (!*chosen || distance(binding->count, member) < distance(*chosen, member))
			*chosen = binding->count;
		size += binding->count->group == member->group;
	}
	evaluator_fill(evaluator);
	return size;
}

static struct misfit misfit_of(const struct evaluator *evaluator, const struct definition *metric,
			       u32 group, u32 group_size)
{
	const struct evaluated *value = &evaluator->values[metric->index];
	struct misfit misfit = { .nr_lacking = isnan(value->number) != 0,
				 .group_size = group_size };

	for (u32 i = NR_CONSTANTS; i < evaluator->model->definitions->len; i++)
		if (name_set_has(&value->inputs, i) && evaluator->counts[i])
			misfit.nr_borrowed += evaluator->counts[i]->group != group;
	return misfit;
}

static bool fits_better(const struct misfit *a, const struct misfit *b)
{
	if (a->nr_lacking != b->nr_lacking)
		return a->nr_lacking < b->nr_lacking;
	if (a->nr_borrowed != b->nr_borrowed)
		return a->nr_borrowed < b->nr_borrowed;
	return a->group_size < b->group_size;
}

/* For each metric, a member of the group that holds most of its events; to be freed. */
static const struct event_count **choose_groups(struct evaluator *evaluator, const GArray *bindings)
{
	const GPtrArray *metrics = evaluator->model->metrics;
	const struct event_count **members = g_new0(const struct event_count *, metrics->len);
	g_autofree struct misfit *best = g_new0(struct misfit, metrics->len);
	const struct event_count *previous = NULL;

	for (guint i = 0; i < bindings->len; i++) {
		const struct event_count *member = g_array_index(bindings, struct binding, i).count;
		u32 size;

		if (previous && previous->group == member->group)
			continue;
		previous = member;
		size = fill_for_group(evaluator, bindings, member);
		for (guint m = 0; m < metrics->len; m++) {
			struct misfit misfit = misfit_of(evaluator, metrics->pdata[m],
							 member->group, size);

			if (!members[m] || fits_better(&misfit, &best[m])) {
				members[m] = member;
				best[m] = misfit;
			}
		}
	}
	return members;
}

static char *describe_lack(const struct evaluator *evaluator, const struct definition *input)
{
	const struct event_count *count = evaluator->counts[input->index];

	if (input->kind == DEFINES_CONSTANT)
		return g_strdup_printf("%s is unknown", input->name);
	if (!count)
		return g_strdup_printf("%s is missing", input->spellings[0]);
	return g_strdup_printf("%s was not %s", count->name,
			       count->state == COUNT_NOT_COUNTED ? "counted" : "supported");
}

static void describe(const struct evaluator *evaluator, struct metric_value *result,
		     GPtrArray *notes)
{
	const struct evaluated *value = &evaluator->values[result->metric->index];
	g_autofree char *names = evaluator_text(evaluator, result->metric->formula, false);
	g_autofree char *values = evaluator_text(evaluator, result->metric->formula, true);
	g_autoptr(GString) reason = g_string_new(NULL);
	g_autofree char *divisor = NULL;

	result->formula = g_strdup_printf("%s = %s", names, values);
	for (u32 i = 0; i < evaluator->model->definitions->len; i++) {
		const struct definition *input = evaluator->model->definitions->pdata[i];
		g_autofree char *lack = NULL;

		if (input->note.text && fabs(evaluator->values[i].number) > 0)
			note(notes, "%s", input->note.text);
		if (!name_set_has(&value->inputs, i))
			continue;
		if (evaluator_knows(evaluator, i)) {
			if (evaluator->counts[i] && evaluator->counts[i]->is_partial)
				note(notes,
				     "%s was not counted on every CPU or in every interval, so the metrics that use it are only rough.",
				     evaluator->counts[i]->name);
			continue;
		}
		lack = describe_lack(evaluator, input);
		if (!input->fallback.text)
			g_string_append_printf(reason, "%s%s", reason->len ? ", " : "", lack);
		else if (!isnan(result->value))
			note(notes, "%s, so the default of %g is used. %s", lack,
			     input->default_value, input->default_reason);
	}
	if (!isnan(result->value))
		return;
	if (!reason->len && value->zero_divisor) {
		divisor = evaluator_text(evaluator, value->zero_divisor, false);
		g_string_printf(reason, "the divisor %s is zero", divisor);
	}
	result->reason = g_strdup(reason->len ? reason->str : "the result is too large a number");
}

static double scaled(const struct definition *metric, double number)
{
	number *= metric->unit.text ? 1 : 100;
	return isfinite(number) ? number : NAN;
}

static void read_off(const struct evaluator *evaluator, struct metric_value *result)
{
	const struct definition *metric = result->metric;
	const struct evaluated *value = &evaluator->values[metric->index];
	struct evaluated unused = { 0 };
	bool is_lacking = false;

	result->value = scaled(metric, value->number);
	result->contribution = result->value;
	if (metric->contribution)
		result->contribution = scaled(
			metric, evaluator_evaluate(evaluator, metric->contribution, &unused));
	result->share = 1;
	for (u32 i = 0; i < evaluator->model->definitions->len; i++) {
		const struct definition *input = evaluator->model->definitions->pdata[i];

		if (!name_set_has(&value->inputs, i))
			continue;
		if (!evaluator_knows(evaluator, i)) {
			is_lacking |= !input->fallback.text;
		} else if (input->kind == DEFINES_EVENT) {
			result->has_events = true;
			result->share = MIN(result->share, count_share(evaluator->counts[i]));
		}
	}
	result->has_events &= !is_lacking;
}

static void clear_value(void *data)
{
	struct metric_value *value = data;

	g_free(value->formula);
	g_free(value->reason);
}

GArray *cpu_model_evaluate(const struct cpu_model *model, const struct formula_input *input)
{
	const guint size = model->definitions->len;
	g_autofree const struct event_count **counts = g_new0(const struct event_count *, size);
	g_autofree struct evaluated *values = g_new0(struct evaluated, size);
	struct evaluator evaluator = { model, input->constants, counts, values };
	g_autoptr(GArray) bindings = bind(model, input);
	g_autofree const struct event_count **members = choose_groups(&evaluator, bindings);
	GArray *results = g_array_new(FALSE, FALSE, sizeof(struct metric_value));
	bool flagged[MAX_FORMULA_NAMES] = { 0 };

	g_array_set_clear_func(results, clear_value);
	for (guint i = 0; i < model->metrics->len; i++) {
		const struct definition *metric = model->metrics->pdata[i];
		struct metric_value result = { .metric = metric };

		if (!i || members[i] != members[i - 1])
			fill_for_group(&evaluator, bindings, members[i]);
		read_off(&evaluator, &result);
		result.flagged = result.value > metric->threshold &&
				 (!metric->parent || flagged[metric->parent->index]);
		flagged[metric->index] = result.flagged;
		if (input->notes)
			describe(&evaluator, &result, input->notes);
		g_array_append_val(results, result);
	}
	return results;
}

GPtrArray *cpu_model_needs(const struct cpu_model *model, const double *constants,
			   const GPtrArray *available)
{
	/* The events have no values yet, so both branches of a condition count as needed. */
	static const struct event_count to_come = { .value = NAN };
	const guint size = model->definitions->len;
	g_autofree const struct event_count **counts = g_new0(const struct event_count *, size);
	g_autofree struct evaluated *values = g_new0(struct evaluated, size);
	struct evaluator evaluator = { model, constants, counts, values };
	GPtrArray *needed = g_ptr_array_new();

	for (guint i = 0; i < available->len; i++)
		counts[((const struct definition *)available->pdata[i])->index] = &to_come;
	evaluator_fill(&evaluator);
	for (guint m = 0; m < model->metrics->len; m++) {
		const struct definition *metric = model->metrics->pdata[m];
		struct evaluated value = values[metric->index];

		if (metric->contribution)
			evaluator_evaluate(&evaluator, metric->contribution, &value);
		for (guint i = NR_CONSTANTS; i < size; i++)
			if (name_set_has(&value.inputs, i) &&
			    !g_ptr_array_find(needed, model->definitions->pdata[i], NULL))
				g_ptr_array_add(needed, model->definitions->pdata[i]);
	}
	return needed;
}

struct model_fit cpu_model_fit(const struct cpu_model *model, const struct formula_input *input)
{
	const struct formula_input quiet = { input->counts, input->nr_counts };
	const struct definition *check = cpu_model_lookup(model, "slots_check");
	const guint size = model->definitions->len;
	g_autofree const struct event_count **counts = g_new0(const struct event_count *, size);
	g_autofree struct evaluated *values = g_new0(struct evaluated, size);
	struct evaluator evaluator = { model, input->constants, counts, values };
	g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
	g_autoptr(GHashTable) all = g_hash_table_new(NULL, NULL);
	g_autoptr(GArray) bindings = bind(model, &quiet);
	const struct binding *each = (const void *)bindings->data;

	for (guint i = 0; i < bindings->len; i++) {
		g_hash_table_add(all, (void *)each[i].event);
		if (!each[i].spelling.is_code)
			g_hash_table_add(named, (void *)each[i].event);
	}
	fill_for_group(&evaluator, bindings, bindings->len ? each[0].count : NULL);
	return (struct model_fit){ g_hash_table_size(named), g_hash_table_size(all),
				   check ? values[check->index].number : NAN };
}
