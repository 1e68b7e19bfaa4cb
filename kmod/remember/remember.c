// SPDX-License-Identifier: GPL-2.0
/*
 * The rules are those of a capture: an arming from outside replaces the timer's armer, and a
 * restart keeps it. The probes have a struct pwr_cpu of their own, without lanes, in which they
 * recognise callbacks, note the running expiry and ration their unwinds.
 */
#include "remember/remember.h"

#include <linux/kallsyms.h>
#include <linux/mm_types.h>
#include <linux/slab.h>
#include <linux/vmalloc.h>
#include <trace/events/sched.h>
#include <trace/events/timer.h>
#include <trace/events/workqueue.h>

#include "emit.h"
#include "hooks.h"
#include "remember/armed_timers.h"
#include "remember/armers.h"
#include "remember/freed_code.h"
#include "timers/timer_view.h"

static bool remember;
module_param(remember, bool, 0444);
MODULE_PARM_DESC(remember, "Keep who armed each kernel timer from now on, for later captures");

static struct pwr_cpu __percpu *cpus;
static struct pwr_timer_roles *timer_roles;

bool pwr_remembers(void)
{
	return remember;
}

u32 pwr_recall_armer(const void *timer, unsigned long callback)
{
	const u32 armer = remember ? pwr_armed_timers_get(timer, false) : 0;

	return armer && pwr_armer_has_callback(armer, callback) ? armer : 0;
}

/* Like pwr_enter(), but there is no lane in which to count a loss. */
static __always_inline struct pwr_cpu *enter(unsigned long *flags)
{
	if (unlikely(in_nmi()))
		return NULL;
	raw_local_irq_save(*flags);
	return raw_cpu_ptr(cpus);
}

/* A capture learns the owner of a sleep or a user timer from the thread that it wakes. */
static __always_inline bool is_worth_keeping(u8 kind)
{
	return kind != PWR_KIND_TICK && !pwr_kind_belongs_to_thread(kind);
}

static void note_restart(const void *timer)
{
	const u32 armer = pwr_armed_timers_get(timer, true);

	if (armer)
		pwr_armer_restarted(armer);
}

static void note_arming(struct pwr_cpu *cpu, struct pwr_timer_view view, const void *anchor)
{
	if (!is_worth_keeping(view.kind))
		return;
	if (view.in_own_work)
		note_restart(view.timer);
	else
		pwr_armed_timers_set(view.timer, pwr_armer_for(cpu, view.callback, anchor));
}

static noinline void note_hrtimer(struct pwr_cpu *cpu, struct hrtimer *timer, const void *anchor)
{
	/* A CPU that is going down hands its timers over, and some kernels trace no cancel first. */
	if (cpu_is_offline(smp_processor_id()))
		return;
	if (!in_task() && hrtimer_callback_running(timer))
		note_restart(timer);
	else
		note_arming(cpu, pwr_view_hrtimer(cpu, timer), anchor);
}

static void on_hrtimer_start(void *data, struct hrtimer *timer, PWR_HRTIMER_START_ARGS)
{
	struct pwr_cpu *cpu = raw_cpu_ptr(cpus);

	if (!pwr_ends_migration(cpu, timer) &&
	    is_worth_keeping(pwr_callback_role(cpu, pwr_hrtimer_function(timer))))
		note_hrtimer(cpu, timer, __builtin_frame_address(0));
	/* A tail call would give up the frame that the anchor points to. */
	barrier();
}

/* A cancel matters only if it begins a move off a dead CPU, which must keep the timer's armer. */
static __always_inline void note_cancel(void *timer, unsigned int timer_cpu, const void *anchor)
{
	if (unlikely(cpu_is_offline(timer_cpu)))
		pwr_is_real_cancel(raw_cpu_ptr(cpus), timer, anchor, false);
}

static void on_hrtimer_cancel(void *data, struct hrtimer *timer)
{
	note_cancel(timer, timer->base->cpu_base->cpu, __builtin_frame_address(0));
}

static void on_wheel_cancel(void *data, struct timer_list *timer)
{
	note_cancel(timer, timer->flags & TIMER_CPUMASK, __builtin_frame_address(0));
}

static bool is_in_own_callback(struct pwr_cpu *cpu, const void *timer, unsigned long function)
{
	const struct pwr_expiry *expiry = pwr_current_expiry(cpu);

	return !in_task() && expiry->timer == timer && expiry->function == function;
}

static void on_wheel_start(void *data, struct timer_list *timer, PWR_TIMER_START_ARGS)
{
	struct pwr_cpu *cpu = raw_cpu_ptr(cpus);

	if (pwr_ends_migration(cpu, timer))
		return;
	if (is_in_own_callback(cpu, timer, (unsigned long)timer->function))
		note_restart(timer);
	else
		note_arming(cpu, pwr_view_wheel(cpu, timer), __builtin_frame_address(0));
	barrier();
}

/* Wheel callbacks do not nest on a CPU, and cannot move to another. */
static void on_wheel_expire(void *data, struct timer_list *timer, unsigned long base_clock)
{
	struct pwr_expiry *expiry = pwr_current_expiry(raw_cpu_ptr(cpus));

	expiry->function = (unsigned long)timer->function;
	expiry->timer = timer;
}

static void on_wheel_done(void *data, struct timer_list *timer)
{
	pwr_current_expiry(raw_cpu_ptr(cpus))->timer = NULL;
}

