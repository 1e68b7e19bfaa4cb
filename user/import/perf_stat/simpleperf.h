/* SPDX-License-Identifier: GPL-2.0 */
/* The output of Android's `simpleperf stat`, plain or with --csv. */
#ifndef PWR_IMPORT_PERF_STAT_SIMPLEPERF_H
#define PWR_IMPORT_PERF_STAT_SIMPLEPERF_H

#include "import/perf_stat/line.h"

struct simpleperf_parser {
	bool is_in_table;
	double last_seconds; /* of the table before, or 0 */
};

/* Takes the lines in order. False if this one lies outside simpleperf's tables. */
bool simpleperf_parse(struct simpleperf_parser *parser, const char *text, struct stat_line *line);
/* Marks which of a table's struct event_count must be scaled, and which are lower bounds. */
void simpleperf_judge_shares(GArray *counts);

#endif
