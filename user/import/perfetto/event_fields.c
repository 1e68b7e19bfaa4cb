// SPDX-License-Identifier: GPL-2.0
/* The fields of each event that the analysis has a use for. The table at the end names them. */
#include "import/perfetto/state.h"
#include "translate/field_values.h"

#define UNKNOWN_FUNCTION "(unknown)"
#define MAX_SHORT_TEXT 256

void set_comm(char comm[PWR_COMM_LEN], struct bytes name)
{
	memset(comm, 0, PWR_COMM_LEN);
	if (name.size)
		memcpy(comm, name.data,
		       strnlen((const char *)name.data, MIN(name.size, PWR_COMM_LEN - 1U)));
}

static u64 number(struct ftrace_event *event, u32 field)
{
	return fields_uint(&event->fields, field);
}

static u32 id(struct ftrace_event *event, u32 field)
{
	return fields_bounded(&event->fields, field, PWR_ID_MASK);
}

static u32 cpu(struct ftrace_event *event, u32 field)
{
	const u32 value = fields_bounded(&event->fields, field, MAX_CPUS - 1);

	event->trace->nr_cpus = MAX(event->trace->nr_cpus, value + 1);
	return value;
}

static struct bytes text(struct ftrace_event *event, u32 field)
{
	return fields_bytes(&event->fields, field);
}

/*
 * The recorder hides each of the kernel's pointers behind a small id, and interns the names of those
 * that have one. The ids start again at every round of reading. NULL if there is no name.
 */
static const struct kernel_function *function(struct ftrace_event *event, u32 field)
{
	struct interned *entry = sequence_find(event->sequence, INTERNED_KERNEL_SYMBOLS,
					       number(event, field));
	char name[MAX_SHORT_TEXT];

	if (entry && !entry->meaning && *bytes_to_text(entry->contents, name, sizeof(name)))
		entry->meaning = (void *)functions_find(event->trace->functions, name);
	return entry ? entry->meaning : NULL;
}

/* The timer or work item in field 1. Returns whether it is such an id, and not a real address. */
static bool read_address(struct ftrace_event *event)
{
	const u64 address = number(event, 1);
	const bool is_id = address && address <= G_MAXINT32;

	event->record.timer = is_id ? (u64)event->sequence->generation << 32 | address : address;
	return is_id;
}

static void read_marker(struct ftrace_event *event)
{
	event->text = text(event, 2);
	while (event->text.size && event->text.data[event->text.size - 1] == '\n')
		event->text.size--;
}

static void read_switch(struct ftrace_event *event)
{
	struct ftrace_record *record = &event->record;

	set_comm(record->comm, text(event, 1));
	if (fields_has(&event->fields, 2))
		record->tid = id(event, 2);
	record->value = field_left_state(number(event, 4));
	set_comm(record->other_comm, text(event, 5));
	record->id = id(event, 6);
}

static void read_frequency(struct ftrace_event *event)
{
	event->record.value = (u32)number(event, 1);
	event->record.id = cpu(event, 2);
}

static void read_idle(struct ftrace_event *event)
{
	struct ftrace_record *record = &event->record;
	const u64 state = number(event, 1);

	if ((s32)state < 0)
		record->type = FT_IDLE_EXIT;
	record->id = MIN(state, PWR_ID_MASK);
	if (fields_has(&event->fields, 2) && cpu(event, 2) != record->cpu) {
		record->cpu = cpu(event, 2);
		record->tid = EVENT_NO_TASK;
	}
}

static void read_waking(struct ftrace_event *event)
{
	set_comm(event->record.other_comm, text(event, 1));
	event->record.id = id(event, 2);
}

/* Only sched_wakeup has the CPU that will run the thread: sched_waking has its previous one. */
static void read_wakeup(struct ftrace_event *event)
{
	read_waking(event);
	if (fields_has(&event->fields, 5) && (!fields_has(&event->fields, 4) || number(event, 4))) {
		event->record.flags |= FT_HAS_TARGET;
		event->record.value = cpu(event, 5);
	}
}

