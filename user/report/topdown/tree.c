// SPDX-License-Identifier: GPL-2.0
#include "report/topdown/tree.h"

#include <math.h>

#include "model/topdown_names.h"

/* A type of core that ran for less of the time says little of the program. */
#define BRIEF_PERCENT 5

/* What perf printed for one metric, over all places and intervals. */
struct mean {
	const struct printed_figure *first;
	double value;
	double lowest, highest;
	double running_percent; /* or NAN */
	u32 nr_places, nr_intervals;
	bool by_cycles;
};

static void clear_value(void *data)
{
	g_free(((struct metric_value *)data)->formula);
	g_free(((struct metric_value *)data)->reason);
}

static void tree_free(void *data)
{
	struct topdown_tree *tree = data;

	g_array_unref(tree->values);
	g_hash_table_unref(tree->from_perf);
	g_ptr_array_unref(tree->notes);
	g_ptr_array_unref(tree->own_definitions);
	g_free(tree);
}

/* part is NULL for a type of core that has no model. */
static struct topdown_tree *add_tree(GPtrArray *trees, const struct formulas *formulas,
				     const struct formula_part *part, const char *core_type)
{
	struct topdown_tree *tree = g_new0(struct topdown_tree, 1);

	tree->core_type = core_type;
	tree->model = part ? part->model : NULL;
	tree->notes = notes_new();
	tree->values = part ? formulas_overall(formulas, part, tree->notes) :
			      g_array_new(FALSE, FALSE, sizeof(struct metric_value));
	g_array_set_clear_func(tree->values, clear_value);
	tree->from_perf = g_hash_table_new(NULL, NULL);
	tree->own_definitions = g_ptr_array_new_with_free_func(g_free);
	g_ptr_array_add(trees, tree);
	return tree;
}

static struct metric_value *value_at(const struct topdown_tree *tree, guint index)
{
	return &g_array_index(tree->values, struct metric_value, index);
}

struct metric_value *topdown_tree_find(const struct topdown_tree *tree, const char *name)
{
	for (guint i = 0; i < tree->values->len; i++)
		if (!g_ascii_strcasecmp(value_at(tree, i)->metric->name, name))
			return value_at(tree, i);
	return NULL;
}

/* perf does not name the CPU, but only Intel's metrics are spelt like these, and have thresholds. */
static struct cpu_model *model_to_describe(const char *core_type, const GPtrArray *figures)
{
	bool is_intel = false;

	for (guint i = 0; i < figures->len; i++) {
		const char *name = ((const struct printed_figure *)figures->pdata[i])->name;

		is_intel |= g_str_has_prefix(name, "tma_") || strchr(name, ' ') ||
			    g_ascii_isupper(*name);
	}
	if (is_intel && (!core_type || !strcmp(core_type, "cpu_core")))
		return cpu_model_load("sapphirerapids", NULL);
	if (is_intel && !g_str_has_prefix(core_type, UNNAMED_CORE_TYPE))
		return cpu_model_load("alderlaken", NULL);
	return cpu_model_load("zen4", NULL);
}

static struct definition *define(struct topdown_tree *tree, const struct topdown_metric *known,
				 const struct definition *parent, const struct cpu_model *described)
{
	const struct definition *like = described ? cpu_model_lookup(described, known->name) : NULL;
	struct definition *metric = g_new0(struct definition, 1);

	*metric = (struct definition){ DEFINES_METRIC, .name = known->name, .parent = parent,
				       .depth = parent ? parent->depth + 1 : 0, .threshold = NAN };
	if (like && like->kind == DEFINES_METRIC) {
		metric->threshold = like->threshold;
		metric->share_of = like->share_of;
		metric->description = like->description;
		metric->advice = like->advice;
		metric->children = like->children;
	}
	g_ptr_array_add(tree->own_definitions, metric);
	return metric;
}

