// SPDX-License-Identifier: GPL-2.0
#include "tracepoints/kinds.h"

#include "translate/field_values.h"

#define ESSENTIAL TRACEPOINT_IS_ESSENTIAL
#define FOR_IMPORTS TRACEPOINT_IS_FOR_IMPORTS
#define HAS_STACK TRACEPOINT_HAS_STACK

static const struct kernel_function *function(struct tracepoint *event, u32 index)
{
	return kernel_names_function(event->decoder->names, tracepoint_number(event, index), false);
}

static void read_id(struct tracepoint *event)
{
	const u64 id = tracepoint_number(event, 0);

	event->record->id = id & PWR_ID_MASK;
	event->is_bad |= id > PWR_ID_MASK;
}

static void read_id_and_value(struct tracepoint *event)
{
	read_id(event);
	event->record->value = (s32)tracepoint_number(event, 1);
}

/* For an event whose id is a CPU that the translator will keep state for. */
static void read_cpu_and_value(struct tracepoint *event)
{
	read_id_and_value(event);
	if (event->record->id >= event->decoder->nr_cpus) {
		event->record->type = FT_OTHER;
		event->is_bad = true;
	}
}

/* Some vendors' drivers trace it for another CPU. */
static void read_idle(struct tracepoint *event)
{
	const u64 state = tracepoint_number(event, 0), cpu = tracepoint_number(event, 1);
	struct ftrace_record *record = event->record;

	if ((s32)state < 0)
		record->type = FT_IDLE_EXIT;
	else
		record->id = MIN(state, PWR_ID_MASK);
	if (cpu >= event->decoder->nr_cpus) {
		event->is_bad = true;
	} else if (cpu != record->cpu) {
		record->tid = EVENT_NO_TASK;
		record->cpu = cpu;
	}
}

static void read_hotplug_step(struct tracepoint *event)
{
	read_cpu_and_value(event);
	if (strcmp(function(event, 1)->name, "takedown_cpu") != 0)
		event->record->type = FT_OTHER;
}

static void read_suspend_phase(struct tracepoint *event)
{
	event->record->value = (s32)tracepoint_number(event, 1);
	event->record->flags = tracepoint_number(event, 2) ? FT_BEGINS : 0;
	field_set_phase(event->record, tracepoint_string(event, 0));
}

static void read_device_callback(struct tracepoint *event)
{
	g_autofree char *device = g_strjoin(" ", tracepoint_text(event, 0),
					    tracepoint_text(event, 1), NULL);

	event->record->name = intern(g_strstrip(device));
	event->record->value = (s32)tracepoint_number(event, 2);
	event->is_bad |= !*event->record->name;
}

static void read_name(struct tracepoint *event)
{
	event->record->name = intern(tracepoint_text(event, 0));
}

static void read_thread(struct tracepoint *event)
{
	read_id(event);
	tracepoint_comm(event, 1, event->record->other_comm);
}

static void read_switch(struct tracepoint *event)
{
	read_thread(event);
	tracepoint_comm(event, 2, event->record->comm);
	event->record->value = field_left_state(tracepoint_number(event, 3));
}

/* Only sched_wakeup has the CPU that will run the thread: sched_waking has its previous one. */
static void read_wakeup(struct tracepoint *event)
{
	read_thread(event);
	if (tracepoint_has(event, 2) &&
	    (!tracepoint_has(event, 3) || tracepoint_number(event, 3))) {
		event->record->flags |= FT_HAS_TARGET;
		event->record->value = (u32)tracepoint_number(event, 2);
	}
}

static void read_new_task(struct tracepoint *event)
{
	read_thread(event);
	event->record->value = !!(tracepoint_number(event, 2) & KERNEL_CLONE_THREAD);
}

/* Some kernels leave out the pid of a thread that renames itself. */
static void read_rename(struct tracepoint *event)
{
	read_thread(event);
	if (!tracepoint_has(event, 0))
		event->record->id = event->record->tid;
	event->is_bad |= event->record->id == EVENT_NO_TASK;
}

static void read_irq(struct tracepoint *event)
{
	const char *name = tracepoint_text(event, 1);
	GHashTable *names = event->decoder->irq_names;
	struct ftrace_record *record = event->record;

	read_id(event);
	record->name = g_hash_table_lookup(names, GUINT_TO_POINTER(record->id));
	if (!g_strcmp0(record->name, name))
		return;
	record->name = intern(name);
	g_hash_table_insert(names, GUINT_TO_POINTER(record->id), (char *)record->name);
}

static void read_irq_exit(struct tracepoint *event)
{
	event->record->id = tracepoint_number(event, 0) != 0;
}

static void read_ipi(struct tracepoint *event)
{
	event->record->id = field_ipi_vector(tracepoint_string(event, 0));
}

static void read_ipi_raise(struct tracepoint *event)
{
	read_ipi(event);
	event->record->value = (s64)tracepoint_mask(event, 1);
}

