// SPDX-License-Identifier: GPL-2.0
/* One pass: lines become records, a window puts those in order, and they are translated. */
#include "import/ftrace/ftrace.h"

#include <xxhash.h>

#include "base/sysfs.h"
#include "base/text.h"
#include "import/ftrace/metadata.h"
#include "import/ftrace/parse.h"
#include "import/ftrace/unused_events.h"
#include "import/ftrace/duplicates.h"
#include "import/ftrace/reorder.h"
#include "translate/translate.h"

/* The last record that was read for a CPU. */
struct last_record {
	u64 time_ns;
	struct ftrace_record *record;
	u64 sequence; /* if the record's differs, it has left the window */
};

/* Lines of one kind that the user should hear of. */
struct anomaly {
	u64 count;
	u64 first_line;
};

struct reading {
	const struct ftrace_input *input;
	struct functions *functions;
	struct event_parser *parser;
	struct reorder *reorder;
	struct duplicates *duplicates;
	struct translator *translator;
	struct unused_events *unused;
	struct metadata metadata;

	struct ftrace_record *stack_owner; /* the record whose stack the next lines are */
	struct kernel_stack stack;

	u64 events;
	u64 first_ns;
	u64 last_ns;
	u64 lost_events;
	u64 copies; /* of events that another buffer instance gave */
	u64 last_line; /* the number of the last line that is not blank */
	u64 last_unreadable;
	u64 last_foreign; /* the last line that is no event, if it has no line end; else 0 */
	struct anomaly losses, unreadable, nameless, foreign, backwards;
	struct last_record last[MAX_CPUS];
};

static void count(struct anomaly *anomaly, const struct text_line *line)
{
	if (!anomaly->count++)
		anomaly->first_line = line->number;
}

static void translate(struct reading *reading, const struct ftrace_record *record)
{
	if (duplicates_is_copy(reading->duplicates, record))
		reading->copies++;
	else
		translator_add(reading->translator, record);
}

static void push(struct reading *reading)
{
	const struct ftrace_record *earliest = reorder_push(reading->reorder);

	if (earliest)
		translate(reading, earliest);
}

static bool check_cpu(const struct reading *reading, const struct text_line *line, u64 cpu,
		      GError **error)
{
	return cpu < MAX_CPUS ||
	       fail(error, "%s, line %llu: CPU %llu is past the limit of %d; remove its lines",
		    reading->input->name, line->number, cpu, MAX_CPUS - 1);
}

/* "=> NAME", and from trace-cmd " (ADDRESS)". */
static void add_frame(struct reading *reading, char *text)
{
	char *address = strstr(text, " (") ?: strstr(text, " <");

	if (address)
		*address = '\0';
	kernel_stack_push(&reading->stack,
			  functions_find(reading->functions, text + strspn(text, "=> \t")));
}

static void end_stack(struct reading *reading)
{
	if (reading->stack.count)
		reading->stack_owner->stack = functions_stack(reading->functions, &reading->stack);
	reading->stack.count = 0;
	reading->stack_owner = NULL;
}

static bool starts_stack(const char *text)
{
	return (*text == '<' && g_str_has_prefix(text, "<stack trace")) ||
	       (*text == 'k' && g_str_has_prefix(text, "kernel_stack:"));
}

/* A stack is an event of its own, just after the one that it belongs to. */
static void begin_stack(struct reading *reading, struct last_record *last)
{
	struct ftrace_record *owner = g_steal_pointer(&last->record);

	if (owner && owner->sequence == last->sequence &&
	    (owner->type == FT_TIMER_START || owner->type == FT_TIMER_CANCEL ||
	     owner->type == FT_WORK_QUEUE))
		reading->stack_owner = owner;
}

static bool names_cpu(const struct ftrace_record *record)
{
	return record->type >= FT_FREQUENCY && record->type <= FT_HOTPLUG_STEP_END;
}

/* Reads what follows the time stamp. False if only the time stamp can be used. */
static bool read_fields(struct reading *reading, const struct text_line *line, char *text,
			struct ftrace_record *record)
{
	const u32 line_cpu = record->cpu;
	const char *name;

	record->text_hash = XXH3_64bits(text, line->end - text);
	record->instance += reading->metadata.nr_headers;
	switch (event_parser_read(reading->parser, text, record, &name)) {
	case EVENT_READ:
		/* A line without an end may have been cut in the number of its CPU. */
		return !line->unterminated || record->cpu == line_cpu;
	case EVENT_UNUSED:
		unused_events_add(reading->unused, name);
		return true;
	case EVENT_LACKS_NAME:
		if (!line->unterminated)
			count(&reading->nameless, line);
		return !line->unterminated;
	default:
		return false;
	}
}

/* Of an event's copies only the first is used, so a stack that follows any of them belongs to it. */
static bool is_copy_of_last(const struct last_record *last, const struct ftrace_record *record)
{
	return last->record && last->record->sequence == last->sequence && record->text_hash &&
	       last->record->text_hash == record->text_hash &&
	       last->record->instance != record->instance && last->time_ns <= record->time_ns;
}

