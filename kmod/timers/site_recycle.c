// SPDX-License-Identifier: GPL-2.0
#include "timers/site_recycle.h"

#include <linux/rcupdate.h>

#include "timers/sites.h"
#include "timers/timer_map.h"

#define BUCKETS_BETWEEN_PAUSES 256

static u32 live_id(struct pwr_sites *sites, u32 slot)
{
	/* [ENTRY] Pairs with the release in add(). */
	return pwr_tag_id(smp_load_acquire(&sites->tags[slot]));
}

static struct pwr_site_counts sum_counts(struct pwr_capture *capture, u32 slot)
{
	struct pwr_site_counts sum = capture->spare_counts[slot];
	unsigned int cpu;

	for_each_possible_cpu(cpu) {
		const struct pwr_site_counts *counts = per_cpu_ptr(capture->cpus, cpu)->counts;

		if (counts == capture->spare_counts)
			continue;
		sum.arms += READ_ONCE(counts[slot].arms);
		sum.cancels += READ_ONCE(counts[slot].cancels);
		sum.expiries += READ_ONCE(counts[slot].expiries);
		sum.callback_ns += READ_ONCE(counts[slot].callback_ns);
	}
	return sum;
}

static u32 live_thread_id(struct pwr_thread_sites *threads, u32 slot)
{
	/* [THREAD] Pairs with the release in pwr_thread_site_publish(). */
	u32 id = pwr_tag_id(smp_load_acquire(&threads->entries[slot].tag));

	return id & PWR_THREAD_SITE_BIT ? id : 0;
}

static struct pwr_site_counts thread_counts(const struct pwr_thread_site *entry)
{
	return (struct pwr_site_counts){
		.arms = atomic64_read(&entry->arms),
		.cancels = atomic64_read(&entry->cancels),
		.expiries = atomic64_read(&entry->expiries),
		.callback_ns = atomic64_read(&entry->callback_ns),
	};
}

static unsigned int count_thread_sites(const struct pwr_thread_sites *threads)
{
	return bitmap_weight(threads->taken, pwr_thread_slots(threads));
}

unsigned int pwr_sites_max_totals(const struct pwr_capture *capture)
{
	const struct pwr_thread_sites *threads = capture->sites->threads;

	return PWR_SITE_SLOTS + (threads ? count_thread_sites(threads) : 0);
}

unsigned int pwr_sites_totals(struct pwr_capture *capture, struct pwr_site_totals *totals,
			      unsigned int max)
{
	struct pwr_thread_sites *threads = capture->sites->threads;
	unsigned int count = 0, slot;

	for_each_set_bit(slot, capture->sites->taken, PWR_SITE_SLOTS) {
		u32 id = live_id(capture->sites, slot);

		if (id || slot == PWR_SITE_OTHER)
			totals[count++] = (struct pwr_site_totals){
				.id = id,
				.counts = sum_counts(capture, slot),
			};
		cond_resched();
	}
	if (!threads)
		return count;
	for_each_set_bit(slot, threads->taken, pwr_thread_slots(threads)) {
		u32 id = live_thread_id(threads, slot);

		if (id && count < max)
			totals[count++] = (struct pwr_site_totals){
				.id = id,
				.counts = thread_counts(&threads->entries[slot]),
			};
		cond_resched();
	}
	return count;
}

static void unlink(struct pwr_sites *sites, u32 slot)
{
	u32 *place = &sites->index[READ_ONCE(sites->entries[slot].index_at)];
	u32 seen = READ_ONCE(*place);

	/* Probes change only vacant places, so this one stays as it was seen. */
	if (PWR_SITE_SLOT(seen) == slot)
		WRITE_ONCE(*place, PWR_SITE_UNLINKED);
}

static bool mentions(const struct pwr_site_entry *entry, struct pwr_range code)
{
	for (unsigned int i = 0; i < entry->chain.length; i++)
		if (pwr_range_has(code, entry->chain.addresses[i]))
			return true;
	return pwr_range_has(code, entry->key.callback) ||
	       pwr_range_has(code, entry->chain.tail_caller);
}

