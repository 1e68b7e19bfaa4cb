// SPDX-License-Identifier: GPL-2.0
#include "analysis/replay/wake.h"

#include "trace/irq_names.h"

static const struct {
	const char *name;
	enum reason reason;
} vectors[PWR_NR_VECTORS + 1] = {
	[PWR_VECTOR_LOCAL_TIMER] = { "local_timer", REASON_TICK },
	[PWR_VECTOR_RESCHEDULE] = { "reschedule", REASON_IPI },
	[PWR_VECTOR_CALL_FUNCTION] = { "call_function", REASON_IPI },
	[PWR_VECTOR_CALL_FUNCTION_SINGLE] = { "call_function_single", REASON_IPI },
	[PWR_VECTOR_IRQ_WORK] = { "irq_work", REASON_IPI },
	[PWR_VECTOR_TIMER_BROADCAST] = { "timer_broadcast", REASON_IPI },
	[PWR_VECTOR_OTHER_IPI] = { "ipi", REASON_IPI },
	[PWR_VECTOR_PLATFORM] = { "x86_platform_ipi", REASON_IPI },
	[PWR_VECTOR_THERMAL] = { "thermal_apic", REASON_IRQ },
	[PWR_VECTOR_THRESHOLD] = { "threshold_apic", REASON_IRQ },
	[PWR_VECTOR_DEFERRED_ERROR] = { "deferred_error_apic", REASON_IRQ },
	[PWR_VECTOR_APIC_ERROR] = { "error_apic", REASON_IRQ },
	[PWR_VECTOR_SPURIOUS] = { "spurious_apic", REASON_IRQ },
	[PWR_NR_VECTORS] = { "vector", REASON_IRQ },
};

/* By bit of the kernel's TICK_DEP_MASK_*. */
static const char *const tick_dependencies[] = {
	"a POSIX CPU timer needs the tick",
	"perf events need the tick",
	"the scheduler needs the tick",
	"the clock is unstable, so the tick stays on",
	"RCU needs the tick",
	"an expedited RCU grace period needs the tick",
};

static const char nohz_is_off[] = "NO_HZ is off, so the tick never stops";
static const char rcu_restarted_it[] = "RCU had callbacks waiting";
static const char rcu_kept_it[] = "RCU had callbacks waiting, so the tick kept running";
static const char short_sleep_expected[] =
	"the kernel expected a short sleep, so the tick kept running";

bool is_timer_interrupt(const struct origin *origin)
{
	switch (origin->kind) {
	case ORIGIN_VECTOR:
		return origin->id == PWR_VECTOR_LOCAL_TIMER ||
		       origin->id == PWR_VECTOR_TIMER_BROADCAST;
	case ORIGIN_IRQ:
		return irq_is_cpu_timer(origin->irq_name);
	default:
		return origin->kind == ORIGIN_TIMER;
	}
}

/* The IPIs by which one CPU hands another a thread. */
static bool may_carry_thread(const struct origin *origin)
{
	if (origin->kind == ORIGIN_IRQ)
		return irq_is_ipi(origin->irq_name);
	return origin->kind == ORIGIN_VECTOR &&
	       (origin->id == PWR_VECTOR_RESCHEDULE || origin->id == PWR_VECTOR_CALL_FUNCTION ||
		origin->id == PWR_VECTOR_CALL_FUNCTION_SINGLE ||
		origin->id == PWR_VECTOR_OTHER_IPI);
}

void wake_add_candidate(struct trigger *trigger, struct timer_candidate candidate, u32 expire_flags)
{
	const struct timer_candidate *best = &trigger->best;

	if (candidate.site->is_tick) {
		trigger->tick = candidate;
		return;
	}
	if (expire_flags & PWR_EXPIRE_DEFERRABLE)
		return;
	/* A stopped tick is programmed for the next wheel timer, so that timer has its deadline. */
	if (expire_flags & PWR_EXPIRE_WHEEL)
		candidate.deadline_ns = trigger->tick.site ? trigger->tick.deadline_ns : G_MAXINT64;
	candidate.early = expire_flags & PWR_EXPIRE_EARLY;
	if (!best->site || candidate.early < best->early ||
	    (candidate.early == best->early && candidate.deadline_ns < best->deadline_ns))
		trigger->best = candidate;
}

