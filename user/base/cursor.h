/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The encoding of chunk payloads: LEB128 numbers, and byte strings behind their length.
 * A read past the end gives zero or an empty string and sets .bad, so a parser checks once.
 */
#ifndef PWR_BASE_CURSOR_H
#define PWR_BASE_CURSOR_H

#include "base/base.h"

struct cursor {
	const u8 *at;
	const u8 *end;
	bool bad;
};

static inline struct cursor cursor_over(const void *data, size_t size)
{
	const u8 *at = data ? data : "";

	return (struct cursor){ .at = at, .end = at + size };
}

static inline size_t cursor_left(const struct cursor *cursor)
{
	return cursor->end - cursor->at;
}

u64 get_uint(struct cursor *cursor);
s64 get_int(struct cursor *cursor);
double get_real(struct cursor *cursor);
/* A number that must not exceed max. */
u64 get_bounded(struct cursor *cursor, u64 max);
/* A byte string, or an entry to which later versions may append fields. */
struct cursor get_bytes(struct cursor *cursor);
/* Interned, so it is never freed and compares by address. */
const char *get_string(struct cursor *cursor);

void put_uint(GByteArray *out, u64 value);
void put_int(GByteArray *out, s64 value);
void put_real(GByteArray *out, double value);
void put_bytes(GByteArray *out, const void *data, size_t size);
/* NULL is written as the empty string. */
void put_string(GByteArray *out, const char *text);
/* Appends entry as a byte string and empties it for the next one. */
void put_entry(GByteArray *out, GByteArray *entry);

#endif
