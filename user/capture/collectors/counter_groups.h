/* SPDX-License-Identifier: GPL-2.0 */
/* Counts events system-wide, in groups of the reader's own: kernel counters cannot form any. */
#ifndef PWR_CAPTURE_COLLECTORS_COUNTER_GROUPS_H
#define PWR_CAPTURE_COLLECTORS_COUNTER_GROUPS_H

#include "capture/collectors/event_names.h"
#include "trace/readings/counts.h"

struct counter {
	struct named_event event;
	const struct core_type *type; /* of the CPUs that count it; NULL for all */
	const char *name; /* in the result */
	u32 index; /* there; uncore boxes and types of core may share one, and so add up */
	bool joins_previous; /* the kernel counts it only in that one's group */
};

/* 0 if some online CPU takes these as one group, else an errno. */
int counters_try(const struct counter *counters, u32 count, const struct trace_header *header);

struct counter_groups;

/* Packs the counters, which must outlive it, into groups that fit the PMU, and starts them. */
struct counter_groups *counter_groups_start(const GArray *counters,
					    const struct trace_header *header);
void counter_groups_stop(struct counter_groups *groups);
/* Writes what was counted since the last call. This interrupts each CPU that counts. */
void counter_groups_write(struct counter_groups *groups, struct writer *writer);
void counter_groups_free(struct counter_groups *groups);

#endif
