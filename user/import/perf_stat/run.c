// SPDX-License-Identifier: GPL-2.0
#include "import/perf_stat/run.h"

#include <math.h>

#include "import/perf_stat/numbers.h"
#include "trace/readings/printed.h"

/* A line weighs this much, times its interval in milliseconds, in an event's running share. */
#define LINE_WEIGHT 10000

struct stat_run *stat_run_new(const char *name)
{
	struct stat_run *run = g_new0(struct stat_run, 1);

	run->name = name;
	run->counts = g_array_new(FALSE, TRUE, sizeof(struct event_count));
	run->notes = g_ptr_array_new();
	run->numbers = numbers_new();
	run->copies = numbers_new();
	run->sums = figure_sums_new();
	run->summary_sums = figure_sums_new();
	return run;
}

void stat_run_free(struct stat_run *run)
{
	g_array_unref(run->counts);
	g_clear_pointer(&run->figures, g_array_unref);
	g_ptr_array_unref(run->notes);
	g_clear_error(&run->error);
	g_clear_error(&run->doubt);
	g_hash_table_unref(run->numbers);
	g_hash_table_unref(run->copies);
	figure_sums_free(run->sums);
	figure_sums_free(run->summary_sums);
	g_free(run);
}

/* Intervals, cores and threads add up. An event that repeats in one of them is another copy. */
static void add_pending(struct stat_run *run)
{
	const struct stat_line line = run->pending;
	const double weight = run->interval ? ceil(run->interval * 1000) : 1;
	const double percent = line.percent < 0 ? 100 : MIN(line.percent, 100);
	struct event_count count = {
		.name = line.text,
		.unit = line.unit,
		.value = line.value,
		.state = line.state,
		.cpu = line.cpu,
		.enabled = llround(weight * LINE_WEIGHT),
		.running = llround(weight * LINE_WEIGHT * percent / 100),
		/* With a whole share, the thread merely never ran. */
		.is_partial = line.state == COUNT_NOT_COUNTED && percent < 100,
	};
	u32 copy, *index, *place;

	if (line.kind != STAT_COUNT || run->error)
		return;
	run->pending.kind = STAT_OTHER;
	copy = (*numbered(run->copies, line.text, line.where, 0))++;
	index = numbered(run->numbers, line.text, NULL, copy);
	if (!*index)
		*index = ++run->nr_events;
	count.index = *index - 1;
	place = numbered(run->numbers, NULL, index, line.cpu);
	if (!*place)
		*place = g_array_set_size(run->counts, run->counts->len + 1)->len;
	count_add(&g_array_index(run->counts, struct event_count, *place - 1), &count);
	if (run->nr_events > MAX_COUNTED_EVENTS || run->counts->len > MAX_COUNTS)
		fail(&run->error, "%s has over %d events, or over %u counts by CPU; count fewer",
		     run->name, MAX_COUNTED_EVENTS, MAX_COUNTS);
}

static void become_sure(struct stat_run *run, enum stat_form form)
{
	if (run->is_sure)
		return;
	run->is_sure = true;
	run->form = form;
	run->is_over = false;
	run->nr_events = 0;
	run->nr_misfits = 0;
	run->cgroup = NULL;
	g_array_set_size(run->counts, 0);
	g_hash_table_remove_all(run->numbers);
	g_hash_table_remove_all(run->copies);
	figure_sums_free(run->sums);
	run->sums = figure_sums_new();
	if (form == STAT_PLAIN || run->doubt_form == STAT_PLAIN)
		g_clear_error(&run->doubt);
}

static bool belongs(const struct stat_run *run, const struct stat_line *line)
{
	return !run->is_over && line->form == run->form && (!run->time || line->time) &&
	       !(run->time && line->is_summary);
}

/* Before the form is known: whether a malformed line is the likeliest so far to be perf's own. */
static bool raises_doubt(const struct stat_run *run, const struct stat_line *line)
{
	if (line->form != STAT_PLAIN)
		return !run->doubt || run->doubt_form == STAT_PLAIN;
	return !run->doubt && (run->counts->len || line->names_event);
}

static void take_malformed(struct stat_run *run, const struct stat_line *line)
{
	const bool is_certain = run->is_sure || line->time;

	if (run->error ||
	    (run->is_sure ? !belongs(run, line) : !is_certain && !raises_doubt(run, line)))
		return;
	g_clear_error(&run->doubt);
	run->doubt_form = line->form;
	fail(is_certain ? &run->error : &run->doubt,
	     "%s:%llu: cannot read '%s' as a count and its event. Import perf stat's output as it was printed",
	     run->name, line->number, line->excerpt);
}

static void add_figures(struct stat_run *run, struct figure_sums *sums,
			const struct stat_line *line)
{
	if (!run->error && !figure_sums_add(sums, line))
		fail(&run->error, "%s has over %u metrics by CPU, core or thread; print fewer",
		     run->name, MAX_PRINTED_FIGURES);
}

