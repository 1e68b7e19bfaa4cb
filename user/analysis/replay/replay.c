// SPDX-License-Identifier: GPL-2.0
#include "analysis/replay/replay.h"

#include "analysis/replay/machine.h"
#include "trace/merge.h"
#include "trace/readings/thread_groups.h"

/* A suspend or resume is one record, but work for every CPU. */
#define MAX_CPU_SUSPENDS (1U << 21)

static inline bool is_running_normally(const struct machine *machine, const struct cpu *cpu)
{
	return !machine->suspended && !cpu->offline;
}

static inline const struct cause *current_cause(const struct cpu *cpu)
{
	return cpu->phase == WAKE_RESOLVED ? cpu->wakeup.cause : NULL;
}

static inline const struct thread *responsible_thread(const struct cpu *cpu)
{
	return cpu->phase == WAKE_RESOLVED ? cpu->wakeup.thread : NULL;
}

static inline const struct thread *working_thread(const struct machine *machine,
						  const struct cpu *cpu)
{
	if (!cpu->running || !cpu->running->thread.tid || cpu->awaits_switch ||
	    !is_running_normally(machine, cpu))
		return NULL;
	return &cpu->running->thread;
}

/* Without switch events, a CPU is busy whenever it is not idle. */
static void dispatch_busy(struct machine *machine, struct cpu *cpu, s64 now)
{
	const struct filter *filter = machine->dispatcher.filter;
	const struct thread *thread = working_thread(machine, cpu);
	bool busy = machine->has_switches ? thread != NULL : cpu->span.state == STATE_ACTIVE;

	busy = busy && filter_cpu(filter, cpu->id) && filter_thread(filter, thread) &&
	       filter_cause(filter, current_cause(cpu));
	if (busy != cpu->busy)
		DISPATCH(&machine->dispatcher, on_busy, cpu->id, now, busy);
	cpu->busy = busy;
}

static inline void update_busy(struct machine *machine, struct cpu *cpu, s64 now)
{
	if (HAS_HANDLERS(&machine->dispatcher, on_busy))
		dispatch_busy(machine, cpu, now);
}

static inline void end_run(struct machine *machine, struct cpu *cpu, s64 now)
{
	struct run_span span = {
		.cpu = cpu->id,
		.thread = working_thread(machine, cpu),
		.start_ns = cpu->running_since_ns,
		.end_ns = now,
		.cause = current_cause(cpu),
	};

	if (work_on_cpu(cpu))
		work_account(machine, cpu, now);
	cpu->work_since_ns = now;
	if (span.thread && machine->has_switches) {
		span.work = thread_serves(span.thread);
		if (machine->chains)
			span.root = chains_root_of_thread(machine->chains, span.thread, now);
		dispatch_run(&machine->dispatcher, &span);
	}
	cpu->running_since_ns = now;
}

/*
 * Ends the running thread's span at each change to its process, so that each part is charged to the
 * identity of its own time. Another CPU may have renewed the thread already.
 */
static void follow_process(struct machine *machine, struct cpu *cpu, s64 now)
{
	while (process_is_outdated(cpu->running->thread.process, now)) {
		const s64 changed_ns = cpu->running->thread.process->until_ns;

		end_run(machine, cpu, MAX(changed_ns, cpu->running_since_ns));
		cpu->running = cpu->running->successor ?:
				       names_renew_thread(machine->names, cpu->running, changed_ns);
	}
	update_busy(machine, cpu, now);
}

static inline void update_running(struct machine *machine, struct cpu *cpu, s64 now)
{
	if (cpu->running && process_is_outdated(cpu->running->thread.process, now))
		follow_process(machine, cpu, now);
}

static inline void begin_span(struct machine *machine, struct cpu *cpu, s64 now, bool entered)
{
	u32 state = cpu->offline ? STATE_OFFLINE : cpu->state;

	cpu->span = (struct state_span){
		.cpu = cpu->id,
		.state = machine->suspended ? STATE_SUSPENDED : state,
		.start_ns = now,
		.entered = entered && is_running_normally(machine, cpu),
	};
	if (!machine->has_switches)
		update_busy(machine, cpu, now);
}

