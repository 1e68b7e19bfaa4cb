/* SPDX-License-Identifier: GPL-2.0 */
/* An event that is enabled in several buffer instances is in the trace once for each of them. */
#ifndef PWR_IMPORT_FTRACE_DUPLICATES_H
#define PWR_IMPORT_FTRACE_DUPLICATES_H

#include "translate/ftrace_record.h"

struct duplicates;

struct duplicates *duplicates_new(void);
void duplicates_free(struct duplicates *duplicates);
/* Whether another instance already gave this record's event. Records come in order of time. */
bool duplicates_is_copy(struct duplicates *duplicates, const struct ftrace_record *record);

#endif