static void start_interval(struct stat_run *run, double time)
{
	figure_sums_end_interval(run->sums, run->interval);
	run->interval = MIN(time - run->time, MAX_SECONDS);
	run->time = time;
	g_hash_table_remove_all(run->copies);
}

static void take_count(struct stat_run *run, const struct stat_line *line)
{
	if (run->is_sure && line->cgroup && run->cgroup && line->cgroup != run->cgroup &&
	    !run->error)
		fail(&run->error,
		     "%s:%llu: counts of a second cgroup, '%s'; import one cgroup at a time",
		     run->name, line->number, line->cgroup);
	if (line->cgroup)
		run->cgroup = line->cgroup;
	run->pending = *line;
}

static bool is_row(const struct stat_line *line)
{
	return line->kind == STAT_ROW || line->kind == STAT_MISFIT;
}

static u32 *rows_like(const struct stat_run *run, const struct stat_line *line)
{
	return numbered(run->copies, line->cgroup, line->where, 1);
}

static void take_data(struct stat_run *run, const struct stat_line *line)
{
	if ((line->kind == STAT_COUNT || is_row(line)) && (line->time || line->form != STAT_PLAIN))
		become_sure(run, line->form);
	if (line->time && line->kind == STAT_GROUP)
		become_sure(run, line->form);
	if (!belongs(run, line)) {
		if (run->time && !run->is_over && line->form == run->form &&
		    (line->is_summary || run->target))
			add_figures(run, run->summary_sums, line);
		return;
	}
	if (line->time > run->time)
		start_interval(run, line->time);
	run->has_parts |= line->time || line->where;
	if (line->kind == STAT_COUNT)
		take_count(run, line);
	if (line->kind == STAT_ROW)
		(*rows_like(run, line))++;
	if (line->kind == STAT_MISFIT && !run->nr_misfits++)
		run->first_misfit = line->number;
	add_figures(run, run->sums, line);
}

bool stat_run_ends_before(const struct stat_run *run, const struct stat_line *line)
{
	if (line->kind == STAT_STARTED)
		return run->is_sure || run->is_over;
	/* After intervals, it heads their sum. */
	if (line->kind == STAT_HEADING)
		return run->is_over || (run->is_sure && (run->target || !run->time));
	if (line->kind != STAT_COUNT && line->kind != STAT_GROUP && !is_row(line))
		return false;
	if (run->is_over || (line->time && line->time < run->time))
		return true;
	/* Intervals cannot follow counts of the whole run. */
	if (line->time && !run->time && run->is_sure && !run->target)
		return true;
	return line->kind == STAT_ROW && line->form != STAT_PLAIN && !run->time &&
	       *rows_like(run, line);
}

void stat_run_add(struct stat_run *run, const struct stat_line *line)
{
	if (line->kind != STAT_METRIC)
		add_pending(run);
	else if (run->pending.percent < 0)
		run->pending.percent = line->percent;
	switch (line->kind) {
	case STAT_MALFORMED:
		take_malformed(run, line);
		break;
	case STAT_NOTE:
		g_ptr_array_add(run->notes, (char *)line->text);
		break;
	case STAT_STARTED:
		break;
	case STAT_HEADING:
		become_sure(run, STAT_PLAIN);
		run->target = line->text;
		run->is_simpleperf = line->is_simpleperf;
		break;
	case STAT_ELAPSED:
		run->elapsed = line->value;
		run->is_over = true;
		break;
	default:
		take_data(run, line);
	}
}

/* The figures of --summary are perf's own for the whole run, so they beat a mean of intervals. */
static GArray *choose_figures(struct stat_run *run)
{
	g_autoptr(GArray) of_summary = NULL;

	figure_sums_end_interval(run->sums, run->interval);
	figure_sums_end_interval(run->summary_sums, run->time);
	of_summary = figure_sums_result(run->summary_sums);
	return of_summary->len ? g_steal_pointer(&of_summary) : figure_sums_result(run->sums);
}

bool stat_run_finish(struct stat_run *run, GError **error)
{
	add_pending(run);
	if (run->error || run->doubt)
		return fail(error, "%s", (run->error ?: run->doubt)->message);
	run->figures = choose_figures(run);
	if (run->counts->len || run->figures->len)
		return true;
	if (run->nr_misfits)
		return fail(
			error,
			"%s:%llu: these figures cannot be matched with the headings above them, because perf leaves out those that it did not count. Run perf stat with -M TopdownL1, and without --topdown or --metric-only",
			run->name, run->first_misfit);
	return fail(
		error,
		"%s has neither counts nor metrics. Run perf stat without --metric-only, and name events with -e or -M",
		run->name);
}
