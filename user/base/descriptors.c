// SPDX-License-Identifier: GPL-2.0
#include <sys/resource.h>

#include "base/base.h"

#define USUAL_LIMIT 1024

static struct rlimit inherited;
static u64 set_aside;

/* A capture holds several descriptors for each CPU. Nothing here uses select(). */
void fd_raise_limit(void)
{
	if (getrlimit(RLIMIT_NOFILE, &inherited) == 0)
		setrlimit(RLIMIT_NOFILE,
			  &(struct rlimit){ inherited.rlim_max, inherited.rlim_max });
}

void fd_restore_limit(void)
{
	if (inherited.rlim_max)
		setrlimit(RLIMIT_NOFILE, &inherited);
}

static u64 nr_left(void)
{
	struct rlimit limit = { USUAL_LIMIT, USUAL_LIMIT };

	getrlimit(RLIMIT_NOFILE, &limit);
	return limit.rlim_max - MIN(set_aside, limit.rlim_max);
}

bool fd_set_aside(u64 count, u64 leaving)
{
	if (nr_left() < count + leaving)
		return false;
	set_aside += count;
	return true;
}

void fd_give_back(u64 count)
{
	set_aside -= count;
}

u32 fd_share(u32 of_usual)
{
	return MAX(of_usual * MIN(nr_left(), USUAL_LIMIT) / USUAL_LIMIT, 1);
}

u64 fd_nr_spare(void)
{
	const u64 left = nr_left();

	return left - MIN(left, USUAL_LIMIT);
}
