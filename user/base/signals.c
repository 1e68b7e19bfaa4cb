// SPDX-License-Identifier: GPL-2.0
#include "base/signals.h"

#include <poll.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/signalfd.h>
#include <time.h>
#include <unistd.h>

#include "base/progress.h"

#define STUCK_SECONDS 10
#define STUCK_STATUS 2
#define ECHO_US (2 * (s64)G_USEC_PER_SEC)

static struct {
	sigset_t ending;
	int ending_fd; /* the guard's */
	atomic_llong echoes_end_us; /* shortly after signals_next() has given one of them */
	clockid_t main_clock;
	bool ignores_keyboard;
	struct sigaction pipe_action; /* as inherited */
} taken;

static bool is_ignored(int number)
{
	struct sigaction action;

	return sigaction(number, NULL, &action) == 0 && action.sa_handler == SIG_IGN;
}

static void do_nothing(int number)
{
}

/* Unlike SIG_IGN, a handler does not outlast exec. */
void signal_survive(int number)
{
	if (!is_ignored(number))
		sigaction(number,
			  &(struct sigaction){ .sa_handler = do_nothing, .sa_flags = SA_RESTART },
			  NULL);
}

static bool main_thread_runs_within_a_second(void)
{
	struct timespec before, after;

	clock_gettime(taken.main_clock, &before);
	sleep(1);
	clock_gettime(taken.main_clock, &after);
	return before.tv_sec != after.tv_sec || before.tv_nsec != after.tv_nsec;
}

/* timeout(1) sends its signal twice, and the second does not mean that the user has given up. */
static void drop_echoes(void)
{
	struct signalfd_siginfo signal;

	while (g_get_monotonic_time() < taken.echoes_end_us &&
	       read(taken.ending_fd, &signal, sizeof(signal)) > 0)
		;
}

/*
 * A blocked signal does not end a write to a dead mount or a stopped terminal, but the end of the
 * process does. It removes no file, since that could wait too.
 */
static void *end_if_stuck(void *unused)
{
	struct pollfd signals = { .fd = taken.ending_fd, .events = POLLIN };

	for (int seconds = 0; seconds < STUCK_SECONDS;) {
		if (poll(&signals, 1, 0) <= 0) {
			seconds = 0;
			poll(&signals, 1, -1);
		}
		seconds = main_thread_runs_within_a_second() ? 0 : seconds + 1;
		drop_echoes();
	}
	progress_print_last(
		"pwrread: a file system or the terminal does not answer, so the signal ends the reader unfinished\n");
	_exit(STUCK_STATUS);
}

int signals_take(const int *extra, GError **error)
{
	sigset_t signals;
	pthread_t guard;
	int fd;

	/* A blocked signal is queued even if it is ignored, which would undo nohup. */
	sigemptyset(&taken.ending);
	if (!is_ignored(SIGHUP))
		sigaddset(&taken.ending, SIGHUP);
	if (!is_ignored(SIGTERM))
		sigaddset(&taken.ending, SIGTERM);
	/* A script's background jobs ignore SIGINT unasked, and scripts end captures with it. */
	sigaddset(&taken.ending, SIGINT);
	taken.ignores_keyboard = is_ignored(SIGINT);

	signals = taken.ending;
	for (; *extra; extra++)
		sigaddset(&signals, *extra);
	sigprocmask(SIG_BLOCK, &signals, NULL);
	fd = signalfd(-1, &signals, SFD_CLOEXEC | SFD_NONBLOCK);
	if (fd < 0) {
		fail_errno(error, "cannot watch for signals");
		return -1;
	}
	sigaction(SIGPIPE, NULL, &taken.pipe_action);
	signal_survive(SIGPIPE);
	progress_set_patience(false);
	taken.ending_fd = signalfd(-1, &taken.ending, SFD_CLOEXEC | SFD_NONBLOCK);
	if (taken.ending_fd >= 0 && pthread_getcpuclockid(pthread_self(), &taken.main_clock) == 0)
		thread_start(&guard, end_if_stuck);
	return fd;
}

int signals_next(int fd)
{
	struct signalfd_siginfo signal;

	while (read(fd, &signal, sizeof(signal)) == sizeof(signal)) {
		const int number = (int)signal.ssi_signo;

		if (number == SIGINT && signal.ssi_code == SI_KERNEL && taken.ignores_keyboard)
			continue;
		if (sigismember(&taken.ending, number))
			taken.echoes_end_us = g_get_monotonic_time() + ECHO_US;
		return number;
	}
	return 0;
}

void signals_release(int fd)
{
	while (signals_next(fd))
		;
	close(fd);
	progress_set_patience(true);
	sigaction(SIGPIPE, &taken.pipe_action, NULL);
	sigprocmask(SIG_UNBLOCK, &taken.ending, NULL);
}
