// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/file.h"

#include <errno.h>
#include <libdeflate.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

#include "import/huge_pages.h"
#include "libraries.h"

#ifndef WITHOUT_LIBZSTD
#include <zstd.h>
#endif

#define MAX_HELD_MIB 192
#define MAX_RATIO 200
#define RATIO_FROM_BYTES (64U << 20)
#define INFLATE_IT "'trace-cmd convert --compression none -i FILE -o PLAIN'"

bool dat_file_open(struct dat_file *file, const char *name, int fd)
{
	struct stat status;
	void *map = MAP_FAILED;

	*file = (struct dat_file){ name, fd, .blocks = g_ptr_array_new_with_free_func(g_free) };
	if (fstat(fd, &status) == 0)
		map = mmap(NULL, status.st_size, PROT_READ, MAP_PRIVATE, fd, 0);
	if (map == MAP_FAILED)
		return fail_errno(&file->error, "cannot read %s", name);
	file->all = (struct bytes){ map, status.st_size };
	return true;
}

void dat_file_clear(struct dat_file *file)
{
	if (file->all.at)
		munmap((void *)file->all.at, file->all.left);
	g_clear_error(&file->error);
	g_clear_pointer(&file->blocks, g_ptr_array_unref);
	libdeflate_free_decompressor(file->zlib);
#ifndef WITHOUT_LIBZSTD
	ZSTD_freeDCtx(file->zstd);
#endif
}

bool dat_fail(struct dat_file *file, const char *format, ...)
{
	g_autofree char *message = NULL;
	va_list args;

	va_start(args, format);
	message = g_strdup_vprintf(format, args);
	va_end(args);
	return !file->error && fail(&file->error, "%s %s", file->name, message);
}

bool dat_damaged(struct dat_file *file, const char *where)
{
	return dat_fail(file, "is a trace.dat file that is damaged in %s; " DAT_COPY_AGAIN, where);
}

struct bytes dat_from(const struct dat_file *file, u64 offset)
{
	struct bytes rest = file->all;

	take_bytes(&rest, offset);
	return rest;
}

size_t dat_read(struct dat_file *file, u64 offset, void *out, size_t size)
{
	ssize_t count;

	if (file->error || offset >= file->all.left)
		return 0;
	count = TEMP_FAILURE_RETRY(pread(file->fd, out, size, (off_t)offset));
	return count < 0 ? fail_errno(&file->error, "cannot read %s", file->name) : (size_t)count;
}

bool dat_hold(struct dat_file *file, u64 bytes)
{
	file->held_bytes += bytes;
	return file->held_bytes <= (u64)MAX_HELD_MIB << 20 ||
	       dat_fail(
		       file,
		       "needs more than the limit of %d MiB for its tables and buffers; if it is sound, inflate it with " INFLATE_IT
		       ", or import what 'trace-cmd report -t' prints of it",
		       MAX_HELD_MIB);
}

bool dat_give(struct dat_file *file, u64 bytes)
{
	file->given_bytes += bytes;
	return file->given_bytes <= MAX(RATIO_FROM_BYTES, MAX_RATIO * (u64)file->all.left) ||
	       dat_fail(
		       file,
		       "inflates to more than the limit of %d times its size; if it is sound, inflate it with " INFLATE_IT,
		       MAX_RATIO);
}

#ifdef WITHOUT_LIBZSTD
static bool start_zstd(struct dat_file *file)
{
	return dat_fail(file, "is compressed with zstd; inflate it with " INFLATE_IT
			      ", since " WITHOUT_LIBZSTD);
}

static bool inflate_zstd(struct dat_file *file, struct bytes in, void *out, size_t size)
{
	return false;
}
#else
static bool start_zstd(struct dat_file *file)
{
	file->zstd = ZSTD_createDCtx();
	return file->zstd || dat_fail(file, "cannot be inflated, for lack of memory");
}

static bool inflate_zstd(struct dat_file *file, struct bytes in, void *out, size_t size)
{
	return file->zstd && ZSTD_decompressDCtx(file->zstd, out, size, in.at, in.left) == size;
}
#endif

static bool inflate_zlib(struct dat_file *file, struct bytes in, void *out, size_t size)
{
	return file->zlib && libdeflate_zlib_decompress(file->zlib, in.at, in.left, out, size,
							NULL) == LIBDEFLATE_SUCCESS;
}

bool dat_set_compression(struct dat_file *file, const char *algorithm)
{
	if (!strcmp(algorithm, "none"))
		return true;
	if (!strcmp(algorithm, "zstd"))
		return start_zstd(file);
	if (strcmp(algorithm, "zlib") != 0)
		return dat_fail(
			file,
			"is compressed with neither zstd nor zlib; inflate it with " INFLATE_IT);
	file->zlib = libdeflate_alloc_decompressor();
	return file->zlib || dat_fail(file, "cannot be inflated, for lack of memory");
}

bool dat_inflate(struct dat_file *file, struct bytes compressed, void *out, size_t size)
{
	return inflate_zstd(file, compressed, out, size) ||
	       inflate_zlib(file, compressed, out, size) ||
	       dat_damaged(file, "its compressed data");
}

struct bytes dat_inflate_section(struct dat_file *file, struct bytes section)
{
	const u32 compressed_size = take_u32(&section), size = take_u32(&section);
	const struct bytes compressed = take_bytes(&section, compressed_size);
	const struct bytes nothing = { section.at, .bad = true };
	u8 *block;

	if (compressed.bad || !dat_hold(file, size) || !dat_give(file, size))
		return nothing;
	block = malloc_huge(size + 1);
	g_ptr_array_add(file->blocks, block);
	return dat_inflate(file, compressed, block, size) ?
		       (struct bytes){ block, size, section.is_big_endian } :
		       nothing;
}
