/* SPDX-License-Identifier: GPL-2.0 */
/* The file's own lists of the kernel's functions and of the threads' names. */
#ifndef PWR_IMPORT_TRACE_DAT_NAMES_H
#define PWR_IMPORT_TRACE_DAT_NAMES_H

#include "import/trace_dat/contents.h"
#include "symbols/kallsyms.h"

struct dat_names;

/* NULL if they are past the file's limit. */
struct dat_names *dat_names_new(const struct dat_contents *contents, struct dat_file *file);
void dat_names_free(struct dat_names *names);

/* A symbol_finder, whose context is the names. Its texts are interned. */
struct kallsym dat_names_function(void *context, u64 address);
/* The name that a thread had at the end of the trace, padded with NUL; empty if it is not known. */
const char *dat_names_comm(struct dat_names *names, u32 tid);

#endif
