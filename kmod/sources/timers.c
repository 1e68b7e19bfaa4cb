// SPDX-License-Identifier: GPL-2.0
/* Arms, cancels and expiries: counted by site, which no full ring can spoil, and recorded. */
#include <asm/irq_regs.h>
#include <linux/workqueue.h>
#include <trace/events/timer.h>

#include "emit.h"
#include "timers/sites.h"
#include "sources/sample.h"
#include "sources/source.h"
#include "timers/timer_blame.h"
#include "timers/timer_roles.h"

static __always_inline void record_arm(struct pwr_cpu *cpu, u32 site)
{
	pwr_count_arm(cpu, site);
	pwr_emit(cpu, pwr_time(cpu), PWR_REC_TIMER_ARM, site);
}

static __always_inline void record_cancel(struct pwr_cpu *cpu, u32 site)
{
	pwr_count_cancel(cpu, site);
	pwr_emit(cpu, pwr_time(cpu), PWR_REC_TIMER_CANCEL, site);
}

/*
 * The tick is reprogrammed only next to an idle transition, an interrupt or a switch, so its
 * armings and cancels take the time of that record and need not read the clock.
 */
static __always_inline bool is_tick(struct pwr_cpu *cpu, struct hrtimer *timer)
{
	return pwr_hrtimer_function(timer) == cpu->tick_callback;
}

static void on_hrtimer_start(void *data, struct hrtimer *timer, PWR_HRTIMER_START_ARGS)
{
	struct pwr_cpu *cpu = pwr_enter_masked(data);

	if (is_tick(cpu, timer)) {
		pwr_site_counts(cpu, cpu->tick_site)->arms++;
		pwr_emit_untimed(cpu, PWR_REC_TIMER_ARM, cpu->tick_site);
	} else if (PWR_HRTIMER_CANCELS_ARE_REAL || !pwr_ends_migration(cpu, timer)) {
		record_arm(cpu, pwr_blame_hrtimer_arm(cpu, timer, __builtin_frame_address(0)));
	}
}

static void on_hrtimer_cancel(void *data, struct hrtimer *timer)
{
	struct pwr_cpu *cpu = pwr_enter_masked(data);

	if (PWR_HRTIMER_CANCELS_ARE_REAL ||
	    pwr_is_real_cancel(cpu, timer, __builtin_frame_address(0), false)) {
		if (is_tick(cpu, timer)) {
			pwr_site_counts(cpu, cpu->tick_site)->cancels++;
			pwr_emit_untimed(cpu, PWR_REC_TIMER_CANCEL, cpu->tick_site);
		} else {
			record_cancel(cpu, pwr_blame_hrtimer_cancel(cpu, timer));
		}
	}
}

static __always_inline struct pwr_expiry *begin_expiry(struct pwr_expiry *expiry, void *timer,
						       unsigned long function)
{
	expiry->timer = timer;
	expiry->function = function;
	expiry->running = true;
	expiry->ownerless = false;
	return expiry;
}

static noinline void record_expiry_slowly(struct pwr_cpu *cpu, struct pwr_expiry *expiry, u32 arg)
{
	expiry->since_ns = pwr_time(cpu);
	pwr_emit(cpu, expiry->since_ns, PWR_REC_TIMER_EXPIRE, arg);
}

/* The clock is read last, so that finding the site does not count as the callback's time. */
static __always_inline void record_expiry(struct pwr_cpu *cpu, struct pwr_expiry *expiry, u32 flags)
{
	const u32 arg = flags << PWR_ID_BITS | expiry->site;
	u64 now;

	if (likely(pwr_clock_try(&cpu->clock, &now) && pwr_lane_fits(pwr_main_lane(cpu), now, 1))) {
		pwr_put(cpu, now, true, PWR_REC_TIMER_EXPIRE, arg);
		expiry->since_ns = now;
	} else {
		record_expiry_slowly(cpu, expiry, arg);
	}
}

static __always_inline u32 hrtimer_flags(struct hrtimer *timer, PWR_HRTIMER_NOW_TYPE now)
{
	return hrtimer_get_expires(timer) > pwr_hrtimer_now(now) ? PWR_EXPIRE_EARLY : 0;
}

static __always_inline s64 deadline_of(struct hrtimer *timer)
{
	return hrtimer_get_expires(timer) - timer->base->offset;
}

static __always_inline void set_first_deadline(struct pwr_cpu *cpu, struct hrtimer *timer)
{
	cpu->first_deadline_ns = deadline_of(timer);
	cpu->has_first_deadline = true;
}

/* Of an interrupt's timers, the one with the earliest hard expiry raised it. */
static __always_inline void record_deadline(struct pwr_cpu *cpu, struct hrtimer *timer)
{
	if (!cpu->has_first_deadline)
		set_first_deadline(cpu, timer);
	else
		pwr_emit_untimed(cpu, PWR_REC_TIMER_DEADLINE,
				 clamp_t(s64, deadline_of(timer) - cpu->first_deadline_ns, S32_MIN,
					 S32_MAX));
}

static noinline void expire_any_hrtimer(void *data, struct hrtimer *timer, PWR_HRTIMER_NOW_TYPE now)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);
	struct pwr_expiry *expiry;

	if (!cpu)
		return;
	expiry = begin_expiry(pwr_current_expiry(cpu), timer, pwr_hrtimer_function(timer));
	if (is_tick(cpu, timer)) {
		expiry->site = cpu->tick_site;
		if (cpu->capture->config.flags & PWR_CONFIG_TICK_SAMPLES && !is_idle_task(current))
			pwr_sample(cpu, get_irq_regs(), pwr_now(), 0, TICK_NSEC, 0);
	} else {
		pwr_blame_hrtimer_expiry(cpu, expiry, timer);
	}
	record_deadline(cpu, timer);
	record_expiry(cpu, expiry, hrtimer_flags(timer, now));
	pwr_leave(flags);
}