static void read_fork(struct ftrace_event *event)
{
	set_comm(event->record.other_comm, text(event, 3));
	event->record.id = id(event, 4);
}

static void read_new_task(struct ftrace_event *event)
{
	event->record.id = id(event, 1);
	set_comm(event->record.other_comm, text(event, 2));
	event->record.value = !!(number(event, 3) & KERNEL_CLONE_THREAD);
	if (fields_has(&event->fields, 3))
		event->record.flags |= FT_HAS_CLONE_FLAGS;
}

/* Some kernels leave out the pid of a thread that renames itself. */
static void read_rename(struct ftrace_event *event)
{
	event->record.id = id(event, 1) ?: event->record.tid;
	set_comm(event->record.other_comm, text(event, 3));
}

static void read_id(struct ftrace_event *event)
{
	event->record.id = id(event, 1);
}

static void read_irq(struct ftrace_event *event)
{
	event->record.id = id(event, 1);
	event->record.name = bytes_intern(text(event, 2));
}

static void read_irq_exit(struct ftrace_event *event)
{
	event->record.id = !fields_has(&event->fields, 2) || number(event, 2);
}

static void read_ipi(struct ftrace_event *event)
{
	char reason[MAX_SHORT_TEXT];

	event->record.id = field_ipi_vector(bytes_to_text(text(event, 1), reason, sizeof(reason)));
}

static void read_ipi_send(struct ftrace_event *event)
{
	struct ftrace_record *record = &event->record;
	const u32 target = cpu(event, 1);
	const struct kernel_function *sender = function(event, 2), *callback = function(event, 3);

	record->value = target < 64 ? (s64)(1ULL << target) : 0;
	/* A null callback gets an id like any other, but no name. */
	if (sender && !callback) {
		record->flags |= FT_RESCHEDULES;
		record->function = sender;
	} else if (target == record->cpu) {
		record->function = callback;
	}
}

static void read_call(struct ftrace_event *event)
{
	event->record.id = cpu(event, 1);
	event->record.function = function(event, 2);
}

static void read_tick_stop(struct ftrace_event *event)
{
	event->record.value = !!number(event, 1);
	event->record.id = id(event, 2);
}

static void read_timer(struct ftrace_event *event)
{
	if (read_address(event))
		event->record.flags |= FT_TIMER_IS_ALIAS;
}

/* Without its callback, the tick or a thread's sleep would pass for some driver's timer. */
static void read_callback(struct ftrace_event *event, u32 field)
{
	read_timer(event);
	event->record.function = function(event, field);
	if (event->record.function) {
		event->trace->has_named_timers = true;
		return;
	}
	event->trace->omitted[OMITTED_UNNAMED_TIMER]++;
	event->record.type = FT_OTHER;
}

static void read_hrtimer_start(struct ftrace_event *event)
{
	const u64 expires = number(event, 3);

	event->record.value = (s64)expires;
	if (fields_has(&event->fields, 4))
		event->record.id = MIN(expires - number(event, 4), G_MAXUINT32);
	if (fields_has(&event->fields, 6))
		event->record.flags |= FT_CANCELS_ARE_REAL;
	read_callback(event, 2);
}

static void read_timer_start(struct ftrace_event *event)
{
	event->record.value = (s64)number(event, 3);
	if (number(event, 5) || number(event, 6) & KERNEL_TIMER_DEFERRABLE)
		event->record.flags |= FT_DEFERRABLE;
	read_callback(event, 2);
}

static void read_expiry(struct ftrace_event *event)
{
	event->record.value = (s64)number(event, 2);
	read_callback(event, 3);
}

static void read_work(struct ftrace_event *event)
{
	read_address(event);
	event->record.function = function(event, 2) ?:
					 functions_find(event->trace->functions, UNKNOWN_FUNCTION);
}

static void read_hotplug(struct ftrace_event *event)
{
	event->record.id = cpu(event, 1);
	if (number(event, 2) || number(event, 3))
		event->record.type = FT_OTHER;
}