static void charge(struct names *names, struct wakeup *wakeup, enum reason reason,
		   const char *object, const char *module, const char *detail)
{
	struct cause cause = {
		.reason = reason,
		.object = object,
		.owner = module,
		.module = module,
		.detail = detail,
	};

	wakeup->cause = names_cause(names, &cause);
}

static void charge_kernel(struct names *names, struct wakeup *wakeup, enum reason reason,
			  const char *object, const char *detail)
{
	charge(names, wakeup, reason, intern(object), intern("kernel"), detail);
}

const struct cause *wake_cause_of_self(struct names *names)
{
	const char *name = intern("pwrtrace");

	return names_cause(names, &(struct cause){ REASON_SELF, name, name, name });
}

static void charge_self(struct names *names, struct wakeup *wakeup)
{
	wakeup->cause = wake_cause_of_self(names);
}

/* The thread that set a timer may never run in the capture, and then only the site has its pid. */
static const struct thread *thread_of_site(struct names *names, const struct site *site)
{
	struct known_thread *known = names_thread(names, site->tid);

	if (!known->thread.pid)
		names_set_pid(names, known, site->pid);
	return &known->thread;
}

const struct thread *wake_thread_of_timer(struct names *names, const struct timer_site *timer,
					  const struct thread *woken)
{
	const struct site *site = timer->site;

	if (!timer->has_thread)
		return NULL;
	/* A site may not know its thread, or in an old result only the first of several. */
	if (woken && (site->kind == PWR_KIND_SLEEP || !site->tid))
		return woken;
	return site->tid ? thread_of_site(names, site) : NULL;
}

static void charge_timer(struct names *names, struct wakeup *wakeup, struct timer_site *timer,
			 const struct thread *woken)
{
	wakeup->cause = timer->cause;
	wakeup->site = timer;
	wakeup->thread = wake_thread_of_timer(names, timer, woken);
}

static bool is_off(const struct names *names, const char *property)
{
	return !g_strcmp0(result_property(names->result, property), "off");
}

/*
 * Without high-resolution timers the tick is no hrtimer, and shows only as a timer interrupt in
 * which nothing expired. Explains such an interrupt; NULL if the tick would have been seen. Older
 * results do not record highres.
 */
static const char *why_unseen_tick_ran(const struct names *names)
{
	if (is_off(names, "nohz") && g_strcmp0(result_property(names->result, "highres"), "on"))
		return nohz_is_off;
	return is_off(names, "highres") ?
		       "high-resolution timers are off, so the tick is not traced and its reason is unknown" :
		       NULL;
}

static const char *why_tick_ran(const struct names *names, const struct wake_evidence *evidence)
{
	if (!(names->result->header.has & TRACE_HAS_TICK_STOP))
		return NULL;
	if (evidence->tick.stopped)
		return evidence->trigger.ran_rcu ?
			       rcu_restarted_it :
			       "it was set for timekeeping, or a timer that was then cancelled or moved";
	for (size_t bit = 0; bit < G_N_ELEMENTS(tick_dependencies); bit++)
		if (evidence->tick.dependency >> bit & 1)
			return tick_dependencies[bit];
	if (is_off(names, "nohz"))
		return nohz_is_off;
	return evidence->trigger.ran_rcu ? rcu_kept_it : short_sleep_expected;
}

bool wake_expected_short_sleep(const struct cause *tick)
{
	return tick->detail == short_sleep_expected;
}

bool wake_was_for_rcu(const struct cause *tick)
{
	return tick->detail == rcu_restarted_it || tick->detail == rcu_kept_it;
}