static void mark_loss(struct machine *machine, const struct cpu *cpu, s64 from_ns, s64 now)
{
	const struct filter *filter = machine->dispatcher.filter;

	if (filter_cpu(filter, cpu->id) &&
	    (filter_overlap(filter, from_ns, now) || filter_time(filter, now)))
		machine->analysis->lost_events = true;
}

/*
 * An IPI or the tick is charged only for want of a deeper cause, and a gap may hide that cause. The
 * gap may be this CPU's own, if it cuts the interrupt short. Or a thread runs whose waking was not
 * seen, and the CPU that woke it may be one that was losing events.
 */
static bool gap_may_hide_cause(const struct machine *machine, const struct cpu *cpu,
			       const struct known_thread *next)
{
	const enum reason reason = cpu->wakeup.cause->reason;

	if (cpu->lost_since_ns != G_MININT64)
		return reason == REASON_TICK || reason == REASON_IPI;
	return (reason == REASON_IPI || reason == REASON_UNKNOWN ||
		reason == REASON_POLL_TIMEOUT) &&
	       next && next->thread.tid &&
	       (!next->is_woken || next->woken_ns < cpu->evidence.awake_since_ns) &&
	       (machine->nr_losing || machine->loss_ended_ns >= cpu->sleep.start_ns);
}

static void resolve_wake(struct machine *machine, struct cpu *cpu, const struct known_thread *next)
{
	const bool by_waking = wake_resolve(machine->names, &cpu->evidence, next, &cpu->wakeup);
	const struct known_thread *woken = by_waking ? next : NULL;
	bool by_sent_ipi;

	if (G_UNLIKELY(machine->loss_ended_ns != G_MININT64 || machine->nr_losing) &&
	    gap_may_hide_cause(machine, cpu, next)) {
		cpu->wakeup.cause = names_cause(machine->names,
						&(struct cause){ .reason = REASON_UNKNOWN });
		cpu->wakeup.site = NULL;
		cpu->wakeup.tick_keeper = NULL;
		mark_loss(machine, cpu, cpu->sleep.start_ns, cpu->wakeup.time_ns);
	}
	if (machine->names->works)
		work_name_wakeup(machine->names, &cpu->wakeup, woken);
	by_sent_ipi = cpu->wakeup.cause->reason == REASON_IPI &&
		      ipis_name_wakeup(machine, cpu, woken);
	cpu->ipi.is_pending = false;
	if (machine->chains)
		chains_resolve(machine->chains, cpu->id, &cpu->evidence, woken,
			       by_sent_ipi ? &cpu->ipi.chain : NULL, &cpu->wakeup);
	cpu->phase = WAKE_RESOLVED;
	cpu->sleep.cause = cpu->wakeup.cause;
	cpu->sleep.thread = cpu->wakeup.thread;
	dispatch_state(&machine->dispatcher, &cpu->sleep);
}

/* Ends the open span, and with it the waking period, if it is one. */
static void end_span(struct machine *machine, struct cpu *cpu, s64 now)
{
	if (cpu->phase == WAKE_GATHERING)
		resolve_wake(machine, cpu, NULL);
	if (cpu->phase == WAKE_RESOLVED && cpu->sleep.entered) {
		wake_conclude(&cpu->evidence, &cpu->wakeup);
		if (cpu->wakeup.work)
			work_conclude_wakeup(machine->names, &cpu->wakeup);
		if (machine->chains)
			chains_conclude(machine->chains, &cpu->wakeup);
		dispatch_wakeup(&machine->dispatcher, &cpu->wakeup);
	}
	cpu->span.end_ns = now;
	cpu->span.cause = current_cause(cpu);
	cpu->span.thread = responsible_thread(cpu);
	if (cpu->info->present)
		dispatch_state(&machine->dispatcher, &cpu->span);
	cpu->phase = WAKE_NONE;
}

