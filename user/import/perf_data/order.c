// SPDX-License-Identifier: GPL-2.0
/*
 * perf writes one CPU's buffer after another, so a file is a series of runs that are each in order
 * of time. Merging those needs a reader for each that overlaps the present, and holds no records.
 */
#include "base/progress.h"
#include "base/sysfs.h"
#include "import/perf_data/recording.h"

/* 'perf record --overwrite' writes backwards, which makes a run of each record. */
#define MAX_RUNS (1U << 22)
#define MAX_OPEN_RUNS MAX_CPUS

struct open_run {
	u64 time_ns; /* of its record */
	struct record_reader reader;
	struct perf_record record;
};

bool record_is_replayed(u32 type)
{
	return type == PERF_RECORD_SAMPLE || type == PERF_RECORD_COMM || type == PERF_RECORD_FORK ||
	       type == PERF_RECORD_LOST || type == PERF_RECORD_LOST_SAMPLES ||
	       type == PERF_RECORD_THROTTLE;
}

/* A sample without a time stays behind the one before. Any other such record is from the start. */
static u64 time_for_order(const struct perf_record *record, u64 previous_ns)
{
	const bool may_have_time = record->type != PERF_RECORD_SAMPLE &&
				   record->event->marks_all_records &&
				   record->event->sample_type & PERF_SAMPLE_TIME;

	return record->time_ns || may_have_time ? record->time_ns : previous_ns;
}

static bool fail_disorder(const struct recording *recording, u32 limit, GError **error)
{
	return fail(
		error,
		"the records of %s are out of order in more than the limit of %u places; import what 'perf script' prints of it",
		recording->name, limit);
}

bool order_add(struct recording *recording, const struct perf_record *record, u64 *previous_ns,
	       GError **error)
{
	const u64 time_ns = time_for_order(record, *previous_ns);
	GArray *runs = recording->runs;
	struct run *last = runs->len ? &g_array_index(runs, struct run, runs->len - 1) : NULL;

	if (last && last->extent.fd == record->extent.fd && time_ns >= *previous_ns)
		last->extent.end = record->extent.end;
	else
		g_array_append_vals(runs, &(struct run){ record->extent, time_ns }, 1);
	*previous_ns = time_ns;
	return runs->len <= MAX_RUNS || fail_disorder(recording, MAX_RUNS, error);
}

static bool advance(const struct recording *recording, struct open_run *run)
{
	while (reader_next(&run->reader, &run->record)) {
		if (record_is_replayed(run->record.type) &&
		    record_read_origin(recording, &run->record) &&
		    run->record.time_ns <= MAX_TIME_NS) {
			run->time_ns = time_for_order(&run->record, run->time_ns);
			return true;
		}
	}
	return false;
}

/* Records of one time keep the order of the file. */
static bool is_before(const struct open_run *a, const struct open_run *b)
{
	if (a->time_ns != b->time_ns)
		return a->time_ns < b->time_ns;
	if (a->record.extent.fd != b->record.extent.fd)
		return a->record.extent.fd < b->record.extent.fd;
	return a->record.extent.start < b->record.extent.start;
}

static void sift_down(GPtrArray *heap)
{
	void **runs = heap->pdata, *moving = runs[0];
	guint at = 0;

	for (guint child = 1; child < heap->len; at = child, child = 2 * at + 1) {
		child += child + 1 < heap->len && is_before(runs[child + 1], runs[child]);
		if (!is_before(runs[child], moving))
			break;
		runs[at] = runs[child];
	}
	runs[at] = moving;
}

static void close_run(void *data)
{
	struct open_run *run = data;

	g_free(run->reader.buffer);
	g_free(run);
}

static void open_run(const struct recording *recording, GPtrArray *heap, const struct run *found)
{
	struct open_run *run = g_new(struct open_run, 1);
	guint at = heap->len;

	run->time_ns = found->first_ns;
	reader_init(&run->reader, found->extent, recording->is_big_endian);
	progress_advance(1);
	if (!advance(recording, run)) {
		close_run(run);
		return;
	}
	g_ptr_array_add(heap, run);
	for (; at && is_before(run, heap->pdata[(at - 1) / 2]); at = (at - 1) / 2)
		heap->pdata[at] = heap->pdata[(at - 1) / 2];
	heap->pdata[at] = run;
}

static int by_start(const void *first, const void *second)
{
	const struct run *a = first, *b = second;

	return (a->first_ns > b->first_ns) - (a->first_ns < b->first_ns);
}

bool order_visit(struct recording *recording, record_visitor visit, void *context, GError **error)
{
	g_autoptr(GPtrArray) heap = g_ptr_array_new_with_free_func(close_run);
	const struct run *runs = (const void *)recording->runs->data;
	guint next = 0;

	g_array_sort(recording->runs, by_start);
	progress_step("decoding events", recording->runs->len);
	while (heap->len || next < recording->runs->len) {
		struct open_run *first = heap->len ? heap->pdata[0] : NULL;

		if (next < recording->runs->len &&
		    (!first || runs[next].first_ns < first->time_ns)) {
			if (heap->len == MAX_OPEN_RUNS)
				return fail_disorder(recording, MAX_OPEN_RUNS, error);
			open_run(recording, heap, &runs[next++]);
			continue;
		}
		visit(context, &first->record, first->time_ns);
		if (!advance(recording, first)) {
			errno = first->reader.error;
			if (errno)
				return fail_errno(error, "cannot read %s", recording->name);
			g_ptr_array_remove_index_fast(heap, 0);
		}
		if (heap->len > 1)
			sift_down(heap);
	}
	return true;
}
