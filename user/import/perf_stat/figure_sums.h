/* SPDX-License-Identifier: GPL-2.0 */
/* Gives perf's figures their type of core, and averages each over a run's intervals. */
#ifndef PWR_IMPORT_PERF_STAT_FIGURE_SUMS_H
#define PWR_IMPORT_PERF_STAT_FIGURE_SUMS_H

#include "import/perf_stat/line.h"

struct figure_sums;

struct figure_sums *figure_sums_new(void);
void figure_sums_free(struct figure_sums *sums);

/* Takes every count, group, metric and row, in order. False if there are too many figures. */
bool figure_sums_add(struct figure_sums *sums, const struct stat_line *line);
void figure_sums_end_interval(struct figure_sums *sums, double seconds);
/* After the last interval's end: an array of struct printed_figure. */
GArray *figure_sums_result(const struct figure_sums *sums);

#endif
