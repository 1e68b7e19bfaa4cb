// SPDX-License-Identifier: GPL-2.0
/*
 *	COMM-TID [(TGID)] [CPU] [FLAGS] SECONDS:	or	COMM-TID CPUFLAGS SECONDS:
 *
 * perf has a blank for the dash, and the option latency-format has microseconds since the start.
 * A name may hold anything, so the columns are read backwards from the time stamp's colon.
 */
#include "import/ftrace/parse.h"

#include <xxhash.h>

#include "translate/field_values.h"

#define MAX_HEAD_BYTES 256
#define MAX_SECONDS 9000000000ULL
#define MAX_FLAGS 8
/* A period is aligned to the right in ten columns, after a blank. A thread's number has fewer. */
#define PERIOD_COLUMNS 11

/* What is left of a line that is read from its end. */
struct rest {
	const char *start;
	const char *end;
};

static inline bool is_blank(char c)
{
	return c == ' ' || c == '\t';
}

static inline bool is_digit(char c)
{
	return (u8)(c - '0') < 10;
}

static inline bool take_blanks(struct rest *rest)
{
	const char *end = rest->end;

	while (rest->end > rest->start && is_blank(rest->end[-1]))
		rest->end--;
	return rest->end < end;
}

static inline bool take_char(struct rest *rest, char c)
{
	if (rest->end == rest->start || rest->end[-1] != c)
		return false;
	rest->end--;
	return true;
}

/* Returns ten to the power of its digits: 1 if there is no number. */
static inline u64 take_number(struct rest *rest, u64 *value)
{
	u64 scale = 1, sum = 0;

	for (; rest->end > rest->start && is_digit(rest->end[-1]) && scale < G_MAXUINT64 / 10;
	     scale *= 10)
		sum += scale * (*--rest->end - '0');
	*value = sum;
	return scale;
}

/* "9060us", and one character that marks how long it is until the next event. */
static bool take_microseconds(struct rest *rest, u64 *time_ns)
{
	u64 microseconds;

	if (rest->end == rest->start || !strchr(" +!#*@$", *--rest->end) || !take_char(rest, 's') ||
	    !take_char(rest, 'u') || take_number(rest, &microseconds) == 1)
		return false;
	*time_ns = microseconds * NSEC_PER_USEC;
	return microseconds / G_USEC_PER_SEC <= MAX_SECONDS;
}

static bool take_time(struct rest *rest, u64 *time_ns, bool *in_seconds)
{
	u64 seconds, fraction, scale = take_number(rest, &fraction);

	if (scale == 1) {
		*in_seconds = true;
		return take_microseconds(rest, time_ns);
	}
	*in_seconds = take_char(rest, '.');
	if (!*in_seconds)
		return true;
	if (take_number(rest, &seconds) == 1 || seconds > MAX_SECONDS)
		return false;
	*time_ns = seconds * NSEC_PER_SEC +
		   (scale <= NSEC_PER_SEC ? fraction * (u32)((u32)NSEC_PER_SEC / (u32)scale) :
					    fraction / (scale / NSEC_PER_SEC));
	return true;
}

static enum ftrace_context context_of(const char *flags, const char *end)
{
	/* Perfetto's converter writes dots whatever the context was. */
	if (!strncmp(flags, "....", 4))
		return FT_CONTEXT_UNKNOWN;
	/* PREEMPT_RT kernels put a column for lazy preemption first. */
	for (const char *at = flags + 2; at < MIN(end, flags + 4); at++) {
		if (*at == 'h' || *at == 'H' || *at == 'z' || *at == 'Z')
			return FT_IN_HARDIRQ;
		if (*at == 's')
			return FT_IN_SOFTIRQ;
	}
	return FT_IN_TASK;
}

/* The letter that 'perf script -F +misc' adds, such as K for a sample of the kernel. */
static inline void skip_mode(struct rest *rest)
{
	if (rest->end - rest->start > 2 && G_UNLIKELY(rest->end[-2] == ' ') &&
	    strchr("KUHGgEMS", rest->end[-1])) {
		rest->end--;
		take_blanks(rest);
	}
}

static bool take_cpu_and_flags(struct rest *rest, struct ftrace_record *record)
{
	struct rest word;
	const char *flags;
	u64 cpu;

	skip_mode(rest);
	word = (struct rest){ rest->end, rest->end };
	if (rest->end > rest->start && rest->end[-1] != ']') {
		while (word.start > rest->start && !is_blank(word.start[-1]))
			word.start--;
		for (flags = word.start; is_digit(*flags);)
			flags++;
		if (word.end - flags > MAX_FLAGS || word.end - flags < 3 || *flags == '/')
			return false;
		record->context = context_of(flags, word.end);
		rest->end = flags;
		if (take_number(rest, &cpu) > 1) {
			record->cpu = MIN(cpu, G_MAXUINT32);
			return true;
		}
		take_blanks(rest);
	}
	if (!take_char(rest, ']') || take_number(rest, &cpu) == 1)
		return false;
	record->cpu = MIN(cpu, G_MAXUINT32);
	return take_char(rest, '[');
}

