/* SPDX-License-Identifier: GPL-2.0 */
/* A result taken apart into chunks, and put together again with the right sums. */
#ifndef PWR_TESTS_CHUNK_LIST_H
#define PWR_TESTS_CHUNK_LIST_H

#include <zlib.h>

#include "trace/chunk.h"

struct loose_chunk {
	struct chunk_header header; /* its sizes, sums and sequence number are ignored */
	GByteArray *payload; /* inflated */
};

static inline void loose_chunk_clear(void *chunk)
{
	g_byte_array_unref(((struct loose_chunk *)chunk)->payload);
}

static inline struct loose_chunk *chunk_list_at(const GArray *list, guint index)
{
	return &g_array_index(list, struct loose_chunk, index);
}

/* Copies the payload. */
static inline void chunk_list_insert(GArray *list, guint index, struct chunk_header header,
				     const void *payload, size_t size)
{
	struct loose_chunk chunk = { header, g_byte_array_sized_new(size + 1) };

	g_byte_array_append(chunk.payload, payload, size);
	g_array_insert_val(list, index, chunk);
}

/* The chunks before the first one that cannot be inflated. */
static inline GArray *chunk_list_parse(const u8 *file, size_t size)
{
	GArray *list = g_array_new(FALSE, FALSE, sizeof(struct loose_chunk));
	struct chunk_header header;

	g_array_set_clear_func(list, loose_chunk_clear);
	for (size_t at = sizeof(struct file_header); at + sizeof(header) < size;
	     at += header.stored_bytes) {
		g_autofree u8 *inflated = NULL;
		uLongf length;

		memcpy(&header, file + at, sizeof(header));
		at += sizeof(header);
		if (!chunk_header_valid(&header) || header.stored_bytes > size - at)
			break;
		length = header.raw_bytes;
		inflated = header.flags & CHUNK_DEFLATED ? g_malloc(length) : NULL;
		if (inflated &&
		    uncompress(inflated, &length, file + at, header.stored_bytes) != Z_OK)
			break;
		chunk_list_insert(list, list->len, header, inflated ?: file + at, length);
	}
	return list;
}

/* A chunk with CHUNK_DEFLATED is deflated, if that makes it smaller. */
static inline GByteArray *chunk_list_seal(const GArray *list)
{
	struct file_header start = { .version = FILE_VERSION };
	GByteArray *file = g_byte_array_new();

	memcpy(start.magic, FILE_MAGIC, sizeof(start.magic));
	g_byte_array_append(file, (const u8 *)&start, sizeof(start));
	for (guint i = 0; i < list->len; i++) {
		const GByteArray *payload = chunk_list_at(list, i)->payload;
		struct chunk_header header = chunk_list_at(list, i)->header;
		g_autofree u8 *deflated = g_malloc(payload->len + 1);
		uLongf size = MAX(payload->len, 1) - 1;

		if (!(header.flags & CHUNK_DEFLATED) ||
		    compress2(deflated, &size, payload->data, payload->len, Z_BEST_SPEED) != Z_OK) {
			g_clear_pointer(&deflated, g_free);
			header.flags &= ~CHUNK_DEFLATED;
			size = payload->len;
		}
		header.sequence = i;
		header.raw_bytes = payload->len;
		chunk_seal(&header, deflated ?: payload->data, size);
		g_byte_array_append(file, (const u8 *)&header, sizeof(header));
		g_byte_array_append(file, deflated ?: payload->data, size);
	}
	return file;
}

#endif
