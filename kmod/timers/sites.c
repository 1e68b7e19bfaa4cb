// SPDX-License-Identifier: GPL-2.0
#include "timers/sites.h"

#include <linux/hash.h>
#include <linux/jiffies.h>
#include <linux/sched/task_stack.h>
#include <linux/sizes.h>

#include "charged.h"
#include "emit.h"
#include "instances/instance_sites.h"
#include "remember/armers.h"
#include "timers/stack_match.h"
#include "timers/tail_call.h"

#define INDEX_MASK ((1U << PWR_SITE_INDEX_BITS) - 1)
#define INDEX_WINDOW 64 /* the most places that a look-up tries */
#define HASH_MASK (~0U << PWR_SITE_SLOT_BITS)

#define MISS_BURST 512
#define MISSES_PER_SECOND 1000

/*
 * Sites with stacks may fill only a part of the table. The rest is kept for the coarser sites
 * that stand in for them, so that a late timer is still known by its thread's name or callback.
 */
#define SLOTS_FOR_STACKS (PWR_SITE_SLOTS * 3 / 4)
#define SLOTS_FOR_OWNERS (PWR_SITE_SLOTS * 15 / 16)

/* Once so many slots are taken, threads that can share a site get none of their own. */
#define SLOTS_BEFORE_SHARING (PWR_SITE_SLOTS / 4)
/* A thread that has armed so often without a stack matters, and may use the reserved slots. */
#define ARMS_WORTH_A_STACK 64

/*
 * Once the threads' table is full too, the slots that are left go to those who matter: the first
 * few threads at each call, and whoever arms so many times in a second. Names of threads that do
 * neither may fill only half of the table.
 */
#define SPILLS_PER_CALL 8
#define ARMS_OF_BUSY 16
#define ARMS_OF_BUSIEST 128
#define SLOTS_FOR_NAMES (PWR_SITE_SLOTS / 2)

#define QUEUEING_FRAMES 6 /* up to five are the workqueue's own, or the tracepoint's */

/* Thread stacks are whole pages, so one call path ends at the same offset in each. */
#define STACK_OFFSET_MASK (SZ_4K - 1UL)

#define SHORT_RECORD_WORDS (offsetof(struct pwr_site_record, user_checked) / sizeof(u64))
#define LONG_RECORD_WORDS (PWR_WORDS(struct pwr_site_record) + PWR_SITE_STACK_WORDS)

struct pwr_sites *pwr_sites_new(u32 config_flags, u32 thread_slots)
{
	const bool with_threads = config_flags & PWR_CONFIG_THREAD_SITES;
	const bool with_instances = with_threads && config_flags & PWR_CONFIG_INSTANCES;
	struct pwr_sites *sites = pwr_charged_alloc(sizeof(*sites), NUMA_NO_NODE);

	if (!sites)
		return NULL;
	if (with_threads)
		sites->threads = pwr_thread_sites_new(thread_slots);
	if (with_instances)
		sites->instances = pwr_charged_alloc(sizeof(*sites->instances), NUMA_NO_NODE);
	if ((with_threads && !sites->threads) || (with_instances && !sites->instances)) {
		pwr_sites_free(sites);
		return NULL;
	}
	/* The reader asks about the timers of the first second unbidden. */
	if (with_instances)
		sites->instances->next_wake_jiffies = jiffies + 2 * HZ;
	sites->thread_bit = with_threads ? PWR_THREAD_SITE_BIT : 0;
	__set_bit(PWR_SITE_OTHER, sites->taken);
	atomic_set(&sites->nr_taken, 1);
	mutex_init(&sites->unlink_lock);
	return sites;
}

void pwr_sites_free(struct pwr_sites *sites)
{
	if (!sites)
		return;
	pwr_charged_free(sites->instances, sizeof(*sites->instances));
	pwr_thread_sites_free(sites->threads);
	pwr_charged_free(sites, sizeof(*sites));
}

