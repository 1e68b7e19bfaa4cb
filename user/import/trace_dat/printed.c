// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/printed.h"

bool is_vendor_marker(const struct tep_event *event)
{
	const char *format = event->print_fmt.format;

	return strstr(event->name, "mark_write") ||
	       (format && memchr(format, '|', strnlen(format, 3)));
}

static void add_text(GString *line, const char *text, size_t most)
{
	const size_t start = line->len;

	g_string_append_len(line, text, (gssize)strnlen(text, most));
	g_strdelimit(line->str + start, "\r\n", ' ');
}

static void add_field(GString *line, struct tep_format_field *field,
		      const struct tep_record *record)
{
	struct tep_handle *tep = field->event->tep;
	const char *data = record->data;
	int offset = field->offset, size = field->size ?: record->size - offset;

	if (offset < 0 || size < 0 || offset + size > record->size)
		return;
	if (field->flags & TEP_FIELD_IS_DYNAMIC) {
		u32 place = tep_read_number(tep, data + offset, size);

		offset = (int)(place & 0xffff) +
			 (field->flags & TEP_FIELD_IS_RELATIVE ? offset + size : 0);
		size = CLAMP(record->size - offset, 0, (int)(place >> 16));
	}
	g_string_append_c(line, ' ');
	g_string_append(line, field->name);
	g_string_append_c(line, '=');
	if (field->flags & TEP_FIELD_IS_ARRAY || !field->size)
		add_text(line, data + offset, size);
	else
		g_string_append_printf(line, "%llu", tep_read_number(tep, data + offset, size));
}

/* Raw fields are quicker, but a vendor's marker, or a string that is a pointer, needs its format. */
static bool needs_format(const struct tep_event *event)
{
	const struct tep_format_field *first = event->format.fields;

	return is_vendor_marker(event) || !strcmp(event->name, "0") ||
	       (first && first->flags & TEP_FIELD_IS_POINTER && strstr(first->type, "char"));
}

void print_event(GString *line, struct trace_seq *scratch, struct tep_event *event,
		 struct tep_record *record)
{
	g_string_append_c(g_string_assign(line, event->name), ':');
	if (needs_format(event)) {
		trace_seq_reset(scratch);
		tep_print_event(event->tep, scratch, record, " %s", TEP_PRINT_INFO);
		add_text(line, scratch->buffer, scratch->len);
	} else {
		for (struct tep_format_field *field = event->format.fields; field;
		     field = field->next)
			add_field(line, field, record);
	}
	g_string_truncate(line, strlen(g_strchomp(line->str)));
}
