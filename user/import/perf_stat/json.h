/* SPDX-License-Identifier: GPL-2.0 */
/* The objects of `perf stat -j`. */
#ifndef PWR_IMPORT_PERF_STAT_JSON_H
#define PWR_IMPORT_PERF_STAT_JSON_H

#include "import/perf_stat/metric_table.h"

/* An object so far: it may span lines. */
struct stat_object {
	struct stat_line line;
	struct metric_table keys; /* those that are metrics' names */
	GPtrArray *values; /* of those keys, or of "metric-value" */
	const char *label; /* its "metric-unit" */
	GPtrArray *units; /* an object of these alone heads a table, up to Linux 6.1 */
};

void stat_object_init(struct stat_object *object);
void stat_object_clear(struct stat_object *object);

bool stat_json_starts(const char *text);
/* Sets line if the text ends the object. table holds the headings of an earlier one. */
void stat_json_parse(struct stat_object *object, struct metric_table *table, const char *text,
		     struct stat_line *line);

#endif
