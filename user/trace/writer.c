// SPDX-License-Identifier: GPL-2.0
#include "trace/writer.h"

#include <errno.h>
#include <libdeflate.h>

#define FASTEST_LEVEL 1
#define MAX_VECTORS 256
#define MAX_PENDING_BYTES (4U << 20)
#define SITES_CHUNK_BYTES (256U << 10)

struct writer {
	int fd;
	char *path;
	struct libdeflate_compressor *deflater; /* NULL if it does not compress */
	write_fn write;
	void *write_context;
	int error; /* the first errno */
	u32 sequence;
	u64 offset;

	/* Not yet written. */
	struct iovec vectors[MAX_VECTORS];
	int nr_vectors;
	size_t pending_bytes;
	GPtrArray *copies; /* what the vectors point to, unless it is borrowed */
	GByteArray *sites;
};

int skip_vectors(struct iovec **vectors, int count, size_t size)
{
	struct iovec *vector = *vectors;

	for (; count && size >= vector->iov_len; count--, vector++)
		size -= vector->iov_len;
	if (count) {
		vector->iov_base = (u8 *)vector->iov_base + size;
		vector->iov_len -= size;
	}
	*vectors = vector;
	return count;
}

int write_vectors(void *context, int fd, struct iovec *vectors, int count, u64 offset)
{
	while (count) {
		ssize_t written = pwritev(fd, vectors, count, (off_t)offset);

		if (written <= 0)
			return written ? -errno : -ENOSPC;
		offset += written;
		count = skip_vectors(&vectors, count, written);
	}
	return 0;
}

static void write_pending(struct writer *writer)
{
	if (!writer->error && writer->nr_vectors)
		writer->error = -writer->write(writer->write_context, writer->fd, writer->vectors,
					       writer->nr_vectors, writer->offset);
	writer->offset += writer->pending_bytes;
	writer->nr_vectors = 0;
	writer->pending_bytes = 0;
	g_ptr_array_set_size(writer->copies, 0);
}

static void queue(struct writer *writer, const void *data, size_t size)
{
	writer->vectors[writer->nr_vectors++] = (struct iovec){ (void *)data, size };
	writer->pending_bytes += size;
}

static void *keep(struct writer *writer, void *memory)
{
	g_ptr_array_add(writer->copies, memory);
	return memory;
}

struct writer *writer_new(int fd, const char *path, bool compress)
{
	static const struct file_header file_header = {
		.magic = { '\x89', 'P', 'W', 'R', '\r', '\n', '\x1a', '\n' },
		.version = FILE_VERSION,
	};
	struct writer *writer = g_new0(struct writer, 1);

	writer->fd = fd;
	writer->path = g_strdup(path);
	writer->deflater = compress ? libdeflate_alloc_compressor(FASTEST_LEVEL) : NULL;
	writer->write = write_vectors;
	writer->copies = g_ptr_array_new_with_free_func(g_free);
	writer->sites = g_byte_array_new();
	queue(writer, &file_header, sizeof(file_header));
	return writer;
}

void writer_free(struct writer *writer)
{
	if (!writer)
		return;
	g_ptr_array_unref(writer->copies);
	g_byte_array_unref(writer->sites);
	libdeflate_free_compressor(writer->deflater);
	g_free(writer->path);
	g_free(writer);
}

void writer_set_output(struct writer *writer, write_fn write, void *context)
{
	writer->write = write;
	writer->write_context = context;
}

/* NULL where deflating would not make it smaller. */
static void *deflated(struct writer *writer, const void *data, size_t *size)
{
	void *out = g_malloc(*size);
	const size_t stored = libdeflate_zlib_compress(writer->deflater, data, *size, out,
						       *size - 1);

	if (!stored) {
		g_free(out);
		return NULL;
	}
	*size = stored;
	return out;
}

static void add_chunk(struct writer *writer, struct chunk_header header, const void *data,
		      size_t size, bool borrow)
{
	void *smaller;

	if (size > CHUNK_MAX_BYTES && !writer->error)
		writer->error = EFBIG;
	if (!size || writer->error)
		return;
	if (writer->nr_vectors + 2 > MAX_VECTORS || writer->pending_bytes > MAX_PENDING_BYTES)
		write_pending(writer);

	header.sequence = writer->sequence++;
	header.raw_bytes = size;
	smaller = writer->deflater ? deflated(writer, data, &size) : NULL;
	if (smaller) {
		header.flags = CHUNK_DEFLATED;
		data = keep(writer, smaller);
	} else if (!borrow) {
		data = keep(writer, g_memdup2(data, size));
	}
	chunk_seal(&header, data, size);
	queue(writer, keep(writer, g_memdup2(&header, sizeof(header))), sizeof(header));
	queue(writer, data, size);
}

