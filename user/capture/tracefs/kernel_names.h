/* SPDX-License-Identifier: GPL-2.0 */
/* The functions and strings at the kernel addresses that binary events hold. */
#ifndef PWR_CAPTURE_TRACEFS_KERNEL_NAMES_H
#define PWR_CAPTURE_TRACEFS_KERNEL_NAMES_H

#include "translate/functions.h"

struct kernel_names;

/* Fails, saying why, if /proc/kallsyms hides its addresses from this process. */
bool kernel_names_check(GError **error);
struct kernel_names *kernel_names_new(struct functions *functions);
void kernel_names_free(struct kernel_names *names);

/* Never NULL: an address with no symbol is named by its number. */
const struct kernel_function *kernel_names_function(struct kernel_names *names, u64 address,
						    bool is_return);
/* addresses need not be aligned. NULL if no frame is left. */
const struct kernel_stack *kernel_names_stack(struct kernel_names *names, const void *addresses,
					      u32 count);
/* A constant string that an event points to; "" if the kernel does not list it. */
const char *kernel_names_string(const struct kernel_names *names, u64 address);
/* A filter for hrtimer_start that leaves out the tick, to be freed; "" if that has no symbol. */
char *kernel_names_tick_filter(const struct kernel_names *names);

/* A module has been loaded or, if its name is given, unloaded. */
void kernel_names_forget_modules(struct kernel_names *names, const char *unloaded);

#endif
