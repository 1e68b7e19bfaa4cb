/* SPDX-License-Identifier: GPL-2.0 */
/* Compressed streams and archives, which libarchive tells apart and reads. */
#ifndef PWR_IMPORT_PACKED_H
#define PWR_IMPORT_PACKED_H

#include "import/lines.h"

#define LIBARCHIVE_SONAME "libarchive.so.13"

enum packing {
	PACKED_STREAM, /* xz, zstd, bzip2 or lz4: one file, without a name */
	PACKED_ARCHIVE, /* zip or tar */
};

typedef struct packed packed_t;

/* From a file's first bytes. False too if libarchive is not installed. */
bool packed_recognises(enum packing packing, const void *head, size_t size);

/* Only for what was recognised. It never seeks. */
struct packed *packed_open(enum packing packing, read_fn read, void *context);
void packed_close(struct packed *packed);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(packed_t, packed_close)

/* Goes to the next regular file, and returns its name, which lasts until the next; or NULL. */
const char *packed_next(struct packed *packed);
/* Of that file. Returns 0 at its end, and after any failure. */
size_t packed_read(struct packed *packed, char *out, size_t room);

/* How many times over a stream was compressed. */
u32 packed_nr_layers(const struct packed *packed);
/* Whether reading failed only because the input ended. */
bool packed_is_cut(const struct packed *packed);
/* False if it failed for any other reason. name is for the message. */
bool packed_ok(const struct packed *packed, const char *name, GError **error);

#endif