static void read_hotplug_step(struct ftrace_event *event)
{
	const struct kernel_function *step = function(event, 2);

	event->record.id = cpu(event, 1);
	if (!step || strcmp(step->name, "takedown_cpu") != 0)
		event->record.type = FT_OTHER;
}

static void read_hotplug_end(struct ftrace_event *event)
{
	event->record.id = cpu(event, 1);
	event->record.value = (s32)number(event, 3);
}

static void read_suspend_phase(struct ftrace_event *event)
{
	char action[MAX_SHORT_TEXT];

	event->record.value = (s32)number(event, 2);
	if (number(event, 3))
		event->record.flags |= FT_BEGINS;
	field_set_phase(&event->record, bytes_to_text(text(event, 1), action, sizeof(action)));
}

static void read_device(struct ftrace_event *event)
{
	char device[MAX_SHORT_TEXT], driver[MAX_SHORT_TEXT];
	g_autofree char *name =
		g_strjoin(" ", bytes_to_text(text(event, 2), driver, sizeof(driver)),
			  bytes_to_text(text(event, 1), device, sizeof(device)), NULL);

	event->record.name = intern(g_strstrip(name));
	event->fields.bad |= !*name;
	if (!(event->record.flags & FT_BEGINS))
		event->record.value = (s32)number(event, 3);
}

static void read_wakeup_source(struct ftrace_event *event)
{
	event->record.name = bytes_intern(text(event, 1));
}

#define VECTOR(name, vector)                                        \
	{ name "_entry", 0, FT_VECTOR_ENTER, FT_ONLY_X86, vector }, \
	{                                                           \
		name "_exit", 0, FT_VECTOR_EXIT                     \
	}

/*
 * ipi_raise and ipi_send_cpumask are missing on purpose. In place of their mask of CPUs, the recorder
 * writes the word that says where in the event the mask was.
 */
