/* SPDX-License-Identifier: GPL-2.0 */
/* Decides which site a timer's arming, cancel or expiry belongs to. Interrupts are masked. */
#ifndef PWR_TIMER_BLAME_H
#define PWR_TIMER_BLAME_H

#include <linux/hrtimer.h>
#include <linux/timer.h>

#include "cpu.h"
#include "timers/sites.h"
#include "timers/timer_map.h"

/* anchor is that of the probe's call chain. */
u32 pwr_blame_any_hrtimer_arm(struct pwr_cpu *cpu, struct hrtimer *timer, const void *anchor);
u32 pwr_blame_wheel_arm(struct pwr_cpu *cpu, struct timer_list *timer, const void *anchor);

/*
 * Delayed work was queued with no delay. If it then queues itself with one, this caller started it.
 * function and timer_flags are those of timer, which the caller has read with due care.
 */
void pwr_blame_work_queued(struct pwr_cpu *cpu, struct timer_list *timer, unsigned long function,
			   u32 timer_flags, const void *anchor);

u32 pwr_blame_hrtimer_cancel(struct pwr_cpu *cpu, struct hrtimer *timer);
u32 pwr_blame_wheel_cancel(struct pwr_cpu *cpu, struct timer_list *timer);

/* These fill in expiry's site, and what pwr_blame_woken() needs. */
void pwr_blame_hrtimer_expiry(struct pwr_cpu *cpu, struct pwr_expiry *expiry,
			      struct hrtimer *timer);
void pwr_blame_wheel_expiry(struct pwr_cpu *cpu, struct pwr_expiry *expiry,
			    struct timer_list *timer);

/* Gives an ownerless expiry the site of the thread that it wakes, and records both. */
void pwr_blame_woken(struct pwr_cpu *cpu, struct pwr_expiry *expiry, struct task_struct *task);

/* The timer is no longer pending, though it neither expired nor was cancelled. */
void pwr_blame_settle(struct pwr_cpu *cpu, const void *timer);
/* A new timer at this address inherits nothing from the last one. */
void pwr_blame_forget(struct pwr_cpu *cpu, const void *timer);

static __always_inline u32 pwr_map_arming(struct pwr_cpu *cpu, const struct pwr_map_cursor *cursor,
					  u32 site)
{
	if (unlikely(!pwr_map_arm(cursor, site)))
		cpu->status->unmapped_timers++;
	return site;
}

/* As pwr_blame_any_hrtimer_arm(), but quick for a thread's call that has been seen before. */
static __always_inline u32 pwr_blame_hrtimer_arm(struct pwr_cpu *cpu, struct hrtimer *timer,
						 const void *anchor)
{
	const u32 site = in_task() ?
				 pwr_site_of_call(cpu->sites, pwr_hrtimer_function(timer), anchor) :
				 0;
	struct pwr_map_cursor cursor;

	if (!site)
		return pwr_blame_any_hrtimer_arm(cpu, timer, anchor);
	cursor = pwr_map_find(cpu->timer_map, timer);
	return pwr_map_arming(cpu, &cursor, site);
}

/* Marks a timer as no longer pending, and gives its site. False if the map does not know it. */
static __always_inline bool pwr_settle_timer(struct pwr_cpu *cpu, const void *timer, u32 *site)
{
	struct pwr_map_cursor cursor = pwr_map_find(cpu->timer_map, timer);
	const unsigned int resumable_kinds = BIT(PWR_KIND_WORK) | BIT(PWR_KIND_TIMERFD) |
					     BIT(PWR_KIND_POSIX) | BIT(PWR_KIND_ITIMER);
	u32 id = cursor.seen & PWR_ID_MASK, tag;

	if (unlikely(!cursor.entry || !pwr_site_live_tag(cpu->sites, id, &tag)))
		return false;
	/* The two calls fold their ranks into constants. */
	if (resumable_kinds >> pwr_tag_kind(tag) & 1)
		pwr_map_settle(&cursor, id, PWR_MAP_RESUMABLE);
	else
		pwr_map_settle(&cursor, id, PWR_MAP_SPENT);
	*site = id;
	return true;
}

#endif
