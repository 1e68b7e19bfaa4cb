// SPDX-License-Identifier: GPL-2.0
/* What a profiler's file has beside ftrace's events: samples, and a description of the machine. */
#include "translate/state.h"
#include "translate/translate.h"

void translator_add_sampled(struct translator *translator, const struct event *event)
{
	cpu_of(translator, event->cpu);
	encoder_add(translator->encoder, event);
}

void translator_describe(struct translator *translator, const struct trace_header *description)
{
	translator->description = description;
}

void profiles_fill_header(const struct translator *translator, struct trace_header *header)
{
	const struct trace_header *description = translator->description;

	if (!description)
		return;
	header->arch = description->arch;
	header->kernel_release = description->kernel_release;
	header->nr_counters = description->nr_counters;
	memcpy(header->counters, description->counters, sizeof(header->counters));
	for (u32 cpu = 0; cpu < MIN(header->nr_cpus, description->nr_cpus); cpu++) {
		header->cpus[cpu].core = description->cpus[cpu].core;
		header->cpus[cpu].package = description->cpus[cpu].package;
	}
}