static void fall_asleep(struct machine *machine, struct cpu *cpu, u32 state, s64 now, bool entered)
{
	struct wake_evidence *evidence = &cpu->evidence;
	const struct cpu_info *info = cpu->info;

	evidence->awake_since_ns = cpu->span.start_ns;
	cpu->state = MIN(state, MAX_IDLE_STATES - 1U);
	cpu->depth = 0;
	cpu->trigger_is_last = false;
	begin_span(machine, cpu, now, entered);
	if (!is_running_normally(machine, cpu))
		return;

	cpu->phase = WAKE_ASLEEP;
	/* With no driver, the kernel reports forced polling as state 0. */
	evidence->polling = info->nr_states ?
				    info->states[cpu->state].polling :
				    !state && !result_is_import(machine->analysis->result);
	trigger_reset(&evidence->trigger);
	evidence->tick = cpu->tick;
	evidence->woken_without_ipi = false;
	evidence->due_timer = NULL;
	evidence->several_due = false;
	evidence->irq_due = false;
	if (machine->chains)
		chains_fall_asleep(machine->chains, cpu->id);
}

static void add_gap(struct analysis *analysis, u32 cpu, struct window gap)
{
	if (!analysis_gaps(analysis, cpu))
		g_hash_table_insert(analysis->gaps, GUINT_TO_POINTER(cpu),
				    g_array_new(FALSE, FALSE, sizeof(struct window)));
	g_array_append_val(analysis_gaps(analysis, cpu), gap);
	analysis->missing_ns[cpu] += filter_overlap(&analysis->filter, gap.start_ns, gap.end_ns);
}

static void end_loss(struct machine *machine, struct cpu *cpu, s64 now)
{
	const struct filter *filter = machine->dispatcher.filter;

	if (cpu->lost_since_ns == G_MININT64)
		return;
	machine->nr_losing--;
	machine->loss_ended_ns = now;
	if (filter_cpu(filter, cpu->id) &&
	    (filter_overlap(filter, cpu->lost_since_ns, now) || filter_time(filter, now))) {
		machine->analysis->lost_events = true;
		machine->analysis->lost_samples = true;
		if (result_is_import(machine->analysis->result))
			add_gap(machine->analysis, cpu->id,
				(struct window){ cpu->lost_since_ns, now });
	}
	cpu->lost_since_ns = G_MININT64;
}

/* After a gap, time and wake-ups go uncounted until an event says what the CPU is doing. */
static inline void regain_state(struct machine *machine, struct cpu *cpu, s64 now)
{
	if (G_LIKELY(cpu->unsure_since_ns == G_MININT64))
		return;
	end_loss(machine, cpu, now);
	mark_loss(machine, cpu, cpu->unsure_since_ns, now);
	cpu->unsure_since_ns = G_MININT64;
}

static void on_idle_enter(struct machine *machine, struct cpu *cpu, u32 state, s64 now)
{
	regain_state(machine, cpu, now);
	end_span(machine, cpu, now);
	fall_asleep(machine, cpu, state, now, true);
}

/*
 * Finds a forced poll that no flag marks, as in an import. A driver enters state 0 with interrupts
 * masked, so the broadcast IPI can be handled before the exit only if the kernel was polling. Old
 * kernels unmask them first in every state, which a deeper sleep of the same CPU gives away.
 */
static bool was_forced_poll(struct cpu *cpu)
{
	const struct origin *origin = &cpu->evidence.trigger.origin;

	if (cpu->phase != WAKE_ASLEEP || origin->kind == ORIGIN_NONE)
		return false;
	cpu->unmasks_before_exit |= cpu->state > 0;
	return !cpu->unmasks_before_exit && !cpu->evidence.polling &&
	       origin->kind == ORIGIN_VECTOR && origin->id == PWR_VECTOR_TIMER_BROADCAST;
}

