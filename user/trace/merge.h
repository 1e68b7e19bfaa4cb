/* SPDX-License-Identifier: GPL-2.0 */
/* A result's events from all CPUs, in order of time, holding one chunk per lane in memory. */
#ifndef PWR_TRACE_MERGE_H
#define PWR_TRACE_MERGE_H

#include "trace/event.h"
#include "trace/result.h"

typedef struct merge merge_t;

struct merge *merge_new(const struct result *result);
void merge_free(struct merge *merge);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(merge_t, merge_free)

/* The next event, valid until the next call; NULL at the end, or after a malformed record. */
const struct event *merge_next(struct merge *merge);
/* Whether the events ended because there were no more. */
bool merge_ok(const struct merge *merge, GError **error);
/* Records read so far, counted as the module counts them. */
u64 merge_records(const struct merge *merge);

#endif
