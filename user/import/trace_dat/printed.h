/* SPDX-License-Identifier: GPL-2.0 */
/* Markers are text by nature, and vendors' events differ too much for a table: those are printed. */
#ifndef PWR_IMPORT_TRACE_DAT_PRINTED_H
#define PWR_IMPORT_TRACE_DAT_PRINTED_H

#include "import/trace_dat/names.h"
#include "tracepoints/decoder.h"

struct printer;

struct printer *printer_new(const struct dat_contents *contents, struct dat_names *names);
void printer_free(struct printer *printer);

/* A driver's own event for markers, whose format starts as "%c|%d|" or "B|%d|" does. */
bool is_vendor_marker(const struct event_format *format);
/* Returns "NAME: FIELDS", which lasts until the next call. */
char *printer_print(struct printer *printer, const struct event_format *format,
		    const struct tracepoint *event);

#endif
