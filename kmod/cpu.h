/* SPDX-License-Identifier: GPL-2.0 */
/* The state of a capture: what each CPU keeps to itself, and what they share. */
#ifndef PWR_CPU_H
#define PWR_CPU_H

#include <linux/irq_work.h>
#include <linux/percpu.h>
#include <linux/wait.h>

#include "clock.h"
#include "hotplug.h"
#include "ring.h"

#define PWR_NAMED_TASKS 64
#define PWR_NAMED_IRQS 16
#define PWR_IDLE_CALLERS 4

struct perf_event;
struct pwr_marker_export;
struct pwr_sample_scratch;
struct pwr_sites;
struct pwr_suspend_attempt;
struct pwr_timer_map;
struct pwr_timer_roles;

/* The timer callback that is running, or has just returned, at one interrupt level. */
struct pwr_expiry {
	void *timer;
	unsigned long function; /* the timer's own, which may be a wrapper */
	u64 since_ns;
	unsigned long callback; /* this, kind and site_flags only if it is ownerless */
	u32 site;
	u8 kind;
	u8 site_flags;
	bool running;
	bool ownerless; /* its arming was not seen, so the thread that it wakes is its owner */
};

struct pwr_sampler {
	struct perf_event *event;
	struct pwr_cpu *cpu; /* which holds this sampler */
	u64 last_count;
	u64 last_ns; /* of the last sample */
	u64 waited_ns; /* for the PMU, by then */
	int error; /* why there is no event */
	bool paused;
};

/* Only its own CPU touches this, with interrupts masked. */
struct pwr_cpu {
	struct pwr_clock clock;
	struct pwr_lane lanes[PWR_NR_LANES];
	struct pwr_cpu_status *status;
	struct pwr_capture *capture;
	struct pwr_site_counts *counts; /* by slot */
	/* Copies of three of the capture's pointers, which save each probe a load. */
	struct pwr_sites *sites;
	struct pwr_timer_map *timer_map;
	struct pwr_timer_roles *timer_roles;

	struct pwr_expiry expiring[2]; /* by in_hardirq() */
	void *migrating; /* a timer that is being moved off a dead CPU */
	unsigned long tick_callback;
	u32 tick_site;
	bool has_first_deadline;
	s64 first_deadline_ns; /* of this interrupt's first hrtimer */
	unsigned int miss_budget;
	unsigned long miss_budget_jiffies;

	/* The threads and interrupts whose names are already in the open block. */
	struct {
		u32 tids[PWR_NAMED_TASKS];
		const void *irq_actions[PWR_NAMED_IRQS];
	} named;

	/* The call chains that have traced idle state 0, by a hash of their addresses. */
	struct {
		u64 hash;
		bool polls;
	} idle_callers[PWR_IDLE_CALLERS];
	unsigned int nr_idle_callers;

	struct pwr_sampler samplers[PWR_MAX_COUNTERS];
	/* A counter ran during a sleep. Its overflows would wake the CPU, so it is paused then. */
	bool counts_in_sleep;
	struct irq_work wake_work;
	void *raised_irq_work; /* the function for which this CPU is about to interrupt itself */
	char *symbol_scratch; /* KSYM_SYMBOL_LEN bytes, too many for a probe's stack */
	void *lane_memory;
	u64 urgent_head; /* of the sites lane; any thread may read this one */
};

/*
 * Wakes one session's reader. It must outlive the session: the irq_work thread of an older
 * PREEMPT_RT touches its work after marking it as done, outside any RCU read section.
 */
struct pwr_waker {
	wait_queue_head_t readers;
	struct irq_work in_thread; /* PREEMPT_RT may not touch readers in an interrupt */
	void (*on_interrupt)(void); /* runs first, in the interrupt that the waking has raised */
};

struct pwr_capture {
	struct pwr_config config;
	struct pwr_cpu __percpu *cpus;
	struct pwr_sites *sites;
	struct pwr_timer_map *timer_map;
	struct pwr_timer_roles *timer_roles;
	bool powering_down; /* for a suspend: an interrupt raised now could be lost */
	struct pwr_waker *waker;
	struct pwr_cpu_status *status; /* this and the next are arrays by CPU, for mmap() */
	struct pwr_cpu_position *positions;
	struct pwr_site_counts *spare_counts; /* for CPUs that were plugged in after the start */

	/* The sources' own state. What they allocate is freed with the buffers. */
	struct pwr_hotplug power_hotplug;
	struct pwr_hotplug pmu_hotplug;
	struct list_head latency_node;
	struct pwr_sample_scratch __percpu *sample_scratch;
	struct pwr_marker_export *marker_export;
	struct pwr_suspend_attempt *suspend_attempt;
};

#endif
