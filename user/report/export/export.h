/* SPDX-License-Identifier: GPL-2.0 */
/* A result in other tools' formats. Each of these runs the analysis, and adds to notes. */
#ifndef PWR_REPORT_EXPORT_EXPORT_H
#define PWR_REPORT_EXPORT_EXPORT_H

#include <stdio.h>

#include "analysis/analysis.h"

/* Chrome's Trace Event Format, which Perfetto opens. */
bool export_trace_json(struct analysis *analysis, FILE *out, GPtrArray *notes, GError **error);
/* A line per stack, for flame graphs. stacks is "samples", "wakeups" or "timers". */
bool export_folded(struct analysis *analysis, const char *stacks, FILE *out, GPtrArray *notes,
		   GError **error);
/* The same stacks for pprof, with all their measures, and their owners as labels. Needs nanopb. */
bool export_pprof(struct analysis *analysis, const char *stacks, FILE *out, GPtrArray *notes,
		  GError **error);

#endif