void pwr_sites_forget_code(struct pwr_capture *capture, struct pwr_range code)
{
	struct pwr_sites *sites = capture->sites;
	unsigned int slot;

	mutex_lock(&sites->unlink_lock);
	for_each_set_bit(slot, sites->taken, PWR_SITE_SLOTS)
		if (live_id(sites, slot) && mentions(&sites->entries[slot], code))
			unlink(sites, slot);
	mutex_unlock(&sites->unlink_lock);
}

static void mark_in_use(struct pwr_sites *sites, u32 id)
{
	if (pwr_is_thread_site(sites, id))
		__set_bit(pwr_thread_slot(sites->threads, id), sites->threads->pending);
	else
		__set_bit(PWR_SITE_SLOT(id), sites->in_use);
}

/*
 * Marks the slots of sites that have a pending timer. It also drops the map's entries for freed
 * sites, because their ids will mean other sites once the slot's generation wraps. With
 * after_eviction, the pending timers among those are put down to a lack of room.
 */
static void sweep_map(struct pwr_capture *capture, bool after_eviction)
{
	struct pwr_sites *sites = capture->sites;
	struct pwr_timer_map *map = capture->timer_map;

	for (unsigned int i = 0; i < map->nr_buckets; i++) {
		u64 *bucket = map->buckets[i];

		for (unsigned int way = 0; way < PWR_MAP_WAYS; way++) {
			const u64 entry = READ_ONCE(bucket[way]);
			const bool is_pending = (entry & PWR_MAP_RANK_MASK) == PWR_MAP_PENDING;

			if (!entry)
				continue;
			if (pwr_site_is_live(sites, entry & PWR_ID_MASK)) {
				if (is_pending)
					mark_in_use(sites, entry & PWR_ID_MASK);
				continue;
			}
			if (is_pending && after_eviction)
				WRITE_ONCE(*pwr_map_overflowed(map, bucket), true);
			cmpxchg(&bucket[way], entry, 0);
		}
		if (i % BUCKETS_BETWEEN_PAUSES == 0)
			cond_resched();
	}
}

/*
 * Whether a site's counts are the same as at the last call. They never are at the first call,
 * so by the time that a site is freed, the probe that added it has long finished linking it.
 */
static bool was_idle(struct pwr_capture *capture, u32 slot)
{
	struct pwr_site_entry *entry = &capture->sites->entries[slot];
	struct pwr_site_counts counts = sum_counts(capture, slot);
	u64 activity = counts.arms + counts.cancels + counts.expiries;
	bool idle = activity == entry->last_activity;

	entry->last_activity = activity;
	return idle && entry->key.kind != PWR_KIND_TICK;
}

static void free_slot(struct pwr_capture *capture, u32 slot)
{
	struct pwr_sites *sites = capture->sites;
	unsigned int cpu;

	for_each_possible_cpu(cpu)
		per_cpu_ptr(capture->cpus, cpu)->counts[slot] = (struct pwr_site_counts){ 0 };
	sites->entries[slot].generation++;
	atomic_dec(&sites->nr_taken);
	clear_bit_unlock(slot, sites->taken);
}

static u32 thread_activity(const struct pwr_thread_site *entry)
{
	const struct pwr_site_counts counts = thread_counts(entry);

	return counts.arms + counts.cancels + counts.expiries;
}

/*
 * Retires up to max thread sites that were idle since the last pass, puts their ids in totals, and
 * returns how many. Only with evicts does it take the sites of threads that have a pending timer.
 */
