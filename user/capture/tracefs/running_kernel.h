/* SPDX-License-Identifier: GPL-2.0 */
/* The names of this kernel's addresses, from /proc/kallsyms, kept up as modules come and go. */
#ifndef PWR_CAPTURE_TRACEFS_RUNNING_KERNEL_H
#define PWR_CAPTURE_TRACEFS_RUNNING_KERNEL_H

#include "tracepoints/kernel_names.h"

struct running_kernel {
	struct functions *functions;
	struct kernel_names *names;
	struct kallsyms kallsyms;
	bool lacks_modules; /* one was loaded since kallsyms was read */
	GHashTable *unloaded; /* the interned names of listed modules that have gone */
};

/* Fails, saying why, if /proc/kallsyms hides its addresses from this process. */
bool running_kernel_check(GError **error);
struct running_kernel *running_kernel_new(struct functions *functions);
void running_kernel_free(struct running_kernel *kernel);

/* A filter for hrtimer_start that leaves out the tick, to be freed; "" if that has no symbol. */
char *running_kernel_tick_filter(const struct running_kernel *kernel);
/* A module has been loaded or, if its name is given, unloaded. */
void running_kernel_forget_modules(struct running_kernel *kernel, const char *unloaded);

#endif
