/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What the importer knows of a trace. Private to this folder.
 *
 * Packets are decoded in the file's order, because each may rest on what its sequence interned
 * earlier. Events and samples then wait in a sorter, from which they go to the translator.
 */
#ifndef PWR_IMPORT_PERFETTO_STATE_H
#define PWR_IMPORT_PERFETTO_STATE_H

#include "base/sysfs.h"
#include "base/text.h"
#include "import/perfetto/sorter.h"
#include "import/perfetto/wire.h"
#include "trace/readings/meters.h"
#include "translate/translate.h"

#define PERFETTO_CLOCK_BOOT 6
#define NR_CLOCKS 64
#define MAX_BATTERIES 16

/* What was left out. Each has a note in perfetto.c. */
enum omission {
	OMITTED_BAD_PACKET,
	OMITTED_BAD_EVENT,
	OMITTED_UNUSED_EVENT,
	OMITTED_COPY,
	OMITTED_UNNAMED_TIMER,
	OMITTED_TRACK_EVENT,
	OMITTED_OTHER_MACHINE,
	OMITTED_NO_CLOCK,
	OMITTED_NO_STATE,
	OMITTED_FAR_SAMPLE,
	OMITTED_METER,
	NR_OMISSIONS
};

/* The fields of InternedData that are kept. */
enum interned_table {
	INTERNED_FUNCTION_NAMES = 5,
	INTERNED_FRAMES = 6,
	INTERNED_CALLSTACKS = 7,
	INTERNED_BUILD_IDS = 16,
	INTERNED_PATHS = 17,
	INTERNED_MAPPINGS = 19,
	INTERNED_KERNEL_SYMBOLS = 26,
};

struct interned {
	u64 id;
	enum interned_table table;
	struct bytes contents; /* the text of a string, and else the whole message */
	void *meaning; /* what its user made of it; not owned */
};

/* The packets of one writer. */
struct sequence {
	u32 index;
	u32 clock; /* of packets that name none */
	GHashTable *interned; /* a set of struct interned, or NULL */
	u32 generation; /* counts how often the interned ids have started again */
	bool has_state; /* the packet at which its state begins is in the trace */
	bool has_bundles;
	struct sampler *sampler; /* or NULL */
};

struct packet {
	struct sequence *sequence;
	u64 time_ns; /* or 0 */
	u32 clock;
	bool needs_state;
};

struct recorded_cpu {
	u64 last_ns; /* of its events so far, or 0 */
	u64 lost_before; /* by the kernel's count, at the start and the end of the recording */
	u64 lost_after;
	u32 nr_overruns; /* gaps that the kernel made */
	u32 drops_seen; /* the trace's nr_drops at its last bundle */
	bool is_charged; /* one of its gaps has been given the kernel's count */
};

struct losses {
	u32 nr_drops; /* how often packets went missing that may have held any CPU's events */
	u64 nr_gaps;
	u64 samples;
	u32 nr_buffers;
	u32 nr_wrapped_buffers;
	bool has_discarded; /* a buffer was full, and took no more */
	bool is_flushed; /* no events have come since the kernel's last statistics */
	bool tells_starts; /* bundles say whether their CPU had an earlier one */
	bool lacks_starts; /* and some CPU's first one is missing */
};

struct perfetto {
	const char *name;
	struct writer *writer;
	GError *error; /* ends the import */
	struct functions *functions;
	struct translator *translator;
	struct sorter *sorter;
	struct trace_header machine; /* the architecture, the kernel and the sampled events */
	const char *android_build; /* interned, or NULL */
	struct buffer_stats buffers;
	struct losses losses;
	u64 omitted[NR_OMISSIONS];

	u32 nr_cpus; /* the highest that anything names, plus one */
	u64 nr_events;
	u64 first_ns; /* these two are of ftrace's events until the window is chosen */
	u64 last_ns;
	u64 started_ns; /* when the recording began, on the boot clock; or 0 */
	bool has_switches;
	bool has_idle;
	bool has_suspends;
	bool has_named_timers;