static unsigned int miss_budget(struct pwr_cpu *cpu)
{
	unsigned long now = jiffies;
	unsigned long earned = (now - cpu->miss_budget_jiffies) * MISSES_PER_SECOND / HZ;

	if (earned) {
		cpu->miss_budget = min_t(unsigned long, cpu->miss_budget + earned, MISS_BURST);
		cpu->miss_budget_jiffies = now;
	}
	return cpu->miss_budget;
}

bool pwr_may_miss(struct pwr_cpu *cpu)
{
	if (!miss_budget(cpu))
		return false;
	cpu->miss_budget--;
	return true;
}

/*
 * Of a system call's key, this takes only what pwr_site_of_call() has at hand. A word's top bits
 * do not move a place, so the flags are turned down: a coarser site must avoid a full window.
 */
static __always_inline u32 hash_key(const struct pwr_site_key *key)
{
	return hash_64(key->callback + (key->user_ip ? key->tid : rol64(key->packed, 16)) +
			       key->comm[0] + key->comm[1] + key->user_ip + (key->user_sp << 7) +
			       (PWR_HAS_LINK_REGISTER ? key->user_link << 3 : 0),
		       32);
}

static __always_inline bool same_key(const struct pwr_site_key *a, const struct pwr_site_key *b)
{
	return a->callback == b->callback && a->packed == b->packed && a->comm[0] == b->comm[0] &&
	       a->comm[1] == b->comm[1] && a->exec_id == b->exec_id && a->user_ip == b->user_ip &&
	       a->user_sp == b->user_sp && (!PWR_HAS_LINK_REGISTER || a->user_link == b->user_link);
}

/*
 * The id at a place of the index, if that is the arming's site, or 0. If the caller has already
 * unwound the kernel stack, the site is compared with that chain, because a function tracer may have
 * replaced return addresses on the stack itself. *same_keys counts the sites that have the arming's
 * key, whatever their stacks.
 */
static __always_inline u32 match(struct pwr_sites *sites, u32 place, u32 hash,
				 const struct pwr_arming *arming, unsigned long user_sp,
				 const struct pwr_chain *unwound, unsigned int *same_keys)
{
	const struct pwr_site_entry *entry = &sites->entries[PWR_SITE_SLOT(place)];

	/* This keeps the address in a register; GCC would compute it at each use. */
	OPTIMIZER_HIDE_VAR(entry);
	if ((place ^ hash) & HASH_MASK || place == PWR_SITE_UNLINKED ||
	    !same_key(&entry->key, &arming->key))
		return 0;
	(*same_keys)++;
	if (!pwr_user_matches(&entry->user, user_sp))
		return 0;
	if (arming->anchor && !(unwound ? pwr_chain_equal(&entry->chain, unwound) :
					  pwr_chain_matches(&entry->chain, arming->anchor)))
		return 0;
	return pwr_tag_id(READ_ONCE(sites->tags[PWR_SITE_SLOT(place)]));
}

static __always_inline u32 place_at(struct pwr_sites *sites, u32 hash, unsigned int probe)
{
	/* [SITE] Pairs with the cmpxchg() in link(). */
	return smp_load_acquire(&sites->index[(hash + probe) & INDEX_MASK]);
}

/* The key of a shared site has only a part of the stack pointer, so this reads the whole. */
static unsigned long whole_user_sp(const struct pwr_arming *arming)
{
	return arming->key.user_sp ? user_stack_pointer(task_pt_regs(current)) : 0;
}

/* The site of an arming, or 0. The search skips the places before first. See match() for the rest. */
static noinline u32 find(struct pwr_sites *sites, const struct pwr_arming *arming,
			 unsigned int first, const struct pwr_chain *unwound,
			 unsigned int *same_keys)
{
	const unsigned long user_sp = whole_user_sp(arming);
	u32 hash = hash_key(&arming->key), id = 0;

	for (unsigned int probe = first; probe < INDEX_WINDOW && !id; probe++) {
		u32 place = place_at(sites, hash, probe);

		if (!place)
			break;
		id = match(sites, place, hash, arming, user_sp, unwound, same_keys);
	}
	return id;
}

