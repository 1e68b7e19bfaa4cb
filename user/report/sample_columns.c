// SPDX-License-Identifier: GPL-2.0
#include "report/sample_columns.h"

#include "analysis/passes/formulas.h"
#include "analysis/passes/unsampled.h"

#define MAX_UNNAMED_NOTES 8
#define LISTING_COLUMNS 2

static const struct option_spec sample_options[] = {
	{ "analysis", "samples", 0, NULL, "show each event's samples and period, not its events" },
};
DEFINE_OPTIONS(sample_options);

/*
 * The measures are in this order: samples and percent, three columns for each event, and then the
 * ratios. The enums below give the offsets within each part.
 */
enum {
	SAMPLES,
	PERCENT,
	FIRST_EVENT
};

enum {
	EVENTS,
	OWN_SAMPLES,
	PERIOD,
	PER_EVENT
};

enum {
	CPI,
	FEW,
	FIRST_METRIC
};

static const struct trace_header *header_of(const struct profile *profile)
{
	return &profile->analysis->result->header;
}

/* Without a PMU the tick is the only source of samples, and it counts no event. */
static u32 nr_events(const struct profile *profile)
{
	const struct trace_header *header = header_of(profile);

	return header->counters[0].source == SAMPLE_TICK ? 0 : header->nr_counters;
}

static u32 event_column(u32 counter, u32 which)
{
	return FIRST_EVENT + counter * PER_EVENT + which;
}

static void add_column(struct table *table, const char *name, const char *suffix,
		       struct column column)
{
	g_autofree char *whole = g_strconcat(name, suffix, NULL);

	column.name = intern(whole);
	table_add_column(table, &column);
}

/* NULL unless there are top-down metrics all of whose events were sampled. */
static const struct formulas *formulas_of(const struct profile *profile)
{
	const struct formulas *formulas = analysis_state(profile->analysis, &formulas_pass);

	return formulas && formulas->sampled_metrics->len && nr_events(profile) ? formulas : NULL;
}

bool sample_columns_have_metrics(const struct profile *profile)
{
	return formulas_of(profile);
}

static void add_metric_columns(const struct formulas *formulas, struct table *table)
{
	if (formulas->sampled_part->core_type)
		note(table->notes, "The top-down columns are for the cores of the type %s alone.",
		     formulas->sampled_part->core_type);
	for (guint i = 0; i < formulas->sampled_metrics->len; i++) {
		const struct definition *metric = formulas->sampled_metrics->pdata[i];
		const struct column column = {
			intern(metric->name),
			metric->unit.text ? TYPE_REAL : TYPE_PERCENT,
			ROLE_RATIO,
			intern(metric->description.text ?: "A top-down metric"),
			COLUMN_AFTER_MERGE,
		};

		if (table_column(table, metric->name) >= 0)
			continue;
		if (table->nr_columns < MAX_COLUMNS - LISTING_COLUMNS)
			table_add_column(table, &column);
		else
			note(table->notes,
			     "Some top-down metrics do not fit in this table. Sample fewer events.");
	}
}

void sample_columns_add(const struct profile *profile, struct table *table)
{
	const struct formulas *formulas = formulas_of(profile);
	const bool by_samples = settings_get(profile->analysis->settings, "samples");
	const unsigned int events_flags = by_samples ? COLUMN_NOT_IN_TEXT : 0;
	const unsigned int samples_flags = by_samples ? 0 : COLUMN_NOT_IN_TEXT;
	const unsigned int ratio_flags = profile->cycles < 0 ? COLUMN_NOT_IN_TEXT : 0;

	table_add_column(table, &(struct column){ "samples", TYPE_COUNT, ROLE_SUM,
						  "Samples that fell here, of all events" });
	table_add_column(table,
			 &(struct column){ "percent", TYPE_PERCENT, ROLE_SUM,
					   "Its share of the cycles, or else of the first event" });
	for (u32 i = 0; i < nr_events(profile); i++) {
		const char *name = header_of(profile)->counters[i].name;
		g_autofree char *samples = g_strconcat(name, "_samples", NULL);

		add_column(table, name, "",
			   (struct column){ NULL, TYPE_COUNT, ROLE_SUM,
					    "Events: what the counter advanced by", events_flags,
					    .counted_in = intern(samples) });
		add_column(table, name, "_samples",
			   (struct column){ NULL, TYPE_COUNT, ROLE_SUM,
					    "Samples of this event: never divide these",
					    samples_flags });
		add_column(table, name, "_period",
			   (struct column){ NULL, TYPE_REAL, ROLE_RATIO,
					    "Events for each sample, on average", samples_flags });
	}
	table_add_column(table, &(struct column){ "cpi", TYPE_REAL, ROLE_RATIO,
						  "Cycles per instruction, from events",
						  COLUMN_AFTER_MERGE | ratio_flags });
	table_add_column(table, &(struct column){ "few_samples", TYPE_BOOL, ROLE_MAX,
						  "Whether its ratios rest on too few samples",
						  COLUMN_AFTER_MERGE | COLUMN_SAME_LENGTH |
							  (formulas ? 0 : ratio_flags) });
	if (formulas)
		add_metric_columns(formulas, table);
}

