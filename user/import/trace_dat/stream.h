/* SPDX-License-Identifier: GPL-2.0 */
/* The events of one extent, which are in the pages of the kernel's ring buffer. */
#ifndef PWR_IMPORT_TRACE_DAT_STREAM_H
#define PWR_IMPORT_TRACE_DAT_STREAM_H

#include "import/trace_dat/contents.h"

/* An entry starts with a word that holds its type and the time since the one before. */
#define RING_TYPE_BITS 5
#define RING_DELTA_BITS 27
/* A type up to this, other than 0, is the number of words in an event. */
#define RING_MAX_SHORT_TYPE 28

typedef struct dat_stream {
	/* The current event, whose data is valid until the next. */
	const u8 *data;
	u32 size;
	u64 stamp;
	bool follows_loss; /* the caller clears this and the next */
	u32 lost; /* 0 if their number is not known */

	const u8 *at; /* what is left of the page's entries */
	const u8 *end;
	bool is_big_endian;
	u8 long_bytes;

	struct dat_file *file;
	struct dat_extent extent;
	u64 offset; /* of the first byte that is not loaded yet */
	u64 chunks_left;
	u8 *pages; /* those that are loaded */
	u32 capacity;
	u32 loaded;
	u32 next_page;
	u32 pages_at_once; /* if it is not compressed */

	u64 damaged_pages;
	bool is_cut; /* the file ends before the extent does */
} dat_stream_t;

/* It has no current event yet. batch_bytes is about how much to read at once. */
void dat_stream_init(struct dat_stream *stream, struct dat_file *file,
		     const struct dat_contents *contents, struct dat_extent extent,
		     u32 batch_bytes);
void dat_stream_clear(struct dat_stream *stream);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dat_stream_t, dat_stream_clear)

/* These two are false at the end: of the extent, and of the page. A failure is the file's. */
bool dat_stream_next_page(struct dat_stream *stream);
bool dat_stream_next_in_page(struct dat_stream *stream);

static inline void ring_split_word(u32 word, bool is_big_endian, u32 *type, u32 *delta)
{
	*type = is_big_endian ? word >> RING_DELTA_BITS : word % (1U << RING_TYPE_BITS);
	*delta = is_big_endian ? word % (1U << RING_DELTA_BITS) : word >> RING_TYPE_BITS;
}

/* Nearly every entry is a short event, which is taken here without a call. */
static inline bool dat_stream_next(struct dat_stream *stream)
{
	if (G_LIKELY(stream->end - stream->at >
		     (ssize_t)((RING_MAX_SHORT_TYPE + 1) * sizeof(u32)))) {
		u32 type, delta;

		ring_split_word(load_number(stream->at, sizeof(u32), stream->is_big_endian),
				stream->is_big_endian, &type, &delta);
		if (G_LIKELY(type && type <= RING_MAX_SHORT_TYPE)) {
			stream->stamp += delta;
			stream->data = stream->at + sizeof(u32);
			stream->size = type * sizeof(u32);
			stream->at = stream->data + stream->size;
			return true;
		}
	}
	while (!dat_stream_next_in_page(stream))
		if (!dat_stream_next_page(stream))
			return false;
	return true;
}

#endif
