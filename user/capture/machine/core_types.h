/* SPDX-License-Identifier: GPL-2.0 */
/* Tells a machine's kinds of core apart: by their PMUs on Intel, and by their part numbers on Arm. */
#ifndef PWR_CAPTURE_MACHINE_CORE_TYPES_H
#define PWR_CAPTURE_MACHINE_CORE_TYPES_H

#include "trace/header.h"

/* Gives a type to each CPU that has been online. root is the folder of sys and proc, or "". */
void core_types_find(const char *root, struct trace_header *header);

#endif
