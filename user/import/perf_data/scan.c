// SPDX-License-Identifier: GPL-2.0
/* The first reading of the records. */
#include <unistd.h>

#include "base/progress.h"
#include "import/perf_data/inflater.h"
#include "import/perf_data/kernel_symbols.h"
#include "import/perf_data/recording.h"

#define RECORD_KERNEL_SYMBOL 17
#define LAST_KERNEL_RECORD RECORD_DEFERRED_CHAIN
#define SOFTWARE_BPF_OUTPUT 10
#define SYMBOL_IS_GONE 0x1
#define SYMBOL_OF_BPF 1

struct scan {
	struct recording *recording;
	struct inflater *inflater; /* NULL among records that were inflated */
	GByteArray *joined;
	u64 previous_ns;
};

static void count_sample(struct recording *recording, const struct perf_record *record)
{
	struct sample_parts parts;
	u64 id, value;

	record->event->samples++;
	if (record->cpu != NO_CPU)
		recording->nr_cpus = MAX(recording->nr_cpus, record->cpu + 1);
	if (record->time_ns) {
		recording->first_ns = MIN(recording->first_ns ?: G_MAXUINT64, record->time_ns);
		recording->last_ns = MAX(recording->last_ns, record->time_ns);
	}
	if (!(record->event->sample_type & PERF_SAMPLE_READ) || !sample_read_parts(record, &parts))
		return;
	while (sample_next_count(record->event, &parts.counts, &id, &value))
		if (value && events_find_id(recording, id))
			events_find_id(recording, id)->event->samples++;
}

static bool scan_sample(struct recording *recording, const struct perf_record *record)
{
	const struct recorded_event *event = record->event;

	if (event->type == PERF_TYPE_SOFTWARE && event->config == SOFTWARE_BPF_OUTPUT)
		recording_leaves_out(recording, "the output of BPF programs, such as off-CPU time");
	else if (record->time_ns <= MAX_TIME_NS)
		count_sample(recording, record);
	else
		return false;
	return true;
}

static bool read_kernel_symbol(struct recording *recording, struct bytes in)
{
	const u64 start = take_u64(&in), size = take_u32(&in);
	const bool is_bpf = take_number(&in, sizeof(u16)) == SYMBOL_OF_BPF;
	const bool is_gone = take_number(&in, sizeof(u16)) & SYMBOL_IS_GONE;
	const char *name = take_text(&in);

	if (!in.bad && !is_gone)
		kernel_symbols_add_function(recording->kernel, start, size, name,
					    is_bpf ? "bpf" : NULL);
	return !in.bad;
}

static bool read_tracing_data(struct recording *recording, struct extent payload)
{
	g_autofree u8 *storage = NULL;

	return tracing_data_read(recording, extent_load(recording, payload, &storage));
}

static const char *name_if_unused(u32 type)
{
	switch (type) {
	case PERF_RECORD_READ:
		return "the counts of each thread";
	case PERF_RECORD_SWITCH:
	case PERF_RECORD_SWITCH_CPU_WIDE:
		return "records of context switches (the tracepoint sched:sched_switch is used)";
	case RECORD_DEFERRED_CHAIN:
		return "deferred user call chains";
	case RECORD_AUXTRACE:
		return "AUX data, such as Intel PT's, Arm SPE's or CoreSight's";
	default:
		return !type || type > RECORD_LAST_KNOWN ||
				       (type > LAST_KERNEL_RECORD && type < RECORD_ATTR) ?
			       "records of unknown types" :
			       NULL;
	}
}

/* False if it is malformed. */
static bool scan_record(struct scan *scan, struct perf_record *record)
{
	struct recording *recording = scan->recording;

	if (record->type < RECORD_ATTR && !record_read_origin(recording, record))
		return false;
	switch (record->type) {
	case PERF_RECORD_SAMPLE:
		return scan_sample(recording, record);
	case PERF_RECORD_MMAP:
	case PERF_RECORD_MMAP2:
	case PERF_RECORD_COMM:
	case PERF_RECORD_FORK:
	case PERF_RECORD_EXIT:
	case RECORD_BUILD_ID:
		return mappings_read(recording, record);
	case RECORD_KERNEL_SYMBOL:
		return read_kernel_symbol(recording, record->body);
	case RECORD_ATTR:
	case RECORD_ID_INDEX:
	case RECORD_THREAD_MAP:
	case RECORD_EVENT_UPDATE:
		return events_read_record(recording, record);
	case RECORD_TRACING_DATA:
		return read_tracing_data(recording, record->payload);
	case RECORD_FEATURE: {
		const u64 feature = take_u64(&record->body);

		feature_read(recording, feature, record->body);
		return true;
	}
	case RECORD_COMPRESSED:
	case RECORD_COMPRESSED_ALIGNED:
		return false; /* inside another */
	}
	if (record->type > RECORD_SIMPLEPERF)
		return simpleperf_read_record(recording, record, scan->joined);
	recording->has_aux_data |= record->type == RECORD_AUXTRACE;
	recording->is_of_stat |= record->type == RECORD_STAT;
	if (name_if_unused(record->type))
		recording_leaves_out(recording, name_if_unused(record->type));
	return true;
}