static void charge_tick(struct names *names, struct wakeup *wakeup,
			const struct wake_evidence *evidence)
{
	struct cause cause = *evidence->trigger.tick.site->cause;

	cause.detail = why_tick_ran(names, evidence);
	wakeup->cause = names_cause(names, &cause);
	wakeup->site = evidence->trigger.tick.site;
	if (cause.detail == short_sleep_expected)
		wakeup->tick_keeper = evidence->last_sole_timer;
}

static void charge_irq(struct names *names, struct wakeup *wakeup, const struct origin *origin)
{
	u64 time_ns = names->result->header.start_ns + wakeup->time_ns;
	const char *module = intern("kernel");
	enum reason reason = REASON_IRQ;
	char number[16];

	if (origin->irq_handler)
		module =
			symbols_kernel(names->symbols, origin->irq_handler, time_ns, false)->module;
	if (may_carry_thread(origin))
		reason = REASON_IPI;
	/* Without timer events, a timer's interrupt is all that is known. */
	else if (is_timer_interrupt(origin) && names->result->header.has & TRACE_HAS_TIMER_EXPIRE)
		reason = REASON_TICK;
	g_snprintf(number, sizeof(number), "irq %u", origin->id);
	charge(names, wakeup, reason, *origin->irq_name ? origin->irq_name : intern(number), module,
	       (reason == REASON_TICK ? why_unseen_tick_ran(names) : NULL) ?: intern(number));
}

static void charge_vector(struct names *names, struct wakeup *wakeup, u32 id)
{
	u32 vector = MIN(id, (u32)PWR_NR_VECTORS);
	enum reason reason = vectors[vector].reason;

	if (!(names->result->header.has & TRACE_HAS_VECTOR))
		note(names->notes,
		     "The trace has no events for the arrival of IPIs. Those shown are known from their senders, or from what ran in them.");
	if (reason == REASON_TICK && !(names->result->header.has & TRACE_HAS_TIMER_EXPIRE))
		reason = REASON_IRQ;
	charge_kernel(names, wakeup, reason, vectors[vector].name,
		      reason == REASON_TICK ? why_unseen_tick_ran(names) ?:
					      "the timer that it was set for was no longer due" :
					      NULL);
}

static bool is_reader(const struct names *names, const struct thread *thread)
{
	return thread && result_is_reader(names->result, thread->pid);
}

static void charge_waker(struct names *names, struct wakeup *wakeup, const struct thread *waker,
			 const struct thread *woken)
{
	struct cause cause = {
		.reason = is_reader(names, waker) || is_reader(names, woken) ? REASON_SELF :
									       REASON_TASK,
		.object = woken ? woken->comm : intern("call_function"),
		.owner = waker->comm,
	};

	wakeup->cause = names_cause(names, &cause);
	wakeup->thread = waker;
}

/* False if the origin says nothing. */
static bool charge_origin(struct names *names, struct wakeup *wakeup, const struct origin *origin,
			  const struct thread *woken)
{
	switch (origin->kind) {
	case ORIGIN_THREAD:
		charge_waker(names, wakeup, origin->thread, woken);
		return true;
	case ORIGIN_TIMER:
		charge_timer(names, wakeup, origin->site, woken);
		return true;
	case ORIGIN_IRQ:
		charge_irq(names, wakeup, origin);
		return true;
	case ORIGIN_VECTOR:
		charge_vector(names, wakeup, origin->id);
		return true;
	case ORIGIN_UNTRACED_IRQ:
		charge_kernel(names, wakeup, REASON_IRQ, "(untraced interrupt)",
			      "it has no tracepoint, like those of some hypervisors");
		return true;
	case ORIGIN_SELF:
		charge_self(names, wakeup);
		return true;
	default:
		return false;
	}
}

const struct cause *wake_cause_of_irq(struct names *names, const struct origin *origin, s64 now)
{
	struct wakeup wakeup = { .time_ns = now };

	charge_origin(names, &wakeup, origin, NULL);
	return wakeup.cause;
}

