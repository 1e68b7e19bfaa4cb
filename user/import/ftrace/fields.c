// SPDX-License-Identifier: GPL-2.0
/* The fields of each event that the analysis has a use for. */
#include "import/ftrace/parse.h"
#include "import/ftrace/suspend_fields.h"
#include "translate/field_values.h"

#define MAX_THREAD_BYTES 64 /* "COMM:TID [PRIO] STATE" */
#define MAX_NAME_BYTES 64

struct event_parser {
	struct functions *functions;
	GHashTable *spellings;
	GHashTable *irq_names; /* interned; intern() takes a lock */
};

struct spelling {
	const char *name;
	bool (*read)(struct event_parser *parser, char *fields, struct ftrace_record *record);
	u8 type;
	u8 flags;
	u8 id;
};

/* What follows the first key in text, or NULL. text may be NULL, here and below. */
static inline char *after(char *text, const char *key)
{
	const size_t size = strlen(key);

	if (text && strncmp(text, key, size) != 0)
		text = strstr(text, key);
	return text ? text + size : NULL;
}

/* A thread's name may contain the next field's key, so the last key within its length ends it. */
static char *name_end(char *name, const char *key)
{
	char *end = name ? strstr(name, key) : NULL;

	while (end && end - name + strlen(key) < PWR_COMM_LEN) {
		char *later = strstr(end + 1, key);

		if (!later || later - name >= PWR_COMM_LEN)
			break;
		end = later;
	}
	return end;
}

/* Returns what follows the number, or NULL. "0x" makes it hexadecimal; it may be negative. */
static inline char *number_in(char *text, u32 base, u64 *value)
{
	const bool negative = text && *text == '-';
	const char *digits;
	u64 sum = 0;

	if (!text)
		return NULL;
	text += negative;
	if (text[0] == '0' && text[1] == 'x') {
		text += 2;
		base = 16;
	}
	for (digits = text;; text++) {
		const u32 digit = (u8)(*text - '0'), letter = (u8)((*text | 0x20) - 'a');

		if (digit > 9 && (base == 10 || letter > 5))
			break;
		sum = sum * base + (digit > 9 ? letter + 10 : digit);
	}
	*value = negative ? -sum : sum;
	return text > digits ? text : NULL;
}

static inline char *read_id(char *text, u32 *id)
{
	u64 value = 0;

	text = number_in(text, 10, &value);
	*id = value;
	return value <= PWR_ID_MASK ? text : NULL;
}

static inline char *read_value(char *text, struct ftrace_record *record)
{
	return number_in(text, 10, (u64 *)&record->value);
}

static bool read_idle(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	u64 state;
	u32 cpu;

	if (!read_id(after(number_in(after(fields, "state="), 10, &state), " cpu_id="), &cpu))
		return false;
	if ((s32)state < 0)
		record->type = FT_IDLE_EXIT;
	record->id = MIN(state, PWR_ID_MASK);
	if (cpu != record->cpu)
		record->tid = EVENT_NO_TASK;
	record->cpu = cpu;
	return true;
}

static bool read_frequency(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_id(after(read_value(after(fields, "state="), record), " cpu_id="), &record->id);
}

/* Android's "cpu 1 offline error=0", MediaTek's "cpu=1 state=offline", or either raw. */
static bool read_hotplug(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	const char *error = after(fields, "error=");

	if ((!error || *error == '0') &&
	    (strstr(fields, " offline ") || strstr(fields, "state=offline") ||
	     strstr(fields, " status=0") || strstr(fields, " state=0")))
		record->type = FT_CPU_OFFLINE;
	return read_id(fields + strcspn(fields, "0123456789"), &record->id);
}

/* "cpu: 0001 target: 0 step: 89 (takedown_cpu)", and at its end "cpu: 0001 ... ret: 0". */
static bool read_hotplug_step(struct event_parser *parser, char *fields,
			      struct ftrace_record *record)
{
	if (record->type == FT_CPU_TAKEDOWN && !strstr(fields, "takedown_cpu"))
		record->type = FT_OTHER;
	return read_id(fields + strcspn(fields, "0123456789"), &record->id) &&
	       (record->type != FT_HOTPLUG_STEP_END ||
		read_value(after(fields, "ret: ") ?: after(fields, "ret="), record));
}

