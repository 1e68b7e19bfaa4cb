// SPDX-License-Identifier: GPL-2.0
/* Cuts a range of a file into records. */
#include <unistd.h>

#include "import/perf_data/recording.h"

/* The replay has a reader open for each CPU. */
#define BUFFER_BYTES (32U << 10)
#define HEADER_BYTES sizeof(struct perf_event_header)

void reader_init(struct record_reader *reader, struct extent extent, bool is_big_endian)
{
	*reader = (struct record_reader){ extent, { (const u8 *)"", 0, is_big_endian } };
}

static bool read_fully(int fd, u8 *out, size_t size, u64 offset)
{
	errno = 0;
	while (size) {
		const ssize_t got = TEMP_FAILURE_RETRY(pread(fd, out, size, (off_t)offset));

		if (got <= 0)
			return false;
		out += got;
		offset += got;
		size -= got;
	}
	return true;
}

struct bytes extent_load(const struct recording *recording, struct extent extent, u8 **storage)
{
	const u64 size = extent.end - extent.start;

	if (extent.end >= extent.start && size <= MAX_SECTION_MIB << 20 &&
	    extent.end <= (u64)lseek(extent.fd, 0, SEEK_END)) {
		*storage = g_malloc(size + 1);
		if (read_fully(extent.fd, *storage, size, extent.start))
			return (struct bytes){ *storage, size, recording->is_big_endian };
	}
	return (struct bytes){ (const u8 *)"", 0, recording->is_big_endian, true };
}

static bool refill(struct record_reader *reader, size_t wanted)
{
	struct bytes *buffered = &reader->buffered;
	const u64 available = buffered->left + reader->unread.end - reader->unread.start;
	const size_t size = MIN(available, MAX(wanted, BUFFER_BYTES)),
		     added = size - buffered->left;

	if (available < wanted) {
		reader->state = available ? READER_CUT : READER_OK;
		return false;
	}
	if (buffered->left)
		memmove(reader->buffer, buffered->at, buffered->left);
	if (size > reader->room) {
		reader->room = size;
		reader->buffer = g_realloc(reader->buffer, size);
	}
	buffered->at = reader->buffer;
	if (!read_fully(reader->unread.fd, reader->buffer + buffered->left, added,
			reader->unread.start)) {
		reader->state = READER_CUT;
		reader->error = errno;
		return false;
	}
	reader->unread.start += added;
	buffered->left = size;
	return true;
}

static bool skip_payload(struct record_reader *reader, struct perf_record *record)
{
	struct bytes body = record->body;
	const u64 size = record->type == RECORD_AUXTRACE ? take_u64(&body) : take_u32(&body);

	/* simpleperf has its tracing data inside the record. */
	if (record->type == RECORD_TRACING_DATA && size <= body.left) {
		record->payload = record->extent;
		record->payload.start = record->extent.end - body.left;
		return true;
	}
	if (size > reader->unread.end - record->extent.end) {
		reader->state = READER_CUT;
		return false;
	}
	record->payload = (struct extent){ reader->unread.fd, record->extent.end,
					   record->extent.end + size };
	reader->unread.start = record->payload.end;
	reader->buffered.left = 0;
	return true;
}

bool reader_next(struct record_reader *reader, struct perf_record *record)
{
	struct bytes header;
	u32 size;

	if (reader->buffered.left < HEADER_BYTES && !refill(reader, HEADER_BYTES))
		return false;
	header = reader->buffered;
	record->type = take_u32(&header);
	record->misc = take_number(&header, sizeof(u16));
	size = take_number(&header, sizeof(u16));
	if (record->type > RECORD_SIMPLEPERF)
		size |= (u32)record->misc << 16;
	if (size < HEADER_BYTES || size > MAX_SECTION_MIB << 20) {
		reader->state = READER_DAMAGED;
		return false;
	}
	if (reader->buffered.left < size && !refill(reader, size))
		return false;
	record->extent.fd = reader->unread.fd;
	record->extent.start = reader->unread.start - reader->buffered.left;
	record->extent.end = record->extent.start + size;
	record->body = take_bytes(&reader->buffered, size);
	take_bytes(&record->body, HEADER_BYTES);
	return (record->type != RECORD_AUXTRACE && record->type != RECORD_TRACING_DATA) ||
	       skip_payload(reader, record);
}
