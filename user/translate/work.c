// SPDX-License-Identifier: GPL-2.0
/* The queueing, start and end of work items. */
#include <xxhash.h>

#include "translate/state.h"

static u16 context_flags(const struct traced_cpu *cpu, const struct ftrace_record *record)
{
	if (is_in_task(cpu, record))
		return 0;
	if (record->context)
		return record->context == FT_IN_HARDIRQ ? PWR_WORK_IN_HARDIRQ : PWR_WORK_IN_SOFTIRQ;
	return cpu->contexts[cpu->depth - 1].level == FT_IN_HARDIRQ ? PWR_WORK_IN_HARDIRQ :
								      PWR_WORK_IN_SOFTIRQ;
}

static void emit_site(struct translator *translator, struct traced_cpu *cpu,
		      const struct ftrace_record *record)
{
	const struct open_context *context = innermost_context(cpu);
	const struct site_key key = {
		.callback = record->function,
		.stack = record->stack,
		.kind = PWR_KIND_WORK,
	};

	/* Delayed work belongs to whoever armed its timer. */
	if (record->stack && !(context && context->site && context->site->key.work_timer))
		emit(translator, cpu, EV_WORK_SITE,
		     timer_sites_find(translator->sites, &key, translator->now_ns)->id, 0);
}

void work_add(struct translator *translator, struct traced_cpu *cpu,
	      const struct ftrace_record *record)
{
	struct event event = {
		.time_ns = cpu->time_ns,
		.cpu = cpu->id,
		.type = EV_WORK_END,
		.flags = context_flags(cpu, record),
	};

	translator->saw_work_start |= record->type == FT_WORK_START;
	translator->saw_work_end |= record->type == FT_WORK_END;
	if (translator->saw_work_start && translator->saw_work_end)
		translator->has |= TRACE_HAS_WORK_RUN;
	if (record->type == FT_WORK_QUEUE)
		emit_site(translator, cpu, record);
	if (record->type != FT_WORK_END) {
		event.type = record->type == FT_WORK_QUEUE ? EV_WORK_QUEUE : EV_WORK_START;
		event.id = XXH3_64bits(&record->timer, sizeof(record->timer)) & PWR_ID_MASK;
		event.value = (s64)record->function->address;
	}
	encoder_add(translator->encoder, &event);
}
