// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/energy/usage.h"

#include "analysis/passes/frequency.h"
#include "analysis/passes/hardware.h"
#include "analysis/passes/residency.h"

#define KHZ_PER_GHZ 1e6

struct consumer {
	const struct thread *thread;
	const struct cause *cause;
	const struct chain_root *root;
	const struct work *work;
};

struct cpu_accounting {
	u32 slot; /* where slot_at() starts to search */
	const struct model_cluster *cluster;
	double state_watts[MAX_IDLE_STATES]; /* negative where the model does not say */
	double floor_watts; /* the lowest of those that it gives */
	int deepest; /* its deepest idle state, or -1 */
	enum use busy_use; /* that of its core type, or USE_BUSY */

	/*
	 * A sleep is charged to whatever ended it. That wake-up arrives only when the CPU next goes
	 * idle, so the sleep is kept here until then.
	 */
	struct state_span sleep;
	bool has_sleep;
	struct consumer waker;
	bool has_waker;
	const struct thread *last_waker_thread; /* of the last wake-up that was not a tick */
	const struct work *last_waker_work; /* likewise */
	u64 run_ns; /* spent in threads since the CPU woke */
};

struct accounting {
	struct usage_totals totals;
	struct usage_plan plan;
	const struct analysis *analysis;
	GHashTable *accounts;
	struct cpu_accounting cpus[];
};

static guint hash_account(const void *key)
{
	const struct account *account = key;

	return (guint)((uintptr_t)account->thread / 8 * 31 + (uintptr_t)account->cause / 8 +
		       (uintptr_t)account->root / 8 * 127 + (uintptr_t)account->work);
}

static gboolean is_same_account(const void *first, const void *second)
{
	const struct account *a = first, *b = second;

	return a->thread == b->thread && a->cause == b->cause && a->root == b->root &&
	       a->work == b->work;
}

static void *create(struct analysis *analysis, GError **error)
{
	struct accounting *accounting;

	if (!analysis_need(analysis, &frequency_pass, error))
		return NULL;
	accounting = g_malloc0(sizeof(*accounting) +
			       analysis->result->header.nr_cpus * sizeof(accounting->cpus[0]));
	accounting->analysis = analysis;
	accounting->accounts = g_hash_table_new(hash_account, is_same_account);
	accounting->totals.accounts = g_ptr_array_new_with_free_func(g_free);
	return accounting;
}

static void destroy(void *state)
{
	struct accounting *accounting = state;

	g_hash_table_unref(accounting->accounts);
	g_ptr_array_unref(accounting->totals.accounts);
	g_free(accounting->totals.slots);
	g_free(accounting->totals.usage);
	g_free(accounting);
}

static void prepare_cpu(struct cpu_accounting *cpu, const struct cpu_info *info)
{
	cpu->floor_watts = G_MAXDOUBLE;
	cpu->deepest = deepest_offered_state(info);
	for (u32 state = 0; state < MAX_IDLE_STATES; state++) {
		const double watts = cpu->cluster ? model_state_watts(cpu->cluster,
								      state_name(info, state)) :
						    -1;

		cpu->state_watts[state] = watts;
		if (watts >= 0)
			cpu->floor_watts = MIN(cpu->floor_watts, watts);
	}
}

const struct usage_totals *usage_begin(struct analysis *analysis, const struct usage_plan *plan)
{
	const struct trace_header *header = &analysis->result->header;
	struct accounting *accounting = analysis_state(analysis, &usage_pass);

	accounting->plan = *plan;
	accounting->totals.slots = g_new0(struct slot, plan->nr_slots);
	accounting->totals.usage = g_new0(struct usage, (size_t)plan->nr_slots * plan->nr_groups);
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		accounting->cpus[cpu].cluster = plan->model ?
							power_model_cluster(plan->model, cpu) :
							NULL;
		prepare_cpu(&accounting->cpus[cpu], &header->cpus[cpu]);
		if (trace_is_hybrid(header) && header->cpus[cpu].core_type)
			accounting->cpus[cpu].busy_use =
				USE_BUSY_ON_TYPE +
				MIN(header->cpus[cpu].core_type, NR_PRICED_TYPES) - 1;
	}
	return &accounting->totals;
}

