// SPDX-License-Identifier: GPL-2.0
/*
 * churn FIRST COUNT: so many short-lived processes, one after another, that each sleep.
 *
 * Every third runs /bin/nap, and the others take their numbers as their names. vfork() makes
 * 100,000 of them affordable under emulation.
 */
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Some sleep often enough for the flight recorder to keep their stacks after they have gone. */
#define RESTLESS_ONE_IN 50
#define RESTLESS_SLEEPS 12

static __attribute__((noipa)) int live(const char *name, int sleeps)
{
	int failed = prctl(PR_SET_NAME, name);

	while (sleeps-- && !failed)
		failed = nanosleep(&(struct timespec){ .tv_nsec = 100000 }, NULL);
	return failed;
}

static __attribute__((noipa)) void spawn(long number)
{
	char name[16];
	int status;

	snprintf(name, sizeof(name), "p%ld", number);
	if (!vfork()) {
		if (number % 3 == 0)
			_exit(execv("/bin/nap", (char *[]){ name, NULL }));
		_exit(live(name, number % RESTLESS_ONE_IN ? 1 : RESTLESS_SLEEPS));
	}
	if (wait(&status) < 0 || status)
		errx(1, "process %s failed", name);
}

int main(int argc, char **argv)
{
	if (argc != 3)
		errx(2, "usage: churn FIRST COUNT");
	for (long i = 0; i < atol(argv[2]); i++)
		spawn(atol(argv[1]) + i);
	return 0;
}
