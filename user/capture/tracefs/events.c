// SPDX-License-Identifier: GPL-2.0
#include "capture/tracefs/events.h"

#include <unistd.h>

#include "tracepoints/kinds.h"

/* How one of this kernel's events is read. Either kind may be NULL. */
struct layouts {
	struct tracepoint_layout record;
	struct tracepoint_layout follower;
};

struct events {
	struct event_listeners listeners;
	struct tracepoint_decoder decoder;
	GPtrArray *layouts; /* by the kernel's number for the event */
	u32 families;
	u32 reader_pid;
	u16 stack_type; /* 0 if there are no stacks */
	struct tracepoint_layout stack_layout;
	bool *in_irq_work; /* by CPU */
};

static const struct event_listeners *listeners_of(const struct tracepoint *event)
{
	const char *events = (const char *)event->decoder - offsetof(struct events, decoder);

	return &((const struct events *)events)->listeners;
}

/* From this step on, the scheduler may run any process there. */
static void follow_hotplug_step(struct tracepoint *event)
{
	const struct event_listeners *listeners = listeners_of(event);
	const u64 cpu = tracepoint_number(event, 0);
	const struct kernel_function *step =
		kernel_names_function(event->decoder->names, tracepoint_number(event, 1), false);

	if (cpu >= listeners->nr_cpus || strcmp(step->name, "sched_cpu_activate") != 0)
		return;
	listeners->status[cpu].online_ns = event->record->time_ns;
	listeners->status[cpu].onlines++;
}

/* A live translator asks tasks for a thread's process, and does not work it out. */
static void follow_new_task(struct tracepoint *event)
{
	struct ftrace_record *record = event->record;

	record->flags &= ~FT_HAS_CLONE_FLAGS;
	tasks_fork(listeners_of(event)->tasks, record->time_ns, record->tid, record->id,
		   record->other_comm, tracepoint_number(event, 0));
}

static void follow_rename(struct tracepoint *event)
{
	struct tasks *tasks = listeners_of(event)->tasks;
	struct ftrace_record *record = event->record;

	/* Some kernels leave out the pid. Only the old name then shows that a thread renames itself. */
	if (!tracepoint_has(event, 0)) {
		char comm[PWR_COMM_LEN] = "";
		u32 pid;

		tasks_identify(tasks, record->tid, &pid, comm);
		if (strcmp(comm, tracepoint_text(event, 1)) != 0) {
			record->type = FT_OTHER;
			return;
		}
	}
	tasks_rename(tasks, record->time_ns, record->id, record->other_comm);
}

static void follow_exec(struct tracepoint *event)
{
	tasks_exec(listeners_of(event)->tasks, event->record->time_ns, tracepoint_number(event, 0),
		   event->record->tid);
}

static void follow_exit(struct tracepoint *event)
{
	tasks_exit(listeners_of(event)->tasks, event->record->time_ns, event->record->tid);
}

/* The root of the v2 hierarchy is number 0. */
static void follow_move(struct tracepoint *event)
{
	if (!tracepoint_number(event, 1))
		tasks_move(listeners_of(event)->tasks, event->record->time_ns,
			   tracepoint_number(event, 0), tracepoint_text(event, 2));
}

static void follow_module(struct tracepoint *event)
{
	running_kernel_forget_modules(listeners_of(event)->kernel,
				      tracepoint_has(event, 0) ? tracepoint_text(event, 0) : NULL);
}

/* These inform the listeners, after any record has been read from the event. */
static const struct tracepoint_kind followers[] = {
	{ "cpuhp/cpuhp_enter", follow_hotplug_step, .fields = { "cpu", "fun" } },
	{ "task/task_newtask", follow_new_task, .fields = { "clone_flags" } },
	{ "task/task_rename", follow_rename, .fields = { "?pid", "$oldcomm" } },
	{ "sched/sched_process_exec", follow_exec, .fields = { "old_pid" },
	  TRACEPOINT_IS_ESSENTIAL },
	{ "sched/sched_process_exit", follow_exit, .traits = TRACEPOINT_IS_ESSENTIAL },
	{ "cgroup/cgroup_attach_task", follow_move, .fields = { "pid", "dst_root", "$dst_path" } },
	{ "module/module_load", follow_module },
	{ "module/module_free", follow_module, .fields = { "$name" } },
	{ NULL },
};

static const struct tracepoint_kind *find_kind(const struct tracepoint_kind *kinds,
					       const char *path)
{
	while (kinds->path && strcmp(kinds->path, path) != 0)
		kinds++;
	return kinds->path ? kinds : NULL;
}

static struct event_format *read_format(struct instance *instance, const char *path)
{
	g_autofree char *file = g_strdup_printf("events/%s/format", path);
	g_autofree char *text = instance_read(instance, file);

	return text ? event_format_parse(text, strlen(text)) : NULL;
}

/* Unwinding is most of the cost, and the tick's stack says nothing. */
static bool ask_for_stacks(struct events *events, struct instance *instance,
			   const struct tracepoint_kind *kind)
{
	g_autofree char *file = g_strdup_printf("events/%s/trigger", kind->path);
	g_autofree char *filter = tracepoint_kind_is(kind, "hrtimer_start") ?
					  running_kernel_tick_filter(events->listeners.kernel) :
					  NULL;
	g_autofree char *trigger = g_strconcat("stacktrace", filter, NULL);

	return instance_write(instance, file, trigger);
}

