/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What is known of a perf.data file. Private to this folder.
 *
 * It is read twice. The scan learns the events and the mappings, which a pipe may give late, and
 * finds the runs of records that are in order of time. The replay then merges those runs.
 */
#ifndef PWR_IMPORT_PERF_DATA_RECORDING_H
#define PWR_IMPORT_PERF_DATA_RECORDING_H

#include <linux/perf_event.h>

#include "base/settings.h"
#include "tracepoints/bytes.h"
#include "symbols/imported.h"
#include "symbols/symbols.h"
#include "tracepoints/decoder.h"

#define NO_CPU G_MAXUINT32
/* Of a feature, the tracepoints' formats or one record. */
#define MAX_SECTION_MIB 128
/* No counter is wider, and sums of periods must not overflow. */
#define MAX_PERIOD (1ULL << 48)
#define FORMAT_LOST (1U << 4) /* PERF_FORMAT_LOST, since Linux 6.0 */
#define BRANCH_BYTES (3 * sizeof(u64))

/* The records that perf adds to the kernel's, and those that older kernels' headers lack. */
enum {
	RECORD_DEFERRED_CHAIN = 22,
	RECORD_ATTR = 64,
	RECORD_TRACING_DATA = 66,
	RECORD_BUILD_ID = 67,
	RECORD_ID_INDEX = 69,
	RECORD_AUXTRACE = 71,
	RECORD_THREAD_MAP = 73,
	RECORD_STAT = 76,
	RECORD_EVENT_UPDATE = 78,
	RECORD_FEATURE = 80,
	RECORD_COMPRESSED = 81,
	RECORD_COMPRESSED_ALIGNED = 83,
	RECORD_LAST_KNOWN = 84,
	RECORD_SIMPLEPERF = 32768, /* and all above it */
};

enum event_use {
	USE_NONE,
	USE_AS_SAMPLES,
	USE_AS_TRACEPOINT,
};

/* One of the events that perf was asked for. The first members are its perf_event_attr. */
struct recorded_event {
	u32 type;
	u64 config;
	u64 period; /* 0 if it was sampled at a frequency */
	u64 sample_type;
	u64 read_format;
	u64 branch_type;
	u64 user_registers;
	bool is_inherited;
	bool excludes_user;
	bool excludes_kernel;
	bool marks_all_records; /* with the sample's time, CPU and id */

	const char *name; /* interned; NULL until it is known */
	u64 samples;
	bool was_throttled; /* since its last sample */
	enum event_use use;
	u32 counter; /* for USE_AS_SAMPLES */
	struct tracepoint_layout layout; /* for USE_AS_TRACEPOINT; its kind may be NULL */
	bool lacks_fields;
};

/* The kernel has one for each event and CPU or thread. */
struct event_id {
	struct recorded_event *event;
	u32 cpu; /* or NO_CPU */
	u64 id;
};

/* A range of a file. */
struct extent {
	int fd;
	u64 start;
	u64 end;
};

struct run {
	struct extent extent;
	u64 first_ns;
};

struct perf_record {
	u32 type;
	u16 misc;
	struct bytes body; /* valid until its reader's next record */
	struct extent extent;
	struct extent payload; /* what follows a record of AUX or tracing data */

	/* From record_read_origin(). */
	struct recorded_event *event;
	u64 time_ns; /* 0 if it has none, as for what perf found running at the start */
	u32 cpu; /* or NO_CPU */
	/* These are only for a sample, whose body then starts after them. */
	u32 pid;
	u32 tid;
	u64 ip;
	u64 period;
};

/* The parts of a sample that vary in size. Those that it lacks are empty. */
struct sample_parts {
	struct bytes counts; /* see sample_next_count() */
	struct bytes chain;
	struct bytes raw;
	struct bytes branches;
	struct bytes registers; /* of a 64-bit thread */
	struct bytes stack;
};

struct recording {
	const char *name; /* for messages */
	const struct settings *settings;
	struct writer *writer;
	bool is_stream; /* which was copied to a file */
	bool is_big_endian;
	GArray *fds; /* to be closed; the first is the file itself */

	GPtrArray *events;
	GHashTable *ids; /* of struct event_id */
	/* By their low bits, for speed: the kernel counts ids up, so those rarely collide. */
	struct event_id *quick_ids[1024];
	bool follows_tasks; /* rather than all that runs on its CPUs */
	bool overwrites;

	struct trace_header machine; /* its CPUs are those with a topology */
	const char *hostname; /* or NULL */
	u32 nr_cpus; /* the highest, plus one */
	u32 nr_online;
	bool is_folder;
	bool is_of_stat;
	bool is_filtered;
	bool is_of_simpleperf;

	GHashTable *formats; /* the kernel's number -> struct event_format */
	char *constant_strings; /* printk_formats, or NULL */
	u8 long_bytes;

	struct symbols *symbols;
	struct mappings *mappings;
	struct kernel_symbols *kernel;
	GHashTable *listed_files; /* see simpleperf.c */

	GArray *runs;
	u64 first_ns; /* of the samples; 0 if they have no times */
	u64 last_ns;
	bool has_aux_data;
	bool is_incomplete; /* records are missing at the end, and a note says why */
	u64 malformed; /* records */
	GPtrArray *unused; /* the interned names of what it has that is not used */
};

