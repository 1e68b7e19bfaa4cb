// SPDX-License-Identifier: GPL-2.0
/* Follows each timer from its arming to its end, by the rules of kmod/timers/timer_blame.c. */
#include "translate/alarms.h"
#include "translate/state.h"

#define MAX_TIMERS (1U << 17)
#define SAME_CLOCK_NS (100 * NSEC_PER_MSEC)
/* A restart cancels and starts under one lock. */
#define RESTART_TAKES_NS (200 * NSEC_PER_USEC)

struct traced_timer {
	const struct kernel_function *callback;
	const struct kernel_function *work; /* if it is delayed work that was seen to expire */
	struct timer_site_info *site; /* of its last arming, or NULL */
	bool pending;
	bool deferrable;
	s64 expires_ns;
};

static gboolean is_spent(void *address, void *timer, void *unused)
{
	return !((const struct traced_timer *)timer)->pending;
}

static struct traced_timer *find_timer(struct translator *translator, u64 address)
{
	return g_hash_table_lookup(translator->timers, GSIZE_TO_POINTER(address));
}

/* An address may have been another timer's before. */
static struct traced_timer *timer_of(struct translator *translator,
				     const struct ftrace_record *record)
{
	struct traced_timer *timer = find_timer(translator, record->timer);

	if (!timer) {
		if (g_hash_table_size(translator->timers) == MAX_TIMERS &&
		    g_hash_table_foreach_remove(translator->timers, is_spent, NULL) <
			    MAX_TIMERS / 4)
			g_hash_table_remove_all(translator->timers);
		timer = g_new0(struct traced_timer, 1);
		g_hash_table_insert(translator->timers, GSIZE_TO_POINTER(record->timer), timer);
	}
	if (timer->callback != record->function)
		*timer = (struct traced_timer){ .callback = record->function };
	return timer;
}

static struct site_key key_of(const struct traced_timer *timer, const struct ftrace_record *record)
{
	struct site_key key = { .callback = timer->callback, .kind = timer->callback->kind };

	if (record->flags & FT_WHEEL) {
		key.flags = PWR_SITE_ON_WHEEL | (timer->deferrable ? PWR_SITE_DEFERRABLE : 0);
		if (key.kind == PWR_KIND_HRTIMER)
			key.kind = PWR_KIND_WHEEL;
	}
	if (key.kind == PWR_KIND_WORK)
		key.work_timer = record->timer;
	return key;
}

/* owner may be NULL. */
static struct timer_site_info *owned_site(struct translator *translator, struct site_key key,
					  struct traced_thread *owner)
{
	struct timer_site_info *site;

	if (!owner || !owner->tid || !pwr_kind_belongs_to_thread(key.kind))
		return timer_sites_find(translator->sites, &key, translator->now_ns);
	if (!owner->interned_comm)
		owner->interned_comm = intern(owner->comm);
	key.tid = owner->tid;
	key.comm = owner->interned_comm;
	site = timer_sites_find(translator->sites, &key, translator->now_ns);
	site->pid = owner->pid;
	return site;
}

static struct timer_site_info *unseen_site(struct translator *translator, struct site_key key,
					   struct traced_thread *owner)
{
	if (key.kind != PWR_KIND_TICK)
		key.flags |= PWR_SITE_UNSEEN;
	return owned_site(translator, key, owner);
}

/* The kernel restarts an interval timer in read(), or when it delivers the signal. */
static bool is_setting_timer(const struct traced_cpu *cpu, const struct traced_timer *timer,
			     const struct ftrace_record *record)
{
	const struct kernel_stack *stack = record->stack;

	if (stack)
		return stack->syscall &&
		       (strstr(stack->syscall, "settime") || strstr(stack->syscall, "setitimer") ||
			!strcmp(stack->syscall, "alarm"));
	return !timer->site || !cpu->running ||
	       (timer->site->key.tid != cpu->running->tid &&
		(!timer->site->pid || timer->site->pid != cpu->running->pid));
}

/* The site of the expiry that is arming its own timer again, if this is one. */
static struct timer_site_info *restarting_site(struct traced_cpu *cpu,
					       const struct ftrace_record *record)
{
	const struct open_context *entered = innermost_context(cpu);

	if (record->context == FT_IN_TASK || record->function->kind == PWR_KIND_SLEEP)
		return NULL;
	if (entered && entered->site && entered->timer == record->timer)
		return entered->site;
	/* HRTIMER_RESTART takes effect after the callback's exit was traced. */
	return cpu->expired_timer == record->timer ? cpu->expired_site : NULL;
}