/* False if the kernel lacks the event or one of its fields, or refuses it. */
static bool enable(struct events *events, struct instance *instance,
		   const struct tracepoint_kind *kind)
{
	const struct tracepoint_kind *follower = find_kind(followers, kind->path);
	g_autofree char *file = g_strdup_printf("events/%s/enable", kind->path);
	g_autoptr(event_format_t) format = read_format(instance, kind->path);
	struct layouts layouts = { 0 };

	if (!format ||
	    (kind != follower && !tracepoint_layout_init(&layouts.record, kind, format)) ||
	    (follower && !tracepoint_layout_init(&layouts.follower, follower, format)) ||
	    !instance_write(instance, file, "1"))
		return false;
	if (format->type >= events->layouts->len)
		g_ptr_array_set_size(events->layouts, format->type + 1);
	events->layouts->pdata[format->type] = g_memdup2(&layouts, sizeof(layouts));
	if (kind->traits & TRACEPOINT_HAS_STACK && events->stack_type &&
	    !ask_for_stacks(events, instance, kind))
		events->stack_type = 0;
	return true;
}

static bool enable_all(struct events *events, struct instance *instance,
		       const struct tracepoint_kind *kinds, GError **error)
{
	u32 missing = 0;

	for (const struct tracepoint_kind *kind = kinds; kind->path; kind++) {
		const bool is_enabled_already = kinds == followers &&
						find_kind(tracepoint_kinds, kind->path);

		events->families |= kind->family;
		if (is_enabled_already || kind->traits & TRACEPOINT_IS_FOR_IMPORTS ||
		    enable(events, instance, kind))
			continue;
		if (kind->traits & TRACEPOINT_IS_ESSENTIAL)
			return fail(
				error,
				"--no-module needs the trace event %s, which this kernel lacks, refuses or lays out in an unknown way; use the module",
				kind->path);
		missing |= kind->family;
	}
	events->families = (events->families & ~missing) | TRACE_HAS_CORE;
	return true;
}

struct events *events_enable(struct instance *instance, struct event_listeners listeners,
			     GError **error)
{
	g_autoptr(event_format_t) stack = read_format(instance, tracepoint_stack_kind.path);
	struct events *events = g_new0(struct events, 1);

	events->listeners = listeners;
	tracepoint_decoder_init(&events->decoder, listeners.kernel->names, listeners.nr_cpus);
	events->layouts = g_ptr_array_new_with_free_func(g_free);
	events->reader_pid = getpid();
	events->in_irq_work = g_new0(bool, listeners.nr_cpus);
	if (stack && tracepoint_layout_init(&events->stack_layout, &tracepoint_stack_kind, stack))
		events->stack_type = stack->type;
	if (enable_all(events, instance, followers, error) &&
	    enable_all(events, instance, tracepoint_kinds, error))
		return events;
	events_free(events);
	return NULL;
}

void events_free(struct events *events)
{
	g_ptr_array_unref(events->layouts);
	tracepoint_decoder_clear(&events->decoder);
	g_free(events->in_irq_work);
	g_free(events);
}

u32 events_families(const struct events *events)
{
	return events->families;
}

bool events_have_stacks(const struct events *events)
{
	return events->stack_type;
}

/* Timers are armed and work is queued with interrupts off, so nothing comes before the stack. */
static const struct kernel_stack *take_stack(struct events *events, struct streams *streams)
{
	struct kernel_stack stack = { 0 };
	struct raw_event raw;

	if (!events->stack_type || !streams_next_if(streams, events->stack_type, &raw))
		return NULL;
	tracepoint_read_stack(&(struct tracepoint){ &events->decoder, raw.data, raw.size },
			      &events->stack_layout, false, &stack);
	return stack.count ? functions_stack(events->listeners.kernel->functions, &stack) : NULL;
}

static const struct layouts *layouts_of(const struct events *events, const struct raw_event *raw)
{
	if (raw->size < TRACEPOINT_COMMON_BYTES || raw_event_type(raw) >= events->layouts->len)
		return NULL;
	return events->layouts->pdata[raw_event_type(raw)];
}

/* A buffer that reaches its watermark wakes the reader from an irq_work. */
static void mark_own_interrupt(struct events *events, const struct ftrace_record *record,
			       struct translator *translator)
{
	bool *in_irq_work = &events->in_irq_work[record->cpu];

	if (record->type == FT_VECTOR_ENTER || record->type == FT_VECTOR_EXIT) {
		*in_irq_work = record->type == FT_VECTOR_ENTER && record->id == PWR_VECTOR_IRQ_WORK;
	} else if (record->type == FT_WAKING && record->id == events->reader_pid && *in_irq_work) {
		struct ftrace_record self = *record;

		self.type = FT_SELF;
		translator_add(translator, &self);
	}
}

void events_translate(struct events *events, const struct raw_event *raw, struct streams *streams,
		      struct translator *translator)
{
	struct ftrace_record record = { .time_ns = raw->time_ns, .cpu = raw->cpu };
	struct tracepoint event = { &events->decoder, raw->data, raw->size, &record };
	const struct layouts *layouts = layouts_of(events, raw);

	if (raw->lost) {
		record.type = FT_LOST;
		record.tid = EVENT_NO_TASK;
		record.value = (s64)raw->lost;
		events->in_irq_work[raw->cpu] = false;
		translator_add(translator, &record);
		return;
	}
	if (!layouts)
		return;
	tracepoint_read_common(&event);
	if (layouts->record.kind)
		tracepoint_read(&event, &layouts->record);
	if (layouts->follower.kind) {
		event.fields = layouts->follower.fields;
		layouts->follower.kind->read(&event);
	}
	if (layouts->record.kind && layouts->record.kind->traits & TRACEPOINT_HAS_STACK)
		record.stack = take_stack(events, streams);
	mark_own_interrupt(events, &record, translator);
	translator_add(translator, &record);
}
