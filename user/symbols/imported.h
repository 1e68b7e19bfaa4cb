/* SPDX-License-Identifier: GPL-2.0 */
/* For an importer of addresses: it names them as a capture would, and saves that in its result. */
#ifndef PWR_SYMBOLS_IMPORTED_H
#define PWR_SYMBOLS_IMPORTED_H

#include "symbols/image.h"
#include "trace/event.h"

struct symbols;

/* Lookups are remembered, so add each mapping before any address in it is looked up. */
struct maps *symbols_maps(struct symbols *symbols);
/* arch is interned. namer is asked about what no binary names. */
void symbols_set_origin(struct symbols *symbols, const char *arch, struct code_namer namer);
/* The addresses of a sample with PWR_SAMPLE_USER_WORDS and no kernel part. Returns how many. */
u32 symbols_unwind_sample(struct symbols *symbols, const struct event *event,
			  u64 addresses[SITE_MAX_FRAMES]);
/* Records that a kernel address has no name. module is NULL for the kernel itself. */
void symbols_kernel_unnamed(struct symbols *symbols, u64 address, bool is_return,
			    const char *module, const char *why);

#endif
