// SPDX-License-Identifier: GPL-2.0
/*
 * User timers of every kind: culprit KIND PERIOD_US COUNT [NAME]
 *
 * The thread is called NAME (by default KIND) and arms its timer in KIND_arm(). It ends by printing
 * "NAME FUNCTION EXPIRIES" for each such function.
 */
#include <err.h>
#include <errno.h>
#include <poll.h>
#include <sched.h>
#include <semaphore.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/epoll.h>
#include <sys/prctl.h>
#include <sys/select.h>
#include <sys/signalfd.h>
#include <sys/time.h>
#include <sys/timerfd.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

/* Tests expect these functions by name, so they must not be inlined, cloned or merged. */
#define NAMED __attribute__((noipa))
#define CHECK(condition)                          \
	do {                                      \
		if (!(condition))                 \
			err(1, "%s", #condition); \
	} while (0)
#define NS_PER_SECOND 1000000000L

static const char *name;
static long period_us, count;
static struct timespec period;
static struct timeval period_timeval;

static void print_count(const char *function, long expiries)
{
	printf("%s %s %ld\n", name, function, expiries);
}

#define REPEATED_WAIT(kind, timed_out)               \
	static NAMED void kind##_arm(void)           \
	{                                            \
		long done;                           \
                                                     \
		for (done = 0; done < count; done++) \
			CHECK(timed_out);            \
		print_count(__func__, done);         \
	}

static struct timespec one_period_on(void)
{
	struct timespec time;

	clock_gettime(CLOCK_MONOTONIC, &time);
	time.tv_nsec += period.tv_nsec;
	time.tv_sec += period.tv_sec + time.tv_nsec / NS_PER_SECOND;
	time.tv_nsec %= NS_PER_SECOND;
	return time;
}

static int empty_epoll;
static sem_t never_posted;

REPEATED_WAIT(nanosleep, !nanosleep(&period, NULL))
REPEATED_WAIT(poll, !poll(NULL, 0, period_us / 1000))
REPEATED_WAIT(select, !select(0, NULL, NULL, NULL, (struct timeval[]){ period_timeval }))
REPEATED_WAIT(epoll, !epoll_wait(empty_epoll, &(struct epoll_event){ 0 }, 1, period_us / 1000))
REPEATED_WAIT(futex, sem_clockwait(&never_posted, CLOCK_MONOTONIC,
				   (struct timespec[]){ one_period_on() }) &&
			     errno == ETIMEDOUT)

/*
 * An interval timer is armed again when its expiry is read. Leaving the last one unread makes the
 * count exact, however late this thread runs.
 */
static NAMED long consume_expiries(int fd)
{
	struct signalfd_siginfo expiry;
	long done;

	for (done = 1; done < count; done++)
		CHECK(read(fd, &expiry, sizeof(expiry)) > 0);
	CHECK(poll(&(struct pollfd){ .fd = fd, .events = POLLIN }, 1, -1) == 1);
	return done;
}

static int alarm_fd(void)
{
	sigset_t signals;

	sigemptyset(&signals);
	sigaddset(&signals, SIGALRM);
	CHECK(!sigprocmask(SIG_BLOCK, &signals, NULL));
	return signalfd(-1, &signals, 0);
}

static NAMED void timerfd_arm(void)
{
	int fd = timerfd_create(CLOCK_MONOTONIC, 0);

	CHECK(!timerfd_settime(fd, 0, &(struct itimerspec){ period, period }, NULL));
	print_count(__func__, consume_expiries(fd));
}

static NAMED void posix_arm(void)
{
	int fd = alarm_fd();
	timer_t timer;

	CHECK(!timer_create(CLOCK_MONOTONIC, NULL, &timer));
	CHECK(!timer_settime(timer, 0, &(struct itimerspec){ period, period }, NULL));
	print_count(__func__, consume_expiries(fd));
}

static NAMED void itimer_arm(void)
{
	int fd = alarm_fd();

	CHECK(!setitimer(ITIMER_REAL, &(struct itimerval){ period_timeval, period_timeval }, NULL));
	print_count(__func__, consume_expiries(fd));
}

/* Sets and cancels a timer of each kind, COUNT times, without waiting. */
static NAMED void rearm_arm(void)
{
	const struct itimerspec specs[] = { { .it_value = period }, {} };
	const struct itimerval values[] = { { .it_value = period_timeval }, {} };
	int fd = timerfd_create(CLOCK_MONOTONIC, 0);
	timer_t timer;

	CHECK(!timer_create(CLOCK_MONOTONIC, NULL, &timer));
	for (long i = 0; i < 2 * count; i++) {
		CHECK(!timerfd_settime(fd, 0, &specs[i % 2], NULL));
		CHECK(!timer_settime(timer, 0, &specs[i % 2], NULL));
		CHECK(!setitimer(ITIMER_REAL, &values[i % 2], NULL));
	}
	print_count(__func__, 0);
}

/* Two call sites that reach the same libc function with the same stack pointer. */
static NAMED int left_arm(void)
{
	return !nanosleep(&period, NULL);
}

static NAMED int right_arm(void)
{
	return !nanosleep(&period, NULL);
}

static void two_sites(void)
{
	long left = 0, right = 0, i;

	for (i = 0; i < count; i++) {
		if (i % 3)
			left += left_arm();
		else
			right += right_arm();
	}
	print_count("left_arm", left);
	print_count("right_arm", right);
}

static void move_to_cpu(int cpu)
{
	cpu_set_t cpus;

	CPU_ZERO(&cpus);
	CPU_SET(cpu, &cpus);
	CHECK(!sched_setaffinity(0, sizeof(cpus), &cpus));
}

/* From CPU 0, wakes a process called "woken" on CPU 1. */
static NAMED void pipe_arm(void)
{
	int ends[2];
	char byte = 0;
	long done;

	CHECK(!pipe(ends));
	if (!fork()) {
		prctl(PR_SET_NAME, "woken");
		move_to_cpu(1);
		close(ends[1]);
		while (read(ends[0], &byte, 1) == 1)
			;
		_exit(0);
	}
	move_to_cpu(0);
	for (done = 0; done < count; done++)
		CHECK(!nanosleep(&period, NULL) && write(ends[1], &byte, 1) == 1);
	close(ends[1]);
	CHECK(wait(NULL) > 0);
	print_count(__func__, done);
}

/* Stays busy for COUNT periods, with no timer. */
static NAMED void spin(void)
{
	struct timespec start, now;

	clock_gettime(CLOCK_MONOTONIC, &start);
	do {
		for (volatile int i = 0; i < 1000000; i++)
			;
		clock_gettime(CLOCK_MONOTONIC, &now);
	} while ((now.tv_sec - start.tv_sec) * NS_PER_SECOND + now.tv_nsec - start.tv_nsec <
		 count * period_us * 1000);
}

/* COUNT processes, NAME-0 and so on, that each sleep once. */
static NAMED void forks_arm(void)
{
	char child_name[16];
	volatile long done;
	int status;

	for (done = 0; done < count; done++) {
		snprintf(child_name, sizeof(child_name), "%.8s-%d", name, (int)done % 100000);
		/* Shared memory makes thousands of them affordable under emulation. */
		if (!vfork()) {
			prctl(PR_SET_NAME, child_name);
			_exit(nanosleep(&period, NULL));
		}
		CHECK(wait(&status) > 0 && !status);
	}
	print_count(__func__, done);
}

static const struct {
	const char *name;
	void (*run)(void);
} kinds[] = {
	{ "nanosleep", nanosleep_arm }, { "poll", poll_arm },	  { "select", select_arm },
	{ "epoll", epoll_arm },		{ "futex", futex_arm },	  { "timerfd", timerfd_arm },
	{ "posix", posix_arm },		{ "itimer", itimer_arm }, { "two-sites", two_sites },
	{ "pipe", pipe_arm },		{ "spin", spin },	  { "forks", forks_arm },
	{ "rearm", rearm_arm },
};

int main(int argc, char **argv)
{
	if (argc != 4 && argc != 5)
		errx(2, "usage: culprit KIND PERIOD_US COUNT [NAME]");
	period_us = atol(argv[2]);
	count = atol(argv[3]);
	name = argv[argc == 5 ? 4 : 1];
	period_timeval = (struct timeval){ period_us / 1000000, period_us % 1000000 };
	TIMEVAL_TO_TIMESPEC(&period_timeval, &period);
	empty_epoll = epoll_create1(0);
	CHECK(!sem_init(&never_posted, 0, 0));
	CHECK(!prctl(PR_SET_NAME, name));

	for (size_t i = 0; i < sizeof(kinds) / sizeof(kinds[0]); i++) {
		if (!strcmp(kinds[i].name, argv[1])) {
			kinds[i].run();
			return 0;
		}
	}
	errx(2, "unknown kind %s", argv[1]);
}