static bool is_vacant(u32 place)
{
	return !place || place == PWR_SITE_UNLINKED;
}

static bool index_has_room(const struct pwr_sites *sites, u32 hash)
{
	for (unsigned int i = 0; i < INDEX_WINDOW; i++)
		if (is_vacant(READ_ONCE(sites->index[(hash + i) & INDEX_MASK])))
			return true;
	return false;
}

/*
 * Other CPUs may have filled the window since index_has_room(). The site is then not linked: its
 * id is good for the arming at hand, but no later one finds it.
 */
static void link(struct pwr_sites *sites, struct pwr_site_entry *entry, u32 hash, u32 slot)
{
	for (unsigned int i = 0; i < INDEX_WINDOW; i++) {
		u32 at = (hash + i) & INDEX_MASK;
		u32 place = READ_ONCE(sites->index[at]);

		WRITE_ONCE(entry->index_at, at);
		/* [SITE] */
		if (is_vacant(place) &&
		    cmpxchg(&sites->index[at], place, (hash & HASH_MASK) | slot) == place)
			return;
	}
}

/* A free slot, or 0. The last slot is never used: linked, it could read as PWR_SITE_UNLINKED. */
static u32 take_slot(struct pwr_sites *sites)
{
	unsigned int slot = 0;

	for (unsigned int tries = 0; tries < 8; tries++) {
		slot = find_next_zero_bit(sites->taken, PWR_SITE_SLOTS - 1, slot);
		if (slot >= PWR_SITE_SLOTS - 1)
			break;
		if (!test_and_set_bit(slot, sites->taken)) {
			atomic_inc(&sites->nr_taken);
			return slot;
		}
	}
	return 0;
}

/*
 * A stale return address in an uninitialised buffer splits one call into many sites. The more
 * sites share a key, the fewer words a new one checks, until one of them absorbs the variations.
 */
static unsigned int user_words_to_check(unsigned int same_keys)
{
	if (same_keys < 12)
		return PWR_SITE_USER_WORDS;
	return same_keys < 24 ? 6 : 4;
}

/*
 * Of a call that queues work only the caller matters. More frames would only make more sites. So
 * would the outer frames of a timer that is armed by many paths, until its window was full.
 */
static unsigned int frames_to_keep(struct pwr_sites *sites, const struct pwr_arming *arming)
{
	const struct pwr_site_key *key = &arming->key;
	unsigned int same_keys = 0;

	if (pwr_site_queues_work(key->kind, key->flags))
		return QUEUEING_FRAMES;
	if (!key->user_sp)
		find(sites, arming, 0, NULL, &same_keys);
	if (same_keys < INDEX_WINDOW / 2)
		return PWR_SITE_KERNEL_FRAMES;
	return same_keys < INDEX_WINDOW * 3 / 4 ? 6 : 4;
}

/* Whether a record fits in the sites lane, so that trying never counts as loss. */
static bool lane_has_room(const struct pwr_lane *lane, bool for_user_stack)
{
	u64 spare = for_user_stack ? lane->size / 4 + lane->block_size : 2 * lane->block_size;

	return lane->size && pwr_lane_backlog(lane) <= lane->size - spare;
}

/* Clears so many words of record, and fills in all but the id and the stacks. */
static void describe(struct pwr_site_record *record, const struct pwr_arming *arming,
		     unsigned int words)
{
	const struct pwr_site_key *key = &arming->key;

	memset(record, 0, words * sizeof(u64));
	record->kind = key->kind;
	record->flags = key->flags;
	record->callback = key->callback;
	record->syscall = key->flags & PWR_SITE_USER ? key->syscall : -1;
	record->slack_ns = arming->slack_ns;
	if (arming->task)
		pwr_task_id_of(&record->task, arming->task);
	else
		memcpy(record->task.comm, key->comm, sizeof(key->comm));
}

