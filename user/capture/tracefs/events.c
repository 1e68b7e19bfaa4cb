// SPDX-License-Identifier: GPL-2.0
#include "capture/tracefs/events.h"

#include <traceevent/event-parse.h>
#include <unistd.h>

#include "translate/field_values.h"

#define MAX_FIELDS 4
#define COMMON_FLAGS_OFFSET 2
#define COMMON_PID_OFFSET 4
#define COMMON_BYTES 8

/* Flags of a kind of event. */
#define IS_ESSENTIAL 0x1
#define HAS_STACK 0x2

/* Where a field is in this kernel's event. The size is 0 if the event lacks it. */
struct field {
	u32 offset;
	u32 size;
	bool is_dynamic;
	bool is_relative;
};

struct layout {
	const struct event_kind *kind;
	struct field fields[MAX_FIELDS];
};

struct events {
	struct event_listeners listeners;
	GPtrArray *layouts; /* by the kernel's number for the event */
	u32 families;
	u32 reader_pid;
	u16 stack_type; /* 0 if there are no stacks */
	struct layout stack_layout;
	bool *in_irq_work; /* by CPU */
	GHashTable *irq_names; /* number -> its last name, interned; intern() takes a lock */
};

/* One event as it is read. */
struct reading {
	struct events *events;
	const struct raw_event *raw;
	const struct field *fields;
	struct ftrace_record record;
	bool is_self; /* it shows that the running interrupt was raised for the reader */
};

struct event_kind {
	const char *path; /* below events/ */
	void (*read)(struct reading *reading); /* or NULL */
	u8 type;
	/* In the order in which read() numbers them. One that starts with '?' may be missing. */
	const char *fields[MAX_FIELDS];
	u8 needs;
	u32 family; /* TRACE_HAS_*, which holds if all of its events are there */
	u16 flags;
	u8 id;
};

/* The bytes of a field, and through *size how many. */
static const u8 *bytes_of(const struct reading *reading, u32 index, u32 *size)
{
	const struct field *field = &reading->fields[index];
	u32 offset = field->offset, place;

	*size = field->size;
	if (field->is_dynamic && offset + sizeof(place) <= reading->raw->size) {
		memcpy(&place, reading->raw->data + offset, sizeof(place));
		offset = (place & 0xffff) + (field->is_relative ? offset + sizeof(place) : 0);
		*size = place >> 16;
	}
	if (offset + *size <= reading->raw->size)
		return reading->raw->data + offset;
	*size = 0;
	return reading->raw->data;
}

static u64 number(const struct reading *reading, u32 index)
{
	u64 value = 0;
	u32 size;
	const u8 *bytes = bytes_of(reading, index, &size);

	memcpy(&value, bytes, MIN(size, sizeof(value)));
	return value;
}

static const char *text(const struct reading *reading, u32 index)
{
	u32 size;
	const char *bytes = (const char *)bytes_of(reading, index, &size);

	return memchr(bytes, '\0', size) ? bytes : "";
}

/* comm is all NUL, and stays padded with it. */
static void copy_comm(const struct reading *reading, u32 index, char comm[PWR_COMM_LEN])
{
	u32 size;
	const char *bytes = (const char *)bytes_of(reading, index, &size);

	memcpy(comm, bytes, strnlen(bytes, MIN(size, PWR_COMM_LEN - 1U)));
}

static const struct kernel_function *function(const struct reading *reading, u32 index)
{
	return kernel_names_function(reading->events->listeners.names, number(reading, index),
				     false);
}

static void read_id(struct reading *reading)
{
	reading->record.id = number(reading, 0) & PWR_ID_MASK;
}

static void read_id_and_value(struct reading *reading)
{
	read_id(reading);
	reading->record.value = (s32)number(reading, 1);
}

/* For an event whose id is a CPU that the translator will keep state for. */
static void read_cpu_and_value(struct reading *reading)
{
	read_id_and_value(reading);
	if (reading->record.id >= reading->events->listeners.nr_cpus)
		reading->record.type = FT_OTHER;
}