static enum pwr_left_state left_state(char *text)
{
	u64 bits;

	if (number_in(text, 10, &bits))
		return field_left_state(bits);
	switch (*text) {
	case 'R':
		return PWR_LEFT_RUNNABLE;
	case 'D':
		return PWR_LEFT_BLOCKED;
	case 'T':
	case 't':
	case 'P':
		return PWR_LEFT_STOPPED;
	case 'X':
	case 'x':
	case 'Z':
		return PWR_LEFT_DEAD;
	default:
		return PWR_LEFT_SLEEPING;
	}
}

/* trace-cmd's "COMM:TID [PRIO]", which ends before end. */
static bool read_compact_thread(char *start, char *end, char *comm, u32 *tid)
{
	char *bracket = memrchr(start, '[', end - start);
	char *colon = bracket ? memrchr(start, ':', bracket - start) : NULL;

	if (!colon || read_id(colon + 1, tid) != bracket - 1)
		return false;
	ftrace_set_comm(comm, start, colon);
	return true;
}

static bool read_compact_switch(char *fields, struct ftrace_record *record)
{
	for (char *arrow = strstr(fields, " ==> "); arrow && arrow - fields < MAX_THREAD_BYTES;
	     arrow = strstr(arrow + 1, " ==> ")) {
		char *state = memrchr(fields, ' ', arrow - fields);

		if (!state || !read_compact_thread(fields, state, record->comm, &record->tid))
			continue;
		record->value = left_state(state + 1);
		return read_compact_thread(arrow + strlen(" ==> "), strchr(arrow, '\0'),
					   record->other_comm, &record->id);
	}
	return false;
}

/* "COMM" KEY "TID"; returns what follows. */
static inline char *read_thread(char *name, const char *key, char *comm, u32 *tid)
{
	char *end = name_end(name, key);

	if (!end)
		return NULL;
	ftrace_set_comm(comm, name, end);
	return read_id(end + strlen(key), tid);
}

static bool read_switch(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at;

	record->flags |= FT_EXACT_COMM;
	if (strncmp(fields, "prev_comm=", strlen("prev_comm=")) != 0)
		return read_compact_switch(fields, record);
	at = read_thread(fields + strlen("prev_comm="), " prev_pid=", record->comm, &record->tid);
	at = after(at, " prev_state=");
	if (!at)
		return false;
	record->value = left_state(at);
	at = read_thread(after(at, " next_comm="), " next_pid=", record->other_comm, &record->id);
	/* A priority always follows the number, so without one the line may have been cut in it. */
	return at && *at;
}

static bool read_wake(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = read_thread(after(fields, "comm="), " pid=", record->other_comm, &record->id);

	return (at && *at) ||
	       read_compact_thread(fields, strchr(fields, '\0'), record->other_comm, &record->id);
}

/* Only sched_wakeup has the CPU that will run the thread: sched_waking has its previous one. */
static bool read_wakeup(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *number = strchr(fields, '\0');
	u32 target;

	while (number > fields && g_ascii_isdigit(number[-1]))
		number--;
	if (number - fields > 4 &&
	    (!memcmp(number - 4, "cpu=", 4) || !memcmp(number - 4, "CPU:", 4)) &&
	    read_id(number, &target) && !strstr(fields, " success=0")) {
		record->flags |= FT_HAS_TARGET;
		record->value = target;
	}
	return read_wake(parser, fields, record);
}

static bool read_fork(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_thread(after(fields, " child_comm="), " child_pid=", record->other_comm,
			   &record->id);
}

static bool read_task_name(char *fields, const char *key, const char *next_key,
			   struct ftrace_record *record)
{
	char *name = after(fields, key), *end = name_end(name, next_key);

	if (!end)
		return false;
	ftrace_set_comm(record->other_comm, name, end);
	/* Some kernels leave out the pid of a thread that renames itself. */
	record->id = record->tid;
	return !g_str_has_prefix(fields, "pid=") || read_id(after(fields, "pid="), &record->id);
}