static bool is_remembered(const struct pwr_site_key *key)
{
	return key->flags & PWR_SITE_UNSEEN && key->armer;
}

/* Adds the arming's site if fewer than limit slots are taken. Returns its id, or 0. */
static u32 add(struct pwr_cpu *cpu, const struct pwr_arming *arming, int limit)
{
	struct pwr_lane *lane = &cpu->lanes[PWR_LANE_SITES];
	struct pwr_sites *sites = cpu->sites;
	const bool has_user_stack = arming->key.user_sp;
	unsigned int words = has_user_stack ? LONG_RECORD_WORDS : SHORT_RECORD_WORDS;
	u32 hash = hash_key(&arming->key), slot, id;
	struct pwr_chain chain = { 0 };
	struct pwr_site_record *record;
	struct pwr_site_entry *entry;
	unsigned int same_keys = 0;
	u64 now;

	if (atomic_read(&sites->nr_taken) >= limit || !lane_has_room(lane, has_user_stack) ||
	    !index_has_room(sites, hash) || (arming->anchor && !pwr_may_miss(cpu)))
		return 0;
	now = pwr_now();
	if (!pwr_reserve(cpu, lane, &now, words))
		return 0;

	record = (struct pwr_site_record *)lane->at;
	describe(record, arming, SHORT_RECORD_WORDS);
	if (arming->anchor) {
		record->nr_kernel = pwr_capture_arming_chain(cpu, &chain, arming->anchor,
							     record->kernel,
							     frames_to_keep(sites, arming));
		record->nr_kernel_checked = pwr_chain_nr_checked(&chain, record->nr_kernel);
		/* An empty chain would match every caller. */
		if (!chain.length)
			return 0;
		id = find(sites, arming, 0, &chain, &same_keys);
		if (id)
			return id;
	} else if (is_remembered(&arming->key)) {
		pwr_armer_describe(arming->key.armer, record);
	}

	slot = take_slot(sites);
	if (!slot)
		return 0;
	entry = &sites->entries[slot];
	entry->key = arming->key;
	entry->chain = chain;
	entry->user.count = 0;
	entry->last_activity = U64_MAX;
	entry->nr_spilled = 0;
	if (has_user_stack) {
		pwr_user_capture(record, &entry->user, user_words_to_check(same_keys));
		words = PWR_WORDS(*record) + record->nr_stack_words;
	}
	id = (entry->generation << PWR_SITE_SLOT_BITS | slot) & PWR_ID_MASK;
	id &= ~sites->thread_bit;
	record->id = id;
	pwr_lane_commit(lane, now, PWR_REC_SITE, words, words);
	/* [ENTRY] Pairs with the acquire in live_id(), for those who scan the entries. */
	smp_store_release(&sites->tags[slot], arming->key.kind << PWR_ID_BITS | id);
	link(sites, entry, hash, slot);
	return id;
}

static u32 find_from(struct pwr_cpu *cpu, const struct pwr_arming *arming, unsigned int first)
{
	unsigned int same_keys = 0;

	return find(cpu->sites, arming, first, NULL, &same_keys);
}

static u32 find_or_add(struct pwr_cpu *cpu, const struct pwr_arming *arming, int limit)
{
	return find_from(cpu, arming, 0) ?: add(cpu, arming, limit);
}