static void read_ipi_send(struct tracepoint *event)
{
	const u64 target = tracepoint_number(event, 0);
	struct ftrace_record *record = event->record;

	record->value = target < 64 ? (s64)(1ULL << target) : 0;
	if (!tracepoint_number(event, 1)) {
		record->flags |= FT_RESCHEDULES;
		record->function = kernel_names_function(event->decoder->names,
							 tracepoint_number(event, 2), true);
	} else if (target == record->cpu) {
		record->function = function(event, 1);
	}
}

static void read_ipi_mask(struct tracepoint *event)
{
	event->record->value = (s64)tracepoint_mask(event, 0);
}

static void read_call(struct tracepoint *event)
{
	read_id(event);
	event->record->function = function(event, 1);
}

static void read_timer(struct tracepoint *event)
{
	event->record->timer = tracepoint_number(event, 0);
}

/* Work has no third field. */
static void read_callback(struct tracepoint *event)
{
	read_timer(event);
	event->record->function = function(event, 1);
	event->record->value = (s64)tracepoint_number(event, 2);
}

static void read_hrtimer_start(struct tracepoint *event)
{
	read_callback(event);
	if (tracepoint_has(event, 3))
		event->record->flags |= FT_CANCELS_ARE_REAL;
}

static void read_wheel_start(struct tracepoint *event)
{
	read_callback(event);
	if (tracepoint_number(event, 3) & KERNEL_TIMER_DEFERRABLE)
		event->record->flags |= FT_DEFERRABLE;
}

#define VECTOR(name, vector)                                                         \
	{ "irq_vectors/" name "_entry", NULL, FT_VECTOR_ENTER, .flags = FT_ONLY_X86, \
	  .id = (vector) },                                                          \
	{                                                                            \
		"irq_vectors/" name "_exit", NULL, FT_VECTOR_EXIT                    \
	}

#define FIELDS(...)         \
	{                   \
		__VA_ARGS__ \
	}
#define WORK_FIELDS FIELDS("work", "function")
#define WAKEUP_FIELDS FIELDS("pid", "$comm", "?target_cpu", "?success")

