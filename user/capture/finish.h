/* SPDX-License-Identifier: GPL-2.0 */
#ifndef PWR_CAPTURE_FINISH_H
#define PWR_CAPTURE_FINISH_H

#include "symbols/symbols.h"

/*
 * Copies a whole result to writer with its stacks unwound, every address that it mentions named,
 * and no raw stack bytes. Unwinds raw's sites in place.
 */
bool finish_result(struct result *raw, const struct trace_header *header, struct symbols *symbols,
		   struct writer *writer, GError **error);

/* Looks up a site's addresses, so that symbols_save() will write their names. */
void finish_name_site(struct symbols *symbols, const struct site *site);

#endif
