/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Protobuf messages in memory, read through nanopb. Malformed bytes, or a field that is asked for
 * as a type that it does not have, give zero and set .bad, so a parser checks once.
 */
#ifndef PWR_IMPORT_PERFETTO_WIRE_H
#define PWR_IMPORT_PERFETTO_WIRE_H

#if __has_include(<nanopb/pb_decode.h>)
#include <nanopb/pb_decode.h>
#else
#include <pb_decode.h>
#endif

#include "base/base.h"

struct bytes {
	const u8 *data; /* NULL for a field that is absent */
	size_t size;
};

struct field {
	u32 number;
	pb_wire_type_t type;
	u64 value; /* of a varint, or the size of data */
	const u8 *data;
};

/* For a message with repeated fields, which are taken one by one. */
struct message {
	pb_istream_t stream;
	struct field field; /* the one that message_next() has reached */
	bool bad;
};

void message_open(struct message *message, struct bytes bytes);
bool message_next(struct message *message);
/* Appends the field's numbers, packed or not, to an array of u64. */
void message_append_uints(struct message *message, GArray *numbers);

static inline u64 field_uint(const struct field *field, bool *bad)
{
	*bad |= field->type != PB_WT_VARINT;
	return field->type == PB_WT_VARINT ? field->value : 0;
}

static inline struct bytes field_bytes(const struct field *field, bool *bad)
{
	*bad |= field->type != PB_WT_STRING;
	return field->type == PB_WT_STRING ? (struct bytes){ field->data, field->value } :
					     (struct bytes){ 0 };
}

static inline u64 message_uint(struct message *message)
{
	return field_uint(&message->field, &message->bad);
}

static inline struct bytes message_bytes(struct message *message)
{
	return field_bytes(&message->field, &message->bad);
}

#define MAX_FIELDS 32

/* For any other message: the last value of each field whose number is below MAX_FIELDS. */
struct fields {
	u32 present; /* a bit for each number */
	bool bad;
	struct field by_number[MAX_FIELDS];
};

void fields_read(struct fields *fields, struct bytes bytes);

static inline void fields_set(struct fields *fields, u32 number, const struct field *field)
{
	fields->present |= 1U << number;
	fields->by_number[number] = *field;
}

static inline bool fields_has(const struct fields *fields, u32 number)
{
	return fields->present >> number & 1;
}

static inline u64 fields_uint(struct fields *fields, u32 number)
{
	return fields_has(fields, number) ? field_uint(&fields->by_number[number], &fields->bad) :
					    0;
}

/* A number that must not exceed max. */
static inline u64 fields_bounded(struct fields *fields, u32 number, u64 max)
{
	const u64 value = fields_uint(fields, number);

	fields->bad |= value > max;
	return value > max ? 0 : value;
}

static inline struct bytes fields_bytes(struct fields *fields, u32 number)
{
	return fields_has(fields, number) ? field_bytes(&fields->by_number[number], &fields->bad) :
					    (struct bytes){ 0 };
}

/* Copies as much as fits before a NUL, and returns room. */
char *bytes_to_text(struct bytes bytes, char *room, size_t size);
/* The same, cut at MAX_NAME_BYTES. */
const char *bytes_intern(struct bytes bytes);

#define MAX_NAME_BYTES 4096

#endif