const struct tracepoint_kind tracepoint_kinds[] = {
	{ "power/cpu_idle", read_idle, FT_IDLE_ENTER, FIELDS("state", "cpu_id"), ESSENTIAL },
	{ "power/cpu_frequency", read_cpu_and_value, FT_FREQUENCY, FIELDS("cpu_id", "state"), 0,
	  TRACE_HAS_FREQUENCY },
	{ "cpuhp/cpuhp_enter", read_hotplug_step, FT_CPU_TAKEDOWN, FIELDS("cpu", "fun") },
	{ "cpuhp/cpuhp_exit", read_cpu_and_value, FT_HOTPLUG_STEP_END, FIELDS("cpu", "ret") },
	{ "power/suspend_resume", read_suspend_phase, FT_OTHER, FIELDS("*action", "val", "start"),
	  0, TRACE_HAS_SUSPEND },
	{ "power/device_pm_callback_start", read_device_callback, FT_DEVICE_CALLBACK,
	  FIELDS("$driver", "$device"), 0, TRACE_HAS_DEVICE_CALLBACK, FT_BEGINS },
	{ "power/device_pm_callback_end", read_device_callback, FT_DEVICE_CALLBACK,
	  FIELDS("$driver", "$device", "error"), 0, TRACE_HAS_DEVICE_CALLBACK },
	{ "power/wakeup_source_activate", read_name, FT_WAKEUP_SOURCE, FIELDS("$name"),
	  .flags = FT_BEGINS },
	{ "power/wakeup_source_deactivate", read_name, FT_WAKEUP_SOURCE, FIELDS("$name") },

	{ "sched/sched_switch", read_switch, FT_SWITCH,
	  FIELDS("next_pid", "$next_comm", "$prev_comm", "prev_state"), ESSENTIAL,
	  .flags = FT_EXACT_COMM },
	{ "sched/sched_waking", read_thread, FT_WAKING, FIELDS("pid", "$comm"), ESSENTIAL },
	{ "sched/sched_wakeup", read_wakeup, FT_WAKEUP, WAKEUP_FIELDS, FOR_IMPORTS },
	{ "sched/sched_wakeup_new", read_wakeup, FT_WAKEUP_NEW, WAKEUP_FIELDS, FOR_IMPORTS },
	{ "sched/sched_wake_idle_without_ipi", read_id, FT_WAKE_POLLING, FIELDS("cpu") },
	{ "sched/sched_process_fork", read_thread, FT_FORK, FIELDS("child_pid", "$child_comm"),
	  FOR_IMPORTS },
	{ "task/task_newtask", read_new_task, FT_FORK, FIELDS("pid", "$comm", "clone_flags"),
	  ESSENTIAL, .flags = FT_HAS_CLONE_FLAGS },
	{ "task/task_rename", read_rename, FT_RENAME, FIELDS("?pid", "$newcomm"), ESSENTIAL },

	{ "irq/irq_handler_entry", read_irq, FT_IRQ_ENTER, FIELDS("irq", "$name"), ESSENTIAL },
	{ "irq/irq_handler_exit", read_irq_exit, FT_IRQ_EXIT, FIELDS("ret"), ESSENTIAL },
	{ "irq/softirq_entry", read_id, FT_SOFTIRQ_ENTER, FIELDS("vec"), ESSENTIAL },
	{ "irq/softirq_exit", NULL, FT_SOFTIRQ_EXIT, .traits = ESSENTIAL },
	FOR_X86_VECTORS(VECTOR),
	{ "ipi/ipi_entry", read_ipi, FT_VECTOR_ENTER, FIELDS("*reason") },
	{ "ipi/ipi_exit", NULL, FT_VECTOR_EXIT },
	{ "ipi/ipi_raise", read_ipi_raise, FT_IPI_SENT, FIELDS("*reason", "*target_cpus"),
	  FOR_IMPORTS },
	{ "ipi/ipi_send_cpu", read_ipi_send, FT_IPI_SENT, FIELDS("cpu", "callback", "callsite"), 0,
	  TRACE_HAS_IPI_SEND, .id = PWR_VECTOR_OTHER_IPI },
	{ "ipi/ipi_send_cpumask", read_ipi_mask, FT_IPI_SENT, FIELDS("*cpumask"),
	  .id = PWR_VECTOR_OTHER_IPI },
	{ "csd/csd_queue_cpu", read_call, FT_CALL_QUEUED, FIELDS("cpu", "func"), 0,
	  TRACE_HAS_IPI_SEND },

	{ "timer/tick_stop", read_id_and_value, FT_TICK_STOP, FIELDS("?dependency", "success") },
	{ "timer/hrtimer_init", read_timer, FT_TIMER_INIT, FIELDS("hrtimer"), FOR_IMPORTS },
	{ "timer/hrtimer_setup", read_timer, FT_TIMER_INIT, FIELDS("hrtimer"), FOR_IMPORTS },
	{ "timer/hrtimer_start", read_hrtimer_start, FT_TIMER_START,
	  FIELDS("hrtimer", "function", "expires", "?was_armed"), ESSENTIAL | HAS_STACK },
	{ "timer/hrtimer_cancel", read_timer, FT_TIMER_CANCEL, FIELDS("hrtimer"), ESSENTIAL },
	{ "timer/hrtimer_expire_entry", read_callback, FT_TIMER_EXPIRE,
	  FIELDS("hrtimer", "function", "now"), ESSENTIAL },
	{ "timer/hrtimer_expire_exit", NULL, FT_TIMER_DONE, .traits = ESSENTIAL },
	{ "timer/timer_init", read_timer, FT_TIMER_INIT, FIELDS("timer"), .flags = FT_WHEEL },
	{ "timer/timer_start", read_wheel_start, FT_TIMER_START,
	  FIELDS("timer", "function", "expires", "?flags"), ESSENTIAL | HAS_STACK,
	  .flags = FT_WHEEL },
	{ "timer/timer_cancel", read_timer, FT_TIMER_CANCEL, FIELDS("timer"), ESSENTIAL,
	  .flags = FT_WHEEL },
	{ "timer/timer_expire_entry", read_callback, FT_TIMER_EXPIRE,
	  FIELDS("timer", "function", "now"), ESSENTIAL, .flags = FT_WHEEL },
	{ "timer/timer_expire_exit", NULL, FT_TIMER_DONE, .traits = ESSENTIAL, .flags = FT_WHEEL },

	{ "workqueue/workqueue_queue_work", read_callback, FT_WORK_QUEUE, WORK_FIELDS, HAS_STACK,
	  TRACE_HAS_WORK_QUEUE },
	{ "workqueue/workqueue_execute_start", read_callback, FT_WORK_START, WORK_FIELDS, 0,
	  TRACE_HAS_WORK_RUN },
	{ "workqueue/workqueue_execute_end", NULL, FT_WORK_END, .family = TRACE_HAS_WORK_RUN },
	{ "sched/sched_kthread_work_queue_work", read_callback, FT_WORK_QUEUE, WORK_FIELDS,
	  HAS_STACK },
	{ "sched/sched_kthread_work_execute_start", read_callback, FT_WORK_START, WORK_FIELDS },
	{ "sched/sched_kthread_work_execute_end", NULL, FT_WORK_END },
	{ NULL },
};

const struct tracepoint_kind *tracepoint_kind_named(const char *name)
{
	for (const struct tracepoint_kind *kind = tracepoint_kinds; kind->path; kind++)
		if (tracepoint_kind_is(kind, name))
			return kind;
	return NULL;
}
