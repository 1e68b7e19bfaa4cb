/* SPDX-License-Identifier: GPL-2.0 */
/* A sample has only its thread's number. The names come in records of their own. */
#ifndef PWR_IMPORT_PERF_DATA_THREADS_H
#define PWR_IMPORT_PERF_DATA_THREADS_H

#include "import/perf_data/recording.h"
#include "translate/translate.h"

struct threads {
	GHashTable *by_tid;
	struct translator *translator;
};

void threads_init(struct threads *threads, struct translator *translator);
void threads_clear(struct threads *threads);
/* For a COMM or a FORK. False if malformed. */
bool threads_read(struct threads *threads, const struct perf_record *record);
/* Tells the translator who a sample's thread is, unless it knows. */
void threads_introduce(struct threads *threads, const struct perf_record *sample);
/* From tid to pid, to be freed. */
GHashTable *threads_pids(const struct threads *threads);

#endif