static void read_idle(struct reading *reading)
{
	if ((s32)number(reading, 0) < 0)
		reading->record.type = FT_IDLE_EXIT;
	else
		read_id(reading);
}

static void read_hotplug_step(struct reading *reading)
{
	const char *step = function(reading, 1)->name;
	struct pwr_cpu_status *status;

	read_cpu_and_value(reading);
	if (reading->record.type == FT_OTHER || !strcmp(step, "takedown_cpu"))
		return;
	reading->record.type = FT_OTHER;
	/* From this step on, the scheduler may run any process there. */
	if (strcmp(step, "sched_cpu_activate") != 0)
		return;
	status = &reading->events->listeners.status[reading->record.id];
	status->online_ns = reading->record.time_ns;
	status->onlines++;
}

static void read_suspend_phase(struct reading *reading)
{
	reading->record.value = (s32)number(reading, 1);
	reading->record.flags = number(reading, 2) ? FT_BEGINS : 0;
	field_set_phase(&reading->record,
			kernel_names_string(reading->events->listeners.names, number(reading, 0)));
}

static void read_device_callback(struct reading *reading)
{
	g_autofree char *device = g_strjoin(" ", text(reading, 0), text(reading, 1), NULL);

	reading->record.name = intern(g_strstrip(device));
	reading->record.value = (s32)number(reading, 2);
}

static void read_name(struct reading *reading)
{
	reading->record.name = intern(text(reading, 0));
}

static void read_thread(struct reading *reading)
{
	read_id(reading);
	copy_comm(reading, 1, reading->record.other_comm);
}

static void read_switch(struct reading *reading)
{
	read_thread(reading);
	copy_comm(reading, 2, reading->record.comm);
	reading->record.value = field_left_state(number(reading, 3));
}

/* A buffer that reaches its watermark wakes the reader from an irq_work. */
static void read_waking(struct reading *reading)
{
	read_thread(reading);
	reading->is_self = reading->record.id == reading->events->reader_pid &&
			   reading->events->in_irq_work[reading->record.cpu];
}

static void read_new_task(struct reading *reading)
{
	const struct ftrace_record *record = &reading->record;

	read_thread(reading);
	tasks_fork(reading->events->listeners.tasks, record->time_ns, record->tid, record->id,
		   record->other_comm, number(reading, 2));
}

static void read_rename(struct reading *reading)
{
	struct ftrace_record *record = &reading->record;

	read_thread(reading);
	/* Some kernels leave out the pid. Only the old name then shows that a thread renames itself. */
	if (!reading->fields[0].size) {
		char comm[PWR_COMM_LEN] = "";
		u32 pid;

		tasks_identify(reading->events->listeners.tasks, record->tid, &pid, comm);
		record->id = record->tid;
		if (strcmp(comm, text(reading, 2)) != 0) {
			record->type = FT_OTHER;
			return;
		}
	}
	tasks_rename(reading->events->listeners.tasks, record->time_ns, record->id,
		     record->other_comm);
}

static void read_exec(struct reading *reading)
{
	tasks_exec(reading->events->listeners.tasks, reading->record.time_ns, number(reading, 0),
		   reading->record.tid);
}

static void read_exit(struct reading *reading)
{
	tasks_exit(reading->events->listeners.tasks, reading->record.time_ns, reading->record.tid);
}

/* The root of the v2 hierarchy is number 0. */
static void read_move(struct reading *reading)
{
	if (!number(reading, 1))
		tasks_move(reading->events->listeners.tasks, reading->record.time_ns,
			   number(reading, 0), text(reading, 2));
}

static void read_module(struct reading *reading)
{
	kernel_names_forget_modules(reading->events->listeners.names,
				    reading->fields[0].size ? text(reading, 0) : NULL);
}

static void read_irq(struct reading *reading)
{
	struct ftrace_record *record = &reading->record;
	GHashTable *names = reading->events->irq_names;

	read_id(reading);
	record->name = g_hash_table_lookup(names, GUINT_TO_POINTER(record->id));
	if (!g_strcmp0(record->name, text(reading, 1)))
		return;
	record->name = intern(text(reading, 1));
	g_hash_table_insert(names, GUINT_TO_POINTER(record->id), (char *)record->name);
}

