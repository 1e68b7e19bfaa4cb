/* SPDX-License-Identifier: GPL-2.0 */
/* The kernel's events that the translator has a use for. */
#ifndef PWR_TRACEPOINTS_KINDS_H
#define PWR_TRACEPOINTS_KINDS_H

#include "tracepoints/decoder.h"

/* It ends with one that has no path. */
extern const struct tracepoint_kind tracepoint_kinds[];

/* name has no system, since some events have moved to another. NULL if there is none. */
const struct tracepoint_kind *tracepoint_kind_named(const char *name);

#endif
