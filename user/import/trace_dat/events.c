// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/events.h"

#include <sys/mman.h>
#include <trace-cmd.h>
#include <xxhash.h>

#include "tracepoints/byte_order.h"
#include "base/text.h"
#include "import/ftrace/feed.h"
#include "import/trace_dat/names.h"
#include "import/trace_dat/printed.h"
#include "tracepoints/kinds.h"

#define NR_CACHED_COMMS 1024
#define MAX_RESIDENT_BYTES (8U << 20)

/* The library has this function, but its public header does not, so a later one may lack it. */
const char *tracecmd_get_cpustats(struct tracecmd_input *handle) __attribute__((weak));

/* What is done with the events of one type. */
struct plan {
	enum {
		UNUSED,
		DECODED,
		PRINTED,
		STACK,
		UNREADABLE
	} way;
	struct tep_event *event; /* NULL if the file does not describe it */
	struct tracepoint_layout layout;
};

struct reading {
	struct tep_handle *tep;
	struct feed *feed;
	struct tracepoint_decoder decoder;
	struct event_parser *parser;
	GString *line;
	struct trace_seq scratch;
	bool has_instances;
	const char *path; /* as the kernel gives it, or NULL */
	u64 resident_bytes; /* of events, since the file's pages were last given back */
	u64 unreadable;
	u64 backwards;
	struct {
		u32 tid;
		char comm[PWR_COMM_LEN];
	} comms[NR_CACHED_COMMS];
	struct plan *plans[G_MAXUINT16 + 1];
};

static enum field_form form_of(const struct tep_format_field *field)
{
	if (field->flags & TEP_FIELD_IS_DYNAMIC)
		return field->flags & TEP_FIELD_IS_RELATIVE ? FIELD_RELATIVE : FIELD_DYNAMIC;
	return field->flags & TEP_FIELD_IS_ARRAY ? FIELD_ARRAY : FIELD_SCALAR;
}

static bool lay_out(struct plan *plan, const struct tracepoint_kind *kind)
{
	g_autoptr(event_format_t) format = event_format_new(plan->event->name, plan->event->id);

	for (struct tep_format_field *field = plan->event->format.fields; field;
	     field = field->next)
		event_format_add(format, field->name, field->offset, field->size, form_of(field));
	return tracepoint_layout_init(&plan->layout, kind, format);
}

static struct plan *make_plan(struct reading *reading, u16 type)
{
	struct plan *plan = g_new0(struct plan, 1);
	const struct tracepoint_kind *kind;

	plan->event = tep_find_event(reading->tep, type);
	if (!plan->event)
		return plan;
	kind = tracepoint_kind_named(plan->event->name);
	if (kind)
		plan->way = lay_out(plan, kind) ? DECODED : UNREADABLE;
	else if (tracepoint_kind_is(&tracepoint_stack_kind, plan->event->name))
		plan->way = lay_out(plan, &tracepoint_stack_kind) ? STACK : UNUSED;
	else if (event_parser_knows(reading->parser, plan->event->name) ||
		 is_vendor_marker(plan->event))
		plan->way = PRINTED;
	return plan;
}

