/* SPDX-License-Identifier: GPL-2.0 */
/* The tables of --topdown and --metric-only: a line of headings, then rows of figures. */
#ifndef PWR_IMPORT_PERF_STAT_METRIC_TABLE_H
#define PWR_IMPORT_PERF_STAT_METRIC_TABLE_H

#include "import/perf_stat/line.h"

struct metric_table {
	GArray *columns; /* empty outside a table */
	char separator; /* or 0 for spaces */
};

void metric_table_init(struct metric_table *table);
void metric_table_clear(struct metric_table *table);
/* Until the next headings, no line is a row. */
void metric_table_end(struct metric_table *table);

/*
 * Takes the text as the headings, if it can be. is_expected says that nothing else would come here.
 * indent is the width of what was before the text on its line.
 */
bool metric_table_take_headings(struct metric_table *table, const char *text, size_t indent,
				bool is_expected);
/* The same for a row, after its time and place. */
bool metric_table_take_row(const struct metric_table *table, const char *text, size_t indent,
			   struct stat_line *line);

/* For -j, which has no layout: adds a column, and gives a line a value for each, in order. */
void metric_table_add_column(struct metric_table *table, const char *label);
bool metric_table_is_telling(const struct metric_table *table);
void metric_table_fill(const struct metric_table *table, const GPtrArray *values,
		       struct stat_line *line);

#endif