/* Delayed work that is queued with no delay arms no timer, but may then queue itself with one. */
static __always_inline void note_queued(const void *work, struct timer_list *timer,
					unsigned long wrapper, const void *anchor)
{
	struct pwr_timer_view view;
	unsigned long flags;
	struct pwr_cpu *cpu;

	if (pwr_read_after(work, &timer->function) != wrapper)
		return;
	cpu = enter(&flags);
	if (!cpu)
		return;
	if (!is_in_own_callback(cpu, timer, wrapper)) {
		view = pwr_view_wheel_as(cpu, timer, wrapper, 0);
		if (view.kind == PWR_KIND_WORK)
			note_arming(cpu, view, anchor);
	}
	pwr_leave(flags);
}

static void on_queue_work(void *data, PWR_WORK_CPU_TYPE cpu, struct pool_workqueue *pool,
			  struct work_struct *work)
{
	note_queued(work, &to_delayed_work(work)->timer, (unsigned long)delayed_work_timer_fn,
		    __builtin_frame_address(0));
}

static void on_queue_kthread_work(void *data, struct kthread_worker *worker,
				  struct kthread_work *work)
{
	note_queued(work, &container_of(work, struct kthread_delayed_work, work)->timer,
		    (unsigned long)kthread_delayed_work_timer_fn, __builtin_frame_address(0));
}

/* A new timer inherits nothing, even if the callback of the last one at its address arms it. */
static void on_wheel_init(void *data, struct timer_list *timer)
{
	pwr_armed_timers_set(timer, 0);
}

/*
 * Armings attach last and detach first, so that they always know a restart. A callback that is
 * already running is the exception, which attach() waits out.
 */
static const struct pwr_hook context_hooks[] = {
	PWR_HOOK(timer_expire_exit, on_wheel_done),  PWR_HOOK(timer_expire_entry, on_wheel_expire),
	PWR_HOOK(timer_init, on_wheel_init),	     PWR_HOOK(timer_cancel, on_wheel_cancel),
	PWR_HOOK(hrtimer_cancel, on_hrtimer_cancel), {},
};

static const struct pwr_hook arming_hooks[] = {
	PWR_HOOK(timer_start, on_wheel_start),
	PWR_HOOK(hrtimer_start, on_hrtimer_start),
	PWR_HOOK(workqueue_queue_work, on_queue_work),
	PWR_HOOK(sched_kthread_work_queue_work, on_queue_kthread_work),
	{},
};

/* A module's symbols are still there at each of these calls. */
static int on_module(struct notifier_block *notifier, unsigned long state, void *module)
{
	static DEFINE_MUTEX(lock); /* modules load side by side */
	/* A frame in code that is only now coming was in something else, which has gone unnoticed. */
	const bool is_named = state != MODULE_STATE_COMING;

	mutex_lock(&lock);
	pwr_armers_retire_code(pwr_module_text(module, true), is_named);
	if (state != MODULE_STATE_LIVE)
		pwr_armers_retire_code(pwr_module_text(module, false), is_named);
	if (state == MODULE_STATE_GOING)
		pwr_freed_code_unloaded(module);
	mutex_unlock(&lock);
	return NOTIFY_OK;
}

/* It runs before a session's, so that no site gets a frame that the session can no longer name. */
static struct notifier_block module_notifier = { .notifier_call = on_module, .priority = 1 };

static int alloc_state(void)
{
	unsigned int id;

	cpus = alloc_percpu(struct pwr_cpu);
	timer_roles = vzalloc(sizeof(*timer_roles));
	if (!cpus || !timer_roles)
		return -ENOMEM;
	for_each_possible_cpu(id) {
		struct pwr_cpu *cpu = per_cpu_ptr(cpus, id);

		cpu->timer_roles = timer_roles;
		cpu->miss_budget_jiffies = jiffies - HZ;
		cpu->symbol_scratch = kmalloc_node(KSYM_SYMBOL_LEN, GFP_KERNEL, cpu_to_node(id));
		if (!cpu->symbol_scratch)
			return -ENOMEM;
	}
	return pwr_armers_init() ?: pwr_armed_timers_init();
}

static int attach(void)
{
	int err = pwr_hooks_attach(context_hooks, NULL);

	if (err)
		return err;
	synchronize_rcu();
	err = pwr_hooks_attach(arming_hooks, NULL);
	if (err)
		pwr_hooks_detach(context_hooks, NULL);
	return err;
}

/* With no hook attached. This also undoes a start that got only part of the way. */
static void free_state(void)
{
	unsigned int id;

	tracepoint_synchronize_unregister();
	unregister_module_notifier(&module_notifier);

	pwr_freed_code_free();
	pwr_armed_timers_free();
	pwr_armers_free();
	if (cpus)
		for_each_possible_cpu(id)
			kfree(per_cpu_ptr(cpus, id)->symbol_scratch);
	free_percpu(cpus);
	vfree(timer_roles);
}

void pwr_remember_stop(void)
{
	if (!remember)
		return;
	pwr_hooks_detach(arming_hooks, NULL);
	pwr_hooks_detach(context_hooks, NULL);
	free_state();
}

int pwr_remember_start(void)
{
	int err;

	if (!remember)
		return 0;
	err = alloc_state() ?: register_module_notifier(&module_notifier) ?: attach();
	if (err)
		free_state();
	return err;
}
