/* SPDX-License-Identifier: GPL-2.0 */
/* The counters that the options ask for, of those that this machine has. */
#ifndef PWR_CAPTURE_COLLECTORS_COUNT_PLAN_H
#define PWR_CAPTURE_COLLECTORS_COUNT_PLAN_H

#include "base/settings.h"
#include "capture/collectors/core_events.h"
#include "capture/collectors/counter_groups.h"

struct count_plan {
	struct core_events *events;
	bool smt;
	GPtrArray *models; /* see model_set.h */
	GArray *counters; /* of struct counter */
	u32 nr_events;
	GArray *unsupported; /* of struct event_count: the models' events that cannot be had */
	GPtrArray *notes;
};

/* sources is EVENT_SOURCES, but for tests. The header must outlive the plan. */
struct count_plan *count_plan_new(const char *sources, const struct trace_header *header, bool smt);
void count_plan_free(struct count_plan *plan);

bool count_plan_fill(struct count_plan *plan, const struct settings *settings, GError **error);
/* Writes what a report needs besides the counts. */
void count_plan_write(const struct count_plan *plan, struct writer *writer);

#endif
