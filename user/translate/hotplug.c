// SPDX-License-Identifier: GPL-2.0
/*
 * A CPU's going offline is traced on another CPU. So is its return, but only after it has run for a
 * while, so a CPU counts as online again from its own next event.
 */
#include "translate/state.h"

static void set_offline(struct translator *translator, struct traced_cpu *cpu, u64 time_ns)
{
	if (cpu->is_offline)
		return;
	context_stack_end_all(translator, cpu);
	timers_settle(translator, cpu);
	ipis_end_sleep(translator, cpu);
	cpu->time_ns = MAX(cpu->time_ns, time_ns);
	cpu->sleep.lacks_cause = false;
	cpu->running = NULL;
	cpu->is_offline = true;
	cpu->was_offline = true;
	emit(translator, cpu, EV_CPU_OFFLINE, 0, 0);
}

void hotplug_add(struct translator *translator, const struct ftrace_record *record)
{
	struct traced_cpu *cpu = cpu_of(translator, record->id);

	if (record->type == FT_CPU_TAKEDOWN) {
		cpu->takedown_tid = record->tid;
	} else if (record->type == FT_CPU_OFFLINE) {
		set_offline(translator, cpu, record->time_ns);
	} else if (cpu->takedown_tid && cpu->takedown_tid == record->tid) {
		/* Only this thread's step is the takedown; the dying CPU traces steps too. */
		cpu->takedown_tid = 0;
		if (!record->value)
			set_offline(translator, cpu, record->time_ns);
	}
}

void hotplug_return(struct translator *translator, struct traced_cpu *cpu)
{
	cpu->is_offline = false;
	emit(translator, cpu, EV_CPU_ONLINE, 0, 0);
}
