/* SPDX-License-Identifier: GPL-2.0 */
/* Puts records in order of time, within a window. Those of one time keep their order. */
#ifndef PWR_IMPORT_FTRACE_REORDER_H
#define PWR_IMPORT_FTRACE_REORDER_H

#include "translate/ftrace_record.h"

struct reorder;

struct reorder *reorder_new(void);
void reorder_free(struct reorder *reorder);

/* A cleared record to fill in. Its address is valid until a push or a drain has returned it. */
struct ftrace_record *reorder_blank(struct reorder *reorder);
/* Adds that record. A full window returns its earliest, which is valid until the next blank. */
const struct ftrace_record *reorder_push(struct reorder *reorder);
/* Removes and returns the earliest, or NULL. Nothing may be pushed afterwards. */
const struct ftrace_record *reorder_drain(struct reorder *reorder);

#endif
