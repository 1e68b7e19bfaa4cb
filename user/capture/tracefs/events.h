/* SPDX-License-Identifier: GPL-2.0 */
/* Enables the kernel's events for a capture, and gives each to the translator and the listeners. */
#ifndef PWR_CAPTURE_TRACEFS_EVENTS_H
#define PWR_CAPTURE_TRACEFS_EVENTS_H

#include "capture/tracefs/running_kernel.h"
#include "capture/tracefs/streams.h"
#include "capture/tracefs/tasks.h"
#include "translate/translate.h"

/* What events inform, beside the translator. */
struct event_listeners {
	struct running_kernel *kernel;
	struct tasks *tasks;
	struct pwr_cpu_status *status; /* by CPU: when each came online */
	u32 nr_cpus;
};

struct events;

/* Enables every event that the kernel has. NULL, with *error set, if it lacks an essential one. */
struct events *events_enable(struct instance *instance, struct event_listeners listeners,
			     GError **error);
void events_free(struct events *events);
/* The TRACE_HAS_* of what was enabled. */
u32 events_families(const struct events *events);
/* Whether armings come with their kernel stacks. */
bool events_have_stacks(const struct events *events);

/* Translates the event that streams_next() has just given, and takes its stack from streams. */
void events_translate(struct events *events, const struct raw_event *raw, struct streams *streams,
		      struct translator *translator);

#endif
