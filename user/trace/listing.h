/* SPDX-License-Identifier: GPL-2.0 */
/* The first step of opening a result: which of its chunks are sound, without inflating any. */
#ifndef PWR_TRACE_LISTING_H
#define PWR_TRACE_LISTING_H

#include "trace/result.h"

/*
 * Lists the chunks up to END, or up to the first that is cut or damaged, and sets cut_short and
 * stored_bytes. Fails for a chunk of an unknown required type, or for a compression bomb.
 */
bool list_chunks(struct result *result, GError **error);

#endif
