// SPDX-License-Identifier: GPL-2.0
/* Imports the counts that `perf stat` printed. */
#include <math.h>

#include "import/importer.h"
#include "import/perf_stat/line.h"
#include "model/event_spelling.h"

#define MAX_LINE_BYTES 4096
#define MAX_PRINTED_METRICS 256
#define TOP_LINES 20
#define MAX_SECONDS 1e9
/* A line weighs this much, times its interval in milliseconds, in an event's running share. */
#define LINE_WEIGHT 10000

static const struct option_spec stat_options[] = {
	{ "import", "cpu-model", 0, "NAME",
	  "the top-down formulas for perf stat's counts, such as alderlake, sapphirerapids, zen5 or neoverse-v2; or your own file" },
	{ "import", "cpu-revision", 0, "rNpN", "of an Arm CPU whose formulas depend on it" },
};
DEFINE_OPTIONS(stat_options);

struct stat_import {
	const char *name;
	GArray *counts; /* of struct event_count */
	GHashTable *numbers; /* see numbered() */
	GHashTable *copies; /* how often an event has come in one place in this interval */
	GArray *printed; /* of struct printed_metric, for the whole run */
	struct stat_line pending; /* its share may come on a later line */
	u32 nr_events;
	/* Until a heading, an interval, -x or -j shows, lines may be the counted program's own. */
	bool is_sure;
	enum stat_form form;
	bool is_over;
	bool has_uncounted_metrics;
	const char *target, *cgroup, *revision;
	double time, interval, elapsed;
	GError *doubt; /* about a line that may be the program's */
	enum stat_form doubt_form;
	bool has_parts; /* there are counts by interval, CPU or thread */
};

/* A number that belongs to two pointers and an integer, and starts as 0. */
static u32 *numbered(GHashTable *table, const void *first, const void *second, size_t third)
{
	const void *words[] = { first, second, GSIZE_TO_POINTER(third) };
	g_autoptr(GBytes) key = g_bytes_new(words, sizeof(words));
	u32 *number = g_hash_table_lookup(table, key);

	if (!number) {
		number = g_new0(u32, 1);
		g_hash_table_insert(table, g_steal_pointer(&key), number);
	}
	return number;
}

static GHashTable *numbers_new(void)
{
	return g_hash_table_new_full(g_bytes_hash, g_bytes_equal, (GDestroyNotify)g_bytes_unref,
				     g_free);
}

/* Intervals, cores and threads add up. An event that repeats in one of them is another copy. */
static bool add_pending(struct stat_import *import, GError **error)
{
	const struct stat_line line = import->pending;
	const double weight = import->interval ? ceil(import->interval * 1000) : 1;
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

	if (line.kind != STAT_COUNT)
		return true;
	import->pending.kind = STAT_OTHER;
	copy = (*numbered(import->copies, line.text, line.where, 0))++;
	index = numbered(import->numbers, line.text, NULL, copy);
	if (!*index)
		*index = ++import->nr_events;
	count.index = *index - 1;
	place = numbered(import->numbers, NULL, index, line.cpu);
	if (!*place)
		*place = g_array_set_size(import->counts, import->counts->len + 1)->len;
	count_add(&g_array_index(import->counts, struct event_count, *place - 1), &count);
	if (import->nr_events > MAX_COUNTED_EVENTS || import->counts->len > MAX_COUNTS)
		return fail(error, "%s has over %d events, or over %u counts by CPU; count fewer",
			    import->name, MAX_COUNTED_EVENTS, MAX_COUNTS);
	return true;
}

static void become_sure(struct stat_import *import, enum stat_form form)
{
	if (import->is_sure)
		return;
	import->is_sure = true;
	import->form = form;
	import->is_over = false;
	import->nr_events = 0;
	import->cgroup = NULL;
	g_array_set_size(import->counts, 0);
	g_hash_table_remove_all(import->numbers);
	g_hash_table_remove_all(import->copies);
	if (form == STAT_PLAIN || import->doubt_form == STAT_PLAIN)
		g_clear_error(&import->doubt);
}

