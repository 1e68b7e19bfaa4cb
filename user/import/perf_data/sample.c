// SPDX-License-Identifier: GPL-2.0
/* The fields of a sample, and the few of them that end other records. See perf_event_open(2). */
#include "base/sysfs.h"
#include "import/perf_data/recording.h"

#define BRANCH_HAS_INDEX (1U << 17)
#define BRANCH_HAS_COUNTERS (1U << 19)

#define BEFORE_ID (PERF_SAMPLE_IP | PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ADDR)
#define AFTER_ID (PERF_SAMPLE_STREAM_ID | PERF_SAMPLE_CPU)
#define IN_TRAILER \
	(PERF_SAMPLE_TID | PERF_SAMPLE_TIME | PERF_SAMPLE_ID | AFTER_ID | PERF_SAMPLE_IDENTIFIER)

static inline size_t bytes_for(u64 fields)
{
	size_t size = 0;

	for (; fields; fields &= fields - 1)
		size += sizeof(u64);
	return size;
}

static inline u64 take_if(struct bytes *in, u64 is_there)
{
	return is_there ? take_u64(in) : 0;
}

/* perf sees to it that all events have their id in the same place. 0 if there is none. */
static u64 id_of(const struct recorded_event *any, const struct perf_record *record)
{
	const bool is_outermost = any->sample_type & PERF_SAMPLE_IDENTIFIER;
	struct bytes in = record->body;

	if (!is_outermost && !(any->sample_type & PERF_SAMPLE_ID))
		return 0;
	if (record->type == PERF_RECORD_SAMPLE)
		take_bytes(&in, is_outermost ? 0 : bytes_for(any->sample_type & BEFORE_ID));
	else
		take_bytes(&in,
			   in.left - sizeof(u64) -
				   (is_outermost ? 0 : bytes_for(any->sample_type & AFTER_ID)));
	return take_u64(&in);
}

static void read_fields(struct perf_record *record, struct bytes *in, u64 fields)
{
	record->ip = take_if(in, fields & PERF_SAMPLE_IP);
	if (fields & PERF_SAMPLE_TID) {
		record->pid = take_u32(in);
		record->tid = take_u32(in);
	}
	record->time_ns = take_if(in, fields & PERF_SAMPLE_TIME);
	take_bytes(in,
		   bytes_for(fields & (PERF_SAMPLE_ADDR | PERF_SAMPLE_ID | PERF_SAMPLE_STREAM_ID)));
	if (fields & PERF_SAMPLE_CPU) {
		record->cpu = take_u32(in);
		take_u32(in);
	}
	record->period = fields & PERF_SAMPLE_PERIOD ? take_u64(in) : MAX(record->event->period, 1);
}

/* What perf itself writes has zeros here, or in old versions nothing, so no trailer is an error. */
static void read_trailer(struct perf_record *record)
{
	const u64 fields = record->event->sample_type & IN_TRAILER;
	struct bytes in = record->body;

	take_bytes(&in, in.left - bytes_for(fields));
	read_fields(record, &in, fields);
	if (record->time_ns > MAX_TIME_NS)
		record->time_ns = 0;
	if (record->cpu >= MAX_CPUS || !record->time_ns)
		record->cpu = NO_CPU;
}

bool record_read_origin(const struct recording *recording, struct perf_record *record)
{
	const bool is_sample = record->type == PERF_RECORD_SAMPLE;
	const struct event_id *id;

	record->time_ns = 0;
	record->cpu = NO_CPU;
	record->pid = EVENT_NO_TASK;
	record->tid = EVENT_NO_TASK;
	if (!recording->events->len)
		return false;
	record->event = recording->events->pdata[0];
	if (!is_sample && !record->event->marks_all_records)
		return true;
	id = events_find_id(recording, id_of(record->event, record));
	if (id) {
		record->event = id->event;
		record->cpu = id->cpu;
	}
	if (!is_sample) {
		read_trailer(record);
		return true;
	}
	take_if(&record->body, record->event->sample_type & PERF_SAMPLE_IDENTIFIER);
	read_fields(record, &record->body, record->event->sample_type);
	return (id || recording->events->len == 1) && !record->body.bad &&
	       record->period <= MAX_PERIOD && (record->cpu < MAX_CPUS || record->cpu == NO_CPU);
}

static size_t time_bytes(u64 format)
{
	return bytes_for(format &
			 (PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING));
}

static struct bytes take_counts(struct bytes *in, u64 format)
{
	const size_t each = sizeof(u64) + bytes_for(format & (PERF_FORMAT_ID | FORMAT_LOST));
	u64 count;

	if (!(format & PERF_FORMAT_GROUP))
		return take_bytes(in, each + time_bytes(format));
	count = take_u64(in);
	take_bytes(in, time_bytes(format));
	return take_array(in, count, each);
}

bool sample_next_count(const struct recorded_event *event, struct bytes *counts, u64 *id,
		       u64 *value)
{
	const u64 format = event->read_format;

	if (!counts->left)
		return false;
	*value = take_u64(counts);
	take_bytes(counts, format & PERF_FORMAT_GROUP ? 0 : time_bytes(format));
	*id = take_if(counts, format & PERF_FORMAT_ID);
	take_if(counts, format & FORMAT_LOST);
	return true;
}

static struct bytes take_branches(struct bytes *in, u64 type)
{
	const u64 count = take_u64(in);
	struct bytes branches;

	take_if(in, type & BRANCH_HAS_INDEX);
	branches = take_array(in, count, BRANCH_BYTES);
	take_array(in, type & BRANCH_HAS_COUNTERS ? count : 0, sizeof(u64));
	return branches;
}

/* Of the room for it, only a part may be filled. */
static struct bytes take_stack(struct bytes *in)
{
	struct bytes room = take_bytes(in, take_u64(in));

	return take_bytes(&room, take_if(in, room.left));
}

bool sample_read_parts(const struct perf_record *record, struct sample_parts *parts)
{
	const struct recorded_event *event = record->event;
	const u64 fields = event->sample_type;
	struct bytes in = record->body;

	*parts = (struct sample_parts){ 0 };
	if (fields & PERF_SAMPLE_READ)
		parts->counts = take_counts(&in, event->read_format);
	if (!(event->read_format & PERF_FORMAT_ID))
		parts->counts.left = 0;
	if (fields & PERF_SAMPLE_CALLCHAIN)
		parts->chain = take_array(&in, take_u64(&in), sizeof(u64));
	if (fields & PERF_SAMPLE_RAW)
		parts->raw = take_bytes(&in, take_u32(&in));
	if (fields & PERF_SAMPLE_BRANCH_STACK)
		parts->branches = take_branches(&in, event->branch_type);
	if (fields & PERF_SAMPLE_REGS_USER) {
		const u64 abi = take_u64(&in);

		parts->registers = take_bytes(&in, abi ? bytes_for(event->user_registers) : 0);
		if (abi != PERF_SAMPLE_REGS_ABI_64)
			parts->registers.left = 0;
	}
	if (fields & PERF_SAMPLE_STACK_USER)
		parts->stack = take_stack(&in);
	return !in.bad;
}
