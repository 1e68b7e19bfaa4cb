// SPDX-License-Identifier: GPL-2.0
/* The events of timers and work items, which each have an address and a callback. */
#include "import/ftrace/fields.h"
#include "translate/field_values.h"

/* Returns what follows the function and its module. */
char *parse_function(struct event_parser *parser, char *text, struct ftrace_record *record)
{
	char *end = text ? strchrnul(text, ' ') : NULL;
	char saved;

	if (end == text)
		return NULL;
	if (end[0] && end[1] == '[' && strchr(end, ']'))
		end = strchr(end, ']') + 1;
	/* trace-cmd appends "/0x0" in hrtimer events, which must not make it another function. */
	else if (end - text > 4 && !memcmp(end - 4, "/0x0", 4))
		end -= 4;
	saved = *end;
	*end = '\0';
	record->function = functions_find(parser->functions, text);
	*end = saved;
	return end;
}

/* Early in a boot, and under kptr_restrict, every address is the same word: that gives 0. */
static char *read_address(char *fields, struct ftrace_record *record)
{
	char *value = after(fields, "=");

	return number_in(value, 16, &record->timer) ?: value;
}

bool parse_timer(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	return read_address(fields, record);
}

static bool is_deferrable(const char *fields, char *flags, const struct kernel_function *callback)
{
	u64 bits;

	/*
	 * trace-cmd and perf, which write addresses with 0x, print these letters for any timer.
	 * One deferrable timer runs ten times a second on every machine, so it is known by name.
	 */
	if (flags && g_str_has_prefix(fields, "timer=0x") && strstr(flags, "D|P|I"))
		return !strcmp(callback->name, "tcp_orphan_update");
	if (number_in(flags, 10, &bits))
		return bits & KERNEL_TIMER_DEFERRABLE;
	return flags && strchr(flags, 'D');
}

bool parse_timer_start(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = parse_function(parser, after(read_address(fields, record), " function="),
				  record);
	u64 soft;

	at = after(at, " expires=");
	if (!at)
		return false;
	at = read_value(at, record) ?: at;
	if (!(record->flags & FT_WHEEL)) {
		if (!record->timer && number_in(after(at, " softexpires="), 10, &soft))
			record->id = MIN((u64)record->value - soft, G_MAXUINT32);
		if (strstr(at, " was_armed="))
			record->flags |= FT_CANCELS_ARE_REAL;
		return true;
	}
	if (is_deferrable(fields, after(at, " flags="), record->function))
		record->flags |= FT_DEFERRABLE;
	return true;
}

bool parse_expiry(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = read_address(fields, record);

	read_value(after(at, " now="), record);
	return parse_function(parser, after(at, " function="), record);
}

bool parse_work(struct event_parser *parser, char *fields, struct ftrace_record *record)
{
	char *at = after(fields, " function");

	/* "work struct=ADDRESS" or "work struct ADDRESS", or raw "work=ADDRESS". */
	number_in(after(fields, "struct ") ?: after(fields, "="), 16, &record->timer);
	return at && *at && parse_function(parser, at + 1, record);
}
