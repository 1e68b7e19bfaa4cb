// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "model/model_guess.h"
#include "report/summary.h"
#include "report/topdown/text.h"
#include "report/topdown/tree.h"

#define DISTRUST "Do not trust the top-down metrics"

static const struct column columns[NR_COLUMNS] = {
	[METRIC] = { "metric", TYPE_TEXT, ROLE_KEY, "Its name in the formula file" },
	[PARENT] = { "parent", TYPE_TEXT, ROLE_KEY, "The metric that it helps to explain" },
	[CORE_TYPE] = { "core_type", TYPE_TEXT, ROLE_KEY,
			"The type of core; a hybrid CPU's rows always have it", COLUMN_OPTIONAL },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_MAX, "Its share of what unit names" },
	[THRESHOLD] = { "threshold", TYPE_REAL, ROLE_MAX, "Above this it may be flagged" },
	[FLAGGED] = { "flagged", TYPE_BOOL, ROLE_MAX,
		      "It is above its threshold, and its parent is flagged" },
	[VALUE] = { "value", TYPE_REAL, ROLE_MAX, "The figure of a metric that is no percentage" },
	[UNIT] = { "unit", TYPE_TEXT, ROLE_MAX, "Of the percentage or value" },
	[RUNNING] = { "running_percent", TYPE_PERCENT, ROLE_MAX,
		      "The share of the time in which its least counted event ran",
		      COLUMN_NOT_IN_TEXT },
	[FORMULA] = { "formula", TYPE_TEXT, ROLE_MAX, "In names, then with the values put in" },
	[NOTE] = { "note", TYPE_TEXT, ROLE_MAX, "Why it is null, or why it is or is not flagged",
		   COLUMN_NOT_IN_TEXT },
	[DESCRIPTION] = { "description", TYPE_TEXT, ROLE_MAX, "What it measures",
			  COLUMN_NOT_IN_TEXT },
	[SOURCE] = { "source", TYPE_TEXT, ROLE_MAX,
		     "Who worked the figure out: pwrtrace, or perf, which printed it" },
};

static const struct metric_value *value_at(const GArray *values, guint index)
{
	return &g_array_index(values, struct metric_value, index);
}

static const char *percent_sign(const struct metric_value *value)
{
	return value->metric->unit.text ? "" : "%";
}

static void append_sentence(GString *text, const char *sentence)
{
	if (sentence)
		g_string_append_printf(text, "%s%s", text->len ? " " : "", sentence);
}

static void list_child(GString *list, const struct metric_value *child)
{
	g_string_append_printf(list, "%s%s ", list->len ? "; " : "", child->metric->name);
	if (isnan(child->value))
		g_string_append(list, "unknown");
	else
		g_string_append_printf(list, "%.1f%s", child->value, percent_sign(child));
	if (!isnan(child->value) && !isnan(child->metric->threshold))
		g_string_append_printf(list, ", threshold %g", child->metric->threshold);
}

/* NULL unless it has children and none of them is flagged. */
static char *explain_unflagged_children(const GArray *values, const struct metric_value *parent)
{
	g_autoptr(GString) children = g_string_new(NULL);
	const struct metric_value *most = NULL;
	bool any_unknown = false;
	GString *text;

	for (guint i = 0; i < values->len; i++) {
		const struct metric_value *child = value_at(values, i);

		if (child->metric->parent != parent->metric)
			continue;
		if (child->flagged)
			return NULL;
		list_child(children, child);
		any_unknown |= isnan(child->value);
		if (!isnan(child->contribution) && !isnan(child->value) &&
		    (!most || child->contribution > most->contribution))
			most = child;
	}
	if (!children->len)
		return NULL;
	text = g_string_new(NULL);
	g_string_printf(text, "%s is flagged at %.1f%s, but none of its children is (%s).",
			parent->metric->name, parent->value, percent_sign(parent), children->str);
	if (most) {
		append_sentence(text, "Each has a threshold of its own.");
		append_sentence(text, parent->metric->children.text);
		g_string_append_printf(text, " %s contributes most%s: %.1f of the %.1f.",
				       most->metric->name, any_unknown ? " of those known" : "",
				       most->contribution, parent->value);
		append_sentence(text, most->metric->advice.text);
	}
	if (any_unknown)
		append_sentence(text, "Count the events of the unknown ones to see further.");
	return g_string_free(text, FALSE);
}

