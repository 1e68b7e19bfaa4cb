// SPDX-License-Identifier: GPL-2.0
#include "trace/chunk.h"

#include <libdeflate.h>
#include <unistd.h>
#include <xxhash.h>

#define QUICK_PAIRS 4

static u32 header_sum(const struct chunk_header *header)
{
	struct chunk_header copy = *header;

	copy.header_sum = 0;
	return XXH32(&copy, sizeof(copy), 0);
}

void chunk_seal_header(struct chunk_header *header)
{
	header->header_sum = header_sum(header);
}

/*
 * Fletcher's two running sums, over each of eight columns of 64-bit words. They notice a word that
 * has changed or moved, and so a page that never reached the disk, in a quarter of XXH64's
 * instructions. A CRC would take more than either.
 */
static u64 quick_sum(const u8 *data, size_t size)
{
	typedef u64 pair __attribute__((vector_size(16)));
	pair sums[QUICK_PAIRS] = { 0 }, sums_of_sums[QUICK_PAIRS] = { 0 }, state[2][QUICK_PAIRS];
	const u8 *end = data + size - size % sizeof(sums);

	for (; data < end; data += sizeof(sums)) {
#pragma GCC unroll 4
		for (size_t i = 0; i < QUICK_PAIRS; i++) {
			pair words;

			memcpy(&words, data + i * sizeof(words), sizeof(words));
			sums[i] += words;
			sums_of_sums[i] += sums[i];
		}
	}
	memcpy(state[0], sums, sizeof(sums));
	memcpy(state[1], sums_of_sums, sizeof(sums));
	return XXH64(state, sizeof(state), XXH64(end, size % sizeof(sums), 0));
}

static u64 payload_sum(const struct chunk_header *header, const void *stored)
{
	return header->flags & CHUNK_QUICK_SUM ? quick_sum(stored, header->stored_bytes) :
						 XXH64(stored, header->stored_bytes, 0);
}

void chunk_seal(struct chunk_header *header, const void *stored, size_t size)
{
	header->stored_bytes = size;
	header->payload_sum = payload_sum(header, stored);
	chunk_seal_header(header);
}

bool chunk_header_oversized(const struct chunk_header *header)
{
	return header->raw_bytes > chunk_limit(header->type) &&
	       header->header_sum == header_sum(header);
}

bool chunk_header_valid(const struct chunk_header *header)
{
	if (header->header_sum != header_sum(header) ||
	    header->raw_bytes > chunk_limit(header->type) || !header->stored_bytes ||
	    header->flags & ~(CHUNK_DEFLATED | CHUNK_QUICK_SUM))
		return false;
	return header->flags & CHUNK_DEFLATED ? header->stored_bytes < header->raw_bytes :
						header->stored_bytes == header->raw_bytes;
}

bool chunk_verify(int fd, const struct chunk_ref *ref, GByteArray *scratch)
{
	u32 size = ref->header.stored_bytes;

	g_byte_array_set_size(scratch, size);
	return pread(fd, scratch->data, size, (off_t)ref->payload_offset) == (ssize_t)size &&
	       payload_sum(&ref->header, scratch->data) == ref->header.payload_sum;
}

/* With libdeflate, which on whole buffers is over twice as fast as zlib. */
static bool inflate_exactly(const GByteArray *stored, GByteArray *out)
{
	struct libdeflate_decompressor *inflater = libdeflate_alloc_decompressor();
	const bool ok = inflater &&
			libdeflate_zlib_decompress(inflater, stored->data, stored->len, out->data,
						   out->len, NULL) == LIBDEFLATE_SUCCESS;

	libdeflate_free_decompressor(inflater);
	return ok;
}

bool chunk_load(int fd, const struct chunk_ref *ref, GByteArray *out)
{
	g_autoptr(GByteArray) stored = NULL;

	if (!(ref->header.flags & CHUNK_DEFLATED))
		return chunk_verify(fd, ref, out);
	stored = g_byte_array_new();
	g_byte_array_set_size(out, ref->header.raw_bytes);
	return chunk_verify(fd, ref, stored) && inflate_exactly(stored, out);
}
