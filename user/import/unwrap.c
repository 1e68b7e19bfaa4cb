// SPDX-License-Identifier: GPL-2.0
#include "import/unwrap.h"

#include <unistd.h>
#include <zlib.h>

#include "base/progress.h"
#include "import/packed.h"
#include "libraries.h"

#define BUFFER_BYTES (64U << 10)
/* Traces deflate some 10 to 1. So time stays in proportion to the size of the file. */
#define MAX_RATIO 200
#define RATIO_FROM_BYTES (16U << 20)
#define GZIP_OR_ZLIB (MAX_WBITS + 32)

/* Each layer decodes the bytes of the one below into a buffer of its own. */
struct layer {
	struct unwrapper *unwrapper;
	struct layer *below;
	/* Returns how many bytes it made, 0 at the end. room is at least 4. */
	size_t (*decode)(struct layer *layer, char *out, size_t room);
	bool ended;
	u32 depth;
	struct packed *packed;
	z_stream zlib;
	bool is_gzip;
	bool big_endian;
	size_t returns; /* carriage returns that a terminal put before each line feed */
	size_t start;
	size_t end;
	size_t capacity;
	char *bytes;
};

struct unwrapper {
	struct import_source *source;
	int fd;
	struct writer *writer;
	GError *error;
	struct layer *top;
	bool is_compressed;
	bool is_cut;
	struct unpacking unpacking; /* unless it is inside an archive */
	FILE *stream;
	char head[BUFFER_BYTES + 1];
};

/* Makes at least want bytes ready unless the layer ends first, and returns how many are. */
static size_t peek(struct layer *layer, size_t want)
{
	if (layer->end - layer->start >= want)
		return layer->end - layer->start;
	memmove(layer->bytes, layer->bytes + layer->start, layer->end - layer->start);
	layer->end -= layer->start;
	layer->start = 0;
	while (layer->end < want && layer->capacity - layer->end >= 4 && !layer->ended &&
	       !layer->unwrapper->error) {
		size_t made = layer->decode(layer, layer->bytes + layer->end,
					    MIN(layer->capacity - layer->end, BUFFER_BYTES));

		layer->end += made;
		layer->ended |= !made;
	}
	return layer->end;
}

static const u8 *ready(const struct layer *layer)
{
	return (const u8 *)layer->bytes + layer->start;
}

static bool starts_with(struct layer *layer, const char *magic)
{
	return peek(layer, strlen(magic)) >= strlen(magic) &&
	       !memcmp(ready(layer), magic, strlen(magic));
}

static size_t read_file(struct layer *layer, char *out, size_t room)
{
	struct unwrapper *unwrapper = layer->unwrapper;
	ssize_t size = read(unwrapper->fd, out, room);

	if (size < 0)
		return fail_errno(&unwrapper->error, "cannot read %s", unwrapper->source->name);
	if (!unwrapper->source->nr_archives) {
		unwrapper->unpacking.file_bytes += size;
		progress_advance(size);
	}
	return size;
}

bool unpacking_check_depth(const struct import_source *source, u32 depth, GError **error)
{
	return depth <= MAX_WRAPPINGS ||
	       fail(error, "%s is packed more than the limit of %d times over; unpack it first",
		    source->name, MAX_WRAPPINGS);
}

bool unpacking_add(const struct import_source *source, u32 depth, u64 bytes, GError **error)
{
	struct unpacking *unpacking = source->unpacking;
	u64 *total = &unpacking->inflated[MIN(depth, MAX_WRAPPINGS)];

	*total += bytes;
	if (*total <= RATIO_FROM_BYTES || *total <= MAX_RATIO * unpacking->file_bytes)
		return true;
	unpacking->is_past_limit = true;
	return fail(
		error,
		"%s inflates to more than the limit of %d times its size; if it is a trace, inflate it first",
		source->name, MAX_RATIO);
}

static size_t count_inflated(const struct layer *layer, size_t made)
{
	struct unwrapper *unwrapper = layer->unwrapper;

	if (!unwrapper->error)
		unpacking_add(unwrapper->source, layer->depth, made, &unwrapper->error);
	return made;
}

static void note_cut(struct unwrapper *unwrapper)
{
	unwrapper->is_cut = true;
	writer_note(unwrapper->writer,
		    "The compressed trace is cut short; what came before is used.");
}