static void add_sites(struct writer *writer)
{
	add_chunk(writer, (struct chunk_header){ .type = CHUNK_SITES }, writer->sites->data,
		  writer->sites->len, false);
	g_byte_array_set_size(writer->sites, 0);
}

void writer_chunk(struct writer *writer, u32 type, const void *payload, size_t size)
{
	add_sites(writer);
	add_chunk(writer, (struct chunk_header){ .type = type }, payload, size, false);
}

void writer_ring(struct writer *writer, u32 cpu, u32 lane, u64 position, const void *data,
		 size_t size)
{
	const u8 *at = data;

	add_sites(writer);
	while (size) {
		size_t part = MIN(size, RING_CHUNK_MAX_BYTES - position % RING_CHUNK_MAX_BYTES);
		struct chunk_header header = {
			.type = CHUNK_RING,
			.cpu = cpu,
			.lane = lane,
			.flags = writer->deflater ? 0 : CHUNK_QUICK_SUM,
			.position = position,
		};

		add_chunk(writer, header, at, part, writer->write != write_vectors);
		at += part;
		position += part;
		size -= part;
	}
}

void writer_header(struct writer *writer, const struct trace_header *header)
{
	g_autoptr(GByteArray) out = g_byte_array_new();

	trace_header_encode(header, out);
	writer_chunk(writer, CHUNK_HEAD, out->data, out->len);
}

void writer_site(struct writer *writer, const struct site *site)
{
	site_encode(site, writer->sites);
	if (writer->sites->len >= SITES_CHUNK_BYTES)
		add_sites(writer);
}

void writer_totals(struct writer *writer, const struct pwr_site_totals *totals, size_t count)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	g_autoptr(GByteArray) entry = g_byte_array_new();

	for (size_t i = 0; i < count; i++) {
		put_uint(entry, totals[i].id);
		put_uint(entry, totals[i].counts.arms);
		put_uint(entry, totals[i].counts.cancels);
		put_uint(entry, totals[i].counts.expiries);
		put_uint(entry, totals[i].counts.callback_ns);
		put_entry(out, entry);
	}
	writer_chunk(writer, CHUNK_TOTALS, out->data, out->len);
}

G_GNUC_PRINTF(4, 0)
static void write_text(struct writer *writer, u32 type, const char *key, const char *format,
		       va_list args)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	g_autofree char *text = g_strdup_vprintf(format, args);

	if (key)
		put_string(out, key);
	put_string(out, text);
	writer_chunk(writer, type, out->data, out->len);
}

void writer_property(struct writer *writer, const char *key, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_text(writer, CHUNK_PROPERTIES, key, format, args);
	va_end(args);
}

void writer_note(struct writer *writer, const char *format, ...)
{
	va_list args;

	va_start(args, format);
	write_text(writer, CHUNK_NOTES, NULL, format, args);
	va_end(args);
}

void writer_reader_child(struct writer *writer, u32 pid)
{
	g_autoptr(GByteArray) out = g_byte_array_new();

	put_uint(out, pid);
	writer_chunk(writer, CHUNK_READER_CHILD, out->data, out->len);
}

static void write_time_and_losses(struct writer *writer, u32 type, u64 time_ns,
				  const struct lane_loss *losses, size_t nr_losses)
{
	g_autoptr(GByteArray) out = g_byte_array_new();

	put_uint(out, time_ns);
	put_uint(out, nr_losses);
	for (size_t i = 0; i < nr_losses; i++) {
		put_uint(out, losses[i].cpu);
		put_uint(out, losses[i].lane);
		put_uint(out, losses[i].lost);
	}
	writer_chunk(writer, type, out->data, out->len);
}

void writer_progress(struct writer *writer, u64 time_ns, const struct lane_loss *losses,
		     size_t nr_losses)
{
	write_time_and_losses(writer, CHUNK_PROGRESS, time_ns, losses, nr_losses);
}

void writer_end(struct writer *writer, u64 end_ns, const struct lane_loss *losses, size_t nr_losses)
{
	write_time_and_losses(writer, CHUNK_END, end_ns, losses, nr_losses);
	writer_flush(writer);
}

void writer_flush(struct writer *writer)
{
	add_sites(writer);
	write_pending(writer);
}

u64 writer_bytes(const struct writer *writer)
{
	return writer->offset;
}

bool writer_ok(const struct writer *writer, GError **error)
{
	errno = writer->error;
	return !writer->error || fail_errno(error, "cannot write %s", writer->path);
}
