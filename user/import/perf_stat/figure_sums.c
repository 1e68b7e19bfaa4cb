// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/figure_sums.h"

#include "import/perf_stat/numbers.h"
#include "model/event_spelling.h"
#include "model/model_set.h"
#include "model/topdown_names.h"
#include "trace/readings/printed.h"

/* Multiplexing can push a fraction somewhat over 1. */
#define MAX_FRACTION 2

struct weighted {
	double sum;
	double weight;
};

struct figure_sum {
	struct printed_figure figure; /* its value is this interval's */
	bool is_in_interval;
	struct weighted by_time, by_cycles;
	bool lacks_cycles;
};

struct figure_sums {
	GArray *all; /* of struct figure_sum */
	GHashTable *indices; /* name, place and origin -> its index in all, plus one */
	GHashTable *origins; /* event and PMU -> a number for the two */
	GArray *current; /* of u32: the indices of this interval's figures */
	GHashTable *cycles; /* place and PMU -> its index in cycle_counts, plus one */
	GArray *cycle_counts; /* of double, for this interval */
	GPtrArray *pmus; /* the types of core that the counts name */
	const char *event; /* of the last count, unless a group has begun since */
	bool has_groups;
	const char *group_pmu;
	bool is_past_group; /* at the place below, the figures are now the other type's */
	const char *past_place;
};

struct figure_sums *figure_sums_new(void)
{
	struct figure_sums *sums = g_new0(struct figure_sums, 1);

	sums->all = g_array_new(FALSE, TRUE, sizeof(struct figure_sum));
	sums->indices = numbers_new();
	sums->origins = numbers_new();
	sums->current = g_array_new(FALSE, FALSE, sizeof(u32));
	sums->cycles = numbers_new();
	sums->cycle_counts = g_array_new(FALSE, FALSE, sizeof(double));
	sums->pmus = g_ptr_array_new();
	return sums;
}

void figure_sums_free(struct figure_sums *sums)
{
	g_array_unref(sums->all);
	g_hash_table_unref(sums->indices);
	g_hash_table_unref(sums->origins);
	g_array_unref(sums->current);
	g_hash_table_unref(sums->cycles);
	g_array_unref(sums->cycle_counts);
	g_ptr_array_unref(sums->pmus);
	g_free(sums);
}

static double cycles_of(const struct figure_sums *sums, const char *place, const char *pmu)
{
	const u32 index = *numbered(sums->cycles, place, pmu, 0);

	return index ? g_array_index(sums->cycle_counts, double, index - 1) : 0;
}

static void take_count(struct figure_sums *sums, const struct stat_line *line)
{
	const char *event = event_spelling_of(line->text).event;
	const char *pmu = hybrid_pmu_in(line->text);

	sums->event = line->text;
	if (pmu && !g_ptr_array_find(sums->pmus, pmu, NULL) && sums->pmus->len < MAX_CORE_TYPES)
		g_ptr_array_add(sums->pmus, (void *)pmu);
	if ((!strcmp(event, "cycles") || !strcmp(event, "cpu-cycles")) &&
	    !*numbered(sums->cycles, line->where, pmu, 0))
		*numbered(sums->cycles, line->where, pmu,
			  0) = g_array_append_val(sums->cycle_counts, line->value)->len;
}

static struct figure_sum *sum_of(struct figure_sums *sums, const struct printed_figure *figure)
{
	u32 *origin = numbered(sums->origins, figure->event, figure->core_type, 0), *index;

	if (!*origin)
		*origin = g_hash_table_size(sums->origins);
	index = numbered(sums->indices, figure->name, figure->place, *origin);
	if (!*index)
		*index = g_array_set_size(sums->all, sums->all->len + 1)->len;
	return &g_array_index(sums->all, struct figure_sum, *index - 1);
}

static const char *unnamed_type(u32 number)
{
	g_autofree char *name = g_strdup_printf(UNNAMED_CORE_TYPE "%u", number);

	return intern(name);
}

static const char *other_type(const struct figure_sums *sums, const char *pmu)
{
	guint index;

	if (sums->pmus->len == 2 && g_ptr_array_find(sums->pmus, pmu, &index))
		return sums->pmus->pdata[!index];
	return unnamed_type(2);
}

/*
 * Many versions head only the first type's group. The second's shows by a name that repeats, or by
 * a CPU that has only the second type's cycles.
 */
static const char *type_in_group(struct figure_sums *sums, struct printed_figure figure)
{
	const char *pmu = sums->group_pmu, *other;

	if (!pmu)
		return NULL;
	other = other_type(sums, pmu);
	figure.core_type = pmu;
	if (sum_of(sums, &figure)->is_in_interval) {
		sums->is_past_group = true;
		sums->past_place = figure.place;
	}
	if (sums->is_past_group && sums->past_place == figure.place)
		return other;
	return figure.place && !cycles_of(sums, figure.place, pmu) &&
			       cycles_of(sums, figure.place, other) ?
		       other :
		       pmu;
}

