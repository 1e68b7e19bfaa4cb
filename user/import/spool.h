/* SPDX-License-Identifier: GPL-2.0 */
/* A file with no name in TMPDIR, for importers that seek in what arrives as a stream. */
#ifndef PWR_IMPORT_SPOOL_H
#define PWR_IMPORT_SPOOL_H

#include "import/source.h"

struct spool {
	const char *name; /* of the source, for messages */
	int fd; /* the caller closes it */
	u64 size;
};

bool spool_open(struct spool *spool, const char *name, GError **error);
bool spool_append(struct spool *spool, void *bytes, size_t size, GError **error);
/* Says that errno came from this file, and returns false. */
bool spool_fail(const struct spool *spool, GError **error);
/* A descriptor of a regular file with the source's bytes, to be closed; or -1. */
int spool_source(const struct import_source *source, GError **error);

#endif
