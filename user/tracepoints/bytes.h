/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A cursor for fields of a fixed width, in the recording machine's byte order. A read past the end
 * gives zero or nothing and sets .bad, so a parser checks once.
 */
#ifndef PWR_TRACEPOINTS_BYTES_H
#define PWR_TRACEPOINTS_BYTES_H

#include "tracepoints/byte_order.h"

struct bytes {
	const u8 *at;
	size_t left;
	bool is_big_endian;
	bool bad;
};

static inline struct bytes take_bytes(struct bytes *in, u64 size)
{
	struct bytes part = { in->at, size, in->is_big_endian };

	if (G_UNLIKELY(size > in->left)) {
		in->left = 0;
		in->bad = true;
		return *in;
	}
	in->at += size;
	in->left -= size;
	return part;
}

static inline struct bytes take_array(struct bytes *in, u64 count, u32 each)
{
	return take_bytes(in, MIN(count, G_MAXUINT32) * each);
}

static inline u64 take_number(struct bytes *in, size_t size)
{
	const struct bytes part = take_bytes(in, size);

	return part.bad ? 0 : load_number(part.at, size, in->is_big_endian);
}

static inline u32 take_u32(struct bytes *in)
{
	return take_number(in, sizeof(u32));
}

static inline u64 take_u64(struct bytes *in)
{
	return take_number(in, sizeof(u64));
}

/* Up to a NUL, which must be there. */
static inline const char *take_text(struct bytes *in)
{
	const struct bytes part = take_bytes(in, strnlen((const char *)in->at, in->left) + 1);

	return part.bad ? "" : (const char *)part.at;
}

/* Text that follows its size, and may be padded. */
static inline const char *take_sized_text(struct bytes *in)
{
	struct bytes part = take_bytes(in, take_u32(in));

	return take_text(&part);
}

/* All that is left, as text to be freed. */
static inline char *bytes_to_text(struct bytes in)
{
	return g_strndup((const char *)in.at, in.left);
}

#endif