static void take_figure(struct figure_sums *sums, const struct stat_line *line,
			const struct stat_figure *printed)
{
	struct printed_figure figure = {
		.name = printed->name,
		.unit = printed->unit,
		.place = line->where			?:
				 line->kind == STAT_ROW ? line->cgroup :
							  NULL,
		.cpu = line->cpu,
		.value = printed->value,
		.running_percent = line->percent,
	};
	struct figure_sum *sum;
	u32 index;

	/* A group is headed only once, however many intervals and places follow. */
	if (line->kind == STAT_ROW) {
		figure.core_type = printed->copy ? unnamed_type(printed->copy) : NULL;
	} else if (line->kind != STAT_COUNT && sums->has_groups &&
		   (!sums->event || topdown_metric_named(figure.name))) {
		figure.core_type = type_in_group(sums, figure);
	} else if (sums->event) {
		figure.event = sums->event;
		figure.core_type = hybrid_pmu_in(sums->event);
	}
	sum = sum_of(sums, &figure);
	if (sum->is_in_interval)
		return;
	if (!sum->figure.name)
		sum->figure = figure;
	sum->figure.value = figure.value;
	sum->is_in_interval = true;
	index = sum - &g_array_index(sums->all, struct figure_sum, 0);
	g_array_append_val(sums->current, index);
}

bool figure_sums_add(struct figure_sums *sums, const struct stat_line *line)
{
	if (line->kind == STAT_COUNT)
		take_count(sums, line);
	if (line->kind == STAT_GROUP) {
		sums->event = NULL;
		sums->has_groups = true;
		sums->group_pmu = line->text && g_str_has_prefix(line->text, "cpu_") ? line->text :
										       NULL;
		sums->is_past_group = false;
	}
	/* The counts give their own rates. */
	for (guint i = 0; i < stat_line_nr_figures(line); i++)
		if (line->kind != STAT_COUNT ||
		    !g_str_has_suffix(stat_line_figure(line, i)->name, "/sec"))
			take_figure(sums, line, stat_line_figure(line, i));
	return sums->all->len <= MAX_PRINTED_FIGURES;
}

static void weigh(struct weighted *mean, double value, double weight)
{
	mean->sum += value * weight;
	mean->weight += weight;
}

void figure_sums_end_interval(struct figure_sums *sums, double seconds)
{
	for (guint i = 0; i < sums->current->len; i++) {
		struct figure_sum *sum = &g_array_index(sums->all, struct figure_sum,
							g_array_index(sums->current, u32, i));
		struct printed_figure *figure = &sum->figure;
		const double cycles = cycles_of(sums, figure->place, figure->core_type);

		figure->lowest = figure->nr_intervals ? MIN(figure->lowest, figure->value) :
							figure->value;
		figure->highest = figure->nr_intervals ? MAX(figure->highest, figure->value) :
							 figure->value;
		figure->nr_intervals++;
		weigh(&sum->by_time, figure->value, seconds);
		weigh(&sum->by_cycles, figure->value, cycles);
		sum->lacks_cycles |= !cycles;
		sum->is_in_interval = false;
	}
	g_array_set_size(sums->current, 0);
	g_array_set_size(sums->cycle_counts, 0);
	g_hash_table_remove_all(sums->cycles);
	sums->is_past_group = false;
}

static bool is_bare_topdown(const struct printed_figure *figure)
{
	return figure->name && !figure->unit && topdown_metric_named(figure->name);
}

/* Up to Linux 6.0, -M printed fractions; and -x drops the percent sign of those that are phrases. */
static double scale_of_bare_topdown(const struct figure_sums *sums)
{
	for (guint i = 0; i < sums->all->len; i++) {
		const struct printed_figure *figure =
			&g_array_index(sums->all, struct figure_sum, i).figure;

		if (is_bare_topdown(figure) &&
		    (strchr(figure->name, ' ') || figure->highest > MAX_FRACTION))
			return 1;
	}
	return 100;
}

GArray *figure_sums_result(const struct figure_sums *sums)
{
	GArray *figures = g_array_new(FALSE, FALSE, sizeof(struct printed_figure));
	const double scale = scale_of_bare_topdown(sums);

	for (guint i = 0; i < sums->all->len; i++) {
		const struct figure_sum *sum = &g_array_index(sums->all, struct figure_sum, i);
		struct printed_figure figure = sum->figure;
		const struct weighted *mean = &sum->by_time;

		if (!figure.nr_intervals)
			continue;
		/* A share of slots weighs as many cycles as it covers. */
		if (topdown_metric_named(figure.name) && !sum->lacks_cycles) {
			mean = &sum->by_cycles;
			figure.cycles = mean->weight;
		}
		if (figure.nr_intervals > 1 && mean->weight > 0)
			figure.value = mean->sum / mean->weight;
		if (is_bare_topdown(&figure)) {
			figure.unit = intern("%");
			figure.was_fraction = scale > 1;
			figure.value *= scale;
			figure.lowest *= scale;
			figure.highest *= scale;
		}
		g_array_append_val(figures, figure);
	}
	return figures;
}
