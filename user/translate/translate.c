// SPDX-License-Identifier: GPL-2.0
#include "translate/state.h"
#include "translate/translate.h"

#include "base/text.h"

/* sched_switch comes before the switch itself, and a few events may come between the two. */
#define SWITCH_TAKES_NS (100 * NSEC_PER_USEC)

static const u32 families[FT_WORK_END + 1] = {
	[FT_IDLE_ENTER] = TRACE_HAS_IDLE,
	[FT_IDLE_EXIT] = TRACE_HAS_IDLE,
	[FT_FREQUENCY] = TRACE_HAS_FREQUENCY,
	[FT_DEVICE_CALLBACK] = TRACE_HAS_DEVICE_CALLBACK,
	[FT_SWITCH] = TRACE_HAS_SWITCH,
	[FT_WAKING] = TRACE_HAS_WAKING,
	[FT_WAKEUP] = TRACE_HAS_WAKING,
	[FT_IRQ_ENTER] = TRACE_HAS_IRQ,
	[FT_IRQ_EXIT] = TRACE_HAS_IRQ_EXIT,
	[FT_VECTOR_ENTER] = TRACE_HAS_VECTOR,
	[FT_TICK_STOP] = TRACE_HAS_TICK_STOP,
	[FT_MARKER] = TRACE_HAS_MARKER,
	[FT_TIMER_START] = TRACE_HAS_TIMER_ARM,
	[FT_TIMER_CANCEL] = TRACE_HAS_TIMER_CANCEL,
	[FT_TIMER_EXPIRE] = TRACE_HAS_TIMER_EXPIRE,
	[FT_TIMER_DONE] = TRACE_HAS_TIMER_DONE,
	[FT_IPI_SENT] = TRACE_HAS_IPI_SEND,
	[FT_CALL_QUEUED] = TRACE_HAS_IPI_SEND,
	[FT_WORK_QUEUE] = TRACE_HAS_WORK_QUEUE,
};

struct translator *translator_new(struct writer *writer, struct functions *functions)
{
	struct translator *translator = g_new0(struct translator, 1);

	translator->writer = writer;
	translator->functions = functions;
	translator->encoder = encoder_new(writer);
	translator->sites = timer_sites_new();
	translator->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	translator->timers = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	translator->memberships = g_ptr_array_new_with_free_func(g_free);
	attempts_init(&translator->attempts);
	return translator;
}

void translator_free(struct translator *translator)
{
	for (u32 cpu = 0; cpu < translator->nr_cpus; cpu++)
		g_free(translator->cpus[cpu]);
	g_clear_pointer(&translator->encoder, encoder_free);
	timer_sites_free(translator->sites);
	g_hash_table_unref(translator->threads);
	g_hash_table_unref(translator->timers);
	g_ptr_array_unref(translator->memberships);
	g_clear_pointer(&translator->found_processes, g_array_unref);
	attempts_clear(&translator->attempts);
	g_free(translator->hidden_timers);
	g_free(translator);
}

static struct traced_thread *find_thread(const struct translator *translator, u32 tid)
{
	return g_hash_table_lookup(translator->threads, GUINT_TO_POINTER(tid));
}

/* A thread that had the tid before is overwritten, since a CPU may still point to it. */
static struct traced_thread *new_thread(struct translator *translator, u32 tid, u64 forked_ns)
{
	struct traced_thread *thread = find_thread(translator, tid);

	if (!thread) {
		thread = g_new(struct traced_thread, 1);
		g_hash_table_insert(translator->threads, GUINT_TO_POINTER(tid), thread);
	}
	*thread = (struct traced_thread){ .tid = tid };
	if (is_live(translator))
		translator->identify(translator->identify_context, tid, &thread->pid, thread->comm);
	else
		processes_add_thread(translator, thread, forked_ns);
	return thread;
}

static struct traced_thread *thread_of(struct translator *translator, u32 tid)
{
	return find_thread(translator, tid) ?: new_thread(translator, tid, 0);
}

static void emit_thread(struct translator *translator, const struct traced_cpu *cpu, u16 type,
			struct traced_thread *thread, u16 flags)
{
	/* A live trace has every idle event, so a thread that runs proves that its CPU is awake. */
	const bool is_awake = type == EV_STATE && is_live(translator) && thread->tid;

	if (type == EV_TASK)
		thread->named_in = translator->nr_results;
	encoder_add(translator->encoder,
		    &(struct event){ .time_ns = cpu->time_ns,
				     .cpu = cpu->id,
				     .type = type,
				     .flags = flags,
				     .id = thread->tid,
				     .pid = thread->pid,
				     .value = is_awake ? PWR_CPU_ACTIVE : PWR_CPU_UNKNOWN,
				     .text = thread->comm });
}

