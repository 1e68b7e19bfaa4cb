/* SPDX-License-Identifier: GPL-2.0 */
/* The bytes that an importer reads. */
#ifndef PWR_IMPORT_SOURCE_H
#define PWR_IMPORT_SOURCE_H

#include <stdio.h>

#include "base/settings.h"

struct unpacking;

struct import_source {
	const char *name; /* for messages */
	const char *head; /* the first 64 KiB or all of it, with a NUL after */
	size_t head_size;
	FILE *stream; /* from its first byte, already inflated; it cannot seek */
	int fd; /* the same bytes as a regular file, or -1 if they are not one */
	const struct settings *settings;
	/* These start as zero, except for a file from an archive. */
	struct unpacking *unpacking;
	u32 depth; /* how many wrappings have come off */
	u32 nr_archives; /* that it is inside */
};

#endif
