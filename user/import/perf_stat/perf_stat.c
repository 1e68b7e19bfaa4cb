// SPDX-License-Identifier: GPL-2.0
/* Imports the counts and metrics that `perf stat` or `simpleperf stat` printed. */
#include <math.h>

#include "import/importer.h"
#include "import/perf_stat/figure.h"
#include "import/perf_stat/parse.h"
#include "import/perf_stat/pattern.h"
#include "import/perf_stat/runs.h"
#include "import/perf_stat/simpleperf.h"
#include "model/event_spelling.h"
#include "model/model_guess.h"
#include "model/topdown_names.h"
#include "trace/readings/printed.h"

#define MAX_PRINTED_METRICS 256
#define TOP_LINES 20

static struct pattern empty_unit_pattern = { "^[\\d\"][^,;]*(,,|;;)" };
static struct pattern likely_event_pattern = { "^" LIKELY_EVENT "$" };
static struct pattern time_stamp_pattern = { " \\d+\\.\\d{6,9}: " };

static const struct option_spec stat_options[] = {
	{ "import", "cpu-model", 0, "NAME",
	  "the top-down formulas for perf stat's counts, such as alderlake, sapphirerapids, zen5 or neoverse-v2; or your own file" },
	{ "import", "cpu-revision", 0, "rNpN", "of an Arm CPU whose formulas depend on it" },
};
DEFINE_OPTIONS(stat_options);

/*
 * perf does not mark groups, but members are adjacent and have one share. Where several groups have
 * the same, an event that repeats parts them: at their ends if the last event is one that repeats.
 */
static void number_groups(const struct event_count *events, u32 first, u32 end, u32 *groups)
{
	g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
	bool first_repeats = false, last_repeats = false;
	u32 group = 0;

	for (u32 i = first; i + 1 < end; i++) {
		first_repeats |= events[i + 1].name == events[first].name;
		last_repeats |= events[i].name == events[end - 1].name;
	}
	for (u32 step = 0; step < end - first; step++) {
		const u32 i = last_repeats && !first_repeats ? end - 1 - step : first + step;

		if (!step || g_hash_table_contains(seen, events[i].name)) {
			g_hash_table_remove_all(seen);
			group = i;
		}
		g_hash_table_add(seen, (void *)events[i].name);
		groups[i] = group;
	}
}

static void find_groups(GArray *counts)
{
	g_autoptr(GArray) totals = counts_total(counts, NULL);
	const struct event_count *events = (const void *)totals->data;
	u32 groups[MAX_COUNTED_EVENTS] = { 0 }, first = 0;

	for (u32 i = 1; i <= totals->len; i++) {
		if (i < totals->len && count_share(&events[i]) == count_share(&events[first]))
			continue;
		number_groups(events, first, i, groups);
		first = i;
	}
	for (guint i = 0; i < counts->len; i++) {
		struct event_count *count = &g_array_index(counts, struct event_count, i);

		count->group = groups[count->index];
	}
}

static u64 duration_of(const struct stat_run *run)
{
	double seconds = run->time ? run->time : run->elapsed;

	for (guint i = 0; !seconds && i < run->counts->len; i++) {
		const struct event_count *count = &g_array_index(run->counts, struct event_count,
								 i);

		if (!strcmp(event_spelling_of(count->name).event, "duration_time"))
			seconds = count->value / NSEC_PER_SEC;
	}
	return seconds < MAX_SECONDS ? llround(seconds * NSEC_PER_SEC) : 0;
}