/* A CPU's facts come nearly in order, so its last slot is the place to start. */
static u32 slot_at(struct accounting *accounting, u32 cpu, s64 time_ns)
{
	u32 *slot = &accounting->cpus[cpu].slot;

	while (*slot && time_ns < accounting->plan.edges[*slot])
		--*slot;
	while (*slot + 1 < accounting->plan.nr_slots &&
	       time_ns >= accounting->plan.edges[*slot + 1])
		++*slot;
	return *slot;
}

/* Steps through a span slot by slot: sets the slot of from_ns, and returns where that part ends. */
static s64 next_part(struct accounting *accounting, u32 cpu, s64 from_ns, s64 end_ns, u32 *slot)
{
	*slot = slot_at(accounting, cpu, from_ns);
	return *slot + 1 < accounting->plan.nr_slots ?
		       MIN(end_ns, accounting->plan.edges[*slot + 1]) :
		       end_ns;
}

/* Adds the pending usage to each domain that covers its slot and its CPUs. */
static void flush_pending(const struct usage_plan *plan, struct account *account)
{
	const bool *is_charged = plan->is_charged +
				 (size_t)account->pending_slot * plan->nr_domains;

	for (u32 domain = 0; domain < plan->nr_domains; domain++)
		if (is_charged[domain] &&
		    (plan->group_of_domain[domain] == ALL_GROUPS ||
		     plan->group_of_domain[domain] == (s32)account->pending_group))
			usage_add(&account->by_domain[domain], &account->pending);
	account->pending = (struct usage){ 0 };
}

/* A consumer's account, made if need be. NULL if the filter leaves the consumer out. */
static struct account *account_of(struct accounting *accounting, u32 cpu, struct consumer consumer,
				  const struct cause *woken_by)
{
	const struct filter *filter = accounting->plan.filter;
	const struct account key = { consumer.thread, consumer.cause, consumer.root,
				     consumer.work ? consumer.work->cause->object : NULL };
	struct account *account;

	if (!filter_cpu(filter, cpu) || !filter_thread(filter, consumer.thread) ||
	    !filter_cause(filter, woken_by))
		return NULL;
	account = g_hash_table_lookup(accounting->accounts, &key);
	if (!account) {
		account =
			g_malloc0(sizeof(key) + accounting->plan.nr_domains * sizeof(struct usage));
		*account = key;
		g_hash_table_add(accounting->accounts, account);
		g_ptr_array_add(accounting->totals.accounts, account);
	}
	return account;
}

/* Adds usage to the machine's total, and to an account unless that is NULL. */
static void charge(struct accounting *accounting, struct account *account, u32 cpu, u32 slot,
		   const struct usage *usage)
{
	const u32 group = accounting->plan.group_of_cpu[cpu];

	usage_add(&accounting->totals.usage[(size_t)slot * accounting->plan.nr_groups + group],
		  usage);
	if (!account)
		return;
	if (account->pending_slot != slot || account->pending_group != group)
		flush_pending(&accounting->plan, account);
	account->pending_slot = slot;
	account->pending_group = group;
	usage_add(&account->pending, usage);
}

/* Counts this time as modelled or, if watts is negative, as not. Returns whether it is modelled. */
static bool count_modelled(struct accounting *accounting, double watts, u32 state, s64 from_ns,
			   s64 to_ns)
{
	const u64 kept_ns = accounting->plan.model ?
				    filter_overlap(accounting->plan.filter, from_ns, to_ns) :
				    0;

	if (watts < 0)
		accounting->totals.unmodelled_ns[state] += kept_ns;
	else
		accounting->totals.modelled_ns += kept_ns;
	return watts >= 0;
}