static bool take_record(struct scan *scan, struct perf_record *record, GError **error)
{
	struct bytes *body = &record->body;

	if (scan->inflater && record->type == RECORD_COMPRESSED)
		return inflater_add(scan->inflater, *body, error);
	if (scan->inflater && record->type == RECORD_COMPRESSED_ALIGNED)
		return inflater_add(scan->inflater, take_bytes(body, take_u64(body)), error);
	if (!scan_record(scan, record)) {
		scan->recording->malformed++;
		return true;
	}
	return !record_is_replayed(record->type) ||
	       order_add(scan->recording, record, &scan->previous_ns, error);
}

static void note_early_end(struct recording *recording, const struct record_reader *reader)
{
	if (reader->state == READER_OK || recording->is_incomplete)
		return;
	recording->is_incomplete = true;
	writer_note(
		recording->writer, "%s; the records before that are used.",
		reader->state == READER_CUT ?
			"The file is cut short in a record" :
			"A record has an impossible size, so the rest of the file cannot be read");
}

static bool scan_extent(struct recording *recording, struct extent extent,
			struct inflater *inflater, GError **error)
{
	g_autoptr(GByteArray) joined = g_byte_array_new();
	struct scan scan = { recording, inflater, joined };
	struct record_reader reader;
	struct perf_record record;
	u64 reported = extent.start;
	bool ok = true;

	progress_step("scanning", extent.end - extent.start);
	reader_init(&reader, extent, recording->is_big_endian);
	while (ok && reader_next(&reader, &record)) {
		ok = take_record(&scan, &record, error);
		if (reported < reader.unread.start)
			progress_advance(reader.unread.start - reported);
		reported = reader.unread.start;
	}
	g_free(reader.buffer);
	note_early_end(recording, &reader);
	errno = reader.error;
	return ok && (!errno || fail_errno(error, "cannot read %s", recording->name));
}

/* Compressed records continue one stream, and a record in that may lie across two of them. */
static bool scan_file(struct recording *recording, struct extent data, GError **error)
{
	struct inflater inflater = { .name = recording->name };
	const bool ok = scan_extent(recording, data, &inflater, error);
	const struct extent inflated = { inflater.spool.fd, 0, inflater.spool.size };

	if (!inflater_finish(&inflater))
		return ok;
	g_array_append_val(recording->fds, inflated.fd);
	return ok && scan_extent(recording, inflated, NULL, error);
}

/* 'perf record --threads' writes a folder, where data.0, data.1 and so on hold most records. */
static bool scan_siblings(struct recording *recording, GError **error)
{
	for (u32 number = 0;; number++) {
		const int fd = open_regular("%s.%u", recording->name, number);
		g_autofree char *path = g_strdup_printf("%s.%u", recording->name, number);

		if (fd < 0 && access(path, F_OK) != 0)
			return number ||
			       fail(error,
				    "%s is one file of a folder that 'perf record --threads' wrote, and its samples are in the others; import that folder",
				    recording->name);
		if (fd < 0 && access(path, R_OK) != 0)
			return fail_errno(error, "cannot read %s", path);
		if (fd < 0)
			continue; /* its thread had nothing to write */
		g_array_append_val(recording->fds, fd);
		if (!scan_file(recording, (struct extent){ fd, 0, lseek(fd, 0, SEEK_END) }, error))
			return false;
	}
}

bool recording_scan(struct recording *recording, struct extent data, GError **error)
{
	if (!scan_file(recording, data, error))
		return false;
	/* 'perf record --kcore' writes a folder too, but keeps its samples in the one file. */
	return !recording->is_folder || recording->first_ns || scan_siblings(recording, error);
}
