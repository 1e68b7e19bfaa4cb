// SPDX-License-Identifier: GPL-2.0
/* Times the module's ring code on this machine's own CPU, while a second thread reads it. */
#include <err.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#include <linux/types.h>

typedef __u8 u8;
typedef __s32 s32;
typedef __u32 u32;
typedef __u64 u64;

#define READ_ONCE(x) __atomic_load_n(&(x), __ATOMIC_RELAXED)
#define WRITE_ONCE(x, value) __atomic_store_n(&(x), value, __ATOMIC_RELAXED)
#define smp_load_acquire(p) __atomic_load_n(p, __ATOMIC_ACQUIRE) /* [TAIL] */
#define smp_store_release(p, value) __atomic_store_n(p, value, __ATOMIC_RELEASE) /* [HEAD] */
#define smp_wmb() __atomic_thread_fence(__ATOMIC_RELEASE) /* [CLAIM] */

#include "kmod/ring.c" /* NOLINT(bugprone-suspicious-include) */

#define RECORDS 100000000
/* Large enough to outlast the reader's naps: the writer is far faster than any real CPU's events. */
#define LANE_BYTES (64U << 20)

static _Alignas(4096) u64 words[LANE_BYTES / sizeof(u64)];
static _Alignas(64) struct pwr_lane_status status;
static _Alignas(64) u64 tail;
static bool finished;

static u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

/* Touches every cache line, so that the writer has to take each back, as it does from a drain. */
static void *drain(void *unused)
{
	const struct timespec nap = { .tv_nsec = 200000 };

	while (!READ_ONCE(finished)) {
		u64 head = smp_load_acquire(&status.head); /* [HEAD] */

		for (u64 at = tail; at < head; at += 64)
			(void)READ_ONCE(words[at % LANE_BYTES / sizeof(u64)]);
		smp_store_release(&tail, head); /* [TAIL] */
		nanosleep(&nap, NULL);
	}
	return NULL;
}

static void measure(struct pwr_lane *lane, const char *name, bool read_clock)
{
	const struct pwr_block_state state = {};
	u64 start = clock_ns(CLOCK_THREAD_CPUTIME_ID), lost = status.lost;

	for (u32 i = 0; i < RECORDS; i++) {
		u64 now = read_clock ? clock_ns(CLOCK_MONOTONIC) : lane->time_ns + 1;

		if (pwr_lane_fits(lane, now, 1) || pwr_lane_make_room(lane, now, 1, &state))
			pwr_lane_commit(lane, now, PWR_REC_WAKING, i, 1);
	}
	printf("%-24s %9.2f %9llu\n", name,
	       (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start) / RECORDS, status.lost - lost);
}

int main(void)
{
	struct pwr_lane lane;
	pthread_t reader;

	/* The module's pages are all there from the start. */
	for (size_t i = 0; i < LANE_BYTES / sizeof(u64); i++)
		WRITE_ONCE(words[i], 0);
	pwr_lane_init(&lane, &status, words, LANE_BYTES, PWR_BLOCK_BYTES, &tail);
	if (pthread_create(&reader, NULL, drain, NULL))
		errx(1, "cannot start the reader");

	printf("%-24s %9s %9s\n", "one-word records", "ns/record", "lost");
	measure(&lane, "ring alone", false);
	measure(&lane, "ring and a time stamp", true);
	WRITE_ONCE(finished, true);
	pthread_join(reader, NULL);
	if (status.lost)
		errx(1,
		     "the reader fell behind, so the figures are void; try on a quieter machine");
	return 0;
}
