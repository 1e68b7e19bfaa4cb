/* SPDX-License-Identifier: GPL-2.0 */
/* One line of `perf stat` output: plain, -x or -j, in any locale. */
#ifndef PWR_IMPORT_PERF_STAT_LINE_H
#define PWR_IMPORT_PERF_STAT_LINE_H

#include "trace/readings/counts.h"

/* A pattern for names that are hardly anything but an event. */
#define LIKELY_EVENT \
	"(?:cycles|instructions|slots|branches|faults|[a-z]\\w*[._/-]\\w\\S*)(?::\\w+)?"
/* The groups of metrics that perf prints by default. */
#define GROUP_NAME "(?:Topdown|Pipeline)L\\d\\w*"
/* What people give to -x, as the inside of a character class. */
#define SEPARATORS ",;|:/@!~^&*=+"

/* Of lines that wait for what follows them. */
#define MAX_HELD_LINES (1U << 18)

enum stat_form {
	STAT_PLAIN,
	STAT_SEPARATED,
	STAT_JSON,
};

/* A metric that perf worked out. */
struct stat_figure {
	const char *name;
	const char *unit; /* "%" for any percentage; or NULL */
	double value;
	u32 copy; /* from 1 if a table has several columns of this name; else 0 */
};

struct stat_line {
	enum {
		STAT_OTHER,
		STAT_COUNT,
		STAT_MALFORMED, /* it starts like a count */
		STAT_STARTED, /* "# started on", from -o */
		STAT_HEADING, /* text: what was counted */
		STAT_ELAPSED, /* value: seconds */
		STAT_METRIC, /* only figures, which can bear the share of the count above */
		STAT_GROUP, /* such as TopdownL1, whose counts are hidden; text: its PMU, or NULL */
		STAT_ROW, /* of --topdown or --metric-only */
		STAT_MISFIT, /* a row whose figures cannot be matched with the headings */
		STAT_NOTE, /* in place of lines that were left out; text: a constant sentence */
	} kind;
	enum stat_form form;
	u64 number;
	char *excerpt; /* of a malformed line */
	bool names_event; /* a malformed line does, so it is no output of the counted program */
	GArray *figures; /* of struct stat_figure, or NULL */
	double time; /* of its interval's end, or 0 */
	bool is_summary; /* of the intervals */
	bool is_simpleperf; /* a heading is */
	const char *where; /* its CPU, core, socket or thread; NULL for all. Strings are interned */
	u32 cpu; /* or NO_CPU */
	const char *cgroup; /* or NULL */
	const char *text; /* the event */
	const char *unit; /* or NULL */
	enum count_state state;
	double value;
	double percent; /* of the time that it ran; negative if not given */
};

#define BLANK_STAT_LINE ((struct stat_line){ .cpu = NO_CPU, .percent = -1 })

static inline void stat_line_clear(void *data)
{
	struct stat_line *line = data;

	g_clear_pointer(&line->figures, g_array_unref);
	g_clear_pointer(&line->excerpt, g_free);
}

/* Whether perf prints it around a run's counts or intervals, and not among them. */
static inline bool stat_line_is_frame(const struct stat_line *line)
{
	return line->is_summary || line->kind == STAT_STARTED || line->kind == STAT_HEADING ||
	       line->kind == STAT_ELAPSED;
}

static inline guint stat_line_nr_figures(const struct stat_line *line)
{
	return line->figures ? line->figures->len : 0;
}

static inline const struct stat_figure *stat_line_figure(const struct stat_line *line, guint index)
{
	return &g_array_index(line->figures, struct stat_figure, index);
}

#endif
