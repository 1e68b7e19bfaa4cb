// SPDX-License-Identifier: GPL-2.0
/* The events of a system suspend, as printed or raw. */
#include "import/ftrace/fields.h"
#include "translate/field_values.h"

/* Ends text at the last key, since a name may contain one, and returns what followed; or NULL. */
static char *cut_at(char *text, const char *key)
{
	char *at = text ? g_strrstr(text, key) : NULL;

	if (!at)
		return NULL;
	*at = '\0';
	return at + strlen(key);
}

/* Raw output may give a negative number as its 32 bits. */
static bool read_number(const char *text, s64 *value)
{
	char *end;

	if (!text)
		return false;
	*value = (s32)g_ascii_strtoll(text, &end, 0);
	return end > text;
}

/* "machine_suspend[1] begin", or "action=machine_suspend val=1 start=1". */
bool parse_suspend_phase(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	const bool is_raw = g_str_has_prefix(fields, "action=");
	const char *edge = cut_at(fields, is_raw ? " start=" : "] ");

	if (!read_number(cut_at(fields, is_raw ? " val=" : "["), &record->value) || !edge)
		return false;
	if (g_str_has_prefix(edge, is_raw ? "1" : "begin"))
		record->flags |= FT_BEGINS;
	else if (!g_str_has_prefix(edge, is_raw ? "0" : "end"))
		return false;
	field_set_phase(record, fields + (is_raw ? strlen("action=") : 0));
	return true;
}

/*
 * "DRIVER DEVICE, parent: ..." at the start and "DRIVER DEVICE, err=N" at the end; or
 * "device=DEVICE driver=DRIVER" before " parent=..." and " error=N".
 */
bool parse_device_callback(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	static const char *const keys[2][2] = { { ", err=", ", parent: " },
						{ " error=", " parent=" } };
	const bool is_raw = g_str_has_prefix(fields, "device="), begins = record->flags & FT_BEGINS;
	const char *rest = cut_at(fields, keys[is_raw][begins]);
	const char *driver = is_raw ? cut_at(fields, " driver=") : "";
	g_autofree char *device = NULL;

	if (!rest || !driver || (!begins && !read_number(rest, &record->value)))
		return false;
	device = g_strjoin(" ", driver, fields + (is_raw ? strlen("device=") : 0), NULL);
	record->name = intern(g_strstrip(device));
	return *record->name;
}

/* "NAME state=0x10001", or with "name=" before it. */
bool parse_wakeup_source(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	if (!cut_at(fields, " state="))
		return false;
	record->name = intern(fields + (g_str_has_prefix(fields, "name=") ? strlen("name=") : 0));
	return true;
}
