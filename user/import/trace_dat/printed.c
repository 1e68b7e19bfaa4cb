// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/printed.h"

#include <event-parse.h>

/* The events that are printed have a few short fields, and a damaged format may have thousands. */
#define MAX_FIELDS 64
#define MAX_LINE_BYTES (64U << 10)

struct printer {
	const struct dat_contents *contents;
	struct dat_names *names;
	GString *line;
	/* Most traces never need libtraceevent, so it is started by the first event that does. */
	struct tep_handle *tep;
	struct trace_seq printed;
	u8 was_parsed[G_MAXUINT16 + 1]; /* by type, as is the next */
	u8 starts_with_letter[G_MAXUINT16 + 1];
};

struct printer *printer_new(const struct dat_contents *contents, struct dat_names *names)
{
	struct printer *printer = g_new0(struct printer, 1);

	printer->contents = contents;
	printer->names = names;
	printer->line = g_string_new(NULL);
	return printer;
}

void printer_free(struct printer *printer)
{
	if (printer->tep) {
		trace_seq_destroy(&printer->printed);
		tep_free(printer->tep);
	}
	g_string_free(printer->line, TRUE);
	g_free(printer);
}

bool is_vendor_marker(const struct event_format *format)
{
	return strstr(format->name, "mark_write") || format->prints_bar_first;
}

static void add_text(GString *line, const char *text, size_t most)
{
	const size_t start = line->len;

	g_string_append_len(line, text, (gssize)strnlen(text, most));
	g_strdelimit(line->str + start, "\r\n", ' ');
}

static void add_field(GString *line, const struct named_field *named,
		      const struct tracepoint *event)
{
	const bool is_big_endian = event->decoder->is_big_endian;
	const struct field field = named->field;
	u32 offset = field.offset, size = field.size;

	if (offset + size > event->size)
		return;
	if (field.form >= FIELD_DYNAMIC) {
		const u32 place = load_number(event->data + offset, size, is_big_endian);

		offset = (place & 0xffff) + (field.form == FIELD_RELATIVE ? offset + size : 0);
		offset = MIN(offset, event->size);
		size = MIN(place >> 16, event->size - offset);
	} else if (!size) {
		size = event->size - offset;
	}
	g_string_append_c(line, ' ');
	g_string_append(line, named->name);
	g_string_append_c(line, '=');
	if (field.form >= FIELD_ARRAY || !field.size)
		add_text(line, (const char *)event->data + offset, size);
	else
		g_string_append_printf(line, "%llu",
				       load_number(event->data + offset, size, is_big_endian));
}

static char *resolve_function(void *names, unsigned long long *address, char **module)
{
	const struct kallsym found = dat_names_function(names, *address);

	*address = found.span.start;
	*module = (char *)found.module;
	return (char *)found.symbol;
}

static bool start_library(struct printer *printer, const struct tracepoint_decoder *decoder)
{
	g_autofree char *strings = bytes_to_text(printer->contents->strings);
	struct tep_handle *tep = tep_alloc();

	if (!tep)
		return false;
	tep_set_file_bigendian(tep, decoder->is_big_endian ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_local_bigendian(tep, tep_is_bigendian() ? TEP_BIG_ENDIAN : TEP_LITTLE_ENDIAN);
	tep_set_long_size(tep, decoder->long_bytes);
	tep_set_function_resolver(tep, resolve_function, printer->names);
	tep_parse_printk_formats(tep, strings);
	trace_seq_init(&printer->printed);
	printer->tep = tep;
	return true;
}

/* libtraceevent 1.7 cannot print %c, so a marker's letter is printed as a number, and put back. */
static void parse_format(struct printer *printer, u16 type)
{
	static const char letter_first[] = "print fmt: \"%c";
	const struct bytes *own = g_hash_table_lookup(printer->contents->formats,
						      GUINT_TO_POINTER(type));
	g_autofree char *text = bytes_to_text(*own);
	char *found = strstr(text, letter_first);

	if (found)
		found[strlen(letter_first) - 1] = 'd';
	printer->starts_with_letter[type] = found != NULL;
	printer->was_parsed[type] = true;
	tep_parse_event(printer->tep, text, strlen(text), "trace");
}

static void add_formatted(struct printer *printer, u16 type, const struct tracepoint *event)
{
	struct tep_record record = { .data = (void *)event->data, .size = (int)event->size };
	char *text;

	if (!printer->tep && !start_library(printer, event->decoder))
		return;
	if (!printer->was_parsed[type])
		parse_format(printer, type);
	if (!tep_find_event(printer->tep, type))
		return;
	trace_seq_reset(&printer->printed);
	tep_print_event(printer->tep, &printer->printed, &record, "%s", TEP_PRINT_INFO);
	trace_seq_terminate(&printer->printed);
	text = printer->printed.buffer;
	g_string_append_c(printer->line, ' ');
	if (printer->starts_with_letter[type])
		g_string_append_c(printer->line, (char)strtol(text, &text, 10) ?: '?');
	add_text(printer->line, text, printer->printed.len);
}

static const struct named_field *field_at(const struct event_format *format, guint index)
{
	return &g_array_index(format->fields, struct named_field, index);
}

static void add_fields(GString *line, const struct event_format *format,
		       const struct tracepoint *event)
{
	const guint end = MIN(format->fields->len, MAX_FIELDS);

	for (guint i = format->nr_common; i < end && line->len < MAX_LINE_BYTES; i++)
		add_field(line, field_at(format, i), event);
}

/* Raw fields are quicker, but a vendor's marker, or a string that is a pointer, needs its format. */
static bool needs_format(const struct event_format *format)
{
	return is_vendor_marker(format) || !strcmp(format->name, "0") ||
	       (format->nr_common < format->fields->len &&
		field_at(format, format->nr_common)->points_to_text);
}

char *printer_print(struct printer *printer, const struct event_format *format,
		    const struct tracepoint *event)
{
	GString *line = printer->line;

	g_string_append_c(g_string_assign(line, format->name), ':');
	if (needs_format(format))
		add_formatted(printer, format->type, event);
	else
		add_fields(line, format, event);
	return g_strchomp(line->str);
}
