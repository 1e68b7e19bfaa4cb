/* SPDX-License-Identifier: GPL-2.0 */
/* How a probe writes a record: enter, reserve, commit, leave. */
#ifndef PWR_EMIT_H
#define PWR_EMIT_H

#include <linux/hardirq.h>
#include <linux/irqflags.h>
#include <linux/sched.h>

#include "compat.h"
#include "cpu.h"

#define PWR_WORDS(type) (sizeof(type) / sizeof(u64))

/* Between pwr_enter() and pwr_leave(). */
static __always_inline u64 pwr_time(struct pwr_cpu *cpu)
{
	return pwr_clock_read(&cpu->clock);
}

/* A probe's data is pwr_capture.cpus. */
static inline void *pwr_probe_data(struct pwr_capture *capture)
{
	return (void *)(unsigned long __force)capture->cpus;
}

static __always_inline struct pwr_cpu *pwr_this_cpu(void *data)
{
	return raw_cpu_ptr((struct pwr_cpu __percpu __force *)(unsigned long)data);
}

void pwr_lose_in_nmi(void *data);

/*
 * Masks interrupts, which makes the caller the only writer of this CPU's state, and an RCU reader.
 * An NMI cannot be that: it gets NULL, and its record is counted as lost.
 */
static __always_inline struct pwr_cpu *pwr_enter(void *data, unsigned long *flags)
{
	if (unlikely(in_nmi())) {
		pwr_lose_in_nmi(data);
		return NULL;
	}
	raw_local_irq_save(*flags);
	return pwr_this_cpu(data);
}

static __always_inline void pwr_leave(unsigned long flags)
{
	raw_local_irq_restore(flags);
}

/* Replaces both for a tracepoint that fires only with interrupts masked, and never in an NMI. */
static __always_inline struct pwr_cpu *pwr_enter_masked(void *data)
{
	lockdep_assert_irqs_disabled();
	return pwr_this_cpu(data);
}

bool pwr_make_room(struct pwr_cpu *cpu, struct pwr_lane *lane, u64 now, unsigned int words);

/* Reserves words at lane->at, for records to be committed at *now. False counts one as lost. */
static __always_inline bool pwr_reserve(struct pwr_cpu *cpu, struct pwr_lane *lane, u64 *now,
					unsigned int words)
{
	if (likely(pwr_lane_fits(lane, *now, words)))
		return true;
	if (!pwr_make_room(cpu, lane, *now, words))
		return false;
	*now = lane->time_ns;
	return true;
}

static __always_inline struct pwr_lane *pwr_main_lane(struct pwr_cpu *cpu)
{
	return &cpu->lanes[PWR_LANE_MAIN];
}

/*
 * In their lane, sites come first. One gets its user stack only while a quarter of the lane is
 * free, so a storm of other records must stop well short of that.
 */
static inline bool pwr_leaves_room_for_sites(const struct pwr_lane *lane)
{
	return pwr_lane_backlog(lane) < lane->size / 2;
}

static __always_inline struct pwr_expiry *pwr_hardirq_expiry(struct pwr_cpu *cpu)
{
	return &cpu->expiring[1];
}

static __always_inline struct pwr_expiry *pwr_current_expiry(struct pwr_cpu *cpu)
{
	struct pwr_expiry *expiry = pwr_hardirq_expiry(cpu);

	if (unlikely(!in_hardirq())) {
		expiry = &cpu->expiring[0];
		/* This makes it a branch, which is half the instructions of an index. */
		OPTIMIZER_HIDE_VAR(expiry);
	}
	/* This keeps the address in a register; GCC would compute it at each use. */
	OPTIMIZER_HIDE_VAR(expiry);
	return expiry;
}

/* Whether the caller already is what pwr_enter() would make it. */
static __always_inline bool pwr_is_masked(void)
{
	return !in_nmi() && raw_irqs_disabled();
}

/* Reads the clock and reserves words in the main lane, if that takes no call. */
static __always_inline bool pwr_reserve_quickly(void *data, struct pwr_cpu **cpu, u64 *now,
						unsigned int words)
{
	*cpu = pwr_enter_masked(data);
	return pwr_clock_try(&(*cpu)->clock, now) &&
	       pwr_lane_fits(pwr_main_lane(*cpu), *now, words);
}

