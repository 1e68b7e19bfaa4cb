// SPDX-License-Identifier: GPL-2.0
#include "symbols/elf/compressed.h"

#include <elfutils/libdwelf.h>
#include <unistd.h>

#include "libraries.h"
#include "symbols/elf/identity.h"

#ifndef WITHOUT_LIBZSTD
#include <zstd.h>
#endif

#define MAX_ZSTD_BYTES (2ULL << 30)

bool is_compressed_kernel_file(const char *path)
{
	static const char *const suffixes[] = { ".gz", ".xz", ".zst", NULL };
	const char *suffix = strrchr(path, '.');

	return suffix && g_strv_contains(suffixes, suffix) &&
	       (strstr(path, ".ko.") || strstr(path, "vmlinux"));
}

static int open_with_libdw(int fd)
{
	g_autoptr(Elf) elf = NULL;
	const char *bytes;
	size_t size;

	elf_version(EV_CURRENT);
	elf = dwelf_elf_begin(fd);
	bytes = elf_kind(elf) == ELF_K_ELF ? elf_rawfile(elf, &size) : NULL;
	return bytes ? open_bytes(bytes, size) : -1;
}

#ifdef WITHOUT_LIBZSTD
static int open_with_libzstd(int fd)
{
	return -1;
}
#else
G_DEFINE_AUTOPTR_CLEANUP_FUNC(ZSTD_DStream, ZSTD_freeDStream)

static int open_with_libzstd(int fd)
{
	g_autoptr(GMappedFile) file = g_mapped_file_new_from_fd(fd, false, NULL);
	g_autoptr(ZSTD_DStream) stream = ZSTD_createDStream();
	g_autofree char *block = g_malloc(ZSTD_DStreamOutSize());
	const int copy = file && stream ? open_bytes("", 0) : -1;
	ZSTD_inBuffer in;

	if (copy < 0)
		return -1;
	in = (ZSTD_inBuffer){ g_mapped_file_get_contents(file), g_mapped_file_get_length(file) };
	for (u64 total = 0; total < MAX_ZSTD_BYTES;) {
		ZSTD_outBuffer out = { block, ZSTD_DStreamOutSize() };
		const size_t wanted = ZSTD_decompressStream(stream, &out, &in);

		if (ZSTD_isError(wanted) || write(copy, block, out.pos) != (ssize_t)out.pos)
			break;
		if (!wanted)
			return copy;
		if (in.pos == in.size && out.pos < out.size)
			break;
		total += out.pos;
	}
	close(copy);
	return -1;
}
#endif

/* libdw reads zstd only where it was built to, which on Debian 12 it was not. */
int open_decompressed(int fd)
{
	int copy = open_with_libzstd(fd);

	if (copy < 0)
		copy = open_with_libdw(fd);
	close(fd);
	return copy;
}
