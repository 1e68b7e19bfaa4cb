// SPDX-License-Identifier: GPL-2.0
#include <math.h>

#include "analysis/passes/formulas.h"
#include "base/text.h"
#include "model/model_guess.h"
#include "report/formats/format.h"
#include "report/summary.h"

#define DISTRUST "Do not trust the top-down metrics"
#define NAME_WIDTH 34

enum {
	METRIC,
	PARENT,
	CORE_TYPE,
	PERCENT,
	THRESHOLD,
	FLAGGED,
	VALUE,
	UNIT,
	RUNNING,
	FORMULA,
	NOTE,
	DESCRIPTION,
	NR_COLUMNS
};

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

static void add_metric(struct table *table, const struct formula_part *part, const GArray *values,
		       guint index, GPtrArray *notes)
{
	const struct metric_value *value = value_at(values, index);
	const struct definition *metric = value->metric;
	const bool is_known = !isnan(value->value);
	g_autofree char *remark = explain(values, index, notes);
	g_autofree char *share = metric->share_of.text ?
					 g_strconcat("% of ", metric->share_of.text, NULL) :
					 g_strdup("%");
	struct cell row[NR_COLUMNS] = {
		[METRIC] = cell_text(metric->name),
		[PARENT] = cell_text(metric->parent ? metric->parent->name : NULL),
		[CORE_TYPE] = cell_text(part->core_type),
		[THRESHOLD] = cell_if_number(metric->threshold),
		[FLAGGED] = cell_int_if(is_known, value->flagged),
		[UNIT] = cell_text(metric->unit.text ? metric->unit.text : share),
		[RUNNING] = cell_if_number(is_known ? 100 * value->share : NAN),
		[FORMULA] = cell_text(value->formula),
		[NOTE] = cell_text(remark),
		[DESCRIPTION] = cell_text(metric->description.text),
	};

	row[metric->unit.text ? VALUE : PERCENT] = cell_if_number(value->value);
	table_add(table, row);
	if (is_known && value->share < 1)
		note(table->notes,
		     "Events took turns on the counters, so their counts are scaled and the metrics are estimates.");
	if (metric->share_of.text && (value->value < -0.05 || value->value > 100.05))
		note(notes,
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

static void add_part(const struct formulas *formulas, const struct formula_part *part,
		     bool may_be_left_out, struct table *table)
{
	g_autoptr(GPtrArray) notes = notes_new();
	g_autoptr(GArray) values = formulas_overall(formulas, part, notes);
	g_autofree char *fault = first_level_fault(values);

	if (may_be_left_out && !has_a_figure(values)) {
		note(table->notes, "%s has no figures: %s.", part->core_type,
		     value_at(values, 0)->reason);
		return;
	}
	for (guint i = 0; i < values->len; i++)
		add_metric(table, part, values, i, notes);
	note_unknown(values, notes);
	if (fault)
		note(notes,
		     DISTRUST
		     ": %s. The model %s may not fit this CPU; --cpu-model chooses another.",
		     fault, part->model->name);
	for (guint i = 0; i < notes->len; i++)
		note(table->notes, "%s%s%s", part->core_type ?: "", part->core_type ? ": " : "",
		     (const char *)notes->pdata[i]);
}

/* Shares of different pipelines cannot be merged, whatever --group-by says. */
static void keep_types_apart(struct table *table)
{
	g_autoptr(GString) keys = g_string_new(NULL);

	for (u32 i = 0; i < table->nr_keys; i++)
		g_string_append_printf(keys, "%s,", table->columns[table->shown[i]].name);
	g_string_append(keys, columns[CORE_TYPE].name);
	table->columns[CORE_TYPE].flags &= ~COLUMN_OPTIONAL;
	table_group_by(table, keys->str, NULL);
}

static u32 count_parts_with_figures(const struct formulas *formulas)
{
	u32 count = 0;

	for (u32 i = 0; i < formulas->nr_parts; i++) {
		g_autoptr(GPtrArray) unused = notes_new();
		g_autoptr(GArray) values = formulas_overall(formulas, &formulas->parts[i], unused);

		count += has_a_figure(values);
	}
	return count;
}

static void fill(struct analysis *analysis, struct table *table)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);
	const bool is_hybrid = formulas->parts[0].core_type;
	const bool has_typed_figures = is_hybrid && count_parts_with_figures(formulas);

	notes_append(table->notes, formulas->notes);
	if (is_hybrid)
		keep_types_apart(table);
	if (!formulas->counts->len && !formulas->sampled_metrics->len && !has_typed_figures) {
		note(table->notes,
		     "This result has no events for top-down analysis. Record with --topdown, or import the output of 'perf stat'.");
		return;
	}
	if (!formulas->nr_parts && !formulas->notes->len &&
	    !result_property(analysis->result, PROPERTY_MODEL))
		note(table->notes,
		     "These events point to no CPU model. Choose one with --cpu-model, which also says which file to write for a new one.");
	if (!formulas->nr_parts && formulas->unfiltered)
		note(table->notes, "%s", formulas->unfiltered);
	for (u32 i = 0; i < formulas->nr_parts; i++)
		add_part(formulas, &formulas->parts[i], has_typed_figures, table);
}

static bool is_of_part(const struct cell *row, const struct formula_part *part)
{
	return !part->core_type || !g_strcmp0(row[CORE_TYPE].text, part->core_type);
}

