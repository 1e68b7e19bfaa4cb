/* SPDX-License-Identifier: GPL-2.0 */
/* The traced machine as the replay has followed it so far. Private to the replay. */
#ifndef PWR_ANALYSIS_REPLAY_MACHINE_H
#define PWR_ANALYSIS_REPLAY_MACHINE_H

#include "analysis/replay/chains.h"
#include "analysis/replay/dispatch.h"
#include "analysis/replay/wake.h"
#include "trace/irq_names.h"

#define MAX_NESTING 8

enum context_kind {
	CONTEXT_IRQ,
	CONTEXT_VECTOR,
	CONTEXT_SOFTIRQ,
	CONTEXT_TIMER,
};

/* An interrupt, softirq or timer callback that is running. */
struct context {
	enum context_kind kind;
	bool in_trigger;
	struct origin origin; /* to blame for what it wakes */
	s64 since_ns;
	u32 expire_flags; /* this and the next only for a timer */
	struct timer_candidate candidate;
};

enum wake_phase {
	WAKE_NONE, /* what woke the CPU is not known */
	WAKE_ASLEEP,
	WAKE_GATHERING, /* the exit is seen, its cause not yet */
	WAKE_RESOLVED,
};

/* The IPI that may end a CPU's sleep, as its sender recorded it. */
struct sent_ipi {
	bool is_pending;
	bool has_company; /* another function was requested too */
	u32 vector;
	s64 sent_ns;
	u64 address; /* as in PWR_REC_IPI_SEND */
	struct origin sender;
	struct chain chain;
};

struct cpu {
	u32 id;
	const struct cpu_info *info;
	u32 state; /* an idle state, active, asleep or unknown, even while offline or suspended */
	bool offline;
	struct state_span span; /* the open one */
	s64 lost_since_ns; /* G_MININT64 while no events are missing */
	s64 unsure_since_ns; /* likewise; it lasts beyond a gap, until the state is known again */

	struct known_thread *running; /* NULL if not known */
	s64 running_since_ns;
	bool awaits_switch; /* no switch has been seen, so the running thread gets no time yet */
	bool busy; /* as last told to the passes */

	struct context contexts[MAX_NESTING];
	u32 depth;
	u16 last_event; /* its type */
	struct origin last_interrupt; /* the softirqs that follow it are blamed on it */
	bool trigger_is_last; /* no other interrupt has come since */

	u32 queueing_site; /* of the last EV_WORK_SITE */
	const struct work *queued_work; /* the last, until a thread is woken */
	const struct work *softirq_work; /* that is running in a softirq, or NULL */
	const struct known_thread *softirq_worker; /* the thread under that */
	s64 work_since_ns;
	struct sent_ipi ipi;
	struct chain ipi_chain; /* of the last one that arrived */

	struct tick_state tick;
	bool unmasks_before_exit; /* an interrupt was handled inside a state deeper than 0 */
	enum wake_phase phase;
	struct wake_evidence evidence;
	struct state_span sleep; /* the last one, which the passes get once its cause is known */
	struct wakeup wakeup;
};

struct machine {
	struct analysis *analysis;
	struct names *names;
	GHashTable *thread_groups; /* see trace/readings/thread_groups.h */
	struct dispatcher dispatcher;
	struct chains *chains; /* NULL if no pass needs them */
	struct work_queues *queues;
	struct cpu *cpus;
	u32 nr_cpus;
	bool suspended;
	u32 suspending_cpu; /* which told of the suspend, and so will tell of the resume */
	u32 nr_losing; /* CPUs that are in a gap */
	s64 loss_ended_ns; /* when the last gap ended */
	u64 cpu_suspends; /* suspends times CPUs */
	bool has_switches;
	bool counters_stop_in_sleep; /* so an overflow cannot be what ends one */
	/* A thread's time counts only from a switch to it, as in other readers of ftrace. */
	bool counts_from_switch;
};

/* Clears it in parts, because for the whole struct GCC uses `rep stos`, which is slow to start. */
static inline void trigger_reset(struct trigger *trigger)
{
	memset(&trigger->origin, 0, offsetof(struct trigger, best));
	trigger->best = (struct timer_candidate){ 0 };
	trigger->tick = (struct timer_candidate){ 0 };
}

/* contexts.c: interrupts, softirqs, timer callbacks and wakings. */
void contexts_enter_irq(struct cpu *cpu, const struct event *event, s64 now);
void contexts_exit_irq(struct cpu *cpu, const struct event *event, s64 now);
void contexts_enter_softirq(struct cpu *cpu, const struct event *event, s64 now);
void contexts_exit_softirq(struct cpu *cpu, s64 now);
void contexts_enter_timer(struct machine *machine, struct cpu *cpu, const struct event *event,
			  s64 now);
void contexts_set_timer_owner(struct machine *machine, struct cpu *cpu, const struct event *event);
void contexts_exit_timer(struct machine *machine, struct cpu *cpu, const struct event *event,
			 s64 now);
void contexts_mark_self(struct cpu *cpu);
void contexts_wake(struct cpu *cpu, struct known_thread *thread, s64 now);
/* After contexts_wake(), for a waking that is known to come from an interrupt handler. */
void contexts_woke_in_hardirq(struct cpu *cpu, struct known_thread *thread);
/* What the CPU is working for just now. */
struct origin contexts_origin(const struct cpu *cpu);

/* The work item that the CPU is running, or NULL. */
static inline const struct work *work_on_cpu(const struct cpu *cpu)
{
	if (!cpu->running)
		return NULL;
	if (G_UNLIKELY(cpu->softirq_work) && cpu->softirq_worker == cpu->running)
		return cpu->softirq_work;
	return cpu->running->running_work;
}

/* work.c */
struct work_queues *work_queues_new(void);
void work_queues_free(struct work_queues *queues);
void work_queue(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now);
void work_start(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now);
void work_end(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now);
/* Hands the passes the time of the running work so far. */
void work_account(struct machine *machine, struct cpu *cpu, s64 now);
/* A gap may hide the end of the running work, and any queueing. */
void work_lose_track(struct machine *machine, struct cpu *cpu);
/* After wake_resolve(). woken is the thread whose waking explained the wake-up, or NULL. */
void work_name_wakeup(struct names *names, struct wakeup *wakeup, const struct known_thread *woken);
/* For a wake-up that has its work, once the CPU can start no more items for it. */
void work_conclude_wakeup(struct names *names, struct wakeup *wakeup);

/* ipis.c */
void ipis_send(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now);
/* A vector's handler has begun while an IPI was pending. */
void ipis_arrive(struct cpu *cpu, struct context *context);
/* For a wake-up that was charged to an IPI. Returns whether cpu->ipi is that one. */
bool ipis_name_wakeup(struct machine *machine, struct cpu *cpu, const struct known_thread *woken);

#endif