static size_t inflate_some(struct layer *layer, char *out, size_t room)
{
	struct unwrapper *unwrapper = layer->unwrapper;
	struct layer *below = layer->below;
	z_stream *zlib = &layer->zlib;

	zlib->next_out = (u8 *)out;
	zlib->avail_out = room;
	while (zlib->avail_out == room && !layer->ended) {
		int status;

		zlib->avail_in = peek(below, 1);
		zlib->next_in = (u8 *)ready(below);
		if (unwrapper->error)
			break;
		status = inflate(zlib, Z_NO_FLUSH);
		below->start = below->end - zlib->avail_in;
		layer->ended = status != Z_OK;
		if (status == Z_STREAM_END && layer->is_gzip && starts_with(below, "\x1f\x8b"))
			layer->ended = inflateReset(zlib) != Z_OK;
		else if (status == Z_BUF_ERROR)
			note_cut(unwrapper);
		else if (status != Z_OK && status != Z_STREAM_END && !unwrapper->error)
			fail(&unwrapper->error,
			     "the compressed data of %s is damaged (%s); copy it again, as a binary file",
			     unwrapper->source->name, zlib->msg ?: zError(status));
	}
	return count_inflated(layer, room - zlib->avail_out);
}

/* `adb shell` without exec-out turns every line feed into CR LF, even in deflated data. */
static size_t drop_returns(struct layer *layer, char *out, size_t room)
{
	struct layer *below = layer->below;
	const size_t returns = layer->returns;
	size_t made = 0;

	for (size_t left; made < room && (left = peek(below, returns + 1));) {
		if (left > returns && !memcmp(ready(below), &"\r\r\n"[2 - returns], returns + 1))
			below->start += returns;
		out[made++] = below->bytes[below->start++];
	}
	return made;
}

static gunichar take_unit(struct layer *layer)
{
	const u8 *at = ready(layer->below);

	layer->below->start += 2;
	return at[!layer->big_endian] << 8 | at[layer->big_endian];
}

/* PowerShell's > writes UTF-16. iconv would load a library, which the static reader cannot. */
static size_t narrow_utf16(struct layer *layer, char *out, size_t room)
{
	size_t made = 0;

	while (room - made >= 4 && peek(layer->below, 2) >= 2) {
		gunichar c = take_unit(layer);

		if (c >> 10 == 0xd800 >> 10 && peek(layer->below, 2) >= 2)
			c = 0x10000 + ((c & 0x3ff) << 10 | (take_unit(layer) & 0x3ff));
		made += g_unichar_to_utf8(c, out + made);
	}
	return made;
}

static struct layer *push(struct unwrapper *unwrapper,
			  size_t (*decode)(struct layer *layer, char *out, size_t room))
{
	struct layer *layer = g_new0(struct layer, 1);

	layer->unwrapper = unwrapper;
	layer->below = unwrapper->top;
	layer->decode = decode;
	layer->depth = unwrapper->source->depth + 1;
	layer->capacity = BUFFER_BYTES;
	layer->bytes = g_malloc(layer->capacity);
	if (decode == inflate_some && inflateInit2(&layer->zlib, GZIP_OR_ZLIB) != Z_OK)
		fail(&unwrapper->error, "no memory to inflate %s", unwrapper->source->name);
	unwrapper->top = layer;
	unwrapper->is_compressed |= decode == inflate_some;
	return layer;
}

static size_t read_layer(void *context, char *out, size_t room)
{
	struct layer *layer = context;
	size_t size = peek(layer, 1);

	size = MIN(size, room);
	memcpy(out, ready(layer), size);
	layer->start += size;
	return size;
}

#ifdef WITHOUT_LIBARCHIVE
static bool unwrap_packed(struct unwrapper *unwrapper, size_t size)
{
	return false;
}

static bool is_archive(const struct layer *layer, size_t size)
{
	return false;
}

static void close_packed(struct layer *layer)
{
}
#else
static size_t unpack_some(struct layer *layer, char *out, size_t room)
{
	struct unwrapper *unwrapper = layer->unwrapper;
	const size_t made = packed_read(layer->packed, out, room);

	if (!made && packed_is_cut(layer->packed))
		note_cut(unwrapper);
	if (!unwrapper->error)
		packed_ok(layer->packed, unwrapper->source->name, &unwrapper->error);
	return count_inflated(layer, made);
}

static bool unwrap_packed(struct unwrapper *unwrapper, size_t size)
{
	struct layer *below = unwrapper->top;
	struct packed *packed;

	if (!packed_recognises(PACKED_STREAM, ready(below), size))
		return false;
	packed = packed_open(PACKED_STREAM, read_layer, below);
	packed_next(packed);
	unwrapper->source->depth += packed_nr_layers(packed) - 1;
	unwrapper->is_compressed = true;
	push(unwrapper, unpack_some)->packed = packed;
	return true;
}

static bool is_archive(const struct layer *layer, size_t size)
{
	return packed_recognises(PACKED_ARCHIVE, ready(layer), size);
}

static void close_packed(struct layer *layer)
{
	g_clear_pointer(&layer->packed, packed_close);
}
#endif

