/* SPDX-License-Identifier: GPL-2.0 */
/* From the events of a trace.dat to a result. */
#ifndef PWR_IMPORT_TRACE_DAT_EVENTS_H
#define PWR_IMPORT_TRACE_DAT_EVENTS_H

#include "trace/writer.h"

/* Writes a whole result. fd is a regular file that starts with DAT_MAGIC. */
bool trace_dat_translate(const char *name, int fd, struct writer *writer, GError **error);

#endif
