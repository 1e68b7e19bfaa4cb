/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Files that are stored uncompressed in a zip archive. Android maps an app's libraries straight
 * from its APK, and spells their paths base.apk!/lib/arm64-v8a/libapp.so.
 */
#ifndef PWR_SYMBOLS_FILES_ARCHIVE_H
#define PWR_SYMBOLS_FILES_ARCHIVE_H

#include "base/base.h"

#define MEMBER_SEPARATOR "!/"

struct member {
	char name[160];
	u32 offset; /* of its contents, in the archive */
	u32 size;
};

bool is_archive(int fd);
/* The member that has the byte at that offset of the archive. */
bool archive_member_at(int fd, u64 offset, struct member *member);

/* These take fd, which may be -1, and give a copy of the member in memory, or -1. */
int archive_open_at(int fd, u64 offset);
int archive_open_named(int fd, const char *name);

#endif