void sample_columns_add_row(const struct profile *profile, struct table *table, struct cell *row,
			    const struct profile_entry *counts)
{
	struct cell *cells = row + table_column(table, "samples");
	const bool lost = profile->analysis->lost_samples;
	u64 samples = 0;

	for (u32 i = 0; i < header_of(profile)->nr_counters; i++)
		samples += counts->samples[i];
	cells[SAMPLES] = cell_at_least(lost, cell_int((s64)samples));
	cells[PERCENT] = cell_int((s64)profile_weight(profile, counts));
	for (u32 i = 0; i < nr_events(profile); i++) {
		cells[event_column(i, EVENTS)] = cell_at_least(lost || profile->throttled >> i & 1,
							       cell_int((s64)counts->events[i]));
		cells[event_column(i, OWN_SAMPLES)] =
			cell_at_least(lost, cell_int((s64)counts->samples[i]));
		cells[event_column(i, PERIOD)] = cell_ratio((double)counts->events[i],
							    (double)counts->samples[i]);
	}
	table_add(table, row);
}

static void set_cpi(const struct profile *profile, const struct cell *cells, struct cell *ratios)
{
	s64 fewest = MIN(cells[event_column(profile->cycles, OWN_SAMPLES)].integer,
			 cells[event_column(profile->instructions, OWN_SAMPLES)].integer);

	if (fewest)
		ratios[CPI] = cell_ratio(
			cell_number(&cells[event_column(profile->cycles, EVENTS)]),
			cell_number(&cells[event_column(profile->instructions, EVENTS)]));
	if (cells[SAMPLES].integer)
		ratios[FEW] = cell_int(fewest < FEW_SAMPLES);
}

static void set_metrics(const struct profile *profile, const struct table *table,
			struct cell *cells, struct cell *ratios)
{
	const struct formulas *formulas = formulas_of(profile);
	const GPtrArray *metrics = formulas->sampled_metrics;
	g_autofree double *values = g_new(double, metrics->len);
	u32 column = table_column(table, "samples") + (ratios - cells) + FIRST_METRIC;
	struct cell *next = &ratios[FIRST_METRIC];
	u64 events[PWR_MAX_COUNTERS] = { 0 };
	bool has_few = false;

	for (u32 i = 0; i < nr_events(profile); i++) {
		events[i] = cells[event_column(i, EVENTS)].integer;
		has_few |= cells[event_column(i, OWN_SAMPLES)].integer < FEW_SAMPLES;
	}
	ratios[FEW] = cell_int(has_few);
	formulas_of_samples(formulas, events, values);
	for (guint i = 0; i < metrics->len && column < table->nr_columns; i++) {
		const struct definition *metric = metrics->pdata[i];

		if (strcmp(table->columns[column].name, metric->name))
			continue;
		*next++ = cell_ratio(values[i], 1);
		column++;
	}
}

void sample_columns_finish(const struct profile *profile, struct table *table,
			   const struct profile_entry *whole)
{
	const double weight = (double)profile_weight(profile, whole);
	const int first = table_column(table, "samples");
	bool has_few = false;

	for (guint i = 0; i < table->rows->len; i++) {
		struct cell *cells = (struct cell *)table->rows->pdata[i] + first;
		struct cell *ratios = cells + event_column(nr_events(profile), 0);

		/* If the total is zero this is not finite, which the table turns into null. */
		cells[PERCENT] = cell_real(100 * cell_number(&cells[PERCENT]) / weight);
		if (profile->cycles >= 0)
			set_cpi(profile, cells, ratios);
		if (formulas_of(profile) && cells[SAMPLES].integer)
			set_metrics(profile, table, cells, ratios);
		has_few |= ratios[FEW].integer;
	}
	if (has_few)
		note(table->notes,
		     "Rows marked few_samples have under %d samples of an event: too few to trust a ratio such as CPI, which is null where there are none. Capture for longer, or with shorter periods.",
		     FEW_SAMPLES);
	if (nr_events(profile) > 1 && settings_get(profile->analysis->settings, "samples"))
		note(table->notes,
		     "Events are samples times the period. Periods differ, so ratios come from events, never from samples.");
}

static void note_counter(const struct profile *profile, u32 index, GPtrArray *notes)
{
	const struct counter_info *counter = &header_of(profile)->counters[index];

	if (counter->source == SAMPLE_TICK)
		note(notes,
		     "There is no PMU, so hotspots are sampled from the tick. They are biased: work that starts and ends between two ticks is missed.");
	if (counter->source == SAMPLE_CLOCK && result_is_import(profile->analysis->result))
		note(notes, "%s counts nanoseconds.", counter->name);
	else if (counter->source == SAMPLE_CLOCK)
		note(notes,
		     "%s counts nanoseconds. It wakes idle CPUs, so they slept less than usual.",
		     counter->name);
	if (profile->throttled >> index & 1)
		note(notes,
		     "The kernel throttled %s, so its events are lower bounds and its ratios are off. Use a longer period.",
		     counter->name);
	if (profile->scaled >> index & 1)
		note(notes,
		     "%s was multiplexed with other events, so its events are estimates, scaled up for the time that it was not counting.",
		     counter->name);
}

