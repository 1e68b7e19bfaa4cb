// SPDX-License-Identifier: GPL-2.0
#include "import/perfetto/packets.h"

#include <zlib.h>

#include "libraries.h"
#include "trace/heap_limit.h"

#ifndef WITHOUT_LIBZSTD
#include <zstd.h>
#endif

#define TRACE_PACKET 1
#define PACKET_DEFLATED 50
#define PACKET_ZSTD 133

#define READ_BYTES (64U << 10)
#define MAX_HEAD_BYTES 16 /* a tag and a length */
#define MAX_PACKET_MIB 64
#define MAX_NESTING 4
#define MAX_RATIO 200
#define RATIO_FROM_BYTES (16U << 20)
/* What the import may keep in memory, for each byte of the trace, beside a fixed amount. */
#define MAX_HEAP_RATIO 64

struct splitter {
	struct packet_reading *reading;
	GError *error;
	u64 compressed_bytes; /* that the outermost inflating has consumed */
	u64 inflated_bytes;
	struct heap_limit heap_limit;
};

/* A series of packets: the file, or the contents of a compressed packet. */
struct input {
	struct splitter *splitter;
	/* Returns how many bytes it made; 0 at the end, or with the splitter's error set. */
	size_t (*read)(struct input *input, u8 *out, size_t room);
	u32 depth;
	struct bytes compressed; /* what is left of it */
	void *decoder;
	bool is_whole; /* the compressed data has reached its proper end */
	GByteArray *buffer;
	size_t start; /* of what is not yet used in the buffer */
};

static const char *name_of(const struct splitter *splitter)
{
	return splitter->reading->source->name;
}

static size_t read_file(struct input *input, u8 *out, size_t room)
{
	const size_t size = fread(out, 1, room, input->splitter->reading->source->stream);

	input->splitter->heap_limit.allowed_bytes += MAX_HEAP_RATIO * size;
	return size;
}

static bool fail_damaged(struct splitter *splitter, const char *why)
{
	return fail(
		&splitter->error,
		"a compressed packet of %s is damaged (%s); copy the trace again, as a binary file",
		name_of(splitter), why);
}

/* Returns made, or 0 past the limit. */
static size_t count_inflated(struct input *input, size_t consumed, size_t made)
{
	struct splitter *splitter = input->splitter;

	input->compressed.data += consumed;
	input->compressed.size -= consumed;
	splitter->compressed_bytes += input->depth == 1 ? consumed : 0;
	splitter->inflated_bytes += made;
	if (splitter->inflated_bytes <= RATIO_FROM_BYTES ||
	    splitter->inflated_bytes <= MAX_RATIO * splitter->compressed_bytes)
		return made;
	return fail(
		&splitter->error,
		"the packets of %s inflate to more than the limit of %d times their size; if it is a trace, inflate it with 'traceconv decompress_packets'",
		name_of(splitter), MAX_RATIO);
}

static size_t read_deflated(struct input *input, u8 *out, size_t room)
{
	z_stream *zlib = input->decoder;
	int status;

	zlib->next_in = (u8 *)input->compressed.data;
	zlib->avail_in = input->compressed.size;
	zlib->next_out = out;
	zlib->avail_out = room;
	status = inflate(zlib, Z_NO_FLUSH);
	if (status != Z_OK && status != Z_STREAM_END && status != Z_BUF_ERROR)
		return fail_damaged(input->splitter, zlib->msg ?: zError(status));
	input->is_whole = status == Z_STREAM_END;
	return count_inflated(input, input->compressed.size - zlib->avail_in,
			      room - zlib->avail_out);
}

/* Makes want bytes ready unless the input ends first. Memory grows only as data really comes. */
static struct bytes peek(struct input *input, size_t want)
{
	GByteArray *buffer = input->buffer;

	if (buffer->len - input->start < want) {
		g_byte_array_remove_range(buffer, 0, input->start);
		input->start = 0;
	}
	while (buffer->len - input->start < want && !input->splitter->error) {
		const guint used = buffer->len;

		g_byte_array_set_size(buffer, used + READ_BYTES);
		g_byte_array_set_size(buffer,
				      used + input->read(input, buffer->data + used, READ_BYTES));
		if (buffer->len == used)
			break;
	}
	return (struct bytes){ buffer->data + input->start, buffer->len - input->start };
}

/* Reads a tag and any varint after it. A string's data may be missing. Returns their size, or 0. */
static size_t read_head(struct bytes bytes, struct field *field, bool *is_cut)
{
	pb_istream_t stream = pb_istream_from_buffer(bytes.data, bytes.size);
	uint64_t value = 0;
	bool at_end, ok = pb_decode_tag(&stream, &field->type, &field->number, &at_end);

	*is_cut = false;
	if (ok && (!field->number || field->type == 3 || field->type == 4 || field->type > 5))
		return 0;
	if (ok && field->type == PB_WT_STRING)
		ok = pb_decode_varint(&stream, &value);
	else if (ok)
		ok = pb_skip_field(&stream, field->type);
	field->value = value;
	*is_cut = !ok && bytes.size < MAX_HEAD_BYTES;
	return ok ? bytes.size - stream.bytes_left : 0;
}

static enum packets_end split(struct input *input);

/* NOLINTBEGIN(misc-no-recursion): MAX_NESTING bounds it. */
static void split_compressed(struct input *input, bool may_be_cut)
{
	struct splitter *splitter = input->splitter;
	const enum packets_end end = split(input);

	if (splitter->error)
		return;
	if (end == PACKETS_DAMAGED)
		fail_damaged(splitter, "it holds something other than packets");
	else if (!may_be_cut && (end == PACKETS_CUT || !input->is_whole))
		fail_damaged(splitter, "it ends early");
	else if (input->compressed.size)
		fail_damaged(splitter, "it goes on after its end");
}

