/* SPDX-License-Identifier: GPL-2.0 */
/* Takes off what a trace was wrapped in on its way here: compression, atrace's deflate and UTF-16. */
#ifndef PWR_IMPORT_UNWRAP_H
#define PWR_IMPORT_UNWRAP_H

#include "import/source.h"
#include "trace/writer.h"

#define MAX_WRAPPINGS 4

/* What a file and all the files inside it have used of the limits. */
struct unpacking {
	u64 file_bytes; /* read so far */
	u64 inflated[MAX_WRAPPINGS + 1]; /* by depth */
	u32 nr_members;
	bool is_past_limit; /* of size or of files */
};

/* These fail past a limit: on the wrappings that may come off, and on the bytes that they give. */
bool unpacking_check_depth(const struct import_source *source, u32 depth, GError **error);
bool unpacking_add(const struct import_source *source, u32 depth, u64 bytes, GError **error);

typedef struct unwrapper unwrapper_t;

/* Fills in the source's head and stream from fd, which the caller keeps. writer takes notes. */
struct unwrapper *unwrapper_new(struct import_source *source, int fd, struct writer *writer);
/* To an importer, a stream that fails simply ends: this says why. */
bool unwrapper_ok(const struct unwrapper *unwrapper, GError **error);
void unwrapper_free(struct unwrapper *unwrapper);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(unwrapper_t, unwrapper_free)

#endif
