/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From a timer's address to its site, because a timer may expire on any CPU. Bounded and
 * lock-free: a bucket is one cache line, and an entry is one word, changed only by cmpxchg, so no
 * race can join one timer's address to another's site. Every arming overwrites its address's
 * entry, which is what keeps a recycled address from mixing two timers.
 */
#ifndef PWR_TIMER_MAP_H
#define PWR_TIMER_MAP_H

#include <linux/atomic.h>
#include <linux/hash.h>
#include <pwrtrace/records.h>

#define PWR_MAP_WAYS 8
#define PWR_MAP_BUCKET_SHIFT 6 /* from a bucket's number to its offset in bytes */
#define PWR_MAP_MAX_BUCKET_BITS 20
#define PWR_MAP_MAX_SLOTS (PWR_MAP_WAYS << PWR_MAP_MAX_BUCKET_BITS)

/* An entry: 36 bits of the address's hash, 2 of age, 2 of rank, and a site id. Zero is empty. */
#define PWR_MAP_TAG_MASK (~0ULL << (PWR_ID_BITS + 4))
#define PWR_MAP_RANK_MASK (3ULL << PWR_ID_BITS)

#define PWR_MAP_SPENT (1ULL << PWR_ID_BITS)
#define PWR_MAP_RESUMABLE (2ULL << PWR_ID_BITS) /* its next arming may inherit the site */
#define PWR_MAP_PENDING (3ULL << PWR_ID_BITS)

/*
 * The age counts the timers that have come to a crowded bucket since the entry was last used. A
 * full bucket gives up its oldest, so a timer that fires often keeps its place among any number
 * that only wait. Every use writes an age of 0, which costs it nothing.
 */
#define PWR_MAP_AGE_ONE (1ULL << (PWR_ID_BITS + 2))
#define PWR_MAP_AGE_MASK (3 * PWR_MAP_AGE_ONE)
#define PWR_MAP_CROWDED_SPARE 3 /* a bucket with no more ways to spare is crowded */
/* While a timer is armed, its last expiry may change its entry twice, and each of the three ages. */
#define PWR_MAP_MAX_CHANGES (2 + 3 * 3)

struct pwr_timer_map {
	u64 multiplier; /* of the hash */
	unsigned long offset_mask; /* of a bucket, in bytes */
	u32 nr_buckets;
	/* After the buckets, a flag for each: it has evicted a timer whose site was still needed. */
	u64 buckets[][PWR_MAP_WAYS] __aligned(1 << PWR_MAP_BUCKET_SHIFT);
};

static inline size_t pwr_map_bytes(u32 nr_buckets)
{
	return sizeof(struct pwr_timer_map) +
	       nr_buckets * (PWR_MAP_WAYS * sizeof(u64) + sizeof(bool));
}

/* For zeroed memory of that size. nr_buckets is a power of two. */
static inline void pwr_map_init(struct pwr_timer_map *map, u32 nr_buckets)
{
	/* The golden ratio spreads best in the top bits, so move those to where the mask is. */
	map->multiplier = GOLDEN_RATIO_64 / ((1U << PWR_MAP_MAX_BUCKET_BITS) / nr_buckets) | 1;
	map->offset_mask = (nr_buckets - 1UL) << PWR_MAP_BUCKET_SHIFT;
	map->nr_buckets = nr_buckets;
}

/* The result of a look-up, through which the entry is then changed. */
struct pwr_map_cursor {
	struct pwr_timer_map *map;
	u64 *bucket;
	u64 tag;
	u64 *entry; /* NULL if the timer is not in the map */
	u64 seen;
};

static __always_inline struct pwr_map_cursor pwr_map_find(struct pwr_timer_map *map,
							  const void *timer)
{
	const unsigned int turn = PWR_MAP_MAX_BUCKET_BITS + PWR_MAP_BUCKET_SHIFT;
	const u64 product = (unsigned long)timer * map->multiplier;
	/* One rotation puts the top bits where the offset is, and others where the tag is. */
	const u64 hash = product << turn | product >> (64 - turn);
	struct pwr_map_cursor cursor = {
		.map = map,
		.bucket = (u64 *)((char *)map->buckets + (hash & map->offset_mask)),
		.tag = hash & PWR_MAP_TAG_MASK,
	};

	for (unsigned int way = 0; way < PWR_MAP_WAYS; way++) {
		u64 seen = READ_ONCE(cursor.bucket[way]);

		if ((seen & PWR_MAP_TAG_MASK) == cursor.tag) {
			cursor.entry = &cursor.bucket[way];
			cursor.seen = seen;
			break;
		}
	}
	return cursor;
}

static inline bool *pwr_map_overflowed(struct pwr_timer_map *map, const u64 *bucket)
{
	bool *flags = (bool *)map->buckets[map->nr_buckets];

	return &flags[(bucket - map->buckets[0]) / PWR_MAP_WAYS];
}

