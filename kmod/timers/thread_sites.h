/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of thread sites. A site with stacks costs an unwind, 7.5 KB in the sites lane, and
 * counts on every CPU, which is too much for each of thousands of threads at one call. They share
 * one such site, and each has only a thread site here: a cache line with its name and its counts.
 *
 * Entries are added, retired and reused by the same rules as in sites.h.
 */
#ifndef PWR_THREAD_SITES_H
#define PWR_THREAD_SITES_H

#include <linux/atomic.h>
#include <linux/bitmap.h>
#include <linux/sched.h>
#include <pwrtrace/records.h>

/* In place of the kind in the tag of a retired entry. The tag of one that was never used is 0. */
#define PWR_THREAD_SITE_RETIRED (0xffU << PWR_ID_BITS)

#define PWR_THREAD_RECORD_WORDS (offsetof(struct pwr_site_record, kernel) / sizeof(u64))

/* What an instance site has in place of a thread: see instances/instance_sites.h. */
struct pwr_timer_id {
	const void *timer;
	u32 life; /* tells it from the timers that had this address before */
	u32 state; /* PWR_STATE_* */
};

struct pwr_thread_site {
	u32 tag; /* the kind above the id; a retired entry keeps only the id's generation */
	u32 shared_id;
	union {
		struct pwr_task_id task;
		struct pwr_timer_id instance;
	};
	/* A timer may expire on any CPU, so these are atomic. They are seldom contended. */
	atomic64_t arms;
	atomic64_t cancels;
	atomic64_t expiries;
	atomic64_t callback_ns;
};

struct pwr_thread_sites {
	u32 slot_mask; /* an id has its slot there, and above that the slot's generation */
	unsigned long *taken; /* a bitmap */
	unsigned long *pending; /* likewise: recycling has found a pending timer of this slot */
	u32 *last_activity; /* by slot, for recycling */
	atomic_t nr_instances ____cacheline_aligned; /* of the entries that are not retired */
	/* A hash table, with open addressing */
	struct pwr_thread_site entries[] ____cacheline_aligned;
};

/* slots is a power of two. */
struct pwr_thread_sites *pwr_thread_sites_new(u32 slots);
void pwr_thread_sites_free(struct pwr_thread_sites *threads);

static inline u32 pwr_thread_slots(const struct pwr_thread_sites *threads)
{
	return threads->slot_mask + 1;
}

static inline u32 pwr_thread_slot(const struct pwr_thread_sites *threads, u32 id)
{
	return id & threads->slot_mask;
}

/* The id of task's thread site under shared_id, or 0. */
u32 pwr_thread_site_find(const struct pwr_thread_sites *threads, u32 shared_id,
			 const struct task_struct *task);

/* Fills in a free entry and returns its id, or 0. No look-up finds it until it is published. */
u32 pwr_thread_site_take(struct pwr_thread_sites *threads, u32 shared_id,
			 const struct task_struct *task);
/* The same two for an instance site. */
u32 pwr_timer_site_find(const struct pwr_thread_sites *threads, u32 shared_id,
			const struct pwr_timer_id *timer);
u32 pwr_timer_site_take(struct pwr_thread_sites *threads, u32 shared_id,
			const struct pwr_timer_id *timer);
void pwr_thread_site_publish(struct pwr_thread_sites *threads, u32 id, u8 kind);

/* Hides an entry from look-ups. It may be freed after a grace period. */
void pwr_thread_site_retire(struct pwr_thread_sites *threads, u32 id);
void pwr_thread_site_free(struct pwr_thread_sites *threads, u32 id);

#endif
