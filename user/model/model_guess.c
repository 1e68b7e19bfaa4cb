// SPDX-License-Identifier: GPL-2.0
/*
 * Event names narrow the choice, but CPUs of different widths share them: Zen 5 has Zen 4's events
 * and a third more slots. So each candidate's results are checked too.
 */
#include "model/model_guess.h"

#include <math.h>

#include "model/formula_link.h"

/*
 * These are in percentage points. Multiplexed events are counted at different times, so even the
 * right model misses 100% a little. The nearest wrong width misses it by 25 points.
 */
#define MAX_SUM_ERROR 10
#define CLOSE_SUM_ERROR 3
#define MAX_PRINTED_ERROR 5
#define PRINTED_ROUNDING 0.1
#define SAME_VALUE 1e-6
/* As a fraction. Of two widths, eight and ten are the nearest. */
#define MAX_CHECK_ERROR 0.1

struct first_level {
	u32 nr_known;
	u32 nr_unknown;
	double sum;
	const struct metric_value *lowest;
};

struct candidate {
	const struct cpu_model *model;
	GArray *values;
	u32 nr_events;
	double printed_error; /* the largest difference from what perf printed */
	bool adds_up;
};

/* The counts of one type of core. */
struct evidence {
	struct formula_input input;
	const GArray *printed;
	const char *pmu; /* or NULL if the CPU is no hybrid */
};

static bool is_first_level(const struct definition *metric)
{
	return !metric->parent && !metric->unit.text && !g_strcmp0(metric->share_of.text, "slots");
}

static struct first_level first_level_of(const GArray *values)
{
	struct first_level level = { 0 };

	for (guint i = 0; i < values->len; i++) {
		const struct metric_value *value = &g_array_index(values, struct metric_value, i);

		if (!is_first_level(value->metric))
			continue;
		if (isnan(value->value)) {
			level.nr_unknown++;
			continue;
		}
		level.nr_known++;
		level.sum += value->value;
		if (!level.lowest || value->value < level.lowest->value)
			level.lowest = value;
	}
	return level;
}

char *first_level_fault(const GArray *values)
{
	const struct first_level level = first_level_of(values);
	/* A user's own model may define only some of the usual four. */
	const bool is_whole = level.nr_known >= 4 && !level.nr_unknown;

	if (level.sum > 100 + MAX_SUM_ERROR || (is_whole && level.sum < 100 - MAX_SUM_ERROR))
		return g_strdup_printf("the first level adds up to %.0f%%, not 100%%", level.sum);
	/* Some models take one metric as what the others leave, and so always add up. */
	if (level.lowest && level.lowest->value < -MAX_SUM_ERROR)
		return g_strdup_printf("%s comes to %.0f%%", level.lowest->metric->name,
				       level.lowest->value);
	return NULL;
}

/* Sets the candidate's printed_error. If that is too large, returns why, to be freed. */
static char *compare_with_printed(struct candidate *candidate, const struct evidence *evidence)
{
	const GArray *values = candidate->values, *printed = evidence->printed;

	for (guint i = 0; printed && i < values->len; i++) {
		const struct metric_value *value = &g_array_index(values, struct metric_value, i);

		if (!is_first_level(value->metric) || isnan(value->value))
			continue;
		for (guint j = 0; j < printed->len; j++) {
			const struct printed_metric *perfs =
				&g_array_index(printed, struct printed_metric, j);
			const double error = fabs(value->value - perfs->percent);

			if (g_ascii_strcasecmp(perfs->name, value->metric->name) ||
			    perfs->pmu != evidence->pmu)
				continue;
			if (error > MAX_PRINTED_ERROR)
				return g_strdup_printf(
					"%s comes to %.1f%%, where perf printed %.1f%%",
					value->metric->name, value->value, perfs->percent);
			candidate->printed_error = MAX(candidate->printed_error, error);
		}
	}
	return NULL;
}

static bool has_a_value(const GArray *values)
{
	for (guint i = 0; i < values->len; i++)
		if (!isnan(g_array_index(values, struct metric_value, i).value))
			return true;
	return false;
}