static inline u32 record_mode(const struct perf_record *record)
{
	return record->misc & PERF_RECORD_MISC_CPUMODE_MASK;
}

static inline void recording_leaves_out(struct recording *recording, const char *what)
{
	if (!g_ptr_array_find(recording->unused, what, NULL))
		g_ptr_array_add(recording->unused, (char *)what);
}

/* records.c */
struct record_reader {
	struct extent unread;
	struct bytes buffered; /* what precedes that */
	u8 *buffer;
	size_t room;
	enum {
		READER_OK,
		READER_CUT,
		READER_DAMAGED
	} state;
	int error; /* an errno, or 0 */
};

void reader_init(struct record_reader *reader, struct extent extent, bool is_big_endian);
/* False at the end, when state says whether that came early. */
bool reader_next(struct record_reader *reader, struct perf_record *record);
/* *storage is to be freed. The bytes are bad if the file lacks them, or they are too many. */
struct bytes extent_load(const struct recording *recording, struct extent extent, u8 **storage);

/* events.c */
/* These three return false for what is malformed. */
bool events_add(struct recording *recording, struct bytes attr, struct bytes ids);
bool events_read_names(struct recording *recording, struct bytes descriptions);
bool events_read_record(struct recording *recording, const struct perf_record *record);
void events_add_id(struct recording *recording, struct recorded_event *event, u64 id);
void events_set_name(struct recorded_event *event, const char *name);
struct event_id *events_find_id(const struct recording *recording, u64 id);
/* After the scan: settles each one's name and use. Returns whether any is used as a tracepoint. */
bool events_choose(struct recording *recording);

/* sample.c: these return false for a malformed record. */
bool record_read_origin(const struct recording *recording, struct perf_record *record);
bool sample_read_parts(const struct perf_record *record, struct sample_parts *parts);
/* Takes the next counter that was read with the sample; false after the last. */
bool sample_next_count(const struct recorded_event *event, struct bytes *counts, u64 *id,
		       u64 *value);

/* header.c: *data is where the records are. */
bool header_read(struct recording *recording, int fd, struct extent *data, GError **error);

/* features.c */
void feature_read(struct recording *recording, u64 feature, struct bytes in);
/* Whether feature_read() has a use for it. */
bool feature_is_used(u64 feature);

/* tracing_data.c */
bool tracing_data_read(struct recording *recording, struct bytes in);

/* simpleperf.c */
bool simpleperf_read_settings(struct recording *recording, struct bytes in);
bool simpleperf_read_files(struct recording *recording, struct bytes in);
bool simpleperf_read_encoded_files(struct recording *recording, struct bytes in);
/* joined gathers the pieces of a long record. */
bool simpleperf_read_record(struct recording *recording, const struct perf_record *record,
			    GByteArray *joined);
GHashTable *simpleperf_files_new(void);
/* For a struct code_namer, whose context is the recording. */
void simpleperf_name_code(void *context, const char *path, u64 key, struct location *location);

/* scan.c */
bool recording_scan(struct recording *recording, struct extent data, GError **error);

/* order.c */
typedef void (*record_visitor)(void *context, struct perf_record *record, u64 time_ns);
/* Whether the replay needs records of this type. */
bool record_is_replayed(u32 type);
/* For the scan, with each such record in turn. False if there are too many runs. */
bool order_add(struct recording *recording, const struct perf_record *record, u64 *previous_ns,
	       GError **error);
bool order_visit(struct recording *recording, record_visitor visit, void *context, GError **error);

/* this_machine.c */
struct mapped_inode {
	u32 major;
	u32 minor;
	u64 number; /* 0 if the mapping's record does not give it */
	u64 generation; /* 0 for what perf found running */
};

bool recording_is_of_this_machine(const struct recording *recording);
/* Going by the file's time stamp, on CLOCK_BOOTTIME: negative if that was before this boot. */
s64 recording_began_ns(const struct recording *recording);
/* Interned; NULL unless the file at path is the one that was mapped. */
const char *identity_if_unchanged(const struct recording *recording, const char *path,
				  const struct mapped_inode *inode);

/* mappings.c */
struct mappings *mappings_new(void);
void mappings_free(struct mappings *mappings);
/* Takes a record of a mapping, an exec, a fork or a build ID. False if it is malformed. */
bool mappings_read(struct recording *recording, const struct perf_record *record);
/* After the scan: gives them to the symbols. */
void mappings_settle(struct recording *recording);
/* False only if no process had code near the address. */
bool mappings_may_hold(const struct mappings *mappings, u64 address);

/* stacks.c */
struct call_chain {
	u16 nr_kernel;
	u16 nr_user;
	u16 flags; /* PWR_SAMPLE_USER_WORDS */
	u64 frames[2 * PWR_SAMPLE_MAX_FRAMES]; /* as in pwr_sample_record */
};

/* It is empty for a sample in a guest or the hypervisor. */
void call_chain_read(struct recording *recording, const struct perf_record *record,
		     const struct sample_parts *parts, struct call_chain *chain);

/* notes.c */
void recording_write_notes(struct recording *recording);

/* replay.c */
bool recording_translate(struct recording *recording, bool is_tracing, GError **error);

#endif
