/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc/cpuinfo says of each CPU. */
#ifndef PWR_CAPTURE_MACHINE_CPUINFO_H
#define PWR_CAPTURE_MACHINE_CPUINFO_H

#include "base/base.h"

/*
 * The file below root: for each CPU, a table from a field's name to its value, both interned. On
 * x86 each entry can cost an IPI, so there only the first is read.
 */
GPtrArray *cpuinfo_read(const char *root);
/* A field of the first CPU, or NULL. The file is read once for each root. */
const char *cpuinfo_field(const char *root, const char *name);
bool cpuinfo_has_flag(const char *root, const char *flag);

#endif
