// SPDX-License-Identifier: GPL-2.0
#include "instances/identify.h"

#include <linux/alarmtimer.h>
#include <linux/kthread.h>
#include <linux/slab.h>
#include <linux/workqueue.h>

#include "instances/instance_sites.h"
#include "owners/memory.h"
#include "owners/owners.h"

enum timer_memory {
	TIMER_GONE,
	TIMER_INTACT, /* it has its callback still, as freed memory may too */
	TIMER_PENDING, /* and so is not freed */
};

static bool has_word(const void *address, unsigned long value)
{
	unsigned long word;

	return pwr_peek(&word, (unsigned long)address, sizeof(word)) && word == value;
}

static enum timer_memory examine_hrtimer(const struct hrtimer *timer, unsigned long callback)
{
	struct hrtimer copy;

	if (!pwr_peek(&copy, (unsigned long)timer, sizeof(copy)) ||
	    (pwr_hrtimer_function(&copy) != callback &&
	     !has_word(&container_of(timer, struct alarm, timer)->function, callback)))
		return TIMER_GONE;
	return hrtimer_is_queued(&copy) ? TIMER_PENDING : TIMER_INTACT;
}

static enum timer_memory examine_wheel_timer(const struct timer_list *timer, unsigned long callback)
{
	const void *place = &timer->function;
	struct timer_list copy;

	if (!pwr_peek(&copy, (unsigned long)timer, sizeof(copy)))
		return TIMER_GONE;
	if (copy.function == delayed_work_timer_fn)
		place = &container_of(timer, struct delayed_work, timer)->work.func;
	else if (copy.function == kthread_delayed_work_timer_fn)
		place = &container_of(timer, struct kthread_delayed_work, timer)->work.func;
	if (!has_word(place, callback))
		return TIMER_GONE;
	return timer_pending(&copy) ? TIMER_PENDING : TIMER_INTACT;
}

/* Whether the timer that is pending at the site's address is the one that the site has counted. */
static bool is_still_pending(struct pwr_capture *capture, const struct pwr_thread_site *entry,
			     bool is_hrtimer)
{
	const u64 mapped = pwr_map_find(capture->timer_map, entry->instance.timer).seen;
	const struct pwr_thread_site *last = pwr_instance_entry(capture->sites,
								mapped & PWR_ID_MASK);

	if (!last || (mapped & PWR_MAP_RANK_MASK) != PWR_MAP_PENDING)
		return false;
	return last == entry || (!is_hrtimer && last->instance.life == entry->instance.life);
}

/* Adds flags to the state, and ends a mixed site if it is being sealed. Returns the old state. */
static u32 add_state(struct pwr_thread_site *entry, u32 flags)
{
	u32 state = READ_ONCE(entry->instance.state), ended;

	do
		ended = flags & PWR_STATE_SEALED && state & PWR_STATE_MIXED ? PWR_STATE_ENDED : 0;
	while (!try_cmpxchg(&entry->instance.state, &state, state | flags | ended));
	return state;
}

/* The PWR_INSTANCE_* flags for an owner that has just been found. */
static u32 judge(struct pwr_capture *capture, struct pwr_thread_site *entry,
		 const struct pwr_owner_query *query)
{
	const unsigned long callback = pwr_site_callback(capture->sites, entry->shared_id);
	const bool is_hrtimer = pwr_tag_kind(READ_ONCE(entry->tag)) == PWR_KIND_HRTIMER;
	const u32 kind = query->owner.kind;
	enum timer_memory memory;
	u32 state, flags = 0;

	if (kind == PWR_OWNER_UNKNOWN || kind == PWR_OWNER_STATIC || kind == PWR_OWNER_PER_CPU) {
		state = add_state(entry, PWR_STATE_KNOWN);
		return kind == PWR_OWNER_UNKNOWN || state & PWR_STATE_UNLOADED ?
			       0 :
			       PWR_INSTANCE_CERTAIN;
	}
	state = add_state(entry, PWR_STATE_KNOWN | PWR_STATE_SEALED);
	memory = is_hrtimer ? examine_hrtimer(entry->instance.timer, callback) :
			      examine_wheel_timer(entry->instance.timer, callback);
	if (memory == TIMER_GONE || state & PWR_STATE_UNLOADED)
		return 0;
	if (!query->is_attached)
		flags |= PWR_INSTANCE_INTACT;
	if (state & PWR_STATE_MIXED)
		return flags;
	/* A new timer changes the map before it is pending, so the map must be read second. */
	smp_rmb();
	if (memory == TIMER_PENDING && is_still_pending(capture, entry, is_hrtimer))
		flags |= PWR_INSTANCE_CERTAIN;
	return flags | PWR_INSTANCE_ONE_TIMER;
}

int pwr_instances_identify(struct pwr_capture *capture, struct pwr_instance *answers, u32 count)
{
	struct pwr_sites *sites = capture->sites;
	struct pwr_owner_query *queries;
	u32 nr_queries = 0;
	int err;

	if (!sites->instances)
		return -EINVAL;
	queries = kvmalloc_array(count, sizeof(*queries), GFP_KERNEL);
	if (!queries)
		return -ENOMEM;
	for (struct pwr_instance *answer = answers; answer < answers + count; answer++) {
		const struct pwr_thread_site *entry = pwr_instance_entry(sites, answer->id);

		*answer = (struct pwr_instance){ .id = answer->id };
		if (entry) {
			answer->timer = (unsigned long)entry->instance.timer;
			queries[nr_queries++].address = answer->timer;
		}
	}
	err = pwr_owners_find(queries, nr_queries);
	/* The reader will not ask again, so it must not be woken to. */
	if (err == -EOPNOTSUPP)
		WRITE_ONCE(sites->instances->next_wake_jiffies, jiffies + MAX_JIFFY_OFFSET);

	nr_queries = 0;
	for (struct pwr_instance *answer = answers; !err && answer < answers + count; answer++) {
		struct pwr_thread_site *entry = pwr_thread_site(sites, answer->id);

		if (!answer->timer)
			continue;
		answer->flags = judge(capture, entry, &queries[nr_queries]);
		answer->arms = atomic64_read(&entry->arms);
		answer->serial = queries[nr_queries].serial;
		answer->owner = queries[nr_queries++].owner;
	}
	kvfree(queries);
	return err;
}

int pwr_instance_end(struct pwr_capture *capture, u32 id)
{
	struct pwr_thread_site *entry = capture->sites->instances ?
						pwr_instance_entry(capture->sites, id) :
						NULL;

	if (!entry)
		return -EINVAL;
	add_state(entry, PWR_STATE_ENDED);
	return 0;
}

void pwr_instances_forget_module(struct pwr_capture *capture, const struct module *module)
{
	struct pwr_sites *sites = capture->sites;
	unsigned int slot;

	if (!sites->instances)
		return;
	mutex_lock(&sites->unlink_lock);
	for_each_set_bit(slot, sites->threads->taken, pwr_thread_slots(sites->threads)) {
		const u32 id = pwr_tag_id(READ_ONCE(sites->threads->entries[slot].tag));
		struct pwr_thread_site *entry = pwr_instance_entry(sites, id);

		if (entry && within_module((unsigned long)entry->instance.timer, module))
			add_state(entry, PWR_STATE_ENDED | PWR_STATE_UNLOADED);
	}
	mutex_unlock(&sites->unlink_lock);
}
