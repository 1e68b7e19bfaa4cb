// SPDX-License-Identifier: GPL-2.0
/*
 * Items come in runs that are already in order, so they are only ever merged. Those of a full
 * buffer become one long run in a temporary file, and in the end the file's runs are merged too.
 */
#include "import/perfetto/sorter.h"

#include <errno.h>
#include <unistd.h>

#include "import/spool.h"

#define BUFFER_BYTES (4U << 20)
#define FILE_BLOCK_BYTES (64U << 10)

struct run {
	const u8 *at;
	const u8 *end;
	u8 *block; /* this and the rest are only for a run in the file */
	u64 offset;
	u64 end_offset;
};

/* A run, by its next item. Runs are in the order in which they came, which decides a tie. */
struct heap_entry {
	u64 time_ns;
	struct run *run;
};

struct merger {
	struct run *runs;
	struct heap_entry *heap;
	u32 nr_left;
	bool has_given; /* the item at the top of the heap */
	u8 *blocks;
	size_t block_bytes;
};

struct sorter {
	u8 *buffer;
	size_t used;
	size_t capacity;
	u64 last_ns;
	GArray *starts; /* of u32: where each run starts in the buffer */
	struct spool file; /* its descriptor is -1 until it is needed */
	GArray *file_ends; /* of u64: where each run ends in the file */
	GError *error;
	struct merger merger;
	bool is_giving;
};

struct sorter *sorter_new(void)
{
	struct sorter *sorter = g_new0(struct sorter, 1);

	sorter->starts = g_array_new(FALSE, FALSE, sizeof(u32));
	sorter->file_ends = g_array_new(FALSE, FALSE, sizeof(u64));
	sorter->file.fd = -1;
	return sorter;
}

static void merger_reset(struct merger *merger, u32 nr_runs)
{
	g_free(merger->runs);
	g_free(merger->heap);
	g_free(merger->blocks);
	*merger = (struct merger){ g_new0(struct run, nr_runs), g_new0(struct heap_entry, nr_runs),
				   nr_runs };
}

void sorter_free(struct sorter *sorter)
{
	merger_reset(&sorter->merger, 0);
	if (sorter->file.fd >= 0)
		close(sorter->file.fd);
	g_clear_error(&sorter->error);
	g_array_unref(sorter->starts);
	g_array_unref(sorter->file_ends);
	g_free(sorter->buffer);
	g_free(sorter);
}

static const struct item_head *item_of(const struct run *run)
{
	return (const void *)run->at;
}

static bool precedes(const struct heap_entry *a, const struct heap_entry *b)
{
	return a->time_ns < b->time_ns || (a->time_ns == b->time_ns && a->run < b->run);
}

static void sift_down(struct merger *merger, u32 place)
{
	struct heap_entry *heap = merger->heap;
	const struct heap_entry entry = heap[place];

	for (u32 child; (child = 2 * place + 1) < merger->nr_left; place = child) {
		child += child + 1 < merger->nr_left && precedes(&heap[child + 1], &heap[child]);
		if (!precedes(&heap[child], &entry))
			break;
		heap[place] = heap[child];
	}
	heap[place] = entry;
}

/* Sees to it that the run's next item is whole in memory. */
static void refill(struct sorter *sorter, struct run *run)
{
	const size_t left = run->end - run->at;
	size_t size;
	ssize_t got;

	if (run->offset == run->end_offset || left >= MAX_ITEM_BYTES)
		return;
	size = MIN(sorter->merger.block_bytes - left, run->end_offset - run->offset);
	memmove(run->block, run->at, left);
	got = pread(sorter->file.fd, run->block + left, size, (off_t)run->offset);
	if (got != (ssize_t)size && !sorter->error) {
		errno = got < 0 ? errno : EIO;
		spool_fail(&sorter->file, &sorter->error);
	}
	run->offset += size;
	run->at = run->block;
	run->end = run->block + left + size;
}

static void start_merging(struct merger *merger)
{
	for (u32 i = 0; i < merger->nr_left; i++)
		merger->heap[i] = (struct heap_entry){ item_of(&merger->runs[i])->time_ns,
						       &merger->runs[i] };
	for (u32 i = merger->nr_left / 2; i-- > 0;)
		sift_down(merger, i);
}

