// SPDX-License-Identifier: GPL-2.0
#include "trace/listing.h"

#include <unistd.h>

/* How far chunks may inflate: some bytes, plus a multiple of what the file stores up to there. */
struct allowance {
	u64 bytes;
	u64 ratio;
};

/* Events stream. Even those of an emulator with no jitter deflate only to a thirtieth. */
static const struct allowance ring_allowance = { 256ULL << 20, 100 };
/* All the rest is held in memory. */
static const struct allowance side_allowance = { 16ULL << 20, 50 };

/* A sparse file's holes cost its maker nothing, so they earn no allowance. */
struct holes {
	u64 bytes; /* before the next one */
	u64 next;
};

/* Where a file system cannot tell, there are no holes. */
static u64 seek(const struct result *result, u64 from, int whence)
{
	const off_t found = lseek(result->fd, (off_t)from, whence);

	return found < 0 ? result->file_bytes : (u64)found;
}

static u64 stored_before(const struct result *result, struct holes *holes, u64 offset)
{
	while (holes->next < MIN(offset, result->file_bytes)) {
		const u64 data = MAX(seek(result, holes->next, SEEK_DATA), holes->next + 1);

		holes->bytes += data - holes->next;
		holes->next = seek(result, data, SEEK_HOLE);
	}
	return offset - MIN(holes->bytes, offset);
}

static bool is_known_or_optional(u32 type)
{
	return g_ascii_islower(type & 0xff) || type == CHUNK_HEAD || type == CHUNK_RING ||
	       type == CHUNK_SITES || type == CHUNK_END;
}

static bool check_inflation(const struct result *result, const struct allowance *allowance,
			    u64 inflated, GError **error)
{
	return inflated <= allowance->bytes + allowance->ratio * result->stored_bytes ||
	       fail(error,
		    "%s inflates to over %llu MiB plus %llu times its size, far more than any real result; record or import it again",
		    result->path, allowance->bytes >> 20, allowance->ratio);
}

bool list_chunks(struct result *result, GError **error)
{
	g_autoptr(GByteArray) scratch = g_byte_array_new();
	u64 offset = sizeof(struct file_header), ring_bytes = 0, side_bytes = 0;
	struct holes holes = { .next = seek(result, 0, SEEK_HOLE) };
	struct chunk_ref ref;

	result->cut_short = true;
	while (result->cut_short && pread(result->fd, &ref.header, sizeof(ref.header),
					  (off_t)offset) == sizeof(ref.header)) {
		ref.payload_offset = offset + sizeof(ref.header);
		if (chunk_header_oversized(&ref.header))
			return fail(
				error,
				"%s has a chunk of %u bytes, and the limit is %u; record or import it again",
				result->path, ref.header.raw_bytes, chunk_limit(ref.header.type));
		if (!chunk_header_valid(&ref.header) ||
		    ref.header.sequence != result->chunks->len ||
		    !chunk_verify(result->fd, &ref, scratch))
			break;
		if (!is_known_or_optional(ref.header.type))
			return fail(error, "%s needs a newer pwrread than this one (%s)",
				    result->path, PWRREAD_VERSION);
		offset = ref.payload_offset + ref.header.stored_bytes;
		result->stored_bytes = stored_before(result, &holes, offset);
		*(ref.header.type == CHUNK_RING ? &ring_bytes :
						  &side_bytes) += ref.header.raw_bytes;
		if (!check_inflation(result, &ring_allowance, ring_bytes, error) ||
		    !check_inflation(result, &side_allowance, side_bytes, error))
			return false;
		g_array_append_val(result->chunks, ref);
		result->cut_short = ref.header.type != CHUNK_END;
	}
	if (!result->cut_short && offset != result->file_bytes)
		note(result->notes, "%llu bytes after the end of the result were ignored.",
		     result->file_bytes - offset);
	return true;
}
