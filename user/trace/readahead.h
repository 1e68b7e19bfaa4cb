/* SPDX-License-Identifier: GPL-2.0 */
/* Inflates each lane's next chunk on a second CPU, while the events of this one are analysed. */
#ifndef PWR_TRACE_READAHEAD_H
#define PWR_TRACE_READAHEAD_H

#include "trace/result.h"

struct readahead;

/* One lane's chunks, in order. Zeroed at first; then only this module touches it. */
struct chunk_stream {
	GByteArray *current;
	GByteArray *ahead; /* NULL while the lane does not read ahead */
	const struct chunk_ref *wanted;
	enum {
		AHEAD_NOTHING,
		AHEAD_QUEUED,
		AHEAD_LOADING,
		AHEAD_LOADED,
	} state;
	GList link;
};

/* It has no thread if the result is small, or if there is no second CPU. */
struct readahead *readahead_new(const struct result *result);
/* After this the streams may be cleared. */
void readahead_stop(struct readahead *reader);
void readahead_free(struct readahead *reader);

/*
 * The payload of a lane's chunk, valid until the next call; NULL if it is damaged. That next call
 * must ask for the following chunk.
 */
const GByteArray *readahead_load(struct readahead *reader, struct chunk_stream *stream,
				 const GArray *chunks, guint index);
void chunk_stream_clear(struct chunk_stream *stream);

#endif