static bool read_event(struct reading *reading, const struct text_line *line, char *text,
		       struct ftrace_record *record, GError **error)
{
	const u32 line_cpu = record->cpu;
	struct last_record *last;

	/* systrace adds this line at time 0, which would stretch the trace back to the boot. */
	if (!record->time_ns && strstr(text, "trace_event_clock_sync"))
		return true;
	if (!check_cpu(reading, line, line_cpu, error))
		return false;
	reading->first_ns = MIN(reading->first_ns, record->time_ns);
	reading->last_ns = MAX(reading->last_ns, record->time_ns);
	if (starts_stack(text)) {
		reading->events++;
		begin_stack(reading, &reading->last[line_cpu]);
		return true;
	}
	if (!read_fields(reading, line, text, record)) {
		*record = (struct ftrace_record){
			.time_ns = record->time_ns,
			.sequence = record->sequence,
			.cpu = line_cpu,
			.tid = EVENT_NO_TASK,
			.text = record->text,
		};
		count(&reading->unreadable, line);
		reading->last_unreadable = line->number;
	} else {
		reading->events++;
	}
	if (!check_cpu(reading, line, record->cpu, error) ||
	    (names_cpu(record) && !check_cpu(reading, line, record->id, error)))
		return false;
	last = &reading->last[record->cpu];
	if (record->time_ns < last->time_ns)
		count(&reading->backwards, line);
	if (!is_copy_of_last(last, record))
		*last = (struct last_record){ record->time_ns, record, record->sequence };
	push(reading);
	return true;
}

/* The gap starts at the CPU's last event so far. events is 0 if their number is not known. */
static void push_loss(struct reading *reading, u32 cpu, u32 events)
{
	struct ftrace_record *record = reorder_blank(reading->reorder);

	record->type = FT_LOST;
	record->cpu = cpu;
	record->tid = EVENT_NO_TASK;
	record->time_ns = reading->last[cpu].time_ns;
	record->value = events;
	reading->metadata.buffers.has_uncounted_loss |= !events;
	reading->last[cpu].record = NULL;
	push(reading);
}

/* "CPU:1 [LOST 52 EVENTS]" or "CPU:1 [52 EVENTS DROPPED]", either also without the number. */
static bool read_loss(struct reading *reading, const struct text_line *line, const char *cpu_text,
		      GError **error)
{
	char *rest;
	const u64 cpu = g_ascii_strtoull(cpu_text, &rest, 10);
	const u64 stated = g_ascii_strtoull(rest + strcspn(rest, "0123456789"), NULL, 10);
	const u32 events = MIN(stated, G_MAXUINT32);

	if (!check_cpu(reading, line, cpu, error))
		return false;
	reading->lost_events += MAX(events, 1U);
	count(&reading->losses, line);
	push_loss(reading, cpu, events);
	return true;
}

static bool read_other(struct reading *reading, const struct text_line *line, GError **error)
{
	const char *cpu = strstr(line->text, "CPU:");

	if (cpu && g_ascii_isdigit(cpu[strlen("CPU:")]) &&
	    (strstr(cpu, "[LOST ") || strstr(cpu, "EVENTS DROPPED]")))
		return read_loss(reading, line, cpu + strlen("CPU:"), error);
	if (metadata_read(&reading->metadata, line->text))
		return check_cpu(reading, line, MAX(reading->metadata.buffers.nr_cpus, 1U) - 1,
				 error);
	if (reading->events && !reading->input->has_other_data) {
		count(&reading->foreign, line);
		reading->last_foreign = line->unterminated ? line->number : 0;
	}
	return true;
}

static bool read_line(struct reading *reading, const struct text_line *line, GError **error)
{
	const struct ftrace_input *input = reading->input;
	struct ftrace_record *record;
	bool in_seconds;
	char *text;

	if (line->too_long && !input->has_other_data)
		return fail(error,
			    "%s, line %llu: longer than the limit of %d KiB, so this is no %s; %s",
			    input->name, line->number, MAX_LINE_KIB, input->kind, input->advice);
	if (!*line->text)
		return true;
	reading->last_line = line->number;
	if (line->text[0] == '=' && line->text[1] == '>' && line->text[2] == ' ') {
		if (reading->stack_owner)
			add_frame(reading, line->text);
		return true;
	}
	if (reading->stack_owner)
		end_stack(reading);
	record = reorder_blank(reading->reorder);
	text = ftrace_parse_head(line->text, record, &in_seconds);
	if (!text) {
		text = ftrace_parse_graph_head(line->text, record);
		in_seconds = true;
	}
	/* "# " starts a comment, but a bare # may start a thread's name. */
	if (!text || (line->text[0] == '#' && g_ascii_isspace(line->text[1])))
		return read_other(reading, line, error);
	if (in_seconds)
		return read_event(reading, line, text, record, error);
	if (reading->events || input->has_other_data)
		return read_other(reading, line, error);
	return fail(
		error,
		"%s, line %llu: the time stamp is a count, not seconds; record with trace_clock set to local, mono or boot",
		input->name, line->number);
}

