// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/events.h"

#include <xxhash.h>

#include "base/text.h"
#include "import/ftrace/feed.h"
#include "import/trace_dat/merge.h"
#include "import/trace_dat/printed.h"
#include "import/trace_dat/recover.h"
#include "tracepoints/kinds.h"

/* The kernel's largest formats have a few KiB. */
#define MAX_FORMAT_BYTES (64U << 10)
#define MOST_NAMED_CPUS 8

/* What is done with the events of one type. */
struct plan {
	enum {
		UNUSED,
		DECODED,
		PRINTED,
		STACK,
		UNREADABLE
	} way;
	struct event_format *format; /* NULL if the file does not describe it */
	struct tracepoint_layout layout;
};

struct reading {
	struct dat_file *file;
	const struct dat_contents *contents;
	struct dat_names *names;
	struct feed *feed;
	struct tracepoint_decoder decoder;
	struct event_parser *parser;
	struct printer *printer;
	u64 unreadable;
	u64 backwards;
	u64 damaged_pages;
	bool is_cut;
	bool is_cpu_cut[MAX_CPUS];
	GPtrArray *all_plans;
	struct plan *plans[G_MAXUINT16 + 1];
};

static void free_plan(void *data)
{
	struct plan *plan = data;

	g_clear_pointer(&plan->format, event_format_free);
	g_free(plan);
}

static struct plan *make_plan(struct reading *reading, u16 type)
{
	const struct bytes *text = g_hash_table_lookup(reading->contents->formats,
						       GUINT_TO_POINTER(type));
	struct plan *plan = g_new0(struct plan, 1);
	const struct event_format *format;
	const struct tracepoint_kind *kind;

	g_ptr_array_add(reading->all_plans, plan);
	if (text)
		plan->format = event_format_parse((const char *)text->at,
						  MIN(text->left, MAX_FORMAT_BYTES));
	format = plan->format;
	if (!format || format->type != type)
		return plan;
	kind = tracepoint_kind_named(format->name);
	if (kind)
		plan->way = tracepoint_layout_init(&plan->layout, kind, format) ? DECODED :
										  UNREADABLE;
	else if (tracepoint_kind_is(&tracepoint_stack_kind, format->name))
		plan->way = tracepoint_layout_init(&plan->layout, &tracepoint_stack_kind, format) ?
				    STACK :
				    UNUSED;
	else if (event_parser_knows(reading->parser, format->name) || is_vendor_marker(format))
		plan->way = PRINTED;
	return plan;
}

/* The bytes themselves will not do: each instance has other rubbish in their padding. */
static u64 hash_of(const struct ftrace_record *record, u16 type)
{
	const u64 fields[] = { type,
			       record->id,
			       record->value,
			       record->timer,
			       (uintptr_t)record->name,
			       record->type == FT_MARKER ? g_string_hash(record->text) : 0 };

	return XXH3_64bits(fields, sizeof(fields));
}

static bool read_printed(struct reading *reading, const struct plan *plan,
			 const struct tracepoint *event)
{
	struct ftrace_record *record = event->record;
	const char *name;

	switch (event_parser_read(reading->parser,
				  printer_print(reading->printer, plan->format, event), record,
				  &name)) {
	case EVENT_READ:
		return !record_names_cpu(record) || record->id < MAX_CPUS;
	case EVENT_UNUSED:
		unused_events_add(reading->feed->unused, name);
		return true;
	default:
		return false;
	}
}

/* False if only the time stamp can be used. */
static bool read_fields(struct reading *reading, const struct plan *plan, struct tracepoint *event)
{
	tracepoint_read_common(event);
	switch (plan->way) {
	case DECODED:
		return tracepoint_read(event, &plan->layout);
	case PRINTED:
		return read_printed(reading, plan, event) && event->record->cpu < MAX_CPUS;
	case UNUSED:
		unused_events_add(reading->feed->unused,
				  plan->format ? plan->format->name : "unknown");
		return true;
	default:
		return false;
	}
}