/* The thread site of task under shared_id, which is the site of the arming shared. Or 0. */
static u32 find_or_add_thread(struct pwr_cpu *cpu, const struct pwr_arming *shared, u32 shared_id,
			      const struct task_struct *task)
{
	struct pwr_thread_sites *threads = cpu->sites->threads;
	struct pwr_lane *lane = &cpu->lanes[PWR_LANE_SITES];
	u32 id = pwr_thread_site_find(threads, shared_id, task);
	struct pwr_site_record *record;
	u64 now;

	if (id || !lane_has_room(lane, false))
		return id;
	now = pwr_now();
	if (!pwr_reserve(cpu, lane, &now, PWR_THREAD_RECORD_WORDS))
		return 0;
	id = pwr_thread_site_take(threads, shared_id, task);
	if (!id)
		return 0;
	record = (struct pwr_site_record *)lane->at;
	describe(record, shared, PWR_THREAD_RECORD_WORDS);
	record->id = id;
	record->shared_id = shared_id;
	record->task = pwr_thread_site(cpu->sites, id)->task;
	pwr_lane_commit(lane, now, PWR_REC_THREAD_SITE, PWR_THREAD_RECORD_WORDS,
			PWR_THREAD_RECORD_WORDS);
	pwr_thread_site_publish(threads, id, shared->key.kind);
	return id;
}

/* Takes out of an arming what differs between the threads at one call. */
static void drop_thread(struct pwr_arming *arming)
{
	struct pwr_site_key *key = &arming->key;

	key->tid = 0;
	memset(key->comm, 0, sizeof(key->comm));
	/* With stacks, the first thread stays in the record, for the reader to unwind in. */
	if (!arming->anchor)
		arming->task = NULL;
	if (!key->user_sp)
		return;
	key->user_sp = (key->user_sp & STACK_OFFSET_MASK) | SZ_4K;
	/* Threads and forks inherit both of these, so their addresses mean the same code. */
	key->exec_id += current->mm->start_stack +
			(unsigned long)rcu_access_pointer(current->mm->exe_file);
}

static void drop_stacks(struct pwr_arming *arming)
{
	const struct pwr_site_key *key = &arming->key;

	*arming = (struct pwr_arming){
		.key = { .callback = key->callback,
			 .packed = key->packed,
			 .comm = { key->comm[0], key->comm[1] } },
	};
	arming->key.tid = 0;
	arming->key.flags |= PWR_SITE_CROWDED;
}

/* A site of its own is the fastest to find, so a thread gets one while nothing is scarce. */
static bool has_room_to_spare(struct pwr_cpu *cpu)
{
	const struct pwr_lane *lane = &cpu->lanes[PWR_LANE_SITES];

	return atomic_read(&cpu->sites->nr_taken) < SLOTS_BEFORE_SHARING &&
	       miss_budget(cpu) > MISS_BURST / 2 && lane->size &&
	       pwr_lane_backlog(lane) < lane->size / 4;
}

/* A site that knows the thread but has no stacks. If the thread is busy, it gets a better one. */
static u32 stackless_thread_site(struct pwr_cpu *cpu, const struct pwr_arming *arming)
{
	struct pwr_arming shared = *arming;
	u32 shared_id, id;

	drop_stacks(&shared);
	drop_thread(&shared);
	shared_id = find_or_add(cpu, &shared, PWR_SITE_SLOTS);
	id = shared_id ? find_or_add_thread(cpu, &shared, shared_id, arming->task) : 0;
	if (id && atomic64_read(&pwr_thread_site(cpu->sites, id)->arms) >= ARMS_WORTH_A_STACK)
		return add(cpu, arming, SLOTS_FOR_OWNERS) ?: id;
	return id;
}

/* A site of its own for a thread that found no thread site, so that a crowd spoils only its call. */
static u32 spill(struct pwr_cpu *cpu, const struct pwr_arming *arming, u32 shared_id)
{
	u32 *count = &cpu->sites->entries[PWR_SITE_SLOT(shared_id)].nr_spilled;
	const u32 id = READ_ONCE(*count) < SPILLS_PER_CALL ? add(cpu, arming, SLOTS_FOR_STACKS) : 0;

	if (id)
		WRITE_ONCE(*count, READ_ONCE(*count) + 1);
	return id;
}

