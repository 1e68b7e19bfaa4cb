// SPDX-License-Identifier: GPL-2.0
#include "trace/chunk.h"

#include <unistd.h>
#include <xxhash.h>
#include <zlib.h>

static u32 header_sum(const struct chunk_header *header)
{
	struct chunk_header copy = *header;

	copy.header_sum = 0;
	return XXH32(&copy, sizeof(copy), 0);
}

/* XXH64, because a CRC would cost a third as much again as recording the bytes did. */
void chunk_seal(struct chunk_header *header, const void *stored, size_t size)
{
	header->stored_bytes = size;
	header->payload_sum = XXH64(stored, size, 0);
	header->header_sum = header_sum(header);
}

bool chunk_header_valid(const struct chunk_header *header)
{
	u32 limit = header->type == CHUNK_RING ? RING_CHUNK_MAX_BYTES : CHUNK_MAX_BYTES;

	if (header->header_sum != header_sum(header) || header->raw_bytes > limit ||
	    !header->stored_bytes || header->flags & ~CHUNK_DEFLATED)
		return false;
	return header->flags & CHUNK_DEFLATED ? header->stored_bytes < header->raw_bytes :
						header->stored_bytes == header->raw_bytes;
}

bool chunk_verify(int fd, const struct chunk_ref *ref, GByteArray *scratch)
{
	u32 size = ref->header.stored_bytes;

	g_byte_array_set_size(scratch, size);
	return pread(fd, scratch->data, size, (off_t)ref->payload_offset) == (ssize_t)size &&
	       XXH64(scratch->data, size, 0) == ref->header.payload_sum;
}

bool chunk_load(int fd, const struct chunk_ref *ref, GByteArray *out)
{
	g_autoptr(GByteArray) stored = NULL;
	uLongf size = ref->header.raw_bytes;

	if (!(ref->header.flags & CHUNK_DEFLATED))
		return chunk_verify(fd, ref, out);
	stored = g_byte_array_new();
	g_byte_array_set_size(out, size);
	return chunk_verify(fd, ref, stored) &&
	       uncompress(out->data, &size, stored->data, stored->len) == Z_OK && size == out->len;
}
