/* SPDX-License-Identifier: GPL-2.0 */
/* The metrics that perf prints beside or below its counts. */
#ifndef PWR_IMPORT_PERF_STAT_FIGURE_H
#define PWR_IMPORT_PERF_STAT_FIGURE_H

#include "import/perf_stat/line.h"

/* A figure for a label such as "%  tma_retiring" or "insn per cycle". Its name may be NULL. */
struct stat_figure figure_labelled(const char *label);
/* Whether hardly anything but perf prints a figure of this name. */
bool figure_is_telling(const struct stat_figure *figure);
/* Does nothing unless the figure has a name and value is a number. */
void figure_add(struct stat_line *line, struct stat_figure figure, const char *value);

/* Adds those that follow each '#' of plain output. */
void figures_from_comments(const char *text, struct stat_line *line);
/* Adds the one that ends a line of -x. */
void figures_from_fields(const char *text, struct stat_line *line);

#endif
