/* SPDX-License-Identifier: GPL-2.0 */
/* Opens files whose paths come from other programs. Each call gives a descriptor, or -1. */
#ifndef PWR_SYMBOLS_FILES_OPEN_H
#define PWR_SYMBOLS_FILES_OPEN_H

#include "symbols/files/mounts.h"

/*
 * -1 unless it is a regular file with contents: opening a device or a FIFO can act or block. It
 * waits for a remote file, so it is for local ones, and for children that may be left behind.
 */
int open_regular(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* Likewise, and it refuses a link as the last name. */
int open_regular_nofollow(const char *path);

/* Those two for a remote file, without waiting for a silent mount. They give a copy in memory. */
int open_remote(const struct remote_mount *mount, const char *path);
int open_remote_nofollow(const struct remote_mount *mount, const char *path);

/* open_regular() or open_remote(), as the path needs. */
int open_anywhere(const char *format, ...) G_GNUC_PRINTF(1, 2);
/* access(path, R_OK) succeeds, without waiting for a silent mount. */
bool is_readable(const char *path);
/* Before using a path directly: false if its mount is silent, and still is extra_ms later. */
bool mount_answers(const char *path, u32 extra_ms);

/* A file in memory with part of another's contents, and its times. */
int copy_part(int fd, u64 offset, u64 size);
/* A file in memory with these contents. */
int open_bytes(const void *bytes, size_t size);

#endif
