/* SPDX-License-Identifier: GPL-2.0 */
/* An importer turns one foreign format into a result. Formats are told apart by content. */
#ifndef PWR_IMPORT_IMPORTER_H
#define PWR_IMPORT_IMPORTER_H

#include <stdio.h>

#include "base/settings.h"
#include "trace/writer.h"

struct import_source {
	const char *name; /* for messages */
	const char *head; /* the first 64 KiB or all of it, with a NUL after */
	size_t head_size;
	FILE *stream; /* from its first byte, already inflated; it cannot seek */
	const struct settings *settings;
};

struct importer {
	int order; /* the lowest that recognises the source takes it */
	bool (*recognises)(const struct import_source *source);
	/* Writes a whole result, from writer_header() to writer_end(). */
	bool (*import)(struct import_source *source, struct writer *writer, GError **error);
};

DECLARE_REGISTRY(importers);
#define DEFINE_IMPORTER(importer) REGISTER(importers, importer)

#endif
