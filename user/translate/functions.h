/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A trace names kernel functions where a result holds addresses. Each name therefore gets an
 * invented address, which the result's own symbols lead back from.
 */
#ifndef PWR_TRANSLATE_FUNCTIONS_H
#define PWR_TRANSLATE_FUNCTIONS_H

#include "symbols/kernel_namer.h"
#include "trace/writer.h"

struct kernel_function {
	const char *name; /* interned, without a compiler's suffix */
	const char *module; /* interned; "" for the kernel itself */
	u64 address;
	u64 start; /* of the function that has the address */
	u8 kind; /* enum pwr_timer_kind of a timer with this callback; PWR_KIND_HRTIMER if plain */
	bool wraps_alarm; /* see alarms.h */
	bool in_alarm; /* it is one of the functions that the wrapper calls */
	bool begins_interrupt; /* frames beyond it show only what was interrupted */
};

struct kernel_stack {
	const char *syscall; /* interned, or NULL */
	u32 count;
	const struct kernel_function *frames[SITE_MAX_FRAMES]; /* innermost first */
	GBytes *user; /* from functions_user_stack(), or NULL */
};

struct functions;

struct functions *functions_new(void);
void functions_free(struct functions *functions);

/* text is NAME[+0xOFFSET[/0xSIZE]][ [MODULE]]. Equal texts give the same function. */
const struct kernel_function *functions_find(struct functions *functions, const char *text);
/* The same, where the real start is known. Its place in a page tells namesakes apart in vmlinux. */
const struct kernel_function *functions_find_at(struct functions *functions, const char *text,
						u64 real_start);
/* Adds the next outer frame. The innermost ones are the tracer's own, and are left out. */
void kernel_stack_push(struct kernel_stack *stack, const struct kernel_function *function);
/* Equal frames give the same stack. */
const struct kernel_stack *functions_stack(struct functions *functions,
					   const struct kernel_stack *frames);
/*
 * The user frames of a timer's arming, as in struct site. Equal ones give the same list. NULL if
 * there are none, or if the timer is not a thread's own: they would only multiply its sites.
 */
GBytes *functions_user_stack(struct functions *functions, const struct kernel_function *callback,
			     const u64 *addresses, u32 count);
/* Whether a frame in the kernel itself has part in its name. stack may be NULL. */
bool kernel_stack_has(const struct kernel_stack *stack, const char *part);

/* A kernel_namer, whose context is the functions. */
bool functions_name_address(void *functions, struct pwr_symbol *symbol);
/* Writes the names of the addresses that are new since the last call. */
void functions_save(struct functions *functions, struct writer *writer);

#endif
