/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's wakeup sources, each of which forbids a system suspend while it is active. */
#ifndef PWR_CAPTURE_BLOCKERS_WAKEUP_SOURCES_H
#define PWR_CAPTURE_BLOCKERS_WAKEUP_SOURCES_H

#include "base/base.h"

struct wakeup_source {
	char *id; /* such as wakeup12; names need not be unique */
	char *name;
	char *device_path; /* from /sys on; NULL if it belongs to no device */
	u64 event_count;
	u64 wakeup_count; /* of its events, those that may have aborted a suspend */
	u64 active_ns; /* of the activation that is going on, or 0 */
	u64 total_ns; /* of all of them, that one too */
};

/* An array of them, which frees their texts. root goes before /sys, and is "" but in tests. */
GArray *wakeup_sources_read(const char *root);
/* The same source in another reading, or NULL. */
const struct wakeup_source *wakeup_source_in(const GArray *sources,
					     const struct wakeup_source *source);

#endif
