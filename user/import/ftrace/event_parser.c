// SPDX-License-Identifier: GPL-2.0
/* Finds an event's name in its line, and hands the fields to the parser for that name. */
#include "import/ftrace/fields.h"
#include "translate/field_values.h"

#define MAX_NAME_BYTES 64

struct spelling {
	const char *name;
	bool (*read)(struct event_parser *parser, char *fields, struct ftrace_record *record);
	u8 type;
	u8 flags;
	u8 id;
};

#define VECTOR(name, vector)                                           \
	{ name "_entry", NULL, FT_VECTOR_ENTER, FT_ONLY_X86, vector }, \
	{                                                              \
		name "_exit", NULL, FT_VECTOR_EXIT                     \
	}

static const struct spelling spellings[] = {
	{ "cpu_idle", parse_idle, FT_IDLE_ENTER },
	{ "cpu_frequency", parse_frequency, FT_FREQUENCY },
	{ "cpu_frequency_devlib", parse_frequency, FT_FREQUENCY },
	{ "sched_cpu_hotplug", parse_hotplug, FT_OTHER },
	{ "cpu_hotplug", parse_hotplug, FT_OTHER },
	{ "cpuhp_enter", parse_hotplug_step, FT_CPU_TAKEDOWN },
	{ "cpuhp_exit", parse_hotplug_step, FT_HOTPLUG_STEP_END },
	{ "suspend_resume", parse_suspend_phase, FT_OTHER },
	{ "device_pm_callback_start", parse_device_callback, FT_DEVICE_CALLBACK, FT_BEGINS },
	{ "device_pm_callback_end", parse_device_callback, FT_DEVICE_CALLBACK },
	{ "wakeup_source_activate", parse_wakeup_source, FT_WAKEUP_SOURCE, FT_BEGINS },
	{ "wakeup_source_deactivate", parse_wakeup_source, FT_WAKEUP_SOURCE },
	{ "sched_switch", parse_switch, FT_SWITCH },
	{ "sched_waking", parse_wake, FT_WAKING },
	{ "sched_wakeup", parse_wakeup, FT_WAKEUP },
	{ "sched_wakeup_new", parse_wakeup, FT_WAKEUP_NEW },
	{ "sched_process_fork", parse_fork, FT_FORK },
	{ "task_newtask", parse_new_task, FT_FORK },
	{ "task_rename", parse_rename, FT_RENAME },
	{ "sched_wake_idle_without_ipi", parse_polling_wake, FT_WAKE_POLLING },
	{ "irq_handler_entry", parse_irq, FT_IRQ_ENTER },
	{ "irq_handler_exit", parse_irq_exit, FT_IRQ_EXIT },
	{ "ipi_entry", parse_ipi, FT_VECTOR_ENTER, 0, PWR_VECTOR_OTHER_IPI },
	{ "ipi_exit", NULL, FT_VECTOR_EXIT },
	/* MediaTek's, before the kernel had its own. */
	{ "ipi_handler_entry", parse_ipi, FT_VECTOR_ENTER, 0, PWR_VECTOR_OTHER_IPI },
	{ "ipi_handler_exit", NULL, FT_VECTOR_EXIT },
	{ "ipi_raise", parse_ipi_raise, FT_IPI_SENT, 0, PWR_VECTOR_OTHER_IPI },
	{ "ipi_send_cpu", parse_ipi_send, FT_IPI_SENT, 0, PWR_VECTOR_OTHER_IPI },
	{ "ipi_send_cpumask", parse_ipi_raise, FT_IPI_SENT, 0, PWR_VECTOR_OTHER_IPI },
	{ "csd_queue_cpu", parse_call, FT_CALL_QUEUED },
	FOR_X86_VECTORS(VECTOR),
	{ "softirq_entry", parse_softirq, FT_SOFTIRQ_ENTER },
	{ "softirq_exit", NULL, FT_SOFTIRQ_EXIT },
	{ "tick_stop", parse_tick_stop, FT_TICK_STOP },
	{ "tracing_mark_write", parse_marker, FT_MARKER },
	{ "0", parse_marker, FT_MARKER },
	{ "print", parse_print, FT_MARKER },
	{ "hrtimer_init", parse_timer, FT_TIMER_INIT },
	{ "hrtimer_setup", parse_timer, FT_TIMER_INIT },
	{ "hrtimer_start", parse_timer_start, FT_TIMER_START },
	{ "hrtimer_cancel", parse_timer, FT_TIMER_CANCEL },
	{ "hrtimer_expire_entry", parse_expiry, FT_TIMER_EXPIRE },
	{ "hrtimer_expire_exit", parse_timer, FT_TIMER_DONE },
	{ "timer_init", parse_timer, FT_TIMER_INIT, FT_WHEEL },
	{ "timer_start", parse_timer_start, FT_TIMER_START, FT_WHEEL },
	{ "timer_cancel", parse_timer, FT_TIMER_CANCEL, FT_WHEEL },
	{ "timer_expire_entry", parse_expiry, FT_TIMER_EXPIRE, FT_WHEEL },
	{ "timer_expire_exit", parse_timer, FT_TIMER_DONE, FT_WHEEL },
	{ "workqueue_queue_work", parse_work, FT_WORK_QUEUE },
	{ "sched_kthread_work_queue_work", parse_work, FT_WORK_QUEUE },
	{ "workqueue_execute_start", parse_work, FT_WORK_START },
	{ "workqueue_execute_end", NULL, FT_WORK_END },
	{ "sched_kthread_work_execute_start", parse_work, FT_WORK_START },
	{ "sched_kthread_work_execute_end", NULL, FT_WORK_END },
};

