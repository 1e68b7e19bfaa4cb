// SPDX-License-Identifier: GPL-2.0
#include "capture/finish.h"

#include "base/progress.h"
#include "trace/merge.h"
#include "trace/readings/inspections.h"

void finish_name_site(struct symbols *symbols, const struct site *site)
{
	symbols_kernel(symbols, site->callback, site->time_ns, false);
	for (u32 i = 0; i < site->kernel.count; i++)
		symbols_kernel(symbols, site->kernel.addresses[i], site->time_ns, true);
	for (u32 i = 0; i < site->user.count; i++)
		symbols_user(symbols, site->pid, site->user.addresses[i], site->time_ns, i > 0);
}

static void name_callbacks_of(const struct result *raw, struct symbols *symbols,
			      const struct inspected_process *process)
{
	for (guint i = 0; i < process->timers->len; i++) {
		const struct inspected_timer *timer = &g_array_index(process->timers,
								     struct inspected_timer, i);

		if (!timer->function)
			symbols_user(symbols, process->pid, timer->address,
				     inspected_time_ns(raw, process), false);
	}
}

static void name_callbacks(const struct result *raw, struct symbols *symbols)
{
	g_autoptr(GHashTable) by_pid = inspections_read(raw);
	const GPtrArray *inspections;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, by_pid);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&inspections))
		for (guint i = 0; i < inspections->len; i++)
			name_callbacks_of(raw, symbols, inspections->pdata[i]);
}

/* Also adds the ids of the thread sites that have events to used. */
static bool name_events(const struct result *raw, struct symbols *symbols, GHashTable *used,
			GError **error)
{
	g_autoptr(merge_t) merge = merge_new(raw);
	const struct location *stack[SAMPLE_MAX_DEPTH];
	const struct event *event;

	while ((event = merge_next(merge))) {
		if (event->type == EV_SAMPLE)
			symbols_sample(symbols, event, stack);
		else if (event->type == EV_IRQ_ENTER && event->value)
			symbols_kernel(symbols, event->value, event->time_ns, false);
		else if (event->type == EV_WORK_QUEUE || event->type == EV_WORK_START)
			symbols_kernel(symbols, event->value, event->time_ns, false);
		else if (event->type == EV_IPI_SEND && event->value)
			symbols_kernel(symbols, event->value, event->time_ns,
				       event->flags == PWR_VECTOR_RESCHEDULE);
		else if (event->type >= EV_TIMER_ARM && event->type <= EV_TIMER_OWNER &&
			 event->id & PWR_THREAD_SITE_BIT)
			g_hash_table_add(used, GUINT_TO_POINTER(event->id));
	}
	return merge_ok(merge, error);
}

static bool copy_chunks(const struct result *raw, struct writer *writer, GError **error)
{
	g_autoptr(GByteArray) payload = g_byte_array_new();

	progress_step("compressing", raw->stored_bytes);
	for (guint i = 0; i < raw->chunks->len; i++) {
		const struct chunk_ref *ref = &g_array_index(raw->chunks, struct chunk_ref, i);
		const struct chunk_header *header = &ref->header;

		progress_advance(sizeof(*header) + header->stored_bytes);
		if (header->type == CHUNK_HEAD || header->type == CHUNK_SITES ||
		    symbols_saves_chunk(header->type))
			continue;
		if (!chunk_load(raw->fd, ref, payload))
			return fail(error, "%s changed while it was being finished", raw->path);
		if (header->type == CHUNK_RING)
			writer_ring(writer, header->cpu, header->lane, header->position,
				    payload->data, payload->len);
		else
			writer_chunk(writer, header->type, payload->data, payload->len);
	}
	writer_flush(writer);
	progress_step(NULL, 0);
	return writer_ok(writer, error);
}

/* Most of a server's threads sleep through a snapshot, or through an interval of top. */
static bool is_unused(const struct result *raw, GHashTable *used, const struct site *site)
{
	return site_is_of_thread(site) && !g_hash_table_size(raw->totals) &&
	       !g_hash_table_contains(used, GUINT_TO_POINTER(site->id));
}

bool finish_result(struct result *raw, const struct trace_header *header, struct symbols *symbols,
		   struct writer *writer, GError **error)
{
	g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
	GHashTableIter iter;
	struct site *site;

	progress_step("naming code", 0);
	writer_header(writer, header);
	if (!name_events(raw, symbols, used, error))
		return false;
	g_hash_table_iter_init(&iter, raw->sites);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&site))
		if (site->shared_id)
			symbols_unwind_shared(symbols, site, result_site(raw, site->shared_id));
	g_hash_table_iter_init(&iter, raw->sites);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&site)) {
		symbols_unwind(symbols, site);
		if (is_unused(raw, used, site))
			continue;
		finish_name_site(symbols, site);
		writer_site(writer, site);
	}
	name_callbacks(raw, symbols);
	symbols_save(symbols, writer);
	return copy_chunks(raw, writer, error);
}