/*
 * Defines the probe `name`, which writes up to `words`. Its body follows, and runs as between
 * pwr_enter() and pwr_leave(), given `cpu`, `now`, and `fits` for the result of pwr_reserve().
 * The usual case makes no call, and so saves no registers.
 * is_masked is pwr_is_masked(), or true where the kernel promises that.
 */
#define PWR_PROBE(name, is_masked, words, proto, args)                                           \
	static __always_inline void name##_body(struct pwr_cpu *cpu, u64 now, bool fits, proto); \
	static noinline void name##_slowly(void *data, proto)                                    \
	{                                                                                        \
		unsigned long irq_flags;                                                         \
		struct pwr_cpu *cpu = pwr_enter(data, &irq_flags);                               \
                                                                                                 \
		if (cpu) {                                                                       \
			u64 now = pwr_time(cpu);                                                 \
			bool fits = pwr_reserve(cpu, pwr_main_lane(cpu), &now, words);           \
                                                                                                 \
			name##_body(cpu, now, fits, args);                                       \
			pwr_leave(irq_flags);                                                    \
		}                                                                                \
	}                                                                                        \
	static void name(void *data, proto)                                                      \
	{                                                                                        \
		struct pwr_cpu *cpu;                                                             \
		u64 now;                                                                         \
                                                                                                 \
		if (likely((is_masked) && pwr_reserve_quickly(data, &cpu, &now, words)))         \
			name##_body(cpu, now, true, args);                                       \
		else                                                                             \
			name##_slowly(data, args);                                               \
	}                                                                                        \
	static __always_inline void name##_body(struct pwr_cpu *cpu, u64 now, bool fits, proto)

/* For the body of such a probe. */
static __always_inline void pwr_put(struct pwr_cpu *cpu, u64 now, bool fits, u32 type, u32 arg)
{
	if (fits)
		pwr_lane_commit(pwr_main_lane(cpu), now, type, arg, 1);
}

void pwr_emit_slow(struct pwr_cpu *cpu, u64 now, u32 type, u32 arg);
void pwr_emit_untimed_slow(struct pwr_cpu *cpu, u32 type, u32 arg);

static __always_inline void pwr_emit(struct pwr_cpu *cpu, u64 now, u32 type, u32 arg)
{
	struct pwr_lane *lane = pwr_main_lane(cpu);

	if (likely(lane->at != lane->end && now - lane->time_ns <= PWR_DELTA_MAX))
		pwr_lane_commit(lane, now, type, arg, 1);
	else
		pwr_emit_slow(cpu, now, type, arg);
}

/* For an event just after another one, whose time it takes. */
static __always_inline void pwr_emit_untimed(struct pwr_cpu *cpu, u32 type, u32 arg)
{
	struct pwr_lane *lane = pwr_main_lane(cpu);

	if (likely(lane->at != lane->end))
		pwr_lane_commit(lane, lane->time_ns, type, arg, 1);
	else
		pwr_emit_untimed_slow(cpu, type, arg);
}

/* The whole of a probe that writes one word. */
static __always_inline void pwr_record(void *data, u32 type, u32 arg)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);

	if (!cpu)
		return;
	pwr_emit(cpu, pwr_time(cpu), type, arg);
	pwr_leave(flags);
}

static inline void pwr_task_id_of(struct pwr_task_id *id, const struct task_struct *task)
{
	id->tid = task->pid;
	id->pid = task->tgid;
	memcpy(id->comm, task->comm, sizeof(id->comm));
}

/* Between pwr_enter() and pwr_leave(): has the reader drain this CPU's sites lane at once. */
void pwr_urge_reader(struct pwr_cpu *cpu);
/* Whether it has yet to do so. Any thread may ask. */
bool pwr_reader_is_urged(const struct pwr_cpu *cpu);

void pwr_waker_init(struct pwr_waker *waker, void (*on_interrupt)(void));
/* Prepares the work that wakes the reader from a context that may hold any lock. */
void pwr_emit_init(struct pwr_capture *capture);
/* Waits for that work, once nothing can write a record. */
void pwr_emit_sync(struct pwr_capture *capture);

#endif
