/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The parsers of each event's fields, and what they scan text with. A parser may change its text,
 * and returns false if a field is missing.
 */
#ifndef PWR_IMPORT_FTRACE_FIELDS_H
#define PWR_IMPORT_FTRACE_FIELDS_H

#include "import/ftrace/parse.h"

struct event_parser {
	struct functions *functions;
	GHashTable *spellings;
	GHashTable *irq_names; /* interned; intern() takes a lock */
};

/* What follows the first key in text, or NULL. text may be NULL, here and below. */
static inline char *after(char *text, const char *key)
{
	const size_t size = strlen(key);

	if (text && strncmp(text, key, size) != 0)
		text = strstr(text, key);
	return text ? text + size : NULL;
}

/* Returns what follows the number, or NULL. "0x" makes it hexadecimal; it may be negative. */
static inline char *number_in(char *text, u32 base, u64 *value)
{
	const bool negative = text && *text == '-';
	const char *digits;
	u64 sum = 0;

	if (!text)
		return NULL;
	text += negative;
	if (text[0] == '0' && text[1] == 'x') {
		text += 2;
		base = 16;
	}
	for (digits = text;; text++) {
		const u32 digit = (u8)(*text - '0'), letter = (u8)((*text | 0x20) - 'a');

		if (digit > 9 && (base == 10 || letter > 5))
			break;
		sum = sum * base + (digit > 9 ? letter + 10 : digit);
	}
	*value = negative ? -sum : sum;
	return text > digits ? text : NULL;
}

static inline char *read_id(char *text, u32 *id)
{
	u64 value = 0;

	text = number_in(text, 10, &value);
	*id = value;
	return value <= PWR_ID_MASK ? text : NULL;
}

static inline char *read_value(char *text, struct ftrace_record *record)
{
	return number_in(text, 10, (u64 *)&record->value);
}

/* cpu_fields.c */
bool parse_idle(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_frequency(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_hotplug(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_hotplug_step(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_tick_stop(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_polling_wake(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_irq(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_irq_exit(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_softirq(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_ipi(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_ipi_raise(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_ipi_send(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_call(struct event_parser *parser, char *fields, struct ftrace_record *record);

/* thread_fields.c */
bool parse_switch(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_wake(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_wakeup(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_fork(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_new_task(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_rename(struct event_parser *parser, char *fields, struct ftrace_record *record);

/* timer_fields.c */
bool parse_timer(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_timer_start(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_expiry(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_work(struct event_parser *parser, char *fields, struct ftrace_record *record);
char *parse_function(struct event_parser *parser, char *text, struct ftrace_record *record);

/* marker_fields.c */
bool parse_marker(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_other_marker(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_print(struct event_parser *parser, char *fields, struct ftrace_record *record);

/* suspend_fields.c */
bool parse_suspend_phase(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_device_callback(struct event_parser *parser, char *fields, struct ftrace_record *record);
bool parse_wakeup_source(struct event_parser *parser, char *fields, struct ftrace_record *record);

#endif
