// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/runs.h"

#include "import/perf_stat/intervals.h"
#include "import/perf_stat/parse.h"

#define LAST_RUN G_MAXUINT32
#define LISTED_RUNS 5

static const struct option_spec run_options[] = {
	{ "import", "run", 0, "N",
	  "which run of perf stat, if the file has several: from 1, or last" },
};
DEFINE_OPTIONS(run_options);

struct runs {
	const char *name;
	u32 wanted; /* or 0 */
	u32 count;
	struct stat_run *current, *chosen;
	u64 first_line; /* of the current one */
	GString *list; /* of the first few */
	GArray *held; /* of struct stat_line: those that may be several runs with no mark between */
};

static bool parse_wanted(const struct settings *settings, u32 *wanted, GError **error)
{
	const char *text = settings_get(settings, "run");
	guint64 number = text ? LAST_RUN : 0;

	if (text && g_ascii_strcasecmp(text, "last") != 0 &&
	    !g_ascii_string_to_unsigned(text, 10, 1, LAST_RUN - 1, &number, NULL))
		return fail(error, "--run is a number from 1, or last; not '%s'", text);
	*wanted = number;
	return true;
}

static void end_run(struct runs *runs, bool is_last)
{
	g_autoptr(stat_run_t) run = runs->current;

	runs->current = is_last ? NULL : stat_run_new(runs->name);
	/* What follows a run is the program's own output, unless it has perf's marks. */
	if (!run->is_sure && !run->is_over && (runs->count || !is_last))
		return;
	if (++runs->count <= LISTED_RUNS)
		g_string_append_printf(runs->list, "%s%u at line %llu%s%.60s",
				       runs->count > 1 ? "; " : "", runs->count, runs->first_line,
				       run->target ? ", for " : "", run->target ?: "");
	if (runs->count == MAX(runs->wanted, 1U) || runs->wanted == LAST_RUN) {
		g_clear_pointer(&runs->chosen, stat_run_free);
		runs->chosen = g_steal_pointer(&run);
	}
}

static void add_line(struct runs *runs, const struct stat_line *line)
{
	if (stat_run_ends_before(runs->current, line))
		end_run(runs, false);
	if (!runs->current->is_sure && (line->kind == STAT_HEADING || !runs->current->counts->len))
		runs->first_line = line->number;
	stat_run_add(runs->current, line);
}

static bool is_same_count(const struct stat_line *one, const struct stat_line *other)
{
	return one->text == other->text && one->where == other->where &&
	       one->cgroup == other->cgroup;
}

/* A plain line among those that are held is the counted program's own. */
static bool is_listed_count(const struct stat_line *line)
{
	return line->kind == STAT_COUNT && line->form != STAT_PLAIN;
}

/* How many counts there are in the shortest list that they all repeat. */
static guint period_of(const GArray *lines)
{
	g_autoptr(GPtrArray) counts = g_ptr_array_new();

	for (guint i = 0; i < lines->len; i++)
		if (is_listed_count(&g_array_index(lines, struct stat_line, i)))
			g_ptr_array_add(counts, &g_array_index(lines, struct stat_line, i));
	for (guint period = 1; period < counts->len; period++) {
		guint i = period;

		if (counts->len % period)
			continue;
		while (i < counts->len &&
		       is_same_count(counts->pdata[i], counts->pdata[i - period]))
			i++;
		if (i == counts->len)
			return period;
	}
	return counts->len;
}

/* -x and -j put nothing between runs, but within one, perf never repeats its whole list. */
static void release_held(struct runs *runs)
{
	const guint period = runs->held->len ? period_of(runs->held) : 0;
	guint nr_counts = 0;

	for (guint i = 0; i < runs->held->len; i++) {
		const struct stat_line *line = &g_array_index(runs->held, struct stat_line, i);

		if (is_listed_count(line) && nr_counts++ == period) {
			end_run(runs, false);
			nr_counts = 1;
		}
		add_line(runs, line);
	}
	g_array_set_size(runs->held, 0);
}

static void take_line(void *context, struct stat_line *line)
{
	struct runs *runs = context;
	const bool is_mark = line->time || stat_line_is_frame(line);
	const bool starts_list = is_listed_count(line) && !runs->current->time &&
				 (!runs->current->target || runs->current->is_over);

	if (is_mark || runs->held->len == MAX_HELD_LINES)
		release_held(runs);
	if (!is_mark && (starts_list || runs->held->len)) {
		g_array_append_val(runs->held, *line);
		return;
	}
	add_line(runs, line);
	stat_line_clear(line);
}

/* A longer line is cut: it is none of perf's. */
static bool next_line(FILE *stream, GString *text)
{
	int c;

	g_string_truncate(text, 0);
	while ((c = getc_unlocked(stream)) != EOF && c != '\n' && c != '\r')
		if (text->len < MAX_STAT_LINE_BYTES)
			g_string_append_c(text, (char)c);
	if (c == '\r') {
		const int next = getc_unlocked(stream);

		if (next != '\n')
			ungetc(next, stream);
	}
	return c != EOF || text->len;
}

static void read_lines(struct runs *runs, FILE *stream)
{
	g_autoptr(stat_parser_t) parser = stat_parser_new();
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(interval_filter_t) intervals = interval_filter_new(take_line, runs);
	struct stat_line line;
	bool is_cut = false;

	while (next_line(stream, text)) {
		stat_parser_read(parser, text->str, &line);
		is_cut = feof(stream) && stat_parser_doubts_end(parser, text->str, &line);
		if (is_cut)
			stat_line_clear(&line);
		else
			interval_filter_add(intervals, &line);
		/* Only a chosen run's fault is worth stopping for. */
		if (runs->current->error && runs->count + 1 == MAX(runs->wanted, 1U))
			break;
	}
	interval_filter_end(intervals);
	release_held(runs);
	if (is_cut && !runs->current->is_over)
		g_ptr_array_add(runs->current->notes,
				"The last line is cut short; the rest is used.");
	end_run(runs, true);
}

struct stat_run *stat_read_run(const struct import_source *source, GError **error)
{
	g_autoptr(GString) list = g_string_new(NULL);
	g_autoptr(GArray) held = g_array_new(FALSE, FALSE, sizeof(struct stat_line));
	struct runs runs = { source->name, .list = list, .held = held };
	g_autoptr(stat_run_t) chosen = NULL;

	if (!parse_wanted(source->settings, &runs.wanted, error))
		return NULL;
	g_array_set_clear_func(held, stat_line_clear);
	runs.current = stat_run_new(source->name);
	read_lines(&runs, source->stream);
	chosen = runs.chosen;
	if (runs.count > LISTED_RUNS)
		g_string_append(list, "; and so on");
	if (ferror(source->stream))
		fail_errno(error, "cannot read %s", source->name);
	else if (!chosen)
		fail(error, "%s has no run %u; it has only %u", source->name, runs.wanted,
		     runs.count);
	else if (!runs.wanted && runs.count > 1)
		fail(error,
		     "%s has %u runs of perf stat (%s). Counts of different runs must not meet in one formula: choose one with --run N or --run last",
		     source->name, runs.count, list->str);
	else if (stat_run_finish(chosen, error))
		return g_steal_pointer(&chosen);
	return NULL;
}
