// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/formulas.h"

#include <math.h>

#include "model/formula_link.h"
#include "model/model_guess.h"

static const struct option_spec formula_options[] = {
	{ "view", "cpu-model", 0, "NAME", "the top-down formulas to use in place of the result's" },
};
DEFINE_OPTIONS(formula_options);

static struct formula_input input_of(const struct formulas *formulas, const GArray *counts,
				     GPtrArray *notes)
{
	struct formula_input input = { (const void *)counts->data, counts->len, .notes = notes };

	memcpy(input.constants, formulas->constants, sizeof(input.constants));
	return input;
}

static GArray *evaluate(const struct formulas *formulas, const struct formula_part *part,
			const GArray *counts, GPtrArray *notes)
{
	struct formula_input input = input_of(formulas, counts, notes);

	input.constants[CONSTANT_CPU_REVISION] = part->cpu_revision;
	return cpu_model_evaluate(part->model, &input);
}

/*
 * An event that names no PMU is sampled on every type of core. It serves one type's formulas only
 * if events are the sums over that type's CPUs.
 */
static GArray *evaluate_samples(const struct formulas *formulas, const struct formula_part *part,
				const u64 *events, bool are_its_own, GPtrArray *notes)
{
	const struct trace_header *header = &formulas->analysis->result->header;
	struct event_count counts[PWR_MAX_COUNTERS] = { 0 };
	g_autoptr(GArray) own = NULL;

	for (u32 i = 0; i < header->nr_counters; i++) {
		counts[i].name = header->counters[i].name;
		counts[i].value = events ? (double)events[i] : NAN;
	}
	if (part->core_type)
		own = counts_of_pmu(counts, header->nr_counters, part->pmu, are_its_own);
	else
		own = g_array_append_vals(g_array_new(FALSE, FALSE, sizeof(*counts)), counts,
					  header->nr_counters);
	return evaluate(formulas, part, own, notes);
}

void formulas_of_samples(const struct formulas *formulas, const u64 *events, double *values)
{
	const GPtrArray *wanted = formulas->sampled_metrics;
	g_autoptr(GArray) all = NULL;

	if (wanted->len)
		all = evaluate_samples(formulas, formulas->sampled_part, events, false, NULL);
	for (guint i = 0, next = 0; next < wanted->len; i++)
		if (g_array_index(all, struct metric_value, i).metric == wanted->pdata[next])
			values[next++] = g_array_index(all, struct metric_value, i).value;
}

static guint count_known(const GArray *values)
{
	guint known = 0;

	for (guint i = 0; i < values->len; i++)
		known += !isnan(g_array_index(values, struct metric_value, i).value);
	return known;
}

/* Of struct definition: the metrics all of whose events were sampled. */
static GPtrArray *list_sampled(const struct formulas *formulas, const struct formula_part *part,
			       bool by_cpu)
{
	g_autoptr(GArray) values = evaluate_samples(formulas, part, NULL, by_cpu, NULL);
	GPtrArray *metrics = g_ptr_array_new();

	for (guint i = 0; i < values->len; i++) {
		const struct metric_value *value = &g_array_index(values, struct metric_value, i);

		if (value->has_events)
			g_ptr_array_add(metrics, (void *)value->metric);
	}
	return metrics;
}

GArray *formulas_overall(const struct formulas *formulas, const struct formula_part *part,
			 GPtrArray *notes)
{
	g_autoptr(GArray) counted = evaluate(formulas, part, part->totals, NULL);
	g_autoptr(GPtrArray) sampled = list_sampled(formulas, part, part->place);

	if (sampled->len > count_known(counted)) {
		note(notes, "The metrics come from sampled events, outside the idle loop.");
		return evaluate_samples(formulas, part, formulas->sampled_events[part->place],
					part->place, notes);
	}
	if (formulas->unfiltered)
		note(notes, "%s", formulas->unfiltered);
	return evaluate(formulas, part, part->totals, notes);
}

static void read_constants(struct formulas *formulas)
{
	const struct result *result = formulas->analysis->result;
	const u64 duration_ns = formulas->analysis->duration_ns;
	const char *smt = result_property(result, PROPERTY_SMT);
	double *constants = formulas->constants;

	constants[CONSTANT_SMT] = smt ? (double)!strcmp(smt, "on") : NAN;
	constants[CONSTANT_CPU_REVISION] =
		cpu_revision_number(result_property(result, PROPERTY_CPU_REVISION));
	constants[CONSTANT_SYSTEM_WIDE] = !g_strcmp0(result_property(result, PROPERTY_COUNTED),
						     COUNTED_SYSTEM_WIDE);
	constants[CONSTANT_SECONDS] = duration_ns ? (double)duration_ns / NSEC_PER_SEC : NAN;
}

