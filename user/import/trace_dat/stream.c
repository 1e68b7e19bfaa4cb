// SPDX-License-Identifier: GPL-2.0
/* libtraceevent's kbuffer believes the lengths in a page, and cannot stop at a cut inside one. */
#include "import/trace_dat/stream.h"

#define RING_PADDING 29
#define RING_TIME_EXTEND 30
#define RING_TIME_STAMP 31
#define RING_STAMP_MASK ((1ULL << (RING_DELTA_BITS + 32)) - 1)

/* These share a word in the page's header. The count of lost events follows the entries. */
#define PAGE_SIZE_MASK ((1U << 27) - 1)
#define PAGE_COUNTS_LOSS (1U << 30)
#define PAGE_FOLLOWS_LOSS (1U << 31)

/* Compressing can add a little to what does not shrink. */
#define MAX_COMPRESSED_BYTES(size) ((u64)(size) + (size) / 8 + 1024)

/* False if the file ends first. */
static bool read_exactly(struct dat_stream *stream, void *out, size_t size)
{
	stream->is_cut = dat_read(stream->file, stream->offset, out, size) < size;
	stream->offset += size;
	return !stream->is_cut;
}

void dat_stream_init(struct dat_stream *stream, struct dat_file *file,
		     const struct dat_contents *contents, struct dat_extent extent, u32 batch_bytes)
{
	u8 count[sizeof(u32)];

	*stream = (struct dat_stream){
		.at = file->all.at,
		.end = file->all.at,
		.is_big_endian = file->all.is_big_endian,
		.long_bytes = contents->long_bytes,
		.file = file,
		.extent = extent,
		.offset = extent.offset,
		.pages_at_once = MAX(batch_bytes / extent.page_bytes, 1U),
	};
	if (extent.is_compressed && read_exactly(stream, count, sizeof(count)))
		stream->chunks_left = load_number(count, sizeof(count), stream->is_big_endian);
}

void dat_stream_clear(struct dat_stream *stream)
{
	g_free(stream->pages);
	stream->file->held_bytes -= stream->capacity;
}

static bool make_room(struct dat_stream *stream, u32 size)
{
	if (size > stream->capacity) {
		if (!dat_hold(stream->file, size - stream->capacity))
			return false;
		g_free(stream->pages);
		stream->pages = g_malloc(size);
		stream->capacity = size;
	}
	return dat_give(stream->file, size);
}

static bool load_plain(struct dat_stream *stream)
{
	const u64 left = stream->extent.offset + stream->extent.size - stream->offset;
	const u32 size = MIN(left, (u64)stream->pages_at_once * stream->extent.page_bytes);

	stream->is_cut = size && stream->offset >= stream->file->all.left;
	if (!size || stream->is_cut || !make_room(stream, size))
		return false;
	stream->loaded = dat_read(stream->file, stream->offset, stream->pages, size);
	stream->is_cut = stream->loaded < size;
	stream->offset += size;
	return true;
}

static bool load_chunk(struct dat_stream *stream)
{
	g_autofree u8 *compressed = NULL;
	u32 compressed_size, size;
	u8 sizes[2 * sizeof(u32)];

	if (!stream->chunks_left || !read_exactly(stream, sizes, sizeof(sizes)))
		return false;
	stream->chunks_left--;
	compressed_size = load_number(sizes, sizeof(u32), stream->is_big_endian);
	size = load_number(sizes + sizeof(u32), sizeof(u32), stream->is_big_endian);
	if (!size || compressed_size > MAX_COMPRESSED_BYTES(size))
		return dat_damaged(stream->file, "its compressed data");
	/* Extents may overlap, so reading a chunk counts for something however little it gives. */
	if (!make_room(stream, size) || !dat_give(stream->file, MAX_COMPRESSED_BYTES(0)))
		return false;
	compressed = g_malloc(compressed_size + 1);
	if (!read_exactly(stream, compressed, compressed_size) ||
	    !dat_inflate(stream->file, (struct bytes){ compressed, compressed_size }, stream->pages,
			 size))
		return false;
	stream->loaded = size;
	return true;
}

static void add_loss(struct dat_stream *stream, u64 events)
{
	stream->follows_loss = true;
	stream->lost += MIN(events, G_MAXUINT32 - stream->lost);
}

/* The page that holds a cut is short of what its lengths say, and that is no damage. */
static void skip_rest_of_page(struct dat_stream *stream)
{
	stream->at = stream->end;
	if (stream->is_cut && stream->next_page > stream->loaded)
		return;
	stream->damaged_pages++;
	add_loss(stream, 0);
}

static void open_page(struct dat_stream *stream, struct bytes page)
{
	const u32 room = stream->extent.page_bytes - sizeof(u64) - stream->long_bytes;
	u32 word, size;

	stream->stamp = take_u64(&page);
	word = take_number(&page, stream->long_bytes);
	size = word & PAGE_SIZE_MASK;
	stream->at = page.at;
	stream->end = page.at + MIN(size, page.left);
	take_bytes(&page, size);
	if (word & PAGE_FOLLOWS_LOSS)
		add_loss(stream,
			 word & PAGE_COUNTS_LOSS ? take_number(&page, stream->long_bytes) : 0);
	if (size > room)
		skip_rest_of_page(stream);
}

bool dat_stream_next_page(struct dat_stream *stream)
{
	u32 start = stream->next_page;

	if (start >= stream->loaded) {
		if (stream->is_cut ||
		    !(stream->extent.is_compressed ? load_chunk : load_plain)(stream))
			return false;
		start = 0;
	}
	stream->next_page = start + stream->extent.page_bytes;
	open_page(stream, (struct bytes){ stream->pages + start,
					  MIN(stream->next_page, stream->loaded) - start,
					  stream->is_big_endian });
	return true;
}

/* Takes one entry. Returns an event's data, and otherwise a cursor that points nowhere. */
static struct bytes take_entry(struct dat_stream *stream, struct bytes *in)
{
	const struct bytes no_event = { 0 };
	u32 type, delta;
	u64 word;

	ring_split_word(take_u32(in), in->is_big_endian, &type, &delta);
	/* Padding without a time fills the rest of the page. With one, it is a discarded event. */
	if (type == RING_PADDING && !delta) {
		take_bytes(in, in->left);
		return no_event;
	}
	if (type != RING_TIME_STAMP)
		stream->stamp += delta;
	if (type && type <= RING_MAX_SHORT_TYPE)
		return take_array(in, type, sizeof(u32));
	word = take_u32(in);
	switch (type) {
	case RING_TIME_EXTEND:
		stream->stamp += word << RING_DELTA_BITS;
		return no_event;
	case RING_TIME_STAMP:
		stream->stamp = (stream->stamp & ~RING_STAMP_MASK) | word << RING_DELTA_BITS |
				delta;
		return no_event;
	case RING_PADDING:
		take_bytes(in, word - sizeof(u32));
		return no_event;
	default:
		/* The word is the length, in which it counts itself. */
		return take_array(in, (word - 1) / sizeof(u32), sizeof(u32));
	}
}

bool dat_stream_next_in_page(struct dat_stream *stream)
{
	struct bytes in = { stream->at, stream->end - stream->at, stream->is_big_endian };
	struct bytes event = { 0 };

	while (in.left && !event.at)
		event = take_entry(stream, &in);
	stream->at = in.at;
	if (in.bad) {
		skip_rest_of_page(stream);
		return false;
	}
	stream->data = event.at;
	stream->size = event.left;
	return event.at;
}
