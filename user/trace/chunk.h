/* SPDX-License-Identifier: GPL-2.0 */
/* The container of a .pwr file: a magic number and version, then checksummed chunks. */
#ifndef PWR_TRACE_CHUNK_H
#define PWR_TRACE_CHUNK_H

#include <sys/uio.h>

#include "base/cursor.h"

_Static_assert(G_BYTE_ORDER == G_LITTLE_ENDIAN, "results and records are little-endian");

#define FILE_MAGIC "\x89PWR\r\n\x1a\n"
#define FILE_VERSION 1

struct file_header {
	char magic[8];
	u32 version;
	u32 reserved;
};

/* Four letters. A reader that does not know a type skips it only if the first is lower-case. */
#define CHUNK_TYPE(a, b, c, d) ((u32)(a) | (u32)(b) << 8 | (u32)(c) << 16 | (u32)(d) << 24)

#define CHUNK_HEAD CHUNK_TYPE('H', 'E', 'A', 'D')
#define CHUNK_RING CHUNK_TYPE('R', 'I', 'N', 'G')
#define CHUNK_SITES CHUNK_TYPE('S', 'I', 'T', 'E')
#define CHUNK_END CHUNK_TYPE('E', 'N', 'D', ' ')
#define CHUNK_PROPERTIES CHUNK_TYPE('f', 'a', 'c', 't')
#define CHUNK_NOTES CHUNK_TYPE('n', 'o', 't', 'e')
#define CHUNK_TOTALS CHUNK_TYPE('t', 'o', 't', 'l')
#define CHUNK_PROGRESS CHUNK_TYPE('p', 'r', 'o', 'g')
#define CHUNK_READER_CHILD CHUNK_TYPE('s', 'e', 'l', 'f')

#define CHUNK_MAX_BYTES (16U << 20)
#define RING_CHUNK_MAX_BYTES (64U << 10)

#define CHUNK_DEFLATED 0x1
#define CHUNK_QUICK_SUM \
	0x2 /* for the lanes of an unfinished result, written while it is captured */

struct chunk_header {
	u32 type;
	u32 sequence; /* counts chunks, so that a missing or repeated one shows */
	u32 stored_bytes;
	u32 raw_bytes;
	u16 cpu; /* this and the next two only for CHUNK_RING */
	u8 lane;
	u8 flags;
	u32 header_sum; /* of the header, with this field zero */
	u64 position;
	u64 payload_sum; /* of the stored bytes */
};

/* Where a chunk is in its file. */
struct chunk_ref {
	struct chunk_header header;
	u64 payload_offset;
};

static inline u32 chunk_limit(u32 type)
{
	return type == CHUNK_RING ? RING_CHUNK_MAX_BYTES : CHUNK_MAX_BYTES;
}

/* Fills in stored_bytes and both sums. */
void chunk_seal(struct chunk_header *header, const void *stored, size_t size);
/* Fills in header_sum alone. */
void chunk_seal_header(struct chunk_header *header);
bool chunk_header_valid(const struct chunk_header *header);
/* Whether the header is undamaged, yet claims more bytes than a chunk may have. */
bool chunk_header_oversized(const struct chunk_header *header);
/* Reads, checks and inflates a payload into out. False if it is damaged or unreadable. */
bool chunk_load(int fd, const struct chunk_ref *ref, GByteArray *out);
/* Checks a payload's sum alone. */
bool chunk_verify(int fd, const struct chunk_ref *ref, GByteArray *scratch);

#endif