static void on_idle_exit(struct machine *machine, struct cpu *cpu, s64 now)
{
	regain_state(machine, cpu, now);
	if (G_UNLIKELY(was_forced_poll(cpu))) {
		machine->analysis->saw_forced_poll = true;
		cpu->phase = WAKE_NONE;
		cpu->span.state = STATE_ACTIVE;
		cpu->span.entered = false;
		cpu->span.irq_ns = 0;
	}
	if (cpu->phase == WAKE_ASLEEP) {
		cpu->sleep = cpu->span;
		cpu->sleep.end_ns = now;
		cpu->wakeup.cpu = cpu->id;
		cpu->wakeup.state = cpu->state;
		cpu->wakeup.time_ns = now;
		cpu->wakeup.slept_ns = now - cpu->span.start_ns;
		cpu->phase = WAKE_GATHERING;
	} else if (cpu->state != STATE_ACTIVE) {
		end_span(machine, cpu, now);
	} else {
		return;
	}
	cpu->state = STATE_ACTIVE;
	begin_span(machine, cpu, now, false);
}

/* Under PREEMPT_RT, and under load, the timers of an interrupt run in one of these threads. */
static bool runs_softirqs(const struct thread *thread)
{
	return thread->comm && thread->comm[0] == 'k' &&
	       (g_str_has_prefix(thread->comm, "ktimers/") ||
		g_str_has_prefix(thread->comm, "ksoftirqd/"));
}

static inline void set_runnable(struct machine *machine, struct known_thread *known, bool runnable,
				s64 now)
{
	if (!HAS_HANDLERS(&machine->dispatcher, on_runnable) || !known)
		return;
	runnable = runnable && known->thread.tid &&
		   filter_thread(machine->dispatcher.filter, &known->thread);
	if (runnable != known->is_runnable)
		DISPATCH(&machine->dispatcher, on_runnable, now, runnable);
	known->is_runnable = runnable;
}

static void on_waking(struct machine *machine, struct cpu *cpu, struct known_thread *known, s64 now)
{
	contexts_wake(cpu, known, now);
	set_runnable(machine, known, true, now);
}

static inline void on_waking_event(struct machine *machine, struct cpu *cpu,
				   const struct event *event, s64 now)
{
	struct known_thread *woken = names_thread(machine->names, event->id);

	on_waking(machine, cpu, woken, now);
	if (event->flags & PWR_WAKING_IN_HARDIRQ)
		contexts_woke_in_hardirq(cpu, woken);
	/* An interrupt that the trace does not show is not the doing of the thread under it. */
	if (event->flags & EVENT_WAKING_IN_INTERRUPT && !cpu->depth)
		woken->waker = (struct origin){ .kind = ORIGIN_NONE };
	if (machine->chains)
		chains_wake(machine->chains, woken, now);
}

static bool is_main_thread(const struct known_thread *known)
{
	return known && known->thread.process && known->thread.tid == known->thread.pid;
}

static void on_switch(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now)
{
	const u32 tid = event->id;
	struct known_thread *next = names_thread(machine->names, tid);
	const bool was_idle = cpu->running && !cpu->running->thread.tid;

	if (cpu->phase == WAKE_GATHERING && !(was_idle && runs_softirqs(&next->thread) &&
					      is_timer_interrupt(&cpu->evidence.trigger.origin)))
		resolve_wake(machine, cpu, next);
	end_run(machine, cpu, now);
	set_runnable(machine, cpu->running, event->flags == PWR_LEFT_RUNNABLE, now);
	if (cpu->running)
		cpu->running->was_blocked = event->flags == PWR_LEFT_BLOCKED;
	if (G_UNLIKELY(event->flags == PWR_LEFT_DEAD) && is_main_thread(cpu->running))
		processes_see_exit(cpu->running->thread.process, now);
	set_runnable(machine, next, true, now);
	if (machine->chains)
		chains_switch(machine->chains, cpu->id, cpu->running, event->flags, next, now);
	next->is_woken = false;
	cpu->running = next;
	cpu->awaits_switch = false;
	if (!analysis_has(machine->analysis, TRACE_HAS_IDLE))
		regain_state(machine, cpu, now);
	if (was_idle)
		cpu->tick.stopped = false;
	/* Only a softirq thread can be switched out in the middle of a callback, and come back. */
	if (cpu->depth && (!tid || cpu->contexts[0].kind != CONTEXT_SOFTIRQ))
		cpu->depth = 0;
	update_busy(machine, cpu, now);
}

