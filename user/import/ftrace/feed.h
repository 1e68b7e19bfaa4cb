/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Takes a trace's records, from text or from trace.dat, to the translator. On the way it puts them
 * in order, gives them their stacks, drops the copies of other buffer instances and counts loss.
 */
#ifndef PWR_IMPORT_FTRACE_FEED_H
#define PWR_IMPORT_FTRACE_FEED_H

#include "import/ftrace/metadata.h"
#include "import/ftrace/perf_script.h"
#include "import/ftrace/reorder.h"
#include "import/ftrace/unused_events.h"

/* The last record that was read for a CPU. */
struct last_record {
	u64 time_ns;
	struct ftrace_record *record;
	u64 sequence; /* if the record's differs, it has left the window */
};

struct feed {
	struct writer *writer;
	struct functions *functions;
	struct reorder *reorder; /* it gives the blank record to fill in */
	struct duplicates *duplicates;
	struct translator *translator;
	struct unused_events *unused;
	struct perf_script *script;
	struct metadata metadata;

	struct ftrace_record *stack_owner; /* the record that stack is being read for, or NULL */
	struct kernel_stack stack;

	u64 events; /* the caller counts them */
	u64 first_ns;
	u64 last_ns;
	u64 gaps;
	u64 lost_events;
	u64 copies; /* of events that another buffer instance gave */
	struct last_record last[MAX_CPUS];
};

struct feed *feed_new(struct writer *writer);
void feed_free(struct feed *feed);

static inline void feed_cover(struct feed *feed, u64 time_ns)
{
	feed->first_ns = MIN(feed->first_ns, time_ns);
	feed->last_ns = MAX(feed->last_ns, time_ns);
}

/* Makes the blank record its CPU's last, before it is pushed. False if it is out of order. */
bool feed_follow(struct feed *feed, struct ftrace_record *record);
void feed_push(struct feed *feed);
/* The gap starts at the CPU's last event so far. events is 0 if their number is not known. */
void feed_add_loss(struct feed *feed, u32 cpu, u32 events);
/* The same for events that the file has lost, which are no part of what the buffers lost. */
void feed_add_cut(struct feed *feed, u32 cpu);

/* A stack is an event of its own, just after the one that it belongs to. Sets stack_owner. */
void feed_begin_stack(struct feed *feed, u32 cpu);
void feed_end_stack(struct feed *feed);

/* After the last record: lost_events is then complete, and the caller may write its notes. */
void feed_drain(struct feed *feed);
/* This and the next end the notes on gaps, and on events out of order. The text is to be freed. */
char *feed_describe_loss(const struct feed *feed);
#define FEED_SORTS_BACK_IN \
	"they are sorted back in, within a window of " G_STRINGIFY(REORDER_WINDOW) " events"
/* Ends the result. name is the trace's, and kind is what it was, such as "trace.dat". */
bool feed_finish(struct feed *feed, const char *name, const char *kind, GError **error);

#endif
