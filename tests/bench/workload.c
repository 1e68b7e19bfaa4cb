// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: workload NAME CYCLES
 *
 * Runs in an x86 guest. Just before the first cycle and just after the last it pauses the guest,
 * through QEMU's pvpanic port, so that the host can read the instruction count. With no arguments
 * it only pauses once.
 */
#include <err.h>
#include <fcntl.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#define PVPANIC_PORT 0x505

struct workload {
	const char *name;
	void (*prepare)(void);
	void (*cycle)(void); /* NULL if the kernel goes round by itself, each millisecond */
};

static const struct timespec period = { .tv_nsec = 100000 };
static int timer_fd, ping[2], pong[2];

static void prepare_sleep(void)
{
	/* One nanosecond, since zero would restore the default. */
	if (prctl(PR_SET_TIMERSLACK, 1))
		err(1, "timer slack");
}

static void cycle_sleep(void)
{
	if (nanosleep(&period, NULL))
		err(1, "nanosleep");
}

static void prepare_timerfd(void)
{
	const struct itimerspec setting = { .it_interval = period, .it_value = period };

	timer_fd = timerfd_create(CLOCK_MONOTONIC, 0);
	if (timer_fd < 0 || timerfd_settime(timer_fd, 0, &setting, NULL))
		err(1, "timerfd");
}

static void cycle_timerfd(void)
{
	uint64_t expiries;

	if (read(timer_fd, &expiries, sizeof(expiries)) < 0)
		err(1, "timerfd");
}

static void prepare_churn(void)
{
	timer_fd = timerfd_create(CLOCK_MONOTONIC, 0);
}

static void cycle_churn(void)
{
	const struct itimerspec armed = { .it_value.tv_sec = 10 }, cancelled = {};

	if (timerfd_settime(timer_fd, 0, &armed, NULL) ||
	    timerfd_settime(timer_fd, 0, &cancelled, NULL))
		err(1, "timerfd");
}

static void tell_culprit(const char *command)
{
	int fd = open("/proc/culprit", O_WRONLY);

	if (write(fd, command, strlen(command)) < 0 || close(fd))
		err(1, "/proc/culprit");
}

static void stop_kernel_timer(void)
{
	tell_culprit("stop");
}

static void prepare_kernel_timer(void)
{
	tell_culprit("periodic 1000 0");
	atexit(stop_kernel_timer);
}

static void prepare_pipe(void)
{
	pid_t child;
	char byte;

	if (pipe(ping) || pipe(pong))
		err(1, "pipe");
	child = fork();
	if (child < 0)
		err(1, "fork");
	if (child)
		return;
	close(ping[1]);
	while (read(ping[0], &byte, 1) == 1 && write(pong[1], &byte, 1) == 1)
		;
	_exit(0);
}

static void cycle_pipe(void)
{
	char byte = 0;

	if (write(ping[1], &byte, 1) != 1 || read(pong[0], &byte, 1) != 1)
		err(1, "pipe");
}

static const struct workload workloads[] = {
	{ "sleep", prepare_sleep, cycle_sleep },  { "timerfd", prepare_timerfd, cycle_timerfd },
	{ "ktimer", prepare_kernel_timer, NULL }, { "churn", prepare_churn, cycle_churn },
	{ "pipe", prepare_pipe, cycle_pipe },
};

/* Not outb(): a task with an I/O bitmap pays for it at every switch. */
static void pause_guest(int ports)
{
	if (pwrite(ports, "\1", 1, PVPANIC_PORT) != 1)
		err(1, "/dev/port");
}

static void run(const struct workload *workload, long cycles)
{
	if (!workload->cycle)
		usleep(cycles * 1000);
	while (workload->cycle && cycles-- > 0)
		workload->cycle();
}

int main(int argc, char **argv)
{
	int ports = open("/dev/port", O_WRONLY);

	if (argc == 1) {
		pause_guest(ports);
		return 0;
	}
	for (size_t i = 0; argc == 3 && i < sizeof(workloads) / sizeof(*workloads); i++) {
		long cycles = atol(argv[2]);

		if (strcmp(argv[1], workloads[i].name) != 0)
			continue;
		workloads[i].prepare();
		pause_guest(ports);
		run(&workloads[i], cycles);
		pause_guest(ports);
		return 0;
	}
	errx(2, "no such workload");
}
