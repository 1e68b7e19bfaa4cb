/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The table of arming sites. Probes look up and add sites without a lock: a new entry is filled
 * in, described in the sites lane, and only then linked into the index. Two CPUs may thus add the
 * same site twice, which the reader merges. Entries are unlinked only from sleepable code, and
 * reused only after every probe that could have seen them has returned.
 */
#ifndef PWR_SITES_H
#define PWR_SITES_H

#include <linux/mutex.h>

#include "timers/chain.h"
#include "compat.h"
#include "cpu.h"
#include "timers/thread_sites.h"
#include "timers/user_stack.h"

#define PWR_SITE_INDEX_BITS 14
#define PWR_BUSY_BITS 10
#define PWR_SITE_UNLINKED (~0U) /* in the index, a place that can be used again */

/* What tells sites apart, beside their stacks. Fields that do not apply are zero. */
struct pwr_site_key {
	unsigned long callback;
	union {
		struct {
			u32 tid;
			s16 syscall;
			u8 kind;
			u8 flags;
		};
		u64 packed;
	};
	u64 comm[2];
	union {
		u64 exec_id;
		u64 armer; /* with PWR_SITE_UNSEEN: the id of the remembered arming, if any */
	};
	unsigned long user_ip;
	unsigned long user_sp;
	unsigned long user_link;
};

struct pwr_site_entry {
	struct pwr_site_key key;
	struct pwr_chain chain;
	struct pwr_user_words user;
	u32 index_at;
	u32 generation;
	u32 nr_spilled; /* threads under this site that got their own, for lack of a thread site */
	u64 last_activity;
};

struct pwr_sites {
	/* 0, PWR_SITE_UNLINKED, or hash bits above a slot; open addressing */
	u32 index[1 << PWR_SITE_INDEX_BITS];
	/* By slot, the kind above the id; the id is 0 while the slot is free or retired */
	u32 tags[PWR_SITE_SLOTS];
	struct pwr_site_entry entries[PWR_SITE_SLOTS];
	DECLARE_BITMAP(taken, PWR_SITE_SLOTS);
	atomic_t nr_taken;
	u32 thread_bit; /* PWR_THREAD_SITE_BIT, or 0 without thread sites */
	bool has_lost_threads; /* some thread's timer has had a site that does not know the thread */
	struct pwr_thread_sites *threads; /* NULL without PWR_CONFIG_THREAD_SITES */
	struct pwr_instances *instances; /* NULL without PWR_CONFIG_INSTANCES */
	struct mutex unlink_lock; /* serialises those who unlink; no probe takes it */
	DECLARE_BITMAP(in_use, PWR_SITE_SLOTS); /* recycling's own, under that lock */
	u32 busy[1 << PWR_BUSY_BITS]; /* armings that found no room: see count_refusal() */
};

/* An arming, as a probe sees it. */
struct pwr_arming {
	struct pwr_site_key key;
	const struct task_struct *task; /* on whose behalf, or NULL */
	const void *anchor; /* of the kernel stack, or NULL for a site without stacks */
	u64 slack_ns;
};

struct pwr_sites *pwr_sites_new(u32 config_flags, u32 thread_slots);
void pwr_sites_free(struct pwr_sites *sites);

/* The id of the arming's site, or of a coarser one if there is no room. May change arming. */
u32 pwr_site_for(struct pwr_cpu *cpu, struct pwr_arming *arming);

/*
 * A short cut for an hrtimer that the current thread arms in a system call: the site of its own
 * that pwr_site_for() would find, or 0.
 */
u32 pwr_site_of_call(struct pwr_sites *sites, unsigned long callback, const void *anchor);

static inline u32 pwr_tag_id(u32 tag)
{
	return tag & PWR_ID_MASK;
}

static inline u8 pwr_tag_kind(u32 tag)
{
	return tag >> PWR_ID_BITS;
}

