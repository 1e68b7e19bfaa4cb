// SPDX-License-Identifier: GPL-2.0
#include "report/topdown/text.h"

#include "base/text.h"
#include "report/formats/format.h"
#include "report/summary.h"
#include "report/topdown/tree.h"

#define NAME_WIDTH 34

static bool is_perfs(const struct cell *row)
{
	return !g_strcmp0(row[SOURCE].text, SOURCE_PERF);
}

static void print_line(const struct table *table, const struct topdown_tree *tree,
		       const struct cell *row, FILE *out)
{
	const struct definition *metric = topdown_tree_find(tree, row[METRIC].text)->metric;
	const int indent = 2 * (int)metric->depth, column = metric->unit.text ? VALUE : PERCENT;
	g_autofree char *figure = format_cell(&table->columns[column], &row[column]);
	g_autofree char *unit = text_printable(row[UNIT].text + !metric->unit.text, "");
	g_autoptr(GString) line = g_string_new(NULL);

	g_string_printf(line, "%*s%-*s %7s %-10s", indent, "", MAX(NAME_WIDTH - indent, 0),
			metric->name, figure, row[column].kind ? g_strchug(unit) : "");
	if (is_perfs(row))
		g_string_append(line, "  from perf");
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

static GPtrArray *rows_of(const struct table *table, const struct topdown_tree *tree)
{
	GPtrArray *rows = g_ptr_array_new();

	for (guint i = 0; i < table->rows->len; i++)
		if (!g_strcmp0(table_row(table, i)[CORE_TYPE].text, tree->core_type))
			g_ptr_array_add(rows, (void *)table_row(table, i));
	return rows;
}

static void print_tree(const struct table *table, const struct topdown_tree *tree,
		       const GPtrArray *rows, bool is_first, FILE *out)
{
	const struct cpu_model *model = tree->model;

	if (!is_first)
		fputc('\n', out);
	format_paragraph(out, "", "Top-down analysis%s%s%s%s%s",
			 model ? " for " : ", as perf printed it",
			 model ? model->title.text ?: model->name : "", tree->core_type ? " (" : "",
			 tree->core_type ?: "", tree->core_type ? ")" : "");
	fputc('\n', out);
	for (guint i = 0; i < rows->len; i++)
		print_line(table, tree, rows->pdata[i], out);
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

void topdown_print(struct analysis *analysis, const struct table *table, FILE *out)
{
	g_autoptr(GPtrArray) trees = topdown_trees(analysis_state(analysis, &formulas_pass));
	u32 nr_printed = 0;

	if (!table->rows->len) {
		format_text(table, 0, out);
		return;
	}
	for (guint i = 0; i < trees->len; i++) {
		g_autoptr(GPtrArray) rows = rows_of(table, trees->pdata[i]);

		if (rows->len)
			print_tree(table, trees->pdata[i], rows, !nr_printed++, out);
	}
	for (guint i = 0; i < table->rows->len; i++)
		if (table_row(table, i)[FLAGGED].kind)
			print_formula(table, table_row(table, i), out);
	format_text_notes(table->notes, out);
}

/* The first level and whatever is flagged or, where none of that is known, all that is. */
static void print_tree_summary(struct analysis *analysis, const struct table *table,
			       const struct topdown_tree *tree, const GPtrArray *rows, FILE *out)
{
	g_autofree char *type = text_printable(tree->core_type ?: "", "");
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
			print_line(table, tree, row, out);
	}
}

void topdown_print_summary(struct analysis *analysis, const struct table *table, FILE *out)
{
	g_autoptr(GPtrArray) trees = topdown_trees(analysis_state(analysis, &formulas_pass));

	for (guint i = 0; i < trees->len; i++) {
		g_autoptr(GPtrArray) rows = rows_of(table, trees->pdata[i]);

		print_tree_summary(analysis, table, trees->pdata[i], rows, out);
	}
}