void sample_notes(const struct profile *profile, GPtrArray *notes)
{
	const struct result *result = profile->analysis->result;
	const char *target = result_property(result, "sampling_target");
	const char *absent = result_property(result, "sampling_absent");
	const char *core_types = result_property(result, "sampling_core_types");

	if (!result->header.nr_counters)
		note(notes, "This result has no samples, so it has no hotspots.");
	for (u32 i = 0; i < result->header.nr_counters; i++)
		note_counter(profile, i, notes);
	note_unsampled(profile->analysis, notes);
	if (target)
		note(notes, "Only %s was sampled.", target);
	if (absent)
		note(notes, "Some CPUs lack an event, and add nothing to it: %s.", absent);
	if (core_types)
		note(notes,
		     "The cores are of several types (%s), whose events are added up. --cpu keeps one type.",
		     core_types);
	if (profile->saw_hotplug && nr_events(profile))
		note(notes,
		     "CPUs went offline or came online. Each was sampled while it was online.");
}

const char *why_sampled_cpi_unsure(const struct profile *profile)
{
	const u64 *samples = profile->total.samples;
	const u32 both = 1U << profile->cycles | 1U << profile->instructions;

	if (MIN(samples[profile->cycles], samples[profile->instructions]) < FEW_SAMPLES)
		return "too few samples to trust";
	if (profile->throttled & both || profile->analysis->lost_samples)
		return "unreliable: samples were throttled or lost";
	return NULL;
}

struct unnamed {
	const char *why; /* with its module */
	u64 samples;
};

static int by_samples(const void *first, const void *second)
{
	const struct unnamed *a = *(struct unnamed *const *)first;
	const struct unnamed *b = *(struct unnamed *const *)second;

	return (a->samples < b->samples) - (a->samples > b->samples) ?: strcmp(a->why, b->why);
}

static GPtrArray *find_unnamed(const struct profile *profile)
{
	g_autoptr(GHashTable) by_why = g_hash_table_new(NULL, NULL);
	GPtrArray *all = g_ptr_array_new_with_free_func(g_free);
	const struct profile_entry *entry;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, profile->entries);
	while (g_hash_table_iter_next(&iter, (void **)&entry, NULL)) {
		const struct location *location = entry->location;
		g_autofree char *why = NULL;
		struct unnamed *unnamed;

		if (!location->why_unnamed)
			continue;
		why = g_strdup_printf("%s: %s", location->module, location->why_unnamed);
		unnamed = g_hash_table_lookup(by_why, intern(why));
		if (!unnamed) {
			unnamed = g_new0(struct unnamed, 1);
			unnamed->why = intern(why);
			g_hash_table_insert(by_why, (char *)unnamed->why, unnamed);
			g_ptr_array_add(all, unnamed);
		}
		unnamed->samples += entry->samples[profile->lead];
	}
	g_ptr_array_sort(all, by_samples);
	return all;
}

void sample_notes_unnamed(const struct profile *profile, GPtrArray *notes, double percent,
			  u64 samples)
{
	const double whole = (double)profile->total.samples[profile->lead];
	g_autoptr(GPtrArray) all = find_unnamed(profile);

	for (guint i = 0; i < all->len; i++) {
		const struct unnamed *unnamed = all->pdata[i];

		if (unnamed->samples < samples || 100 * (double)unnamed->samples < percent * whole)
			return;
		if (i < MAX_UNNAMED_NOTES)
			note(notes, "%s.", unnamed->why);
		else
			note(notes, "More addresses have no name.");
	}
}

struct table *listing_new(const struct table *table, const char *heading)
{
	struct table *listing = table_new(table->name, NULL, 0);

	for (u32 i = 0; i < table->nr_columns; i++) {
		struct column column = table->columns[i];

		if (column.role == ROLE_KEY)
			column.flags |= COLUMN_OPTIONAL;
		table_add_column(listing, &column);
	}
	table_add_column(listing,
			 &(struct column){ "", TYPE_ID, ROLE_KEY, "", COLUMN_NOT_IN_TEXT });
	table_add_column(listing, &(struct column){ heading, TYPE_TEXT, ROLE_MAX, "" });
	return listing;
}

void listing_add(struct table *listing, const struct cell *row, const char *format, ...)
{
	const u32 own = listing->nr_columns - LISTING_COLUMNS;
	g_autofree char *text = NULL;
	struct cell cells[MAX_COLUMNS];
	va_list args;

	va_start(args, format);
	text = g_strdup_vprintf(format, args);
	va_end(args);
	for (u32 i = 0; i < own; i++)
		cells[i] = row ? row[i] : cell_text("");
	cells[own] = cell_int(listing->rows->len);
	cells[own + 1] = cell_text(text);
	table_add(listing, cells);
}