	GHashTable *sequences;
	GArray *clock_pairs[NR_CLOCKS]; /* each is NULL until it has one */
	u32 ftrace_clock; /* which is also the result's */
	struct bundle_reader *bundles;
	struct event_kinds *kinds;
	struct process_tree *processes;
	struct samples *samples;
	struct stacks *stacks;
	struct frame_timeline *frames;
	struct rails *rails;
	struct batteries *batteries;
	GArray *meters; /* of struct meter */
	GArray *readings; /* of struct reading */
	struct recorded_cpu cpus[MAX_CPUS];
};

/* Whether the kernel's events say what the CPUs did, and so set the result's start and end. */
static inline bool follows_cpus(const struct perfetto *trace)
{
	return trace->has_switches || trace->has_idle;
}

/* Without such events, the result lasts as long as all else that the trace has. */
static inline void cover_time(struct perfetto *trace, u64 time_ns)
{
	if (follows_cpus(trace))
		return;
	trace->first_ns = MIN(trace->first_ns, time_ns);
	trace->last_ns = MAX(trace->last_ns, time_ns);
}

/* Writes "WHAT: COUNT; OUTCOME.", unless the count is 0. */
static inline void note_count(struct writer *writer, u64 count, const char *what,
			      const char *outcome)
{
	g_autofree char *number = text_count((s64)count);

	if (count)
		writer_note(writer, "%s: %s; %s.", what, number, outcome);
}

/* Each NAME_read() below returns false for a malformed message. */

/* sequences.c */
GHashTable *sequences_new(void);
/* *is_new tells whether this is its first packet. */
struct sequence *sequence_of(struct perfetto *trace, u64 id, bool *is_new);
void sequence_forget(struct sequence *sequence);
bool sequence_read_interned(struct sequence *sequence, struct bytes interned_data);
/* NULL if the trace lacks it. */
struct interned *sequence_find(const struct sequence *sequence, enum interned_table table, u64 id);
/* For the tables of strings. Empty if the trace lacks it. */
struct bytes sequence_text(const struct sequence *sequence, enum interned_table table, u64 id);

/* clocks.c */
bool clocks_read(struct perfetto *trace, const struct packet *packet, struct bytes snapshot);
/* From a bundle's fields; the times are 0 if it has none. */
void clocks_set_ftrace(struct perfetto *trace, u64 ftrace_clock, u64 ftrace_ns, u64 boot_ns);
/* Call it after the last packet, and before converting. */
void clocks_settle(struct perfetto *trace);
/* To the result's clock. If that cannot be done, it counts an omission and returns false. */
bool clocks_convert(struct perfetto *trace, u32 clock, u64 *time_ns);
/* A lower bound on how much of the time from the first event to the last was a suspend. */
u64 clocks_suspended_ns(const struct perfetto *trace);
void clocks_clear(struct perfetto *trace);

/* bundles.c */
struct bundle_reader *bundle_reader_new(void);
void bundle_reader_free(struct bundle_reader *reader);
bool bundles_read(struct perfetto *trace, const struct packet *packet, struct bytes bundle);
/* Ends the import if it is past the limit. */
bool check_cpu(struct perfetto *trace, u64 cpu);

/* event_kinds.c */
struct event_kinds *event_kinds_new(void);
void event_kinds_free(struct event_kinds *kinds);
/* Learns the layout of an event that Perfetto was not built with. */
bool event_kinds_read(struct event_kinds *kinds, struct bytes generic_descriptor);
bool event_kinds_knows(const struct event_kinds *kinds, u32 number);
/* NULL for an event of no use. Else fills in its fields, by Perfetto's numbers. */
const struct event_kind *event_kinds_decode(struct event_kinds *kinds, const struct field *payload,
					    struct fields *fields);

/* event_fields.c */
struct ftrace_event {
	struct perfetto *trace;
	const struct sequence *sequence;
	struct fields fields;
	struct ftrace_record record;
	struct bytes text; /* a marker's */
};

#define MAX_EVENT_FIELDS 6

