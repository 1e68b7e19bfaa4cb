/* SPDX-License-Identifier: GPL-2.0 */
/* What an event's name means on each type of core. A hybrid CPU has a PMU and codes for each. */
#ifndef PWR_CAPTURE_COLLECTORS_CORE_EVENTS_H
#define PWR_CAPTURE_COLLECTORS_CORE_EVENTS_H

#include "capture/collectors/event_names.h"

typedef struct core_events {
	const struct trace_header *header;
	struct event_scope scopes[MAX_CORE_TYPES]; /* by type of core; one if none is known */
	u32 nr_scopes;
} core_events_t;

struct core_event {
	struct named_event event;
	struct event_scope *scope; /* that it was found in */
	const struct core_type *type; /* of the CPUs that it is for; NULL for all */
};

/* sources is EVENT_SOURCES, but for tests. The header must outlive the result. */
struct core_events *core_events_new(const char *sources, const struct trace_header *header);
void core_events_free(struct core_events *events);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(core_events_t, core_events_free)

/*
 * A struct core_event for each type of core that has the event, or for only's if that is not NULL;
 * a single one if the event is not the CPU's. NULL, with *error set, if no type has it.
 */
GArray *core_events_parse(struct core_events *events, struct event_scope *only, const char *text,
			  GError **error);
/*
 * The same for sampling, which opens an event on every CPU. Types that agree on the code share one
 * event. Otherwise each has its own, named as perf names it: cpu_atom/NAME/.
 */
GArray *core_events_to_sample(struct core_events *events, const char *text, GError **error);

/* An event's name, with the PMU of one type of core in it. Interned. */
const char *event_name_on(const char *pmu, const char *name);

#endif
