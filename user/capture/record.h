/* SPDX-License-Identifier: GPL-2.0 */
/* One capture into one file. */
#ifndef PWR_CAPTURE_RECORD_H
#define PWR_CAPTURE_RECORD_H

#include <sys/types.h>

#include "base/settings.h"

struct recording {
	const struct settings *settings;
	const char *path;
	u64 duration_ns; /* 0 for no limit */
	u64 max_bytes; /* 0 for no limit */
	char **command; /* or NULL */
	/* Called once the capture runs and its file exists, with the warnings so far. */
	void (*started)(const struct recording *recording, GPtrArray *warnings);
	/* Says the warnings so far: before a wait for the command, and at the end. */
	void (*warn_all)(GPtrArray *warnings);
};

/*
 * Ends with the duration or the command, or at a signal of base/signals.h. If the capture fails or
 * runs out of room, the command goes on, and the call still waits for one of those ends.
 */
bool record(const struct recording *recording, GPtrArray *warnings, GError **error);

/* Starts a command with no shell, and none of the reader's signal settings. 0 on failure. */
pid_t record_spawn(char **command, GError **error);

#endif