/* Adds the metric, with no value, after its parent's other descendants. */
static void add_last_child(struct topdown_tree *tree, const struct topdown_metric *known,
			   const struct cpu_model *described)
{
	const struct metric_value *parent = known->parent ?
						    topdown_tree_find(tree, known->parent->name) :
						    NULL;
	const struct metric_value value = {
		define(tree, known, parent ? parent->metric : NULL, described),
		.value = NAN,
		.contribution = NAN,
		.reason = g_strdup("perf did not print it"),
	};
	guint index = parent ? parent - value_at(tree, 0) + 1 : tree->values->len;

	while (index < tree->values->len &&
	       value_at(tree, index)->metric->depth >= value.metric->depth)
		index++;
	g_array_insert_val(tree->values, index, value);
}

/* A metric may stand beside several events, so each place counts once. */
static struct mean mean_of(const GPtrArray *figures)
{
	g_autoptr(GHashTable) places = g_hash_table_new(NULL, NULL);
	struct mean mean = { figures->pdata[0], .lowest = INFINITY, .highest = -INFINITY,
			     .running_percent = NAN, .by_cycles = true };
	double sum = 0, weighted = 0, cycles = 0;

	for (guint i = 0; i < figures->len; i++) {
		const struct printed_figure *figure = figures->pdata[i];

		if (!g_hash_table_add(places, (void *)figure->place))
			continue;
		mean.nr_places++;
		mean.nr_intervals = MAX(mean.nr_intervals, figure->nr_intervals);
		mean.lowest = fmin(mean.lowest, figure->lowest);
		mean.highest = fmax(mean.highest, figure->highest);
		mean.by_cycles &= figure->cycles > 0;
		if (figure->running_percent >= 0)
			mean.running_percent = fmin(mean.running_percent, figure->running_percent);
		sum += figure->value;
		weighted += figure->value * figure->cycles;
		cycles += figure->cycles;
	}
	mean.value = mean.by_cycles && mean.nr_places > 1 ? weighted / cycles :
							    sum / mean.nr_places;
	return mean;
}

/* Such as "4 places and 10 intervals", to be freed; NULL if it is a single figure. */
static char *parts_of(const struct mean *mean)
{
	if (mean->nr_places > 1 && mean->nr_intervals > 1)
		return g_strdup_printf("%u places and %u intervals", mean->nr_places,
				       mean->nr_intervals);
	if (mean->nr_places > 1)
		return g_strdup_printf("%u places", mean->nr_places);
	return mean->nr_intervals > 1 ? g_strdup_printf("%u intervals", mean->nr_intervals) : NULL;
}

static void note_mean(struct topdown_tree *tree, const struct mean *mean, const char *parts)
{
	if (parts && mean->by_cycles)
		note(tree->notes, PERFS_FIGURES " are means of %s, weighted by their cycles.",
		     parts);
	else if (parts)
		note(tree->notes,
		     PERFS_FIGURES
		     " are means of %s. It printed no cycles to weight them by, so an idle one counts as much as a busy one.",
		     parts);
	if (mean->running_percent < BRIEF_PERCENT)
		note(tree->notes, PERFS_FIGURES " rest on under %d%% of the run's time.",
		     BRIEF_PERCENT);
	if (mean->first->was_fraction)
		note(tree->notes, PERFS_FIGURES " were printed as fractions, to few digits.");
	if (tree->core_type && g_str_has_prefix(tree->core_type, UNNAMED_CORE_TYPE))
		note(tree->notes, PERFS_FIGURES
		     " repeat, as they do for each type of core, and it names no type. 'perf stat -M TopdownL1' does.");
}

static void set_value(struct topdown_tree *tree, struct metric_value *value,
		      const GPtrArray *figures)
{
	const struct mean mean = mean_of(figures);
	g_autofree char *parts = parts_of(&mean);

	clear_value(value);
	*value = (struct metric_value){
		value->metric,
		.value = mean.value,
		.contribution = g_strcmp0(value->metric->share_of.text, "slots") ? NAN : mean.value,
		.share = mean.running_percent / 100,
		.formula = parts ? g_strdup_printf(
					   "the mean of perf's %s over %s, from %.1f to %.1f",
					   mean.first->name, parts, mean.lowest, mean.highest) :
				   g_strdup_printf("perf's %s", mean.first->name),
	};
	g_hash_table_add(tree->from_perf, (void *)value->metric);
	note_mean(tree, &mean, parts);
}

