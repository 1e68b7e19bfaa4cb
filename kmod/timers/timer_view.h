/* SPDX-License-Identifier: GPL-2.0 */
/* Looks through the kernel's wrappers around a timer: delayed work, kthread work and alarms. */
#ifndef PWR_TIMER_VIEW_H
#define PWR_TIMER_VIEW_H

#include <linux/alarmtimer.h>
#include <linux/kthread.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "compat.h"
#include "timers/timer_roles.h"

/* A timer, seen through the wrappers to its real callback. */
struct pwr_timer_view {
	void *timer;
	unsigned long callback;
	u8 kind;
	u8 flags; /* PWR_SITE_* */
	bool in_own_work; /* delayed work that is queueing itself */
};

static __always_inline struct pwr_timer_view pwr_view_hrtimer(struct pwr_cpu *cpu,
							      struct hrtimer *timer)
{
	struct pwr_timer_view view = { .timer = timer, .callback = pwr_hrtimer_function(timer) };

	view.kind = pwr_callback_role(cpu, view.callback);
	if (unlikely(view.kind == PWR_ROLE_ALARM)) {
		view.callback = (unsigned long)container_of(timer, struct alarm, timer)->function;
		view.kind = pwr_callback_role(cpu, view.callback);
	}
	return view;
}

/* This reads the work around the timer, if there is one, but not the timer itself. */
static inline struct pwr_timer_view pwr_view_wheel_as(struct pwr_cpu *cpu, struct timer_list *timer,
						      unsigned long function, u32 timer_flags)
{
	struct pwr_timer_view view = { .timer = timer,
				       .callback = function,
				       .flags = PWR_SITE_ON_WHEEL };

	if (timer_flags & TIMER_DEFERRABLE)
		view.flags |= PWR_SITE_DEFERRABLE;
	view.kind = pwr_callback_role(cpu, view.callback);
	if (view.kind == PWR_KIND_WORK) {
		struct work_struct *work = &container_of(timer, struct delayed_work, timer)->work;

		view.callback = (unsigned long)work->func;
		view.in_own_work = current_work() == work;
	} else if (view.kind == PWR_ROLE_KTHREAD_WORK) {
		struct kthread_work *work =
			&container_of(timer, struct kthread_delayed_work, timer)->work;
		struct kthread_worker *worker = READ_ONCE(work->worker);

		view.kind = PWR_KIND_WORK;
		view.callback = (unsigned long)work->func;
		view.in_own_work = worker && in_task() && worker->task == current &&
				   worker->current_work == work;
	} else if (view.kind == PWR_ROLE_PLAIN) {
		view.kind = PWR_KIND_WHEEL;
	}
	return view;
}

static inline struct pwr_timer_view pwr_view_wheel(struct pwr_cpu *cpu, struct timer_list *timer)
{
	return pwr_view_wheel_as(cpu, timer, (unsigned long)timer->function, timer->flags);
}

/*
 * A word after a work item, or 0. Plain work ends sooner than delayed work, so the word may be
 * another object's, and may be on a page that is not mapped or under another memory tag.
 */
static __always_inline unsigned long pwr_read_after(const void *work, const void *address)
{
	const bool on_same_page = !(((unsigned long)work ^ (unsigned long)address) & PAGE_MASK);
	unsigned long word;

	if (likely(on_same_page) && !IS_ENABLED(CONFIG_KASAN_HW_TAGS))
		return READ_ONCE_NOCHECK(*(const unsigned long *)address);
	/* The software modes of KASAN check this copy too, and would report it. */
	if (PWR_HAS_SOFTWARE_KASAN)
		return 0;
	return copy_from_kernel_nofault(&word, address, sizeof(word)) ? 0 : word;
}

#endif
