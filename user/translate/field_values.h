/* SPDX-License-Identifier: GPL-2.0 */
/* What the values of ftrace's fields mean, whether they were read as text or as bytes. */
#ifndef PWR_TRANSLATE_FIELD_VALUES_H
#define PWR_TRANSLATE_FIELD_VALUES_H

#include "translate/ftrace_record.h"

#define KERNEL_TIMER_DEFERRABLE 0x80000
#define KERNEL_CLONE_THREAD 0x10000
/* Of the field common_flags. */
#define KERNEL_IN_HARDIRQ 0x08
#define KERNEL_IN_SOFTIRQ 0x10

/* Each has the events NAME_entry and NAME_exit. */
#define FOR_X86_VECTORS(each)                                                                   \
	each("local_timer", PWR_VECTOR_LOCAL_TIMER), each("reschedule", PWR_VECTOR_RESCHEDULE), \
		each("call_function", PWR_VECTOR_CALL_FUNCTION),                                \
		each("call_function_single", PWR_VECTOR_CALL_FUNCTION_SINGLE),                  \
		each("irq_work", PWR_VECTOR_IRQ_WORK),                                          \
		each("x86_platform_ipi", PWR_VECTOR_PLATFORM),                                  \
		each("thermal_apic", PWR_VECTOR_THERMAL),                                       \
		each("threshold_apic", PWR_VECTOR_THRESHOLD),                                   \
		each("deferred_error_apic", PWR_VECTOR_DEFERRED_ERROR),                         \
		each("error_apic", PWR_VECTOR_APIC_ERROR),                                      \
		each("spurious_apic", PWR_VECTOR_SPURIOUS)

static inline enum ftrace_context field_context(u64 common_flags)
{
	if (common_flags & KERNEL_IN_HARDIRQ)
		return FT_IN_HARDIRQ;
	return common_flags & KERNEL_IN_SOFTIRQ ? FT_IN_SOFTIRQ : FT_IN_TASK;
}

/* From the prev_state of sched_switch, as a number. */
enum pwr_left_state field_left_state(u64 bits);
/* From a text that has the reason of an Arm IPI. */
enum pwr_vector field_ipi_vector(const char *reason);
/* Sets the type and id of a suspend_resume, whose value and flags are already set. */
void field_set_phase(struct ftrace_record *record, const char *action);

#endif
