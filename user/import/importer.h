/* SPDX-License-Identifier: GPL-2.0 */
/* An importer turns one foreign format into a result. Formats are told apart by content. */
#ifndef PWR_IMPORT_IMPORTER_H
#define PWR_IMPORT_IMPORTER_H

#include "trace/writer.h"
#include "import/source.h"

/* Kinds of file that are refused by name come late, and ftrace text takes whatever is left. */
#define IMPORT_ORDER_FIRST (-100)
#define IMPORT_ORDER_REFUSED 900
#define IMPORT_ORDER_LAST 1000

struct importer {
	int order; /* the lowest that recognises the source takes it */
	bool (*recognises)(const struct import_source *source);
	/* Writes a whole result, from writer_header() to writer_end(). */
	bool (*import)(struct import_source *source, struct writer *writer, GError **error);
};

DECLARE_REGISTRY(importers);
#define DEFINE_IMPORTER(importer) REGISTER(importers, importer)

/* Imports what fd gives. The caller fills in the source's name and settings. */
bool import_stream(struct import_source *source, int fd, struct writer *writer, GError **error);
/* Imports path, or standard input for "-", and replaces output only if that succeeds. */
bool import_file(const char *path, const char *output, const struct settings *settings,
		 GError **error);

/* Refuses a trace that lasts longer than a result can. */
bool import_check_span(const char *name, u64 span_ns, u32 nr_cpus, GError **error);

#endif
