// SPDX-License-Identifier: GPL-2.0
/* Does a fixed amount of work, a few calls deep, and prints how many nanoseconds that took. */
#include <stdio.h>
#include <time.h>

#define ROUNDS 200000000L
#define NAMED __attribute__((noipa))

static NAMED long spin(void)
{
	for (long i = 0; i < ROUNDS; i++)
		__asm__ volatile("");
	return 0;
}

static NAMED long middle(void)
{
	return spin() + 1;
}

static long now_ns(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000000000L + now.tv_nsec;
}

int main(void)
{
	long start = now_ns();

	middle();
	printf("%ld\n", now_ns() - start);
	return 0;
}