static bool fail_second_run(const struct stat_import *import, u64 number, GError **error)
{
	return fail(
		error,
		"%s:%llu: a second run of perf stat starts here. Counts of different runs must not meet in one formula: import each run on its own",
		import->name, number);
}

static bool belongs(const struct stat_import *import, const struct stat_line *line)
{
	return !import->is_over && line->form == import->form && (!import->time || line->time) &&
	       !(import->time && line->is_summary);
}

static bool take_count(struct stat_import *import, const struct stat_line *line, u64 number,
		       GError **error)
{
	if (line->time || line->form != STAT_PLAIN)
		become_sure(import, line->form);
	if (!belongs(import, line))
		return true;
	if (line->time < import->time)
		return fail_second_run(import, number, error);
	if (line->time > import->time) {
		import->interval = MIN(line->time - import->time, MAX_SECONDS);
		import->time = line->time;
		g_hash_table_remove_all(import->copies);
	}
	if (import->is_sure && line->cgroup && import->cgroup && line->cgroup != import->cgroup)
		return fail(error,
			    "%s:%llu: counts of a second cgroup, '%s'; import one cgroup at a time",
			    import->name, number, line->cgroup);
	if (line->cgroup)
		import->cgroup = line->cgroup;
	import->has_parts |= line->time || line->where;
	import->pending = *line;
	return true;
}

/* Before the form is known: whether a malformed line is the likeliest so far to be perf's own. */
static bool raises_doubt(const struct stat_import *import, const struct stat_line *line)
{
	if (line->form != STAT_PLAIN)
		return !import->doubt || import->doubt_form == STAT_PLAIN;
	return !import->doubt && (import->counts->len || line->names_event);
}

static bool take_malformed(struct stat_import *import, const struct stat_line *line,
			   const char *text, u64 number, GError **error)
{
	const bool is_certain = import->is_sure || line->time;

	if (import->is_sure ? !belongs(import, line) : !is_certain && !raises_doubt(import, line))
		return true;
	g_clear_error(&import->doubt);
	import->doubt_form = line->form;
	fail(is_certain ? error : &import->doubt,
	     "%s:%llu: cannot read '%.60s' as a count and its event. Import perf stat's output as it was printed, and without --metric-only",
	     import->name, number, text + strspn(text, " \t"));
	return !is_certain;
}

/* perf prints a metric beside a count of its own type of core, or in the lines below that. */
static void add_printed(struct stat_import *import, const struct stat_line *line)
{
	const struct stat_line *beside = line->kind == STAT_METRIC ? &import->pending : line;
	struct printed_metric printed = line->printed;

	printed.pmu = beside->kind == STAT_COUNT ? hybrid_pmu_in(beside->text) : NULL;
	g_array_append_val(import->printed, printed);
}

static bool take_line(struct stat_import *import, const struct stat_line *line, const char *text,
		      u64 number, GError **error)
{
	if (line->printed.name && import->printed->len < MAX_PRINTED_METRICS)
		add_printed(import, line);
	if (line->kind == STAT_METRIC && import->pending.percent < 0)
		import->pending.percent = line->percent;
	if (line->kind == STAT_METRIC || line->kind == STAT_OTHER)
		return true;
	if (!add_pending(import, error))
		return false;
	switch (line->kind) {
	case STAT_COUNT:
		return take_count(import, line, number, error);
	case STAT_MALFORMED:
		return take_malformed(import, line, text, number, error);
	case STAT_STARTED:
		return !import->is_sure || fail_second_run(import, number, error);
	case STAT_HEADING:
		/* After intervals, it heads their sum. */
		if (import->is_sure && (import->target || !import->time))
			return fail_second_run(import, number, error);
		become_sure(import, STAT_PLAIN);
		import->target = line->text;
		return true;
	case STAT_ELAPSED:
		import->elapsed = line->value;
		import->is_over = true;
		return true;
	default:
		import->has_uncounted_metrics |= import->is_sure && !import->is_over;
		return true;
	}
}

