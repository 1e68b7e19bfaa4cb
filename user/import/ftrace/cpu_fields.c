// SPDX-License-Identifier: GPL-2.0
/* The events of a CPU's states and of its interrupts. */
#include "import/ftrace/fields.h"
#include "translate/field_values.h"

bool parse_idle(struct event_parser *parser, char *fields, struct ftrace_record *record)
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

bool parse_frequency(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_id(after(read_value(after(fields, "state="), record), " cpu_id="), &record->id);
}

/* Android's "cpu 1 offline error=0", MediaTek's "cpu=1 state=offline", or either raw. */
bool parse_hotplug(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	const char *error = after(fields, "error=");

	if ((!error || *error == '0') &&
	    (strstr(fields, " offline ") || strstr(fields, "state=offline") ||
	     strstr(fields, " status=0") || strstr(fields, " state=0")))
		record->type = FT_CPU_OFFLINE;
	return read_id(fields + strcspn(fields, "0123456789"), &record->id);
}

/* "cpu: 0001 target: 0 step: 89 (takedown_cpu)", and at its end "cpu: 0001 ... ret: 0". */
bool parse_hotplug_step(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	if (record->type == FT_CPU_TAKEDOWN && !strstr(fields, "takedown_cpu"))
		record->type = FT_OTHER;
	return read_id(fields + strcspn(fields, "0123456789"), &record->id) &&
	       (record->type != FT_HOTPLUG_STEP_END ||
		read_value(after(fields, "ret: ") ?: after(fields, "ret="), record));
}

bool parse_tick_stop(struct event_parser *parser, char *fields, struct ftrace_record *record)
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

bool parse_polling_wake(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_id(after(fields, "cpu="), &record->id);
}

bool parse_irq(struct event_parser *parser, char *fields, struct ftrace_record *record)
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

bool parse_irq_exit(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	const char *result = after(fields, " ret=");

	record->id = !result || (*result != 'u' && *result != '0');
	return true;
}

bool parse_softirq(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_id(after(fields, "vec="), &record->id);
}

bool parse_ipi(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	record->id = field_ipi_vector(fields);
	return true;
}

/* "target_mask=00000000,00000080 (Function call interrupts)". Converters may lose the mask. */
bool parse_ipi_raise(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = after(fields, "mask=");
	u64 targets = 0, word;

	for (; (at = number_in(at, 16, &word)); at = *at == ',' ? at + 1 : NULL)
		targets = targets << 32 | word;
	record->value = (s64)targets;
	return parse_ipi(parser, fields, record);
}

bool parse_ipi_send(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *callback = after(fields, " callback=");
	u32 target;
	u64 address;

	if (!read_id(after(fields, "cpu="), &target))
		return false;
	record->value = target < 64 ? (s64)(1ULL << target) : 0;
	if (callback && *callback == '0' && number_in(callback, 16, &address) && !address) {
		record->flags |= FT_RESCHEDULES;
		parse_function(parser, after(fields, " callsite="), record);
	} else if (target == record->cpu) {
		parse_function(parser, callback, record);
	}
	return true;
}

bool parse_call(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return parse_function(parser, after(read_id(after(fields, "cpu="), &record->id), " func="),
			      record);
}
