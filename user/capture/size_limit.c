// SPDX-License-Identifier: GPL-2.0
#include "capture/size_limit.h"

#include <sys/statvfs.h>

#include "base/text.h"

#define RESERVE_PERCENT 5
/* The last drain and the names take their room however small the disk is. */
#define MIN_RESERVE_BYTES (1ULL << 20)
#define MAX_RESERVE_BYTES (1ULL << 30)
#define SHORTEST_PAUSE_NS (100 * NSEC_PER_MSEC)

/* Some file systems, such as ramfs, have no size. */
static bool read_disk(int fd, u64 *total_bytes, u64 *free_bytes)
{
	struct statvfs disk;

	if (fstatvfs(fd, &disk) != 0 || !disk.f_blocks)
		return false;
	*total_bytes = (u64)disk.f_blocks * disk.f_frsize;
	*free_bytes = (u64)disk.f_bavail * disk.f_frsize;
	return true;
}

struct size_limit size_limit_begin(int fd, u64 max_bytes)
{
	struct size_limit limit = { .fd = fd, .max_bytes = max_bytes };
	u64 total_bytes, free_bytes;

	if (read_disk(fd, &total_bytes, &free_bytes)) {
		limit.reserve_bytes = CLAMP(total_bytes / 100 * RESERVE_PERCENT, MIN_RESERVE_BYTES,
					    MAX_RESERVE_BYTES);
		/* A disk that is nearly full already still has room for a short capture. */
		limit.reserve_bytes = MIN(limit.reserve_bytes, free_bytes / 2);
	}
	return limit;
}

char *size_limit_reached(struct size_limit *limit, u64 bytes)
{
	/* Finishing writes a second file, which is seldom larger, before the first is removed. */
	const u64 kept_bytes = limit->reserve_bytes + bytes;
	g_autofree char *size = NULL;
	u64 total_bytes, free_bytes;

	limit->bytes = bytes;
	limit->room_bytes = G_MAXUINT64;
	if (limit->max_bytes) {
		if (bytes >= limit->max_bytes) {
			size = text_size(limit->max_bytes);
			return g_strdup_printf("the file reached --max-size (%s)", size);
		}
		limit->room_bytes = limit->max_bytes - bytes;
	}
	if (!read_disk(limit->fd, &total_bytes, &free_bytes))
		return NULL;
	if (free_bytes <= kept_bytes) {
		size = text_size(free_bytes);
		return g_strdup_printf("the disk was nearly full (%s free)", size);
	}
	limit->room_bytes = MIN(limit->room_bytes, (free_bytes - kept_bytes) / 2);
	return NULL;
}

u64 size_limit_pause_ns(const struct size_limit *limit, u64 elapsed_ns)
{
	const double left_ns = (double)elapsed_ns * (double)limit->room_bytes /
			       (double)MAX(limit->bytes, 1);

	return (u64)CLAMP(left_ns, (double)SHORTEST_PAUSE_NS, (double)G_MAXINT64);
}
