/* SPDX-License-Identifier: GPL-2.0 */
/* What the translator knows of the traced machine. Private to this folder. */
#ifndef PWR_TRANSLATE_STATE_H
#define PWR_TRANSLATE_STATE_H

#include "base/sysfs.h"
#include "translate/buffer_stats.h"
#include "translate/timer_sites.h"
#include "translate/ftrace_record.h"
#include "model/suspends/tracker.h"
#include "trace/encoder.h"

#define MAX_OPEN_CONTEXTS 6

/* The handlers that can run inside one another on a CPU. */
enum open_context_kind {
	CONTEXT_KIND_IRQ,
	CONTEXT_KIND_VECTOR,
	CONTEXT_KIND_SOFTIRQ,
	CONTEXT_KIND_HRTIMER,
	CONTEXT_KIND_WHEEL,
};

/* A handler that was entered and has not yet returned. */
struct open_context {
	enum open_context_kind kind;
	enum ftrace_context level; /* FT_IN_HARDIRQ or FT_IN_SOFTIRQ */
	u64 since_ns;
	bool wraps_ipi; /* it is arm64's handler named "IPI", inside which ipi_entry is traced */
	u32 exit_id; /* the id of its exit event: 1 for a handled interrupt, a hash for a timer */
	s64 first_now_ns; /* on the clock of the first hrtimer that expired inside it, or 0 */
	u64 timer; /* a timer's address; site is also set only for a timer */
	struct timer_site_info *site;
};

struct traced_thread {
	u32 tid;
	u32 pid;
	char comm[PWR_COMM_LEN];
	const char *interned_comm; /* NULL until a site needs it */
	struct membership *membership; /* what is known of its process; NULL if live */
	u32 named_in; /* the last result that was told its name; see nr_results */
	bool is_dead;
	bool is_new; /* forked, and not yet run */
	const struct kernel_function *work; /* the work function that it is executing, or NULL */
};

/* Only what follows a cancel shows whether it was part of an expiry or of a restart. */
struct held_cancel {
	bool held;
	u64 time_ns;
	u64 timer;
	const struct kernel_stack *stack;
	struct timer_site_info *site; /* NULL if the arming was not seen */
};

/* A CPU's last sleep, which is followed until some event shows what ended it. */
struct unexplained_sleep {
	bool lacks_cause;
	bool has_ended; /* its idle exit was seen */
	bool was_interrupted; /* events show an interrupt whose handler is not traced */
	u64 since_ns;
	u64 sent_ns; /* when another CPU sent this one an IPI, or 0 */
	enum pwr_vector vector;
};

struct hidden_timer {
	const struct kernel_function *callback;
	u64 address; /* the invented one */
	u64 alias; /* see FT_TIMER_IS_ALIAS; or 0 */
};

struct traced_cpu {
	u32 id;
	u64 first_ns; /* of its first record */
	u64 time_ns; /* of its last record */
	struct traced_thread *running; /* NULL if not known */
	u32 left_tid; /* the thread that its last switch took off */
	u64 switched_ns;
	bool has_switched;
	bool follows_gap; /* no interrupt or callback has begun since events were lost */
	bool has_lost; /* events, at any time so far */
	bool is_offline;
	bool was_offline;
	bool is_start_settled; /* no later record can change began_asleep */
	bool began_asleep;
	u64 nr_records;
	u32 takedown_tid; /* the thread that is taking it offline, or 0 */
	struct unexplained_sleep sleep;
	struct open_context contexts[MAX_OPEN_CONTEXTS];
	u32 depth;
	struct held_cancel cancels[2]; /* of an hrtimer, and of a wheel timer */
	u64 expired_timer; /* the hrtimer that may yet restart itself */
	struct timer_site_info *expired_site;
	struct hidden_timer hidden_expiry; /* the last timer without an address that expired here */
	struct hidden_timer hidden_cancel; /* the last that was cancelled here by its alias */
};

struct suspends {
	bool is_suspended;
	bool may_stop_clock;
	u64 since_ns;
	u64 untimed; /* how many there were in which the clock stood still */
};

struct attempts {
	struct suspend_tracker *tracker;
	GHashTable *callbacks; /* those of devices that have started, and not yet ended */
	GPtrArray *active_sources; /* the names of wakeup sources, the latest last */
	bool are_too_many;
	guint nr_written; /* to the current result */
};

struct translator {
	struct writer *writer;
	struct encoder *encoder;
	struct functions *functions;
	struct timer_sites *sites;
	const struct trace_header *description; /* or NULL */
	thread_identifier identify; /* NULL unless the trace is live */
	void *identify_context;
	u32 nr_results; /* that a live trace has begun */
	u64 now_ns; /* of the last record */
	GHashTable *threads;
	GHashTable *timers;
	GPtrArray *memberships; /* of every thread so far, also of those whose tid was used again */
	GArray *found_processes; /* of struct process_change, or NULL */
	struct hidden_timers *hidden_timers; /* NULL while every timer has had an address */
	struct suspends suspends;
	struct attempts attempts;
	bool saw_loss;
	u32 has; /* TRACE_HAS_* */
	u32 exits_seen; /* a bit for each enum open_context_kind */
	u32 idle_states; /* a bit for each that was entered */
	bool saw_waking;
	bool saw_work_start;
	bool saw_work_end;
	bool saw_wake_polling;
	bool is_x86;
	bool traces_ipis;
	bool traces_timer_irq;
	bool hrtimer_cancels_are_real;
	bool has_timer_aliases;
	u64 too_late;
	u64 uncounted_ns; /* threads' running time before their CPU's first switch */
	u32 nr_cpus;
	struct traced_cpu *cpus[MAX_CPUS];
};

