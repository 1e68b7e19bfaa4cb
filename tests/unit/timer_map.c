// SPDX-License-Identifier: GPL-2.0
/* The module's map from timers to sites, with its timers all in one bucket. */
#include <criterion/criterion.h>

#include "kmod/timers/timer_map.h"

#define THREADS 4
#define TIMERS 64
#define BUCKETS 512

static struct pwr_timer_map *map;
static const void *timers[TIMERS];

static void find_colliding_timers(void)
{
	const char *address = (const char *)0xffff888000000000;
	const u64 *bucket;

	map = g_aligned_alloc0(1, pwr_map_bytes(BUCKETS), __alignof__(*map));
	pwr_map_init(map, BUCKETS);
	bucket = pwr_map_find(map, address).bucket;
	for (u32 found = 0; found < TIMERS; address += 64)
		if (pwr_map_find(map, address).bucket == bucket)
			timers[found++] = address;
}

TestSuite(timer_map, .init = find_colliding_timers);

static bool arm(u32 timer, u32 site)
{
	struct pwr_map_cursor cursor = pwr_map_find(map, timers[timer]);

	return pwr_map_arm(&cursor, site);
}

/* 0 if it is not in the map. */
static u32 site_of(u32 timer)
{
	return pwr_map_find(map, timers[timer]).seen & PWR_ID_MASK;
}

static void settle(u32 timer, u64 rank)
{
	struct pwr_map_cursor cursor = pwr_map_find(map, timers[timer]);

	pwr_map_settle(&cursor, cursor.seen & PWR_ID_MASK, rank);
}

Test(timer_map, a_recycled_address_has_its_latest_site)
{
	struct pwr_map_cursor cursor;

	cr_expect(arm(0, 1) && arm(0, 2));
	cr_expect_eq(site_of(0), 2);
	cursor = pwr_map_find(map, timers[0]);
	pwr_map_remove(&cursor);
	cr_expect_eq(site_of(0), 0);
}

Test(timer_map, an_arming_during_an_expiry_stands)
{
	struct pwr_map_cursor expiring;

	arm(0, 1);
	expiring = pwr_map_find(map, timers[0]);
	arm(0, 2);
	pwr_map_settle(&expiring, 1, PWR_MAP_SPENT);
	pwr_map_remove(&expiring);
	cr_expect_eq(site_of(0), 2);
}

static void fill_bucket(void)
{
	for (u32 timer = 0; timer < PWR_MAP_WAYS; timer++)
		cr_assert(arm(timer, timer + 1));
}

Test(timer_map, a_full_bucket_gives_up_spent_timers_then_stale_resumable_ones_then_the_oldest)
{
	fill_bucket();
	settle(2, PWR_MAP_RESUMABLE);
	settle(5, PWR_MAP_SPENT);
	settle(6, PWR_MAP_SPENT);
	cr_expect(arm(20, 20) && arm(21, 21));
	cr_expect(site_of(2) == 3 && !site_of(5) && !site_of(6));
	cr_expect(arm(22, 22));
	cr_expect(!site_of(2) && site_of(0) == 1);
	cr_expect_not(arm(23, 23));
	cr_expect(!site_of(0) && site_of(23) == 23 && site_of(22) == 22 && site_of(7) == 8);
}

Test(timer_map, a_busy_timer_keeps_its_place_in_a_flood_of_pending_ones)
{
	const u32 busy = TIMERS - 1;

	fill_bucket();
	for (u32 timer = PWR_MAP_WAYS; timer + 3 <= busy; timer += 3) {
		arm(busy, 99);
		arm(timer, 1);
		arm(timer + 1, 1);
		cr_assert_eq(site_of(busy), 99);
		settle(busy, PWR_MAP_RESUMABLE);
		arm(timer + 2, 1);
		cr_assert_eq(site_of(busy), 99);
	}
}

Test(timer_map, a_timer_is_removed_even_if_it_has_aged_since_the_look_up)
{
	struct pwr_map_cursor cursor;

	fill_bucket();
	cursor = pwr_map_find(map, timers[7]);
	arm(20, 20);
	cr_assert_neq(*cursor.entry, cursor.seen);
	pwr_map_remove(&cursor);
	cr_expect_eq(site_of(7), 0);
}

Test(timer_map, maps_of_all_sizes_hold_a_quarter_of_their_slots_with_little_loss)
{
	static const size_t strides[] = { 256, 20480 }; /* of timerfds, and of kernel stacks */

	for (u32 buckets = BUCKETS; buckets <= 1 << 17; buckets *= 2) {
		for (size_t kind = 0; kind < G_N_ELEMENTS(strides); kind++) {
			const size_t stride = strides[kind];
			struct pwr_timer_map *sized = g_aligned_alloc0(1, pwr_map_bytes(buckets),
								       __alignof__(*sized));
			const char *address = (const char *)0xffff888000000000;
			u32 lost = 0;

			pwr_map_init(sized, buckets);
			for (u32 i = 0; i < buckets * PWR_MAP_WAYS / 4; i++, address += stride) {
				struct pwr_map_cursor cursor = pwr_map_find(sized, address);

				lost += !pwr_map_arm(&cursor, 1);
			}
			cr_expect_leq(lost, buckets / 500,
				      "%u lost in %u buckets at a stride of %zu", lost, buckets,
				      stride);
			g_aligned_free(sized);
		}
	}
}

/* Returns how often a timer had a site that its last arming did not give it. */
static void *arm_and_expire(void *first)
{
	size_t wrong = 0;

	for (u32 site = GPOINTER_TO_UINT(first) + THREADS; site < 1000000; site += THREADS) {
		u32 timer = site % TIMERS;
		u32 found;

		arm(timer, site);
		found = site_of(timer);
		wrong += found && found != site;
		settle(timer, site & 8 ? PWR_MAP_SPENT : PWR_MAP_RESUMABLE);
	}
	return GSIZE_TO_POINTER(wrong);
}

Test(timer_map, racing_threads_never_mix_two_timers)
{
	GThread *threads[THREADS];

	for (u32 i = 0; i < THREADS; i++)
		threads[i] = g_thread_new("cpu", arm_and_expire, GUINT_TO_POINTER(i));
	for (u32 i = 0; i < THREADS; i++)
		cr_expect_eq(GPOINTER_TO_SIZE(g_thread_join(threads[i])), 0);
}

Test(timer_map, a_missing_timer_is_put_down_to_a_full_map_only_after_an_overflow)
{
	struct pwr_map_cursor cursor = pwr_map_find(map, timers[PWR_MAP_WAYS + 1]);

	for (u32 timer = 0; timer < PWR_MAP_WAYS; timer++)
		arm(timer, 1);
	settle(0, PWR_MAP_SPENT);
	cr_expect(arm(PWR_MAP_WAYS, 1));
	cr_expect_not(pwr_map_may_have_dropped(&cursor));
	settle(1, PWR_MAP_RESUMABLE);
	arm(0, 1);
	cr_expect(pwr_map_may_have_dropped(&cursor));
}
