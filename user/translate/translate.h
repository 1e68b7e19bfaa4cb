/* SPDX-License-Identifier: GPL-2.0 */
/* Turns ftrace's records into the events that the module would have recorded. */
#ifndef PWR_TRANSLATE_TRANSLATE_H
#define PWR_TRANSLATE_TRANSLATE_H

#include "translate/buffer_stats.h"
#include "translate/ftrace_record.h"

struct process_change;
struct translator;

struct translator *translator_new(struct writer *writer, struct functions *functions);
/* Records come in order of time. One that is older than its CPU's last counts as lost. */
void translator_add(struct translator *translator, const struct ftrace_record *record);
/* Before a sample, since no record may show its thread. comm is padded with NUL, and may be empty. */
void translator_see_sampled_thread(struct translator *translator, const struct event *sample,
				   const char *comm);
/* A process that the trace found running, at any time. Its name gives way to its main thread's. */
void translator_add_process(struct translator *translator, const struct process_change *found);
/* Writes the header, the sites and the end of the result. dumped_pids maps tids to pids. */
void translator_finish(struct translator *translator, u64 start_ns, u64 end_ns,
		       const struct buffer_stats *buffers, GHashTable *dumped_pids);
/* After that: the CPUs of the result. */
u32 translator_nr_cpus(const struct translator *translator);
void translator_free(struct translator *translator);

/* EV_SAMPLE, or EV_LOST with EVENT_LOST_SAMPLES, in order of time with the records. */
void translator_add_sampled(struct translator *translator, const struct event *event);
/* The result's header takes its architecture, release, counters and topology. It must last. */
void translator_describe(struct translator *translator, const struct trace_header *description);

#endif