static struct timer_site_info *site_of_arming(struct translator *translator, struct traced_cpu *cpu,
					      const struct traced_timer *timer,
					      const struct ftrace_record *record)
{
	struct timer_site_info *site = restarting_site(cpu, record);
	struct site_key key = key_of(timer, record);

	if (site && site->key.callback == record->function)
		return site;
	if (key.kind == PWR_KIND_TICK)
		return unseen_site(translator, key, NULL);
	if (!is_in_task(cpu, record) && key.kind != PWR_KIND_SLEEP) {
		/* Just after a gap, this is most likely the restart by an expiry that was lost. */
		if ((pwr_kind_belongs_to_thread(key.kind) || cpu->follows_gap) && timer->site)
			return timer->site;
		key.flags |= PWR_SITE_IN_IRQ;
		key.stack = record->stack;
		return owned_site(translator, key, NULL);
	}
	if (timer->work && cpu->running && cpu->running->work == timer->work && timer->site)
		return timer->site;
	if (pwr_kind_belongs_to_thread(key.kind) && key.kind != PWR_KIND_SLEEP &&
	    !is_setting_timer(cpu, timer, record))
		return timer->site ?: unseen_site(translator, key, cpu->running);
	key.stack = record->stack;
	return owned_site(translator, key, cpu->running);
}

static void release_cancel(struct translator *translator, struct traced_cpu *cpu, bool on_wheel)
{
	struct held_cancel *cancel = &cpu->cancels[on_wheel];

	if (!cancel->held)
		return;
	cancel->held = false;
	/* A cancel does not name the callback. */
	if (!cancel->site) {
		struct site_key key = {
			.callback = functions_find(translator->functions, "(unknown)"),
			.kind = on_wheel ? PWR_KIND_WHEEL : PWR_KIND_HRTIMER,
		};

		cancel->site = unseen_site(translator, key, NULL);
	}
	encoder_add(translator->encoder, &(struct event){ .time_ns = cancel->time_ns,
							  .cpu = cpu->id,
							  .type = EV_TIMER_CANCEL,
							  .id = cancel->site->id });
}

/* Whether the cancel was the kernel's first step toward this record, on the same timer. */
static bool was_internal(const struct translator *translator, const struct held_cancel *cancel,
			 const struct ftrace_record *record)
{
	if (!(record->flags & FT_WHEEL) && translator->hrtimer_cancels_are_real)
		return false;
	if (record->type != FT_TIMER_START)
		return record->type == FT_TIMER_EXPIRE;
	if (cancel->stack)
		return kernel_stack_has(cancel->stack, "mod_timer") ||
		       kernel_stack_has(cancel->stack, "mod_delayed_work") ||
		       kernel_stack_has(cancel->stack, "timer_reduce") ||
		       kernel_stack_has(cancel->stack, "hrtimer_start");
	return !pwr_kind_belongs_to_thread(record->function->kind) &&
	       record->time_ns - cancel->time_ns < RESTART_TAKES_NS;
}

static void on_start(struct translator *translator, struct traced_cpu *cpu,
		     const struct ftrace_record *record)
{
	struct traced_timer *timer = timer_of(translator, record);

	timer->deferrable = record->flags & FT_DEFERRABLE;
	timer->site = site_of_arming(translator, cpu, timer, record);
	timer->site->work = timer->site->work ?: timer->work;
	timer->pending = true;
	timer->expires_ns = record->value;
	emit(translator, cpu, EV_TIMER_ARM, timer->site->id, 0);
}

static void on_cancel(struct translator *translator, struct traced_cpu *cpu,
		      const struct ftrace_record *record)
{
	const struct traced_timer *timer = find_timer(translator, record->timer);

	cpu->cancels[!!(record->flags & FT_WHEEL)] = (struct held_cancel){
		.held = true,
		.time_ns = record->time_ns,
		.timer = record->timer,
		.stack = record->stack,
		.site = timer ? timer->site : NULL,
	};
}

/*
 * When the interrupt around the innermost timer began, on that timer's clock. One that runs long
 * reads the clock again, and deadlines compare only from a common start.
 */
static s64 interrupt_began(struct traced_cpu *cpu, s64 now_ns)
{
	struct open_context *outer = cpu->depth > 1 ? &cpu->contexts[cpu->depth - 2] : NULL;

	if (!outer)
		return now_ns;
	outer->first_now_ns = outer->first_now_ns ?: now_ns;
	return (u64)now_ns - outer->first_now_ns < SAME_CLOCK_NS ? outer->first_now_ns : now_ns;
}

