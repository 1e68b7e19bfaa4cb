// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: app pause|frames
 * pause: works for 0.6 s, then stays paused for 0.3 s while a worker spins, then works again.
 * frames: draws 100 frames, of which 7 wait for 40 ms.
 */
#include <err.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <string.h>
#include <time.h>
#include <unistd.h>

#define OWN_FUNCTION __attribute__((noinline, no_icf))
#define mark(...) (dprintf(marker_fd, __VA_ARGS__) < 0 ? err(1, "trace_marker") : (void)0)

static int marker_fd;

static long now_ms(void)
{
	struct timespec now;

	clock_gettime(CLOCK_MONOTONIC, &now);
	return now.tv_sec * 1000 + now.tv_nsec / 1000000;
}

static inline __attribute__((always_inline)) void spin(long ms)
{
	for (long end = now_ms() + ms; now_ms() < end;)
		for (volatile int i = 0; i < 100000; i++)
			;
}

static OWN_FUNCTION void foreground_work(void)
{
	spin(300);
}

static OWN_FUNCTION void *background_work(void *unused)
{
	pthread_setname_np(pthread_self(), "worker");
	spin(300);
	return unused;
}

static void run_pause(void)
{
	pthread_t worker;

	foreground_work();
	mark("B|%d|activityPause", getpid());
	mark("E|%d", getpid());
	if (pthread_create(&worker, NULL, background_work, NULL) || pthread_join(worker, NULL))
		errx(1, "no worker");
	mark("B|%d|activityResume", getpid());
	mark("E");
	foreground_work();
}

static void run_frames(void)
{
	for (int frame = 1; frame <= 100; frame++) {
		mark("B|%d|Choreographer#doFrame %d", getpid(), frame);
		usleep(frame % 14 ? 100 : 40000);
		mark("E|%d", getpid());
		usleep(2000);
	}
}

int main(int argc, char **argv)
{
	marker_fd = open("/sys/kernel/tracing/trace_marker", O_WRONLY);
	if (marker_fd < 0 || argc != 2)
		errx(2, "usage: app pause|frames, with tracefs mounted");
	if (!strcmp(argv[1], "pause"))
		run_pause();
	else
		run_frames();
	return 0;
}
