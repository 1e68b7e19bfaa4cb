// SPDX-License-Identifier: GPL-2.0
/* libtraceevent trusts its input and is not in every build, and only four kinds of line matter. */
#include "tracepoints/format.h"

#define PRINT_FORMAT "print fmt: \""

static struct event_format *event_format_new(const char *name, u16 type)
{
	struct event_format *format = g_new(struct event_format, 1);

	*format = (struct event_format){ intern(name), type,
					 g_array_new(FALSE, FALSE, sizeof(struct named_field)) };
	return format;
}

void event_format_free(struct event_format *format)
{
	g_array_unref(format->fields);
	g_free(format);
}

/* A field that no event has room for is left out. */
static void add_field(struct event_format *format, struct named_field named, u64 offset, u64 size)
{
	if (offset > G_MAXUINT16 || size > G_MAXUINT16)
		return;
	named.field.offset = offset;
	named.field.size = size;
	format->nr_common += format->nr_common == format->fields->len &&
			     g_str_has_prefix(named.name, "common_");
	g_array_append_val(format->fields, named);
}

struct field event_format_field(const struct event_format *format, const char *name)
{
	for (guint i = 0; i < format->fields->len; i++) {
		const struct named_field *named = &g_array_index(format->fields, struct named_field,
								 i);

		if (!strcmp(named->name, name))
			return named->field;
	}
	return (struct field){ 0 };
}

/* "TYPE NAME[LENGTH]; offset:N; size:N;" */
static void parse_field(struct event_format *format, char *text)
{
	char *end = strchr(text, ';'), *name;
	const char *offset = end ? strstr(end, "offset:") : NULL;
	const char *size = end ? strstr(end, "size:") : NULL;
	enum field_form form = FIELD_SCALAR;

	if (!offset || !size)
		return;
	*end = '\0';
	if (end > text && end[-1] == ']' && strchr(text, '[')) {
		end = strrchr(text, '[');
		*end = '\0';
		form = FIELD_ARRAY;
	}
	for (name = end; name > text && (g_ascii_isalnum(name[-1]) || name[-1] == '_');)
		name--;
	if (strstr(text, "__data_loc"))
		form = FIELD_DYNAMIC;
	else if (strstr(text, "__rel_loc"))
		form = FIELD_RELATIVE;
	add_field(format,
		  (struct named_field){ intern(name),
					{ .form = form },
					strchr(text, '*') && strstr(text, "char") },
		  g_ascii_strtoull(offset + strlen("offset:"), NULL, 10),
		  g_ascii_strtoull(size + strlen("size:"), NULL, 10));
}

static bool has_bar_first(const char *print_format)
{
	const size_t before = strcspn(print_format, "|\"");

	return before < 3 && print_format[before] == '|';
}

u16 event_format_type(const char *text, size_t size)
{
	const char *at = memmem(text, size, "\nID: ", strlen("\nID: "));
	u32 type = 0;

	if (!at)
		return 0;
	for (at += strlen("\nID: "); at < text + size && g_ascii_isdigit(*at); at++) {
		type = 10 * type + *at - '0';
		if (type > G_MAXUINT16)
			return 0;
	}
	return type;
}

struct event_format *event_format_parse(const char *text, size_t size)
{
	g_autofree char *copy = g_strndup(text, size);
	struct event_format *format = NULL;
	const char *name = NULL;
	char *rest = copy;
	guint64 type;

	for (char *line; (line = strsep(&rest, "\n"));) {
		line = g_strstrip(line);
		if (g_str_has_prefix(line, "name: "))
			name = line + strlen("name: ");
		else if (format && g_str_has_prefix(line, "field:"))
			parse_field(format, line + strlen("field:"));
		else if (format && g_str_has_prefix(line, PRINT_FORMAT))
			format->prints_bar_first = has_bar_first(line + strlen(PRINT_FORMAT));
		else if (name && !format && g_str_has_prefix(line, "ID: ") &&
			 g_ascii_string_to_unsigned(line + strlen("ID: "), 10, 1, G_MAXUINT16,
						    &type, NULL))
			format = event_format_new(name, type);
	}
	return format;
}
