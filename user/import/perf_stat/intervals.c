// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/intervals.h"

#include "import/perf_stat/pattern.h"

/* perf's first interval is as long as its second, but for so much delay. */
#define MOST_STRETCH 1.5
#define MOST_DELAY_SECONDS 0.1

static struct pattern thread_pattern = { "-\\d+$" };

struct interval {
	GArray *lines; /* of struct stat_line: those that have not been passed on */
	double end;
	u32 nr_counts;
};

/* Follows one series of intervals at a time. The first waits for the second's end. */
struct interval_filter {
	stat_line_taker take;
	void *context;
	struct interval previous, current;
	u64 nr_begun;
	double origin; /* the end of a first interval that was left out, or 0 */
};

struct interval_filter *interval_filter_new(stat_line_taker take, void *context)
{
	struct interval_filter *filter = g_new(struct interval_filter, 1);

	*filter = (struct interval_filter){
		take,
		context,
		{ g_array_new(FALSE, FALSE, sizeof(struct stat_line)) },
		{ g_array_new(FALSE, FALSE, sizeof(struct stat_line)) },
	};
	return filter;
}

static void drop(struct interval *interval)
{
	for (guint i = 0; i < interval->lines->len; i++)
		stat_line_clear(&g_array_index(interval->lines, struct stat_line, i));
	g_array_set_size(interval->lines, 0);
}

void interval_filter_free(struct interval_filter *filter)
{
	drop(&filter->previous);
	drop(&filter->current);
	g_array_unref(filter->previous.lines);
	g_array_unref(filter->current.lines);
	g_free(filter);
}

static void pass_on(struct interval_filter *filter, struct interval *interval)
{
	for (guint i = 0; i < interval->lines->len; i++) {
		struct stat_line *line = &g_array_index(interval->lines, struct stat_line, i);

		line->time -= line->time ? filter->origin : 0;
		filter->take(filter->context, line);
	}
	g_array_set_size(interval->lines, 0);
}

static void pass_note(struct interval_filter *filter, const char *text)
{
	filter->take(filter->context, &(struct stat_line){ .kind = STAT_NOTE, .text = text });
}

/* The last interval ends with the program, so its length says nothing of the others'. */
static void settle_first(struct interval_filter *filter, bool has_third)
{
	struct interval *first = &filter->previous;
	const double second_length = filter->current.end - first->end;

	if (first->lines->len &&
	    (first->nr_counts < filter->current.nr_counts ||
	     (has_third && first->end > MOST_STRETCH * second_length + MOST_DELAY_SECONDS))) {
		filter->origin = first->end;
		drop(first);
	}
	pass_on(filter, first);
}

static void begin_interval(struct interval_filter *filter, double end)
{
	GArray *spare = filter->previous.lines;

	if (filter->nr_begun == 2)
		settle_first(filter, true);
	if (filter->nr_begun++ >= 2)
		pass_on(filter, &filter->current);
	filter->previous = filter->current;
	filter->current = (struct interval){ spare, end };
}

void interval_filter_end(struct interval_filter *filter)
{
	const bool is_cut = filter->nr_begun >= 2 && filter->current.lines->len &&
			    filter->current.nr_counts < filter->previous.nr_counts;

	if (filter->nr_begun == 2)
		settle_first(filter, false);
	if (is_cut)
		drop(&filter->current);
	pass_on(filter, &filter->current);
	if (filter->origin)
		pass_note(
			filter,
			"The output lacks its beginning, so its first interval is left out, and the time runs from that one's end.");
	if (is_cut)
		pass_note(filter, "The last interval is cut short, and is left out.");
	filter->nr_begun = 0;
	filter->origin = 0;
}

/* Threads come and go. Of any other place, perf prints the same counts in every interval. */
static bool is_regular_count(const struct stat_line *line)
{
	return line->time && (line->kind == STAT_COUNT || line->kind == STAT_MALFORMED) &&
	       !(line->where && pattern_fits(&thread_pattern, line->where));
}

void interval_filter_add(struct interval_filter *filter, struct stat_line *line)
{
	if (line->kind == STAT_OTHER) {
		stat_line_clear(line);
		return;
	}
	if (stat_line_is_frame(line) || (line->time && line->time < filter->current.end))
		interval_filter_end(filter);
	if (line->time && (!filter->nr_begun || line->time > filter->current.end))
		begin_interval(filter, line->time);
	if (!filter->nr_begun) {
		filter->take(filter->context, line);
		return;
	}
	if (filter->current.lines->len == MAX_HELD_LINES) {
		pass_on(filter, &filter->previous);
		pass_on(filter, &filter->current);
	}
	filter->current.nr_counts += is_regular_count(line);
	g_array_append_val(filter->current.lines, *line);
}