static void print_line(const struct formula_part *part, const struct cell *row, FILE *out)
{
	const struct definition *metric = cpu_model_lookup(part->model, row[METRIC].text);
	const int indent = 2 * (int)metric->depth, column = metric->unit.text ? VALUE : PERCENT;
	g_autofree char *figure = format_cell(&columns[column], &row[column]);
	g_autofree char *unit = text_printable(row[UNIT].text + !metric->unit.text, "");
	g_autoptr(GString) line = g_string_new(NULL);

	g_string_printf(line, "%*s%-*s %7s %-10s", indent, "", MAX(NAME_WIDTH - indent, 0),
			metric->name, figure, row[column].kind ? g_strchug(unit) : "");
	if (row[FLAGGED].integer)
		g_string_append_printf(line, "  FLAGGED: above %g", metric->threshold);
	else if (row[THRESHOLD].kind && row[column].kind)
		g_string_append_printf(line, "  (threshold %g)", metric->threshold);
	fprintf(out, "%s\n", g_strchomp(line->str));
}

static bool is_among(const GPtrArray *notes, const char *text)
{
	for (guint i = 0; i < notes->len; i++)
		if (g_str_has_suffix(notes->pdata[i], text))
			return true;
	return false;
}

static GPtrArray *rows_of(const struct table *table, const struct formula_part *part)
{
	GPtrArray *rows = g_ptr_array_new();

	for (guint i = 0; i < table->rows->len; i++)
		if (is_of_part(table_row(table, i), part))
			g_ptr_array_add(rows, (void *)table_row(table, i));
	return rows;
}

static void print_tree(const struct formula_part *part, const GPtrArray *rows, bool is_first,
		       FILE *out)
{
	if (!is_first)
		fputc('\n', out);
	format_paragraph(out, "", "Top-down analysis for %s%s%s%s",
			 part->model->title.text ?: part->model->name, part->core_type ? " (" : "",
			 part->core_type ?: "", part->core_type ? ")" : "");
	fputc('\n', out);
	for (guint i = 0; i < rows->len; i++)
		print_line(part, rows->pdata[i], out);
}

static void print_formula(const struct table *table, const struct cell *row, FILE *out)
{
	fputc('\n', out);
	format_paragraph(out, "", "%s%s%s%s%s", row[METRIC].text, row[CORE_TYPE].kind ? " of " : "",
			 row[CORE_TYPE].kind ? row[CORE_TYPE].text : "",
			 row[DESCRIPTION].kind ? ": " : "",
			 row[DESCRIPTION].kind ? row[DESCRIPTION].text : "");
	format_paragraph(out, "    = ", "%s", row[FORMULA].text);
	if (row[NOTE].kind && !is_among(table->notes, row[NOTE].text))
		format_paragraph(out, "    ", "%s", row[NOTE].text);
}

static void print_text(struct analysis *analysis, const struct table *table, FILE *out)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);
	u32 nr_trees = 0;

	if (!table->rows->len) {
		format_text(table, 0, out);
		return;
	}
	for (u32 i = 0; i < formulas->nr_parts; i++) {
		g_autoptr(GPtrArray) rows = rows_of(table, &formulas->parts[i]);

		if (rows->len)
			print_tree(&formulas->parts[i], rows, !nr_trees++, out);
	}
	for (guint i = 0; i < table->rows->len; i++)
		if (table_row(table, i)[FLAGGED].kind)
			print_formula(table, table_row(table, i), out);
	format_text_notes(table->notes, out);
}

static const struct view topdown_view = {
	.name = "topdown",
	.help = "what limits the CPU's pipeline, with each metric's formula",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.passes = { &formulas_pass },
	.fill = fill,
	.print_text = print_text,
};
DEFINE_VIEW(topdown_view);

static void add_notes(struct analysis *analysis, const struct table *own, struct table *summary)
{
	for (guint i = 0; i < own->notes->len; i++)
		if (strstr(own->notes->pdata[i], DISTRUST))
			note(summary->notes, "%s", (const char *)own->notes->pdata[i]);
}

/* The first level and whatever is flagged or, where none of that is known, all that is. */
static void print_part_summary(struct analysis *analysis, const struct formula_part *part,
			       const GPtrArray *rows, FILE *out)
{
	g_autofree char *type = text_printable(part->core_type ?: "", "");
	g_autofree char *heading = g_strconcat("Top-down", *type ? " of " : "", type, NULL);
	bool any_known = false, any_first = false;

	for (guint i = 0; i < rows->len; i++) {
		const struct cell *row = rows->pdata[i];

		any_known |= row[FLAGGED].kind != CELL_NULL;
		any_first |= row[FLAGGED].kind && !row[PARENT].kind;
	}
	if (!any_known)
		return;
	summary_heading(analysis, out, heading, "topdown");
	for (guint i = 0; i < rows->len; i++) {
		const struct cell *row = rows->pdata[i];

		if (any_first ? !row[PARENT].kind || row[FLAGGED].integer : row[FLAGGED].kind)
			print_line(part, row, out);
	}
}

static void print_summary(struct analysis *analysis, const struct table *own, FILE *out)
{
	const struct formulas *formulas = analysis_state(analysis, &formulas_pass);

	for (u32 i = 0; i < formulas->nr_parts; i++) {
		g_autoptr(GPtrArray) rows = rows_of(own, &formulas->parts[i]);

		print_part_summary(analysis, &formulas->parts[i], rows, out);
	}
}

static const struct summary_part topdown_part = {
	.order = 65,
	.view = &topdown_view,
	.add_metrics = add_notes,
	.print = print_summary,
};
DEFINE_SUMMARY_PART(topdown_part);
