/* SPDX-License-Identifier: GPL-2.0 */
/*
 * From the bytes of a kernel's trace event to the translator's record. tracefs, trace.dat and
 * perf.data hold the same bytes, and describe them with the same formats.
 */
#ifndef PWR_TRACEPOINTS_DECODER_H
#define PWR_TRACEPOINTS_DECODER_H

#include "tracepoints/format.h"
#include "tracepoints/kernel_names.h"
#include "translate/ftrace_record.h"

#define TRACEPOINT_MAX_FIELDS 4
/* The fields that every event starts with: its type, flags, preemption count and thread. */
#define TRACEPOINT_COMMON_BYTES 8

/* For a capture: it cannot do without the event; it leaves the event off. */
#define TRACEPOINT_IS_ESSENTIAL 0x1
#define TRACEPOINT_IS_FOR_IMPORTS 0x2
/* The analysis has a use for the stack that it was traced on. */
#define TRACEPOINT_HAS_STACK 0x4

/* What decoding needs to know of the traced kernel. */
struct tracepoint_decoder {
	struct kernel_names *names;
	u32 nr_cpus; /* an event about any other CPU is not used */
	bool is_big_endian;
	u8 long_bytes;
	GHashTable *irq_names; /* number -> its last name, interned; intern() takes a lock */
};

/* One event as it is read. */
struct tracepoint {
	struct tracepoint_decoder *decoder;
	const u8 *data;
	u32 size; /* at least TRACEPOINT_COMMON_BYTES */
	struct ftrace_record *record;
	const struct field *fields;
	bool is_bad; /* a field lies beyond its end, or has an impossible value */
};

struct tracepoint_kind {
	const char *path; /* below events/ */
	void (*read)(struct tracepoint *event); /* or NULL */
	u8 type; /* this, flags and id are the record's, until read() changes them */
	/*
	 * In the order in which read() numbers them. One that starts with '?' may be missing. Each is
	 * a number, unless '$' marks it as text or '*' as anything.
	 */
	const char *fields[TRACEPOINT_MAX_FIELDS];
	u8 traits; /* TRACEPOINT_* */
	u32 family; /* TRACE_HAS_*, which holds if all of its events are there */
	u16 flags;
	u8 id;
};

/* A kind of event as one kernel lays it out. */
struct tracepoint_layout {
	const struct tracepoint_kind *kind;
	struct field fields[TRACEPOINT_MAX_FIELDS];
};

/* The caller keeps names, and sets the rest of what it knows. */
void tracepoint_decoder_init(struct tracepoint_decoder *decoder, struct kernel_names *names,
			     u32 nr_cpus);
void tracepoint_decoder_clear(struct tracepoint_decoder *decoder);

/* Whether name, which has no system, is the kind's. */
bool tracepoint_kind_is(const struct tracepoint_kind *kind, const char *name);
/* False if the format lacks one of the kind's fields, or has it with another type. */
bool tracepoint_layout_init(struct tracepoint_layout *layout, const struct tracepoint_kind *kind,
			    const struct event_format *format);

/* Sets the record's thread and context. */
void tracepoint_read_common(const struct tracepoint *event);
/* Sets the rest, in a record that has its time and CPU. False if the event is bad. */
bool tracepoint_read(struct tracepoint *event, const struct tracepoint_layout *layout);

/* For a kind's read(). A field that is missing or bad gives 0, or "". */
u64 tracepoint_number(struct tracepoint *event, u32 index);
const char *tracepoint_text(struct tracepoint *event, u32 index);
/* Text, or a pointer to one of the kernel's constant strings. */
const char *tracepoint_string(struct tracepoint *event, u32 index);
/* comm is all NUL, and stays padded with it. */
void tracepoint_comm(struct tracepoint *event, u32 index, char comm[PWR_COMM_LEN]);
/* The first 64 bits of a mask of CPUs. */
u64 tracepoint_mask(struct tracepoint *event, u32 index);

static inline bool tracepoint_has(const struct tracepoint *event, u32 index)
{
	return event->fields[index].form != FIELD_ABSENT;
}

/* ftrace/kernel_stack, which follows the event that it belongs to. */
extern const struct tracepoint_kind tracepoint_stack_kind;
/* Adds its frames to stack, and with is_whole also those of what an interrupt came upon. */
void tracepoint_read_stack(struct tracepoint *event, const struct tracepoint_layout *layout,
			   bool is_whole, struct kernel_stack *stack);

#endif