/* comm may be NULL or empty, and pid 0, where they are not known. */
static void update_thread(struct translator *translator, const struct traced_cpu *cpu,
			  struct traced_thread *thread, const char *comm, u32 pid)
{
	const bool renamed = comm && *comm && memcmp(thread->comm, comm, PWR_COMM_LEN) != 0;

	if (!thread->tid || (!renamed && (!pid || pid == thread->pid) &&
			     thread->named_in == translator->nr_results))
		return;
	if (renamed) {
		memcpy(thread->comm, comm, PWR_COMM_LEN);
		thread->interned_comm = NULL;
		processes_set_name(thread);
	}
	if (pid) {
		thread->pid = pid;
		processes_set_pid(thread, pid);
	}
	emit_thread(translator, cpu, EV_TASK, thread, 0);
}

static struct traced_thread *other_thread(struct translator *translator, struct traced_cpu *cpu,
					  const struct ftrace_record *record)
{
	struct traced_thread *thread = thread_of(translator, record->id);

	update_thread(translator, cpu, thread, record->other_comm, 0);
	return thread;
}

/*
 * Every line names the running thread. That is followed too, since a trace may have no switches, and
 * a CPU's first switch may come late.
 */
static void follow_thread(struct translator *translator, struct traced_cpu *cpu,
			  const struct ftrace_record *record)
{
	struct traced_thread *thread = cpu->running;

	if (!thread || thread->tid != record->tid) {
		if (thread && record->tid == cpu->left_tid && cpu->switched_ns &&
		    record->time_ns - cpu->switched_ns < SWITCH_TAKES_NS &&
		    record->type != FT_SWITCH && record->type != FT_MARKER)
			return;
		timers_settle(translator, cpu);
		thread = thread_of(translator, record->tid);
		cpu->running = thread;
		cpu->switched_ns = 0;
		emit_thread(translator, cpu, EV_STATE, thread, 0);
	}
	update_thread(translator, cpu, thread,
		      record->flags & FT_EXACT_COMM || !*thread->comm ? record->comm : NULL,
		      record->pid);
}

static void on_switch(struct translator *translator, struct traced_cpu *cpu,
		      const struct ftrace_record *record)
{
	timers_settle(translator, cpu);
	if (cpu->running)
		cpu->running->is_dead = record->value == PWR_LEFT_DEAD;
	cpu->running = other_thread(translator, cpu, record);
	cpu->running->is_new = false;
	cpu->left_tid = record->tid;
	cpu->switched_ns = record->time_ns;
	cpu->has_switched = true;
	emit(translator, cpu, EV_SWITCH, record->id, record->value);
}

static void on_waking(struct translator *translator, struct traced_cpu *cpu,
		      const struct ftrace_record *record)
{
	struct traced_thread *thread = other_thread(translator, cpu, record);

	timers_woke(translator, cpu, thread);
	emit(translator, cpu, EV_WAKING, record->id,
	     record->context > FT_IN_TASK ? EVENT_WAKING_IN_INTERRUPT : 0);
}

/* sched_process_fork and task_newtask both report a fork, which must make one thread. */
static void on_fork(struct translator *translator, struct traced_cpu *cpu,
		    const struct ftrace_record *record)
{
	struct traced_thread *thread = find_thread(translator, record->id);

	if (!record->id)
		return;
	if (!thread || !thread->is_new) {
		thread = new_thread(translator, record->id, cpu->time_ns);
		thread->is_new = true;
		memcpy(thread->comm, record->other_comm, PWR_COMM_LEN);
		emit_thread(translator, cpu, EV_TASK, thread, PWR_TASK_NEW);
	}
	if (record->flags & FT_HAS_CLONE_FLAGS)
		processes_clone(thread, cpu->running, record->value);
}

static void emit_record(struct translator *translator, const struct ftrace_record *record, u16 type,
			const char *text)
{
	encoder_add(translator->encoder, &(struct event){ .time_ns = record->time_ns,
							  .cpu = record->cpu,
							  .type = type,
							  .id = record->id,
							  .value = record->value,
							  .text = text });
}

static void on_timer(struct translator *translator, struct traced_cpu *cpu,
		     const struct ftrace_record *record)
{
	struct ftrace_record with_address;

	if ((!record->timer || record->flags & FT_TIMER_IS_ALIAS) &&
	    record->type >= FT_TIMER_START && record->type <= FT_TIMER_EXPIRE) {
		with_address = *record;
		with_address.timer = hidden_timer_address(translator, cpu, record);
		record = &with_address;
	}
	timers_add(translator, cpu, record);
}