static void read_irq_exit(struct reading *reading)
{
	reading->record.id = number(reading, 0) != 0;
}

static void read_vector(struct reading *reading)
{
	const struct ftrace_record *record = &reading->record;

	reading->events->in_irq_work[record->cpu] = record->type == FT_VECTOR_ENTER &&
						    record->id == PWR_VECTOR_IRQ_WORK;
}

static void read_ipi(struct reading *reading)
{
	reading->record.id = field_ipi_vector(
		kernel_names_string(reading->events->listeners.names, number(reading, 0)));
	read_vector(reading);
}

static void read_ipi_send(struct reading *reading)
{
	struct ftrace_record *record = &reading->record;
	const u64 target = number(reading, 0);

	record->value = target < 64 ? (s64)(1ULL << target) : 0;
	if (!number(reading, 1)) {
		record->flags |= FT_RESCHEDULES;
		record->function = kernel_names_function(reading->events->listeners.names,
							 number(reading, 2), true);
	} else if (target == record->cpu) {
		record->function = function(reading, 1);
	}
}

static void read_ipi_mask(struct reading *reading)
{
	reading->record.value = (s64)number(reading, 0);
}

static void read_call(struct reading *reading)
{
	read_id(reading);
	reading->record.function = function(reading, 1);
}

static void read_timer(struct reading *reading)
{
	reading->record.timer = number(reading, 0);
}

/* Work has no third field. */
static void read_callback(struct reading *reading)
{
	read_timer(reading);
	reading->record.function = function(reading, 1);
	reading->record.value = (s64)number(reading, 2);
}

static void read_hrtimer_start(struct reading *reading)
{
	read_callback(reading);
	if (reading->fields[3].size)
		reading->record.flags |= FT_CANCELS_ARE_REAL;
}

static void read_wheel_start(struct reading *reading)
{
	read_callback(reading);
	if (number(reading, 3) & KERNEL_TIMER_DEFERRABLE)
		reading->record.flags |= FT_DEFERRABLE;
}

#define VECTOR(name, vector)                                                            \
	{ "irq_vectors/" name "_entry", read_vector, FT_VECTOR_ENTER, .id = (vector) }, \
	{                                                                               \
		"irq_vectors/" name "_exit", read_vector, FT_VECTOR_EXIT                \
	}

#define WORK_FIELDS                \
	{                          \
		"work", "function" \
	}