static struct known_thread *fork_thread(struct machine *machine, const struct event *event, s64 now)
{
	const struct known_thread *parent = machine->cpus[event->cpu].running;
	const u32 pid =
		event->pid ?: thread_groups_find(machine->thread_groups, event->id, event->time_ns);
	struct known_thread *known = names_new_thread(machine->names, event->id);

	if (pid && pid == event->id)
		processes_see_fork(machine->names->processes, pid,
				   parent ? parent->thread.process : NULL, now);
	names_set_pid(machine->names, known, pid);
	return known;
}

static struct known_thread *name_thread(struct machine *machine, const struct event *event, s64 now)
{
	const bool is_new = event->type == EV_TASK && event->flags & PWR_TASK_NEW;
	struct known_thread *known = is_new ? fork_thread(machine, event, now) :
					      names_thread(machine->names, event->id);

	names_set_pid(machine->names, known, event->pid);
	if (*event->text && event->id)
		known->thread.comm = event->text;
	if (is_main_thread(known) && known->thread.comm)
		processes_see_name(known->thread.process, known->thread.comm, now);
	return names_renew_thread(machine->names, known, now);
}

/* A new thread is woken by its parent, with no waking event. */
static void on_task(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now)
{
	const u32 reader = machine->analysis->result->header.reader_pid;
	struct known_thread *known = name_thread(machine, event, now);

	if (!(event->flags & PWR_TASK_NEW))
		return;
	on_waking(machine, cpu, known, now);
	if (machine->chains)
		chains_wake(machine->chains, known, now);
	if (cpu->running && reader)
		known->thread.in_command =
			cpu->running->thread.in_command ||
			(cpu->running->thread.pid == reader &&
			 !result_is_reader(machine->analysis->result, known->thread.pid));
}

static void on_state(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now)
{
	/*
	 * The module may open a block in the middle of a switch, when it still names the old thread
	 * as running. In a capture, the switch events therefore win over this event.
	 */
	const bool is_import = result_is_import(machine->analysis->result);

	/* An import's gap lasts until the CPU's next event, which names a thread or enters idle. */
	if (!is_import || event->id != EVENT_NO_TASK)
		end_loss(machine, cpu, now);
	if (event->id != EVENT_NO_TASK && (!cpu->running || is_import)) {
		/* Without switch events, this is the first sign that the wake-up is over. */
		if (!machine->has_switches && cpu->phase == WAKE_GATHERING && event->id)
			resolve_wake(machine, cpu, name_thread(machine, event, now));
		/* Every block repeats this, and where blocks end must not change a figure. */
		if (!cpu->running || cpu->running->thread.tid != event->id)
			end_run(machine, cpu, now);
		cpu->running = name_thread(machine, event, now);
		set_runnable(machine, cpu->running, true, now);
		update_busy(machine, cpu, now);
	}
	if (cpu->state != STATE_UNKNOWN || event->value < PWR_CPU_ACTIVE)
		return;
	end_span(machine, cpu, now);
	if (event->value == PWR_CPU_ACTIVE) {
		regain_state(machine, cpu, now);
		cpu->state = STATE_ACTIVE;
		begin_span(machine, cpu, now, false);
	} else {
		fall_asleep(machine, cpu, event->value, now, false);
	}
}

static void end_all(struct machine *machine, struct cpu *cpu, s64 now)
{
	update_running(machine, cpu, now);
	if (cpu->phase == WAKE_GATHERING)
		resolve_wake(machine, cpu, NULL);
	end_run(machine, cpu, now);
	end_span(machine, cpu, now);
}

static void begin_all(struct machine *machine, struct cpu *cpu, s64 now)
{
	if (cpu->state < STATE_ACTIVE)
		fall_asleep(machine, cpu, cpu->state, now, false);
	else
		begin_span(machine, cpu, now, false);
	update_busy(machine, cpu, now);
}

