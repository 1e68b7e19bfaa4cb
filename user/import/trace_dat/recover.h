/* SPDX-License-Identifier: GPL-2.0 */
/* Finds the extents in a file of version 7 that has lost a list of them. */
#ifndef PWR_IMPORT_TRACE_DAT_RECOVER_H
#define PWR_IMPORT_TRACE_DAT_RECOVER_H

#include "import/trace_dat/contents.h"

/* Adds them to the contents, and a missing extent for every other CPU. Fails if there are none. */
bool dat_recover_extents(struct dat_contents *contents, struct dat_file *file);

#endif
