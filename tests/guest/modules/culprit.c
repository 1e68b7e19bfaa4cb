// SPDX-License-Identifier: GPL-2.0
/*
 * Kernel timers of every kind, each keeping its own count.
 *
 *   echo "NAME PERIOD_US CPU" >/proc/culprit	starts one, with its counts at zero
 *   echo stop >/proc/culprit			stops them all
 *   cat /proc/culprit				prints "NAME ARMS CANCELS EXPIRIES" for each
 *
 * NAME_arm() arms the callback NAME_fire(); a sleeping thread k-NAME sleeps in NAME_nap().
 */
#include <linux/delay.h>
#include <linux/kthread.h>
#include <linux/module.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/smp.h>
#include <linux/uaccess.h>
#include <linux/workqueue.h>

#include "culprit.h"

#define MANY_TIMERS 64
#define CHURN_BATCH 10
#define HARD HRTIMER_MODE_ABS_PINNED_HARD
#define SOFT HRTIMER_MODE_ABS_PINNED_SOFT

struct culprit {
	unsigned long arms, cancels, expiries;
	unsigned int period_us, cpu;
	bool running, stopping;
	struct hrtimer hrtimer;
	struct timer_list wheel;
	struct delayed_work work;
	struct completion fired;
};

struct kind {
	const char *name;
	struct culprit *culprit;
	/* Either timers that keep themselves going ... */
	void (*arm)(void);
	void (*cancel)(struct culprit *culprit);
	/* ... or a thread that repeats a step. A kind with neither only holds counts. */
	void (*step)(void);
	struct task_struct *thread;
};

static struct culprit periodic, soft, front, hidden, passenger, slow, many, wheel, deferrable, work,
	oneshot, left, right, old, new, push, hrpush, churn, wheelchurn, msleeper, usleeper,
	timeout, paths;
static struct hrtimer many_timers[MANY_TIMERS];
static DEFINE_MUTEX(control_lock);

static u64 period_ns(const struct culprit *culprit)
{
	return (u64)culprit->period_us * NSEC_PER_USEC;
}

/* Multiples of the period, so that timers whose periods divide one another coincide. */
static ktime_t next_on_grid(const struct culprit *culprit)
{
	return roundup(ktime_get_ns() + 1, period_ns(culprit));
}

static enum hrtimer_restart restart(struct culprit *culprit, struct hrtimer *timer)
{
	culprit->expiries++;
	culprit->arms++;
	hrtimer_forward_now(timer, period_ns(culprit));
	return HRTIMER_RESTART;
}

