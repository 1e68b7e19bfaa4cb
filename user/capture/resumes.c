// SPDX-License-Identifier: GPL-2.0
#include "capture/resumes.h"

#include <errno.h>
#include <stdint.h>
#include <sys/timerfd.h>
#include <unistd.h>

/*
 * A suspend sends no uevent, but it makes the time of day jump, which cancels this timer and makes
 * it readable. It need never be armed.
 */
int resumes_open(void)
{
	int fd = timerfd_create(CLOCK_REALTIME, TFD_CLOEXEC | TFD_NONBLOCK);

	if (fd >= 0 && timerfd_settime(fd, TFD_TIMER_ABSTIME | TFD_TIMER_CANCEL_ON_SET,
				       &(struct itimerspec){ 0 }, NULL)) {
		close(fd);
		return -1;
	}
	return fd;
}

bool resumes_clear(int fd)
{
	uint64_t expiries;

	return read(fd, &expiries, sizeof(expiries)) < 0 && errno == ECANCELED;
}