/* A figure of perf's may be the parent that one of ours lacked to be flagged. */
static void flag_again(struct topdown_tree *tree)
{
	for (guint i = 0; i < tree->values->len; i++) {
		struct metric_value *value = value_at(tree, i);
		const struct definition *parent = value->metric->parent;

		value->flagged = value->value > value->metric->threshold &&
				 (!parent || topdown_tree_find(tree, parent->name)->flagged);
	}
}

/* Maps each metric that was printed to its figures, and its other ancestors to none. */
static GHashTable *figures_by_metric(const GPtrArray *figures)
{
	GHashTable *table = g_hash_table_new_full(NULL, NULL, NULL,
						  (GDestroyNotify)g_ptr_array_unref);

	for (guint i = 0; i < figures->len; i++) {
		const struct printed_figure *figure = figures->pdata[i];
		const struct topdown_metric *known = topdown_metric_named(figure->name);

		for (const struct topdown_metric *above = known; above; above = above->parent)
			if (!g_hash_table_contains(table, above))
				g_hash_table_insert(table, (void *)above, g_ptr_array_new());
		g_ptr_array_add(g_hash_table_lookup(table, known), (void *)figure);
	}
	return table;
}

static void add_figures(struct topdown_tree *tree, const GPtrArray *figures)
{
	g_autoptr(cpu_model_t) described = model_to_describe(tree->core_type, figures);
	g_autoptr(GHashTable) by_metric = figures_by_metric(figures);
	const GPtrArray *all = topdown_metrics();

	for (guint i = 0; i < all->len; i++) {
		const struct topdown_metric *known = all->pdata[i];
		const GPtrArray *own = g_hash_table_lookup(by_metric, known);
		struct metric_value *value;

		if (!own)
			continue;
		if (!topdown_tree_find(tree, known->name))
			add_last_child(tree, known, described);
		value = topdown_tree_find(tree, known->name);
		if (own->len && isnan(value->value) && !value->metric->unit.text)
			set_value(tree, value, own);
	}
	flag_again(tree);
}

static bool is_in_tree(const struct printed_figure *figure)
{
	return !g_strcmp0(figure->unit, "%") && topdown_metric_named(figure->name);
}

static bool has_tree(const GPtrArray *trees, const char *core_type)
{
	for (guint i = 0; i < trees->len; i++)
		if (!g_strcmp0(((const struct topdown_tree *)trees->pdata[i])->core_type,
			       core_type))
			return true;
	return false;
}

GPtrArray *topdown_trees(const struct formulas *formulas)
{
	const struct printed_figure *printed = (const void *)formulas->printed->data;
	GPtrArray *trees = g_ptr_array_new_with_free_func(tree_free);

	for (u32 i = 0; i < formulas->nr_parts; i++)
		add_tree(trees, formulas, &formulas->parts[i], formulas->parts[i].core_type);
	for (guint i = 0; i < formulas->printed->len && trees->len < MAX_CORE_TYPES; i++)
		if (!has_tree(trees, printed[i].core_type) && is_in_tree(&printed[i]))
			add_tree(trees, formulas, NULL, printed[i].core_type);
	for (guint i = 0; i < trees->len; i++) {
		struct topdown_tree *tree = trees->pdata[i];
		g_autoptr(GPtrArray) figures = g_ptr_array_new();

		for (guint j = 0; j < formulas->printed->len; j++)
			if (!g_strcmp0(printed[j].core_type, tree->core_type) &&
			    is_in_tree(&printed[j]))
				g_ptr_array_add(figures, (void *)&printed[j]);
		if (figures->len)
			add_figures(tree, figures);
	}
	return trees;
}