/* Whether a timer that is missing may have been armed all the same, and found no room. */
static inline bool pwr_map_may_have_dropped(const struct pwr_map_cursor *cursor)
{
	return !cursor->entry && READ_ONCE(*pwr_map_overflowed(cursor->map, cursor->bucket));
}

static inline bool pwr_map_is_needed(u64 entry)
{
	return (entry & PWR_MAP_RANK_MASK) >= PWR_MAP_RESUMABLE;
}

/* Most resumable timers that have waited a while are gone, so they go before any pending one. */
static inline u64 pwr_map_staleness(u64 entry)
{
	const u64 age = entry & PWR_MAP_AGE_MASK;

	if (!pwr_map_is_needed(entry))
		return ~entry | ~PWR_MAP_RANK_MASK; /* the most, and more if empty than if spent */
	return (entry & PWR_MAP_RANK_MASK) == PWR_MAP_PENDING ? age : 2 * age + 1;
}

/* Puts value in the place of the stalest entry. False if that, or value, was a pending timer lost. */
static inline bool pwr_map_crowd_in(struct pwr_timer_map *map, u64 *bucket, u64 value)
{
	for (unsigned int tries = 0; tries < 3; tries++) {
		u64 seen[PWR_MAP_WAYS];
		unsigned int victim = 0;

		for (unsigned int way = 0; way < PWR_MAP_WAYS; way++) {
			seen[way] = READ_ONCE(bucket[way]);
			if (pwr_map_staleness(seen[way]) > pwr_map_staleness(seen[victim]))
				victim = way;
		}
		if (pwr_map_is_needed(seen[victim]))
			WRITE_ONCE(*pwr_map_overflowed(map, bucket), true);
		if (cmpxchg(&bucket[victim], seen[victim], value) != seen[victim])
			continue;
		for (unsigned int way = 0; way < PWR_MAP_WAYS; way++)
			if (way != victim && pwr_map_is_needed(seen[way]) &&
			    ~seen[way] & PWR_MAP_AGE_MASK)
				cmpxchg(&bucket[way], seen[way], seen[way] + PWR_MAP_AGE_ONE);
		return (seen[victim] & PWR_MAP_RANK_MASK) != PWR_MAP_PENDING;
	}
	WRITE_ONCE(*pwr_map_overflowed(map, bucket), true);
	return false;
}

/* An empty way is taken before a spent one, which still tells a timer's instance site. */
static inline bool pwr_map_insert(struct pwr_timer_map *map, u64 *bucket, u64 value)
{
	unsigned int spare = 0;
	u64 *vacant = NULL, was = 0;

	for (unsigned int way = 0; way < PWR_MAP_WAYS; way++) {
		const u64 seen = READ_ONCE(bucket[way]);

		if (pwr_map_is_needed(seen))
			continue;
		vacant = &bucket[way];
		was = seen;
		/* Ways fill in order, so those after an empty one are mostly empty too. */
		spare += seen ? 1 : PWR_MAP_WAYS - way;
		if (!seen)
			break;
	}
	return (spare > PWR_MAP_CROWDED_SPARE && cmpxchg(vacant, was, value) == was) ||
	       pwr_map_crowd_in(map, bucket, value);
}

/* For an arming, under the timer's base lock. False if a pending timer is left without an entry. */
static __always_inline bool pwr_map_arm(const struct pwr_map_cursor *cursor, u32 site)
{
	u64 value = cursor->tag | PWR_MAP_PENDING | site;
	u64 seen = cursor->seen;

	for (unsigned int tries = 0; cursor->entry && tries <= PWR_MAP_MAX_CHANGES; tries++) {
		if (try_cmpxchg(cursor->entry, &seen, value))
			return true;
		if ((seen & PWR_MAP_TAG_MASK) != cursor->tag)
			break;
	}
	return pwr_map_insert(cursor->map, cursor->bucket, value);
}

/*
 * For an expiry or a cancel. If an arming has come between, that one stands. If the entry has aged
 * just then, it passes for pending until its next use, which only keeps its site for longer.
 */
static __always_inline void pwr_map_settle(const struct pwr_map_cursor *cursor, u32 site, u64 rank)
{
	if (cursor->entry)
		cmpxchg(cursor->entry, cursor->seen, cursor->tag | rank | site);
}

/* For a timer that is not pending, but whose next arming may inherit site. */
static inline void pwr_map_remember(const struct pwr_map_cursor *cursor, u32 site)
{
	if (cursor->entry)
		pwr_map_settle(cursor, site, PWR_MAP_RESUMABLE);
	else
		pwr_map_insert(cursor->map, cursor->bucket, cursor->tag | PWR_MAP_RESUMABLE | site);
}

static inline void pwr_map_remove(const struct pwr_map_cursor *cursor)
{
	u64 seen = cursor->seen;

	/* This ends, because it goes on only if the entry has aged. */
	for (u64 was = seen; cursor->entry && !try_cmpxchg(cursor->entry, &seen, 0); was = seen)
		if (seen < was || (seen ^ was) & ~PWR_MAP_AGE_MASK)
			break;
}

#endif
