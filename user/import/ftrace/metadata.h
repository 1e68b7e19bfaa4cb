/* SPDX-License-Identifier: GPL-2.0 */
/* The lines around a trace's events, which tell of its CPUs, its buffers and its threads. */
#ifndef PWR_IMPORT_FTRACE_METADATA_H
#define PWR_IMPORT_FTRACE_METADATA_H

#include "base/sysfs.h"
#include "translate/buffer_stats.h"

struct metadata {
	struct buffer_stats buffers;
	u32 nr_headers; /* files of several buffers that were joined have one each */
	GHashTable *dumped_pids; /* tid -> pid */
	bool in_thread_dump;

	/* From each CPU's statistics, as tracefs and trace-cmd print them. */
	u64 stats_cpu; /* whose lines are being read, plus one; or 0 */
	u64 overruns;
	u32 dropped[MAX_CPUS]; /* the newest events, by a full buffer that does not overwrite */
};

void metadata_init(struct metadata *metadata);
void metadata_clear(struct metadata *metadata);
/* Takes a line that is no event. False if it is of no known kind. */
bool metadata_read(struct metadata *metadata, const char *line);

#endif
