// SPDX-License-Identifier: GPL-2.0
/* Sleeps once. It skips libc's start-up, which under emulation costs more than the exec. */
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

void nap(void)
{
	static const struct timespec length = { .tv_nsec = 100000 };

	syscall(SYS_exit_group, syscall(SYS_nanosleep, &length, NULL));
}