static const struct item_head *merge_next_item(struct sorter *sorter)
{
	struct merger *merger = &sorter->merger;

	if (merger->has_given && !sorter->error) {
		struct run *run = merger->heap[0].run;

		run->at += item_of(run)->size;
		refill(sorter, run);
		if (run->at < run->end)
			merger->heap[0].time_ns = item_of(run)->time_ns;
		else
			merger->heap[0] = merger->heap[--merger->nr_left];
		sift_down(merger, 0);
	}
	merger->has_given = merger->nr_left && !sorter->error;
	return merger->has_given ? item_of(merger->heap[0].run) : NULL;
}

static void merge_buffer(struct sorter *sorter)
{
	const u32 *starts = (const void *)sorter->starts->data, count = sorter->starts->len;

	merger_reset(&sorter->merger, count);
	for (u32 i = 0; i < count; i++) {
		sorter->merger.runs[i].at = sorter->buffer + starts[i];
		sorter->merger.runs[i].end = sorter->buffer +
					     (i + 1 < count ? starts[i + 1] : sorter->used);
	}
	start_merging(&sorter->merger);
}

static void merge_file(struct sorter *sorter)
{
	const u64 *ends = (const void *)sorter->file_ends->data;
	const u32 count = sorter->file_ends->len;
	struct merger *merger = &sorter->merger;

	merger_reset(merger, count);
	merger->block_bytes = CLAMP(BUFFER_BYTES / count, 2 * MAX_ITEM_BYTES, FILE_BLOCK_BYTES);
	merger->block_bytes -= merger->block_bytes % sizeof(u64);
	merger->blocks = g_malloc0_n(count, merger->block_bytes);
	for (u32 i = 0; i < count; i++) {
		u8 *block = merger->blocks + i * merger->block_bytes;

		merger->runs[i] = (struct run){ block, block, block, i ? ends[i - 1] : 0, ends[i] };
		refill(sorter, &merger->runs[i]);
	}
	start_merging(merger);
}

static void append_to_file(struct sorter *sorter, void *data, size_t size)
{
	if (sorter->file.fd < 0 && !sorter->error)
		spool_open(&sorter->file, "the sorted events", &sorter->error);
	if (!sorter->error)
		spool_append(&sorter->file, data, size, &sorter->error);
}

static void spill(struct sorter *sorter)
{
	g_autofree u8 *block = g_malloc(FILE_BLOCK_BYTES);
	const struct item_head *item;
	size_t used = 0;

	merge_buffer(sorter);
	while ((item = merge_next_item(sorter))) {
		if (used + item->size > FILE_BLOCK_BYTES) {
			append_to_file(sorter, block, used);
			used = 0;
		}
		memcpy(block + used, item, item->size);
		used += item->size;
	}
	append_to_file(sorter, block, used);
	g_array_append_val(sorter->file_ends, sorter->file.size);
	g_array_set_size(sorter->starts, 0);
	sorter->used = 0;
}

void *sorter_add(struct sorter *sorter, u64 time_ns, u32 cpu, size_t size)
{
	struct item_head *item;

	size += -size % sizeof(u64);
	if (sorter->used + size > BUFFER_BYTES)
		spill(sorter);
	if (sorter->used + size > sorter->capacity) {
		sorter->capacity = MAX(2 * sorter->capacity, FILE_BLOCK_BYTES);
		sorter->buffer = g_realloc(sorter->buffer, sorter->capacity);
	}
	if (!sorter->used || time_ns < sorter->last_ns)
		g_array_append_vals(sorter->starts, &(u32){ sorter->used }, 1);
	sorter->last_ns = time_ns;
	item = (void *)(sorter->buffer + sorter->used);
	*item = (struct item_head){ time_ns, size, cpu };
	sorter->used += size;
	return item;
}

const void *sorter_next(struct sorter *sorter)
{
	if (!sorter->is_giving && sorter->file_ends->len) {
		spill(sorter);
		g_clear_pointer(&sorter->buffer, g_free);
		if (!sorter->error)
			merge_file(sorter);
	} else if (!sorter->is_giving) {
		merge_buffer(sorter);
	}
	sorter->is_giving = true;
	return merge_next_item(sorter);
}

bool sorter_ok(const struct sorter *sorter, GError **error)
{
	if (sorter->error)
		g_propagate_error(error, g_error_copy(sorter->error));
	return !sorter->error;
}