static void note_anomaly(struct writer *writer, const struct anomaly *anomaly, const char *what,
			 const char *outcome)
{
	g_autofree char *number = text_count((s64)anomaly->count);

	if (anomaly->count)
		writer_note(writer, "%s: %s (the first is line %llu); %s.", what, number,
			    anomaly->first_line, outcome);
}

static void write_notes(struct reading *reading, struct writer *writer)
{
	const bool lacks_fields = reading->last_unreadable == reading->last_line;
	const bool lacks_head = reading->last_foreign == reading->last_line;
	g_autofree char *lost = g_strdup_printf(
		"at least %llu events are missing, and a CPU's state is unknown across its gaps",
		reading->lost_events);
	g_autofree char *copies = text_count((s64)reading->copies);

	reading->unreadable.count -= lacks_fields;
	reading->foreign.count -= lacks_head;
	note_anomaly(writer, &reading->losses, "Lost-event lines", lost);
	note_anomaly(writer, &reading->unreadable, "Events with missing fields",
		     "only their time stamps are used");
	note_anomaly(writer, &reading->nameless,
		     "Lines with a time stamp but no event's name after it",
		     "they are not understood, and only say which thread ran");
	note_anomaly(writer, &reading->foreign, "Lines that are no events", "they are skipped");
	note_anomaly(writer, &reading->backwards, "Events out of order",
		     "they are sorted back in, within a window of " G_STRINGIFY(
			     REORDER_WINDOW) " events");
	if (lacks_fields || lacks_head)
		writer_note(writer, "The last line (1 line) is cut short; the rest is used.");
	if (reading->copies)
		writer_note(
			writer,
			"Events that were also in another buffer instance: %s; each counts once.",
			copies);
	unused_events_note(reading->unused, writer);
}

/* Adds the loss that only the buffers' statistics tell of. */
static void add_stated_loss(struct reading *reading)
{
	struct metadata *metadata = &reading->metadata;
	struct buffer_stats *buffers = &metadata->buffers;

	/*
	 * Lost-event lines show where the overruns were, but have a number only if the kernel had
	 * room for it in the page. The statistics then give the rest.
	 */
	if (metadata->overruns > reading->lost_events && !buffers->overwritten) {
		buffers->overwritten = metadata->overruns - reading->lost_events;
		buffers->wrapped |= !reading->losses.count;
		buffers->has_uncounted_loss = false;
		reading->lost_events = metadata->overruns;
	}
	for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
		if (metadata->dropped[cpu])
			push_loss(reading, cpu, metadata->dropped[cpu]);
}

static bool read_all(struct reading *reading, struct writer *writer, GError **error)
{
	const struct ftrace_input *input = reading->input;
	g_autoptr(lines_t) lines = lines_new(input->read, input->context);
	const struct ftrace_record *record;
	struct text_line line;

	while (lines_next(lines, &line))
		if (!read_line(reading, &line, error))
			return false;
	if (!reading->events)
		return fail(error, "%s has no events (read as %s); %s", input->name, input->kind,
			    input->advice);
	end_stack(reading);
	add_stated_loss(reading);
	while ((record = reorder_drain(reading->reorder)))
		translate(reading, record);
	writer_property(writer, "imported_from", "%s", input->kind);
	writer_property(writer, "imported_events", "%llu", reading->events - reading->copies);
	write_notes(reading, writer);
	translator_finish(reading->translator, reading->first_ns, reading->last_ns,
			  &reading->metadata.buffers, reading->metadata.dumped_pids);
	return true;
}

bool ftrace_import(const struct ftrace_input *input, struct writer *writer, GError **error)
{
	g_autofree struct reading *reading = g_new0(struct reading, 1);
	bool ok;

	reading->input = input;
	reading->first_ns = G_MAXUINT64;
	reading->functions = functions_new();
	reading->parser = event_parser_new(reading->functions);
	reading->reorder = reorder_new();
	reading->translator = translator_new(writer, reading->functions);
	reading->duplicates = duplicates_new();
	reading->unused = unused_events_new();
	metadata_init(&reading->metadata);
	ok = read_all(reading, writer, error);
	metadata_clear(&reading->metadata);
	unused_events_free(reading->unused);
	duplicates_free(reading->duplicates);
	translator_free(reading->translator);
	reorder_free(reading->reorder);
	event_parser_free(reading->parser);
	functions_free(reading->functions);
	return ok;
}

static bool takes_anything(const struct import_source *source)
{
	return true;
}

static bool import_text(struct import_source *source, struct writer *writer, GError **error)
{
	const struct ftrace_input input = {
		.name = source->name,
		.kind = "ftrace text",
		.advice =
			"import takes tracefs or 'trace-cmd report' text, trace.dat, systrace HTML and 'atrace -z' output, recorded with events such as power:cpu_idle enabled",
		.read = read_from_file,
		.context = source->stream,
	};

	return ftrace_import(&input, writer, error);
}

static const struct importer text_importer = {
	.order = IMPORT_ORDER_LAST,
	.recognises = takes_anything,
	.import = import_text,
};
DEFINE_IMPORTER(text_importer);