/* Returns why the model is ruled out, or NULL. nr_events stays 0 if the events give no metric. */
static char *try_model(struct candidate *candidate, const struct evidence *evidence)
{
	struct formula_input quiet = evidence->input;
	struct first_level level;
	struct model_fit fit;

	quiet.notes = NULL;
	candidate->values = cpu_model_evaluate(candidate->model, &quiet);
	if (!has_a_value(candidate->values))
		return NULL;
	level = first_level_of(candidate->values);
	fit = cpu_model_fit(candidate->model, &quiet);
	/* smt_contention is often left out, and is 0 without SMT. */
	candidate->adds_up = level.nr_unknown <= 1 && fabs(level.sum - 100) <= CLOSE_SUM_ERROR;
	/* A code means another event on another CPU, so only a whole first level vouches for it. */
	candidate->nr_events = candidate->adds_up ? fit.nr_events : fit.nr_named;
	candidate->adds_up &= isnan(fit.slots_check) ||
			      fabs(fit.slots_check - 1) <= MAX_CHECK_ERROR;
	return first_level_fault(candidate->values) ?: compare_with_printed(candidate, evidence);
}

static bool is_better(const struct candidate *one, const struct candidate *other)
{
	if (fabs(one->printed_error - other->printed_error) > PRINTED_ROUNDING)
		return one->printed_error < other->printed_error;
	return one->adds_up && !other->adds_up;
}

static void candidate_clear(void *data)
{
	g_array_unref(((struct candidate *)data)->values);
}

/* A hybrid CPU shares event names with models whose formulas are not its own. */
static bool may_apply(const struct cpu_model *model, const char *pmu)
{
	return cpu_model_serves(model, pmu) && (!pmu || model->pmu.text);
}

/* The models that know the most events, less those ruled out, whose faults are appended. */
static GArray *find_candidates(const GPtrArray *models, const struct evidence *evidence,
			       GString *faults)
{
	GArray *candidates = g_array_new(FALSE, FALSE, sizeof(struct candidate));
	u32 most = 1;

	g_array_set_clear_func(candidates, candidate_clear);
	for (guint i = 0; i < models->len; i++) {
		struct candidate candidate = { models->pdata[i] };
		g_autofree char *fault = NULL;

		if (!may_apply(candidate.model, evidence->pmu))
			continue;
		fault = try_model(&candidate, evidence);
		if (candidate.nr_events > most) {
			most = candidate.nr_events;
			g_array_set_size(candidates, 0);
			g_string_truncate(faults, 0);
		}
		if (candidate.nr_events == most && !fault) {
			g_array_append_val(candidates, candidate);
			continue;
		}
		if (candidate.nr_events == most && !strstr(faults->str, fault))
			g_string_append_printf(faults, "%swith %s, %s", faults->len ? "; " : "",
					       candidate.model->name, fault);
		candidate_clear(&candidate);
	}
	return candidates;
}

/* The user's own come first, then those of CPUs that are no hybrids, then those extended. */
static int by_preference(const void *a, const void *b)
{
	const struct cpu_model *one = *(const struct cpu_model *const *)a;
	const struct cpu_model *other = *(const struct cpu_model *const *)b;

	if (cpu_model_is_shipped(one) != cpu_model_is_shipped(other))
		return cpu_model_is_shipped(one) ? 1 : -1;
	if (!one->pmu.text != !other->pmu.text)
		return one->pmu.text ? 1 : -1;
	return (int)one->sources->len - (int)other->sources->len;
}

static GPtrArray *unbeaten(const GArray *candidates)
{
	struct candidate *all = (void *)candidates->data;
	GPtrArray *best = g_ptr_array_new();

	for (guint i = 0; i < candidates->len; i++) {
		bool is_beaten = false;

		for (guint j = 0; j < candidates->len; j++)
			is_beaten |= is_better(&all[j], &all[i]);
		if (!is_beaten)
			g_ptr_array_add(best, &all[i]);
	}
	return best;
}

/* Whether the other candidate has another figure for a metric that this one has a figure for. */
static bool differs(const struct metric_value *value, const struct candidate *other)
{
	for (guint i = 0; i < other->values->len; i++) {
		const struct metric_value *same = &g_array_index(other->values, struct metric_value,
								 i);

		if (same->metric->name == value->metric->name)
			return fabs(same->value - value->value) > SAME_VALUE;
	}
	return false;
}

static const char *root_of(const struct cpu_model *model)
{
	return g_array_index(model->sources, struct formula_source, model->sources->len - 1).name;
}

