/* SPDX-License-Identifier: GPL-2.0 */
/* The topdown view as a tree for people to read. */
#ifndef PWR_REPORT_TOPDOWN_TEXT_H
#define PWR_REPORT_TOPDOWN_TEXT_H

#include "report/view.h"

#define SOURCE_PERF "perf"

/* The view's columns. */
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
	SOURCE,
	NR_COLUMNS
};

void topdown_print(struct analysis *analysis, const struct table *table, FILE *out);
void topdown_print_summary(struct analysis *analysis, const struct table *table, FILE *out);

#endif