#define RESTARTING_HRTIMER(name, mode, slack_ns, busy_us)                                   \
	static __named enum hrtimer_restart name##_fire(struct hrtimer *timer)              \
	{                                                                                   \
		u64 until = ktime_get_ns() + (busy_us)*NSEC_PER_USEC;                       \
                                                                                            \
		while (ktime_get_ns() < until)                                              \
			cpu_relax();                                                        \
		return restart(&name, timer);                                               \
	}                                                                                   \
                                                                                            \
	static __named void name##_arm(void)                                                \
	{                                                                                   \
		hrtimer_setup(&name.hrtimer, name##_fire, CLOCK_MONOTONIC, mode);           \
		hrtimer_start_range_ns(&name.hrtimer, next_on_grid(&name), slack_ns, mode); \
		name.arms++;                                                                \
	}

RESTARTING_HRTIMER(periodic, HARD, 0, 0)
RESTARTING_HRTIMER(soft, SOFT, 0, 0)
RESTARTING_HRTIMER(front, HARD, 0, 0)
RESTARTING_HRTIMER(hidden, HARD, 0, 0)
/* Its deadline falls just after an expiry of "front", which it therefore rides on. */
RESTARTING_HRTIMER(passenger, HARD, period_ns(&front) + 10 * NSEC_PER_USEC, 0)
/* Spends a quarter of the CPU in its callback. */
RESTARTING_HRTIMER(slow, HARD, 0, slow.period_us / 4)

static void cancel_hrtimer(struct culprit *culprit)
{
	culprit->cancels += hrtimer_cancel(&culprit->hrtimer);
}

static __named enum hrtimer_restart many_fire(struct hrtimer *timer)
{
	return restart(&many, timer);
}

static __named void many_arm(void)
{
	ktime_t first = next_on_grid(&many);
	int i;

	for (i = 0; i < MANY_TIMERS; i++) {
		hrtimer_setup(&many_timers[i], many_fire, CLOCK_MONOTONIC, HARD);
		hrtimer_start(&many_timers[i], first + period_ns(&many) * i / MANY_TIMERS, HARD);
		many.arms++;
	}
}

static void cancel_many(struct culprit *culprit)
{
	int i;

	for (i = 0; i < MANY_TIMERS; i++)
		culprit->cancels += hrtimer_cancel(&many_timers[i]);
}

#define REARMING_WHEEL_TIMER(name, flags)                                           \
	static __named void name##_fire(struct timer_list *timer)                   \
	{                                                                           \
		name.expiries++;                                                    \
		mod_timer(timer, jiffies + usecs_to_jiffies(name.period_us));       \
		name.arms++;                                                        \
	}                                                                           \
                                                                                    \
	static __named void name##_arm(void)                                        \
	{                                                                           \
		timer_setup(&name.wheel, name##_fire, TIMER_PINNED | (flags));      \
		mod_timer(&name.wheel, jiffies + usecs_to_jiffies(name.period_us)); \
		name.arms++;                                                        \
	}

REARMING_WHEEL_TIMER(wheel, 0)
REARMING_WHEEL_TIMER(deferrable, TIMER_DEFERRABLE)

static void cancel_wheel(struct culprit *culprit)
{
	culprit->cancels += timer_delete_sync(&culprit->wheel);
}

static __named void work_arm(void)
{
	schedule_delayed_work_on(work.cpu, &work.work, usecs_to_jiffies(work.period_us));
	work.arms++;
}

static __named void work_fire(struct work_struct *item)
{
	work.expiries++;
	if (READ_ONCE(work.stopping))
		complete(&work.fired);
	else
		work_arm();
}

/* Cancelling could drop a work whose timer has expired, and the count would be one short. */
static void drain_work(struct culprit *culprit)
{
	wait_for_completion(&culprit->fired);
	flush_delayed_work(&culprit->work);
}

#define ONE_SHOT_CALLBACK(name, owner)                                         \
	static __named enum hrtimer_restart name##_fire(struct hrtimer *timer) \
	{                                                                      \
		(owner)->expiries++;                                           \
		complete(&(owner)->fired);                                     \
		return HRTIMER_NORESTART;                                      \
	}

#define ONE_SHOT_CALLER(name, timer, callback)                                                \
	static __named void name##_arm(unsigned int period_us)                                \
	{                                                                                     \
		hrtimer_setup(timer, callback, CLOCK_MONOTONIC, HARD);                        \
		hrtimer_start(timer, ktime_add_us(ktime_get(), period_us), HARD);             \
		wait_for_completion(&name.fired);                                             \
		/* Only waits for the callback to return, before the memory is used again. */ \
		hrtimer_cancel(timer);                                                        \
		name.arms++;                                                                  \
	}

ONE_SHOT_CALLBACK(oneshot, &oneshot)
ONE_SHOT_CALLER(oneshot, &oneshot.hrtimer, oneshot_fire)

static void oneshot_step(void)
{
	oneshot_arm(oneshot.period_us);
}

/* Two callers at one depth arm the same timer with the same callback. */
static struct culprit *shared_caller;
ONE_SHOT_CALLBACK(shared, shared_caller)
ONE_SHOT_CALLER(left, &left.hrtimer, shared_fire)
ONE_SHOT_CALLER(right, &left.hrtimer, shared_fire)

static void left_and_right_step(void)
{
	shared_caller = left.arms > 2 * right.arms ? &right : &left;
	if (shared_caller == &left)
		left_arm(left.period_us);
	else
		right_arm(left.period_us);
}

/* Two unrelated timers take turns at one address. */
ONE_SHOT_CALLBACK(old, &old)
ONE_SHOT_CALLBACK(new, &new)
ONE_SHOT_CALLER(old, &old.hrtimer, old_fire)
ONE_SHOT_CALLER(new, &old.hrtimer, new_fire)

static void old_and_new_step(void)
{
	if (old.arms > 2 * new.arms)
		new_arm(old.period_us);
	else
		old_arm(old.period_us);
}

/* One timer, whose caller is reached by more paths than a callback can have sites. */
#define PATH_FORKS 7
ONE_SHOT_CALLBACK(paths, &paths)
ONE_SHOT_CALLER(paths, &paths.hrtimer, paths_fire)

static unsigned int left_turns, right_turns;

/* The counts keep the two calls apart, and from being tail calls. */
static __named void paths_fork(unsigned int forks)
{
	if (!forks) {
		paths_arm(paths.period_us);
	} else if (paths.arms >> (forks - 1) & 1) {
		paths_fork(forks - 1);
		WRITE_ONCE(left_turns, left_turns + 1);
	} else {
		paths_fork(forks - 1);
		WRITE_ONCE(right_turns, right_turns + 2);
	}
}

static void paths_step(void)
{
	paths_fork(PATH_FORKS);
}

static void pace(const struct culprit *culprit)
{
	usleep_range(culprit->period_us, culprit->period_us + 1);
}

/* Watchdogs: moved while pending and never cancelled, they expire once, at the end. */
static __named void push_fire(struct timer_list *timer)
{
	push.expiries++;
	complete(&push.fired);
}

static __named void push_arm(unsigned long delay)
{
	mod_timer(&push.wheel, jiffies + delay);
	push.arms++;
}

static void push_step(void)
{
	/* A move within one bucket of the wheel is invisible, so alternate between two. */
	do {
		push_arm(push.arms % 2 ? 10 * HZ : 20 * HZ);
		pace(&push);
	} while (!READ_ONCE(push.stopping));
	push_arm(1);
	wait_for_completion(&push.fired);
	timer_delete_sync(&push.wheel);
}

ONE_SHOT_CALLBACK(hrpush, &hrpush)

static __named void hrpush_arm(unsigned int delay_ms)
{
	hrtimer_start(&hrpush.hrtimer, ktime_add_ms(ktime_get(), delay_ms), HARD);
	hrpush.arms++;
}

static void hrpush_step(void)
{
	do {
		hrpush_arm(10 * MSEC_PER_SEC);
		pace(&hrpush);
	} while (!READ_ONCE(hrpush.stopping));
	hrpush_arm(1);
	wait_for_completion(&hrpush.fired);
	hrtimer_cancel(&hrpush.hrtimer);
}

/* Time-outs that are cancelled long before they are due, in batches. */
ONE_SHOT_CALLBACK(churn, &churn)

static __named void churn_arm(void)
{
	int i;

	for (i = 0; i < CHURN_BATCH; i++) {
		hrtimer_start(&churn.hrtimer, ktime_add_ms(ktime_get(), 10 * MSEC_PER_SEC), HARD);
		churn.arms++;
		cancel_hrtimer(&churn);
	}
	pace(&churn);
}

static __named void wheelchurn_fire(struct timer_list *timer)
{
	wheelchurn.expiries++;
}

static __named void wheelchurn_arm(void)
{
	int i;

	for (i = 0; i < CHURN_BATCH; i++) {
		mod_timer(&wheelchurn.wheel, jiffies + 10 * HZ);
		wheelchurn.arms++;
		cancel_wheel(&wheelchurn);
	}
	pace(&wheelchurn);
}

#define SLEEPER(name, sleep)                 \
	static __named void name##_nap(void) \
	{                                    \
		sleep;                       \
		name.arms++;                 \
		name.expiries++;             \
	}

SLEEPER(msleeper, msleep(msleeper.period_us / USEC_PER_MSEC))
SLEEPER(usleeper, usleep_range(usleeper.period_us, usleeper.period_us + 50))
SLEEPER(timeout, schedule_timeout_interruptible(usecs_to_jiffies(timeout.period_us)))

#define KIND(kind, ...)                                      \
	{                                                    \
		.name = #kind, .culprit = &kind, __VA_ARGS__ \
	}

static struct kind kinds[] = {
	KIND(periodic, .arm = periodic_arm, .cancel = cancel_hrtimer),
	KIND(soft, .arm = soft_arm, .cancel = cancel_hrtimer),
	KIND(front, .arm = front_arm, .cancel = cancel_hrtimer),
	KIND(hidden, .arm = hidden_arm, .cancel = cancel_hrtimer),
	KIND(passenger, .arm = passenger_arm, .cancel = cancel_hrtimer),
	KIND(slow, .arm = slow_arm, .cancel = cancel_hrtimer),
	KIND(many, .arm = many_arm, .cancel = cancel_many),
	KIND(wheel, .arm = wheel_arm, .cancel = cancel_wheel),
	KIND(deferrable, .arm = deferrable_arm, .cancel = cancel_wheel),
	KIND(work, .arm = work_arm, .cancel = drain_work),
	KIND(oneshot, .step = oneshot_step),
	KIND(left, .step = left_and_right_step),
	KIND(right),
	KIND(old, .step = old_and_new_step),
	KIND(new),
	KIND(paths, .step = paths_step),
	KIND(push, .step = push_step),
	KIND(hrpush, .step = hrpush_step),
	KIND(churn, .step = churn_arm),
	KIND(wheelchurn, .step = wheelchurn_arm),
	KIND(msleeper, .step = msleeper_nap),
	KIND(usleeper, .step = usleeper_nap),
	KIND(timeout, .step = timeout_nap),
};

static DECLARE_COMPLETION(thread_finished);

static int repeat_step(void *data)
{
	const struct kind *kind = data;

	while (!READ_ONCE(kind->culprit->stopping))
		kind->step();
	complete(&thread_finished);
	return 0;
}

static long arm_here(void *data)
{
	const struct kind *kind = data;

	/* The first count must land before the callback's. */
	local_irq_disable();
	kind->arm();
	local_irq_enable();
	return 0;
}

static void reset(struct culprit *culprit)
{
	culprit->arms = culprit->cancels = culprit->expiries = 0;
	culprit->stopping = false;
	init_completion(&culprit->fired);
}

static int start(struct kind *kind, unsigned int period_us, unsigned int cpu)
{
	struct culprit *culprit = kind->culprit;

	if (!kind->arm && !kind->step)
		return -EINVAL;
	if (culprit->running)
		return -EBUSY;
	reset(culprit);
	if (culprit == &left || culprit == &old)
		reset(culprit == &left ? &right : &new);
	culprit->period_us = period_us;
	culprit->cpu = cpu;
	if (kind->arm) {
		work_on_cpu(cpu, arm_here, kind);
	} else {
		kind->thread = kthread_create(repeat_step, kind, "k-%s", kind->name);
		if (IS_ERR(kind->thread))
			return PTR_ERR(kind->thread);
		get_task_struct(kind->thread);
		kthread_bind(kind->thread, cpu);
		wake_up_process(kind->thread);
	}
	culprit->running = true;
	return 0;
}

static void stop_all(void)
{
	struct kind *kind;

	/* Backwards, so that a passenger stops before the timer that carries it. */
	for (kind = kinds + ARRAY_SIZE(kinds); kind-- > kinds;) {
		if (!kind->culprit->running)
			continue;
		WRITE_ONCE(kind->culprit->stopping, true);
		if (kind->arm) {
			kind->cancel(kind->culprit);
		} else {
			/* kthread_stop() alone would cut the last sleep short. */
			wait_for_completion(&thread_finished);
			kthread_stop(kind->thread);
			put_task_struct(kind->thread);
		}
		kind->culprit->running = false;
	}
}

static int run_command(const char *command)
{
	unsigned int period_us, cpu;
	struct kind *kind;
	char name[16];

	if (sysfs_streq(command, "stop")) {
		stop_all();
		return 0;
	}
	if (sscanf(command, "%15s %u %u", name, &period_us, &cpu) != 3 || period_us < 100 ||
	    cpu >= nr_cpu_ids || !cpu_online(cpu))
		return -EINVAL;
	for (kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++)
		if (!strcmp(kind->name, name))
			return start(kind, period_us, cpu);
	return -ENOENT;
}

static ssize_t control_write(struct file *file, const char __user *text, size_t size, loff_t *at)
{
	char command[64] = "";
	int error;

	if (size >= sizeof(command))
		return -EINVAL;
	if (copy_from_user(command, text, size))
		return -EFAULT;
	mutex_lock(&control_lock);
	error = run_command(command);
	mutex_unlock(&control_lock);
	return error ?: size;
}

static int show_counts(struct seq_file *out, void *unused)
{
	const struct kind *kind;

	for (kind = kinds; kind < kinds + ARRAY_SIZE(kinds); kind++)
		seq_printf(out, "%s %lu %lu %lu\n", kind->name, kind->culprit->arms,
			   kind->culprit->cancels, kind->culprit->expiries);
	return 0;
}

static int control_open(struct inode *inode, struct file *file)
{
	return single_open(file, show_counts, NULL);
}

static const struct proc_ops control_ops = {
	.proc_open = control_open,
	.proc_read = seq_read,
	.proc_write = control_write,
	.proc_lseek = seq_lseek,
	.proc_release = single_release,
};

static int __init culprit_init(void)
{
	INIT_DELAYED_WORK(&work.work, work_fire);
	timer_setup(&push.wheel, push_fire, TIMER_PINNED);
	timer_setup(&wheelchurn.wheel, wheelchurn_fire, TIMER_PINNED);
	hrtimer_setup(&hrpush.hrtimer, hrpush_fire, CLOCK_MONOTONIC, HARD);
	hrtimer_setup(&churn.hrtimer, churn_fire, CLOCK_MONOTONIC, HARD);
	return proc_create("culprit", 0600, NULL, &control_ops) ? 0 : -ENOMEM;
}

static void __exit culprit_exit(void)
{
	remove_proc_entry("culprit", NULL);
	stop_all();
}

module_init(culprit_init);
module_exit(culprit_exit);
MODULE_DESCRIPTION("Timers of every kind that count themselves");
MODULE_LICENSE("GPL");
