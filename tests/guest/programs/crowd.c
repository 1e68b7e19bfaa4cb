// SPDX-License-Identifier: GPL-2.0
/*
 * crowd threads COUNT POLLS: threads t-0 and so on each sleep three times, and then stay in a
 *	fourth sleep. A last one, "late", then sleeps POLLS times at the same call, and prints its tid.
 * crowd timerfds COUNT: sets so many timerfds, all to expire once at one later time.
 * crowd server SLEEPERS WAKERS TIMERFDS POSIX-TIMERS: threads that sleep once, threads that wake
 *	every 20 s, and timers that stay pending. Makes the file "ready" when all are there, and stays.
 *	At SIGUSR1 it starts "late", for 2,000 sleeps, and then makes the file "polled". At SIGUSR2
 *	it does so with "ticker", which reads an interval timerfd, after others that set one and wait.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define STACK_BYTES (128 << 10) /* the least that arm64 allows */
#define TIMERFDS_PER_SECOND 10000
#define WAKER_PERIOD_S 20
#define SERVER_POLLS 2000
#define SLOW_TICKERS 100 /* one call may have several sites, and these use up each */

static sem_t settled;
static long polls;

static __attribute__((noipa)) void crowd_nap(long times, struct timespec period)
{
	while (times--)
		if (nanosleep(&period, NULL))
			err(1, "nanosleep");
}

/* number is negative for the last thread. */
static void *live(void *number)
{
	const int is_late = (long)number < 0;
	char name[32] = "late";

	if (!is_late)
		snprintf(name, sizeof(name), "t-%ld", (long)number);
	prctl(PR_SET_NAME, name);
	crowd_nap(is_late ? polls : 3, (struct timespec){ .tv_nsec = is_late ? 1000000 : 20000 });
	if (is_late)
		printf("%d\n", gettid());
	sem_post(&settled);
	crowd_nap(!is_late, (struct timespec){ .tv_sec = 3600 });
	return NULL;
}

/* number is negative for a thread that wakes. */
static void *serve(void *number)
{
	const int wakes = (long)number < 0;
	char name[32];

	snprintf(name, sizeof(name), "%c-%ld", wakes ? 'w' : 's', labs((long)number));
	prctl(PR_SET_NAME, name);
	sem_post(&settled);
	crowd_nap(1000000, (struct timespec){ .tv_sec = wakes ? WAKER_PERIOD_S : 36000 });
	return NULL;
}

/* Only a thread with a negative number has a short period. */
static __attribute__((noipa)) void *tick(void *number)
{
	/* Or the compiler would give each kind of thread a call of its own. */
	volatile int is_fast = (long)number < 0;
	const int fd = timerfd_create(CLOCK_MONOTONIC, 0);
	const struct timespec period = { is_fast ? 0 : 36000, 1000000 };
	unsigned long long ticks;

	prctl(PR_SET_NAME, is_fast ? "ticker" : "idler");
	if (timerfd_settime(fd, 0, &(struct itimerspec){ period, period }, NULL))
		err(1, "timerfd");
	if (!is_fast)
		sem_post(&settled);
	for (long i = 0; i < polls; i++)
		if (read(fd, &ticks, sizeof(ticks)) < 0)
			err(1, "read");
	close(fd);
	sem_post(&settled);
	return NULL;
}

static void run_thread(void *(*body)(void *), long number)
{
	pthread_attr_t attributes;
	pthread_t thread;

	pthread_attr_init(&attributes);
	pthread_attr_setstacksize(&attributes, STACK_BYTES);
	pthread_attr_setguardsize(&attributes, 0);
	if (pthread_create(&thread, &attributes, body, (void *)number))
		errx(1, "cannot start thread %ld", number);
	sem_wait(&settled);
}

static __attribute__((noipa)) void timerfds_arm(long count)
{
	struct itimerspec when = {};

	clock_gettime(CLOCK_MONOTONIC, &when.it_value);
	when.it_value.tv_sec += 1 + count / TIMERFDS_PER_SECOND;
	for (long i = 0; i < count; i++)
		if (timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), TFD_TIMER_ABSTIME, &when,
				    NULL))
			err(1, "timerfd %ld", i);
	when.it_value.tv_sec++;
	clock_nanosleep(CLOCK_MONOTONIC, TIMER_ABSTIME, &when.it_value, NULL);
}

static __attribute__((noipa)) void park_timers(long timerfds, long posix_timers)
{
	const struct itimerspec when = { .it_value.tv_sec = 36000 };
	struct sigevent event = { .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGALRM };
	timer_t timer;

	for (long i = 0; i < timerfds; i++)
		if (timerfd_settime(timerfd_create(CLOCK_MONOTONIC, 0), 0, &when, NULL))
			err(1, "timerfd %ld", i);
	for (long i = 0; i < posix_timers; i++)
		if (timer_create(CLOCK_MONOTONIC, &event, &timer) ||
		    timer_settime(timer, 0, &when, NULL))
			err(1, "POSIX timer %ld", i);
}

static void announce(const char *path)
{
	if (close(creat(path, 0600)))
		err(1, "%s", path);
}

static void run_server(char **counts)
{
	sigset_t start;
	int signal;

	sigemptyset(&start);
	sigaddset(&start, SIGUSR1);
	sigaddset(&start, SIGUSR2);
	pthread_sigmask(SIG_BLOCK, &start, NULL);
	for (long i = 1; i <= atol(counts[0]); i++)
		run_thread(serve, i);
	for (long i = 1; i <= atol(counts[1]); i++)
		run_thread(serve, -i);
	park_timers(atol(counts[2]), atol(counts[3]));
	announce("ready");
	polls = SERVER_POLLS;
	while (!sigwait(&start, &signal)) {
		for (long i = 0; signal == SIGUSR2 && i < SLOW_TICKERS; i++)
			run_thread(tick, i);
		run_thread(signal == SIGUSR2 ? tick : live, -1);
		announce("polled");
	}
}

int main(int argc, char **argv)
{
	if (argc == 3 && !strcmp(argv[1], "timerfds")) {
		timerfds_arm(atol(argv[2]));
		return 0;
	}
	sem_init(&settled, 0, 0);
	if (argc == 6 && !strcmp(argv[1], "server"))
		run_server(argv + 2);
	if (argc != 4 || strcmp(argv[1], "threads") != 0)
		errx(2,
		     "usage: crowd threads COUNT POLLS | timerfds COUNT | server COUNT COUNT COUNT COUNT");
	polls = atol(argv[3]);
	for (long i = 0; i < atol(argv[2]); i++)
		run_thread(live, i);
	run_thread(live, -1);
	return 0;
}
