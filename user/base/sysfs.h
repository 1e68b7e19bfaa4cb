/* SPDX-License-Identifier: GPL-2.0 */
/* Small text files of /sys and /proc, named by a printf format. */
#ifndef PWR_BASE_SYSFS_H
#define PWR_BASE_SYSFS_H

#include "base/base.h"

/* The contents without the white space around them, to be freed; NULL if unreadable. */
char *sysfs_text(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* The contents as they are, to be freed; NULL if unreadable. */
GString *sysfs_bytes(const char *path);
/* The number in the file, or fallback. */
s64 sysfs_number(s64 fallback, const char *format, ...) G_GNUC_PRINTF(2, 3);
/* The names in a folder, in order, to be freed; none if it is unreadable. */
char **sysfs_list(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Where a name in a folder below root really is, without root, to be freed; NULL if nowhere. */
char *sysfs_resolve(const char *root, const char *folder, const char *name);

/* How many uevents the kernel has sent, or -1. */
s64 sysfs_count_uevents(const char *root);

/*
 * For a process that reads the same files at each refresh. From the first call on they stay open,
 * and missing ones are not looked for, until a later call finds that the kernel has sent a uevent.
 */
void sysfs_refresh(void);
/*
 * Whether devices, drivers or modules may have come or gone since *generation, which starts at 0
 * and is brought up to date. Without sysfs_refresh(), they always may.
 */
bool sysfs_may_have_changed(u64 *generation);

#define MAX_CPUS 8192

struct cpu_mask {
	u64 bits[MAX_CPUS / 64];
};

/* Adds a list such as "0-3,8" to mask. */
bool cpu_mask_parse(struct cpu_mask *mask, const char *list);

static inline bool cpu_mask_has(const struct cpu_mask *mask, u32 cpu)
{
	return cpu < MAX_CPUS && mask->bits[cpu / 64] >> (cpu % 64) & 1;
}

#endif
