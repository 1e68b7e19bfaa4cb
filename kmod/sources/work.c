// SPDX-License-Identifier: GPL-2.0
/*
 * Work items: who queues each, and when it runs. The queueing matters to timers too. Many drivers
 * start a poller with no delay, and its timer is then first armed by the work function itself, so
 * the timer map is told who started the work.
 */
#include <linux/hash.h>
#include <linux/kthread.h>
#include <linux/mm_types.h> /* trace/events/sched.h needs this, but does not include it */
#include <linux/workqueue.h>
#include <trace/events/sched.h>
#include <trace/events/workqueue.h>

#include "emit.h"
#include "sources/source.h"
#include "timers/sites.h"
#include "timers/timer_blame.h"
#include "timers/timer_view.h"

static __always_inline u32 context_flags(void)
{
	if (in_task())
		return 0;
	return (in_hardirq() ? PWR_WORK_IN_HARDIRQ : PWR_WORK_IN_SOFTIRQ) << PWR_ID_BITS;
}

static __always_inline void put_work(struct pwr_cpu *cpu, u64 now, u32 type, const void *work,
				     const void *function)
{
	struct pwr_lane *lane = pwr_main_lane(cpu);

	lane->at[1] = (unsigned long)function;
	pwr_lane_commit(lane, now, type, context_flags() | hash_ptr(work, PWR_ID_BITS), 2);
}

static u32 queueing_site(struct pwr_cpu *cpu, const void *function, const void *anchor)
{
	struct pwr_arming arming = {
		.key = { .callback = (unsigned long)function, .kind = PWR_KIND_WORK },
		.anchor = anchor,
	};

	return pwr_site_for(cpu, &arming);
}

/* timer is where the work would have one. If that is expiring, it already has a site. */
static void record_queued(void *data, const void *work, const void *function, const void *timer,
			  const void *anchor)
{
	struct pwr_cpu *cpu = pwr_enter_masked(data);
	const struct pwr_expiry *expiry = pwr_current_expiry(cpu);
	u32 site = 0;
	u64 now;

	if (!(cpu->capture->config.flags & PWR_CONFIG_WORK))
		return;
	if (!expiry->running || expiry->timer != timer)
		site = queueing_site(cpu, function, anchor);
	now = pwr_time(cpu);
	if (!pwr_reserve(cpu, pwr_main_lane(cpu), &now, 3))
		return;
	if (site)
		pwr_put(cpu, now, true, PWR_REC_WORK_SITE, site);
	put_work(cpu, now, PWR_REC_WORK_QUEUE, work, function);
}

/* No flag marks work as delayed. It is, if a timer with the wrapper as its function follows it. */
static __always_inline void note_queued(void *data, const void *work, struct timer_list *timer,
					void (*wrapper)(struct timer_list *), const void *anchor)
{
	struct pwr_cpu *cpu;
	unsigned long flags;

	if (pwr_read_after(work, &timer->function) != (unsigned long)wrapper)
		return;
	cpu = pwr_enter(data, &flags);
	if (!cpu)
		return;
	pwr_blame_work_queued(cpu, timer, (unsigned long)wrapper,
			      pwr_read_after(work, &timer->flags), anchor);
	pwr_leave(flags);
}

static void on_queue_work(void *data, PWR_WORK_CPU_TYPE cpu, struct pool_workqueue *pool,
			  struct work_struct *work)
{
	struct timer_list *timer = &to_delayed_work(work)->timer;

	note_queued(data, work, timer, delayed_work_timer_fn, __builtin_frame_address(0));
	record_queued(data, work, work->func, timer, __builtin_frame_address(0));
}

static void on_queue_kthread_work(void *data, struct kthread_worker *worker,
				  struct kthread_work *work)
{
	struct timer_list *timer = &container_of(work, struct kthread_delayed_work, work)->timer;

	note_queued(data, work, timer, kthread_delayed_work_timer_fn, __builtin_frame_address(0));
	record_queued(data, work, work->func, timer, __builtin_frame_address(0));
}

static const struct pwr_hook hooks[] = {
	PWR_HOOK(workqueue_queue_work, on_queue_work),
	PWR_HOOK(sched_kthread_work_queue_work, on_queue_kthread_work),
	{},
};

const struct pwr_source pwr_work_source = { .hooks = hooks };

static void record_start(void *data, const void *work, const void *function)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);
	u64 now;

	if (!cpu)
		return;
	now = pwr_time(cpu);
	if (pwr_reserve(cpu, pwr_main_lane(cpu), &now, 2))
		put_work(cpu, now, PWR_REC_WORK_START, work, function);
	pwr_leave(flags);
}

static void on_start(void *data, struct work_struct *work)
{
	record_start(data, work, work->func);
}

static void on_kthread_start(void *data, struct kthread_work *work)
{
	record_start(data, work, work->func);
}

/* The function may have freed its work. */
static void on_end(void *data, struct work_struct *work, work_func_t function)
{
	pwr_record(data, PWR_REC_WORK_END, context_flags());
}

static void on_kthread_end(void *data, struct kthread_work *work, kthread_work_func_t function)
{
	pwr_record(data, PWR_REC_WORK_END, 0);
}

/* Ends attach first, so that no start is left without one. */
static const struct pwr_hook run_hooks[] = {
	PWR_HOOK(workqueue_execute_end, on_end),
	PWR_HOOK(workqueue_execute_start, on_start),
	PWR_HOOK(sched_kthread_work_execute_end, on_kthread_end),
	PWR_HOOK(sched_kthread_work_execute_start, on_kthread_start),
	{},
};

const struct pwr_source pwr_work_runs_source = { .hooks = run_hooks, .needs = PWR_CONFIG_WORK };
