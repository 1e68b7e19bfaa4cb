// SPDX-License-Identifier: GPL-2.0
/*
 * split MS: spends 60, 30 and 10% of that time in three functions, and prints what its clock says.
 * split MS read: spends it in the kernel, reading /dev/zero.
 */
#include "split.h"

#include <dlfcn.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

typedef unsigned long (*work_fn)(unsigned long value);

static int zero_fd;

static double now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return (double)now.tv_sec * 1e3 + (double)now.tv_nsec / 1e6;
}

static KEEP_APART unsigned long sixty(unsigned long value)
{
	value ^= 0x5555;
	for (int i = 0; i < BURST; i++) /* hot */
		value = value * 31 + (value >> 3); /* hot */
	return value ^ 0x3333;
}

static KEEP_APART unsigned long ten(unsigned long value)
{
	for (int i = 0; i < BURST; i++)
		value = stir(value);
	return value;
}

static KEEP_APART unsigned long read_zeros(unsigned long value)
{
	static char buffer[1 << 16];

	return value + read(zero_fd, buffer, sizeof(buffer));
}

static KEEP_APART double repeat(work_fn work, double ms)
{
	const double start = now_ms();

	for (unsigned long value = 1; now_ms() < start + ms;)
		value = work(value);
	return now_ms() - start;
}

static KEEP_APART double first_phase(double ms)
{
	return repeat(sixty, ms);
}

static KEEP_APART double second_phase(work_fn work, double ms)
{
	/* A frame whose size only the frame pointer gives. */
	char label[(int)ms % 7 + 200];

	snprintf(label, sizeof(label), "%f", ms);
	return repeat(work, strtod(label, NULL));
}

int main(int argc, char **argv)
{
	void *library = dlopen("/bin/libsplit.so", RTLD_NOW);
	const double ms = argc > 1 ? strtod(argv[1], NULL) : 0;
	double spent[3], all;

	zero_fd = open("/dev/zero", O_RDONLY);
	if (!library || ms <= 0 || zero_fd < 0)
		return 2;
	if (argc > 2)
		return repeat(read_zeros, ms) < ms;
	spent[0] = first_phase(0.6 * ms);
	spent[1] = second_phase((work_fn)dlsym(library, "thirty"), 0.3 * ms);
	spent[2] = repeat(ten, 0.1 * ms);
	all = (spent[0] + spent[1] + spent[2]) / 100;
	printf("sixty %.2f\nthirty %.2f\nten %.2f\n", spent[0] / all, spent[1] / all,
	       spent[2] / all);
	return 0;
}