/* A longer line is cut: it is none of perf's. */
static bool next_line(FILE *stream, GString *text)
{
	int c;

	g_string_truncate(text, 0);
	while ((c = getc_unlocked(stream)) != EOF && c != '\n' && c != '\r')
		if (text->len < MAX_LINE_BYTES)
			g_string_append_c(text, (char)c);
	if (c == '\r') {
		const int next = getc_unlocked(stream);

		if (next != '\n')
			ungetc(next, stream);
	}
	return c != EOF || text->len;
}

static bool read_lines(struct stat_import *import, FILE *stream, GError **error)
{
	g_autoptr(stat_syntax_t) syntax = stat_syntax_new();
	g_autoptr(GString) text = g_string_new(NULL);
	struct stat_line line;

	for (u64 number = 1; next_line(stream, text); number++) {
		stat_line_parse(syntax, text->str, &line);
		if (!take_line(import, &line, text->str, number, error))
			return false;
	}
	if (ferror(stream))
		return fail_errno(error, "cannot read %s", import->name);
	if (import->doubt)
		return fail(error, "%s", import->doubt->message);
	if (!add_pending(import, error))
		return false;
	return import->counts->len ||
	       fail(error,
		    "%s has no counts, at most perf's own metrics. Run perf stat without --metric-only, and name events with -e or -M",
		    import->name);
}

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

static u64 duration_of(const struct stat_import *import)
{
	double seconds = import->time ? import->time : import->elapsed;

	for (guint i = 0; !seconds && i < import->counts->len; i++) {
		const struct event_count *count = &g_array_index(import->counts, struct event_count,
								 i);

		if (!strcmp(event_spelling_of(count->name).event, "duration_time"))
			seconds = count->value / NSEC_PER_SEC;
	}
	return seconds < MAX_SECONDS ? llround(seconds * NSEC_PER_SEC) : 0;
}

static void write_header(const GArray *counts, struct writer *writer)
{
	struct trace_header header;
	u32 nr_cpus = 0;

	for (guint i = 0; i < counts->len; i++)
		if (g_array_index(counts, struct event_count, i).cpu != NO_CPU)
			nr_cpus = MAX(nr_cpus,
				      g_array_index(counts, struct event_count, i).cpu + 1);
	trace_header_init(&header, nr_cpus);
	for (guint i = 0; i < counts->len; i++) {
		const u32 cpu = g_array_index(counts, struct event_count, i).cpu;

		if (cpu != NO_CPU)
			header.cpus[cpu].present = header.cpus[cpu].online = true;
	}
	writer_header(writer, &header);
	trace_header_clear(&header);
}

static void write_inferred_model(const struct stat_import *import, u64 duration_ns,
				 struct writer *writer)
{
	/* Beside the count of one interval or CPU, perf prints the metrics of that part alone. */
	const GArray *printed = import->has_parts ? NULL : import->printed;
	g_autoptr(GArray) totals = counts_total(import->counts, NULL);
	g_autoptr(GPtrArray) notes = notes_new();
	struct formula_input input = { (const void *)totals->data, totals->len, .notes = notes };
	g_autoptr(GPtrArray) models = NULL;

	input.constants[CONSTANT_SMT] = NAN;
	input.constants[CONSTANT_CPU_REVISION] = cpu_revision_number(import->revision);
	input.constants[CONSTANT_SECONDS] = duration_ns ? (double)duration_ns / NSEC_PER_SEC : NAN;
	models = cpu_models_infer(&input, printed);
	if (models->len)
		cpu_models_write(models, writer);
	else if (printed && printed->len && notes->len)
		writer_property(writer, PROPERTY_MODEL, "none");
	else
		return;
	for (guint i = 0; i < notes->len; i++)
		writer_note(writer, "%s", (const char *)notes->pdata[i]);
}