/* The name that the thread had at the end of the trace, which serves until an event gives one. */
static void add_comm(struct reading *reading, struct ftrace_record *record)
{
	typeof(&reading->comms[0]) cached = &reading->comms[record->tid % NR_CACHED_COMMS];

	if (cached->tid != record->tid) {
		const char *comm = tep_data_comm_from_pid(reading->tep, (int)record->tid);

		cached->tid = record->tid;
		ftrace_set_comm(cached->comm, comm,
				*comm == '<' && g_str_has_suffix(comm, ">") ? comm :
									      strchr(comm, '\0'));
	}
	memcpy(record->comm, cached->comm, PWR_COMM_LEN);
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

static bool read_printed(struct reading *reading, const struct plan *plan, struct tep_record *raw,
			 struct ftrace_record *record)
{
	const char *name;

	print_event(reading->line, &reading->scratch, plan->event, raw);
	switch (event_parser_read(reading->parser, reading->line->str, record, &name)) {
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
static bool read_fields(struct reading *reading, const struct plan *plan, struct tep_record *raw,
			struct tracepoint *event)
{
	tracepoint_read_common(event);
	switch (plan->way) {
	case DECODED:
		return tracepoint_read(event, &plan->layout);
	case PRINTED:
		return read_printed(reading, plan, raw, event->record) &&
		       event->record->cpu < MAX_CPUS;
	case UNUSED:
		unused_events_add(reading->feed->unused,
				  plan->event ? plan->event->name : "unknown");
		return true;
	default:
		return false;
	}
}

static void read_stack(struct reading *reading, const struct plan *plan, struct tep_record *raw)
{
	struct feed *feed = reading->feed;

	feed->events++;
	feed_begin_stack(feed, raw->cpu);
	if (feed->stack_owner)
		tracepoint_read_stack(&(struct tracepoint){ &reading->decoder, raw->data,
							    raw->size },
				      &plan->layout, true, &feed->stack);
	feed_end_stack(feed);
}

/* The library maps each CPU's part of a file whole, and every page that was read stays resident. */
static void give_back_pages(struct reading *reading)
{
	g_autofree char *maps = sysfs_text("/proc/self/maps");
	char *rest = maps;

	reading->resident_bytes = 0;
	for (char *line; (line = strsep(&rest, "\n"));) {
		const u64 start = g_ascii_strtoull(line, &line, 16);
		const u64 end = g_ascii_strtoull(line + !!*line, &line, 16);
		const char *path = strchr(line, '/');

		if (g_str_has_prefix(line, " r--p ") && path && !g_strcmp0(path, reading->path))
			madvise((void *)start, end - start, MADV_DONTNEED);
	}
}

static int read_record(struct tracecmd_input *input, struct tep_record *raw, int cpu, void *context)
{
	struct reading *reading = context;
	struct tracepoint event = { &reading->decoder, raw->data, raw->size };
	struct feed *feed = reading->feed;
	struct ftrace_record *record;
	u16 type;

	if ((u32)raw->cpu >= MAX_CPUS || raw->ts > MAX_TIME_NS)
		return -1;
	if (raw->missed_events)
		feed_add_loss(feed, raw->cpu, CLAMP(raw->missed_events, 0, G_MAXUINT32));
	if (raw->size < TRACEPOINT_COMMON_BYTES) {
		reading->unreadable++;
		return 0;
	}
	reading->resident_bytes += raw->size;
	if (G_UNLIKELY(reading->resident_bytes > MAX_RESIDENT_BYTES))
		give_back_pages(reading);
	type = load_number(raw->data, sizeof(type), reading->decoder.is_big_endian);
	if (G_UNLIKELY(!reading->plans[type]))
		reading->plans[type] = make_plan(reading, type);
	feed_cover(feed, raw->ts);
	if (reading->plans[type]->way == STACK) {
		read_stack(reading, reading->plans[type], raw);
		return 0;
	}
	event.record = record = reorder_blank(feed->reorder);
	record->time_ns = raw->ts;
	record->cpu = raw->cpu;
	if (read_fields(reading, reading->plans[type], raw, &event)) {
		feed->events++;
		if (!(record->flags & FT_EXACT_COMM) && record->tid != EVENT_NO_TASK)
			add_comm(reading, record);
		if (reading->has_instances) {
			record->instance = GPOINTER_TO_UINT(tracecmd_get_private(input));
			record->text_hash = hash_of(record, type);
		}
	} else {
		record->cpu = raw->cpu;
		record_discard(record);
		reading->unreadable++;
	}
	reading->backwards += !feed_follow(feed, record);
	feed_push(feed);
	return 0;
}

static void read_statistics(struct metadata *metadata, struct tracecmd_input *top)
{
	const char *text = tracecmd_get_cpustats ? tracecmd_get_cpustats(top) : NULL;
	g_auto(GStrv) lines = g_strsplit(text ?: "", "\n", -1);

	for (char **line = lines; *line; line++)
		metadata_read(metadata, g_strstrip(*line));
	metadata->buffers.nr_cpus = CLAMP(tep_get_cpus(tracecmd_get_tep(top)), 0, MAX_CPUS);
}

static void note_count(struct writer *writer, u64 count, const char *what, const char *outcome)
{
	g_autofree char *number = text_count((s64)count);

	if (count)
		writer_note(writer, "%s: %s; %s.", what, number, outcome);
}

static void finish(struct reading *reading, struct writer *writer)
{
	struct feed *feed = reading->feed;
	g_autofree char *lost = NULL;

	feed_drain(feed);
	lost = feed_describe_loss(feed);
	note_count(writer, feed->gaps, "Places where events were lost", lost);
	note_count(writer, reading->unreadable, "Events with missing fields",
		   "only their time stamps are used");
	note_count(writer, reading->backwards, "Events out of order", FEED_SORTS_BACK_IN);
	feed_finish(feed, "trace.dat");
}

bool trace_dat_translate(const char *name, int fd, struct writer *writer, GError **error)
{
	struct tracecmd_input *top = tracecmd_open_fd(fd, TRACECMD_FL_LOAD_NO_PLUGINS);
	g_autofree struct reading *reading = g_new0(struct reading, 1);
	g_autoptr(GPtrArray) inputs = g_ptr_array_new();
	g_autofree char *link = g_strdup_printf("/proc/self/fd/%d", fd);
	g_autofree char *path = g_file_read_link(link, NULL);

	if (!top)
		return false;
	g_ptr_array_add(inputs, top);
	for (int i = 0; i < tracecmd_buffer_instances(top); i++) {
		struct tracecmd_input *instance = tracecmd_buffer_instance_handle(top, i);

		if (!instance)
			return false;
		tracecmd_set_private(instance, GUINT_TO_POINTER(i + 1));
		g_ptr_array_add(inputs, instance);
	}
	reading->path = path;
	reading->has_instances = inputs->len > 1;
	reading->tep = tracecmd_get_tep(top);
	reading->feed = feed_new(writer);
	reading->parser = event_parser_new(reading->feed->functions);
	reading->line = g_string_new(NULL);
	trace_seq_init(&reading->scratch);
	tracepoint_decoder_init(&reading->decoder,
				trace_dat_names(reading->tep, reading->feed->functions), MAX_CPUS);
	reading->decoder.is_big_endian = tep_is_file_bigendian(reading->tep);
	reading->decoder.long_bytes = tep_get_long_size(reading->tep) == sizeof(u32) ? sizeof(u32) :
										       sizeof(u64);
	read_statistics(&reading->feed->metadata, top);
	if (tracecmd_iterate_events_multi((struct tracecmd_input **)inputs->pdata, (int)inputs->len,
					  read_record, reading) < 0)
		return false;
	if (!reading->feed->events)
		return fail(
			error,
			"%s has no events (read as trace.dat); record with events, such as 'trace-cmd record -e power:cpu_idle -e sched -e irq -e timer'",
			name);
	finish(reading, writer);
	return true;
}
