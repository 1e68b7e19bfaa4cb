/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PWR_CLI_REPORT_H
#define PWR_CLI_REPORT_H

#include "analysis/analysis.h"

/* A result, ready to be analysed with the filters and --sysroot of the settings. */
typedef struct opened {
	struct result *result;
	struct symbols *symbols;
	struct analysis *analysis;
} opened_t;

struct opened *opened_new(const char *path, const struct settings *settings, GError **error);
void opened_free(struct opened *opened);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(opened_t, opened_free)

/* Prints the view that the settings ask for, to output_path or, for NULL, standard output. */
bool report_file(const char *path, const struct settings *settings, const char *output_path,
		 GError **error);

#endif
