// SPDX-License-Identifier: GPL-2.0
/*
 * Work items and IPIs from every kind of sender. Writing "busy" or "senders" to the parameter `run`
 * on CPU 0 does that on CPU 1, and returns when it is over.
 */
#include <linux/delay.h>
#include <linux/irq_work.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/workqueue.h>

#include "culprit.h"

#define ROUNDS 20
#define STEPS 40
#define STEP_NS (50 * NSEC_PER_USEC)
#define PAUSE_US 3000
#define TARGET_CPU 1

static unsigned long long busy_ns;
module_param(busy_ns, ullong, 0444);

static atomic_t calls;

static void doze(void)
{
	usleep_range(PAUSE_US, PAUSE_US + 1);
}

/* Counts only while it cannot be preempted, and may be between the steps. */
static __named void toil_spin(void)
{
	for (int step = 0; step < STEPS; step++) {
		u64 start, now;

		preempt_disable();
		start = local_clock();
		do {
			now = local_clock();
		} while (now - start < STEP_NS);
		busy_ns += now - start;
		preempt_enable();
		cond_resched();
	}
}

static __named void toil_busy(struct work_struct *work)
{
	toil_spin();
	doze();
	toil_spin();
	atomic_inc(&calls);
}

#define BRIEF_WORK(name)                                   \
	static __named void name(struct work_struct *work) \
	{                                                  \
		atomic_inc(&calls);                        \
	}                                                  \
	static DECLARE_WORK(name##_work, name)

BRIEF_WORK(toil_for_work);
BRIEF_WORK(toil_for_timer);
BRIEF_WORK(toil_for_irq);
#ifdef HAVE_BH_WORK
BRIEF_WORK(toil_in_softirq);
#endif

static __named void toil_for_thread(struct work_struct *work)
{
	schedule_work_on(0, &toil_for_work_work);
	atomic_inc(&calls);
}

static __named void toil_in_kthread(struct kthread_work *work)
{
	atomic_inc(&calls);
}

static __named enum hrtimer_restart toil_fire(struct hrtimer *timer)
{
	schedule_work_on(TARGET_CPU, &toil_for_timer_work);
	atomic_inc(&calls);
	return HRTIMER_NORESTART;
}

static __named void toil_interrupt(struct irq_work *work)
{
	schedule_work_on(TARGET_CPU, &toil_for_irq_work);
	atomic_inc(&calls);
}

static __named void toil_remote(void *unused)
{
	atomic_inc(&calls);
}

static DECLARE_WORK(busy_work, toil_busy);
static DECLARE_WORK(thread_work, toil_for_thread);
static DEFINE_KTHREAD_WORK(kthread_work, toil_in_kthread);
static struct irq_work interrupt = { .node.u_flags = IRQ_WORK_HARD_IRQ, .func = toil_interrupt };
static struct kthread_worker worker;
static struct hrtimer timer;

static __named void toil_submit(struct work_struct *work)
{
	schedule_work_on(TARGET_CPU, work);
	flush_work(work);
	atomic_inc(&calls);
}

static __named void toil_send_all(void)
{
	doze();
	toil_submit(&thread_work);
	doze();
	hrtimer_start(&timer, STEP_NS, HRTIMER_MODE_REL_PINNED_HARD);
	doze();
	irq_work_queue(&interrupt);
	doze();
	smp_call_function_single(TARGET_CPU, toil_remote, NULL, false);
	doze();
	kthread_queue_work(&worker, &kthread_work);
#ifdef HAVE_BH_WORK
	queue_work(system_bh_wq, &toil_in_softirq_work);
	flush_work(&toil_in_softirq_work);
#endif
	kthread_flush_work(&kthread_work);
	irq_work_sync(&interrupt);
	flush_work(&toil_for_work_work);
	flush_work(&toil_for_timer_work);
	flush_work(&toil_for_irq_work);
}

static int run(const char *mode, const struct kernel_param *parameter)
{
	for (int round = 0; round < ROUNDS; round++) {
		if (sysfs_streq(mode, "busy"))
			toil_submit(&busy_work);
		else
			toil_send_all();
	}
	return 0;
}

static const struct kernel_param_ops run_ops = { .set = run };
module_param_cb(run, &run_ops, NULL, 0200);

static struct task_struct *thread;

static int __init toil_init(void)
{
	hrtimer_setup(&timer, toil_fire, CLOCK_MONOTONIC, HRTIMER_MODE_REL_PINNED_HARD);
	kthread_init_worker(&worker);
	thread = kthread_run(kthread_worker_fn, &worker, "toil-worker");
	return PTR_ERR_OR_ZERO(thread);
}

static void __exit toil_exit(void)
{
	hrtimer_cancel(&timer);
	flush_work(&toil_for_timer_work);
	kthread_stop(thread);
	kick_all_cpus_sync();
}

module_init(toil_init);
module_exit(toil_exit);
MODULE_DESCRIPTION("Work items and IPIs from every kind of sender");
MODULE_LICENSE("GPL");