/* For a thread that has no site of its own at this call: a new one, or a thread site, or 0. */
static u32 site_of_thread(struct pwr_cpu *cpu, const struct pwr_arming *arming)
{
	struct pwr_arming shared = *arming;
	u32 shared_id, id;

	/* An exec chooses new addresses, so nobody shares the user stack of the thread that did it. */
	if (arming->key.user_sp && !(current->flags & PF_FORKNOEXEC))
		return add(cpu, arming, SLOTS_FOR_STACKS) ?: stackless_thread_site(cpu, arming);

	drop_thread(&shared);
	shared_id = find_from(cpu, &shared, 0);
	id = shared_id ? pwr_thread_site_find(cpu->sites->threads, shared_id, arming->task) : 0;
	if (!id && has_room_to_spare(cpu) && !(shared_id && arming->anchor))
		id = add(cpu, arming, SLOTS_FOR_STACKS);
	if (id)
		return id;
	if (!shared_id)
		shared_id = add(cpu, &shared, SLOTS_FOR_OWNERS);
	if (!shared_id)
		return stackless_thread_site(cpu, arming);
	return find_or_add_thread(cpu, &shared, shared_id, arming->task) ?:
		       spill(cpu, arming, shared_id);
}

/*
 * How often this key has found no room in this second, at least. An entry is a byte each of count
 * and second, below 16 bits of hash. Rivals wear the count down, so the busiest keeps the entry.
 */
static u8 count_refusal(struct pwr_sites *sites, const struct pwr_site_key *key)
{
	const u32 hash = hash_key(key);
	const u32 tag = hash << 16 | (u8)(jiffies / HZ) << 8;
	u32 *place = &sites->busy[hash >> (32 - PWR_BUSY_BITS)];
	const u32 seen = READ_ONCE(*place);
	u8 count = (u16)(seen ^ tag) >> 8 ? 0 : seen;

	if (count > 1 && (seen ^ tag) >> 16) {
		WRITE_ONCE(*place, seen - 1);
		return 1;
	}
	count = (seen ^ tag) >> 8 ? 1 : min(count + 1, U8_MAX);
	WRITE_ONCE(*place, tag | count);
	return count;
}

/* One of the slots that are held back, if this arming comes often enough to deserve it. Or 0. */
static u32 add_if_busy(struct pwr_cpu *cpu, const struct pwr_arming *arming)
{
	const u8 count = count_refusal(cpu->sites, &arming->key);

	if (count < ARMS_OF_BUSY)
		return 0;
	return add(cpu, arming, count < ARMS_OF_BUSIEST ? SLOTS_FOR_STACKS : SLOTS_FOR_OWNERS);
}

/* Tries ever coarser sites: by thread or stack, by thread name, by callback, and PWR_SITE_OTHER. */
static u32 site_after_miss(struct pwr_cpu *cpu, struct pwr_arming *arming)
{
	struct pwr_site_key *key = &arming->key;
	const bool is_detailed = arming->anchor || key->tid || is_remembered(key);
	u32 id;

	if (key->tid && cpu->sites->threads)
		id = site_of_thread(cpu, arming);
	else
		id = add(cpu, arming, is_detailed ? SLOTS_FOR_STACKS : PWR_SITE_SLOTS);
	if (!id && is_detailed)
		id = add_if_busy(cpu, arming);
	if (id)
		return id;

	if (key->tid && !READ_ONCE(cpu->sites->has_lost_threads))
		WRITE_ONCE(cpu->sites->has_lost_threads, true);
	drop_stacks(arming);
	if (key->comm[0]) {
		id = find_or_add(cpu, arming,
				 cpu->sites->threads ? SLOTS_FOR_NAMES : SLOTS_FOR_OWNERS);
		if (id)
			return id;
	}
	drop_thread(arming);
	return find_or_add(cpu, arming, PWR_SITE_SLOTS);
}

static noinline u32 site_beyond_first_place(struct pwr_cpu *cpu, struct pwr_arming *arming)
{
	return find_from(cpu, arming, 1) ?: site_after_miss(cpu, arming);
}

