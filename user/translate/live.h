/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A translator for a trace that is still being recorded. Its caller writes the header and the end
 * of each result, and knows the processes. Records go to translator_add(), as for an import.
 */
#ifndef PWR_TRANSLATE_LIVE_H
#define PWR_TRANSLATE_LIVE_H

#include "translate/translate.h"

struct translator *translator_new_live(struct functions *functions, thread_identifier identify,
				       void *context);
/* For a CPU that is offline before the first record: its own first event then brings it back. */
void translator_set_offline(struct translator *translator, u32 cpu);
/* Before the first record of each result. */
void translator_begin_result(struct translator *translator, struct writer *writer);
/* After the last record of all: settles what only a later one could have explained. */
void translator_stop(struct translator *translator, const struct trace_header *header, u64 end_ns);
/* Writes all that is new. sites, from id to struct site, is brought up to date. */
void translator_flush(struct translator *translator, const struct trace_header *header,
		      GHashTable *sites);
/* Writes the notes of a result. */
void translator_conclude(const struct translator *translator);

/* Of struct lane_loss, in this result; to be freed. */
GArray *translator_losses(const struct translator *translator);
/* Of struct pwr_site_totals, with the expiries so far; to be freed. */
GArray *translator_site_totals(const struct translator *translator);
/* Sites are never freed, so a crowded translator should give way to a new one between results. */
bool translator_is_crowded(const struct translator *translator);

#endif
