/* SPDX-License-Identifier: GPL-2.0 */
/*
 * What replaying the events establishes. Times count from the start of the capture. Strings are
 * interned, and they and every object named here live as long as the analysis.
 */
#ifndef PWR_ANALYSIS_FACTS_H
#define PWR_ANALYSIS_FACTS_H

#include "symbols/symbols.h"
#include "trace/event.h"

struct thread {
	u32 index; /* from 0, for a pass's own arrays */
	u32 tid; /* 0 for the idle task */
	u32 pid; /* 0 if not known */
	const char *comm; /* its latest name; NULL if none was seen */
	bool in_command; /* it is the capture's command, or descends from it */
};

enum reason {
	REASON_USER_TIMER,
	REASON_KERNEL_TIMER,
	REASON_TICK,
	REASON_IRQ,
	REASON_IPI,
	REASON_TASK,
	REASON_POLL_TIMEOUT,
	REASON_SELF,
	REASON_UNKNOWN,
	NR_REASONS,
};

extern const char *const reason_names[NR_REASONS];

/* Why a sleep ended. Equal causes are one object. Any string may be NULL. */
struct cause {
	enum reason reason;
	const char *object;
	const char *owner;
	const char *module;
	const char *armed_by;
	const char *armed_at; /* file:line, or the offset in armed_by, or why that is not known */
	const char *detail;
	const char *stack; /* of the arming, innermost first, a line per frame */
};

/* What a site's id means, in names. Sites that differ only in what nobody sees share a cause. */
struct timer_site {
	u32 index;
	const struct site *site; /* NULL for what no table had room for */
	const char *kind; /* NULL likewise */
	const struct cause *cause;
	bool is_tick;
	bool is_scheduler; /* the scheduler's own, which follows the load like the tick */
	bool has_thread; /* a sleep or a user timer */
	struct pwr_site_counts recorded; /* in the whole result, whatever the filter */
};

/* Beside the indices of idle states. */
enum {
	STATE_ACTIVE = MAX_IDLE_STATES,
	STATE_OFFLINE,
	STATE_SUSPENDED,
	STATE_UNKNOWN,
	NR_STATES,
};

/* Unfiltered, a CPU's spans cover the capture exactly. */
struct state_span {
	u32 cpu;
	u32 state;
	s64 start_ns;
	s64 end_ns;
	u64 irq_ns; /* in handlers that ran before the idle exit was traced */
	bool entered; /* it begins with an idle entry that was seen */
	const struct cause *cause; /* what ended this sleep or began this activity, or NULL */
	const struct thread *thread; /* that is responsible for the cause, or NULL */
};

/* A thread other than the idle task on a CPU. */
struct run_span {
	u32 cpu;
	const struct thread *thread;
	s64 start_ns;
	s64 end_ns;
	const struct cause *cause; /* what last woke the CPU, or NULL */
};

/* An idle exit whose entry was seen. It is known only when the CPU next goes idle. */
struct wakeup {
	u32 cpu;
	u32 state;
	s64 time_ns;
	u64 slept_ns;
	const struct cause *cause;
	const struct thread *thread; /* that is responsible, or NULL */
	const struct timer_site *site; /* or NULL */
	const struct timer_site *tick_keeper; /* for a tick: the site that kept it from stopping */
	bool avoidable; /* nothing else was due before the CPU slept again */
};

enum timer_action {
	TIMER_ARMED,
	TIMER_CANCELLED,
	TIMER_EXPIRED,
};

struct timer_fact {
	u32 cpu;
	enum timer_action action;
	s64 time_ns;
	const struct timer_site *site;
	u64 callback_ns; /* this and the next only for an expiry */
	u32 timer; /* tells one timer of the site from another */
};

struct sample {
	s64 time_ns;
	const struct event *event;
	const struct thread *thread;
	const struct cause *cause; /* what last woke the CPU, or NULL */
};

#endif