/* Nearly every site is at its first place, and without a loop that needs no registers spilled. */
u32 pwr_site_for(struct pwr_cpu *cpu, struct pwr_arming *arming)
{
	const u32 hash = hash_key(&arming->key), place = place_at(cpu->sites, hash, 0);
	unsigned int same_keys = 0;
	u32 id = place ? match(cpu->sites, place, hash, arming, arming->key.user_sp, NULL,
			       &same_keys) :
			 0;

	return likely(id) ? id : site_beyond_first_place(cpu, arming);
}

/*
 * Whether the current thread's arming would have this key. The callback decides the kind, and a key
 * with a user_ip has the flags of a 64-bit thread.
 */
static __always_inline bool is_key_of_call(const struct pwr_site_key *key,
					   const struct pwr_site_key *call)
{
	return key->callback == call->callback && key->tid == call->tid &&
	       key->comm[0] == call->comm[0] && key->comm[1] == call->comm[1] &&
	       key->user_ip == call->user_ip && key->user_sp == call->user_sp &&
	       (!PWR_HAS_LINK_REGISTER || key->user_link == call->user_link) &&
	       key->exec_id == current->self_exec_id &&
	       key->syscall == pwr_running_syscall(current) && pwr_is_user_thread(current) &&
	       !pwr_is_in_compat_call(current);
}

/* What hash_key() and is_key_of_call() need of the current thread's system call. */
static __always_inline struct pwr_site_key current_call(unsigned long callback)
{
	struct pt_regs *regs = task_pt_regs(current);
	struct pwr_site_key call = { .callback = callback,
				     .user_ip = instruction_pointer(regs),
				     .user_sp = user_stack_pointer(regs),
				     .user_link = pwr_user_link_register(regs) };

	call.tid = current->pid;
	memcpy(&call.comm[0], current->comm, sizeof(u64));
	memcpy(&call.comm[1], current->comm + sizeof(u64), sizeof(u64));
	return call;
}

/* The order is that of find(), since the first of several sites that match must win. */
static noinline u32 find_call(struct pwr_sites *sites, unsigned long callback, const void *anchor,
			      unsigned int first)
{
	const struct pwr_site_key call = current_call(callback);
	const u32 hash = hash_key(&call);

	for (unsigned int probe = first; probe < INDEX_WINDOW; probe++) {
		const u32 place = place_at(sites, hash, probe);
		const struct pwr_site_entry *entry = &sites->entries[PWR_SITE_SLOT(place)];

		if (!place)
			break;
		if (!((place ^ hash) & HASH_MASK) && is_key_of_call(&entry->key, &call) &&
		    pwr_user_matches(&entry->user, call.user_sp) &&
		    pwr_chain_matches(&entry->chain, anchor))
			return pwr_tag_id(READ_ONCE(sites->tags[PWR_SITE_SLOT(place)]));
	}
	return 0;
}

u32 pwr_site_of_call(struct pwr_sites *sites, unsigned long callback, const void *anchor)
{
	const struct pwr_site_key call = current_call(callback);
	const struct pwr_site_entry *entry;
	u32 place;

	if (unlikely(!call.user_ip))
		return 0;
	place = place_at(sites, hash_key(&call), 0);
	if (!place)
		return 0;
	/* PWR_SITE_UNLINKED gives the last slot, whose key stays empty. */
	entry = &sites->entries[PWR_SITE_SLOT(place)];
	OPTIMIZER_HIDE_VAR(entry);
	if (unlikely(!is_key_of_call(&entry->key, &call) ||
		     !pwr_user_words_match(&entry->user, call.user_sp)))
		return find_call(sites, callback, anchor, 1);
	if (unlikely(!pwr_chain_plainly_matches(&entry->chain, anchor)))
		return find_call(sites, callback, anchor, 0);
	return pwr_tag_id(READ_ONCE(sites->tags[PWR_SITE_SLOT(place)]));
}
