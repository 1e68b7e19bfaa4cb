// SPDX-License-Identifier: GPL-2.0
#include "top/layout.h"

#include "base/text.h"
#include "report/formats/format.h"

#define MEASURED_ROWS 100
#define EASY_NAME_WIDTH 18 /* names are narrowed to this before any column is dropped */
#define TIGHT_NAME_WIDTH 14 /* and to this before the last ones are */
#define MIN_NAME_WIDTH 6

static const char *const first_to_drop[] = {
	"tick_wakeups", "downstream_wakeups",
	"armed_at",	"package",
	"index",	"callback_ns",
	"module",	"arms",
	"cancels",	"irq_ns",
	"period_ns",	"timers",
	"count",	"start_ns",
	"end_ns",	"avoidable",
	"kind",		"percent",
	"code_at",
};

static const char *const last_to_drop[] = { "wakeups", "code" };

static char *heading_of(const struct layout *layout, u32 column)
{
	g_autofree char *name = format_heading(&layout->table->columns[column]);

	return g_strconcat(name, (int)column == layout->sorted_by ? "*" : "", NULL);
}

static size_t natural_width(const struct layout *layout, u32 column)
{
	g_autofree char *heading = heading_of(layout, column);
	size_t width = text_width(heading);

	for (guint row = 0; row < rows_within(layout->table, MEASURED_ROWS); row++) {
		g_autofree char *text = format_cell(&layout->table->columns[column],
						    &table_row(layout->table, row)[column]);

		width = MAX(width, text_width(text));
	}
	return width;
}

static bool is_name(const struct layout *layout, u32 place)
{
	return layout->table->columns[layout->columns[place]].type == TYPE_TEXT;
}

/* With no name wider than cap. */
static size_t total_width(const struct layout *layout, size_t cap)
{
	size_t total = 0;

	for (u32 i = 0; i < layout->count; i++)
		total += !!i +
			 (is_name(layout, i) ? MIN(layout->widths[i], cap) : layout->widths[i]);
	return total;
}

static void drop(struct layout *layout, const char *name)
{
	int column = table_column(layout->table, name);
	u32 kept = 0;

	for (u32 i = 0; i < layout->count; i++) {
		if ((int)layout->columns[i] == column && column != layout->sorted_by)
			continue;
		layout->columns[kept] = layout->columns[i];
		layout->widths[kept++] = layout->widths[i];
	}
	layout->count = kept;
}

void layout_init(struct layout *layout, const struct table *table, int sorted_by, size_t width)
{
	size_t cap = width;

	*layout = (struct layout){ .table = table, .sorted_by = sorted_by };
	for (u32 i = 0; i < table->nr_shown; i++) {
		u32 column = table->shown[i];

		if (table->columns[column].flags & COLUMN_NOT_IN_TEXT && (int)column != sorted_by)
			continue;
		layout->columns[layout->count] = column;
		layout->widths[layout->count++] = natural_width(layout, column);
	}
	for (size_t i = 0;
	     i < G_N_ELEMENTS(first_to_drop) && total_width(layout, EASY_NAME_WIDTH) > width; i++)
		drop(layout, first_to_drop[i]);
	for (size_t i = 0;
	     i < G_N_ELEMENTS(last_to_drop) && total_width(layout, TIGHT_NAME_WIDTH) > width; i++)
		drop(layout, last_to_drop[i]);
	while (cap > MIN_NAME_WIDTH && total_width(layout, cap) > width)
		cap--;
	for (u32 i = 0; i < layout->count; i++)
		if (is_name(layout, i))
			layout->widths[i] = MIN(layout->widths[i], cap);
}

/* row is NULL for the heading. Only names are ever cut: a cut number would be a wrong one. */
static char *fit_line(const struct layout *layout, const struct cell *row)
{
	GString *line = g_string_new(NULL);

	for (u32 i = 0; i < layout->count; i++) {
		u32 column = layout->columns[i];
		g_autofree char *whole = row ? format_cell(&layout->table->columns[column],
							   &row[column]) :
					       heading_of(layout, column);
		g_autofree char *text = text_cut(whole, is_name(layout, i) ? layout->widths[i] :
									     G_MAXSIZE);
		int gap = (int)(layout->widths[i] - MIN(text_width(text), layout->widths[i]));

		g_string_append_printf(line, "%*s%s%*s", !!i + (is_name(layout, i) ? 0 : gap), "",
				       text, is_name(layout, i) ? gap : 0, "");
	}
	return g_string_free(line, FALSE);
}

char *layout_heading(const struct layout *layout)
{
	return fit_line(layout, NULL);
}

char *layout_row(const struct layout *layout, guint row)
{
	return fit_line(layout, table_row(layout->table, row));
}