/*
 * The usual case makes no call: an interrupt's first timer, whose arming was seen. Interrupts are
 * then as masked as the handler found them.
 */
static void on_hrtimer_expire(void *data, struct hrtimer *timer, PWR_HRTIMER_NOW_TYPE now)
{
	if (likely(in_hardirq())) {
		struct pwr_cpu *cpu = pwr_enter_masked(data);
		struct pwr_expiry *expiry = pwr_hardirq_expiry(cpu);

		if (likely(!cpu->has_first_deadline && !is_tick(cpu, timer) &&
			   pwr_settle_timer(cpu, timer, &expiry->site))) {
			begin_expiry(expiry, timer, pwr_hrtimer_function(timer));
			set_first_deadline(cpu, timer);
			record_expiry(cpu, expiry, hrtimer_flags(timer, now));
			return;
		}
	}
	expire_any_hrtimer(data, timer, now);
}

/* The callback may have freed the timer: its address is all that may be used. */
static __always_inline void end_expiry(struct pwr_cpu *cpu, u64 now, bool fits, const void *timer)
{
	struct pwr_expiry *expiry = pwr_current_expiry(cpu);
	u8 kind;

	if (unlikely(!expiry->running || expiry->timer != timer))
		return;
	expiry->running = false;
	kind = pwr_count_expiry(cpu, expiry->site, max_t(s64, now - expiry->since_ns, 0));
	/*
	 * A sleep's timer is on the kernel stack, which moves at random in each system call, so its
	 * address does not identify it. The reader uses the woken thread instead.
	 */
	pwr_put(cpu, now, fits, PWR_REC_TIMER_DONE,
		kind == PWR_KIND_SLEEP ? 0 : hash_ptr(timer, PWR_ID_BITS));
}

/* No timer expires in an NMI. */
PWR_PROBE(on_hrtimer_done, raw_irqs_disabled(), 1, TP_PROTO(struct hrtimer *timer), TP_ARGS(timer))
{
	end_expiry(cpu, now, fits, timer);
}

#ifdef PWR_HAVE_HRTIMER_START_EXPIRED
/* It was armed too late to run at all. */
static void on_hrtimer_already_expired(void *data, struct hrtimer *timer)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);

	if (!cpu)
		return;
	pwr_blame_settle(cpu, timer);
	pwr_leave(flags);
}
#endif

static void on_wheel_init(void *data, struct timer_list *timer)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);

	if (!cpu)
		return;
	pwr_blame_forget(cpu, timer);
	pwr_leave(flags);
}

static void on_wheel_start(void *data, struct timer_list *timer, PWR_TIMER_START_ARGS)
{
	struct pwr_cpu *cpu = pwr_enter_masked(data);

	if (!pwr_ends_migration(cpu, timer))
		record_arm(cpu, pwr_blame_wheel_arm(cpu, timer, __builtin_frame_address(0)));
}

static void on_wheel_cancel(void *data, struct timer_list *timer)
{
	struct pwr_cpu *cpu = pwr_enter_masked(data);
	bool of_work;

	of_work = timer->function == delayed_work_timer_fn;
	if (pwr_is_real_cancel(cpu, timer, __builtin_frame_address(0), of_work))
		record_cancel(cpu, pwr_blame_wheel_cancel(cpu, timer));
	else if (of_work) /* re-queued with no delay, it is not armed again */
		pwr_blame_settle(cpu, timer);
}

static void on_wheel_expire(void *data, struct timer_list *timer, unsigned long base_clock)
{
	unsigned long flags;
	struct pwr_cpu *cpu = pwr_enter(data, &flags);
	struct pwr_expiry *expiry;

	if (!cpu)
		return;
	expiry = begin_expiry(pwr_current_expiry(cpu), timer, (unsigned long)timer->function);
	pwr_blame_wheel_expiry(cpu, expiry, timer);
	record_expiry(cpu, expiry,
		      PWR_EXPIRE_WHEEL |
			      (timer->flags & TIMER_DEFERRABLE ? PWR_EXPIRE_DEFERRABLE : 0));
	pwr_leave(flags);
}

PWR_PROBE(on_wheel_done, pwr_is_masked(), 1, TP_PROTO(struct timer_list *timer), TP_ARGS(timer))
{
	end_expiry(cpu, now, fits, timer);
}

/*
 * Initialisations attach first, or two timers at one address could pass for one. Armings attach
 * last, or a timer that restarts itself would seem to be armed for the first time.
 */
static const struct pwr_hook hooks[] = {
	PWR_HOOK(timer_init, on_wheel_init),
	PWR_HOOK(timer_expire_exit, on_wheel_done),
	PWR_HOOK(timer_expire_entry, on_wheel_expire),
	PWR_HOOK(hrtimer_expire_exit, on_hrtimer_done),
	PWR_HOOK(hrtimer_expire_entry, on_hrtimer_expire),
	PWR_HOOK(timer_cancel, on_wheel_cancel),
	PWR_HOOK(hrtimer_cancel, on_hrtimer_cancel),
#ifdef PWR_HAVE_HRTIMER_START_EXPIRED
	PWR_HOOK(hrtimer_start_expired, on_hrtimer_already_expired),
#endif
	PWR_HOOK(timer_start, on_wheel_start),
	PWR_HOOK(hrtimer_start, on_hrtimer_start),
	{},
};

const struct pwr_source pwr_timers_source = { .hooks = hooks };
