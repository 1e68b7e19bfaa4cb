// SPDX-License-Identifier: GPL-2.0
/* Switches, wakings and thread names. */
#include <linux/mm_types.h>
#include <trace/events/sched.h>
#include <trace/events/task.h>

#include "emit.h"
#include "sources/source.h"
#include "timers/timer_blame.h"

#define TASK_WORDS PWR_WORDS(struct pwr_task_record)

static __always_inline void name_task(struct pwr_lane *lane, u64 now,
				      const struct task_struct *task, const char *new_name,
				      u32 flags)
{
	struct pwr_task_record *record = (struct pwr_task_record *)lane->at;

	pwr_task_id_of(&record->task, task);
	if (new_name)
		strscpy_pad(record->task.comm, new_name, sizeof(record->task.comm));
	pwr_lane_commit(lane, now, PWR_REC_TASK, flags << PWR_ID_BITS | TASK_WORDS, TASK_WORDS);
}

static __always_inline enum pwr_left_state left_state(bool preempted, unsigned int state)
{
	if (preempted || state == TASK_RUNNING)
		return PWR_LEFT_RUNNABLE;
	if (state & (TASK_INTERRUPTIBLE | TASK_NOLOAD))
		return PWR_LEFT_SLEEPING;
	if (state & TASK_DEAD)
		return PWR_LEFT_DEAD;
	if (state & (__TASK_STOPPED | __TASK_TRACED | TASK_PARKED))
		return PWR_LEFT_STOPPED;
	return PWR_LEFT_BLOCKED;
}

static noinline void name_and_switch(struct pwr_cpu *cpu, u64 now, const struct task_struct *next,
				     u32 arg)
{
	cpu->named.tids[(u32)next->pid % PWR_NAMED_TASKS] = next->pid;
	name_task(pwr_main_lane(cpu), now, next, NULL, 0);
	pwr_put(cpu, now, true, PWR_REC_SWITCH, arg);
}

/* Reserved together, so that the name and the switch are in one block. */
PWR_PROBE(on_switch, true, TASK_WORDS + 1, TP_PROTO(PWR_SWITCH_PROTO), TP_ARGS(PWR_SWITCH_ARGS))
{
	u32 tid = next->pid,
	    arg = left_state(preempted, PWR_SWITCH_PREV_STATE) << PWR_ID_BITS | tid;

	if (unlikely(fits && tid && cpu->named.tids[tid % PWR_NAMED_TASKS] != tid))
		name_and_switch(cpu, now, next, arg);
	else
		pwr_put(cpu, now, fits, PWR_REC_SWITCH, arg);
}

PWR_PROBE(record_waking, pwr_is_masked(), 1, TP_PROTO(struct task_struct *task), TP_ARGS(task))
{
	/* Some interrupts have no tracepoint, and the reader would blame the thread under them. */
	const u32 flags = in_hardirq() ? PWR_WAKING_IN_HARDIRQ : 0;

	pwr_put(cpu, now, fits, PWR_REC_WAKING, flags << PWR_ID_BITS | task->pid);
}

/* A waking by a timer's callback takes the expiry's time. */
static void on_waking(void *data, struct task_struct *task)
{
	if (!in_task() && pwr_is_masked()) {
		struct pwr_cpu *cpu = pwr_enter_masked(data);
		struct pwr_expiry *expiry = pwr_current_expiry(cpu);

		if (expiry->running) {
			if (unlikely(expiry->ownerless))
				pwr_blame_woken(cpu, expiry, task);
			else
				pwr_emit_untimed(cpu, PWR_REC_WAKING, task->pid);
			return;
		}
	}
	record_waking(data, task);
}

static void on_wake_without_ipi(void *data, int target)
{
	pwr_record(data, PWR_REC_WAKE_POLLING, target);
}

static void record_name(void *data, const struct task_struct *task, const char *new_name,
			u32 task_flags)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);
	u64 now;

	if (!cpu)
		return;
	now = pwr_time(cpu);
	if (pwr_reserve(cpu, pwr_main_lane(cpu), &now, TASK_WORDS))
		name_task(pwr_main_lane(cpu), now, task, new_name, task_flags);
	pwr_leave(flags);
}

static void on_new_task(void *data, struct task_struct *parent, struct task_struct *child)
{
	record_name(data, child, NULL, PWR_TASK_NEW);
}

static void on_rename(void *data, struct task_struct *task, const char *comm)
{
	record_name(data, task, comm, 0);
}

static const struct pwr_hook hooks[] = {
	PWR_HOOK(sched_process_fork, on_new_task),
	PWR_HOOK(task_rename, on_rename),
	PWR_HOOK(sched_switch, on_switch),
	PWR_HOOK(sched_waking, on_waking),
	PWR_HOOK(sched_wake_idle_without_ipi, on_wake_without_ipi),
	{},
};

const struct pwr_source pwr_sched_source = { .hooks = hooks };
