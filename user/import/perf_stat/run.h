/* SPDX-License-Identifier: GPL-2.0 */
/* Adds up the lines of one run of `perf stat`. */
#ifndef PWR_IMPORT_PERF_STAT_RUN_H
#define PWR_IMPORT_PERF_STAT_RUN_H

#include "import/perf_stat/figure_sums.h"

#define MAX_SECONDS 1e9

typedef struct stat_run {
	const char *name; /* of the file */
	GArray *counts; /* of struct event_count */
	GArray *figures; /* of struct printed_figure, once it is finished */
	const char *target, *cgroup;
	double time, elapsed;
	bool is_simpleperf;
	bool has_parts; /* it is by interval, CPU or thread */
	u64 nr_misfits, first_misfit; /* rows that were left out, and the line of the first */
	GPtrArray *notes; /* constant sentences on what else was left out */
	GError *error; /* the first; later lines then only show where the run ends */

	/* Until a heading, an interval, -x or -j shows, lines may be the counted program's own. */
	bool is_sure;
	enum stat_form form;
	bool is_over;
	GError *doubt; /* about a line that may be the program's */
	enum stat_form doubt_form;
	GHashTable *numbers; /* of the events, and of their places in counts */
	GHashTable
		*copies; /* how often an event, or a row, has come in one place in this interval */
	struct stat_line pending; /* a count, whose share may come on a later line */
	u32 nr_events;
	double interval;
	struct figure_sums *sums;
	struct figure_sums *summary_sums; /* of what --summary prints after the intervals */
} stat_run_t;

struct stat_run *stat_run_new(const char *name);
void stat_run_free(struct stat_run *run);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(stat_run_t, stat_run_free)

/* Whether the line can only be the next run's. */
bool stat_run_ends_before(const struct stat_run *run, const struct stat_line *line);
void stat_run_add(struct stat_run *run, const struct stat_line *line);
/* False if it has a faulty line, or nothing to import. */
bool stat_run_finish(struct stat_run *run, GError **error);

#endif