static bool read_new_task(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	u64 flags;

	if (number_in(after(name_end(after(fields, " comm="), " clone_flags="), " clone_flags="),
		      16, &flags)) {
		record->flags |= FT_HAS_CLONE_FLAGS;
		record->value = !!(flags & KERNEL_CLONE_THREAD);
	}
	return read_task_name(fields, " comm=", " clone_flags=", record);
}

static bool read_rename(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_task_name(fields, " newcomm=", " oom_score_adj=", record);
}

static bool read_target(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_id(after(fields, "cpu="), &record->id);
}

static bool read_irq(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *name = after(read_id(after(fields, "irq="), &record->id), " name=");

	if (!name)
		return false;
	record->name = g_hash_table_lookup(parser->irq_names, name);
	if (!record->name) {
		record->name = intern(name);
		g_hash_table_add(parser->irq_names, (char *)record->name);
	}
	return true;
}

static bool read_irq_exit(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	const char *result = after(fields, " ret=");

	record->id = !result || (*result != 'u' && *result != '0');
	return true;
}

static bool read_ipi(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	record->id = field_ipi_vector(fields);
	return true;
}

/* "target_mask=00000000,00000080 (Function call interrupts)". Converters may lose the mask. */
static bool read_ipi_raise(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = after(fields, "mask=");
	u64 targets = 0, word;

	for (; (at = number_in(at, 16, &word)); at = *at == ',' ? at + 1 : NULL)
		targets = targets << 32 | word;
	record->value = (s64)targets;
	return read_ipi(parser, fields, record);
}

static bool read_softirq(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_id(after(fields, "vec="), &record->id);
}

static bool read_tick_stop(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	static const char *const bits[] = {
		"POSIX_TIMER", "PERF_EVENTS", "SCHED", "CLOCK_UNSTABLE", "RCU", "RCU_EXP",
	};
	char *success = after(fields, "success="), *dependency = after(fields, "dependency=");

	if (!success)
		return false;
	record->value = *success == '1' || *success == 'y';
	if (!dependency || read_id(dependency, &record->id))
		return true;
	for (size_t bit = 0; bit < G_N_ELEMENTS(bits); bit++)
		record->id |= (u32)!strcmp(dependency, bits[bit]) << bit;
	return true;
}

/*
 * The kernel traces a frequency only when it changes, so devlib (LISA, Workload Automation) writes
 * each CPU's as a marker at the start and the end. A writer's address may come before the text.
 */
static bool is_frequency_marker(char *text)
{
	if (g_str_has_prefix(text, "0x"))
		text = after(text, ": ");
	return text && *text == 'c' &&
	       (g_str_has_prefix(text, "cpu_frequency_devlib:") ||
		g_str_has_prefix(text, "cpu_frequency:"));
}

static bool read_marker(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	if (is_frequency_marker(fields) && read_frequency(parser, fields, record)) {
		record->type = FT_FREQUENCY;
		return true;
	}
	if (!record->text)
		record->text = g_string_new(NULL);
	g_string_append_len(g_string_truncate(record->text, 0), fields,
			    (gssize)strnlen(fields, PWR_MARKER_MAX - 1));
	return true;
}

/* Where atrace's "B|PID|..." or the like starts: at once, or after a function's name. Or NULL. */
static char *find_atrace(char *text)
{
	for (int tries = 0; tries < 2; tries++) {
		text += strspn(text, " \t");
		if (!strcmp(text, "E") || !strcmp(text, "E|") ||
		    (*text && strchr("BECSFGHIN", *text) && text[1] == '|' &&
		     g_ascii_isdigit(text[2])))
			return text;
		text += strcspn(text, ": =");
		if (*text++ != ':')
			break;
	}
	return NULL;
}

/* Drivers write markers under any event's name, or by trace_printk(). False if this is none. */
static bool read_other_event(struct event_parser *parser, char *fields,
			     struct ftrace_record *record)
{
	char *marker = find_atrace(fields);

	if (!marker)
		return false;
	record->type = FT_MARKER;
	record->flags = 0;
	record->id = 0;
	return read_marker(parser, marker, record);
}