/* clang-format off */
const struct event_kind event_kinds[] = {
	{ "print", 3, FT_MARKER, .read = read_marker, { "ip", "buf" } },
	{ "sched_switch", 4, FT_SWITCH, FT_EXACT_COMM, .read = read_switch,
	  { "prev_comm", "prev_pid", "prev_prio", "prev_state", "next_comm", "next_pid" } },
	{ "cpu_frequency", 11, FT_FREQUENCY, .read = read_frequency, { "state", "cpu_id" } },
	{ "cpu_idle", 13, FT_IDLE_ENTER, .read = read_idle, { "state", "cpu_id" } },
	{ "sched_wakeup", 17, FT_WAKEUP, .read = read_wakeup,
	  { "comm", "pid", "prio", "success", "target_cpu" } },
	{ "sched_wakeup_new", 114, FT_WAKEUP_NEW, .read = read_wakeup,
	  { "comm", "pid", "prio", "success", "target_cpu" } },
	{ "sched_waking", 20, FT_WAKING, .read = read_waking, { "comm", "pid" } },
	{ "sched_wake_idle_without_ipi", 0, FT_WAKE_POLLING, .read = read_id, { "cpu" } },
	{ "sched_process_fork", 239, FT_FORK, .read = read_fork,
	  { "parent_comm", "parent_pid", "child_comm", "child_pid" } },
	{ "task_newtask", 235, FT_FORK, .read = read_new_task, { "pid", "comm", "clone_flags" } },
	{ "task_rename", 236, FT_RENAME, .read = read_rename, { "pid", "oldcomm", "newcomm" } },

	{ "irq_handler_entry", 36, FT_IRQ_ENTER, .read = read_irq, { "irq", "name" } },
	{ "irq_handler_exit", 37, FT_IRQ_EXIT, .read = read_irq_exit, { "irq", "ret" } },
	{ "softirq_entry", 24, FT_SOFTIRQ_ENTER, .read = read_id, { "vec" } },
	{ "softirq_exit", 25, FT_SOFTIRQ_EXIT },
	{ "ipi_entry", 21, FT_VECTOR_ENTER, .read = read_ipi, { "reason" } },
	{ "ipi_exit", 22, FT_VECTOR_EXIT },
	{ "ipi_send_cpu", 0, FT_IPI_SENT, 0, PWR_VECTOR_OTHER_IPI, read_ipi_send,
	  { "cpu", "callsite", "callback" } },
	{ "csd_queue_cpu", 0, FT_CALL_QUEUED, .read = read_call, { "cpu", "func" } },
	FOR_X86_VECTORS(VECTOR),
	{ "local_timer_entry", 559, FT_VECTOR_ENTER, FT_ONLY_X86, PWR_VECTOR_LOCAL_TIMER },
	{ "local_timer_exit", 560, FT_VECTOR_EXIT },

	{ "tick_stop", 0, FT_TICK_STOP, .read = read_tick_stop, { "success", "dependency" } },
	{ "hrtimer_start", 551, FT_TIMER_START, .read = read_hrtimer_start,
	  { "hrtimer", "function", "expires", "softexpires", "mode", "was_armed" } },
	{ "hrtimer_cancel", 552, FT_TIMER_CANCEL, .read = read_timer, { "hrtimer" } },
	{ "hrtimer_expire_entry", 553, FT_TIMER_EXPIRE, .read = read_expiry,
	  { "hrtimer", "now", "function" } },
	{ "hrtimer_expire_exit", 554, FT_TIMER_DONE },
	{ "timer_start", 555, FT_TIMER_START, FT_WHEEL, .read = read_timer_start,
	  { "timer", "function", "expires", "now", "deferrable", "flags" } },
	{ "timer_cancel", 556, FT_TIMER_CANCEL, FT_WHEEL, .read = read_timer, { "timer" } },
	{ "timer_expire_entry", 557, FT_TIMER_EXPIRE, FT_WHEEL, .read = read_expiry,
	  { "timer", "now", "function" } },
	{ "timer_expire_exit", 558, FT_TIMER_DONE, FT_WHEEL },

	{ "workqueue_queue_work", 59, FT_WORK_QUEUE, .read = read_work, { "work", "function" } },
	{ "workqueue_execute_start", 58, FT_WORK_START, .read = read_work, { "work", "function" } },
	{ "workqueue_execute_end", 57, FT_WORK_END },
	{ "sched_kthread_work_queue_work", 0, FT_WORK_QUEUE, .read = read_work,
	  { "work", "function" } },
	{ "sched_kthread_work_execute_start", 0, FT_WORK_START, .read = read_work,
	  { "work", "function" } },
	{ "sched_kthread_work_execute_end", 0, FT_WORK_END },

	{ "sched_cpu_hotplug", 19, FT_CPU_OFFLINE, .read = read_hotplug,
	  { "affected_cpu", "error", "status" } },
	{ "cpuhp_enter", 345, FT_CPU_TAKEDOWN, .read = read_hotplug_step, { "cpu", "fun" } },
	{ "cpuhp_exit", 343, FT_HOTPLUG_STEP_END, .read = read_hotplug_end,
	  { "cpu", "idx", "ret" } },
	{ "suspend_resume", 113, FT_OTHER, .read = read_suspend_phase,
	  { "action", "val", "start" } },
	{ "device_pm_callback_start", 504, FT_DEVICE_CALLBACK, FT_BEGINS, .read = read_device,
	  { "device", "driver" } },
	{ "device_pm_callback_end", 505, FT_DEVICE_CALLBACK, .read = read_device,
	  { "device", "driver", "error" } },
	{ "wakeup_source_activate", 404, FT_WAKEUP_SOURCE, FT_BEGINS, .read = read_wakeup_source,
	  { "name" } },
	{ "wakeup_source_deactivate", 405, FT_WAKEUP_SOURCE, .read = read_wakeup_source,
	  { "name" } },
};
/* clang-format on */

const size_t nr_event_kinds = G_N_ELEMENTS(event_kinds);