static const struct event_kind kinds[] = {
	{ "power/cpu_idle", read_idle, FT_IDLE_ENTER, { "state" }, IS_ESSENTIAL },
	{ "power/cpu_frequency",
	  read_cpu_and_value,
	  FT_FREQUENCY,
	  { "cpu_id", "state" },
	  0,
	  TRACE_HAS_FREQUENCY },
	{ "cpuhp/cpuhp_enter", read_hotplug_step, FT_CPU_TAKEDOWN, { "cpu", "fun" } },
	{ "cpuhp/cpuhp_exit", read_cpu_and_value, FT_HOTPLUG_STEP_END, { "cpu", "ret" } },
	{ "power/suspend_resume",
	  read_suspend_phase,
	  FT_OTHER,
	  { "action", "val", "start" },
	  0,
	  TRACE_HAS_SUSPEND },
	{ "power/device_pm_callback_start",
	  read_device_callback,
	  FT_DEVICE_CALLBACK,
	  { "driver", "device" },
	  0,
	  TRACE_HAS_DEVICE_CALLBACK,
	  FT_BEGINS },
	{ "power/device_pm_callback_end",
	  read_device_callback,
	  FT_DEVICE_CALLBACK,
	  { "driver", "device", "error" },
	  0,
	  TRACE_HAS_DEVICE_CALLBACK },
	{ "power/wakeup_source_activate",
	  read_name,
	  FT_WAKEUP_SOURCE,
	  { "name" },
	  .flags = FT_BEGINS },
	{ "power/wakeup_source_deactivate", read_name, FT_WAKEUP_SOURCE, { "name" } },

	{ "sched/sched_switch",
	  read_switch,
	  FT_SWITCH,
	  { "next_pid", "next_comm", "prev_comm", "prev_state" },
	  IS_ESSENTIAL,
	  .flags = FT_EXACT_COMM },
	{ "sched/sched_waking", read_waking, FT_WAKING, { "pid", "comm" }, IS_ESSENTIAL },
	{ "sched/sched_wake_idle_without_ipi", read_id, FT_WAKE_POLLING, { "cpu" } },
	{ "task/task_newtask",
	  read_new_task,
	  FT_FORK,
	  { "pid", "comm", "clone_flags" },
	  IS_ESSENTIAL },
	{ "task/task_rename",
	  read_rename,
	  FT_RENAME,
	  { "?pid", "newcomm", "oldcomm" },
	  IS_ESSENTIAL },
	{ "sched/sched_process_exec", read_exec, FT_OTHER, { "old_pid" }, IS_ESSENTIAL },
	{ "sched/sched_process_exit", read_exit, FT_OTHER, { NULL }, IS_ESSENTIAL },
	{ "cgroup/cgroup_attach_task", read_move, FT_OTHER, { "pid", "dst_root", "dst_path" } },
	{ "module/module_load", read_module, FT_OTHER },
	{ "module/module_free", read_module, FT_OTHER, { "name" } },

	{ "irq/irq_handler_entry", read_irq, FT_IRQ_ENTER, { "irq", "name" }, IS_ESSENTIAL },
	{ "irq/irq_handler_exit", read_irq_exit, FT_IRQ_EXIT, { "ret" }, IS_ESSENTIAL },
	{ "irq/softirq_entry", read_id, FT_SOFTIRQ_ENTER, { "vec" }, IS_ESSENTIAL },
	{ "irq/softirq_exit", NULL, FT_SOFTIRQ_EXIT, { NULL }, IS_ESSENTIAL },
	FOR_X86_VECTORS(VECTOR),
	{ "ipi/ipi_entry", read_ipi, FT_VECTOR_ENTER, { "reason" } },
	{ "ipi/ipi_exit", read_vector, FT_VECTOR_EXIT },
	{ "ipi/ipi_send_cpu",
	  read_ipi_send,
	  FT_IPI_SENT,
	  { "cpu", "callback", "callsite" },
	  0,
	  TRACE_HAS_IPI_SEND,
	  .id = PWR_VECTOR_OTHER_IPI },
	{ "ipi/ipi_send_cpumask",
	  read_ipi_mask,
	  FT_IPI_SENT,
	  { "cpumask" },
	  .id = PWR_VECTOR_OTHER_IPI },
	{ "csd/csd_queue_cpu",
	  read_call,
	  FT_CALL_QUEUED,
	  { "cpu", "func" },
	  0,
	  TRACE_HAS_IPI_SEND },

	{ "timer/tick_stop", read_id_and_value, FT_TICK_STOP, { "dependency", "success" } },
	{ "timer/hrtimer_start",
	  read_hrtimer_start,
	  FT_TIMER_START,
	  { "hrtimer", "function", "expires", "?was_armed" },
	  IS_ESSENTIAL | HAS_STACK },
	{ "timer/hrtimer_cancel", read_timer, FT_TIMER_CANCEL, { "hrtimer" }, IS_ESSENTIAL },
	{ "timer/hrtimer_expire_entry",
	  read_callback,
	  FT_TIMER_EXPIRE,
	  { "hrtimer", "function", "now" },
	  IS_ESSENTIAL },
	{ "timer/hrtimer_expire_exit", NULL, FT_TIMER_DONE, { NULL }, IS_ESSENTIAL },
	{ "timer/timer_init", read_timer, FT_TIMER_INIT, { "timer" }, .flags = FT_WHEEL },
	{ "timer/timer_start",
	  read_wheel_start,
	  FT_TIMER_START,
	  { "timer", "function", "expires", "flags" },
	  IS_ESSENTIAL | HAS_STACK,
	  .flags = FT_WHEEL },
	{ "timer/timer_cancel",
	  read_timer,
	  FT_TIMER_CANCEL,
	  { "timer" },
	  IS_ESSENTIAL,
	  .flags = FT_WHEEL },
	{ "timer/timer_expire_entry",
	  read_callback,
	  FT_TIMER_EXPIRE,
	  { "timer", "function", "now" },
	  IS_ESSENTIAL,
	  .flags = FT_WHEEL },
	{ "timer/timer_expire_exit",
	  NULL,
	  FT_TIMER_DONE,
	  { NULL },
	  IS_ESSENTIAL,
	  .flags = FT_WHEEL },

	{ "workqueue/workqueue_queue_work", read_callback, FT_WORK_QUEUE, WORK_FIELDS, HAS_STACK,
	  TRACE_HAS_WORK_QUEUE },
	{ "workqueue/workqueue_execute_start", read_callback, FT_WORK_START, WORK_FIELDS, 0,
	  TRACE_HAS_WORK_RUN },
	{ "workqueue/workqueue_execute_end", NULL, FT_WORK_END, { NULL }, 0, TRACE_HAS_WORK_RUN },
	{ "sched/sched_kthread_work_queue_work", read_callback, FT_WORK_QUEUE, WORK_FIELDS,
	  HAS_STACK },
	{ "sched/sched_kthread_work_execute_start", read_callback, FT_WORK_START, WORK_FIELDS },
	{ "sched/sched_kthread_work_execute_end", NULL, FT_WORK_END },
};

