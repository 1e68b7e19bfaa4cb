// SPDX-License-Identifier: GPL-2.0
/* Each session has probes, tables and lanes of its own, so one that runs alone pays nothing here. */
#include "sharing.h"

#include <linux/pid.h>
#include <linux/rcupdate.h>

#include "emit.h"

struct slot {
	struct pwr_session __rcu *session; /* NULL if the slot is free */
	struct pid *reader; /* the process that started it, which may have gone */
	char reader_comm[PWR_COMM_LEN];
	struct pwr_waker waker;
};

static DEFINE_MUTEX(lock); /* guards the slots */
static struct slot slots[PWR_MAX_SESSIONS];

#define for_each_slot(at) for (struct slot *at = slots; at < slots + ARRAY_SIZE(slots); at++)

static struct pwr_session *session_in(const struct slot *slot)
{
	return rcu_dereference_check(slot->session, lockdep_is_held(&lock));
}

/*
 * With interrupts masked, which makes the caller an RCU reader. A session waits for a grace period
 * after it has set its end, so it is written to no later than by its own probes.
 */
static struct pwr_capture *running_capture(const struct slot *slot)
{
	struct pwr_session *session = rcu_dereference_sched(slot->session);

	return session && !READ_ONCE(session->end_ns) ? &session->capture : NULL;
}

/* Every session sees the interrupt that wakes one reader. */
static void mark_own_interrupt(void)
{
	for_each_slot(slot) {
		struct pwr_capture *capture = running_capture(slot);

		if (capture)
			pwr_record(pwr_probe_data(capture), PWR_REC_SELF, 0);
	}
}

void pwr_sharing_init(void)
{
	for_each_slot(slot)
		pwr_waker_init(&slot->waker, mark_own_interrupt);
}

/* The wakers go with the module. A thread that is still touching one has not slept since. */
void pwr_sharing_exit(void)
{
	if (IS_ENABLED(CONFIG_PREEMPT_RT))
		synchronize_rcu_tasks();
}

static void tell_of_reader(const struct slot *told, struct pid *reader)
{
	struct pwr_capture *capture;
	unsigned long flags;

	local_irq_save(flags);
	capture = running_capture(told);
	/* The number of a process that has gone may be another's by now. */
	if (capture && pid_has_task(reader, PIDTYPE_TGID)) {
		struct pwr_cpu *cpu = pwr_enter_masked(pwr_probe_data(capture));
		struct pwr_lane *lane = &cpu->lanes[PWR_LANE_SITES];
		u64 now = pwr_time(cpu);

		if (pwr_reserve(cpu, lane, &now, 1))
			pwr_lane_commit(lane, now, PWR_REC_OTHER_READER, pid_nr(reader), 1);
	}
	local_irq_restore(flags);
}

static struct slot *slot_for(u32 config_flags)
{
	struct slot *free = NULL;

	for_each_slot(slot) {
		const struct pwr_session *session = session_in(slot);

		if (!session)
			free = free ?: slot;
		else if (pwr_sessions_conflict(session->capture.config.flags, config_flags))
			return NULL;
	}
	return free;
}

static void occupy(struct slot *slot, struct pwr_session *session)
{
	slot->reader = get_pid(task_tgid(current));
	strscpy_pad(slot->reader_comm, current->comm, sizeof(slot->reader_comm));
	rcu_assign_pointer(slot->session, session);
	for_each_slot(other) {
		if (other == slot || !session_in(other))
			continue;
		tell_of_reader(other, slot->reader);
		tell_of_reader(slot, other->reader);
	}
}

struct pwr_session *pwr_sharing_start(struct pwr_config *config)
{
	struct pwr_session *session;
	struct slot *slot;

	mutex_lock(&lock);
	slot = slot_for(config->flags);
	session = slot ? pwr_session_start(config, &slot->waker) : ERR_PTR(-EBUSY);
	if (!IS_ERR(session))
		occupy(slot, session);
	mutex_unlock(&lock);
	return session;
}

void pwr_sharing_free(struct pwr_session *session)
{
	struct slot *slot = container_of(session->capture.waker, struct slot, waker);

	mutex_lock(&lock);
	RCU_INIT_POINTER(slot->session, NULL);
	/* Stopping waits for a grace period too, but only the first time. */
	if (session->end_ns)
		synchronize_rcu();
	pwr_session_free(session);
	put_pid(slot->reader);
	mutex_unlock(&lock);
}

void pwr_sharing_describe(struct pwr_info *info)
{
	unsigned int count = 0;

	mutex_lock(&lock);
	for_each_slot(slot) {
		const struct pwr_session *session = session_in(slot);

		if (!session ||
		    (count++ && !(session->capture.config.flags & PWR_CONFIG_OVERWRITE)))
			continue;
		info->holder_pid = pid_nr(slot->reader);
		info->holder_flags = session->capture.config.flags;
		memcpy(info->holder_comm, slot->reader_comm, sizeof(info->holder_comm));
	}
	mutex_unlock(&lock);
	info->flags |= PWR_INFO_SHARES | (count > 1 ? PWR_INFO_SEVERAL : 0) |
		       (count == PWR_MAX_SESSIONS ? PWR_INFO_FULL : 0);
}
