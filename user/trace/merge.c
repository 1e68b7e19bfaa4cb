// SPDX-License-Identifier: GPL-2.0
#include "trace/merge.h"

#include "trace/decoder.h"

struct merge {
	struct decoder **heap; /* those that have an event, the earliest first */
	u32 heap_size;
	bool top_was_returned;
	const struct decoder *bad;
	struct decoder *decoders;
	u32 nr_decoders;
};

static inline bool is_before(const struct decoder *a, const struct decoder *b)
{
	return a->event.time_ns < b->event.time_ns ||
	       (a->event.time_ns == b->event.time_ns && a < b);
}

static inline void sift_down(struct merge *merge, u32 at)
{
	struct decoder **heap = merge->heap;
	struct decoder *moving = heap[at];

	for (u32 child = 2 * at + 1; child < merge->heap_size; child = 2 * at + 1) {
		if (child + 1 < merge->heap_size && is_before(heap[child + 1], heap[child]))
			child++;
		if (!is_before(heap[child], moving))
			break;
		heap[at] = heap[child];
		at = child;
	}
	heap[at] = moving;
}

struct merge *merge_new(const struct result *result)
{
	size_t most = (size_t)result->header.nr_cpus * (PWR_LANE_NMI + 1);
	struct merge *merge = g_new0(struct merge, 1);

	merge->decoders = g_new(struct decoder, most);
	merge->heap = g_new(struct decoder *, most);
	for (u32 cpu = 0; cpu < result->header.nr_cpus; cpu++) {
		for (u32 lane = PWR_LANE_MAIN; lane <= PWR_LANE_NMI; lane++) {
			struct decoder *decoder = &merge->decoders[merge->nr_decoders++];

			decoder_init(decoder, result, cpu, lane);
			if (decoder_next(decoder))
				merge->heap[merge->heap_size++] = decoder;
			else if (decoder->bad)
				merge->bad = decoder;
		}
	}
	if (merge->bad)
		merge->heap_size = 0;
	for (u32 at = merge->heap_size / 2; at-- > 0;)
		sift_down(merge, at);
	return merge;
}

void merge_free(struct merge *merge)
{
	for (u32 i = 0; i < merge->nr_decoders; i++)
		decoder_clear(&merge->decoders[i]);
	g_free(merge->decoders);
	g_free(merge->heap);
	g_free(merge);
}

static void drop_top(struct merge *merge)
{
	if (merge->heap[0]->bad) {
		merge->bad = merge->heap[0];
		merge->heap_size = 0;
	} else {
		merge->heap[0] = merge->heap[--merge->heap_size];
	}
}

const struct event *merge_next(struct merge *merge)
{
	if (G_LIKELY(merge->top_was_returned)) {
		if (G_UNLIKELY(!decoder_next(merge->heap[0])))
			drop_top(merge);
		sift_down(merge, 0);
	}
	merge->top_was_returned = merge->heap_size;
	return merge->heap_size ? &merge->heap[0]->event : NULL;
}

bool merge_ok(const struct merge *merge, GError **error)
{
	return !merge->bad ||
	       fail(error, "%s has a malformed record of CPU %u; record or import it again",
		    merge->bad->result->path, merge->bad->event.cpu);
}

u64 merge_records(const struct merge *merge)
{
	u64 records = 0;

	for (u32 i = 0; i < merge->nr_decoders; i++)
		records += merge->decoders[i].records;
	return records;
}
