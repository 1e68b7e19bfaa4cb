/* SPDX-License-Identifier: GPL-2.0 */
/* Gets at the bytes of a trace.dat, plain or compressed, within the limits on memory and work. */
#ifndef PWR_IMPORT_TRACE_DAT_FILE_H
#define PWR_IMPORT_TRACE_DAT_FILE_H

#include "tracepoints/bytes.h"

#define DAT_MAGIC "\x17\x08\x44tracing"
#define DAT_COPY_AGAIN "copy it again, as a binary file"

typedef struct dat_file {
	const char *name; /* for messages */
	int fd;
	struct bytes
		all; /* mapped; what is read of it stays resident, so events do not come from here */
	GError *error; /* the first failure sticks */

	struct libdeflate_decompressor *zlib;
	struct ZSTD_DCtx_s *zstd;
	GPtrArray *blocks; /* that were inflated to last */
	u64 held_bytes;
	u64 given_bytes;
} dat_file_t;

/* The caller keeps fd. Call dat_file_clear() even if this fails. */
bool dat_file_open(struct dat_file *file, const char *name, int fd);
void dat_file_clear(struct dat_file *file);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(dat_file_t, dat_file_clear)

/* These two set the error, if there is none yet, and return false. */
bool dat_fail(struct dat_file *file, const char *format, ...) G_GNUC_PRINTF(2, 3);
bool dat_damaged(struct dat_file *file, const char *where);

/* A cursor from offset to the end, which is bad if the file is shorter. */
struct bytes dat_from(const struct dat_file *file, u64 offset);
/* Returns how many bytes there were, which is fewer at the end of the file and after a failure. */
size_t dat_read(struct dat_file *file, u64 offset, void *out, size_t size);

/* Counts memory that the file asks for, and fails past the limit. */
bool dat_hold(struct dat_file *file, u64 bytes);
/* Counts bytes that are about to be read or inflated, and fails if the file is too small for them. */
bool dat_give(struct dat_file *file, u64 bytes);

bool dat_set_compression(struct dat_file *file, const char *algorithm);
/* Fails unless it gives exactly size bytes. */
bool dat_inflate(struct dat_file *file, struct bytes compressed, void *out, size_t size);
/* The contents of a compressed section, which last as long as the file. Bad after a failure. */
struct bytes dat_inflate_section(struct dat_file *file, struct bytes section);

#endif