static unsigned int retire_threads(struct pwr_thread_sites *threads, struct pwr_site_totals *totals,
				   unsigned int max, bool evicts)
{
	unsigned int count = 0, slot;

	for_each_set_bit(slot, threads->taken, pwr_thread_slots(threads)) {
		const struct pwr_thread_site *entry = &threads->entries[slot];
		const u32 id = live_thread_id(threads, slot);

		if (count == max)
			break;
		cond_resched();
		if (!id || thread_activity(entry) != threads->last_activity[slot])
			continue;
		if (test_bit(slot, threads->pending) &&
		    (!evicts || pwr_kind_has_instances(pwr_tag_kind(entry->tag))))
			continue;
		pwr_thread_site_retire(threads, id);
		totals[count++] = (struct pwr_site_totals){ .id = id };
	}
	return count;
}

/* How many must go beside those just retired, for a new thread to be all but sure of a slot. */
static unsigned int excess_threads(const struct pwr_thread_sites *threads, unsigned int retired)
{
	const unsigned int slots = pwr_thread_slots(threads);
	const unsigned int left = count_thread_sites(threads) - retired;

	return left >= pwr_thread_sites_crowded(slots) ? left - slots / 4 * 3 : 0;
}

/* The thread sites that stay keep their shared sites in use, since the reader needs their stacks. */
static void note_staying_threads(struct pwr_sites *sites)
{
	struct pwr_thread_sites *threads = sites->threads;
	unsigned int slot;

	for_each_set_bit(slot, threads->taken, pwr_thread_slots(threads)) {
		if (!live_thread_id(threads, slot))
			continue;
		threads->last_activity[slot] = thread_activity(&threads->entries[slot]);
		mark_in_use(sites, threads->entries[slot].shared_id);
		cond_resched();
	}
}

/* Frees a retired site, and fills in its final counts. */
static void free_site(struct pwr_capture *capture, struct pwr_site_totals *totals)
{
	struct pwr_sites *sites = capture->sites;

	if (pwr_is_thread_site(sites, totals->id)) {
		totals->counts = thread_counts(pwr_thread_site(sites, totals->id));
		pwr_thread_site_free(sites->threads, totals->id);
	} else {
		totals->counts = sum_counts(capture, PWR_SITE_SLOT(totals->id));
		free_slot(capture, PWR_SITE_SLOT(totals->id));
	}
}

unsigned int pwr_sites_recycle(struct pwr_capture *capture, struct pwr_site_totals *totals,
			       unsigned int max)
{
	struct pwr_sites *sites = capture->sites;
	struct pwr_thread_sites *threads = sites->threads;
	unsigned int count = 0, evicted = 0, slot;

	mutex_lock(&sites->unlink_lock);
	bitmap_zero(sites->in_use, PWR_SITE_SLOTS);
	if (threads)
		bitmap_zero(threads->pending, pwr_thread_slots(threads));
	sweep_map(capture, false);
	if (threads) {
		const unsigned int room = max - PWR_SITE_SLOTS;
		unsigned int excess;

		count = retire_threads(threads, totals, room, false);
		excess = excess_threads(threads, count);
		evicted = retire_threads(threads, totals + count, min(excess, room - count), true);
		count += evicted;
		note_staying_threads(sites);
	}
	for_each_set_bit(slot, sites->taken, PWR_SITE_SLOTS) {
		u32 id = live_id(sites, slot);

		cond_resched();
		if (!id || !was_idle(capture, slot) || test_bit(slot, sites->in_use))
			continue;
		/* A timer that is armed just now keeps the old id, and expires as one not seen. */
		unlink(sites, slot);
		WRITE_ONCE(sites->tags[slot], sites->tags[slot] & ~PWR_ID_MASK);
		totals[count++] = (struct pwr_site_totals){ .id = id };
	}

	/*
	 * Probes use an id only with interrupts masked, so after this none counts on these slots.
	 * It also ends any link() that an entry seen above was still in, before the next call.
	 */
	synchronize_rcu();
	if (evicted)
		sweep_map(capture, true);
	for (unsigned int i = 0; i < count; i++) {
		free_site(capture, &totals[i]);
		cond_resched();
	}
	mutex_unlock(&sites->unlink_lock);
	return count;
}
