// SPDX-License-Identifier: GPL-2.0
/*
 * Times the module's ring code on this machine's own CPU: while a second thread reads it, and with
 * two writers. Given a number, it only writes that many records, for counting instructions.
 */
#include <err.h>
#include <pthread.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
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
#define WRITERS 2
/* Large enough to outlast the reader's naps: the writer is far faster than any real CPU's events. */
#define LANE_BYTES (64U << 20)

struct writer {
	_Alignas(4096) u64 words[LANE_BYTES / sizeof(u64)];
	_Alignas(64) struct pwr_lane_status status;
	_Alignas(64) u64 tail;
	_Alignas(64) struct pwr_lane lane;
	pthread_t thread;
};

static struct writer writers[WRITERS];
static bool finished;

static u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * 1000000000ULL + now.tv_nsec;
}

static void prepare(struct writer *writer, bool overwrite)
{
	/* The module's pages are all there from the start. */
	memset(writer, 0, sizeof(*writer));
	pwr_lane_init(&writer->lane, &writer->status, writer->words, LANE_BYTES, PWR_BLOCK_BYTES,
		      overwrite ? NULL : &writer->tail);
}

static void start(pthread_t *thread, void *(*function)(void *), struct writer *writer)
{
	if (pthread_create(thread, NULL, function, writer))
		errx(1, "cannot start a thread");
}

/* Touches every cache line, so that the writer has to take each back, as it does from a drain. */
static void *drain(void *context)
{
	const struct timespec nap = { .tv_nsec = 200000 };
	struct writer *writer = context;

	while (!READ_ONCE(finished)) {
		u64 head = smp_load_acquire(&writer->status.head); /* [HEAD] */

		for (u64 at = writer->tail; at < head; at += 64)
			(void)READ_ONCE(writer->words[at % LANE_BYTES / sizeof(u64)]);
		smp_store_release(&writer->tail, head); /* [TAIL] */
		nanosleep(&nap, NULL);
	}
	return NULL;
}

static __attribute__((noipa)) void write_records(struct pwr_lane *lane, u32 count, bool read_clock)
{
	const struct pwr_block_state state = {};

	for (u32 i = 0; i < count; i++) {
		u64 now = read_clock ? clock_ns(CLOCK_MONOTONIC) : lane->time_ns + 1;

		if (pwr_lane_fits(lane, now, 1) || pwr_lane_make_room(lane, now, 1, &state))
			pwr_lane_commit(lane, now, PWR_REC_WAKING, i, 1);
	}
}

static void measure_drained(const char *name, bool read_clock)
{
	u64 start_ns = clock_ns(CLOCK_THREAD_CPUTIME_ID);

	write_records(&writers->lane, RECORDS, read_clock);
	printf("%-32s %6.2f ns a record\n", name,
	       (double)(clock_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) / RECORDS);
	if (writers->status.lost)
		errx(1, "the reader fell behind, so that is void; try on a quieter machine");
}

static void *overwrite(void *context)
{
	write_records(&((struct writer *)context)->lane, 5 * RECORDS, false);
	return NULL;
}

/* Records a second by the wall clock, from all the writers together. */
static double throughput(int count)
{
	u64 start_ns;

	for (int i = 0; i < count; i++)
		prepare(&writers[i], true);
	start_ns = clock_ns(CLOCK_MONOTONIC);
	for (int i = 0; i < count; i++)
		start(&writers[i].thread, overwrite, &writers[i]);
	for (int i = 0; i < count; i++)
		pthread_join(writers[i].thread, NULL);
	return 5e9 * RECORDS * count / (double)(clock_ns(CLOCK_MONOTONIC) - start_ns);
}

int main(int argc, char **argv)
{
	double alone, together;
	pthread_t reader;

	prepare(writers, argc > 1);
	if (argc > 1) {
		write_records(&writers->lane, atoi(argv[1]), false);
		return 0;
	}

	start(&reader, drain, writers);
	measure_drained("ring alone", false);
	measure_drained("ring and a time stamp", true);
	WRITE_ONCE(finished, true);
	pthread_join(reader, NULL);

	alone = throughput(1);
	together = throughput(WRITERS);
	printf("%-32s %6.0f million records a second\n", "one writer", alone / 1e6);
	printf("%-32s %6.0f million records a second, %.2f times as many\n",
	       "two writers, each on its ring", together / 1e6, together / alone);
	return 0;
}
