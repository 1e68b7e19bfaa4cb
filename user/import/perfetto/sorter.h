/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Puts any number of items in order of time, in bounded memory. A trace holds each CPU's events in
 * bundles, and a quiet CPU's may come minutes late, so no window of events would be wide enough.
 */
#ifndef PWR_IMPORT_PERFETTO_SORTER_H
#define PWR_IMPORT_PERFETTO_SORTER_H

#include "base/base.h"

#define MAX_ITEM_BYTES 2048

/* Every item starts with this. */
struct item_head {
	u64 time_ns;
	u32 size;
	u32 cpu;
};

struct sorter;

struct sorter *sorter_new(void);
void sorter_free(struct sorter *sorter);
/* Room for an item, with its head filled in. It is valid until the next call. */
void *sorter_add(struct sorter *sorter, u64 time_ns, u32 cpu, size_t size);
/*
 * The next item, valid until the next call; NULL at the end. Those of one time keep their order.
 * Nothing may be added after the first call.
 */
const void *sorter_next(struct sorter *sorter);
/* To its user, a sorter that cannot use its temporary file simply ends early: this says why. */
bool sorter_ok(const struct sorter *sorter, GError **error);

#endif