static void dispatch(struct translator *translator, struct traced_cpu *cpu,
		     const struct ftrace_record *record)
{
	switch (record->type) {
	case FT_OTHER:
		break;
	case FT_LOST:
		cpu->follows_gap = true;
		timers_lose_track(cpu);
		cpu->running = NULL;
		emit_record(translator, record, EV_LOST, NULL);
		break;
	case FT_IDLE_ENTER:
		timers_settle(translator, cpu);
		translator->idle_states |= 1U << MIN(record->id, MAX_IDLE_STATES - 1U);
		emit(translator, cpu, EV_IDLE_ENTER, record->id, 0);
		break;
	case FT_IDLE_EXIT:
		if (G_UNLIKELY(translator->suspends.is_suspended))
			suspend_tracker_wakeups(translator->attempts.tracker, 1);
		emit(translator, cpu, EV_IDLE_EXIT, 0, 0);
		break;
	case FT_FREQUENCY:
		cpu_of(translator, record->id);
		emit_record(translator, record, EV_FREQUENCY, NULL);
		break;
	case FT_CPU_OFFLINE:
	case FT_CPU_TAKEDOWN:
	case FT_HOTPLUG_STEP_END:
		hotplug_add(translator, record);
		break;
	case FT_SUSPEND:
	case FT_RESUME:
		emit(translator, cpu, record->type == FT_SUSPEND ? EV_SUSPEND : EV_RESUME, 0, 0);
		attempts_add(translator, record);
		break;
	case FT_CLOCK_MAY_STOP:
	case FT_SUSPEND_PHASE:
	case FT_DEVICE_CALLBACK:
	case FT_WAKEUP_SOURCE:
		attempts_add(translator, record);
		break;
	case FT_SWITCH:
		on_switch(translator, cpu, record);
		break;
	case FT_WAKING:
	case FT_WAKEUP:
	case FT_WAKEUP_NEW:
		/* sched_wakeup may run on the woken CPU, so it only stands in for sched_waking. */
		translator->saw_waking |= record->type == FT_WAKING;
		if (record->type != FT_WAKEUP || !translator->saw_waking)
			on_waking(translator, cpu, record);
		ipis_sent(translator, record);
		break;
	case FT_IPI_SENT:
		ipis_sent(translator, record);
		ipis_emit_sending(translator, record);
		break;
	case FT_CALL_QUEUED:
		ipis_emit_sending(translator, record);
		break;
	case FT_WORK_QUEUE:
	case FT_WORK_START:
	case FT_WORK_END:
		timers_add(translator, cpu, record);
		work_add(translator, cpu, record);
		break;
	case FT_FORK:
		on_fork(translator, cpu, record);
		break;
	case FT_RENAME:
		other_thread(translator, cpu, record);
		break;
	case FT_WAKE_POLLING:
		translator->saw_wake_polling = true;
		emit(translator, cpu, EV_WAKE_POLLING, record->id, 0);
		break;
	case FT_IRQ_ENTER:
		context_stack_enter(translator, cpu, CONTEXT_KIND_IRQ, record);
		emit_record(translator, record, EV_IRQ_ENTER, record->name);
		break;
	case FT_VECTOR_ENTER:
		translator->is_x86 |= !!(record->flags & FT_ONLY_X86);
		context_stack_enter(translator, cpu, CONTEXT_KIND_VECTOR, record);
		emit(translator, cpu, EV_VECTOR_ENTER, record->id, 0);
		break;
	case FT_SOFTIRQ_ENTER:
		context_stack_enter(translator, cpu, CONTEXT_KIND_SOFTIRQ, record);
		emit(translator, cpu, EV_SOFTIRQ_ENTER, record->id, 0);
		break;
	case FT_IRQ_EXIT:
	case FT_VECTOR_EXIT:
	case FT_SOFTIRQ_EXIT:
	case FT_TIMER_DONE:
		context_stack_exit(translator, cpu, record);
		break;
	case FT_TICK_STOP:
		emit(translator, cpu, EV_TICK_STOP, record->id, record->value);
		break;
	case FT_SELF:
		emit(translator, cpu, EV_SELF, 0, 0);
		break;
	case FT_MARKER:
		if (record->tid != EVENT_NO_TASK && is_in_task(cpu, record))
			processes_read_marker(cpu->running, record->text->str);
		emit_record(translator, record, EV_MARKER, record->text->str);
		break;
	default:
		on_timer(translator, cpu, record);
	}
}

static void add_in_order(struct translator *translator, struct traced_cpu *cpu,
			 const struct ftrace_record *record)
{
	if (cpu->depth)
		context_stack_end_returned(translator, cpu, record);
	if (!cpu->has_switched && cpu->running && cpu->running->tid && record->type != FT_LOST)
		translator->uncounted_ns += record->time_ns - cpu->time_ns;
	cpu->time_ns = MAX(cpu->time_ns, record->time_ns);
	translator->now_ns = cpu->time_ns;
	translator->has |= families[record->type];
	if (G_UNLIKELY(cpu->is_offline) && record->type != FT_LOST)
		hotplug_return(translator, cpu);
	coverage_follow(translator, cpu, record);
	ipis_follow(translator, cpu, record);
	if (record->tid != EVENT_NO_TASK)
		follow_thread(translator, cpu, record);
	dispatch(translator, cpu, record);
}