/* trace-cmd names the writing function first, or gives its address. */
static bool read_print(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *text = NULL;

	if (g_str_has_prefix(fields, "ip="))
		text = after(fields, " buf=");
	else if (g_str_has_prefix(fields, "tracing_mark_write") || g_str_has_prefix(fields, "0x"))
		text = after(fields, ":");
	else
		text = find_atrace(fields);
	return read_marker(parser, text ? text + strspn(text, " \t") : fields, record);
}

/* Returns what follows the function and its module. */
static char *read_function(struct event_parser *parser, char *text, struct ftrace_record *record)
{
	char *end = text ? strchrnul(text, ' ') : NULL;
	char saved;

	if (end == text)
		return NULL;
	if (end[0] && end[1] == '[' && strchr(end, ']'))
		end = strchr(end, ']') + 1;
	/* trace-cmd appends "/0x0" in hrtimer events, which must not make it another function. */
	else if (end - text > 4 && !memcmp(end - 4, "/0x0", 4))
		end -= 4;
	saved = *end;
	*end = '\0';
	record->function = functions_find(parser->functions, text);
	*end = saved;
	return end;
}

/* Early in a boot, and under kptr_restrict, every address is the same word: that gives 0. */
static char *read_address(char *fields, struct ftrace_record *record)
{
	char *value = after(fields, "=");

	return number_in(value, 16, &record->timer) ?: value;
}

static bool read_timer(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_address(fields, record);
}

static bool read_start(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = read_function(parser, after(read_address(fields, record), " function="), record);
	char *flags;
	u64 bits, soft;

	at = after(at, " expires=");
	if (!at)
		return false;
	at = read_value(at, record) ?: at;
	if (!(record->flags & FT_WHEEL)) {
		if (!record->timer && number_in(after(at, " softexpires="), 10, &soft))
			record->id = MIN((u64)record->value - soft, G_MAXUINT32);
		if (strstr(at, " was_armed="))
			record->flags |= FT_CANCELS_ARE_REAL;
		return true;
	}
	flags = after(at, " flags=");
	/* trace-cmd, which writes addresses with 0x, prints these letters for any timer. */
	if (flags && g_str_has_prefix(fields, "timer=0x") && strstr(flags, "D|P|I"))
		return true;
	if (number_in(flags, 10, &bits) ? bits & KERNEL_TIMER_DEFERRABLE :
					  flags && strchr(flags, 'D'))
		record->flags |= FT_DEFERRABLE;
	return true;
}

static bool read_expiry(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = read_address(fields, record);

	read_value(after(at, " now="), record);
	return read_function(parser, after(at, " function="), record);
}

static bool read_work(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = after(fields, " function");

	/* "work struct=ADDRESS" or "work struct ADDRESS", or raw "work=ADDRESS". */
	number_in(after(fields, "struct ") ?: after(fields, "="), 16, &record->timer);
	return at && *at && read_function(parser, at + 1, record);
}

static bool read_ipi_send(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *callback = after(fields, " callback=");
	u32 target;
	u64 address;

	if (!read_id(after(fields, "cpu="), &target))
		return false;
	record->value = target < 64 ? (s64)(1ULL << target) : 0;
	if (callback && *callback == '0' && number_in(callback, 16, &address) && !address) {
		record->flags |= FT_RESCHEDULES;
		read_function(parser, after(fields, " callsite="), record);
	} else if (target == record->cpu) {
		read_function(parser, callback, record);
	}
	return true;
}

static bool read_call(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_function(parser, after(read_id(after(fields, "cpu="), &record->id), " func="),
			     record);
}

#define VECTOR(name, vector)                                           \
	{ name "_entry", NULL, FT_VECTOR_ENTER, FT_ONLY_X86, vector }, \
	{                                                              \
		name "_exit", NULL, FT_VECTOR_EXIT                     \
	}

