// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/simpleperf.h"

#include <math.h>

#include "import/perf_stat/count.h"
#include "import/perf_stat/pattern.h"

/* Shares are printed in whole percent, so equal ones may seem one apart. */
#define SHARE_ROUNDING 0.011

/* --per-thread puts a name, a pid and a tid first, and --per-core a CPU. */
#define ROW(gap, digits)                                                                         \
	"^(?:.{0,32}?" gap "\\d+" gap "(?<tid>\\d+)" gap ")?\?(?:(?<cpu>\\d+)" gap ")?(?<count>" \
	"\\d+\\.\\d+(?=\\(ms\\))|" digits ")(?<ms>\\(ms\\))?" gap "(?<event>[a-z][^\\s,;]*)"
/* A spreadsheet may have changed the commas. */
#define CSV_GAP " *[,;\\t] *"

static struct pattern heading_pattern = { "^Performance counter statistics[:,;\\s]*$" };
static struct pattern end_pattern = { "^Total test time[:,;\\s]+(?<seconds>\\d+\\.\\d+)" };
static struct pattern plain_pattern = { ROW("\\s+", "\\d[\\d,]*") "\\s+#" };
static struct pattern csv_pattern = { ROW(CSV_GAP, "\\d+") "(?:" CSV_GAP "|$)" };
static struct pattern share_pattern = { "\\((?<share>\\d+)%\\)[\\s,;]*(?:\\(generated\\)[,;]*)?$" };
/* What must have been meant as a row. The lines of --verbose are not. */
static struct pattern like_row_pattern = {
	"^(?!#|.*time_enabled)(?:\\d|.*(?:#|[,;\\t][a-z]+-[a-z]))"
};

static void set_place(const GMatchInfo *row, struct stat_line *line)
{
	g_autofree char *tid = match_field(row, "tid"), *cpu = match_field(row, "cpu");
	g_autofree char *of_cpu = g_strconcat("CPU", cpu, NULL);
	g_autofree char *of_thread = g_strdup_printf("%s-%s", of_cpu, tid ?: "");

	if (cpu)
		count_set_where(line, of_cpu);
	if (tid)
		line->where = intern(of_thread);
}

static bool parse_row(const char *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) row = pattern_match(&plain_pattern, text) ?:
					    pattern_match(&csv_pattern, text);
	g_autoptr(GMatchInfo) share = pattern_match(&share_pattern, text);
	g_autofree char *count = row ? match_field(row, "count") : NULL;

	if (!row)
		return false;
	line->text = match_interned(row, "event");
	line->unit = match_interned(row, "ms") ? intern("msec") : NULL;
	set_place(row, line);
	/* The share of one CPU or thread says how long the program was there. */
	if (share && !line->where)
		line->percent = decimal(match_interned(share, "share"));
	count_set_value(line, count);
	return true;
}

/*
 * With --interval the time runs from the start, but the counts do so only without
 * --interval-only-values, and the output does not say which it was.
 */
static void end_table(struct simpleperf_parser *parser, double seconds, struct stat_line *line)
{
	line->kind = STAT_ELAPSED;
	line->value = parser->last_seconds && seconds > parser->last_seconds ? 0 : seconds;
	*parser = (struct simpleperf_parser){ .last_seconds = seconds };
}

bool simpleperf_parse(struct simpleperf_parser *parser, const char *text, struct stat_line *line)
{
	g_autoptr(GMatchInfo) end = NULL;

	text += strspn(text, ",; \t");
	if (parser->is_in_table)
		end = pattern_match(&end_pattern, text);
	if (pattern_fits(&heading_pattern, text)) {
		parser->is_in_table = true;
		line->kind = STAT_HEADING;
		line->is_simpleperf = true;
	} else if (!parser->is_in_table) {
		return false;
	} else if (end) {
		end_table(parser, decimal(match_interned(end, "seconds")), line);
	} else if (*text != '#' && !parse_row(text, line) &&
		   pattern_fits(&like_row_pattern, text)) {
		line->kind = STAT_MALFORMED;
	}
	return true;
}

/*
 * Unlike perf, simpleperf prints its counts unscaled. Nor does a low share prove that events took
 * turns: some versions add up the enabled time of every CPU, so that a program on one of eight has
 * 12%. Only the difference from the highest share is certain.
 */
void simpleperf_judge_shares(GArray *counts)
{
	double highest = 0;

	for (guint i = 0; i < counts->len; i++)
		highest = MAX(highest, count_share(&g_array_index(counts, struct event_count, i)));
	for (guint i = 0; i < counts->len; i++) {
		struct event_count *count = &g_array_index(counts, struct event_count, i);

		count->is_raw = count_share(count) < highest - SHARE_ROUNDING;
		count->is_partial = highest < 1;
		if (count->is_raw)
			count->enabled = llround((double)count->enabled * highest);
		else
			count->running = count->enabled;
	}
}
