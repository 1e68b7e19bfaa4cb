/* SPDX-License-Identifier: GPL-2.0 */
#ifndef CULPRIT_H
#define CULPRIT_H

#include <linux/hrtimer.h>

/*
 * Tests expect these functions by name, so they must not be inlined, cloned or merged. Each also
 * counts after its call into the kernel, so that a tail call cannot take it off the stack.
 */
#if __has_attribute(noipa)
#define __named __attribute__((noipa))
#else
#define __named noinline __used
#endif

#ifndef HAVE_HRTIMER_SETUP
static inline void hrtimer_setup(struct hrtimer *timer,
				 enum hrtimer_restart (*function)(struct hrtimer *),
				 clockid_t clock, enum hrtimer_mode mode)
{
	hrtimer_init(timer, clock, mode);
	timer->function = function;
}
#endif

#endif