void translator_add(struct translator *translator, const struct ftrace_record *record)
{
	struct traced_cpu *cpu = cpu_of(translator, record->cpu);

	if (record->time_ns < cpu->time_ns && record->type != FT_LOST) {
		const struct ftrace_record loss = { .time_ns = cpu->time_ns,
						    .cpu = cpu->id,
						    .type = FT_LOST,
						    .tid = EVENT_NO_TASK,
						    .value = 1 };

		translator->too_late++;
		add_in_order(translator, cpu, &loss);
	} else {
		add_in_order(translator, cpu, record);
	}
}

void translator_see_sampled_thread(struct translator *translator, const struct event *sample,
				   const char *comm)
{
	struct traced_cpu *cpu = cpu_of(translator, sample->cpu);
	struct traced_thread *thread = thread_of(translator, sample->id);

	/* Or a handler without a traced exit would last until the sample. */
	if (cpu->depth)
		context_stack_end_returned(translator, cpu,
					   &(struct ftrace_record){ .time_ns = sample->time_ns });
	cpu->time_ns = MAX(cpu->time_ns, sample->time_ns);
	update_thread(translator, cpu, thread, *thread->comm ? NULL : comm, sample->pid);
}

static void write_notes(const struct translator *translator, u64 duration_ns)
{
	g_autofree char *uncounted = text_duration((double)translator->uncounted_ns);

	if (translator->too_late)
		writer_note(
			translator->writer,
			"Events more than %d places out of order: %llu; they count as lost. Sort the lines by time to use them.",
			REORDER_WINDOW, translator->too_late);
	if (translator->hidden_timers)
		writer_note(
			translator->writer,
			"The trace hides timers' addresses, so expiries are matched with armings by callback and deadline, and %s cancels have no site.",
			translator->has_timer_aliases ? "some" : "most");
	if (translator->has & TRACE_HAS_SWITCH && translator->uncounted_ns > duration_ns / 20)
		writer_note(
			translator->writer,
			"Threads' time counts from each CPU's first sched_switch, which leaves out at least %s.",
			uncounted);
}

/*
 * On x86, state 0 polls, and a poll that ends for no visible reason is taken to have timed out. That
 * is sound only if the trace would have shown the other reasons, so it must have those events.
 */
static void mark_polling_state(const struct translator *translator, struct cpu_info *info)
{
	const u32 needed = TRACE_HAS_SWITCH | TRACE_HAS_WAKING;

	if (!translator->is_x86 || !translator->saw_wake_polling ||
	    (translator->has & needed) != needed || !(translator->idle_states & 1))
		return;
	info->nr_states = g_bit_storage(translator->idle_states);
	info->states[0].polling = true;
}

void translator_finish(struct translator *translator, u64 start_ns, u64 end_ns,
		       const struct buffer_stats *buffers, GHashTable *dumped_pids)
{
	struct writer *writer = translator->writer;
	struct trace_header header;

	coverage_add_silent_cpus(translator, buffers->nr_cpus);
	trace_header_init(&header, translator->nr_cpus);
	header.start_ns = start_ns;
	header.has = translator->has;
	for (u32 id = 0; id < translator->nr_cpus; id++) {
		if (!translator->cpus[id])
			continue;
		context_stack_end_all(translator, translator->cpus[id]);
		timers_settle(translator, translator->cpus[id]);
		ipis_end_sleep(translator, translator->cpus[id]);
		mark_polling_state(translator, &header.cpus[id]);
		header.cpus[id].present = true;
		header.cpus[id].online = true;
	}
	/* Most kernels trace a cancel for every expiry too, and only the expiry tells it apart. */
	if (!(header.has & TRACE_HAS_TIMER_EXPIRE) && !translator->hrtimer_cancels_are_real)
		header.has &= ~TRACE_HAS_TIMER_CANCEL;
	profiles_fill_header(translator, &header);
	coverage_save(translator, buffers, end_ns, &header);
	attempts_save(translator, &header, end_ns);
	write_notes(translator, end_ns - start_ns);
	writer_header(writer, &header);
	trace_header_clear(&header);
	processes_save(translator, dumped_pids);
	timer_sites_save(translator->sites, writer);
	functions_save(translator->functions, writer);
	encoder_finish(g_steal_pointer(&translator->encoder), end_ns);
}

u32 translator_nr_cpus(const struct translator *translator)
{
	return translator->nr_cpus;
}