/* Returns the number of CPUs. */
static u32 write_header(const struct stat_run *run, struct writer *writer)
{
	g_autoptr(GArray) cpus = g_array_new(FALSE, FALSE, sizeof(u32));
	struct trace_header header;
	u32 nr_cpus = 0;

	for (guint i = 0; i < run->counts->len; i++)
		g_array_append_val(cpus, g_array_index(run->counts, struct event_count, i).cpu);
	for (guint i = 0; i < run->figures->len; i++)
		g_array_append_val(cpus, g_array_index(run->figures, struct printed_figure, i).cpu);
	for (guint i = 0; i < cpus->len; i++)
		if (g_array_index(cpus, u32, i) != NO_CPU)
			nr_cpus = MAX(nr_cpus, g_array_index(cpus, u32, i) + 1);
	trace_header_init(&header, nr_cpus);
	for (guint i = 0; i < cpus->len; i++) {
		const u32 cpu = g_array_index(cpus, u32, i);

		if (cpu != NO_CPU)
			header.cpus[cpu].present = header.cpus[cpu].online = true;
	}
	writer_header(writer, &header);
	trace_header_clear(&header);
	return nr_cpus;
}

/* A figure for one interval or CPU, or a rounded fraction, cannot judge a model. */
static GArray *printed_for_guess(const struct stat_run *run)
{
	GArray *printed = g_array_new(FALSE, FALSE, sizeof(struct printed_metric));

	for (guint i = 0; !run->has_parts && i < run->figures->len; i++) {
		const struct printed_figure *figure = &g_array_index(run->figures,
								     struct printed_figure, i);
		const struct topdown_metric *known = topdown_metric_named(figure->name);

		if (known && !figure->was_fraction && printed->len < MAX_PRINTED_METRICS)
			g_array_append_val(printed,
					   ((struct printed_metric){ known->name, figure->value,
								     figure->core_type }));
	}
	return printed;
}

static void write_inferred_model(const struct stat_run *run, const char *revision, u64 duration_ns,
				 struct writer *writer)
{
	g_autoptr(GArray) printed = printed_for_guess(run);
	g_autoptr(GArray) totals = counts_total(run->counts, NULL);
	g_autoptr(GPtrArray) notes = notes_new();
	struct formula_input input = { (const void *)totals->data, totals->len, .notes = notes };
	g_autoptr(GPtrArray) models = NULL;

	input.constants[CONSTANT_SMT] = NAN;
	input.constants[CONSTANT_CPU_REVISION] = cpu_revision_number(revision);
	input.constants[CONSTANT_SECONDS] = duration_ns ? (double)duration_ns / NSEC_PER_SEC : NAN;
	models = cpu_models_infer(&input, printed);
	if (models->len)
		cpu_models_write(models, writer);
	else if (printed->len && notes->len)
		writer_property(writer, PROPERTY_MODEL, "none");
	else
		return;
	for (guint i = 0; i < notes->len; i++)
		writer_note(writer, "%s", (const char *)notes->pdata[i]);
}

static void note_simpleperf(const struct stat_run *run, struct writer *writer)
{
	writer_note(
		writer,
		"simpleperf does not scale its counts, and may not show that events took turns on the counters. If they did, counts are too low and their ratios are rough.");
	if (!run->is_over)
		writer_note(
			writer,
			"The output ends before the line 'Total test time', so it may be cut short, and lack counts.");
	else if (!run->elapsed)
		writer_note(
			writer,
			"The duration is unknown: simpleperf does not say whether a later table counts from the start, or from the table before.");
}

static void write_facts(const struct stat_run *run, const char *revision, struct writer *writer)
{
	writer_property(writer, "source", run->is_simpleperf ? "simpleperf stat" : "perf stat");
	if (run->target)
		writer_property(writer, PROPERTY_COUNTED, "%s",
				g_str_has_prefix(run->target, "'" COUNTED_SYSTEM_WIDE "'") ?
					COUNTED_SYSTEM_WIDE :
					run->target);
	if (run->cgroup)
		writer_property(writer, "cgroup", "%s", run->cgroup);
	if (revision)
		writer_property(writer, PROPERTY_CPU_REVISION, "%s", revision);
	for (guint i = 0; i < run->notes->len; i++)
		writer_note(writer, "%s", (const char *)run->notes->pdata[i]);
	if (run->is_simpleperf)
		note_simpleperf(run, writer);
	else if (run->target && !run->is_over && !run->time)
		writer_note(
			writer,
			"The output ends before perf's line 'time elapsed', so it may be cut short, and lack counts.");
	else if (!duration_of(run))
		writer_note(
			writer,
			"This output of perf stat gives no duration; the event duration_time would.");
	if (run->nr_misfits)
		writer_note(
			writer,
			"Rows whose figures cannot be matched with the headings: %llu (the first is line %llu); they are left out.",
			run->nr_misfits, run->first_misfit);
}

