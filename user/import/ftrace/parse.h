/* SPDX-License-Identifier: GPL-2.0 */
/* The spellings of an ftrace line: those of tracefs, trace-cmd (plain, -R and -l) and perf script. */
#ifndef PWR_IMPORT_FTRACE_PARSE_H
#define PWR_IMPORT_FTRACE_PARSE_H

#include "translate/ftrace_record.h"

/* Flags of a record that only this folder knows of. A head sets the first two. */
#define FT_BY_PERF 0x2000
#define FT_LACKS_CPU 0x4000
#define FT_IS_SAMPLE 0x8000

/*
 * Reads the thread, CPU, flags and time stamp, and returns what follows them; NULL if this is no
 * event's line. *in_seconds is false for the time stamps of a clock that only counts.
 */
char *ftrace_parse_head(char *line, struct ftrace_record *record, bool *in_seconds);
/* The same for a line of perf's that has no CPU. */
char *ftrace_parse_head_without_cpu(char *line, struct ftrace_record *record);
/* The same for a sample of perf's that has no time. */
char *ftrace_parse_head_without_time(char *line, struct ftrace_record *record);
/* For perf's lines without a CPU, the option verbose or function_graph, whose line's end it cuts. */
char *ftrace_parse_rare_head(char *line, struct ftrace_record *record);
void ftrace_set_comm(char comm[PWR_COMM_LEN], const char *start, const char *end);

struct event_parser;

struct event_parser *event_parser_new(struct functions *functions);
void event_parser_free(struct event_parser *parser);
/* Whether the fields of an event of this name matter. */
bool event_parser_knows(const struct event_parser *parser, const char *name);

enum event_reading {
	EVENT_READ,
	EVENT_UNUSED, /* it is of a kind that does not matter */
	EVENT_LACKS_FIELD,
	EVENT_LACKS_NAME, /* the text does not start with an event's name and a colon */
};

/* Reads "NAME: FIELDS", which it changes. *name is set unless the name is lacking. */
enum event_reading event_parser_read(struct event_parser *parser, char *text,
				     struct ftrace_record *record, const char **name);

#endif
