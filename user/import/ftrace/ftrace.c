// SPDX-License-Identifier: GPL-2.0
/* One pass: lines become records, which go to the feed. */
#include "import/ftrace/ftrace.h"

#include <xxhash.h>

#include "base/text.h"
#include "import/ftrace/feed.h"

#define PERF_RECORD "PERF_RECORD_"
#define PERF_LOSS PERF_RECORD "LOST lost "

/* Lines of one kind that the user should hear of. */
struct anomaly {
	u64 count;
	u64 first_line;
};

struct reading {
	const struct ftrace_input *input;
	struct feed *feed;
	struct event_parser *parser;
	struct ftrace_record *held; /* of perf's last line, until its call chain is read; or NULL */
	u64 last_line; /* the number of the last line that is not blank */
	u64 last_unreadable;
	u64 last_foreign; /* the last line that is no event, if it has no line end; else 0 */
	struct anomaly losses, unreadable, nameless, foreign, backwards;
};

static void count(struct anomaly *anomaly, const struct text_line *line)
{
	if (!anomaly->count++)
		anomaly->first_line = line->number;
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
	kernel_stack_push(&reading->feed->stack,
			  functions_find(reading->feed->functions, text + strspn(text, "=> \t")));
}

static bool starts_stack(const char *text)
{
	return (*text == '<' && g_str_has_prefix(text, "<stack trace")) ||
	       (*text == 'k' && g_str_has_prefix(text, "kernel_stack:"));
}

/* Reads what follows the time stamp. False if only the time stamp can be used. */
static bool read_fields(struct reading *reading, const struct text_line *line, char *text,
			struct ftrace_record *record)
{
	const u32 line_cpu = record->cpu;
	const char *name;

	record->flags = 0;
	record->text_hash = XXH3_64bits(text, line->end - text);
	record->instance += reading->feed->metadata.nr_headers;
	switch (event_parser_read(reading->parser, text, record, &name)) {
	case EVENT_READ:
		/* A line without an end may have been cut in the number of its CPU. */
		return !line->unterminated || record->cpu == line_cpu;
	case EVENT_UNUSED:
		unused_events_add(reading->feed->unused, name);
		return true;
	case EVENT_LACKS_NAME:
		if (!line->unterminated)
			count(&reading->nameless, line);
		return !line->unterminated;
	default:
		return false;
	}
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
	count(&reading->losses, line);
	feed_add_loss(reading->feed, cpu, events);
	return true;
}

static bool read_other(struct reading *reading, const struct text_line *line, GError **error)
{
	const char *cpu = strstr(line->text, "CPU:");

	if (cpu && g_ascii_isdigit(cpu[strlen("CPU:")]) &&
	    (strstr(cpu, "[LOST ") || strstr(cpu, "EVENTS DROPPED]")))
		return read_loss(reading, line, cpu + strlen("CPU:"), error);
	if (metadata_read(&reading->feed->metadata, line->text))
		return check_cpu(reading, line,
				 MAX(reading->feed->metadata.buffers.nr_cpus, 1U) - 1, error);
	if (reading->feed->events && !reading->input->has_other_data) {
		count(&reading->foreign, line);
		reading->last_foreign = line->unterminated ? line->number : 0;
	}
	return true;
}

/* What 'perf script --show-lost-events' prints. */
static bool read_perf_loss(struct reading *reading, const struct text_line *line, const char *text,
			   const struct ftrace_record *record)
{
	if (!g_str_has_prefix(text, PERF_LOSS))
		return false;
	count(&reading->losses, line);
	feed_add_loss(reading->feed, record->cpu,
		      MIN(g_ascii_strtoull(text + strlen(PERF_LOSS), NULL, 10), G_MAXUINT32));
	return true;
}

static bool read_event(struct reading *reading, const struct text_line *line, char *text,
		       struct ftrace_record *record, GError **error)
{
	const bool is_by_perf = record->flags & FT_BY_PERF;
	struct feed *feed = reading->feed;
	const u32 line_cpu = record->cpu;

