// SPDX-License-Identifier: GPL-2.0
/* What programs write to trace_marker, and what drivers write in the same forms. */
#include "import/ftrace/fields.h"

/*
 * The kernel traces a frequency only when it changes, so devlib (LISA, Workload Automation) writes
 * each CPU's as a marker at the start and the end. A writer's address may come before the text.
 */
static bool is_frequency_marker(char *text)
{
	if (g_str_has_prefix(text, "0x"))
		text = after(text, ": ");
	return text && *text == 'c' &&
	       (g_str_has_prefix(text, "cpu_frequency_devlib:") ||
		g_str_has_prefix(text, "cpu_frequency:"));
}

bool parse_marker(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	if (is_frequency_marker(fields) && parse_frequency(parser, fields, record)) {
		record->type = FT_FREQUENCY;
		return true;
	}
	if (!record->text)
		record->text = g_string_new(NULL);
	g_string_append_len(g_string_truncate(record->text, 0), fields,
			    (gssize)strnlen(fields, PWR_MARKER_MAX - 1));
	return true;
}

/* Where atrace's "B|PID|..." or the like starts: at once, or after a function's name. Or NULL. */
static char *find_atrace(char *text)
{
	for (int tries = 0; tries < 2; tries++) {
		text += strspn(text, " \t");
		if (!strcmp(text, "E") || !strcmp(text, "E|") ||
		    (*text && strchr("BECSFGHIN", *text) && text[1] == '|' &&
		     g_ascii_isdigit(text[2])))
			return text;
		text += strcspn(text, ": =");
		if (*text++ != ':')
			break;
	}
	return NULL;
}

/* Drivers write markers under any event's name, or by trace_printk(). False if this is none. */
bool parse_other_marker(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *marker = find_atrace(fields);

	if (!marker)
		return false;
	record->type = FT_MARKER;
	record->flags = 0;
	record->id = 0;
	return parse_marker(parser, marker, record);
}

/* trace-cmd names the writing function first, or gives its address. */
bool parse_print(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *text = NULL;

	if (g_str_has_prefix(fields, "ip="))
		text = after(fields, " buf=");
	else if (g_str_has_prefix(fields, "tracing_mark_write") || g_str_has_prefix(fields, "0x"))
		text = after(fields, ":");
	else
		text = find_atrace(fields);
	return parse_marker(parser, text ? text + strspn(text, " \t") : fields, record);
}