static void on_expiry(struct translator *translator, struct traced_cpu *cpu,
		      const struct ftrace_record *record)
{
	const bool on_wheel = record->flags & FT_WHEEL;
	struct traced_timer *timer = timer_of(translator, record);
	struct open_context *entered = context_stack_enter(
		translator, cpu, on_wheel ? CONTEXT_KIND_WHEEL : CONTEXT_KIND_HRTIMER, record);
	struct event event = { .time_ns = cpu->time_ns, .cpu = cpu->id, .type = EV_TIMER_EXPIRE };
	const bool is_sleep = record->function->kind == PWR_KIND_SLEEP;

	if (!timer->site || (is_sleep && !timer->pending))
		timer->site = unseen_site(translator, key_of(timer, record), NULL);
	if (on_wheel) {
		event.flags = PWR_EXPIRE_WHEEL | (timer->deferrable ? PWR_EXPIRE_DEFERRABLE : 0);
	} else {
		const s64 now_ns = interrupt_began(cpu, record->value);

		if (timer->pending && timer->expires_ns && record->value) {
			event.value = (s64)((u64)timer->expires_ns - now_ns);
			event.flags = timer->expires_ns > record->value ? PWR_EXPIRE_EARLY : 0;
		}
		cpu->expired_timer = record->timer;
		cpu->expired_site = timer->site;
	}
	timer->pending = false;
	timer->site->expiries++;
	entered->timer = record->timer;
	entered->site = timer->site;
	entered->exit_id = is_sleep ? 0 : (record->timer * 0x9e3779b97f4a7c15ULL >> 40) | 1;
	event.id = timer->site->id;
	encoder_add(translator->encoder, &event);
}

/* Only when its timer queues it does a trace name the function of delayed work. */
static void on_work_queued(struct translator *translator, struct traced_cpu *cpu,
			   const struct ftrace_record *record)
{
	const struct open_context *entered = innermost_context(cpu);
	struct traced_timer *timer;

	if (!entered || !entered->site || !entered->site->key.work_timer ||
	    record->context == FT_IN_HARDIRQ)
		return;
	entered->site->work = record->function;
	timer = find_timer(translator, entered->timer);
	if (timer)
		timer->work = record->function;
}

static void on_init(struct translator *translator, const struct ftrace_record *record)
{
	struct traced_timer *timer = find_timer(translator, record->timer);

	if (timer)
		*timer = (struct traced_timer){ 0 };
}

void timers_add(struct translator *translator, struct traced_cpu *cpu,
		const struct ftrace_record *record)
{
	const bool on_wheel = record->flags & FT_WHEEL;
	struct held_cancel *cancel = &cpu->cancels[on_wheel];
	struct ftrace_record unwrapped;

	if ((record->type == FT_TIMER_START || record->type == FT_TIMER_EXPIRE) &&
	    record->function->wraps_alarm) {
		const struct traced_timer *timer = find_timer(translator, record->timer);

		unwrapped = *record;
		unwrapped.function = alarm_function(translator->functions, record,
						    timer ? timer->callback : NULL);
		record = &unwrapped;
	}
	if (record->type == FT_WORK_QUEUE) {
		on_work_queued(translator, cpu, record);
		return;
	}
	if (record->type == FT_WORK_START || record->type == FT_WORK_END) {
		if (cpu->running)
			cpu->running->work = record->function;
		return;
	}
	translator->hrtimer_cancels_are_real |= !!(record->flags & FT_CANCELS_ARE_REAL);
	if (cancel->held && cancel->timer == record->timer &&
	    was_internal(translator, cancel, record))
		cancel->held = false;
	release_cancel(translator, cpu, on_wheel);

	if (record->type == FT_TIMER_START)
		on_start(translator, cpu, record);
	else if (record->type == FT_TIMER_CANCEL)
		on_cancel(translator, cpu, record);
	else if (record->type == FT_TIMER_EXPIRE)
		on_expiry(translator, cpu, record);
	else
		on_init(translator, record);
}

void timers_woke(struct translator *translator, struct traced_cpu *cpu,
		 struct traced_thread *thread)
{
	struct open_context *entered = innermost_context(cpu);
	struct traced_timer *timer;

	if (!entered || !entered->site || entered->site->key.tid ||
	    !pwr_kind_belongs_to_thread(entered->site->key.kind))
		return;
	entered->site = owned_site(translator, entered->site->key, thread);
	timer = find_timer(translator, entered->timer);
	if (timer)
		timer->site = entered->site;
	if (cpu->expired_timer == entered->timer)
		cpu->expired_site = entered->site;
	emit(translator, cpu, EV_TIMER_OWNER, entered->site->id, 0);
}

void timers_settle(struct translator *translator, struct traced_cpu *cpu)
{
	release_cancel(translator, cpu, false);
	release_cancel(translator, cpu, true);
	cpu->expired_timer = 0;
}

void timers_lose_track(struct traced_cpu *cpu)
{
	cpu->cancels[0].held = false;
	cpu->cancels[1].held = false;
	cpu->expired_timer = 0;
}