static void read_stack(struct feed *feed, const struct plan *plan, struct tracepoint *event,
		       u32 cpu)
{
	feed->events++;
	feed_begin_stack(feed, cpu);
	if (feed->stack_owner)
		tracepoint_read_stack(event, &plan->layout, true, &feed->stack);
	feed_end_stack(feed);
}

static bool read_event(void *context, struct dat_stream *stream, u64 time_ns)
{
	struct reading *reading = context;
	struct tracepoint event = { &reading->decoder, stream->data, stream->size };
	const u32 cpu = stream->extent.cpu;
	struct feed *feed = reading->feed;
	struct ftrace_record *record;
	u16 type;

	if (G_UNLIKELY(time_ns > MAX_TIME_NS))
		return dat_damaged(reading->file, "its time stamps");
	if (G_UNLIKELY(stream->follows_loss)) {
		feed_add_loss(feed, cpu, stream->lost);
		stream->follows_loss = false;
		stream->lost = 0;
	}
	if (G_UNLIKELY(event.size < TRACEPOINT_COMMON_BYTES)) {
		reading->unreadable++;
		return true;
	}
	type = load_number(event.data, sizeof(type), reading->decoder.is_big_endian);
	if (G_UNLIKELY(!reading->plans[type]))
		reading->plans[type] = make_plan(reading, type);
	feed_cover(feed, time_ns);
	if (reading->plans[type]->way == STACK) {
		read_stack(feed, reading->plans[type], &event, cpu);
		return true;
	}
	event.record = record = reorder_blank(feed->reorder);
	record->time_ns = time_ns;
	record->cpu = cpu;
	if (read_fields(reading, reading->plans[type], &event)) {
		feed->events++;
		/* The name from the end of the trace serves until an event gives one. */
		if (!(record->flags & FT_EXACT_COMM) && record->tid != EVENT_NO_TASK)
			memcpy(record->comm, dat_names_comm(reading->names, record->tid),
			       PWR_COMM_LEN);
		if (reading->contents->nr_instances) {
			record->instance = stream->extent.instance;
			record->text_hash = hash_of(record, type);
		}
	} else {
		record->cpu = cpu;
		record_discard(record);
		reading->unreadable++;
	}
	reading->backwards += !feed_follow(feed, record);
	feed_push(feed);
	return true;
}

/* Without a gap after its last event, a CPU would seem to stay in that state to the end. */
static void end_stream(void *context, const struct dat_stream *stream)
{
	struct reading *reading = context;

	reading->damaged_pages += stream->damaged_pages;
	if (stream->follows_loss)
		feed_add_loss(reading->feed, stream->extent.cpu, stream->lost);
	if (!stream->is_cut)
		return;
	reading->is_cut = true;
	reading->is_cpu_cut[stream->extent.cpu] = true;
	feed_add_cut(reading->feed, stream->extent.cpu);
}

static void read_statistics(struct metadata *metadata, const struct dat_contents *contents)
{
	g_autofree char *text = g_strdup(contents->statistics->str);
	char *rest = text;

	for (char *line; (line = strsep(&rest, "\n"));)
		metadata_read(metadata, g_strstrip(line));
	metadata->buffers.nr_cpus = MIN(contents->nr_cpus, MAX_CPUS);
}

static void note_count(struct writer *writer, u64 count, const char *what, const char *outcome)
{
	g_autofree char *number = text_count((s64)count);

	if (count)
		writer_note(writer, "%s: %s; %s.", what, number, outcome);
}

static void note_cut(const struct reading *reading, struct writer *writer)
{
	g_autoptr(GString) list = g_string_new(NULL);
	u32 count = 0;

	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
		if (reading->is_cpu_cut[cpu] && count++ < MOST_NAMED_CPUS)
			g_string_append_printf(list, "%s%u", list->len ? ", " : "", cpu);
	if (count > MOST_NAMED_CPUS)
		g_string_append_printf(list, " and %u more", count - MOST_NAMED_CPUS);
	writer_note(
		writer,
		"The file is cut short, and was read up to the cut. Events of CPU%s %s are missing, and the time that they covered is unknown; copy the file again to get them.",
		count > 1 ? "s" : "", list->str);
}

