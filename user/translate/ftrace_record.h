/* SPDX-License-Identifier: GPL-2.0 */
/* An ftrace event, free of the way in which it was spelled. */
#ifndef PWR_TRANSLATE_FTRACE_RECORD_H
#define PWR_TRANSLATE_FTRACE_RECORD_H

#include "translate/functions.h"
#include "trace/event.h"

enum ftrace_type {
	FT_OTHER, /* it still says who was running, and when */
	FT_LOST, /* value: how many, or 0 */
	FT_IDLE_ENTER, /* id: the state */
	FT_IDLE_EXIT,
	FT_FREQUENCY, /* id: the CPU, as in the next three; value: kHz */
	FT_CPU_OFFLINE,
	FT_CPU_TAKEDOWN, /* it is offline once this step ends well */
	FT_HOTPLUG_STEP_END, /* value: its error */
	FT_SUSPEND, /* id: enum suspend_phase, and value: its value, as in the next three */
	FT_RESUME,
	FT_CLOCK_MAY_STOP, /* a suspend has gone far enough to stop most trace clocks */
	FT_SUSPEND_PHASE, /* any other */
	FT_DEVICE_CALLBACK, /* name: the driver and the device; value: the result */
	FT_WAKEUP_SOURCE, /* name */
	FT_SWITCH, /* id and other_comm: the next thread; value: enum pwr_left_state */
	FT_WAKING, /* id and other_comm: the thread, as in the next four */
	FT_WAKEUP, /* with FT_HAS_TARGET, as in the next, value: the CPU that it is queued on */
	FT_WAKEUP_NEW,
	FT_FORK, /* with FT_HAS_CLONE_FLAGS, value: 1 if the thread joins its creator's process */
	FT_RENAME,
	FT_WAKE_POLLING, /* id: the CPU */
	/* id: enum pwr_vector; value: a bit for each of the first 64 CPUs; function: an irq_work's */
	FT_IPI_SENT,
	FT_CALL_QUEUED, /* id: the CPU that is to run it; function */
	FT_IRQ_ENTER, /* id; name */
	FT_IRQ_EXIT, /* id: 1 if handled */
	FT_VECTOR_ENTER, /* id: enum pwr_vector */
	FT_VECTOR_EXIT,
	FT_SOFTIRQ_ENTER, /* id */
	FT_SOFTIRQ_EXIT,
	FT_TICK_STOP, /* id: the dependencies; value: 1 if it stopped */
	FT_MARKER, /* text */
	FT_SELF, /* the interrupt that is running was raised for the reader */
	FT_TIMER_INIT, /* timer and flags, as in the next four */
	FT_TIMER_START, /* function; value: the hard expiry; id: an hrtimer's slack in ns; stack */
	FT_TIMER_CANCEL, /* stack */
	FT_TIMER_EXPIRE, /* function; value: the time on the timer's clock */
	FT_TIMER_DONE,
	FT_WORK_QUEUE, /* function; timer: the item's address; both as in the next; stack */
	FT_WORK_START,
	FT_WORK_END,
};

/* What the flags column says. */
enum ftrace_context {
	FT_CONTEXT_UNKNOWN,
	FT_IN_TASK,
	FT_IN_SOFTIRQ,
	FT_IN_HARDIRQ,
};

#define FT_EXACT_COMM \
	0x01 /* comm is from the event's fields; the line's first column is a later name */
#define FT_WHEEL 0x02
#define FT_DEFERRABLE 0x04
#define FT_CANCELS_ARE_REAL 0x08 /* this kernel traces none for an hrtimer's expiry or restart */
#define FT_HAS_TARGET 0x10
#define FT_ONLY_X86 0x20
#define FT_HAS_CLONE_FLAGS 0x40
#define FT_BEGINS \
	0x80 /* a phase of a suspend, a callback or a wakeup source begins, and does not end */
#define FT_RESCHEDULES 0x100 /* an IPI with no callback; function is its sender, or NULL */
#define FT_TIMER_IS_ALIAS 0x200 /* timer is no address, and stands for its timer only for a while */

/* Events come at most so many places out of order, or they count as lost. */
#define REORDER_WINDOW 16384

struct ftrace_record {
	u64 time_ns;
	u64 sequence;
	u64 text_hash; /* of the event's name and fields; 0 if the record is no event */
	u32 instance; /* tells the buffer instances apart */
	u32 cpu;
	u32 tid; /* or EVENT_NO_TASK */
	u32 pid; /* or 0 */
	u32 id;
	u8 type; /* enum ftrace_type */
	u8 context; /* enum ftrace_context */
	u16 flags; /* FT_* */
	char comm[PWR_COMM_LEN]; /* padded with NUL, as is the next; empty if not known */
	char other_comm[PWR_COMM_LEN];
	s64 value;
	u64 timer;
	union {
		const char *name; /* interned */
		const struct kernel_function *function;
	};
	const struct kernel_stack *stack; /* or NULL */
	GString *text; /* made on first use, and kept for the next record in this place */
};

/* Whether its id is a CPU that the translator will keep state for. */
static inline bool record_names_cpu(const struct ftrace_record *record)
{
	return record->type >= FT_FREQUENCY && record->type <= FT_HOTPLUG_STEP_END;
}

static inline bool record_takes_stack(const struct ftrace_record *record)
{
	return record->type == FT_TIMER_START || record->type == FT_TIMER_CANCEL ||
	       record->type == FT_WORK_QUEUE;
}

/* Makes it one that says only that its CPU traced something then. */
static inline void record_discard(struct ftrace_record *record)
{
	*record = (struct ftrace_record){
		.time_ns = record->time_ns,
		.sequence = record->sequence,
		.cpu = record->cpu,
		.tid = EVENT_NO_TASK,
		.text = record->text,
	};
}

/* Sets *pid and comm, padded with NUL, if the thread is known. */
typedef void (*thread_identifier)(void *context, u32 tid, u32 *pid, char comm[PWR_COMM_LEN]);

#endif