static void filter_printed(struct formulas *formulas)
{
	const struct filter *filter = &formulas->analysis->filter;
	struct printed_figure *figures = (void *)formulas->printed->data;
	guint kept = 0;

	for (guint i = 0; i < formulas->printed->len && !formulas->unfiltered; i++)
		if (!filter->by_cpu || cpu_mask_has(&filter->cpus, figures[i].cpu))
			figures[kept++] = figures[i];
	g_array_set_size(formulas->printed, kept);
}

static void apply_filter(struct formulas *formulas)
{
	const struct filter *filter = &formulas->analysis->filter;
	const GArray *counts = formulas->counts;
	const bool has_any = counts->len || formulas->has_printed;

	if (has_any && (filter->by_time || filter->by_thread || filter->by_cause))
		formulas->unfiltered =
			"Counted events cannot be told apart by time, thread or cause, so this filter leaves none. Only --cpu applies to them.";
	else if (has_any && filter->by_cpu && !formulas->analysis->result->header.nr_cpus)
		formulas->unfiltered =
			"These counts are not by CPU, so --cpu leaves none. 'perf stat -A' gives them by CPU.";
	formulas->totals = counts_total(counts, filter->by_cpu ? &filter->cpus : NULL);
	if (formulas->unfiltered)
		g_array_set_size(formulas->totals, 0);
	filter_printed(formulas);
}

/* Older results name one CPU for all, which for a hybrid would mix its types of core. */
static GPtrArray *models_of_machine(const struct result *result, GPtrArray *notes)
{
	const struct core_type sole = { .cpu_id = result_property(result, PROPERTY_CPU_ID) };
	const struct trace_header *header = &result->header;
	g_autoptr(GError) why = NULL;
	GPtrArray *models;

	if (!header->nr_core_types && result_property(result, "sampling_core_types"))
		return cpu_models_new();
	models = cpu_models_for_cores(header->nr_core_types ? header->core_types : &sole,
				      MAX(header->nr_core_types, 1), &why);
	if (why)
		note(notes, "There are no top-down metrics%s: %s.",
		     models->len ? " for some cores" : "", why->message);
	return models;
}

static GPtrArray *choose_models(const struct formulas *formulas, GError **error)
{
	const struct result *result = formulas->analysis->result;
	const char *name = settings_get(formulas->analysis->settings, "cpu-model");
	g_autoptr(GPtrArray) own = name ? cpu_models_named(name, error) :
					  cpu_models_read(result, error);
	g_autoptr(GArray) totals = NULL;
	struct formula_input input;

	/* An import that ruled out every model knew more than the counts: what perf printed. */
	if (!own || own->len || result_property(result, PROPERTY_MODEL))
		return g_steal_pointer(&own);
	if (result_property(result, PROPERTY_CPU_ID))
		return models_of_machine(result, formulas->notes);
	if (!formulas->counts->len)
		return g_steal_pointer(&own);
	totals = counts_total(formulas->counts, NULL);
	input = input_of(formulas, totals, formulas->notes);
	return cpu_models_infer(&input, NULL);
}

static struct formula_part *add_part(struct formulas *formulas, const struct cpu_model *model,
				     GArray *totals)
{
	struct formula_part *part = &formulas->parts[formulas->nr_parts++];

	*part = (struct formula_part){ model, .totals = totals,
				       .cpu_revision = formulas->constants[CONSTANT_CPU_REVISION] };
	return part;
}

static GArray *totals_of_type(const struct formulas *formulas, const struct core_type *type)
{
	const struct analysis *analysis = formulas->analysis;
	const struct trace_header *header = &analysis->result->header;
	struct cpu_mask cpus = { 0 };

	for (u32 cpu = 0; cpu < header->nr_cpus && !formulas->unfiltered; cpu++)
		if (trace_core_type(header, cpu) == type && filter_cpu(&analysis->filter, cpu))
			cpus.bits[cpu / 64] |= 1ULL << cpu % 64;
	return counts_total(formulas->counts, &cpus);
}