static char *explain_unflagged(const GArray *values, const struct metric_value *value)
{
	const struct definition *parent = value->metric->parent;

	for (guint i = 0; i < values->len && value->value > value->metric->threshold; i++)
		if (value_at(values, i)->metric == parent)
			return g_strdup_printf(
				"It is above its threshold, but a metric is flagged only when its parent is, and %s is %s.",
				parent->name,
				isnan(value_at(values, i)->value) ? "unknown" : "not");
	return NULL;
}

static bool has_children(const GArray *values, guint index)
{
	return index + 1 < values->len &&
	       value_at(values, index + 1)->metric->parent == value_at(values, index)->metric;
}

static char *explain(const GArray *values, guint index, GPtrArray *notes)
{
	const struct metric_value *value = value_at(values, index);
	char *text;

	if (isnan(value->value))
		return g_strdup_printf("Unknown: %s.", value->reason);
	if (!value->flagged)
		return explain_unflagged(values, value);
	if (!has_children(values, index))
		return g_strdup(value->metric->advice.text);
	text = explain_unflagged_children(values, value);
	if (text)
		note(notes, "%s", text);
	return text;
}

static struct cell cell_if_number(double number)
{
	return isnan(number) ? (struct cell){ 0 } : cell_real(number);
}

static void add_metric(struct table *table, const struct topdown_tree *tree, guint index)
{
	const GArray *values = tree->values;
	const struct metric_value *value = value_at(values, index);
	const struct definition *metric = value->metric;
	const bool is_known = !isnan(value->value);
	const bool is_perfs = g_hash_table_contains(tree->from_perf, metric);
	g_autofree char *remark = explain(values, index, tree->notes);
	g_autofree char *share = metric->share_of.text ?
					 g_strconcat("% of ", metric->share_of.text, NULL) :
					 g_strdup("%");
	struct cell row[NR_COLUMNS] = {
		[METRIC] = cell_text(metric->name),
		[PARENT] = cell_text(metric->parent ? metric->parent->name : NULL),
		[CORE_TYPE] = cell_text(tree->core_type),
		[THRESHOLD] = cell_if_number(metric->threshold),
		[FLAGGED] = cell_int_if(is_known, value->flagged),
		[UNIT] = cell_text(metric->unit.text ? metric->unit.text : share),
		[RUNNING] = cell_if_number(is_known ? 100 * value->share : NAN),
		[FORMULA] = cell_text(value->formula),
		[NOTE] = cell_text(remark),
		[DESCRIPTION] = cell_text(metric->description.text),
		[SOURCE] = cell_text(!is_known ? NULL :
				     is_perfs  ? SOURCE_PERF :
						 "pwrtrace"),
	};

	row[metric->unit.text ? VALUE : PERCENT] = cell_if_number(value->value);
	table_add(table, row);
	if (is_known && !is_perfs && value->share < 1)
		note(table->notes,
		     "Events took turns on the counters, so their counts are scaled and the metrics are estimates.");
	if (metric->share_of.text && (value->value < -0.05 || value->value > 100.05))
		note(tree->notes,
		     "%s is outside 0 to 100%%: its events were counted at different times, or the model does not fit this CPU.",
		     metric->name);
}

/* One note for the metrics that are unknown for one reason. */
static void note_unknown(const GArray *values, GPtrArray *notes)
{
	for (guint i = 0; i < values->len; i++) {
		const char *reason = value_at(values, i)->reason;
		g_autoptr(GString) names = g_string_new(NULL);

		for (guint j = 0; reason && j < values->len; j++)
			if (!g_strcmp0(value_at(values, j)->reason, reason))
				g_string_append_printf(names, "%s%s", names->len ? ", " : "",
						       value_at(values, j)->metric->name);
		if (reason)
			note(notes, "No value for %s: %s.", names->str, reason);
	}
}

static bool has_a_figure(const GArray *values)
{
	for (guint i = 0; i < values->len; i++)
		if (!isnan(value_at(values, i)->value))
			return true;
	return false;
}