static inline bool pwr_is_thread_site(const struct pwr_sites *sites, u32 id)
{
	return id & sites->thread_bit;
}

static inline struct pwr_thread_site *pwr_thread_site(const struct pwr_sites *sites, u32 id)
{
	return &sites->threads->entries[pwr_thread_slot(sites->threads, id)];
}

/* The site that a thread site is under. Any other site is its own. */
static inline u32 pwr_shared_site(const struct pwr_sites *sites, u32 id)
{
	return pwr_is_thread_site(sites, id) ? pwr_thread_site(sites, id)->shared_id : id;
}

/*
 * Whether id still means what it did; if so, *tag has its kind. No thread site's id is in the main
 * table, so trying that first is right, and costs the usual site nothing.
 */
static __always_inline bool pwr_site_live_tag(const struct pwr_sites *sites, u32 id, u32 *tag)
{
	*tag = READ_ONCE(sites->tags[PWR_SITE_SLOT(id)]);
	if (likely(pwr_tag_id(*tag) == id))
		return true;
	if (!pwr_is_thread_site(sites, id))
		return false;
	*tag = READ_ONCE(pwr_thread_site(sites, id)->tag);
	return pwr_tag_id(*tag) == id;
}

static inline bool pwr_site_is_live(const struct pwr_sites *sites, u32 id)
{
	u32 tag;

	return pwr_site_live_tag(sites, id, &tag);
}

/* Whether the live site of a thread's timer stands in for many threads, for lack of room. */
static __always_inline bool pwr_site_lacks_thread(const struct pwr_sites *sites, u32 id)
{
	return unlikely(READ_ONCE(sites->has_lost_threads)) && !pwr_is_thread_site(sites, id) &&
	       !sites->entries[PWR_SITE_SLOT(id)].key.tid;
}

/* This and the next are not for a thread site. */
static inline struct pwr_site_counts *pwr_site_counts(struct pwr_cpu *cpu, u32 id)
{
	return &cpu->counts[PWR_SITE_SLOT(id)];
}

static inline unsigned long pwr_site_callback(const struct pwr_sites *sites, u32 id)
{
	return sites->entries[PWR_SITE_SLOT(id)].key.callback;
}

static __always_inline void pwr_count_arm(struct pwr_cpu *cpu, u32 id)
{
	if (unlikely(pwr_is_thread_site(cpu->sites, id)))
		atomic64_inc(&pwr_thread_site(cpu->sites, id)->arms);
	else
		pwr_site_counts(cpu, id)->arms++;
}

static __always_inline void pwr_count_cancel(struct pwr_cpu *cpu, u32 id)
{
	if (unlikely(pwr_is_thread_site(cpu->sites, id)))
		atomic64_inc(&pwr_thread_site(cpu->sites, id)->cancels);
	else
		pwr_site_counts(cpu, id)->cancels++;
}

/* The site may have been recycled while its callback ran, and then gets nothing. Returns its kind. */
static __always_inline u8 pwr_count_expiry(struct pwr_cpu *cpu, u32 id, u64 callback_ns)
{
	u32 tag = READ_ONCE(cpu->sites->tags[PWR_SITE_SLOT(id)]);

	if (likely(pwr_tag_id(tag) == id)) {
		struct pwr_site_counts *counts = pwr_site_counts(cpu, id);

		counts->expiries++;
		counts->callback_ns += callback_ns;
	} else if (pwr_is_thread_site(cpu->sites, id)) {
		struct pwr_thread_site *thread = pwr_thread_site(cpu->sites, id);

		tag = READ_ONCE(thread->tag);
		if (pwr_tag_id(tag) == id) {
			atomic64_inc(&thread->expiries);
			atomic64_add(callback_ns, &thread->callback_ns);
		}
	}
	return pwr_tag_kind(tag);
}

/* Takes a token for one unwind or symbol look-up, so that misses cannot flood a CPU. */
bool pwr_may_miss(struct pwr_cpu *cpu);

#endif
