/* SPDX-License-Identifier: GPL-2.0 */
/*
 * An excerpt of `perf stat -I`, or a file that is cut, may begin or end inside an interval. Its
 * events would then cover different times, so such an interval is left out.
 */
#ifndef PWR_IMPORT_PERF_STAT_INTERVALS_H
#define PWR_IMPORT_PERF_STAT_INTERVALS_H

#include "import/perf_stat/line.h"

/* Takes over the line. */
typedef void (*stat_line_taker)(void *context, struct stat_line *line);

typedef struct interval_filter interval_filter_t;

/* take gets the lines that are kept, and a STAT_NOTE for what is not. */
struct interval_filter *interval_filter_new(stat_line_taker take, void *context);
void interval_filter_free(struct interval_filter *filter);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(interval_filter_t, interval_filter_free)

/* Takes over the line. */
void interval_filter_add(struct interval_filter *filter, struct stat_line *line);
/* Call it after the last line. */
void interval_filter_end(struct interval_filter *filter);

#endif