static void note_fault(const struct topdown_tree *tree)
{
	g_autofree char *fault = first_level_fault(tree->values);

	if (fault && tree->model)
		note(tree->notes,
		     DISTRUST
		     ": %s. The model %s may not fit this CPU; --cpu-model chooses another.",
		     fault, tree->model->name);
	else if (fault)
		note(tree->notes, DISTRUST ": as perf printed them, %s.", fault);
}

static void add_tree(const struct topdown_tree *tree, bool may_be_left_out, struct table *table)
{
	if (may_be_left_out && !has_a_figure(tree->values)) {
		note(table->notes, "%s has no figures: %s.", tree->core_type ?: tree->model->name,
		     value_at(tree->values, 0)->reason);
		return;
	}
	for (guint i = 0; i < tree->values->len; i++)
		add_metric(table, tree, i);
	note_unknown(tree->values, tree->notes);
	note_fault(tree);
	for (guint i = 0; i < tree->notes->len; i++)
		note(table->notes, "%s%s%s", tree->core_type ?: "", tree->core_type ? ": " : "",
		     (const char *)tree->notes->pdata[i]);
}

/* Shares of different pipelines cannot be merged, whatever --group-by says. */
static void keep_types_apart(struct table *table)
{
	g_autofree char *chosen = table_keys(table);
	g_autofree char *keys = g_strjoin(",", chosen, columns[CORE_TYPE].name, NULL);

	table->columns[CORE_TYPE].flags = COLUMN_ALWAYS;
	table_group_by(table, keys, NULL);
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);
	g_autoptr(GPtrArray) trees = topdown_trees(formulas);
	bool is_hybrid = false, has_figures = false, has_perfs = false;

	for (guint i = 0; i < trees->len; i++) {
		const struct topdown_tree *tree = trees->pdata[i];

		is_hybrid |= tree->core_type != NULL;
		has_figures |= has_a_figure(tree->values);
		has_perfs |= g_hash_table_size(tree->from_perf) > 0;
	}
	notes_append(table->notes, formulas->notes);
	if (is_hybrid)
		keep_types_apart(table);
	if (!formulas->counts->len && !formulas->sampled_metrics->len && !formulas->has_printed &&
	    !(is_hybrid && has_figures)) {
		note(table->notes,
		     "This result has no events for top-down analysis. Record with --topdown, or import the output of 'perf stat'.");
		return;
	}
	if (!trees->len && formulas->counts->len && !formulas->notes->len &&
	    !result_property(analysis->result, PROPERTY_MODEL))
		note(table->notes,
		     "These events point to no CPU model. Choose one with --cpu-model, which also says which file to write for a new one.");
	if (!trees->len && formulas->unfiltered)
		note(table->notes, "%s", formulas->unfiltered);
	else if (!trees->len && formulas->has_printed)
		note(table->notes,
		     "perf printed no top-down metrics; --view perf-metrics has those that it did.");
	if (has_perfs)
		note(table->notes, PERFS_FIGURES
		     " are shown as it printed them, where pwrtrace lacks the counts or the formulas. --view perf-metrics has all that it printed.");
	for (guint i = 0; i < trees->len; i++)
		add_tree(trees->pdata[i], is_hybrid && has_figures, table);
}

static const struct view topdown_view = {
	.name = "topdown",
	.help = "what limits the CPU's pipeline, with each metric's formula",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.passes = { &formulas_pass },
	.fill = fill,
	.print_text = topdown_print,
};
DEFINE_VIEW(topdown_view);

static void add_notes(struct analysis *analysis, const struct table *own, struct table *summary)
{
	for (guint i = 0; i < own->notes->len; i++)
		if (strstr(own->notes->pdata[i], DISTRUST) ||
		    strstr(own->notes->pdata[i], PERFS_FIGURES))
			note(summary->notes, "%s", (const char *)own->notes->pdata[i]);
}

static const struct summary_part topdown_part = {
	.order = 65,
	.view = &topdown_view,
	.add_metrics = add_notes,
	.print = topdown_print_summary,
};
DEFINE_SUMMARY_PART(topdown_part);
