// SPDX-License-Identifier: GPL-2.0
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

#include "base/base.h"

#define USUAL_LIMIT 1024

static struct rlimit inherited;

void fd_raise_limit(void)
{
	if (getrlimit(RLIMIT_NOFILE, &inherited) == 0 && inherited.rlim_cur < USUAL_LIMIT)
		setrlimit(RLIMIT_NOFILE, &(struct rlimit){ MIN(inherited.rlim_max, USUAL_LIMIT),
							   inherited.rlim_max });
}

void fd_restore_limit(void)
{
	if (inherited.rlim_max)
		setrlimit(RLIMIT_NOFILE, &inherited);
}

u32 fd_share(u32 of_usual)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_cur >= USUAL_LIMIT)
		return of_usual;
	return MAX(of_usual * limit.rlim_cur / USUAL_LIMIT, 1);
}

u64 fd_nr_spare(void)
{
	struct rlimit limit;

	if (getrlimit(RLIMIT_NOFILE, &limit) || limit.rlim_max < USUAL_LIMIT)
		return 0;
	return limit.rlim_max - USUAL_LIMIT;
}

/* The soft limit is put back, since the user's command inherits it. */
int fd_move_to_spare(int fd)
{
	struct rlimit usual;
	int spare;

	if (getrlimit(RLIMIT_NOFILE, &usual))
		return fd;
	setrlimit(RLIMIT_NOFILE, &(struct rlimit){ usual.rlim_max, usual.rlim_max });
	spare = fcntl(fd, F_DUPFD_CLOEXEC, USUAL_LIMIT);
	setrlimit(RLIMIT_NOFILE, &usual);
	if (spare < 0)
		return fd;
	close(fd);
	return spare;
}
