// SPDX-License-Identifier: GPL-2.0
/* The start of the file. Unless that came through a pipe, it leads to the events and features. */
#include <unistd.h>

#include "import/perf_data/recording.h"

#define MAGIC_BYTES 8
#define PIPE_HEADER_BYTES 16
#define OLDEST_HEADER_BYTES 72
#define HEADER_BYTES 104
#define SECTION_BYTES 16
#define NR_FEATURES 256
#define FEATURE_HOSTNAME 3

static struct extent take_section(struct bytes *in, int fd)
{
	const u64 offset = take_u64(in);

	return (struct extent){ fd, offset, offset + take_u64(in) };
}

static bool read_events(struct recording *recording, struct extent section, u64 entry_bytes)
{
	g_autofree u8 *storage = NULL;
	struct bytes entries = extent_load(recording, section, &storage);
	u64 id_bytes = 0;

	while (entries.left) {
		const struct bytes attr = take_bytes(&entries, entry_bytes - SECTION_BYTES);
		const struct extent ids = take_section(&entries, section.fd);
		g_autofree u8 *id_storage = NULL;

		id_bytes += ids.end - ids.start;
		if (entries.bad || id_bytes > MAX_SECTION_MIB << 20 ||
		    !events_add(recording, attr, extent_load(recording, ids, &id_storage)))
			return false;
	}
	return recording->events->len;
}

static bool has_feature(struct bytes bitmap, u32 word_bytes, u32 feature)
{
	const u32 bits = word_bytes * CHAR_BIT;

	take_array(&bitmap, feature / bits, word_bytes);
	return take_number(&bitmap, word_bytes) >> feature % bits & 1;
}

/* Their table follows the records. False if the file ends before one of them does. */
static bool read_features(struct recording *recording, struct bytes bitmap, struct extent data)
{
	/* It is an array of longs, and only a feature that every file has shows how long they are. */
	const u32 word_bytes = has_feature(bitmap, sizeof(u32), FEATURE_HOSTNAME) ? sizeof(u32) :
										    sizeof(u64);
	struct extent entry = { data.fd, data.end, data.end };
	bool is_whole = true;

	for (u32 feature = 0; feature < NR_FEATURES; feature++) {
		g_autofree u8 *entry_storage = NULL, *storage = NULL;
		struct bytes in;

		if (!has_feature(bitmap, word_bytes, feature))
			continue;
		entry.start = entry.end;
		entry.end += SECTION_BYTES;
		if (!feature_is_used(feature))
			continue;
		in = extent_load(recording, entry, &entry_storage);
		if (!in.bad)
			in = extent_load(recording, take_section(&in, data.fd), &storage);
		if (!in.bad)
			feature_read(recording, feature, in);
		is_whole &= !in.bad;
	}
	return is_whole;
}

static bool fail_header(const struct recording *recording, GError **error)
{
	return fail(
		error,
		"%s is a perf.data file that is damaged or cut short before its first record; copy it again, as a binary file",
		recording->name);
}

bool header_read(struct recording *recording, int fd, struct extent *data, GError **error)
{
	const u64 file_bytes = lseek(fd, 0, SEEK_END);
	g_autofree u8 *storage = NULL;
	struct bytes in = extent_load(recording,
				      (struct extent){ fd, 0, MIN(file_bytes, HEADER_BYTES) },
				      &storage);
	u64 header_bytes, entry_bytes;
	struct extent events;

	/* The magic is a number, so the other byte order spells it backwards. */
	recording->is_big_endian = in.left && *in.at != 'P';
	in.is_big_endian = recording->is_big_endian;
	take_bytes(&in, MAGIC_BYTES);
	header_bytes = take_u64(&in);
	if (header_bytes == PIPE_HEADER_BYTES) {
		*data = (struct extent){ fd, PIPE_HEADER_BYTES, file_bytes };
		return true;
	}
	entry_bytes = take_u64(&in);
	events = take_section(&in, fd);
	*data = take_section(&in, fd);
	take_section(&in, fd);
	if (in.bad || header_bytes < OLDEST_HEADER_BYTES ||
	    data->start > MIN(data->end, file_bytes) ||
	    !read_events(recording, events, entry_bytes))
		return fail_header(recording, error);

	if (data->end == data->start || data->end > file_bytes) {
		writer_note(
			recording->writer,
			"%s, so its end is missing, with the build IDs and the tracepoints' formats; the records before that are used.",
			data->end > file_bytes ? "The file is cut short" :
						 "perf did not finish the file");
		recording->is_incomplete = true;
		data->end = file_bytes;
	} else if (header_bytes >= HEADER_BYTES && !read_features(recording, in, *data)) {
		writer_note(
			recording->writer,
			"The file is cut short or damaged after its last record, so names of events and code may be missing.");
	}
	return true;
}