	/* systrace adds this line at time 0, which would stretch the trace back to the boot. */
	if (!record->time_ns && strstr(text, "trace_event_clock_sync"))
		return true;
	if (!check_cpu(reading, line, line_cpu, error))
		return false;
	if (is_by_perf && g_str_has_prefix(text, PERF_RECORD)) {
		if (!read_perf_loss(reading, line, text, record))
			unused_events_add(feed->unused, PERF_RECORD "*");
		return true;
	}
	/* A line that is cut before its event's name would pass for a sample that has none. */
	if (is_by_perf && (!line->unterminated || strpbrk(text, ":)")))
		perf_script_read_sample(feed->script, reading->parser, &text, record);
	if (!(record->flags & FT_IS_SAMPLE) &&
	    (record->flags & FT_LACKS_CPU || perf_script_lacks_times(feed->script)))
		return read_other(reading, line, error);
	feed_cover(feed, record->time_ns);
	if (starts_stack(text) && !(record->flags & FT_IS_SAMPLE)) {
		feed->events++;
		feed_begin_stack(feed, line_cpu);
		return true;
	}
	if (record->flags & FT_IS_SAMPLE || read_fields(reading, line, text, record)) {
		feed->events++;
	} else {
		record->cpu = line_cpu;
		record_discard(record);
		count(&reading->unreadable, line);
		reading->last_unreadable = line->number;
	}
	if (!check_cpu(reading, line, record->cpu, error) ||
	    (record_names_cpu(record) && !check_cpu(reading, line, record->id, error)))
		return false;
	if (!feed_follow(feed, record))
		count(&reading->backwards, line);
	if (is_by_perf)
		reading->held = record;
	else
		feed_push(feed);
	return true;
}

static void release_held(struct reading *reading)
{
	perf_script_end_chain(reading->feed->script, g_steal_pointer(&reading->held));
	feed_push(reading->feed);
}

/* Returns what follows it, or NULL if this is no event's line. */
static char *read_head(struct reading *reading, const struct text_line *line,
		       struct ftrace_record *record, bool *in_seconds)
{
	struct perf_script *script = reading->feed->script;
	char *text = NULL;

	if (!perf_script_lacks_times(script)) {
		text = ftrace_parse_head(line->text, record, in_seconds);
		if (text)
			return text;
		text = ftrace_parse_rare_head(line->text, record);
	}
	*in_seconds = true;
	if (text || *line->text == '#' || reading->input->has_other_data ||
	    (reading->feed->events && !perf_script_lacks_times(script)))
		return text;
	return perf_script_read_untimed_head(script, line->text, record);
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
	/* A frame that is cut short would give a part of its name. */
	if (reading->held && (!line->unterminated || line->end[-1] == ')') &&
	    perf_script_read_frame(reading->feed->script, line->text))
		return true;
	if (reading->held)
		release_held(reading);
	if (line->text[0] == '=' && line->text[1] == '>' && line->text[2] == ' ') {
		if (reading->feed->stack_owner)
			add_frame(reading, line->text);
		return true;
	}
	if (reading->feed->stack_owner)
		feed_end_stack(reading->feed);
	record = reorder_blank(reading->feed->reorder);
	text = read_head(reading, line, record, &in_seconds);
	/* "# " starts a comment, but a bare # may start a thread's name. */
	if (!text || (line->text[0] == '#' && g_ascii_isspace(line->text[1])))
		return read_other(reading, line, error);
	if (in_seconds)
		return read_event(reading, line, text, record, error);
	if (reading->feed->events || input->has_other_data)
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
	g_autofree char *lost = feed_describe_loss(reading->feed);

	reading->unreadable.count -= lacks_fields;
	reading->foreign.count -= lacks_head;
	note_anomaly(writer, &reading->losses, "Lost-event lines", lost);
	note_anomaly(writer, &reading->unreadable, "Events with missing fields",
		     "only their time stamps are used");
	note_anomaly(writer, &reading->nameless,
		     "Lines with a time stamp but no event's name after it",
		     "they are not understood, and only say which thread ran");
	note_anomaly(writer, &reading->foreign, "Lines that are no events", "they are skipped");
	note_anomaly(writer, &reading->backwards, "Events out of order", FEED_SORTS_BACK_IN);
	if (lacks_fields || lacks_head)
		writer_note(writer, "The last line (1 line) is cut short; the rest is used.");
}

static bool read_all(struct reading *reading, struct writer *writer, GError **error)
{
	const struct ftrace_input *input = reading->input;
	const struct perf_script *script = reading->feed->script;
	g_autoptr(lines_t) lines = lines_new(input->read, input->context);
	struct text_line line;

	while (lines_next(lines, &line))
		if (!read_line(reading, &line, error))
			return false;
	if (reading->held)
		release_held(reading);
	if (!reading->feed->events ||
	    (perf_script_lacks_times(script) && !perf_script_has_frames(script)))
		return fail(error, "%s has no events (read as %s); %s", input->name, input->kind,
			    input->advice);
	feed_drain(reading->feed);
	write_notes(reading, writer);
	return feed_finish(reading->feed, input->name, input->kind, error);
}

bool ftrace_import(const struct ftrace_input *input, struct writer *writer, GError **error)
{
	struct reading reading = { input, feed_new(writer) };
	bool ok;

	reading.parser = event_parser_new(reading.feed->functions);
	ok = read_all(&reading, writer, error);
	event_parser_free(reading.parser);
	feed_free(reading.feed);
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
			"import takes tracefs or 'trace-cmd report' text, trace.dat, perf.data, 'perf script' text, systrace HTML and 'atrace -z' output, recorded with events such as power:cpu_idle enabled",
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
