/* SPDX-License-Identifier: GPL-2.0 */
/* A view as the page gets it: tables from which every grouping that it offers can be merged. */
#ifndef PWR_REPORT_HTML_GRIDS_H
#define PWR_REPORT_HTML_GRIDS_H

#include "report/html/data.h"

/* Before analysis_run(): needs the passes of every view but the summary. */
bool grids_prepare(struct analysis *analysis, GError **error);
/* After it: adds those views to an array. The grouping that the settings ask for is among them. */
void grids_add(struct page *page, struct analysis *analysis, struct json_object *views);
/* Adds a view that has just this table, and no other grouping. */
void grids_add_fixed(struct page *page, const struct view *view, struct table *table,
		     struct json_object *views);

#endif
