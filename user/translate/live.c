// SPDX-License-Identifier: GPL-2.0
#include "translate/live.h"

#include "translate/state.h"

struct translator *translator_new_live(struct functions *functions, thread_identifier identify,
				       void *context)
{
	struct translator *translator = translator_new(NULL, functions);

	translator->identify = identify;
	translator->identify_context = context;
	translator->traces_ipis = true;
	return translator;
}

void translator_set_offline(struct translator *translator, u32 cpu)
{
	cpu_of(translator, cpu)->is_offline = true;
}

void translator_begin_result(struct translator *translator, struct writer *writer)
{
	translator->writer = writer;
	translator->nr_results++;
	encoder_rewind(translator->encoder, writer);
	attempts_rewind(&translator->attempts);
}

void translator_stop(struct translator *translator, const struct trace_header *header, u64 end_ns)
{
	for (u32 id = 0; id < translator->nr_cpus; id++)
		if (translator->cpus[id])
			timers_settle(translator, translator->cpus[id]);
	attempts_save(translator, header, end_ns);
}

static gboolean is_dead(void *tid, void *thread, void *unused)
{
	return ((const struct traced_thread *)thread)->is_dead;
}

static void forget_dead_threads(struct translator *translator)
{
	/* A CPU that has lost events may still point to a thread that has died on another. */
	for (u32 id = 0; id < translator->nr_cpus; id++) {
		struct traced_cpu *cpu = translator->cpus[id];

		if (cpu && cpu->running && cpu->running->is_dead)
			cpu->running = NULL;
	}
	g_hash_table_foreach_remove(translator->threads, is_dead, NULL);
}

/* Sites and names come first, so that a result that is cut short has them for all its events. */
void translator_flush(struct translator *translator, const struct trace_header *header,
		      GHashTable *sites)
{
	timer_sites_update(translator->sites, sites, translator->writer);
	functions_save(translator->functions, translator->writer);
	attempts_write_new(translator, header);
	encoder_flush(translator->encoder);
	forget_dead_threads(translator);
}

void translator_conclude(const struct translator *translator)
{
	timer_sites_note_overflow(translator->sites, translator->writer);
}

GArray *translator_losses(const struct translator *translator)
{
	return encoder_losses(translator->encoder);
}

GArray *translator_site_totals(const struct translator *translator)
{
	return timer_sites_totals(translator->sites);
}

bool translator_is_crowded(const struct translator *translator)
{
	return timer_sites_are_crowded(translator->sites);
}
