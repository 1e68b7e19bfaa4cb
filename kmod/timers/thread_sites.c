// SPDX-License-Identifier: GPL-2.0
#include "timers/thread_sites.h"

#include <linux/hash.h>

#include "charged.h"

/* With three quarters of the table taken, one new site in 10,000 finds all of these taken. */
#define MAX_PROBES 32

static size_t table_bytes(u32 slots)
{
	return sizeof(struct pwr_thread_sites) +
	       slots * (sizeof(struct pwr_thread_site) + sizeof(u32)) + 2 * BITS_TO_BYTES(slots);
}

struct pwr_thread_sites *pwr_thread_sites_new(u32 slots)
{
	struct pwr_thread_sites *threads = pwr_charged_alloc(table_bytes(slots), NUMA_NO_NODE);

	if (!threads)
		return NULL;
	threads->slot_mask = slots - 1;
	threads->taken = (unsigned long *)&threads->entries[slots];
	threads->pending = threads->taken + BITS_TO_LONGS(slots);
	threads->last_activity = (u32 *)(threads->pending + BITS_TO_LONGS(slots));
	return threads;
}

void pwr_thread_sites_free(struct pwr_thread_sites *threads)
{
	if (threads)
		pwr_charged_free(threads, table_bytes(pwr_thread_slots(threads)));
}

static u32 generation_of(const struct pwr_thread_sites *threads, u32 tag)
{
	return tag & (PWR_THREAD_SITE_BIT - 1) & ~threads->slot_mask;
}

static u32 hash_thread(u32 shared_id, const struct task_struct *task)
{
	u64 comm[2];

	memcpy(comm, task->comm, sizeof(comm));
	return hash_64(hash_64((u64)shared_id << 32 | task->pid, 64) + comm[0] + comm[1], 32);
}

static u32 hash_timer(u32 shared_id, const struct pwr_timer_id *timer)
{
	return hash_64(hash_64((u64)shared_id << 32 | timer->life, 64), 32);
}

/* Each key has its own odd step, so that a run of taken slots does not hold up other keys. */
static u32 slot_at(const struct pwr_thread_sites *threads, u32 hash, unsigned int probe)
{
	return pwr_thread_slot(threads,
			       hash / (U32_MAX / PWR_MAX_THREAD_SLOTS + 1) + probe * (hash | 1));
}

/* One of task and timer is NULL. The shared site decides which of them an entry has. */
static __always_inline u32 find(const struct pwr_thread_sites *threads, u32 hash, u32 shared_id,
				const struct task_struct *task, const struct pwr_timer_id *timer)
{
	for (unsigned int probe = 0; probe < MAX_PROBES; probe++) {
		const struct pwr_thread_site *entry =
			&threads->entries[slot_at(threads, hash, probe)];
		/* [THREAD] Pairs with the release in pwr_thread_site_publish(). */
		const u32 tag = smp_load_acquire(&entry->tag);

		if (!tag)
			break;
		if (!(tag & PWR_THREAD_SITE_BIT) || entry->shared_id != shared_id)
			continue;
		if (timer ? entry->instance.timer == timer->timer &&
				    entry->instance.life == timer->life :
			    entry->task.tid == task->pid && entry->task.pid == task->tgid &&
				    !memcmp(entry->task.comm, task->comm, PWR_COMM_LEN))
			return tag & PWR_ID_MASK;
	}
	return 0;
}

u32 pwr_thread_site_find(const struct pwr_thread_sites *threads, u32 shared_id,
			 const struct task_struct *task)
{
	return find(threads, hash_thread(shared_id, task), shared_id, task, NULL);
}

u32 pwr_timer_site_find(const struct pwr_thread_sites *threads, u32 shared_id,
			const struct pwr_timer_id *timer)
{
	return find(threads, hash_timer(shared_id, timer), shared_id, NULL, timer);
}

static u32 take(struct pwr_thread_sites *threads, u32 hash, u32 shared_id)
{
	for (unsigned int probe = 0; probe < MAX_PROBES; probe++) {
		const u32 slot = slot_at(threads, hash, probe);
		struct pwr_thread_site *entry = &threads->entries[slot];

		if (test_bit(slot, threads->taken) || test_and_set_bit_lock(slot, threads->taken))
			continue;
		entry->shared_id = shared_id;
		threads->last_activity[slot] = U32_MAX;
		return PWR_THREAD_SITE_BIT | generation_of(threads, entry->tag) | slot;
	}
	return 0;
}

u32 pwr_thread_site_take(struct pwr_thread_sites *threads, u32 shared_id,
			 const struct task_struct *task)
{
	const u32 id = take(threads, hash_thread(shared_id, task), shared_id);
	struct pwr_thread_site *entry = &threads->entries[pwr_thread_slot(threads, id)];

	if (id) {
		entry->task.tid = task->pid;
		entry->task.pid = task->tgid;
		memcpy(entry->task.comm, task->comm, PWR_COMM_LEN);
	}
	return id;
}

u32 pwr_timer_site_take(struct pwr_thread_sites *threads, u32 shared_id,
			const struct pwr_timer_id *timer)
{
	const u32 id = take(threads, hash_timer(shared_id, timer), shared_id);

	if (id) {
		threads->entries[pwr_thread_slot(threads, id)].instance = *timer;
		atomic_inc(&threads->nr_instances);
	}
	return id;
}

void pwr_thread_site_publish(struct pwr_thread_sites *threads, u32 id, u8 kind)
{
	/* [THREAD] */
	smp_store_release(&threads->entries[pwr_thread_slot(threads, id)].tag,
			  kind << PWR_ID_BITS | id);
}

void pwr_thread_site_retire(struct pwr_thread_sites *threads, u32 id)
{
	const u32 next_generation = generation_of(threads, id + pwr_thread_slots(threads));
	u32 *tag = &threads->entries[pwr_thread_slot(threads, id)].tag;

	if (pwr_kind_has_instances(*tag >> PWR_ID_BITS))
		atomic_dec(&threads->nr_instances);
	WRITE_ONCE(*tag, PWR_THREAD_SITE_RETIRED | next_generation);
}

void pwr_thread_site_free(struct pwr_thread_sites *threads, u32 id)
{
	struct pwr_thread_site *entry = &threads->entries[pwr_thread_slot(threads, id)];

	atomic64_set(&entry->arms, 0);
	atomic64_set(&entry->cancels, 0);
	atomic64_set(&entry->expiries, 0);
	atomic64_set(&entry->callback_ns, 0);
	clear_bit_unlock(pwr_thread_slot(threads, id), threads->taken);
}
