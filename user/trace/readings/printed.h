/* SPDX-License-Identifier: GPL-2.0 */
/* Metrics that `perf stat` worked out and printed, often without the counts behind them. */
#ifndef PWR_TRACE_READINGS_PRINTED_H
#define PWR_TRACE_READINGS_PRINTED_H

#include "trace/readings/counts.h"

#define CHUNK_PRINTED CHUNK_TYPE('p', 'r', 'n', 't')

#define MAX_PRINTED_FIGURES (1U << 18)
/* Followed by a number, where perf printed a metric for several types of core and named none. */
#define UNNAMED_CORE_TYPE "unnamed-"

/* Strings are interned, and all but the name may be NULL. */
struct printed_figure {
	const char *name; /* as perf spells it */
	const char *unit; /* "%" for any percentage */
	const char *event; /* whose count it stood beside */
	const char *core_type;
	const char *place; /* the CPU, core, socket, thread or cgroup */
	u32 cpu; /* or NO_CPU */
	double value; /* the mean of the intervals */
	double lowest;
	double highest;
	u32 nr_intervals;
	double cycles; /* by which the intervals were weighted; 0 if by their length */
	double running_percent; /* negative unless perf gave it on the same line */
	bool was_fraction; /* perf printed a hundredth of it, to few digits */
};

void printed_write(struct writer *writer, const GArray *figures);
/* An array of struct printed_figure; NULL with *error set. */
GArray *printed_read(const struct result *result, GError **error);

#endif