static void set_offline(struct machine *machine, struct cpu *cpu, bool offline, s64 now)
{
	/* An import learns this from another CPU, but the return only from this one. */
	if (cpu->lost_since_ns != G_MININT64)
		return;
	regain_state(machine, cpu, now);
	end_all(machine, cpu, now);
	cpu->offline = offline;
	cpu->state = STATE_ACTIVE;
	begin_all(machine, cpu, now);
}

static void set_suspended(struct machine *machine, bool suspended, s64 now)
{
	if (machine->suspended == suspended)
		return;
	machine->cpu_suspends += suspended ? machine->nr_cpus : 0;
	if (machine->cpu_suspends > MAX_CPU_SUSPENDS)
		return;
	for (u32 id = 0; id < machine->nr_cpus; id++)
		end_all(machine, &machine->cpus[id], now);
	machine->suspended = suspended;
	for (u32 id = 0; id < machine->nr_cpus; id++)
		begin_all(machine, &machine->cpus[id], now);
}

static void begin_loss(struct machine *machine, struct cpu *cpu, s64 now)
{
	if (cpu->lost_since_ns == G_MININT64) {
		cpu->lost_since_ns = now;
		machine->nr_losing++;
	}
	if (cpu->unsure_since_ns == G_MININT64)
		cpu->unsure_since_ns = now;
}

static void forget_state(struct machine *machine, struct cpu *cpu, s64 now)
{
	begin_loss(machine, cpu, now);
	end_all(machine, cpu, now);
	set_runnable(machine, cpu->running, false, now);
	work_lose_track(machine, cpu);
	cpu->state = STATE_UNKNOWN;
	cpu->running = NULL;
	cpu->awaits_switch = machine->counts_from_switch;
	cpu->depth = 0;
	cpu->offline = false; /* the gap may hide its return */
	begin_all(machine, cpu, now);
}

static void on_lost(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now)
{
	if (event->flags & EVENT_LOST_SAMPLES) {
		machine->analysis->lost_samples |= filter_cpu(machine->dispatcher.filter, cpu->id);
		return;
	}
	DISPATCH(&machine->dispatcher, on_event, event, now,
		 cpu->running ? &cpu->running->thread : NULL);
	/* The gap may hide the resume, and the machine would then seem suspended to the end. */
	if (machine->suspended && machine->suspending_cpu == cpu->id) {
		set_suspended(machine, false, now);
		for (u32 id = 0; !machine->suspended && id < machine->nr_cpus; id++)
			if (id != cpu->id && machine->cpus[id].info->present)
				forget_state(machine, &machine->cpus[id], now);
	}
	forget_state(machine, cpu, now);
}

static inline void on_timer_change(struct machine *machine, const struct event *event, s64 now)
{
	struct timer_site *site = names_site(machine->names, event->id);
	struct timer_fact fact = { .cpu = event->cpu, .time_ns = now, .site = site };

	if (event->type == EV_TIMER_ARM) {
		fact.action = TIMER_ARMED;
		site->recorded.arms++;
	} else {
		fact.action = TIMER_CANCELLED;
		site->recorded.cancels++;
	}
	dispatch_timer(&machine->dispatcher, &fact);
	if (!machine->chains || site->is_tick)
		return;
	if (event->type == EV_TIMER_ARM)
		chains_arm(machine->chains, contexts_origin(&machine->cpus[event->cpu]), site, now);
	else
		chains_cancel(machine->chains, site, now);
}

static void on_wake_polling(struct machine *machine, const struct cpu *cpu, u32 target, s64 now)
{
	if (target >= machine->nr_cpus || target == cpu->id)
		return;
	machine->cpus[target].evidence.woken_without_ipi = true;
	machine->cpus[target].evidence.remote_waker = contexts_origin(cpu);
	if (machine->chains)
		chains_wake_polling(machine->chains, contexts_origin(cpu), target, now);
}

