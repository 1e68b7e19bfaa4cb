// SPDX-License-Identifier: GPL-2.0
/*
 * Does a fixed amount of work, and prints how many nanoseconds that took.
 *
 * spin: two calls below main.
 * spin deep: in a thread that serves eight kinds of request in no order. Each has its own chain of
 * 12 to 26 calls, through frames with buffers that hold whatever earlier calls left there.
 */
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define ROUNDS 200000000L
#define REQUESTS 1000
#define KINDS 8
#define MIN_DEPTH 12
#define NAMED __attribute__((noipa))

typedef void (*level_fn)(unsigned int depth, unsigned int kind);

static NAMED long spin(long rounds)
{
	for (long i = 0; i < rounds; i++)
		__asm__ volatile("");
	return 0;
}

static NAMED long middle(long rounds)
{
	return spin(rounds) + 1;
}

static level_fn level_for(unsigned int depth, unsigned int kind);

static NAMED void bottom(unsigned int depth, unsigned int kind)
{
	(void)depth;
	(void)kind;
	middle(ROUNDS / REQUESTS);
}

#define LEVEL(name, bytes)                                            \
	static NAMED void name(unsigned int depth, unsigned int kind) \
	{                                                             \
		char buffer[bytes];                                   \
                                                                      \
		level_for(depth, kind)(depth - 1, kind);              \
		__asm__ volatile("" : : "r"(buffer) : "memory");      \
	}

LEVEL(tiny, 8)
LEVEL(small, 32)
LEVEL(medium, 64)
LEVEL(large, 256)

static level_fn level_for(unsigned int depth, unsigned int kind)
{
	static const level_fn levels[] = { tiny, small, tiny, medium, small, large, tiny };

	return depth ? levels[(depth + kind) % (sizeof(levels) / sizeof(*levels))] : bottom;
}

static void *serve(void *unused)
{
	unsigned int seed = 1;

	for (int i = 0; i < REQUESTS; i++) {
		const unsigned int kind = rand_r(&seed) % KINDS;

		tiny(MIN_DEPTH - 1 + 2 * kind, kind);
	}
	return unused;
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

int main(int argc, char **argv)
{
	long start = now_ns();
	pthread_t server;

	(void)argv;
	if (argc < 2)
		middle(ROUNDS);
	else if (pthread_create(&server, NULL, serve, NULL) || pthread_join(server, NULL))
		return 1;
	printf("%ld\n", now_ns() - start);
	return 0;
}