static const struct spelling spellings[] = {
	{ "cpu_idle", read_idle, FT_IDLE_ENTER },
	{ "cpu_frequency", read_frequency, FT_FREQUENCY },
	{ "cpu_frequency_devlib", read_frequency, FT_FREQUENCY },
	{ "sched_cpu_hotplug", read_hotplug, FT_OTHER },
	{ "cpu_hotplug", read_hotplug, FT_OTHER },
	{ "cpuhp_enter", read_hotplug_step, FT_CPU_TAKEDOWN },
	{ "cpuhp_exit", read_hotplug_step, FT_HOTPLUG_STEP_END },
	{ "suspend_resume", read_suspend_phase, FT_OTHER },
	{ "device_pm_callback_start", read_device_callback, FT_DEVICE_CALLBACK, FT_BEGINS },
	{ "device_pm_callback_end", read_device_callback, FT_DEVICE_CALLBACK },
	{ "wakeup_source_activate", read_wakeup_source, FT_WAKEUP_SOURCE, FT_BEGINS },
	{ "wakeup_source_deactivate", read_wakeup_source, FT_WAKEUP_SOURCE },
	{ "sched_switch", read_switch, FT_SWITCH },
	{ "sched_waking", read_wake, FT_WAKING },
	{ "sched_wakeup", read_wakeup, FT_WAKEUP },
	{ "sched_wakeup_new", read_wakeup, FT_WAKEUP_NEW },
	{ "sched_process_fork", read_fork, FT_FORK },
	{ "task_newtask", read_new_task, FT_FORK },
	{ "task_rename", read_rename, FT_RENAME },
	{ "sched_wake_idle_without_ipi", read_target, FT_WAKE_POLLING },
	{ "irq_handler_entry", read_irq, FT_IRQ_ENTER },
	{ "irq_handler_exit", read_irq_exit, FT_IRQ_EXIT },
	{ "ipi_entry", read_ipi, FT_VECTOR_ENTER, 0, PWR_VECTOR_OTHER_IPI },
	{ "ipi_exit", NULL, FT_VECTOR_EXIT },
	/* MediaTek's, before the kernel had its own. */
	{ "ipi_handler_entry", read_ipi, FT_VECTOR_ENTER, 0, PWR_VECTOR_OTHER_IPI },
	{ "ipi_handler_exit", NULL, FT_VECTOR_EXIT },
	{ "ipi_raise", read_ipi_raise, FT_IPI_SENT, 0, PWR_VECTOR_OTHER_IPI },
	{ "ipi_send_cpu", read_ipi_send, FT_IPI_SENT, 0, PWR_VECTOR_OTHER_IPI },
	{ "ipi_send_cpumask", read_ipi_raise, FT_IPI_SENT, 0, PWR_VECTOR_OTHER_IPI },
	{ "csd_queue_cpu", read_call, FT_CALL_QUEUED },
	FOR_X86_VECTORS(VECTOR),
	{ "softirq_entry", read_softirq, FT_SOFTIRQ_ENTER },
	{ "softirq_exit", NULL, FT_SOFTIRQ_EXIT },
	{ "tick_stop", read_tick_stop, FT_TICK_STOP },
	{ "tracing_mark_write", read_marker, FT_MARKER },
	{ "0", read_marker, FT_MARKER },
	{ "print", read_print, FT_MARKER },
	{ "hrtimer_init", read_timer, FT_TIMER_INIT },
	{ "hrtimer_setup", read_timer, FT_TIMER_INIT },
	{ "hrtimer_start", read_start, FT_TIMER_START },
	{ "hrtimer_cancel", read_timer, FT_TIMER_CANCEL },
	{ "hrtimer_expire_entry", read_expiry, FT_TIMER_EXPIRE },
	{ "hrtimer_expire_exit", read_timer, FT_TIMER_DONE },
	{ "timer_init", read_timer, FT_TIMER_INIT, FT_WHEEL },
	{ "timer_start", read_start, FT_TIMER_START, FT_WHEEL },
	{ "timer_cancel", read_timer, FT_TIMER_CANCEL, FT_WHEEL },
	{ "timer_expire_entry", read_expiry, FT_TIMER_EXPIRE, FT_WHEEL },
	{ "timer_expire_exit", read_timer, FT_TIMER_DONE, FT_WHEEL },
	{ "workqueue_queue_work", read_work, FT_WORK_QUEUE },
	{ "sched_kthread_work_queue_work", read_work, FT_WORK_QUEUE },
	{ "workqueue_execute_start", read_work, FT_WORK_START },
	{ "workqueue_execute_end", NULL, FT_WORK_END },
	{ "sched_kthread_work_execute_start", read_work, FT_WORK_START },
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
	if (!spelling && read_other_event(parser, colon + 1, record))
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
