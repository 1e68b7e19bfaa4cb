/* SPDX-License-Identifier: GPL-2.0 */
/* The count on a line of `perf stat`, with its event, place and running share. */
#ifndef PWR_IMPORT_PERF_STAT_COUNT_H
#define PWR_IMPORT_PERF_STAT_COUNT_H

#include "import/perf_stat/line.h"

/* Makes the line a count, or malformed. Its form, unit and event must be set. */
void count_set_value(struct stat_line *line, const char *text);
void count_set_where(struct stat_line *line, const char *where);
/* From a "(49.98%)" at the end of the text. */
void count_take_share(const char *text, struct stat_line *line);

/* These take what follows any time and place, and return false if it has not their form. */
bool count_parse_separated(const char *text, struct stat_line *line);
bool count_parse_plain(const char *text, struct stat_line *line);

#endif
