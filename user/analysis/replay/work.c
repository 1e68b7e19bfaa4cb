// SPDX-License-Identifier: GPL-2.0
/* Follows work items from their queueing to their end, so that no blame stops at a worker. */
#include "analysis/blame.h"
#include "analysis/replay/machine.h"

/* Work that is cancelled never starts, so its entry stays until the table is emptied. */
#define MAX_PENDING 65536

struct pending_work {
	u64 function; /* this and the next are its key */
	u32 hash;
	const struct work *work;
	struct chain chain;
};

struct work_queues {
	GHashTable *pending; /* a set of struct pending_work */
	GHashTable *callers; /* a site's id -> its cause */
};

static guint hash_pending(const void *key)
{
	return ((const struct pending_work *)key)->hash;
}

static gboolean is_same_pending(const void *first, const void *second)
{
	const struct pending_work *a = first, *b = second;

	return a->function == b->function && a->hash == b->hash;
}

static guint hash_work(const void *key)
{
	const struct work *work = key;

	return (g_direct_hash(work->cause) * 31 + g_direct_hash(work->queued_at)) * 31 +
	       g_direct_hash(work->source) * 7 + g_direct_hash(work->thread);
}

static gboolean is_same_work(const void *a, const void *b)
{
	return !memcmp(a, b, sizeof(struct work));
}

struct work_queues *work_queues_new(void)
{
	struct work_queues *queues = g_new(struct work_queues, 1);

	queues->pending = g_hash_table_new_full(hash_pending, is_same_pending, g_free, NULL);
	queues->callers = g_hash_table_new(NULL, NULL);
	return queues;
}

void work_queues_free(struct work_queues *queues)
{
	g_hash_table_unref(queues->pending);
	g_hash_table_unref(queues->callers);
	g_free(queues);
}

/* The one object that equals work, once that has the event's function. */
static const struct work *find_work(struct names *names, struct work work,
				    const struct event *event)
{
	const struct location *function = symbols_kernel(names->symbols, event->value,
							 event->time_ns, false);
	struct work *known;

	work.cause = names_cause(names, &(struct cause){ .reason = REASON_TASK,
							 .object = function->function,
							 .owner = function->module,
							 .module = function->module,
							 .detail = work_detail });
	if (!names->works)
		names->works = g_hash_table_new_full(hash_work, is_same_work, g_free, NULL);
	known = g_hash_table_lookup(names->works, &work);
	if (!known) {
		note_unnamed(names->notes, function);
		known = g_memdup2(&work, sizeof(work));
		g_hash_table_add(names->works, known);
	}
	return known;
}

/* The site of a call that queues is no timer, so it is kept out of names->sites. May be NULL. */
static const struct cause *find_caller(struct machine *machine, u32 id)
{
	struct names *names = machine->names;
	const struct cause *known = g_hash_table_lookup(machine->queues->callers,
							GUINT_TO_POINTER(id));
	struct site *site = known || !id ? NULL : result_site(names->result, id);
	struct timer_site unused = { 0 };
	struct cause cause;

	if (!site)
		return known;
	blame_site(names->result, names->symbols, site, &unused, &cause, names->notes);
	known = names_cause(names, &cause);
	g_hash_table_insert(machine->queues->callers, GUINT_TO_POINTER(id), (void *)known);
	return known;
}

/* A function that ends by queueing leaves no frame, and the one that called it comes first. */
static void set_caller(struct work *work, const struct cause *caller)
{
	static const char *const dispatchers[] = {
		"__handle_irq_event_percpu",
		"irq_thread_fn",
		"kthread",
		"irq_work_single",
		"irq_work_run_list",
		"__flush_smp_call_function_queue",
		NULL,
	};

	if (!caller || !caller->armed_by || g_strv_contains(dispatchers, caller->armed_by))
		return;
	work->queued_by = caller->armed_by;
	work->queued_at = caller->armed_at;
}

/* As contexts_origin(), but an interrupt without a tracepoint is not blamed on what lies under it. */
static struct origin origin_of_queueing(const struct cpu *cpu, u32 flags)
{
	const bool is_in_handler = cpu->depth &&
				   cpu->contexts[cpu->depth - 1].kind != CONTEXT_SOFTIRQ;

	if (flags & PWR_WORK_IN_HARDIRQ && !is_in_handler)
		return (struct origin){ .kind = ORIGIN_UNTRACED_IRQ };
	if (flags & PWR_WORK_IN_SOFTIRQ && !cpu->depth)
		return (struct origin){ .kind = ORIGIN_NONE };
	return contexts_origin(cpu);
}

static void set_timer_source(struct work *work, const struct timer_site *timer)
{
	work->context = "timer";
	work->origin = timer->cause;
	if (!timer->site || timer->site->kind != PWR_KIND_WORK) {
		work->source = timer->cause->object;
		return;
	}
	work->source = intern(WORK_OWN_TIMER);
	set_caller(work, timer->cause);
}

/* Says in what the CPU is queueing work. */
static struct work describe_source(struct machine *machine, const struct cpu *cpu,
				   const struct origin *origin, const struct event *event, s64 now)
{
	const bool in_softirq = !(event->flags & PWR_WORK_IN_HARDIRQ) &&
				(cpu->depth ?
					 cpu->contexts[cpu->depth - 1].kind == CONTEXT_SOFTIRQ :
					 event->flags & PWR_WORK_IN_SOFTIRQ);
	const bool in_task = !cpu->depth && !event->flags;
	const struct work *outer = work_on_cpu(cpu);
	struct work work = { 0 };

	if (outer && (in_task || (in_softirq && outer == cpu->softirq_work))) {
		work.context = "work";
		work.source = outer->cause->object;
	} else if (origin->kind == ORIGIN_TIMER) {
		set_timer_source(&work, origin->site);
	} else if (origin->kind == ORIGIN_THREAD || origin->kind == ORIGIN_NONE) {
		work.context = in_softirq ? "softirq" : "thread";
		work.thread = in_task && cpu->running ? &cpu->running->thread : NULL;
	} else {
		work.context = in_softirq ? "softirq" : "irq";
		work.origin = wake_cause_of_irq(machine->names, origin, now);
		work.source = work.origin->object;
		if (origin->irq_handler && !in_softirq)
			work.queued_by = symbols_kernel(machine->names->symbols,
							origin->irq_handler, event->time_ns, false)
						 ->function;
	}
	return work;
}