static inline bool is_live(const struct translator *translator)
{
	return translator->identify;
}

static inline struct traced_cpu *cpu_of(struct translator *translator, u32 id)
{
	if (G_UNLIKELY(!translator->cpus[id])) {
		translator->cpus[id] = g_new0(struct traced_cpu, 1);
		translator->cpus[id]->id = id;
		translator->nr_cpus = MAX(translator->nr_cpus, id + 1);
	}
	return translator->cpus[id];
}

/* Emits an event at the time of the CPU's last record. */
static inline void emit(struct translator *translator, const struct traced_cpu *cpu, u16 type,
			u32 id, u16 flags)
{
	encoder_add(translator->encoder, &(struct event){ .time_ns = cpu->time_ns,
							  .cpu = cpu->id,
							  .type = type,
							  .flags = flags,
							  .id = id });
}

static inline struct open_context *innermost_context(struct traced_cpu *cpu)
{
	return cpu->depth ? &cpu->contexts[cpu->depth - 1] : NULL;
}

static inline bool is_in_task(const struct traced_cpu *cpu, const struct ftrace_record *record)
{
	return record->context ? record->context == FT_IN_TASK : !cpu->depth;
}

/* coverage.c */
void coverage_follow(struct translator *translator, struct traced_cpu *cpu,
		     const struct ftrace_record *record);
void coverage_add_silent_cpus(struct translator *translator, u32 nr_cpus);
/* Fills in the header's account of what is missing, and writes the notes on it. */
void coverage_save(const struct translator *translator, const struct buffer_stats *buffers,
		   u64 end_ns, struct trace_header *header);

/* suspends.c */
void attempts_init(struct attempts *attempts);
void attempts_clear(struct attempts *attempts);
/* For the types from FT_SUSPEND to FT_WAKEUP_SOURCE. */
void attempts_add(struct translator *translator, const struct ftrace_record *record);
/* Writes those that have ended since the last call. */
void attempts_write_new(struct translator *translator, const struct trace_header *header);
/* The next result starts with the latest of them. */
void attempts_rewind(struct attempts *attempts);
/* Writes the rest. For an import, call it after coverage_save(). */
void attempts_save(struct translator *translator, const struct trace_header *header, u64 end_ns);

/* processes.c */
/* forked_ns is 0 for a thread whose fork is not in the trace. */
void processes_add_thread(struct translator *translator, struct traced_thread *thread,
			  u64 forked_ns);
void processes_set_pid(struct traced_thread *thread, u32 pid);
/* parent may be NULL. */
/* The thread's comm has changed. */
void processes_set_name(struct traced_thread *thread);
void processes_clone(struct traced_thread *child, const struct traced_thread *parent,
		     bool shares_process);
void processes_read_marker(struct traced_thread *thread, const char *text);
/* Call it before the sites are saved, since it gives them their pids. */
void processes_save(struct translator *translator, GHashTable *dumped_pids);

/* hidden_timers.c */
/* An address for the start, cancel or expiry of a timer that has none; 0 if none can be given. */
u64 hidden_timer_address(struct translator *translator, struct traced_cpu *cpu,
			 const struct ftrace_record *record);

/* contexts.c */
/*
 * Ends the handlers that this record shows to have returned. Call it before the CPU's time moves on,
 * so that they end at the last record that was inside them.
 */
void context_stack_end_returned(struct translator *translator, struct traced_cpu *cpu,
				const struct ftrace_record *record);
struct open_context *context_stack_enter(struct translator *translator, struct traced_cpu *cpu,
					 enum open_context_kind kind,
					 const struct ftrace_record *record);
void context_stack_exit(struct translator *translator, struct traced_cpu *cpu,
			const struct ftrace_record *record);
void context_stack_end_all(struct translator *translator, struct traced_cpu *cpu);

/* ipis.c */
/* Call it before anything is emitted for the record, since an inferred IPI comes first. */
void ipis_follow(struct translator *translator, struct traced_cpu *cpu,
		 const struct ftrace_record *record);
/* For FT_IPI_SENT, and for the wake-up of a thread. */
void ipis_sent(struct translator *translator, const struct ftrace_record *record);
/* For FT_IPI_SENT and FT_CALL_QUEUED. */
void ipis_emit_sending(struct translator *translator, const struct ftrace_record *record);
/* Nothing more can show what ended the CPU's last sleep. */
void ipis_end_sleep(struct translator *translator, struct traced_cpu *cpu);

/* profiles.c */
void profiles_fill_header(const struct translator *translator, struct trace_header *header);

/* work.c */
void work_add(struct translator *translator, struct traced_cpu *cpu,
	      const struct ftrace_record *record);

/* hotplug.c */
void hotplug_add(struct translator *translator, const struct ftrace_record *record);
/* A CPU that was offline has traced an event, so it is online again. */
void hotplug_return(struct translator *translator, struct traced_cpu *cpu);

/* timers.c */
void timers_add(struct translator *translator, struct traced_cpu *cpu,
		const struct ftrace_record *record);
/* A thread is being woken: a timer whose arming was not seen may be that thread's. */
void timers_woke(struct translator *translator, struct traced_cpu *cpu,
		 struct traced_thread *thread);
/* The CPU has turned to other work, so a held cancel was real, and no restart can follow. */
void timers_settle(struct translator *translator, struct traced_cpu *cpu);
/* A gap hides whether a held cancel was real, so it is not counted. */
void timers_lose_track(struct traced_cpu *cpu);

#endif