/* A capture knows each CPU's type. */
static void divide_by_cpu(struct formulas *formulas)
{
	const struct trace_header *header = &formulas->analysis->result->header;

	for (u32 i = 0; i < header->nr_core_types; i++) {
		const struct core_type *type = &header->core_types[i];
		const struct cpu_model *model = cpu_models_pick(formulas->models, header, type);
		struct formula_part *part;

		if (!model)
			continue;
		part = add_part(formulas, model, totals_of_type(formulas, type));
		part->core_type = type->name;
		part->pmu = type->pmu;
		part->place = i + 1;
		part->cpu_revision = cpu_revision_number(type->revision);
	}
}

/* In an import, only the events' names tell the types apart. */
static void divide_by_name(struct formulas *formulas)
{
	const struct event_count *totals = (const void *)formulas->totals->data;
	g_autoptr(GPtrArray) pmus = hybrid_pmus_of(totals, formulas->totals->len);

	for (guint i = 0; i < pmus->len; i++) {
		for (guint j = 0; j < formulas->models->len; j++) {
			const struct cpu_model *model = formulas->models->pdata[j];
			struct formula_part *part;

			if (!model->pmu.text || !cpu_model_serves(model, pmus->pdata[i]))
				continue;
			part = add_part(formulas, model,
					counts_of_pmu(totals, formulas->totals->len, pmus->pdata[i],
						      !i));
			part->core_type = part->pmu = pmus->pdata[i];
			break;
		}
	}
}

static void divide(struct formulas *formulas)
{
	const struct trace_header *header = &formulas->analysis->result->header;
	GArray *totals = formulas->totals;
	const struct cpu_model *model;

	if (trace_is_hybrid(header)) {
		divide_by_cpu(formulas);
		return;
	}
	divide_by_name(formulas);
	if (formulas->nr_parts || !formulas->models->len)
		return;
	model = cpu_models_pick(formulas->models, header,
				header->nr_core_types ? header->core_types : NULL);
	/* What names a PMU that the model is not for is of no use to it. */
	add_part(formulas, model,
		 model->pmu.text ?
			 counts_of_pmu((const void *)totals->data, totals->len, NULL, true) :
			 g_array_ref(totals));
}

/* A function's row has the samples of all CPUs, so its columns are those of one part. */
static void choose_sampled_part(struct formulas *formulas)
{
	for (u32 i = 0; i < formulas->nr_parts && !formulas->sampled_metrics->len; i++) {
		formulas->sampled_part = &formulas->parts[i];
		g_ptr_array_extend_and_steal(formulas->sampled_metrics,
					     list_sampled(formulas, formulas->sampled_part, false));
	}
}

static void destroy(void *state)
{
	struct formulas *formulas = state;

	for (u32 i = 0; i < formulas->nr_parts; i++)
		g_array_unref(formulas->parts[i].totals);
	g_clear_pointer(&formulas->models, g_ptr_array_unref);
	g_clear_pointer(&formulas->counts, g_array_unref);
	g_clear_pointer(&formulas->totals, g_array_unref);
	g_clear_pointer(&formulas->printed, g_array_unref);
	g_ptr_array_unref(formulas->sampled_metrics);
	g_ptr_array_unref(formulas->notes);
	g_free(formulas);
}

static void *create(struct analysis *analysis, GError **error)
{
	struct formulas *formulas = g_new0(struct formulas, 1);

	formulas->analysis = analysis;
	formulas->notes = notes_new();
	formulas->sampled_metrics = g_ptr_array_new();
	formulas->counts = counts_read(analysis->result, error);
	formulas->printed = formulas->counts ? printed_read(analysis->result, error) : NULL;
	formulas->has_printed = formulas->printed && formulas->printed->len;
	read_constants(formulas);
	formulas->models = formulas->printed ? choose_models(formulas, error) : NULL;
	if (!formulas->models) {
		destroy(formulas);
		return NULL;
	}
	apply_filter(formulas);
	divide(formulas);
	choose_sampled_part(formulas);
	return formulas;
}

static void on_sample(void *state, const struct sample *sample)
{
	struct formulas *formulas = state;
	const struct trace_header *header = &formulas->analysis->result->header;
	const struct event *event = sample->event;
	const u32 place = trace_is_hybrid(header) ? header->cpus[event->cpu].core_type : 0;

	if (!(event->flags & PWR_SAMPLE_IDLE))
		formulas->sampled_events[place][event->sample.counter] += event->value;
}

const struct pass formulas_pass = { .create = create, .destroy = destroy, .on_sample = on_sample };
