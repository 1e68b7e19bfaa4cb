/* SPDX-License-Identifier: GPL-2.0 */
/* Reads trace.dat through libtracecmd. It is for a process that then exits: nothing is freed. */
#ifndef PWR_IMPORT_TRACE_DAT_EVENTS_H
#define PWR_IMPORT_TRACE_DAT_EVENTS_H

#include "trace/writer.h"

/* Writes a whole result. False, with *error unset, if the library finds the file damaged. */
bool trace_dat_translate(const char *name, int fd, struct writer *writer, GError **error);

#endif
