// SPDX-License-Identifier: GPL-2.0
#include "translate/field_values.h"

#include "model/suspends/tracker.h"

/* The higher bits differ between kernels, but all mean preempted or parked. */
enum pwr_left_state field_left_state(u64 bits)
{
	if (bits & 0x81 || bits == 0x402)
		return PWR_LEFT_SLEEPING;
	if (bits & 0x0e)
		return bits & 0x02 ? PWR_LEFT_BLOCKED : PWR_LEFT_STOPPED;
	return bits & 0x70 ? PWR_LEFT_DEAD : PWR_LEFT_RUNNABLE;
}

enum pwr_vector field_ipi_vector(const char *reason)
{
	if (strstr(reason, "Resched"))
		return PWR_VECTOR_RESCHEDULE;
	if (strstr(reason, "Function call"))
		return PWR_VECTOR_CALL_FUNCTION;
	if (strstr(reason, "Single function"))
		return PWR_VECTOR_CALL_FUNCTION_SINGLE;
	if (strstr(reason, "Timer"))
		return PWR_VECTOR_TIMER_BROADCAST;
	return strstr(reason, "IRQ work") ? PWR_VECTOR_IRQ_WORK : PWR_VECTOR_OTHER_IPI;
}

/* The same phases stop the CPUs' time as in kmod/sources/power.c. */
static enum ftrace_type type_of(enum suspend_phase phase, s64 value, bool begins)
{
	if (phase == PHASE_MACHINE && value == SUSPEND_TO_IDLE)
		return begins ? FT_SUSPEND : FT_RESUME;
	if (phase == PHASE_MACHINE || phase == PHASE_CLOCK_FROZEN)
		return FT_CLOCK_MAY_STOP;
	if (begins && phase == PHASE_CORE_SUSPEND)
		return FT_SUSPEND;
	if (phase == (begins ? PHASE_RESUME_NOIRQ : PHASE_CORE_RESUME))
		return FT_RESUME;
	return phase ? FT_SUSPEND_PHASE : FT_OTHER;
}

void field_set_phase(struct ftrace_record *record, const char *action)
{
	record->id = suspend_phase_named(action);
	record->type = type_of(record->id, record->value, record->flags & FT_BEGINS);
}
