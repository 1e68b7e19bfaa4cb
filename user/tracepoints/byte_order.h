/* SPDX-License-Identifier: GPL-2.0 */
/* Numbers of a fixed width in other tools' files, which have their machine's byte order. */
#ifndef PWR_TRACEPOINTS_BYTE_ORDER_H
#define PWR_TRACEPOINTS_BYTE_ORDER_H

#include "base/base.h"

/* at need not be aligned. A size other than 1, 2, 4 or 8 gives 0. */
static inline u64 load_number(const u8 *at, size_t size, bool is_big_endian)
{
	u16 half;
	u32 word;
	u64 wide;

	switch (size) {
	case sizeof(u8):
		return *at;
	case sizeof(half):
		memcpy(&half, at, sizeof(half));
		return is_big_endian ? GUINT16_FROM_BE(half) : GUINT16_FROM_LE(half);
	case sizeof(word):
		memcpy(&word, at, sizeof(word));
		return is_big_endian ? GUINT32_FROM_BE(word) : GUINT32_FROM_LE(word);
	case sizeof(wide):
		memcpy(&wide, at, sizeof(wide));
		return is_big_endian ? GUINT64_FROM_BE(wide) : GUINT64_FROM_LE(wide);
	default:
		return 0;
	}
}

#endif