static void split_deflated(struct input *input, bool may_be_cut)
{
	z_stream zlib = { 0 };

	/* The 32 admits gzip's header beside zlib's. */
	if (inflateInit2(&zlib, 32 + MAX_WBITS) != Z_OK) {
		fail(&input->splitter->error, "no memory to inflate %s", name_of(input->splitter));
		return;
	}
	input->read = read_deflated;
	input->decoder = &zlib;
	split_compressed(input, may_be_cut);
	input->decoder = NULL;
	inflateEnd(&zlib);
}

#ifdef WITHOUT_LIBZSTD
static void split_zstd(struct input *input, bool may_be_cut)
{
	fail(&input->splitter->error,
	     "%s has packets that are compressed with zstd, but " WITHOUT_LIBZSTD,
	     name_of(input->splitter));
}
#else
static size_t read_zstd(struct input *input, u8 *out, size_t room)
{
	ZSTD_inBuffer from = { input->compressed.data, input->compressed.size };
	ZSTD_outBuffer to = { out, room };

	while (!to.pos && !(input->is_whole && from.pos == from.size)) {
		const size_t status = ZSTD_decompressStream(input->decoder, &to, &from);

		if (ZSTD_isError(status))
			return fail_damaged(input->splitter, ZSTD_getErrorName(status));
		input->is_whole = !status;
		if (from.pos == from.size)
			break;
	}
	return count_inflated(input, from.pos, to.pos);
}

static void split_zstd(struct input *input, bool may_be_cut)
{
	input->read = read_zstd;
	input->decoder = ZSTD_createDStream();
	if (input->decoder)
		split_compressed(input, may_be_cut);
	else
		fail(&input->splitter->error, "no memory to inflate %s", name_of(input->splitter));
	ZSTD_freeDStream(input->decoder);
}
#endif

/*
 * Splits the packets inside this one, and returns false if it is not compressed. If it is cut, the
 * whole ones before the cut are still of use: a short trace may be a single compressed packet.
 */
static bool split_inside(struct input *outer, struct bytes packet, bool is_cut)
{
	struct input input = { outer->splitter, .depth = outer->depth + 1 };
	struct field field;
	size_t head;
	bool unused;

	for (; (head = read_head(packet, &field, &unused));
	     packet.data += field.value, packet.size -= field.value) {
		packet.data += head;
		packet.size -= head;
		if (field.type == PB_WT_STRING &&
		    (field.number == PACKET_DEFLATED || field.number == PACKET_ZSTD))
			break;
		if (field.value >= packet.size)
			return false;
	}
	if (!head)
		return false;
	input.compressed = (struct bytes){ packet.data, MIN(field.value, packet.size) };
	if (input.depth > MAX_NESTING)
		fail(&outer->splitter->error,
		     "%s has compressed packets inside one another, past the limit of %d; record it again",
		     name_of(outer->splitter), MAX_NESTING);
	else if (field.number == PACKET_DEFLATED)
		split_deflated(&input, is_cut);
	else
		split_zstd(&input, is_cut);
	return true;
}

static void take_packet(struct input *input, struct bytes packet)
{
	struct splitter *splitter = input->splitter;
	struct packet_reading *reading = splitter->reading;

	if (split_inside(input, packet, false) ||
	    !reading->handle(reading->context, packet, &splitter->error))
		return;
	if (!heap_limit_check(&splitter->heap_limit, packet.size, NULL))
		fail(&splitter->error,
		     "%s needs more than the limit of %llu MiB of memory, which no real trace of its size does; record it again",
		     name_of(splitter), splitter->heap_limit.allowed_bytes >> 20);
}

static enum packets_end split(struct input *input)
{
	g_autoptr(GByteArray) buffer = g_byte_array_sized_new(READ_BYTES);
	struct splitter *splitter = input->splitter;
	struct bytes ready;

	input->buffer = buffer;
	while ((ready = peek(input, MAX_HEAD_BYTES)).size && !splitter->error) {
		struct field field;
		bool is_cut;
		const size_t head = read_head(ready, &field, &is_cut);
		const bool is_packet = head && field.number == TRACE_PACKET;
		struct bytes packet;

		if (!head || (is_packet && field.type != PB_WT_STRING))
			return is_cut ? PACKETS_CUT : PACKETS_DAMAGED;
		ready = peek(input, head + MIN(field.value, (MAX_PACKET_MIB << 20) + 1U));
		packet = (struct bytes){ ready.data + head, MIN(field.value, ready.size - head) };
		if (splitter->error)
			break;
		if (packet.size > MAX_PACKET_MIB << 20) {
			fail(&splitter->error,
			     "%s has a packet past the limit of %d MiB, so it is probably damaged; copy it again, as a binary file",
			     name_of(splitter), MAX_PACKET_MIB);
			break;
		}
		if (packet.size < field.value) {
			if (is_packet)
				split_inside(input, packet, true);
			return is_packet ? PACKETS_CUT : PACKETS_DAMAGED;
		}
		if (is_packet)
			take_packet(input, packet);
		input->start += head + packet.size;
		if (!input->depth)
			splitter->reading->sound_bytes += head + packet.size;
	}
	return PACKETS_WHOLE;
}
/* NOLINTEND(misc-no-recursion) */

bool packets_read(struct packet_reading *reading, GError **error)
{
	struct splitter splitter = { reading,
				     .heap_limit = heap_limit_begin(reading->source->name, 0) };

	reading->end = split(&(struct input){ &splitter, read_file });
	if (splitter.error)
		g_propagate_error(error, splitter.error);
	return !splitter.error;
}
