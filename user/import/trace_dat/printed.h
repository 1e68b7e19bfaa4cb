/* SPDX-License-Identifier: GPL-2.0 */
/* Markers are text by nature, and vendors' events differ too much for a table: those are printed. */
#ifndef PWR_IMPORT_TRACE_DAT_PRINTED_H
#define PWR_IMPORT_TRACE_DAT_PRINTED_H

#include <event-parse.h>

#include "base/base.h"

/* A driver's own event for markers, whose format starts as "%c|%d|" or "B|%d|" does. */
bool is_vendor_marker(const struct tep_event *event);
/* Sets line to "NAME: FIELDS". scratch is only to save allocations. */
void print_event(GString *line, struct trace_seq *scratch, struct tep_event *event,
		 struct tep_record *record);

#endif