/* Whether it makes no difference to the first level which of the two is taken. */
static bool are_alike(const struct candidate *one, const struct candidate *other)
{
	const u32 nr_known = first_level_of(one->values).nr_known;

	for (guint i = 0; i < one->values->len; i++) {
		const struct metric_value *value = &g_array_index(one->values, struct metric_value,
								  i);

		if (is_first_level(value->metric) && differs(value, other))
			return false;
	}
	return nr_known ? first_level_of(other->values).nr_known > 0 :
			  root_of(one->model) == root_of(other->model);
}

/* Appends the name of one of each set of candidates that are alike, and returns their number. */
static u32 name_the_distinct(const GPtrArray *best, GString *names)
{
	u32 count = 0;

	for (guint i = 0; i < best->len; i++) {
		const struct candidate *candidate = best->pdata[i];
		guint earlier = 0;

		while (earlier < i && !are_alike(best->pdata[earlier], candidate))
			earlier++;
		if (earlier == i)
			g_string_append_printf(names, "%s%s", count++ ? " and " : "",
					       candidate->model->name);
	}
	return count;
}

static void note_alike(const GPtrArray *best, GPtrArray *notes)
{
	const struct candidate *chosen = best->pdata[0];
	g_autoptr(GString) names = g_string_new(NULL), metrics = g_string_new(NULL);

	for (guint i = 1; i < best->len; i++)
		g_string_append_printf(names, "%s%s", i > 1 ? ", " : "",
				       ((const struct candidate *)best->pdata[i])->model->name);
	for (guint m = 0; m < chosen->values->len; m++) {
		const struct metric_value *value = &g_array_index(chosen->values,
								  struct metric_value, m);
		bool is_disputed = false;

		for (guint i = 1; i < best->len; i++)
			is_disputed |= differs(value, best->pdata[i]);
		if (is_disputed)
			g_string_append_printf(metrics, "%s%s", metrics->len ? ", " : " but for ",
					       value->metric->name);
	}
	if (names->len)
		note(notes,
		     "The CPU may not be %s: the events fit %s as well, with the same figures%s.",
		     chosen->model->name, names->str, metrics->str);
}

static const struct cpu_model *infer(const GPtrArray *models, const struct evidence *evidence)
{
	g_autoptr(GString) names = g_string_new(NULL), faults = g_string_new(NULL);
	g_autoptr(GArray) candidates = find_candidates(models, evidence, faults);
	g_autoptr(GPtrArray) best = unbeaten(candidates);
	const u32 nr_distinct = name_the_distinct(best, names);
	GPtrArray *notes = evidence->input.notes;

	if (!nr_distinct && faults->len)
		note(notes,
		     "No CPU model fits these counts: %s. Choose one with --cpu-model, which also says which file to write for a new one.",
		     faults->str);
	if (nr_distinct > 1)
		note(notes, "The events fit %s alike; choose one with --cpu-model.", names->str);
	if (nr_distinct != 1)
		return NULL;
	note(notes,
	     "The CPU model %s is inferred from the events' names. Another CPU with the same events needs other formulas: choose them with --cpu-model.",
	     names->str);
	note_alike(best, notes);
	return ((const struct candidate *)best->pdata[0])->model;
}

GPtrArray *cpu_models_infer(const struct formula_input *input, const GArray *printed)
{
	g_autoptr(GPtrArray) problems = notes_new();
	g_autoptr(GPtrArray) models = cpu_models_load_all(problems);
	g_autoptr(GPtrArray) pmus = hybrid_pmus_of(input->counts, input->nr_counts);
	GPtrArray *chosen = cpu_models_new();

	g_ptr_array_sort(models, by_preference);
	for (guint i = 0; i < problems->len; i++)
		note(input->notes, "A formula file was skipped: %s.", (char *)problems->pdata[i]);
	for (guint i = 0; i < MAX(pmus->len, 1); i++) {
		struct evidence evidence = { *input, printed, pmus->len ? pmus->pdata[i] : NULL };
		g_autoptr(GArray) own = NULL;
		guint index;

		if (evidence.pmu) {
			own = counts_of_pmu(input->counts, input->nr_counts, evidence.pmu, !i);
			evidence.input.counts = (const void *)own->data;
			evidence.input.nr_counts = own->len;
		}
		if (g_ptr_array_find(models, infer(models, &evidence), &index))
			g_ptr_array_add(chosen, g_ptr_array_steal_index(models, index));
	}
	return chosen;
}
