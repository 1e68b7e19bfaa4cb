/* SPDX-License-Identifier: GPL-2.0 */
/* The functions and strings at the kernel addresses that binary events hold. */
#ifndef PWR_TRACEPOINTS_KERNEL_NAMES_H
#define PWR_TRACEPOINTS_KERNEL_NAMES_H

#include "symbols/kallsyms.h"
#include "translate/functions.h"

/* The function around an address. Its symbol is NULL if that is not known, and maybe its module. */
typedef struct kallsym (*symbol_finder)(void *context, u64 address);

struct kernel_names;

struct kernel_names *kernel_names_new(struct functions *functions, symbol_finder find,
				      void *context);
void kernel_names_free(struct kernel_names *names);

/* Never NULL: an address with no symbol is named by its number. */
const struct kernel_function *kernel_names_function(struct kernel_names *names, u64 address,
						    bool is_return);
/* Adds the next outer frame. False if those beyond it show only what an interrupt came upon. */
bool kernel_names_push(struct kernel_names *names, struct kernel_stack *stack, u64 address);
/* A module has been loaded or, if its interned name is given, unloaded. */
void kernel_names_forget(struct kernel_names *names, const char *unloaded);

void kernel_names_add_string(struct kernel_names *names, u64 address, const char *text);
/* Adds those of tracefs's file printk_formats, whose text it changes. That may be NULL. */
void kernel_names_read_strings(struct kernel_names *names, char *text);
/* A constant string that an event points to; "" if the kernel does not list it. */
const char *kernel_names_string(const struct kernel_names *names, u64 address);

#endif
