// SPDX-License-Identifier: GPL-2.0
/*
 * Arm kernels before 3.17 cannot trace IPIs, and many recordings leave them out. Where other events
 * prove that a sleeping CPU got one, it is given an IPI that takes no time.
 */
#include "translate/state.h"

#include "trace/irq_names.h"

static void emit_inferred_ipi(struct translator *translator, struct traced_cpu *cpu,
			      enum pwr_vector vector)
{
	emit(translator, cpu, EV_VECTOR_ENTER, vector, 0);
	emit(translator, cpu, EV_VECTOR_EXIT, 0, 0);
}

static bool was_sent(const struct unexplained_sleep *sleep)
{
	return sleep->sent_ns && sleep->sent_ns + IPI_ENTERING_TAKES_NS >= sleep->since_ns;
}

static void note_ipi_sent(struct translator *translator, u32 target,
			  const struct ftrace_record *record, enum pwr_vector vector)
{
	struct traced_cpu *cpu = target < translator->nr_cpus ? translator->cpus[target] : NULL;

	if (!cpu || target == record->cpu || (cpu->sleep.lacks_cause && cpu->sleep.has_ended))
		return;
	/*
	 * The first IPI ends the sleep, so later ones are ignored. But the kernel may trace one IPI
	 * twice and give its kind only the second time, so an IPI of no kind is replaced.
	 */
	if (cpu->sleep.lacks_cause && cpu->sleep.sent_ns >= cpu->sleep.since_ns &&
	    cpu->sleep.vector != PWR_VECTOR_OTHER_IPI)
		return;
	cpu->sleep.sent_ns = record->time_ns;
	cpu->sleep.vector = vector;
}

void ipis_sent(struct translator *translator, const struct ftrace_record *record)
{
	if (record->type == FT_IPI_SENT) {
		for (u64 targets = record->value; targets; targets &= targets - 1)
			note_ipi_sent(translator, __builtin_ctzll(targets), record, record->id);
	} else if (record->flags & FT_HAS_TARGET) {
		/* A thread that is queued on an idle CPU needs one to run. */
		note_ipi_sent(translator, record->value, record, PWR_VECTOR_RESCHEDULE);
	}
}

static void emit_sending(struct translator *translator, const struct ftrace_record *record,
			 u32 target, enum pwr_vector vector)
{
	const struct kernel_function *function = record->function;

	encoder_add(translator->encoder,
		    &(struct event){ .time_ns = record->time_ns,
				     .cpu = record->cpu,
				     .type = EV_IPI_SEND,
				     .flags = vector,
				     .id = target,
				     .value = function ? (s64)function->address : 0 });
}

void ipis_emit_sending(struct translator *translator, const struct ftrace_record *record)
{
	if (record->type == FT_CALL_QUEUED) {
		emit_sending(translator, record, record->id, PWR_VECTOR_CALL_FUNCTION);
		return;
	}
	for (u64 targets = record->value; targets; targets &= targets - 1) {
		const u32 target = __builtin_ctzll(targets);

		if (record->flags & FT_RESCHEDULES)
			emit_sending(translator, record, target, PWR_VECTOR_RESCHEDULE);
		else if (target != record->cpu)
			emit_sending(translator, record, target, record->id);
		else if (record->function)
			emit_sending(translator, record, target, PWR_VECTOR_IRQ_WORK);
	}
}

/*
 * Whether the record proves an interrupt whose handler is not traced. Timers and the tick leave
 * events before a handler's entry too, but only a handler wakes a thread or raises a softirq.
 */
static bool shows_interrupt(const struct traced_cpu *cpu, const struct ftrace_record *record)
{
	if (record->type == FT_WAKING || record->type == FT_WAKEUP)
		return record->context > FT_IN_TASK || !cpu->sleep.has_ended;
	return record->type == FT_SOFTIRQ_ENTER;
}

static void explain_sleep(struct translator *translator, struct traced_cpu *cpu,
			  bool handler_follows)
{
	const struct unexplained_sleep *sleep = &cpu->sleep;
	/* Where even the timer's interrupt is traced as a device's, an untraced one is an IPI. */
	const bool ran_ipi = sleep->was_interrupted && translator->traces_timer_irq;

	/*
	 * If a traced handler follows, its interrupt may have ended the sleep before the IPI came.
	 * The IPI is then blamed only if it was seen to run first.
	 */
	if (!translator->traces_ipis && (ran_ipi || (was_sent(sleep) && !handler_follows)))
		emit_inferred_ipi(translator, cpu,
				  was_sent(sleep) ? sleep->vector : PWR_VECTOR_OTHER_IPI);
	cpu->sleep.lacks_cause = false;
	cpu->sleep.sent_ns = 0;
}

void ipis_end_sleep(struct translator *translator, struct traced_cpu *cpu)
{
	if (cpu->sleep.lacks_cause && cpu->sleep.has_ended)
		explain_sleep(translator, cpu, false);
}

void ipis_follow(struct translator *translator, struct traced_cpu *cpu,
		 const struct ftrace_record *record)
{
	const bool is_handler = record->type == FT_IRQ_ENTER || record->type == FT_VECTOR_ENTER;
	struct unexplained_sleep *sleep = &cpu->sleep;

	if (record->type == FT_IRQ_ENTER) {
		translator->traces_ipis |= irq_is_ipi(record->name);
		translator->traces_timer_irq = translator->traces_timer_irq ||
					       irq_is_cpu_timer(record->name);
	}
	translator->traces_ipis |= record->type == FT_VECTOR_ENTER;

	if (record->type == FT_IDLE_ENTER) {
		ipis_end_sleep(translator, cpu);
		/* Some drivers trace the entry again, after the kernel's core has. */
		if (!sleep->lacks_cause)
			sleep->since_ns = record->time_ns;
		sleep->lacks_cause = true;
		sleep->has_ended = false;
		sleep->was_interrupted = false;
	} else if (!sleep->lacks_cause) {
		if (is_handler || record->type == FT_SWITCH)
			sleep->sent_ns = 0;
	} else if (record->type == FT_IDLE_EXIT) {
		sleep->has_ended = true;
	} else if (record->type == FT_LOST || (record->type == FT_TIMER_EXPIRE && !cpu->depth)) {
		sleep->lacks_cause = false;
	} else if (is_handler) {
		explain_sleep(translator, cpu, true);
	} else if (record->type == FT_SWITCH || (record->tid && record->tid != EVENT_NO_TASK)) {
		ipis_end_sleep(translator, cpu);
	} else {
		sleep->was_interrupted |= shows_interrupt(cpu, record);
	}
}