static bool import_counts(struct import_source *source, struct writer *writer, GError **error)
{
	const char *name = settings_get(source->settings, "cpu-model");
	const char *revision = settings_get(source->settings, "cpu-revision");
	g_autoptr(GPtrArray) models = name ? cpu_models_named(name, error) : NULL;
	g_autoptr(stat_run_t) run = NULL;

	if (name && !models)
		return false;
	if (revision && isnan(cpu_revision_number(revision)))
		return fail(error, "--cpu-revision must be like r0p3, not '%s'", revision);
	run = stat_read_run(source, error);
	if (!run)
		return false;
	if (run->is_simpleperf)
		simpleperf_judge_shares(run->counts);
	find_groups(run->counts);
	if (!import_check_span(source->name, duration_of(run), write_header(run, writer), error))
		return false;
	write_facts(run, revision, writer);
	counts_write(writer, run->counts);
	printed_write(writer, run->figures);
	if (models)
		cpu_models_write(models, writer);
	else if (run->counts->len)
		write_inferred_model(run, revision, duration_of(run), writer);
	writer_end(writer, duration_of(run), NULL, 0);
	return writer_ok(writer, error);
}

static bool has_telling_figure(const struct stat_line *line)
{
	for (guint i = 0; i < stat_line_nr_figures(line); i++)
		if (figure_is_telling(stat_line_figure(line, i)))
			return true;
	return false;
}

static bool is_unmistakable(const struct stat_line *line)
{
	/* Other programs print simpleperf's heading too. */
	return (line->kind == STAT_HEADING && !line->is_simpleperf) || line->kind == STAT_ELAPSED;
}

/* Weaker signs count only near the top: a trace or a page has all kinds of lines. */
static bool is_telling(const struct stat_line *line, const char *text, bool is_near_top)
{
	switch (line->kind) {
	case STAT_MALFORMED:
		return is_near_top && pattern_fits(&empty_unit_pattern, text);
	case STAT_COUNT:
		return line->form == STAT_JSON || line->percent >= 0 ||
		       (is_near_top && pattern_fits(&likely_event_pattern, line->text));
	case STAT_ROW:
	case STAT_MISFIT:
		return line->time || (is_near_top && (line->where || has_telling_figure(line)));
	case STAT_GROUP:
	case STAT_METRIC:
		return is_near_top && has_telling_figure(line);
	default:
		return is_unmistakable(line);
	}
}

/* The samples and frames of `perf script` can pass for counts, so its time stamps end weak signs. */
static bool recognises(const struct import_source *source)
{
	g_autoptr(stat_parser_t) parser = stat_parser_new();
	g_auto(GStrv) lines = g_strsplit_set(source->head, "\r\n", -1);
	bool is_ours = false, has_events = false;

	for (char **text = lines; *text && !is_ours; text++) {
		g_autofree char *valid = g_utf8_make_valid(*text, -1);
		struct stat_line line;

		has_events = has_events || pattern_fits(&time_stamp_pattern, valid);
		/* Parsing every line of a trace's head would take longer than a short trace does. */
		if (strlen(*text) > MAX_STAT_LINE_BYTES ||
		    (has_events && !strcasestr(valid, "counter") && !strcasestr(valid, "elapsed")))
			continue;
		stat_parser_read(parser, *text, &line);
		is_ours = has_events ? is_unmistakable(&line) :
				       is_telling(&line, valid, text - lines < TOP_LINES);
		stat_line_clear(&line);
	}
	return is_ours;
}

static const struct importer perf_stat_importer = {
	.order = 90,
	.recognises = recognises,
	.import = import_counts,
};
DEFINE_IMPORTER(perf_stat_importer);
