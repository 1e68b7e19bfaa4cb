/* SPDX-License-Identifier: GPL-2.0 */
/* Takes the events of all extents in order of time. Of equal times, the earlier extent's is first. */
#ifndef PWR_IMPORT_TRACE_DAT_MERGE_H
#define PWR_IMPORT_TRACE_DAT_MERGE_H

#include "import/trace_dat/stream.h"

struct dat_visitor {
	/* The stream's current event. False stops the merge. */
	bool (*event)(void *context, struct dat_stream *stream, u64 time_ns);
	/* Straight after a stream's last event, or at the start if it has none. */
	void (*end)(void *context, const struct dat_stream *stream);
	void *context;
};

/* False if the file has failed. */
bool dat_merge(struct dat_file *file, const struct dat_contents *contents,
	       struct dat_visitor visitor);

#endif
