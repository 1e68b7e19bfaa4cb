// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/merge.h"

/* A batch stays in the cache, and the batches of many CPUs together stay small. */
#define MAX_BATCH_BYTES (64U << 10)
#define ALL_BATCHES_BYTES (8U << 20)

struct waiting {
	u64 time_ns;
	struct dat_stream *stream;
};

static inline bool is_before(struct waiting a, struct waiting b)
{
	return a.time_ns < b.time_ns || (a.time_ns == b.time_ns && a.stream < b.stream);
}

static inline void sift_down(struct waiting *heap, u32 size, u32 at, struct waiting moving)
{
	for (u32 child; (child = 2 * at + 1) < size; at = child) {
		child += child + 1 < size && is_before(heap[child + 1], heap[child]);
		if (is_before(moving, heap[child]))
			break;
		heap[at] = heap[child];
	}
	heap[at] = moving;
}

static inline struct waiting waiting_of(const struct dat_clock *clock, struct dat_stream *stream)
{
	return (struct waiting){ dat_clock_ns(clock, stream->extent.instance, stream->extent.cpu,
					      stream->stamp),
				 stream };
}

static void drain(struct waiting *heap, u32 size, const struct dat_clock *clock,
		  struct dat_visitor visitor)
{
	for (u32 at = size / 2; at-- > 0;)
		sift_down(heap, size, at, heap[at]);
	while (size && visitor.event(visitor.context, heap->stream, heap->time_ns)) {
		struct dat_stream *stream = heap->stream;

		if (G_LIKELY(dat_stream_next(stream))) {
			sift_down(heap, size, 0, waiting_of(clock, stream));
			continue;
		}
		if (stream->file->error)
			return;
		visitor.end(visitor.context, stream);
		size--;
		sift_down(heap, size, 0, heap[size]);
	}
}

bool dat_merge(struct dat_file *file, const struct dat_contents *contents,
	       struct dat_visitor visitor)
{
	const u32 count = contents->extents->len;
	g_autofree struct dat_stream *streams = g_new(struct dat_stream, count);
	g_autofree struct waiting *heap = g_new(struct waiting, count);
	u32 size = 0;

	for (u32 i = 0; i < count; i++) {
		dat_stream_init(&streams[i], file, contents,
				g_array_index(contents->extents, struct dat_extent, i),
				MIN(ALL_BATCHES_BYTES / count, MAX_BATCH_BYTES));
		if (!file->error && dat_stream_next(&streams[i]))
			heap[size++] = waiting_of(&contents->clock, &streams[i]);
		else
			visitor.end(visitor.context, &streams[i]);
	}
	if (!file->error)
		drain(heap, size, &contents->clock, visitor);
	for (u32 i = 0; i < count; i++)
		dat_stream_clear(&streams[i]);
	return !file->error;
}
