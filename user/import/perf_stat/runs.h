/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the runs in a file to which `perf stat` has appended, and reads one of them. */
#ifndef PWR_IMPORT_PERF_STAT_RUNS_H
#define PWR_IMPORT_PERF_STAT_RUNS_H

#include "import/perf_stat/run.h"
#include "import/source.h"

/* The finished run that --run names, or the only one; NULL with *error set. */
struct stat_run *stat_read_run(const struct import_source *source, GError **error);

#endif
