/* SPDX-License-Identifier: GPL-2.0 */
/* What every fuzzer needs. */
#ifndef PWR_TESTS_FUZZ_H
#define PWR_TESTS_FUZZ_H

#include <stdio.h>
#include <sys/mman.h>
#include <unistd.h>

#include "base/base.h"

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* A file in memory, for code that takes a path or a descriptor. */
typedef struct memory_file {
	int fd;
	char path[32];
} memory_file_t;

static inline struct memory_file memory_file_new(const void *data, size_t size)
{
	struct memory_file file = { memfd_create("fuzz", MFD_CLOEXEC) };

	if (file.fd < 0 || pwrite(file.fd, data, size, 0) != (ssize_t)size)
		g_error("cannot make a file in memory");
	snprintf(file.path, sizeof(file.path), "/proc/self/fd/%d", file.fd);
	return file;
}

static inline void memory_file_clear(struct memory_file *file)
{
	close(file->fd);
}

G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(memory_file_t, memory_file_clear)

/* A refusal must say why, and a success must not. Returns ok, and clears the error. */
static inline bool explained(bool ok, GError **error)
{
	g_assert(ok ? !*error : *error && *(*error)->message);
	g_clear_error(error);
	return ok;
}

#endif
