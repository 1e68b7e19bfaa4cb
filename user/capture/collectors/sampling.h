/* SPDX-License-Identifier: GPL-2.0 */
/* The events that the options ask to sample, before checking which the machine has. */
#ifndef PWR_CAPTURE_COLLECTORS_SAMPLING_H
#define PWR_CAPTURE_COLLECTORS_SAMPLING_H

#include <pwrtrace/device.h>

#include "base/settings.h"
#include "capture/collectors/core_events.h"

struct sampling_plan {
	struct named_event events[PWR_MAX_COUNTERS]; /* each with its period or frequency */
	u32 nr_events;
	bool is_default; /* so events that the machine lacks are left out */
};

bool sampling_plan(struct sampling_plan *plan, struct core_events *events,
		   const struct settings *settings, GError **error);

#endif
