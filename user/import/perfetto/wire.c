// SPDX-License-Identifier: GPL-2.0
#include "import/perfetto/wire.h"

#define MORE_BYTES 0x80

/*
 * nanopb asks for a varint byte by byte, and its own stream over a buffer calls memcpy() for each.
 * This stream's state is the next byte. nanopb itself checks and lowers bytes_left.
 */
static bool read_bytes(pb_istream_t *stream, pb_byte_t *out, size_t count)
{
	const u8 *at = stream->state;

	stream->state = (void *)(at + count);
	if (G_LIKELY(count == 1))
		*out = *at;
	else
		memcpy(out, at, count);
	return true;
}

void message_open(struct message *message, struct bytes bytes)
{
	message->stream = (pb_istream_t){ read_bytes, (void *)bytes.data, bytes.size };
	message->bad = false;
}

static inline void step_over(pb_istream_t *stream, size_t count)
{
	stream->state = (u8 *)stream->state + count;
	stream->bytes_left -= count;
}

/* Most tags and values are a single byte, which needs no call. */
static inline bool read_varint(pb_istream_t *stream, u64 *value)
{
	uint64_t decoded;

	if (stream->bytes_left && *(const u8 *)stream->state < MORE_BYTES) {
		*value = *(const u8 *)stream->state;
		step_over(stream, 1);
		return true;
	}
	if (!pb_decode_varint(stream, &decoded))
		return false;
	*value = decoded;
	return true;
}

static inline bool read_field(pb_istream_t *stream, struct field *field)
{
	u64 tag;

	if (!read_varint(stream, &tag) || tag >> 3 == 0 || tag > G_MAXUINT32)
		return false;
	field->number = tag >> 3;
	field->type = tag & 7;
	if (field->type != PB_WT_VARINT && field->type != PB_WT_STRING)
		return pb_skip_field(stream, field->type);
	if (!read_varint(stream, &field->value))
		return false;
	if (field->type == PB_WT_VARINT)
		return true;
	if (field->value > stream->bytes_left)
		return false;
	field->data = stream->state;
	step_over(stream, field->value);
	return true;
}

bool message_next(struct message *message)
{
	if (message->bad || !message->stream.bytes_left)
		return false;
	message->bad = !read_field(&message->stream, &message->field);
	return !message->bad;
}

void message_append_uints(struct message *message, GArray *numbers)
{
	guint count = numbers->len;
	struct message packed;

	if (message->field.type == PB_WT_VARINT) {
		g_array_append_val(numbers, message->field.value);
		return;
	}
	message_open(&packed, message_bytes(message));
	g_array_set_size(numbers, count + packed.stream.bytes_left);
	while (packed.stream.bytes_left && !message->bad)
		message->bad = !read_varint(&packed.stream, &g_array_index(numbers, u64, count++));
	g_array_set_size(numbers, count);
}

void fields_read(struct fields *fields, struct bytes bytes)
{
	struct message message;

	fields->present = 0;
	message_open(&message, bytes);
	fields->bad = false;
	while (message.stream.bytes_left && !fields->bad) {
		struct field field = { 0 };

		fields->bad = !read_field(&message.stream, &field);
		if (!fields->bad && field.number < MAX_FIELDS)
			fields_set(fields, field.number, &field);
	}
}

char *bytes_to_text(struct bytes bytes, char *room, size_t size)
{
	const size_t length = MIN(bytes.size, size - 1);

	if (length)
		memcpy(room, bytes.data, length);
	room[length] = '\0';
	return room;
}

const char *bytes_intern(struct bytes bytes)
{
	char text[MAX_NAME_BYTES];

	return intern(bytes_to_text(bytes, text, sizeof(text)));
}