static const struct event_kind stack_kind = { "ftrace/kernel_stack",
					      .fields = { "size", "caller" } };

static bool find_fields(struct tep_event *event, struct layout *layout)
{
	for (u32 i = 0; i < MAX_FIELDS && layout->kind->fields[i]; i++) {
		const char *name = layout->kind->fields[i];
		const struct tep_format_field *field = tep_find_field(event, name + (*name == '?'));

		if (field)
			layout->fields[i] = (struct field){ field->offset, field->size,
							    field->flags & TEP_FIELD_IS_DYNAMIC,
							    strstr(field->type, "__rel_loc") };
		else if (*name != '?')
			return false;
	}
	return true;
}

/* Returns the kernel's number for the event; 0 if it lacks the event or one of its fields. */
static u16 read_layout(struct instance *instance, struct layout *layout)
{
	g_autofree char *file = g_strdup_printf("events/%s/format", layout->kind->path);
	g_autofree char *format = instance_read(instance, file);
	struct tep_handle *parser = format ? tep_alloc() : NULL;
	struct tep_event *event = NULL;
	u16 type = 0;

	if (!parser)
		return 0;
	tep_set_long_size(parser, sizeof(u64));
	/* This may fail for the print format alone, which does not matter here. */
	tep_parse_format(parser, &event, format, strlen(format), "");
	if (event && find_fields(event, layout))
		type = event->id;
	tep_free(parser);
	return type;
}

/* Unwinding is most of the cost, and the tick's stack says nothing. */
static bool ask_for_stacks(struct events *events, struct instance *instance,
			   const struct event_kind *kind)
{
	g_autofree char *file = g_strdup_printf("events/%s/trigger", kind->path);
	g_autofree char *filter = kind->read == read_hrtimer_start ?
					  kernel_names_tick_filter(events->listeners.names) :
					  NULL;
	g_autofree char *trigger = g_strconcat("stacktrace", filter, NULL);

	return instance_write(instance, file, trigger);
}