static void on_sample(struct machine *machine, struct cpu *cpu, const struct event *event, s64 now)
{
	const struct trace_header *header = &machine->analysis->result->header;
	struct sample sample = {
		.time_ns = now,
		.event = event,
		.thread = &names_thread(machine->names, event->id)->thread,
		.cause = current_cause(cpu),
		.work = work_on_cpu(cpu),
	};

	if (event->sample.counter >= header->nr_counters)
		return;
	if (event->flags & PWR_SAMPLE_IDLE && !machine->counters_stop_in_sleep)
		contexts_mark_self(cpu);
	dispatch_sample(&machine->dispatcher, &sample);
}

static inline void handle(struct machine *machine, const struct event *event, s64 now)
{
	struct cpu *cpu = &machine->cpus[event->cpu];

	machine->names->now_ns = now;
	update_running(machine, cpu, now);
	switch (event->type) {
	case EV_IDLE_ENTER:
		if (G_UNLIKELY(event->flags & PWR_IDLE_FORCED_POLL))
			machine->analysis->saw_forced_poll = true;
		else
			on_idle_enter(machine, cpu, event->id, now);
		break;
	case EV_IDLE_EXIT:
		on_idle_exit(machine, cpu, now);
		break;
	case EV_IRQ_ENTER:
	case EV_VECTOR_ENTER:
		contexts_enter_irq(cpu, event, now);
		break;
	case EV_IRQ_EXIT:
	case EV_VECTOR_EXIT:
		contexts_exit_irq(cpu, event, now);
		if (machine->chains && cpu->last_interrupt.kind == ORIGIN_IRQ)
			chains_interrupt(machine->chains, cpu->id, &cpu->last_interrupt, now);
		break;
	case EV_SOFTIRQ_ENTER:
		contexts_enter_softirq(cpu, event, now);
		break;
	case EV_SOFTIRQ_EXIT:
		contexts_exit_softirq(cpu, now);
		break;
	case EV_SWITCH:
		on_switch(machine, cpu, event, now);
		break;
	case EV_WAKING:
		on_waking_event(machine, cpu, event, now);
		break;
	case EV_WAKE_POLLING:
		on_wake_polling(machine, cpu, event->id, now);
		break;
	case EV_TIMER_ARM:
	case EV_TIMER_CANCEL:
		on_timer_change(machine, event, now);
		break;
	case EV_TIMER_EXPIRE:
		contexts_enter_timer(machine, cpu, event, now);
		break;
	case EV_TIMER_OWNER:
		contexts_set_timer_owner(machine, cpu, event);
		break;
	case EV_TIMER_DONE:
		contexts_exit_timer(machine, cpu, event, now);
		break;
	case EV_WORK_SITE:
		cpu->queueing_site = event->id;
		break;
	case EV_WORK_QUEUE:
		work_queue(machine, cpu, event, now);
		break;
	case EV_WORK_START:
		/* A worker's time belongs to another function from here, and to another chain. */
		if (!event->flags && cpu->running && cpu->running->latest_work)
			end_run(machine, cpu, now);
		work_start(machine, cpu, event, now);
		break;
	case EV_WORK_END:
		work_end(machine, cpu, event, now);
		break;
	case EV_IPI_SEND:
		ipis_send(machine, cpu, event, now);
		return;
	case EV_TICK_STOP:
		cpu->tick = (struct tick_state){ event->flags, event->id };
		break;
	case EV_CPU_ONLINE:
	case EV_CPU_OFFLINE:
		set_offline(machine, cpu, event->type == EV_CPU_OFFLINE, now);
		break;
	case EV_SUSPEND:
	case EV_RESUME:
		machine->suspending_cpu = cpu->id;
		set_suspended(machine, event->type == EV_SUSPEND, now);
		break;
	case EV_SELF:
		contexts_mark_self(cpu);
		break;
	case EV_TASK:
		on_task(machine, cpu, event, now);
		break;
	case EV_SAMPLE:
		on_sample(machine, cpu, event, now);
		return;
	case EV_STATE:
		on_state(machine, cpu, event, now);
		return;
	case EV_LOST:
		on_lost(machine, cpu, event, now);
		return;
	default:
		DISPATCH(&machine->dispatcher, on_event, event, now,
			 cpu->running ? &cpu->running->thread : NULL);
	}
	cpu->last_event = event->type;
}

