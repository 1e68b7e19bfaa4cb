/* SPDX-License-Identifier: GPL-2.0 */
/* Imports ftrace text, alone or from inside another file. */
#ifndef PWR_IMPORT_FTRACE_FTRACE_H
#define PWR_IMPORT_FTRACE_FTRACE_H

#include "import/importer.h"
#include "import/lines.h"

struct ftrace_input {
	const char *name; /* for messages */
	const char *kind; /* what it is, such as "systrace page" */
	const char *advice; /* for when it has no events */
	bool has_other_data; /* so lines that are no events, however long, are to be expected */
	read_fn read;
	void *context;
};

bool ftrace_import(const struct ftrace_input *input, struct writer *writer, GError **error);

#endif