static void charge_work(struct accounting *accounting, struct account *account, u32 cpu, s64 from,
			s64 end_ns)
{
	const struct model_cluster *cluster = accounting->cpus[cpu].cluster;

	for (s64 to; from < end_ns; from = to) {
		const struct frequency_span *frequency = frequency_at(accounting->analysis, cpu,
								      from);
		const u32 khz = frequency->khz ?: hardware_effective_khz(accounting->analysis, cpu);
		const double ghz = khz / KHZ_PER_GHZ;
		const double watts = cluster ? model_active_watts(cluster, khz) : -1;
		struct usage usage = { 0 };
		double seconds;
		u32 slot;

		to = next_part(accounting, cpu, from, MIN(end_ns, frequency->end_ns), &slot);
		seconds = (double)(to - from) / NSEC_PER_SEC;
		usage.of[USE_BUSY] = seconds;
		usage.of[accounting->cpus[cpu].busy_use] = seconds;
		usage.of[USE_CYCLES] = seconds * ghz;
		usage.of[USE_CUBED] = seconds * ghz * ghz * ghz;
		if (count_modelled(accounting, watts, STATE_ACTIVE, from, to))
			usage.of[USE_MODEL] = seconds * watts;
		charge(accounting, account, cpu, slot, &usage);
	}
}

/*
 * A CPU picks a shallow state because it expects to be woken soon. So whatever ended the sleep is
 * charged for what it cost above the deepest state, and the rest belongs to the floor. Handlers
 * that ran before the idle exit was traced are charged as work.
 */
static void charge_sleep(struct accounting *accounting, struct account *account,
			 const struct state_span *span)
{
	const struct cpu_accounting *cpu = &accounting->cpus[span->cpu];
	const s64 end_ns = MAX(span->start_ns, span->end_ns - (s64)span->irq_ns);
	const double watts = cpu->state_watts[span->state];

	for (s64 from = span->start_ns, to; from < end_ns; from = to) {
		struct usage usage = { 0 };
		double seconds;
		u32 slot;

		to = next_part(accounting, span->cpu, from, end_ns, &slot);
		seconds = (double)(to - from) / NSEC_PER_SEC;
		usage.of[USE_SHALLOW] = (int)span->state < cpu->deepest ? seconds : 0;
		if (count_modelled(accounting, watts, span->state, from, to)) {
			usage.of[USE_MODEL] = seconds * (watts - cpu->floor_watts);
			accounting->totals.slots[slot].floor_joules += seconds * cpu->floor_watts;
		}
		charge(accounting, account, span->cpu, slot, &usage);
	}
	charge_work(accounting, account, span->cpu, end_ns, span->end_ns);
}

/* Notes the time in which a CPU's state is unknown or the machine was suspended. */
static void count_unknown_or_suspended(struct accounting *accounting, const struct state_span *span)
{
	if (span->state == STATE_UNKNOWN || span->state == STATE_ASLEEP)
		count_modelled(accounting, -1, span->state, span->start_ns, span->end_ns);
	for (s64 from = span->start_ns, to; from < span->end_ns; from = to) {
		struct slot *slots = accounting->totals.slots;
		u32 slot;

		to = next_part(accounting, span->cpu, from, span->end_ns, &slot);
		if (span->state == STATE_UNKNOWN)
			slots[slot].unknown_seconds += (double)(to - from) / NSEC_PER_SEC;
		else if (span->state == STATE_SUSPENDED)
			slots[slot].suspended_seconds += (double)(to - from) / NSEC_PER_SEC;
	}
}

/*
 * A tick that was left running because of a timer would go away with that timer, so the timer is
 * charged for it. See tick_keeper in struct wakeup.
 */