static bool enable(struct events *events, struct instance *instance, const struct event_kind *kind)
{
	g_autofree char *file = g_strdup_printf("events/%s/enable", kind->path);
	struct layout layout = { kind };
	const u16 type = read_layout(instance, &layout);

	if (!type || !instance_write(instance, file, "1"))
		return false;
	if (type >= events->layouts->len)
		g_ptr_array_set_size(events->layouts, type + 1);
	events->layouts->pdata[type] = g_memdup2(&layout, sizeof(layout));
	if (kind->needs & HAS_STACK && events->stack_type &&
	    !ask_for_stacks(events, instance, kind))
		events->stack_type = 0;
	return true;
}

struct events *events_enable(struct instance *instance, struct event_listeners listeners,
			     GError **error)
{
	struct events *events = g_new0(struct events, 1);
	u32 missing = 0;

	events->listeners = listeners;
	events->layouts = g_ptr_array_new_with_free_func(g_free);
	events->reader_pid = getpid();
	events->in_irq_work = g_new0(bool, listeners.nr_cpus);
	events->irq_names = g_hash_table_new(NULL, NULL);
	events->stack_layout.kind = &stack_kind;
	events->stack_type = read_layout(instance, &events->stack_layout);
	for (const struct event_kind *kind = kinds; kind < kinds + G_N_ELEMENTS(kinds); kind++) {
		const bool is_enabled = enable(events, instance, kind);

		if (!is_enabled && kind->needs & IS_ESSENTIAL) {
			fail(error,
			     "--no-module needs the trace event %s, which this kernel lacks, refuses or lays out in an unknown way; use the module",
			     kind->path);
			events_free(events);
			return NULL;
		}
		events->families |= kind->family;
		missing |= is_enabled ? 0 : kind->family;
	}
	events->families = (events->families & ~missing) | TRACE_HAS_CORE;
	return events;
}

void events_free(struct events *events)
{
	g_ptr_array_unref(events->layouts);
	g_hash_table_unref(events->irq_names);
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
	const u32 offset = events->stack_layout.fields[1].offset;
	struct raw_event raw;
	const struct reading reading = { events, &raw, events->stack_layout.fields };

	if (!events->stack_type || !streams_next_if(streams, events->stack_type, &raw) ||
	    raw.size < offset)
		return NULL;
	return kernel_names_stack(events->listeners.names, raw.data + offset,
				  MIN(number(&reading, 0), (raw.size - offset) / sizeof(u64)));
}

static enum ftrace_context context_of(const struct raw_event *raw)
{
	const u8 flags = raw->data[COMMON_FLAGS_OFFSET];

	if (flags & KERNEL_IN_HARDIRQ)
		return FT_IN_HARDIRQ;
	return flags & KERNEL_IN_SOFTIRQ ? FT_IN_SOFTIRQ : FT_IN_TASK;
}

static const struct layout *layout_of(const struct events *events, const struct raw_event *raw)
{
	if (raw->size < COMMON_BYTES || raw_event_type(raw) >= events->layouts->len)
		return NULL;
	return events->layouts->pdata[raw_event_type(raw)];
}

void events_translate(struct events *events, const struct raw_event *raw, struct streams *streams,
		      struct translator *translator)
{
	struct reading reading = { events, raw,
				   .record = { .time_ns = raw->time_ns, .cpu = raw->cpu } };
	const struct layout *layout = layout_of(events, raw);
	struct ftrace_record *record = &reading.record;

	if (raw->lost) {
		record->type = FT_LOST;
		record->tid = EVENT_NO_TASK;
		record->value = (s64)raw->lost;
		events->in_irq_work[raw->cpu] = false;
		translator_add(translator, record);
		return;
	}
	if (!layout)
		return;
	memcpy(&record->tid, raw->data + COMMON_PID_OFFSET, sizeof(record->tid));
	record->context = context_of(raw);
	record->type = layout->kind->type;
	record->flags = layout->kind->flags;
	record->id = layout->kind->id;
	reading.fields = layout->fields;
	if (layout->kind->read)
		layout->kind->read(&reading);
	if (layout->kind->needs & HAS_STACK)
		record->stack = take_stack(events, streams);
	if (reading.is_self) {
		struct ftrace_record self = *record;

		self.type = FT_SELF;
		translator_add(translator, &self);
	}
	translator_add(translator, record);
}