/* The kernel's <...>, systrace's <TID> and Perfetto's <unknown>. */
static bool is_placeholder(const struct rest *comm)
{
	return comm->end - comm->start > 2 && *comm->start == '<' && comm->end[-1] == '>';
}

static bool take_thread(struct rest *rest, struct ftrace_record *record)
{
	u64 tid, pid = 0;

	if (take_char(rest, ')')) {
		take_number(rest, &pid);
		while (take_char(rest, '-') || take_blanks(rest))
			;
		if (!take_char(rest, '('))
			return false;
		take_blanks(rest);
	}
	if (take_number(rest, &tid) == 1)
		return false;
	if (G_UNLIKELY(*rest->start == ':') && g_str_has_prefix(rest->start, ":-1 ")) {
		/* perf's name for a thread that is exiting, and has given up its number. */
		record->flags = FT_BY_PERF;
		record->tid = EVENT_NO_TASK;
		return true;
	}
	if (take_char(rest, '/'))
		take_number(rest, &pid);
	if (!take_char(rest, '-')) {
		if (!take_blanks(rest) && rest->end > rest->start)
			return false;
		record->flags = FT_BY_PERF;
	}
	record->tid = tid <= PWR_ID_MASK ? tid : EVENT_NO_TASK;
	record->pid = pid <= PWR_ID_MASK ? pid : 0;
	/* trace-cmd puts the name of a buffer before the column. */
	if (rest->end - rest->start > PWR_COMM_LEN) {
		const char *colon = memmem(rest->start, rest->end - rest->start, ": ", 2);

		if (colon) {
			record->instance = XXH3_64bits(rest->start, colon - rest->start);
			rest->start = MIN(colon + 1 + strspn(colon + 1, " "), rest->end);
		}
	}
	if (tid && !is_placeholder(rest))
		ftrace_set_comm(record->comm, rest->start, rest->end);
	return true;
}

void ftrace_set_comm(char comm[PWR_COMM_LEN], const char *start, const char *end)
{
	memset(comm, 0, PWR_COMM_LEN);
	memcpy(comm, start, CLAMP(end - start, 0, PWR_COMM_LEN - 1));
}

static char *skip_blanks(char *text)
{
	while (is_blank(*text))
		text++;
	return text;
}

/* 'trace-cmd report --ts-diff' adds "(+N)", the time since the previous event. */
static char *skip_time_difference(char *text)
{
	char *end;

	if (text[0] != '(' || text[1] != '+')
		return text;
	end = text + 2 + strspn(text + 2, "-0123456789.");
	return *end == ')' ? skip_blanks(end + 1) : text;
}

char *ftrace_parse_head(char *line, struct ftrace_record *record, bool *in_seconds)
{
	for (char *colon = strchr(line, ':'); colon && colon - line < MAX_HEAD_BYTES;
	     colon = strchr(colon + 1, ':')) {
		struct rest rest = { line, colon };

		record->context = FT_CONTEXT_UNKNOWN;
		if (!take_time(&rest, &record->time_ns, in_seconds) ||
		    !(take_blanks(&rest) || rest.end[-(rest.end > line)] == ']') ||
		    !take_cpu_and_flags(&rest, record))
			continue;
		take_blanks(&rest);
		if (!take_thread(&rest, record))
			continue;
		return skip_time_difference(skip_blanks(colon + 1));
	}
	return NULL;
}

/* "SECONDS | CPU) COMM-TID | DURATION |", and then the event as a comment of C. */
static char *parse_graph_head(char *line, struct ftrace_record *record)
{
	char *bar = strchr(line, '|'), *event = bar ? strstr(bar, " /* ") : NULL;
	char *thread, *thread_end, *event_end;
	struct rest rest = { line, bar };
	bool in_seconds;
	u64 cpu;

	if (!event)
		return NULL;
	take_blanks(&rest);
	cpu = g_ascii_strtoull(bar + 1, &thread, 10);
	thread_end = strstr(thread, " | ");
	event += strlen(" /* ");
	event_end = g_strrstr(event, " */");
	if (!take_time(&rest, &record->time_ns, &in_seconds) || !in_seconds || *thread != ')' ||
	    !thread_end || thread_end > event || !event_end || !strchr(event, ':'))
		return NULL;
	rest = (struct rest){ skip_blanks(thread + 1), thread_end };
	if (rest.start > rest.end)
		return NULL;
	take_blanks(&rest);
	if (!take_thread(&rest, record))
		return NULL;
	record->cpu = MIN(cpu, G_MAXUINT32);
	*event_end = '\0';
	return event;
}