static void on_wakeup(void *state, const struct wakeup *wakeup)
{
	struct accounting *accounting = state;
	struct cpu_accounting *cpu = &accounting->cpus[wakeup->cpu];
	struct usage usage = { .of[USE_WAKEUPS] = 1 };
	struct account *account;

	if (wakeup->cause->reason != REASON_TICK)
		cpu->last_waker_thread = wakeup->thread;
	cpu->waker = (struct consumer){ wakeup->thread, wakeup->cause };
	if (wakeup->tick_keeper)
		cpu->waker = (struct consumer){ cpu->last_waker_thread,
						wakeup->tick_keeper->cause };
	cpu->waker.root = wakeup->root;
	if (wakeup->cause->reason != REASON_TICK)
		cpu->last_waker_work = wakeup->work;
	cpu->waker.work = cpu->waker.thread ? cpu->last_waker_work : NULL;
	cpu->has_waker = true;
	usage.of[USE_MODEL] = cpu->cluster ? cpu->cluster->wakeup_joules : 0;
	account = account_of(accounting, wakeup->cpu, cpu->waker, cpu->waker.cause);
	if (account)
		account->wakeups += filter_time(accounting->plan.filter, wakeup->time_ns);
	charge(accounting, account, wakeup->cpu, slot_at(accounting, wakeup->cpu, wakeup->time_ns),
	       &usage);
}

/*
 * A thread that its own timer woke runs because of that timer, and a kernel worker runs because of
 * the timer or interrupt that gave it work. Both are charged to that cause. Other work that
 * the worker does meanwhile is charged to its own function.
 */
static void on_run(void *state, const struct run_span *span)
{
	struct accounting *accounting = state;
	const struct cause *cause = span->cause;
	const enum reason reason = cause ? cause->reason : REASON_UNKNOWN;
	struct consumer consumer = { span->thread, NULL, span->root, span->work };

	if ((reason == REASON_USER_TIMER || reason == REASON_KERNEL_TIMER) &&
	    cause->owner == span->thread->comm)
		consumer.cause = cause;
	else if ((reason == REASON_KERNEL_TIMER || reason == REASON_IRQ) &&
		 !accounting->plan.filter->by_thread && thread_is_kernel_worker(span->thread) &&
		 (!span->work || !span->work->context || span->work->origin == cause))
		consumer = (struct consumer){ NULL, cause, span->root };
	accounting->cpus[span->cpu].run_ns += span->end_ns - span->start_ns;
	charge_work(accounting, account_of(accounting, span->cpu, consumer, cause), span->cpu,
		    span->start_ns, span->end_ns);
}

static void on_state(void *state, const struct state_span *span)
{
	struct accounting *accounting = state;
	struct cpu_accounting *cpu = &accounting->cpus[span->cpu];
	const struct consumer waker = cpu->has_waker ? cpu->waker :
						       (struct consumer){ NULL, span->cause };
	struct account *account = NULL;

	if (span->state == STATE_ACTIVE)
		account = account_of(accounting, span->cpu, waker, waker.cause);
	if (cpu->has_sleep)
		charge_sleep(accounting, account, &cpu->sleep);
	/* Outside threads, the time went into waking up and handling the interrupt. */
	if (span->state == STATE_ACTIVE)
		charge_work(accounting, account, span->cpu, span->start_ns,
			    span->end_ns - (s64)cpu->run_ns);
	else if (span->state > STATE_ACTIVE)
		count_unknown_or_suspended(accounting, span);
	cpu->sleep = *span;
	cpu->has_sleep = span->state < STATE_ACTIVE;
	cpu->has_waker = false;
	cpu->run_ns = 0;
}

/* Nothing ended a CPU's last sleep, so it goes to the account with no thread and no cause. */
static void finish(void *state)
{
	struct accounting *accounting = state;

	for (u32 id = 0; id < accounting->analysis->result->header.nr_cpus; id++)
		if (accounting->cpus[id].has_sleep)
			charge_sleep(accounting,
				     account_of(accounting, id, (struct consumer){ 0 }, NULL),
				     &accounting->cpus[id].sleep);
	for (guint i = 0; i < accounting->totals.accounts->len; i++)
		flush_pending(&accounting->plan, accounting->totals.accounts->pdata[i]);
}

const struct pass usage_pass = {
	.create = create,
	.destroy = destroy,
	.needs_chains = true,
	.on_state = on_state,
	.on_run = on_run,
	.on_wakeup = on_wakeup,
	.finish = finish,
};
