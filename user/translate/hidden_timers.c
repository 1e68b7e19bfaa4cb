// SPDX-License-Identifier: GPL-2.0
/*
 * Early in a boot, and under kptr_restrict, a trace gives every timer the address 0. Timers are
 * followed by address, so each is given an invented one here: an expiry gets that of the pending
 * arming with the same callback and the nearest deadline. Perfetto hides addresses too, but gives
 * each an alias for a while. As long as that holds, it tells the timer exactly.
 */
#include "translate/state.h"

#define MAX_PENDING 256
/* An arming that is overdue by more was cancelled: a cancel does not say of which timer. */
#define MOST_OVERDUE_NS (100 * NSEC_PER_MSEC)
#define COUNTED_ADDRESSES (1ULL << 62)
#define THREAD_ADDRESSES (1ULL << 61)

struct arming {
	const struct kernel_function *callback; /* NULL in a free place */
	u64 address;
	u64 alias;
	u64 sequence;
	s64 deadline; /* in ns, or on the wheel in jiffies */
	u32 slack_ns;
	u32 sleeper_tid; /* or 0 */
	bool on_wheel;
};

struct hidden_timers {
	u64 nr_counted;
	u32 nr_used; /* the places after these have never held an arming */
	struct arming pending[MAX_PENDING];
};

static const struct arming *end_of(const struct hidden_timers *hidden)
{
	return hidden->pending + hidden->nr_used;
}

/*
 * Ends the arming that has this record's alias, or else takes the one that the CPU has just
 * cancelled. Its callback is NULL if there is neither.
 */
static struct hidden_timer take_by_alias(struct hidden_timers *hidden, struct traced_cpu *cpu,
					 const struct ftrace_record *record)
{
	struct hidden_timer found = { 0 };

	if (!record->timer)
		return found;
	for (struct arming *at = hidden->pending; at < end_of(hidden); at++) {
		if (at->callback && at->alias == record->timer) {
			found = (struct hidden_timer){ at->callback, at->address, at->alias };
			at->callback = NULL;
			return found;
		}
	}
	if (cpu->hidden_cancel.alias == record->timer) {
		found = cpu->hidden_cancel;
		cpu->hidden_cancel.alias = 0;
	}
	return found;
}

/* Storms count distinct timers, so a callback gets no more addresses than it has pending at once. */
static u64 free_address(const struct hidden_timers *hidden, const struct kernel_function *callback)
{
	u64 used = 0;

	for (const struct arming *at = hidden->pending; at < end_of(hidden); at++)
		if (at->callback == callback && at->address - callback->address < 63)
			used |= 1ULL << (at->address - callback->address);
	return callback->address + __builtin_ctzll(~used);
}

/* owner is the thread that arms the timer, or NULL. */
static u64 new_address(struct hidden_timers *hidden, const struct kernel_function *callback,
		       const struct traced_thread *owner)
{
	const bool is_threads = pwr_kind_belongs_to_thread(callback->kind);

	if (is_threads && owner)
		return THREAD_ADDRESSES | (callback->address >> 24 & G_MAXUINT32) << PWR_ID_BITS |
		       owner->tid;
	/* These callbacks serve many owners, which must not inherit each other's sites. */
	if (is_threads || callback->kind == PWR_KIND_WORK)
		return COUNTED_ADDRESSES | hidden->nr_counted++;
	return free_address(hidden, callback);
}

/* The timer's earlier arming, else a free place, else the oldest arming's. */
static struct arming *place_for(struct hidden_timers *hidden, u64 address)
{
	struct arming *best = hidden->pending;

	for (struct arming *at = hidden->pending; at < end_of(hidden); at++) {
		if (at->callback && at->address == address)
			return at;
		if (best->callback && (!at->callback || at->sequence < best->sequence))
			best = at;
	}
	if (hidden->nr_used < MAX_PENDING && (!hidden->nr_used || best->callback))
		return &hidden->pending[hidden->nr_used++];
	return best;
}