static void charge_trigger(struct names *names, struct wakeup *wakeup,
			   const struct wake_evidence *evidence)
{
	const struct trigger *trigger = &evidence->trigger;

	if (trigger->best.site && !(trigger->best.early && trigger->tick.site))
		charge_timer(names, wakeup, trigger->best.site, trigger->best.woken);
	else if (trigger->tick.site)
		charge_tick(names, wakeup, evidence);
	else
		charge_origin(names, wakeup, &trigger->origin, NULL);
}

/*
 * Charges whatever woke next, the first thread to run: another thread, or a timer or device on any
 * CPU. A waking on this CPU after the idle exit is an effect of the wake-up, and not its cause.
 */
static bool charge_waking(struct names *names, struct wakeup *wakeup,
			  const struct wake_evidence *evidence, const struct known_thread *next)
{
	return next && next->is_woken && next->woken_ns >= evidence->awake_since_ns &&
	       (next->woken_from_cpu != wakeup->cpu || next->woken_ns <= wakeup->time_ns) &&
	       charge_origin(names, wakeup, &next->waker, &next->thread);
}

/* An interrupt that ends the reader's wait for a file is its own doing. A keystroke is not. */
static bool answers_reader(const struct names *names, const struct wake_evidence *evidence,
			   const struct known_thread *next)
{
	const struct trigger *trigger = &evidence->trigger;

	if (!next || !next->was_blocked || !is_reader(names, &next->thread) || !next->is_woken ||
	    next->woken_ns < evidence->awake_since_ns || next->waker.kind != ORIGIN_IRQ ||
	    is_timer_interrupt(&next->waker) || may_carry_thread(&next->waker))
		return false;
	return trigger->origin.kind == ORIGIN_NONE || may_carry_thread(&trigger->origin) ||
	       (trigger->origin.kind == ORIGIN_IRQ && trigger->origin.id == next->waker.id);
}

bool wake_resolve(struct names *names, const struct wake_evidence *evidence,
		  const struct known_thread *next, struct wakeup *wakeup)
{
	const struct trigger *trigger = &evidence->trigger;
	bool triggered = trigger->origin.kind != ORIGIN_NONE;

	wakeup->thread = NULL;
	wakeup->site = NULL;
	wakeup->work = NULL;
	wakeup->tick_keeper = NULL;
	/* Polling goes on through an interrupt that wakes nobody. */
	if (evidence->polling && !trigger->woke_thread)
		triggered = triggered && may_carry_thread(&trigger->origin) && next;
	/* An interrupt just after the exit is a coincidence if another CPU had already woken this. */
	if (evidence->woken_without_ipi && !trigger->before_exit)
		triggered = false;

	if (answers_reader(names, evidence, next)) {
		charge_self(names, wakeup);
		return false;
	}
	if ((!triggered || may_carry_thread(&trigger->origin)) &&
	    charge_waking(names, wakeup, evidence, next))
		return true;
	if (triggered)
		charge_trigger(names, wakeup, evidence);
	else if (evidence->woken_without_ipi &&
		 is_reader(names, evidence->remote_waker.kind == ORIGIN_THREAD ?
					  evidence->remote_waker.thread :
					  NULL))
		charge_self(names, wakeup);
	else if (evidence->woken_without_ipi)
		charge_kernel(names, wakeup, REASON_IPI, "call_function_single",
			      "sent to a polling CPU, with no interrupt");
	else if (evidence->polling)
		charge_kernel(names, wakeup, REASON_POLL_TIMEOUT, "poll_idle", NULL);
	else
		charge(names, wakeup, REASON_UNKNOWN, NULL, NULL, NULL);
	return false;
}

void wake_conclude(struct wake_evidence *evidence, struct wakeup *wakeup)
{
	wakeup->avoidable = wakeup->site && !evidence->several_due && !evidence->irq_due &&
			    (!evidence->due_timer ||
			     evidence->due_timer == wakeup->site->shared_cause);
	if (wakeup->cause->reason != REASON_TICK)
		evidence->last_sole_timer = wakeup->avoidable ? wakeup->site : NULL;
}
