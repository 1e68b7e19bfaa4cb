// SPDX-License-Identifier: GPL-2.0
/* A culprit that fires from load to unload, and leaves its count in the kernel log. */
#include <linux/module.h>

#include "culprit.h"

#define PERIOD_NS (4 * NSEC_PER_MSEC)

static struct hrtimer timer;
static unsigned long arms, expiries;

static __named enum hrtimer_restart visitor_fire(struct hrtimer *fired)
{
	expiries++;
	hrtimer_forward_now(fired, PERIOD_NS);
	return HRTIMER_RESTART;
}

static __named void visitor_arm(void)
{
	hrtimer_start(&timer, PERIOD_NS, HRTIMER_MODE_REL);
	arms++;
}

static __named int __init visitor_init(void)
{
	hrtimer_setup(&timer, visitor_fire, CLOCK_MONOTONIC, HRTIMER_MODE_REL);
	visitor_arm();
	return 0;
}

static void __exit visitor_exit(void)
{
	hrtimer_cancel(&timer);
	pr_info("visitor: first arms %lu expiries %lu\n", arms, expiries);
}

module_init(visitor_init);
module_exit(visitor_exit);
MODULE_DESCRIPTION("A timer that lives as long as its module");
MODULE_LICENSE("GPL");