static u64 on_start(struct hidden_timers *hidden, struct traced_cpu *cpu,
		    const struct ftrace_record *record)
{
	const struct kernel_function *callback = record->function;
	const bool is_sleep = callback->kind == PWR_KIND_SLEEP;
	const bool in_task = is_sleep || is_in_task(cpu, record);
	const bool is_restart = !in_task && cpu->hidden_expiry.callback == callback &&
				callback->kind != PWR_KIND_WORK;
	const struct traced_thread *owner = in_task ? cpu->running : NULL;
	const struct hidden_timer known = take_by_alias(hidden, cpu, record);
	u64 address;

	if (known.callback == callback)
		address = known.address;
	else if (is_restart || (record->timer && cpu->hidden_expiry.alias == record->timer &&
				cpu->hidden_expiry.callback == callback))
		address = cpu->hidden_expiry.address;
	else
		address = new_address(hidden, callback, owner);
	*place_for(hidden, address) = (struct arming){
		.callback = callback,
		.address = address,
		.alias = record->timer,
		.sequence = record->sequence,
		.deadline = record->value,
		.slack_ns = record->id,
		.sleeper_tid = is_sleep && owner ? owner->tid : 0,
		.on_wheel = record->flags & FT_WHEEL,
	};
	return address;
}

/* How far the arming's deadline is from this expiry; G_MAXUINT64 if it cannot be the same timer. */
static u64 distance(const struct arming *arming, const struct ftrace_record *record)
{
	const s64 overdue = (s64)((u64)record->value - (u64)arming->deadline);

	if (arming->callback != record->function)
		return G_MAXUINT64;
	if (!record->value || !arming->deadline)
		return arming->sequence;
	if (overdue < -(s64)arming->slack_ns ||
	    (!arming->on_wheel && overdue > (s64)MOST_OVERDUE_NS))
		return G_MAXUINT64;
	return ABS(overdue);
}

static u64 on_expiry(struct hidden_timers *hidden, struct traced_cpu *cpu,
		     const struct ftrace_record *record)
{
	struct arming *nearest = NULL;
	u64 least = G_MAXUINT64;

	cpu->hidden_expiry = take_by_alias(hidden, cpu, record);
	if (cpu->hidden_expiry.callback == record->function)
		return cpu->hidden_expiry.address;
	cpu->hidden_expiry.alias = record->timer;
	for (struct arming *at = hidden->pending; at < end_of(hidden); at++) {
		if (distance(at, record) < least) {
			least = distance(at, record);
			nearest = at;
		}
	}
	cpu->hidden_expiry.callback = record->function;
	cpu->hidden_expiry.address = nearest ? nearest->address :
					       new_address(hidden, record->function, NULL);
	if (nearest)
		nearest->callback = NULL;
	return cpu->hidden_expiry.address;
}

/* A thread that wakes early cancels its own sleep. Without an alias, no other is explained. */
static u64 on_cancel(struct hidden_timers *hidden, struct traced_cpu *cpu,
		     const struct ftrace_record *record)
{
	cpu->hidden_cancel = take_by_alias(hidden, cpu, record);
	if (cpu->hidden_cancel.callback)
		return cpu->hidden_cancel.address;
	if (!is_in_task(cpu, record) || !cpu->running || !cpu->running->tid)
		return 0;
	for (struct arming *at = hidden->pending; at < end_of(hidden); at++) {
		if (at->callback && at->sleeper_tid == cpu->running->tid &&
		    at->on_wheel == !!(record->flags & FT_WHEEL)) {
			at->callback = NULL;
			return at->address;
		}
	}
	return 0;
}

u64 hidden_timer_address(struct translator *translator, struct traced_cpu *cpu,
			 const struct ftrace_record *record)
{
	struct held_cancel *cancel = &cpu->cancels[!!(record->flags & FT_WHEEL)];
	u64 address;

	if (!translator->hidden_timers)
		translator->hidden_timers = g_new0(struct hidden_timers, 1);
	translator->has_timer_aliases |= !!record->timer;
	if (record->type == FT_TIMER_CANCEL)
		return on_cancel(translator->hidden_timers, cpu, record);
	address = record->type == FT_TIMER_START ?
			  on_start(translator->hidden_timers, cpu, record) :
			  on_expiry(translator->hidden_timers, cpu, record);
	/* The kernel's own cancel comes just before the expiry or restart that it is part of. */
	if (cancel->held && !cancel->timer)
		cancel->timer = address;
	return address;
}
