// SPDX-License-Identifier: GPL-2.0
#include "import/ftrace/feed.h"

#include "base/text.h"
#include "import/importer.h"
#include "import/ftrace/duplicates.h"

struct feed *feed_new(struct writer *writer)
{
	struct feed *feed = g_new0(struct feed, 1);

	feed->writer = writer;
	feed->first_ns = G_MAXUINT64;
	feed->functions = functions_new();
	feed->reorder = reorder_new();
	feed->translator = translator_new(writer, feed->functions);
	feed->duplicates = duplicates_new();
	feed->unused = unused_events_new();
	feed->script = perf_script_new(feed->functions, feed->translator);
	metadata_init(&feed->metadata);
	return feed;
}

void feed_free(struct feed *feed)
{
	metadata_clear(&feed->metadata);
	perf_script_free(feed->script);
	unused_events_free(feed->unused);
	duplicates_free(feed->duplicates);
	translator_free(feed->translator);
	reorder_free(feed->reorder);
	functions_free(feed->functions);
	g_free(feed);
}

static void translate(struct feed *feed, const struct ftrace_record *record)
{
	if (G_UNLIKELY(record->flags & FT_IS_SAMPLE))
		perf_script_translate(feed->script, record);
	else if (duplicates_is_copy(feed->duplicates, record))
		feed->copies++;
	else
		translator_add(feed->translator, record);
}

void feed_push(struct feed *feed)
{
	const struct ftrace_record *earliest = reorder_push(feed->reorder);

	if (earliest)
		translate(feed, earliest);
}

/* Of an event's copies only the first is used, so a stack that follows any of them belongs to it. */
static bool is_copy_of_last(const struct last_record *last, const struct ftrace_record *record)
{
	return last->record && last->record->sequence == last->sequence && record->text_hash &&
	       last->record->text_hash == record->text_hash &&
	       last->record->instance != record->instance && last->time_ns <= record->time_ns;
}

bool feed_follow(struct feed *feed, struct ftrace_record *record)
{
	struct last_record *last = &feed->last[record->cpu];
	const bool is_in_order = record->time_ns >= last->time_ns;

	if (!is_copy_of_last(last, record))
		*last = (struct last_record){ record->time_ns, record, record->sequence };
	return is_in_order;
}

static void push_loss(struct feed *feed, u32 cpu, u32 events)
{
	struct ftrace_record *record = reorder_blank(feed->reorder);

	record->type = FT_LOST;
	record->cpu = cpu;
	record->tid = EVENT_NO_TASK;
	record->time_ns = feed->last[cpu].time_ns;
	record->value = events;
	feed->metadata.buffers.has_uncounted_loss |= !events;
	feed->last[cpu].record = NULL;
	feed_push(feed);
}

void feed_add_loss(struct feed *feed, u32 cpu, u32 events)
{
	feed->lost_events += MAX(events, 1U);
	feed->gaps++;
	push_loss(feed, cpu, events);
}

void feed_add_cut(struct feed *feed, u32 cpu)
{
	push_loss(feed, cpu, 0);
}

char *feed_describe_loss(const struct feed *feed)
{
	return g_strdup_printf(
		"at least %llu events are missing, and a CPU's state is unknown across its gaps",
		feed->lost_events);
}

void feed_begin_stack(struct feed *feed, u32 cpu)
{
	struct last_record *last = &feed->last[cpu];
	struct ftrace_record *owner = g_steal_pointer(&last->record);

	if (owner && owner->sequence == last->sequence && record_takes_stack(owner))
		feed->stack_owner = owner;
}

void feed_end_stack(struct feed *feed)
{
	if (feed->stack.count)
		feed->stack_owner->stack = functions_stack(feed->functions, &feed->stack);
	feed->stack.count = 0;
	feed->stack_owner = NULL;
}

/* Adds the loss that only the buffers' statistics tell of. */
static void add_stated_loss(struct feed *feed)
{
	struct metadata *metadata = &feed->metadata;
	struct buffer_stats *buffers = &metadata->buffers;

	/*
	 * Lost-event lines show where the overruns were, but have a number only if the kernel had
	 * room for it in the page. The statistics then give the rest.
	 */
	if (metadata->overruns > feed->lost_events && !buffers->overwritten) {
		buffers->overwritten = metadata->overruns - feed->lost_events;
		buffers->wrapped |= !feed->gaps;
		buffers->has_uncounted_loss = false;
		feed->lost_events = metadata->overruns;
	}
	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
		if (metadata->dropped[cpu])
			push_loss(feed, cpu, metadata->dropped[cpu]);
}

void feed_drain(struct feed *feed)
{
	const struct ftrace_record *record;

	feed_end_stack(feed);
	add_stated_loss(feed);
	while ((record = reorder_drain(feed->reorder)))
		translate(feed, record);
}

bool feed_finish(struct feed *feed, const char *name, const char *kind, GError **error)
{
	g_autofree char *copies = text_count((s64)feed->copies);
	struct writer *writer = feed->writer;

	writer_property(writer, "imported_from", "%s", kind);
	writer_property(writer, "imported_events", "%llu", feed->events - feed->copies);
	if (feed->copies)
		writer_note(
			writer,
			"Events that were also in another buffer instance: %s; each counts once.",
			copies);
	unused_events_note(feed->unused, writer);
	perf_script_save(feed->script, writer);
	translator_finish(feed->translator, feed->first_ns, feed->last_ns, &feed->metadata.buffers,
			  feed->metadata.dumped_pids);
	return import_check_span(name, feed->last_ns - MIN(feed->first_ns, feed->last_ns),
				 translator_nr_cpus(feed->translator), error);
}