void work_queue(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now)
{
	const struct origin origin = origin_of_queueing(cpu, event->flags);
	struct work work = describe_source(machine, cpu, &origin, event, now);
	struct pending_work pending = { .function = event->value, .hash = event->id };

	if (cpu->last_event == EV_WORK_SITE)
		set_caller(&work, find_caller(machine, cpu->queueing_site));
	pending.work = find_work(machine->names, work, event);
	cpu->queued_work = pending.work;
	if (machine->chains)
		pending.chain = chains_hand_on(machine->chains, origin, now);
	if (g_hash_table_size(machine->queues->pending) >= MAX_PENDING)
		g_hash_table_remove_all(machine->queues->pending);
	g_hash_table_add(machine->queues->pending, g_memdup2(&pending, sizeof(pending)));
}

static void dispatch_span(struct machine *machine, const struct cpu *cpu, const struct work *work,
			  s64 now, bool is_start)
{
	const struct work_span span = {
		.cpu = cpu->id,
		.work = work,
		.worker = &cpu->running->thread,
		.start_ns = cpu->work_since_ns,
		.end_ns = now,
		.is_start = is_start,
	};

	dispatch_work(&machine->dispatcher, &span);
}

void work_account(struct machine *machine, struct cpu *cpu, s64 now)
{
	if (work_on_cpu(cpu) && !machine->suspended)
		dispatch_span(machine, cpu, work_on_cpu(cpu), now, false);
	cpu->work_since_ns = now;
}

/* Puts a work function in place of the worker that was woken, and of the one that woke it. */
static void rename_workers(struct names *names, struct wakeup *wakeup, const struct work *woken,
			   const struct work *waker)
{
	struct cause cause = *wakeup->cause;

	if (woken) {
		cause.object = woken->cause->object;
		cause.module = woken->cause->module;
	}
	if (waker)
		cause.owner = waker->cause->object;
	wakeup->cause = names_cause(names, &cause);
}

/* Whether the cause says no more than that this worker was woken. */
static bool ends_at_worker(const struct cause *cause, const struct thread *thread)
{
	return cause->object == thread->comm && thread_is_kernel_worker(thread);
}

void work_name_wakeup(struct names *names, struct wakeup *wakeup, const struct known_thread *woken)
{
	const struct thread *sleeper = wakeup->site ? wakeup->thread : NULL;
	const struct thread *thread = woken ? &woken->thread : sleeper;
	const struct work *waker = woken && woken->waker.kind == ORIGIN_THREAD ? woken->waker.work :
										 NULL;
	const struct work *served = thread && ends_at_worker(wakeup->cause, thread) ?
					    thread_serves(thread) :
					    NULL;

	wakeup->work = sleeper ? thread_serves(sleeper) : waker;
	if (served || waker)
		rename_workers(names, wakeup, served, waker);
}

/* Linux wakes a spare worker ahead of need, and another may have emptied the queue by then. */
void work_conclude_wakeup(struct names *names, struct wakeup *wakeup)
{
	struct cause cause = *wakeup->cause;

	if (cause.reason != REASON_TASK || !g_str_has_prefix(cause.object ?: "", "kworker/"))
		return;
	cause.object = intern("(no work item seen)");
	wakeup->cause = names_cause(names, &cause);
}

void work_start(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now)
{
	const struct pending_work key = { .function = event->value, .hash = event->id };
	const bool has_ends = analysis_has(machine->analysis, TRACE_HAS_WORK_RUN);
	g_autofree struct pending_work *pending = NULL;
	struct known_thread *worker = cpu->running;
	const struct work *work;

	g_hash_table_steal_extended(machine->queues->pending, &key, (void **)&pending, NULL);
	if (!worker || (!event->flags && !worker->thread.tid))
		return;
	work = pending ? pending->work : find_work(machine->names, (struct work){ 0 }, event);
	work_account(machine, cpu, now);
	dispatch_span(machine, cpu, work, now, true);
	if (event->flags) {
		cpu->softirq_work = has_ends ? work : NULL;
		cpu->softirq_worker = worker;
		return;
	}
	worker->running_work = has_ends ? work : NULL;
	worker->latest_work = work;
	if (pending && machine->chains)
		chains_take_over(machine->chains, &worker->thread, pending->chain);
	/* A worker that was woken for work already in the queue shows only now for which. */
	if (cpu->phase == WAKE_RESOLVED && ends_at_worker(cpu->wakeup.cause, &worker->thread))
		rename_workers(machine->names, &cpu->wakeup, work, NULL);
}

void work_end(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now)
{
	work_account(machine, cpu, now);
	if (event->flags)
		cpu->softirq_work = NULL;
	else if (cpu->running)
		cpu->running->running_work = NULL;
}

void work_lose_track(struct machine *machine, struct cpu *cpu)
{
	cpu->softirq_work = NULL;
	if (cpu->running) {
		cpu->running->running_work = NULL;
		cpu->running->latest_work = NULL;
	}
	g_hash_table_remove_all(machine->queues->pending);
}