static bool is_zlib(const u8 *at, const u8 *end)
{
	return end - at >= 2 && at[0] == 0x78 && at[1] && !(at[1] & 0x20) &&
	       (at[0] << 8 | at[1]) % 31 == 0;
}

/* `atrace -z` prints its progress, a line "TRACE:", then a zlib stream. */
static bool unwrap_atrace(struct unwrapper *unwrapper, size_t size)
{
	struct layer *top = unwrapper->top;
	const u8 *end = ready(top) + size;
	const u8 *at = memmem(ready(top), size, "TRACE:", strlen("TRACE:"));
	size_t returns = 0;

	if (!at)
		return false;
	for (at += strlen("TRACE:"); at < end && *at == '\r' && returns < 2; at++)
		returns++;
	if (at == end || *at != '\n' || !is_zlib(at + 1, end))
		return false;
	top->start += at + 1 - ready(top);
	if (returns)
		push(unwrapper, drop_returns)->returns = returns;
	push(unwrapper, inflate_some);
	return true;
}

static bool unwrap_one(struct unwrapper *unwrapper)
{
	struct layer *top = unwrapper->top;
	const size_t size = peek(top, BUFFER_BYTES);
	const bool big_endian = starts_with(top, "\xfe\xff");

	/* What shows in an archive's head may belong to any of its files. */
	if (is_archive(top, size))
		return false;
	if (starts_with(top, "\x1f\x8b") || is_zlib(ready(top), ready(top) + size)) {
		push(unwrapper, inflate_some)->is_gzip = *ready(top) == 0x1f;
		return true;
	}
	if (big_endian || starts_with(top, "\xff\xfe")) {
		top->start += 2;
		push(unwrapper, narrow_utf16)->big_endian = big_endian;
		return true;
	}
	return unwrap_packed(unwrapper, size) || unwrap_atrace(unwrapper, size);
}

/* Inflating is far quicker than parsing, so a file past the ratio is refused before any parser. */
static void inflate_ahead(struct layer *top)
{
	while (peek(top, top->capacity) > top->capacity / 2 && !top->ended &&
	       top->capacity <= RATIO_FROM_BYTES) {
		top->capacity = MIN(4 * top->capacity, RATIO_FROM_BYTES + 2 * BUFFER_BYTES);
		top->bytes = g_realloc(top->bytes, top->capacity);
	}
}

static ssize_t read_stream(void *cookie, char *out, size_t room)
{
	return (ssize_t)read_layer(((struct unwrapper *)cookie)->top, out, room);
}

struct unwrapper *unwrapper_new(struct import_source *source, int fd, struct writer *writer)
{
	struct unwrapper *unwrapper = g_new0(struct unwrapper, 1);
	const bool at_start = lseek(fd, 0, SEEK_CUR) == 0;

	source->unpacking = source->unpacking ?: &unwrapper->unpacking;
	unwrapper->source = source;
	unwrapper->fd = fd;
	unwrapper->writer = writer;
	push(unwrapper, read_file);
	while (unwrap_one(unwrapper) && !unwrapper->error &&
	       unpacking_check_depth(source, ++source->depth, &unwrapper->error))
		;
	if (unwrapper->is_compressed)
		inflate_ahead(unwrapper->top);
	source->head_size = peek(unwrapper->top, BUFFER_BYTES);
	source->head_size = MIN(source->head_size, BUFFER_BYTES);
	if (!source->head_size && unwrapper->is_cut && !unwrapper->error)
		fail(&unwrapper->error,
		     "%s is cut short before the end of its first compressed block; copy it again",
		     source->name);
	source->head = memcpy(unwrapper->head, ready(unwrapper->top), source->head_size);
	source->fd = at_start && !unwrapper->top->below ? fd : -1;
	unwrapper->stream = fopencookie(unwrapper, "r",
					(cookie_io_functions_t){ .read = read_stream });
	if (!unwrapper->stream && !unwrapper->error)
		fail_errno(&unwrapper->error, "cannot read %s", source->name);
	source->stream = unwrapper->stream;
	return unwrapper;
}

bool unwrapper_ok(const struct unwrapper *unwrapper, GError **error)
{
	if (unwrapper->error)
		g_propagate_error(error, g_error_copy(unwrapper->error));
	return !unwrapper->error;
}

void unwrapper_free(struct unwrapper *unwrapper)
{
	g_clear_pointer(&unwrapper->stream, fclose);
	while (unwrapper->top) {
		struct layer *layer = unwrapper->top;

		unwrapper->top = layer->below;
		if (layer->decode == inflate_some)
			inflateEnd(&layer->zlib);
		close_packed(layer);
		g_free(layer->bytes);
		g_free(layer);
	}
	if (unwrapper->source->unpacking == &unwrapper->unpacking)
		unwrapper->source->unpacking = NULL;
	g_clear_error(&unwrapper->error);
	g_free(unwrapper);
}
