// SPDX-License-Identifier: GPL-2.0
/* The flight recorder sleeps for a minute at a time, and would hold files for as long. */
#include <poll.h>
#include <sys/epoll.h>
#include <sys/syscall.h>
#include <sys/timerfd.h>
#include <unistd.h>

#include "capture/collector.h"
#include "capture/sideband/sideband.h"

#define MAX_AWAITED 256

struct exit_alarm {
	struct capture_context *context;
	int timer_fd;
	int epoll_fd; /* of the pidfds */
	GHashTable *pidfds; /* by pid */
	bool is_set;
};

static void close_pidfd(void *fd)
{
	close(GPOINTER_TO_INT(fd));
}

struct exit_alarm *exit_alarm_new(struct capture_context *context)
{
	const struct exit_alarm alarm = {
		.context = context,
		.timer_fd = timerfd_create(CLOCK_MONOTONIC, TFD_CLOEXEC | TFD_NONBLOCK),
		.epoll_fd = epoll_create1(EPOLL_CLOEXEC),
		.pidfds = g_hash_table_new_full(NULL, NULL, NULL, close_pidfd),
	};

	if (alarm.timer_fd >= 0)
		capture_watch(context, alarm.timer_fd);
	if (alarm.epoll_fd >= 0)
		capture_watch(context, alarm.epoll_fd);
	return g_memdup2(&alarm, sizeof(alarm));
}

void exit_alarm_free(struct exit_alarm *alarm)
{
	const int fds[] = { alarm->timer_fd, alarm->epoll_fd };

	g_hash_table_unref(alarm->pidfds);
	for (size_t i = 0; i < G_N_ELEMENTS(fds); i++) {
		if (fds[i] < 0)
			continue;
		capture_unwatch(alarm->context, fds[i]);
		close(fds[i]);
	}
	g_free(alarm);
}

/* pids may be NULL. */
static void stop_awaiting_all_but(struct exit_alarm *alarm, GHashTable *pids)
{
	GHashTableIter iter;
	void *pid, *fd;

	g_hash_table_iter_init(&iter, alarm->pidfds);
	while (g_hash_table_iter_next(&iter, &pid, &fd)) {
		if (pids && g_hash_table_contains(pids, pid))
			continue;
		/* Closing is not enough while a child has a copy. */
		epoll_ctl(alarm->epoll_fd, EPOLL_CTL_DEL, GPOINTER_TO_INT(fd), NULL);
		g_hash_table_iter_remove(&iter);
	}
}

/* -1 if it has ended, even if it is still a zombie. */
static int open_running(u32 pid)
{
	struct pollfd ending = { (int)syscall(SYS_pidfd_open, pid, 0), POLLIN };

	if (ending.fd < 0 || !poll(&ending, 1, 0))
		return ending.fd;
	close(ending.fd);
	return -1;
}

bool process_runs(u32 pid)
{
	const int fd = open_running(pid);

	if (fd >= 0)
		close(fd);
	return fd >= 0;
}

static void await_one(struct exit_alarm *alarm, u32 pid)
{
	int fd;

	if (alarm->is_set || g_hash_table_size(alarm->pidfds) >= MAX_AWAITED ||
	    g_hash_table_contains(alarm->pidfds, GUINT_TO_POINTER(pid)))
		return;
	fd = open_running(pid);
	if (fd < 0)
		return;
	epoll_ctl(alarm->epoll_fd, EPOLL_CTL_ADD, fd, &(struct epoll_event){ EPOLLIN });
	g_hash_table_insert(alarm->pidfds, GUINT_TO_POINTER(pid), GINT_TO_POINTER(fd));
}

/* A pidfd that is still wanted stays open: a close starts an RCU grace period, with its wake-ups. */
void exit_alarm_await(struct exit_alarm *alarm, GHashTable *pids)
{
	GHashTableIter iter;
	void *pid;

	stop_awaiting_all_but(alarm, pids);
	g_hash_table_iter_init(&iter, pids);
	while (g_hash_table_iter_next(&iter, &pid, NULL))
		await_one(alarm, GPOINTER_TO_UINT(pid));
}

/* No exit is awaited meanwhile, so a crowd of them wakes the reader no more than one does. */
void exit_alarm_set(struct exit_alarm *alarm)
{
	const struct itimerspec when = { .it_value = { HELD_AFTER_EXIT_SECONDS } };

	stop_awaiting_all_but(alarm, NULL);
	if (!alarm->is_set)
		alarm->is_set = !timerfd_settime(alarm->timer_fd, 0, &when, NULL);
}

bool exit_alarm_rang(struct exit_alarm *alarm)
{
	struct epoll_event event;
	u64 expiries;

	if (!alarm->is_set) {
		if (epoll_wait(alarm->epoll_fd, &event, 1, 0) > 0)
			exit_alarm_set(alarm);
		return false;
	}
	alarm->is_set = read(alarm->timer_fd, &expiries, sizeof(expiries)) < 0;
	return !alarm->is_set;
}