static void write_result(const struct stat_import *import, const GPtrArray *models,
			 struct writer *writer)
{
	const u64 duration_ns = duration_of(import);

	write_header(import->counts, writer);
	writer_property(writer, "source", "perf stat");
	if (import->target)
		writer_property(writer, PROPERTY_COUNTED, "%s",
				strstr(import->target, "'" COUNTED_SYSTEM_WIDE "'") ==
						import->target ?
					COUNTED_SYSTEM_WIDE :
					import->target);
	if (import->cgroup)
		writer_property(writer, "cgroup", "%s", import->cgroup);
	if (import->revision)
		writer_property(writer, PROPERTY_CPU_REVISION, "%s", import->revision);
	if (!duration_ns)
		writer_note(
			writer,
			"This output of perf stat gives no duration; the event duration_time would.");
	if (import->has_uncounted_metrics)
		writer_note(
			writer,
			"perf printed some metrics without their counts, so those are left out. With -M or -e it prints the counts.");
	counts_write(writer, import->counts);
	if (models)
		cpu_models_write(models, writer);
	else
		write_inferred_model(import, duration_ns, writer);
	writer_end(writer, duration_ns, NULL, 0);
}

static bool import_counts(struct import_source *source, struct writer *writer, GError **error)
{
	const char *name = settings_get(source->settings, "cpu-model");
	const char *revision = settings_get(source->settings, "cpu-revision");
	g_autoptr(GPtrArray) models = name ? cpu_models_named(name, error) : NULL;
	g_autoptr(GArray) counts = g_array_new(FALSE, TRUE, sizeof(struct event_count));
	g_autoptr(GHashTable) numbers = numbers_new(), copies = numbers_new();
	g_autoptr(GArray) printed = g_array_new(FALSE, FALSE, sizeof(struct printed_metric));
	struct stat_import import = { source->name, counts,  numbers,
				      copies,	    printed, .revision = revision };
	bool ok;

	if (name && !models)
		return false;
	if (revision && isnan(cpu_revision_number(revision)))
		return fail(error, "--cpu-revision must be like r0p3, not '%s'", revision);
	ok = read_lines(&import, source->stream, error);
	g_clear_error(&import.doubt);
	if (!ok)
		return false;
	find_groups(counts);
	write_result(&import, models, writer);
	return writer_ok(writer, error);
}

/* Weaker signs count only near the top: a trace or a page has all kinds of lines. */
static bool is_telling(const struct stat_line *line, const char *text, bool is_near_top)
{
	if (line->kind == STAT_MALFORMED)
		return is_near_top && g_regex_match_simple("^[\\d\"][^,;]*(,,|;;)", text, 0, 0);
	if (line->kind != STAT_COUNT)
		return line->kind == STAT_HEADING || line->kind == STAT_ELAPSED;
	return line->form == STAT_JSON || line->percent >= 0 ||
	       (is_near_top &&
		g_regex_match_simple("^" LIKELY_EVENT "$", line->text, G_REGEX_CASELESS, 0));
}

static bool recognises(const struct import_source *source)
{
	g_autoptr(stat_syntax_t) syntax = stat_syntax_new();
	g_auto(GStrv) lines = g_strsplit_set(source->head, "\r\n", -1);
	struct stat_line line;

	for (char **text = lines; *text; text++) {
		if (strlen(*text) > MAX_LINE_BYTES)
			continue;
		stat_line_parse(syntax, *text, &line);
		if (is_telling(&line, *text, text - lines < TOP_LINES))
			return true;
	}
	return false;
}

static const struct importer perf_stat_importer = {
	.order = 90,
	.recognises = recognises,
	.import = import_counts,
};
DEFINE_IMPORTER(perf_stat_importer);