char *ftrace_parse_head_without_cpu(char *line, struct ftrace_record *record)
{
	for (char *colon = strchr(line, ':'); colon && colon - line < MAX_HEAD_BYTES;
	     colon = strchr(colon + 1, ':')) {
		struct rest rest = { line, colon };
		bool in_seconds;

		record->flags = 0;
		if (!take_time(&rest, &record->time_ns, &in_seconds) || !in_seconds ||
		    !take_blanks(&rest))
			continue;
		skip_mode(&rest);
		/* Some versions print -1 for the CPU. */
		if (rest.end - line > 6 && !memcmp(rest.end - 6, " [-01]", 6))
			rest.end -= 6;
		take_blanks(&rest);
		if (!take_thread(&rest, record) || !record->flags)
			continue;
		record->cpu = 0;
		record->flags |= FT_LACKS_CPU;
		return skip_blanks(colon + 1);
	}
	return NULL;
}

/* "COMM TID [CPU] PERIOD", where the last two may be missing. Returns what follows the CPU. */
static char *parse_before_event(char *line, char *event, struct ftrace_record *record)
{
	struct rest rest = { line, event }, before_period;
	bool has_cpu;
	u64 period;

	if (!take_blanks(&rest))
		return NULL;
	before_period = rest;
	if (take_number(&before_period, &period) > 1 && take_blanks(&before_period) &&
	    rest.end - before_period.end >= PERIOD_COLUMNS)
		rest = before_period;
	event = skip_blanks(line + (rest.end - line));
	skip_mode(&rest);
	has_cpu = rest.end > line && rest.end[-1] == ']';
	record->cpu = 0;
	record->flags = 0;
	if (has_cpu && !take_cpu_and_flags(&rest, record))
		return NULL;
	take_blanks(&rest);
	if (!take_thread(&rest, record) || !record->flags)
		return NULL;
	record->time_ns = 0;
	record->flags |= has_cpu ? 0 : FT_LACKS_CPU;
	return event;
}

char *ftrace_parse_head_without_time(char *line, struct ftrace_record *record)
{
	for (char *colon = strchr(line, ':'); colon && colon - line < MAX_HEAD_BYTES;
	     colon = strchr(colon + 1, ':')) {
		char *blank = memrchr(line, ' ', colon - line), *text;

		if (!blank || (colon[1] && colon[1] != ' ') || !g_ascii_isalpha(blank[1]))
			continue;
		text = parse_before_event(line, blank + 1, record);
		if (text)
			return text;
	}
	return NULL;
}

static bool take_hex_word(struct rest *rest)
{
	const char *end = rest->end;

	while (rest->end > rest->start && g_ascii_isxdigit(rest->end[-1]))
		rest->end--;
	return rest->end < end && take_blanks(rest);
}

/* "COMM TID CPU FLAGS PREEMPTION INDEX [CLOCK] 9.060ms (+0.002ms):" */
static char *parse_verbose_head(char *line, struct ftrace_record *record)
{
	char *unit = strstr(line, "ms (+"), *end = unit ? strstr(unit, "ms): ") : NULL;
	struct rest rest = { line, unit };
	bool in_seconds;
	u64 flags, cpu;

	if (!end || !take_time(&rest, &record->time_ns, &in_seconds) || !in_seconds ||
	    !take_blanks(&rest) || !take_char(&rest, ']'))
		return NULL;
	rest.end = memrchr(line, '[', rest.end - line) ?: line;
	if (!take_blanks(&rest) || !take_hex_word(&rest) || !take_hex_word(&rest) ||
	    take_number(&rest, &flags) == 1 || !take_blanks(&rest) ||
	    take_number(&rest, &cpu) == 1 || !take_blanks(&rest) || !take_thread(&rest, record))
		return NULL;
	record->time_ns /= NSEC_PER_SEC / NSEC_PER_MSEC;
	record->cpu = MIN(cpu, G_MAXUINT32);
	record->context = field_context(flags);
	record->flags = 0;
	return skip_blanks(end + strlen("ms):"));
}

char *ftrace_parse_rare_head(char *line, struct ftrace_record *record)
{
	char *text = parse_graph_head(line, record) ?: parse_verbose_head(line, record);

	return text ?: ftrace_parse_head_without_cpu(line, record);
}
