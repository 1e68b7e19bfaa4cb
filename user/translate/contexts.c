// SPDX-License-Identifier: GPL-2.0
/*
 * The analysis needs an exit for every interrupt, softirq and timer callback, but many traces have
 * only the entries. Each CPU therefore has a stack of the handlers that are open on it, and a
 * handler is given an exit as soon as a record shows that it must have returned.
 */
#include "translate/state.h"

#include "trace/irq_names.h"

/* Where nothing else shows that a handler has returned, it has after this long. */
#define LONGEST_HANDLER_NS (500 * NSEC_PER_USEC)

static const u16 exit_events[] = {
	[CONTEXT_KIND_IRQ] = EV_IRQ_EXIT,	  [CONTEXT_KIND_VECTOR] = EV_VECTOR_EXIT,
	[CONTEXT_KIND_SOFTIRQ] = EV_SOFTIRQ_EXIT, [CONTEXT_KIND_HRTIMER] = EV_TIMER_DONE,
	[CONTEXT_KIND_WHEEL] = EV_TIMER_DONE,
};

static void end_down_to(struct translator *translator, struct traced_cpu *cpu, u32 depth)
{
	while (cpu->depth > depth) {
		const struct open_context *handler = &cpu->contexts[--cpu->depth];

		emit(translator, cpu, exit_events[handler->kind], handler->exit_id, 0);
	}
}

void context_stack_end_all(struct translator *translator, struct traced_cpu *cpu)
{
	end_down_to(translator, cpu, 0);
}

static bool has_exits(const struct translator *translator, const struct open_context *handler)
{
	return translator->exits_seen >> handler->kind & 1;
}

/* Whether this record shows that a handler, of a kind that has no traced exits, has returned. */
static bool is_over(const struct open_context *handler, const struct ftrace_record *record)
{
	const bool is_timer = handler->kind >= CONTEXT_KIND_HRTIMER;

	switch (record->type) {
	case FT_IRQ_EXIT:
	case FT_VECTOR_EXIT:
	case FT_SOFTIRQ_EXIT:
	case FT_TIMER_DONE:
		/* An exit ends whatever is open inside its own handler. */
		return false;
	case FT_IRQ_ENTER:
	case FT_VECTOR_ENTER:
		/* Hard interrupts do not nest, but arm64 traces an IPI inside its handler. */
		if (handler->level == FT_IN_HARDIRQ)
			return !handler->wraps_ipi || record->type == FT_IRQ_ENTER;
		break;
	case FT_TIMER_EXPIRE:
		/* An hrtimer may interrupt a wheel timer's callback; no other two timers nest. */
		if (is_timer && (record->flags & FT_WHEEL || handler->kind == CONTEXT_KIND_HRTIMER))
			return true;
		/* The wheel runs in a softirq, which waits for hard interrupts to end. */
		if (record->flags & FT_WHEEL && handler->level == FT_IN_HARDIRQ)
			return true;
		break;
	}
	return (record->context && record->context < handler->level) ||
	       record->time_ns - handler->since_ns > LONGEST_HANDLER_NS;
}

void context_stack_end_returned(struct translator *translator, struct traced_cpu *cpu,
				const struct ftrace_record *record)
{
	/* Under PREEMPT_RT a softirq's thread may be switched out, and come back. */
	const bool may_resume = record->type == FT_SWITCH && record->id &&
				cpu->contexts[0].kind == CONTEXT_KIND_SOFTIRQ &&
				has_exits(translator, &cpu->contexts[0]);

	if ((record->type == FT_SWITCH && !may_resume) || record->type == FT_IDLE_ENTER ||
	    record->type == FT_IDLE_EXIT || record->type == FT_SOFTIRQ_ENTER ||
	    record->type == FT_LOST)
		context_stack_end_all(translator, cpu);
	while (cpu->depth && !has_exits(translator, innermost_context(cpu)) &&
	       is_over(innermost_context(cpu), record))
		end_down_to(translator, cpu, cpu->depth - 1);
}

struct open_context *context_stack_enter(struct translator *translator, struct traced_cpu *cpu,
					 enum open_context_kind kind,
					 const struct ftrace_record *record)
{
	const bool is_soft = kind == CONTEXT_KIND_SOFTIRQ || kind == CONTEXT_KIND_WHEEL ||
			     (kind == CONTEXT_KIND_HRTIMER && record->context == FT_IN_SOFTIRQ);

	if (cpu->depth == MAX_OPEN_CONTEXTS)
		context_stack_end_all(translator, cpu);
	cpu->follows_gap = false;
	cpu->contexts[cpu->depth] = (struct open_context){
		.kind = kind,
		.level = is_soft ? FT_IN_SOFTIRQ : FT_IN_HARDIRQ,
		.since_ns = record->time_ns,
		.wraps_ipi = kind == CONTEXT_KIND_IRQ && irq_is_ipi(record->name),
		.exit_id = kind == CONTEXT_KIND_IRQ,
	};
	return &cpu->contexts[cpu->depth++];
}

static enum open_context_kind kind_of_exit(const struct ftrace_record *record)
{
	switch (record->type) {
	case FT_IRQ_EXIT:
		return CONTEXT_KIND_IRQ;
	case FT_VECTOR_EXIT:
		return CONTEXT_KIND_VECTOR;
	case FT_SOFTIRQ_EXIT:
		return CONTEXT_KIND_SOFTIRQ;
	default:
		return record->flags & FT_WHEEL ? CONTEXT_KIND_WHEEL : CONTEXT_KIND_HRTIMER;
	}
}

void context_stack_exit(struct translator *translator, struct traced_cpu *cpu,
			const struct ftrace_record *record)
{
	const enum open_context_kind kind = kind_of_exit(record);

	translator->exits_seen |= 1U << kind;
	for (u32 depth = cpu->depth; depth-- > 0;) {
		if (cpu->contexts[depth].kind != kind)
			continue;
		if (kind == CONTEXT_KIND_IRQ)
			cpu->contexts[depth].exit_id = record->id;
		end_down_to(translator, cpu, depth);
		return;
	}
}
