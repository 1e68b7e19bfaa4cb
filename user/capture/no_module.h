/* SPDX-License-Identifier: GPL-2.0 */
/* --no-module: the kernel's own tracing stands in for the module's rings and sites. */
#ifndef PWR_CAPTURE_NO_MODULE_H
#define PWR_CAPTURE_NO_MODULE_H

#include "capture/collector.h"

/* What a capture calls where it would call the device. Its state is what open() returns. */
struct stand_in {
	/* Fails, saying why, if it could not open here. It changes nothing. */
	bool (*check)(GError **error);
	/* Removes what killed readers have left. */
	void (*tidy)(GPtrArray *warnings);
	/* Fills in context->info. NULL with *error set. */
	void *(*open)(struct capture_context *context, GError **error);
	/* Sets context->status and config.start_ns, and clears the flags that it cannot honour. */
	bool (*start)(void *state, GError **error);
	/* A new result begins; context->sites may be emptied. */
	void (*begin)(void *state, struct writer *writer);
	/*
	 * Writes the events up to context->drained_ns and their sites, and adds to context->sites and
	 * process_changes. Returns whether there were as few as on an idle machine.
	 */
	bool (*drain)(void *state);
	void (*conclude)(void *state);
	GArray *(*losses)(void *state); /* as lanes_losses() */
	GArray *(*site_totals)(void *state); /* as device_site_totals(), with expiries alone */
	kernel_namer name_address;
	u64 (*stop)(void *state); /* returns the end time */
	void (*close)(void *state);
};

/* In a build without libtracefs, it has only a check() that fails. */
extern const struct stand_in tracefs_stand_in;

/* Sets *stand_in if --no-module was given. Fails for an option that needs the module. */
bool no_module_choose(const struct settings *settings, const struct stand_in **stand_in,
		      GError **error);
/* Fails, saying why, if --no-module cannot capture here. */
bool no_module_check(GError **error);
void no_module_tidy(GPtrArray *warnings);

#endif
