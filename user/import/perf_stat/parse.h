/* SPDX-License-Identifier: GPL-2.0 */
/* Tells what each line of `perf stat` output is. */
#ifndef PWR_IMPORT_PERF_STAT_PARSE_H
#define PWR_IMPORT_PERF_STAT_PARSE_H

#include "import/perf_stat/line.h"

#define MAX_STAT_LINE_BYTES 16384

typedef struct stat_parser stat_parser_t;

struct stat_parser *stat_parser_new(void);
void stat_parser_free(struct stat_parser *parser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stat_parser_t, stat_parser_free)

/*
 * Takes the lines in order, without their ends. An object of -j that spans lines is given with its
 * last one. The caller calls stat_line_clear().
 */
void stat_parser_read(struct stat_parser *parser, const char *text, struct stat_line *line);
/* For the line just read, if the file ends in it: whether some of it seems to be missing. */
bool stat_parser_doubts_end(const struct stat_parser *parser, const char *text,
			    const struct stat_line *line);

#endif