static bool finish(struct reading *reading, struct writer *writer)
{
	struct feed *feed = reading->feed;
	g_autofree char *lost = NULL;

	feed_drain(feed);
	/* The statistics count what the buffers lost, and not what the file did. */
	feed->metadata.buffers.has_uncounted_loss |= reading->is_cut || reading->damaged_pages;
	if (reading->is_cut)
		note_cut(reading, writer);
	else if (reading->contents->lacks_index || reading->contents->lacks_end)
		writer_note(
			writer,
			"The file is cut short, but only after its last event, so none is missing.");
	lost = feed_describe_loss(feed);
	note_count(writer, feed->gaps, "Places where events were lost", lost);
	note_count(writer, reading->damaged_pages, "Damaged pages",
		   "their events from the damage on count as lost");
	note_count(writer, reading->unreadable, "Events with missing fields",
		   "only their time stamps are used");
	note_count(writer, reading->backwards, "Events out of order", FEED_SORTS_BACK_IN);
	return feed_finish(feed, reading->file->name, "trace.dat", &reading->file->error);
}

static bool has_events(const struct reading *reading)
{
	if (reading->feed->events)
		return true;
	if (reading->is_cut)
		return dat_fail(
			reading->file,
			"is a trace.dat file that is cut short before its first event; " DAT_COPY_AGAIN);
	return dat_fail(
		reading->file,
		"has no events (read as trace.dat); record with events, such as 'trace-cmd record -e power:cpu_idle -e sched -e irq -e timer'");
}

static void start(struct reading *reading, struct writer *writer)
{
	const struct dat_contents *contents = reading->contents;
	g_autofree char *strings = bytes_to_text(contents->strings);

	reading->feed = feed_new(writer);
	reading->parser = event_parser_new(reading->feed->functions);
	reading->printer = printer_new(contents, reading->names);
	reading->all_plans = g_ptr_array_new_with_free_func(free_plan);
	tracepoint_decoder_init(&reading->decoder,
				kernel_names_new(reading->feed->functions, dat_names_function,
						 reading->names),
				MAX_CPUS);
	kernel_names_read_strings(reading->decoder.names, strings);
	reading->decoder.is_big_endian = reading->file->all.is_big_endian;
	reading->decoder.long_bytes = contents->long_bytes;
	read_statistics(&reading->feed->metadata, contents);
}

static void clear(struct reading *reading)
{
	kernel_names_free(reading->decoder.names);
	tracepoint_decoder_clear(&reading->decoder);
	g_ptr_array_unref(reading->all_plans);
	printer_free(reading->printer);
	event_parser_free(reading->parser);
	feed_free(reading->feed);
	dat_names_free(reading->names);
}

static bool translate(struct dat_file *file, struct writer *writer)
{
	g_autofree struct reading *reading = g_new0(struct reading, 1);
	g_auto(dat_contents_t) contents = { 0 };
	bool ok;

	if (!dat_contents_read(&contents, file) ||
	    (contents.lacks_index && !dat_recover_extents(&contents, file)))
		return false;
	reading->file = file;
	reading->contents = &contents;
	reading->names = dat_names_new(&contents, file);
	if (!reading->names)
		return false;
	start(reading, writer);
	ok = dat_merge(file, &contents, (struct dat_visitor){ read_event, end_stream, reading }) &&
	     has_events(reading) && finish(reading, writer);
	clear(reading);
	return ok;
}

bool trace_dat_translate(const char *name, int fd, struct writer *writer, GError **error)
{
	g_auto(dat_file_t) file = { 0 };

	if (dat_file_open(&file, name, fd) && translate(&file, writer))
		return true;
	g_propagate_error(error, g_steal_pointer(&file.error));
	return false;
}