struct event_kind {
	const char *name;
	u16 number; /* its field in FtraceEvent, or 0 if it only comes by name */
	u8 type; /* this and the next two are where its record starts from */
	u8 flags;
	u8 id;
	void (*read)(struct ftrace_event *event);
	const char *fields[MAX_EVENT_FIELDS]; /* the kernel's names, from field 1 on */
};

extern const struct event_kind event_kinds[];
extern const size_t nr_event_kinds;

void set_comm(char comm[PWR_COMM_LEN], struct bytes name);

/* losses.c */
bool losses_read_kernel(struct perfetto *trace, const struct packet *packet, struct bytes stats);
bool losses_read_service(struct perfetto *trace, const struct packet *packet, struct bytes stats);
/* What a CPU's bundle says of the time before it. previous_end_ns is G_MAXUINT64 if it has none. */
void losses_add_bundle(struct perfetto *trace, u32 id, u64 first_ns, bool follows_overrun,
		       u64 previous_end_ns);
/* Adds the gaps at the end of the trace. */
void losses_settle(struct perfetto *trace, bool is_cut);
/* How many events to charge to the CPU's next gap of the kernel's; 0 if that is not known. */
u64 losses_charge_overrun(struct perfetto *trace, u32 id);

/* queue.c */
enum gap_kind {
	GAP_OVERRUN,
	GAP_OF_PACKETS,
	GAP_OF_BAD_EVENT,
};

/* A record's tid may be EVENT_NO_TASK, for the thread that the last switch put on its CPU. */
void queue_record(struct perfetto *trace, const struct ftrace_record *record, struct bytes text,
		  const struct sequence *sequence);
void queue_gap(struct perfetto *trace, u32 cpu, u64 time_ns, enum gap_kind kind);
/* Its frames must last. */
void queue_sample(struct perfetto *trace, const struct event *sample);
/* Gives all of these to the translator, in order of time. */
void queue_drain(struct perfetto *trace);

/* process_tree.c */
struct process_tree *process_tree_new(void);
void process_tree_free(struct process_tree *tree);
bool process_tree_read(struct perfetto *trace, const struct packet *packet, struct bytes tree);
/* NULL if it is not known. */
const char *process_tree_thread_name(const struct process_tree *tree, u32 tid);
/* Gives the processes to the translator, and returns the map from tids to pids. */
GHashTable *process_tree_save(struct perfetto *trace);

/* samples.c */
struct samples *samples_new(void);
void samples_free(struct samples *samples);
bool samples_read_defaults(struct perfetto *trace, struct sequence *sequence,
			   struct bytes defaults);
bool samples_read(struct perfetto *trace, const struct packet *packet, struct bytes sample);
/* Queues them on the result's clock, and returns how many. */
u64 samples_queue(struct perfetto *trace);

/* stacks.c */
struct stacks *stacks_new(struct functions *functions);
void stacks_free(struct stacks *stacks);
/* Its counter is not set. Without a callstack, it has one unknown frame. */
const struct event_sample *stacks_find(struct stacks *stacks, const struct sequence *sequence,
				       u64 callstack_id, u32 pid, bool in_kernel, bool *is_known);
void stacks_save(struct stacks *stacks, struct writer *writer);

/* frame_timeline.c */
struct frame_timeline *frame_timeline_new(void);
void frame_timeline_free(struct frame_timeline *timeline);
bool frame_timeline_read(struct perfetto *trace, const struct packet *packet, struct bytes event);
/* Returns how many frames there were. */
u64 frame_timeline_save(struct perfetto *trace, bool sets_time);

/* rails.c */
struct rails *rails_new(void);
void rails_free(struct rails *rails);
bool rails_read(struct perfetto *trace, const struct packet *packet, struct bytes message);
/* This and batteries_add_meters() add to the trace's meters and readings, on the boot clock. */
void rails_add_meters(struct perfetto *trace);

/* batteries.c */
struct batteries *batteries_new(void);
void batteries_free(struct batteries *batteries);
bool batteries_read(struct perfetto *trace, const struct packet *packet, struct bytes counters);
void batteries_add_meters(struct perfetto *trace);

#endif
