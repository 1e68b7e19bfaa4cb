/* SPDX-License-Identifier: GPL-2.0 */
/* Inflates the records of 'perf record -z' into a temporary file. */
#ifndef PWR_IMPORT_PERF_DATA_INFLATER_H
#define PWR_IMPORT_PERF_DATA_INFLATER_H

#include "tracepoints/bytes.h"
#include "import/spool.h"

/* It starts with only its name set. */
struct inflater {
	const char *name; /* for messages */
	void *stream; /* NULL until the first record */
	struct spool spool;
	u64 compressed_bytes;
};

bool inflater_add(struct inflater *inflater, struct bytes compressed, GError **error);
/* Returns whether it has opened its spool, which the caller then closes. */
bool inflater_finish(struct inflater *inflater);

#endif