/* Threads that are forked in the trace get their pids in fork_thread(). */
static void set_first_pids(struct machine *machine)
{
	const struct thread_group_member *member;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, machine->thread_groups);
	while (g_hash_table_iter_next(&iter, (void **)&member, NULL))
		if (!member->forked_ns)
			names_set_pid(machine->names, names_thread(machine->names, member->tid),
				      member->pid);
}

static void machine_init(struct machine *machine, struct analysis *analysis,
			 GHashTable *thread_groups)
{
	const struct trace_header *header = &analysis->result->header;

	*machine = (struct machine){
		.analysis = analysis,
		.names = analysis->names,
		.queues = work_queues_new(),
		.cpus = g_new0(struct cpu, header->nr_cpus),
		.nr_cpus = header->nr_cpus,
		.loss_ended_ns = G_MININT64,
		.thread_groups = thread_groups,
		.counters_stop_in_sleep = !g_strcmp0(header->arch, "x86_64"),
		.has_switches = analysis_has(analysis, TRACE_HAS_SWITCH),
		.counts_from_switch = result_is_import(analysis->result),
	};
	dispatcher_init(&machine->dispatcher, analysis);
	for (u32 i = 0; i < analysis->nr_passes && !machine->chains; i++)
		if (analysis->passes[i].pass->needs_chains)
			machine->chains = chains_new(analysis->names, header->nr_cpus);
	set_first_pids(machine);
	for (u32 id = 0; id < header->nr_cpus; id++) {
		struct cpu *cpu = &machine->cpus[id];

		cpu->id = id;
		cpu->info = &header->cpus[id];
		cpu->state = cpu->info->start == CPU_START_ASLEEP ? STATE_ASLEEP : STATE_UNKNOWN;
		cpu->awaits_switch = machine->counts_from_switch;
		cpu->offline = !cpu->info->online;
		cpu->lost_since_ns = G_MININT64;
		cpu->unsure_since_ns = G_MININT64;
		if (cpu->info->start == CPU_START_OVERWRITTEN)
			begin_loss(machine, cpu, 0);
		/* Events from before the start establish the state at the start. */
		begin_span(machine, cpu, -(s64)header->start_ns, false);
	}
}

static bool replay(struct analysis *analysis, GError **error)
{
	const u64 start_ns = analysis->result->header.start_ns;
	g_autoptr(GHashTable) thread_groups = thread_groups_read(analysis->result, error);
	g_autoptr(merge_t) merge = NULL;
	const struct event *event;
	struct machine machine;
	s64 now = 0;

	if (!thread_groups)
		return false;
	merge = merge_new(analysis->result);
	machine_init(&machine, analysis, thread_groups);
	while ((event = merge_next(merge))) {
		now = (s64)(event->time_ns - start_ns);
		handle(&machine, event, now);
	}
	now = MAX(now, analysis->filter.capture_ns);
	for (u32 id = 0; id < machine.nr_cpus; id++) {
		end_all(&machine, &machine.cpus[id], now);
		regain_state(&machine, &machine.cpus[id], now);
	}
	names_finish(analysis->names);
	g_clear_pointer(&machine.chains, chains_free);
	work_queues_free(machine.queues);
	g_free(machine.cpus);
	analysis->records = merge_records(merge);
	merge_note_unknown(merge, analysis->result->notes);
	if (machine.cpu_suspends > MAX_CPU_SUSPENDS)
		return fail(
			error,
			"%s has over %u suspends, counting each once for every CPU; record or import a shorter time",
			analysis->result->path, MAX_CPU_SUSPENDS);
	return merge_ok(merge, error);
}

bool analysis_run(struct analysis *analysis, GError **error)
{
	if (!replay(analysis, error))
		return false;
	for (u32 i = 0; i < analysis->nr_passes; i++)
		if (analysis->passes[i].pass->finish)
			analysis->passes[i].pass->finish(analysis->passes[i].state);
	return true;
}
