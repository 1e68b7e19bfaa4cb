/* SPDX-License-Identifier: GPL-2.0 */
/* The file's own lists of the kernel's functions and strings, as libtraceevent holds them. */
#ifndef PWR_IMPORT_TRACE_DAT_NAMES_H
#define PWR_IMPORT_TRACE_DAT_NAMES_H

#include <event-parse.h>

#include "tracepoints/kernel_names.h"

struct kernel_names *trace_dat_names(struct tep_handle *tep, struct functions *functions);

#endif
