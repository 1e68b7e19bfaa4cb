// SPDX-License-Identifier: GPL-2.0
/* Attempts to suspend. The tracker wants whole callbacks, and the sources that were already active. */
#include "translate/state.h"

/* The live view shows these beside those of its own moment. */
#define KEPT_ATTEMPTS 64

struct started_callback {
	const char *device;
	u32 tid;
	u64 start_ns;
};

static guint hash_callback(const void *key)
{
	const struct started_callback *callback = key;

	return g_direct_hash(callback->device) + callback->tid;
}

static gboolean is_same_callback(const void *first, const void *second)
{
	const struct started_callback *a = first, *b = second;

	return a->device == b->device && a->tid == b->tid;
}

void attempts_init(struct attempts *attempts)
{
	attempts->tracker = suspend_tracker_new();
	attempts->callbacks = g_hash_table_new_full(hash_callback, is_same_callback, g_free, NULL);
	attempts->active_sources = g_ptr_array_new();
}

void attempts_clear(struct attempts *attempts)
{
	suspend_tracker_free(attempts->tracker);
	g_hash_table_unref(attempts->callbacks);
	g_ptr_array_unref(attempts->active_sources);
}

/* A gap lasts until its CPU's next event, so a whole attempt may lie inside one. */
static bool is_in_gap(const struct translator *translator)
{
	for (u32 id = 0; translator->saw_loss && id < translator->nr_cpus; id++)
		if (translator->cpus[id] && translator->cpus[id]->has_lost &&
		    !translator->cpus[id]->running)
			return true;
	return false;
}

static void add_phase(struct translator *translator, const struct ftrace_record *record)
{
	struct attempts *attempts = &translator->attempts;
	const bool begins = record->flags & FT_BEGINS;

	translator->has |= TRACE_HAS_SUSPEND;
	if (suspend_tracker_attempts(attempts->tracker)->len >= MAX_SUSPEND_ATTEMPTS - 1) {
		attempts->are_too_many = true;
		return;
	}
	suspend_tracker_phase(attempts->tracker, record->time_ns, record->id, record->value,
			      begins);
	if (!begins || record->id != PHASE_ENTER)
		return;
	g_hash_table_remove_all(attempts->callbacks);
	if (is_in_gap(translator))
		suspend_tracker_loss(attempts->tracker);
	for (guint i = 0; i < attempts->active_sources->len; i++)
		suspend_tracker_source(attempts->tracker,
				       (struct attempt_source){
					       .name = attempts->active_sources->pdata[i],
					       .was_active = true,
				       });
}

static void add_callback(struct attempts *attempts, const struct ftrace_record *record)
{
	const struct started_callback key = { record->name, record->tid, record->time_ns };
	const struct started_callback *started = g_hash_table_lookup(attempts->callbacks, &key);
	struct device_callback callback = { .device = record->name, .error = (s32)record->value };

	if (record->flags & FT_BEGINS) {
		g_hash_table_add(attempts->callbacks, g_memdup2(&key, sizeof(key)));
		return;
	}
	if (started && started->start_ns <= record->time_ns)
		callback.time_ns = record->time_ns - started->start_ns;
	if (started || callback.error < 0)
		suspend_tracker_callback(attempts->tracker, callback);
	g_hash_table_remove(attempts->callbacks, &key);
}

static void add_source(struct attempts *attempts, const struct ftrace_record *record)
{
	g_ptr_array_remove(attempts->active_sources, (char *)record->name);
	if (!(record->flags & FT_BEGINS))
		return;
	if (attempts->active_sources->len == MAX_ATTEMPT_SOURCES)
		g_ptr_array_remove_index(attempts->active_sources, 0);
	g_ptr_array_add(attempts->active_sources, (char *)record->name);
	suspend_tracker_activation(attempts->tracker, record->time_ns, record->name);
}

void attempts_add(struct translator *translator, const struct ftrace_record *record)
{
	if (record->type == FT_DEVICE_CALLBACK)
		add_callback(&translator->attempts, record);
	else if (record->type == FT_WAKEUP_SOURCE)
		add_source(&translator->attempts, record);
	else
		add_phase(translator, record);
}

/* The log of a suspend that hung ends inside the callback that is to blame. */
static void add_unfinished_callbacks(struct attempts *attempts, u64 end_ns)
{
	const struct suspend_attempt *attempt = suspend_tracker_current(attempts->tracker);
	const struct started_callback *started;
	GHashTableIter iter;

	if (!attempt || attempt->lost_steps)
		return;
	g_hash_table_iter_init(&iter, attempts->callbacks);
	while (g_hash_table_iter_next(&iter, (void **)&started, NULL))
		if (started->start_ns >= attempt->end_ns)
			suspend_tracker_callback(attempts->tracker,
						 (struct device_callback){
							 .device = started->device,
							 .time_ns = end_ns - started->start_ns,
							 .is_unfinished = true,
						 });
}

/* The time from which no CPU's events were overwritten. */
static u64 complete_since_ns(const struct translator *translator, const struct trace_header *header)
{
	u64 since_ns = 0;

	for (u32 id = 0; id < translator->nr_cpus; id++)
		if (header->cpus[id].start == CPU_START_OVERWRITTEN)
			since_ns = MAX(since_ns, translator->cpus[id]->first_ns);
	return since_ns;
}

void attempts_write_new(struct translator *translator, const struct trace_header *header)
{
	struct attempts *attempts = &translator->attempts;
	const GPtrArray *all = suspend_tracker_attempts(attempts->tracker);
	const u64 since_ns = complete_since_ns(translator, header);

	while (attempts->nr_written < all->len) {
		struct suspend_attempt *attempt = all->pdata[attempts->nr_written++];

		attempt->counts_wakeups |= attempt->rounds && header->has & TRACE_HAS_IDLE;
		attempt->lost_steps |= attempt->start_ns < since_ns;
		suspend_attempt_write(translator->writer, attempt);
	}
}

void attempts_rewind(struct attempts *attempts)
{
	GPtrArray *all = suspend_tracker_attempts(attempts->tracker);

	if (all->len > KEPT_ATTEMPTS)
		g_ptr_array_remove_range(all, 0, all->len - KEPT_ATTEMPTS);
	attempts->nr_written = 0;
}

void attempts_save(struct translator *translator, const struct trace_header *header, u64 end_ns)
{
	struct attempts *attempts = &translator->attempts;

	add_unfinished_callbacks(attempts, end_ns);
	suspend_tracker_end(attempts->tracker, false);
	attempts_write_new(translator, header);
	if (attempts->are_too_many)
		writer_note(translator->writer,
			    "Only the first %u attempts to suspend are kept. Trace a shorter time.",
			    attempts->nr_written);
}