struct event_parser *event_parser_new(struct functions *functions)
{
	struct event_parser *parser = g_new(struct event_parser, 1);

	parser->functions = functions;
	parser->irq_names = g_hash_table_new(g_str_hash, g_str_equal);
	parser->spellings = g_hash_table_new(g_str_hash, g_str_equal);
	for (size_t i = 0; i < G_N_ELEMENTS(spellings); i++)
		g_hash_table_insert(parser->spellings, (char *)spellings[i].name,
				    (void *)&spellings[i]);
	return parser;
}

void event_parser_free(struct event_parser *parser)
{
	g_hash_table_unref(parser->irq_names);
	g_hash_table_unref(parser->spellings);
	g_free(parser);
}

bool event_parser_knows(const struct event_parser *parser, const char *name)
{
	return g_hash_table_contains(parser->spellings, name);
}

static bool is_event_name(const char *text, const char *end)
{
	for (const char *at = text; at < end; at++)
		if (!g_ascii_isalnum(*at) && *at != '_' && *at != '-')
			return false;
	return end > text && end - text <= MAX_NAME_BYTES;
}

enum event_reading event_parser_read(struct event_parser *parser, char *text,
				     struct ftrace_record *record, const char **name)
{
	char *colon = strchr(text, ':');
	const struct spelling *spelling;

	/* perf script puts the event's system first. */
	if (colon && g_ascii_isalpha(colon[1]) && colon[1 + strcspn(colon + 1, ": ")] == ':') {
		text = colon + 1;
		colon = strchr(text, ':');
	}
	if (!colon)
		return EVENT_LACKS_NAME;
	*colon = '\0';
	*name = text;
	spelling = g_hash_table_lookup(parser->spellings, text);
	if (!spelling && parse_other_marker(parser, colon + 1, record))
		return EVENT_READ;
	if (!spelling)
		return is_event_name(text, colon) ? EVENT_UNUSED : EVENT_LACKS_NAME;
	colon += 1 + strspn(colon + 1, " \t");
	if (*colon == '[' && g_str_has_prefix(colon, "[FAILED TO PARSE] "))
		colon += strlen("[FAILED TO PARSE] ");
	record->type = spelling->type;
	record->flags = spelling->flags;
	record->id = spelling->id;
	return !spelling->read || spelling->read(parser, colon, record) ? EVENT_READ :
									  EVENT_LACKS_FIELD;
}
