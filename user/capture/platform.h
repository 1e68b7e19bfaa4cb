/* SPDX-License-Identifier: GPL-2.0 */
/* What this machine says of itself. */
#ifndef PWR_CAPTURE_PLATFORM_H
#define PWR_CAPTURE_PLATFORM_H

#include "trace/writer.h"

/* Fills in the kernel, and each CPU's presence, topology, core type and idle states. */
void platform_read(struct trace_header *header);
/* Fills in what platform_read() could not: CPUs that were offline, and drivers loaded since. */
void platform_complete(struct trace_header *header);
void platform_write_properties(const struct trace_header *header, struct writer *writer);
/* How far this process's time namespace has moved CLOCK_BOOTTIME. */
s64 platform_clock_offset(void);

#endif
