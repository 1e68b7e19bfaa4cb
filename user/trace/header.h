/* SPDX-License-Identifier: GPL-2.0 */
/* The machine that was traced, and what was recorded of it. */
#ifndef PWR_TRACE_HEADER_H
#define PWR_TRACE_HEADER_H

#include <pwrtrace/device.h>

#include "base/cursor.h"

/* Families of events. What a trace does not have is unknown, never zero. */
#define TRACE_HAS_IDLE 0x001
#define TRACE_HAS_SWITCH 0x002
#define TRACE_HAS_WAKING 0x004
#define TRACE_HAS_IRQ 0x008
#define TRACE_HAS_IRQ_EXIT 0x010
#define TRACE_HAS_VECTOR 0x020
#define TRACE_HAS_TIMER_EXPIRE 0x040
#define TRACE_HAS_TIMER_DONE 0x080
#define TRACE_HAS_TIMER_ARM 0x100
#define TRACE_HAS_TIMER_CANCEL 0x200
#define TRACE_HAS_TICK_STOP 0x400
#define TRACE_HAS_FREQUENCY 0x800
#define TRACE_HAS_MARKER 0x1000
#define TRACE_HAS_INSTANCES 0x2000
#define TRACE_HAS_WORK_QUEUE 0x4000
#define TRACE_HAS_WORK_RUN 0x8000 /* both its start and its end */
#define TRACE_HAS_IPI_SEND 0x10000
#define TRACE_HAS_REMEMBERED 0x200000 /* armings from before the capture, by remember=1 */
#define TRACE_HAS_SUSPEND 0x80000
#define TRACE_HAS_DEVICE_CALLBACK 0x100000
#define TRACE_HAS_BLOCKERS 0x20000 /* and the devices' times */
#define TRACE_HAS_RESUMES 0x40000 /* of devices */
/* What every capture has. */
#define TRACE_HAS_CORE 0x7ff

#define MAX_IDLE_STATES 16
#define MAX_CORE_TYPES 8
#define MAX_OVERWRITTEN (1ULL << 48)
/* No clock reads more, so that sums and differences of two times fit in an s64. */
#define MAX_TIME_NS ((1ULL << 62) - 1)

/* The files of an idle state that were absent or made no sense. Their figures are 0. */
#define STATE_LACKS_NAME 0x1
#define STATE_LACKS_LATENCY 0x2
#define STATE_LACKS_RESIDENCY 0x4
#define STATE_LACKS_DISABLE 0x8

struct idle_state_info {
	const char *name; /* NULL if the state is not described */
	u64 exit_latency_ns;
	u64 target_residency_ns;
	bool polling;
	bool disabled;
	u8 lacks; /* STATE_LACKS_* */
};

/* CPUs of one design. A hybrid machine has several. What is not known is NULL. */
struct core_type {
	const char *name; /* such as cpu_atom or cortex-a55; never NULL */
	const char *pmu; /* its folder in /sys/bus/event_source/devices */
	const char *cpu_id; /* as formula files match it: GenuineIntel-6-AA-4, or 0x41-0xd05 */
	const char *revision; /* Arm's, such as r1p0 */
};

/* What an import knows of the time before a CPU's first event. */
enum cpu_start {
	CPU_START_UNKNOWN,
	CPU_START_ASLEEP, /* in some idle state, until its first idle exit */
	CPU_START_OVERWRITTEN, /* the events of that time are lost */
};

struct cpu_info {
	bool present;
	bool online; /* at the start */
	s32 core; /* or -1 */
	s32 package; /* or -1 */
	u32 nr_states; /* 0 without a cpuidle driver */
	struct idle_state_info states[MAX_IDLE_STATES];
	u8 start; /* enum cpu_start */
	u8 core_type; /* its place in core_types, plus one; 0 if it is not known */
};

enum sample_source {
	SAMPLE_PMU,
	SAMPLE_TICK, /* biased: it misses work that starts and ends between ticks */
	SAMPLE_CLOCK,
};

struct counter_info {
	const char *name;
	u8 source; /* enum sample_source */
	u64 period; /* 0 if it varies */
};

/* Strings are interned. */
struct trace_header {
	u64 start_ns;
	u32 has; /* TRACE_HAS_* */
	u32 reader_pid; /* its activity is reported as `self`; 0 for an import */
	const char *arch; /* as uname gives it, or "" */
	const char *kernel_release;
	u32 nr_cpus; /* the highest CPU, plus one */
	struct cpu_info *cpus;
	u32 nr_counters;
	struct counter_info counters[PWR_MAX_COUNTERS];
	u32 nr_core_types; /* 0 in an import, and in older results */
	struct core_type core_types[MAX_CORE_TYPES];

	/* These are only for imports. */
	u64 overwritten; /* events that were lost from the start of the trace's buffers */
	bool has_uncounted_loss; /* the trace says that events were lost, but not how many */
	bool has_untimed_suspends; /* the trace's clock stood still in them */
};

/* Every CPU starts absent, with no topology. */
void trace_header_init(struct trace_header *header, u32 nr_cpus);
void trace_header_clear(struct trace_header *header);
void trace_header_encode(const struct trace_header *header, GByteArray *out);
bool trace_header_decode(struct trace_header *header, struct cursor *in);

u32 trace_nr_present(const struct trace_header *header);
/* NULL if it is not known, as for a CPU that was offline. */
const struct core_type *trace_core_type(const struct trace_header *header, u32 cpu);
/* A list such as "0-3,8", to be freed. */
char *trace_cpus_of_type(const struct trace_header *header, const struct core_type *type);

static inline bool trace_is_hybrid(const struct trace_header *header)
{
	return header->nr_core_types > 1;
}

#endif
