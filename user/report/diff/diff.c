// SPDX-License-Identifier: GPL-2.0
#include "report/diff/diff.h"

#include "analysis/passes/residency.h"
#include "analysis/replay/replay.h"
#include "analysis/unmatched.h"
#include "report/summary.h"

static const struct option_spec comparison_options[] = {
	{ "diff", "by", 0, "rate|total",
	  "scale amounts to the base's duration, or compare two runs of one job whole (rate)" },
	{ "diff", "beyond-noise", 0, NULL, "a gate ignores a change that is within the noise" },
};
DEFINE_OPTIONS(comparison_options);

static void free_pair(void *data)
{
	struct view_pair *pair = data;

	table_free(pair->base);
	table_free(pair->new);
	table_free(pair->diff);
	g_free(pair);
}

static struct table *prepare_side(const struct view *view, struct analysis *analysis,
				  const char *group_by, GError **error)
{
	g_autoptr(table_t) table = view_prepare(view, analysis, group_by, error);

	return table && table_keep_names(table, group_by, error) ? g_steal_pointer(&table) : NULL;
}

struct view_pair *comparison_add(struct comparison *comparison, const struct view *view,
				 const char *group_by, GError **error)
{
	struct view_pair *pair;

	if (view == &summary_view && comparison->summary)
		return comparison->summary;
	pair = g_new0(struct view_pair, 1);
	g_ptr_array_add(comparison->pairs, pair);
	pair->view = view;
	pair->base = prepare_side(view, comparison->base, group_by, error);
	pair->new = pair->base ? prepare_side(view, comparison->new, group_by, error) : NULL;
	if (pair->new &&analysis_has(comparison->base, TRACE_HAS_INSTANCES) !=
	    analysis_has(comparison->new, TRACE_HAS_INSTANCES))
		pair->base->instances = pair->new->instances = INSTANCES_NONE;
	return pair->new ? pair : NULL;
}

static bool read_options(struct comparison *comparison, GError **error)
{
	const struct settings *settings = comparison->new->settings;
	const char *by = settings_get(settings, "by") ?: "rate";

	comparison->beyond_noise = settings_get(settings, "beyond-noise");
	comparison->by_total = !g_ascii_strcasecmp(by, "total");
	if (!comparison->by_total && g_ascii_strcasecmp(by, "rate") != 0)
		return fail(error, "--by takes rate or total, not '%s'", by);
	comparison->scale = 1;
	if (!comparison->by_total && diff_lengths_differ(comparison))
		comparison->scale = (double)comparison->base->duration_ns /
				    (double)comparison->new->duration_ns;
	return true;
}

struct comparison *comparison_new(struct analysis *base, struct analysis *new, GError **error)
{
	g_autoptr(comparison_t) comparison = g_new0(struct comparison, 1);

	comparison->base = base;
	comparison->new = new;
	comparison->pairs = g_ptr_array_new_with_free_func(free_pair);
	comparison->unmatched_in_both = notes_new();
	comparison->unmatched_in_one = notes_new();
	comparison->warnings = notes_new();
	if (!read_options(comparison, error) || !analysis_need(base, &noise_pass, error) ||
	    !analysis_need(new, &noise_pass, error))
		return NULL;
	comparison->summary = comparison_add(comparison, &summary_view, NULL, error);
	if (!comparison->summary)
		return NULL;
	/* These cannot fail, because the summary has prepared the same views. */
	comparison->causes = comparison_add(comparison, view_find("wakeups", NULL),
					    "reason,object,owner", NULL);
	comparison->culprits = comparison_add(comparison, view_find("culprits", NULL), NULL, NULL);
	comparison->culprits->is_brief = true;
	comparison->storms = comparison_add(comparison, view_find("storms", NULL),
					    "pattern,object,owner", NULL);
	return g_steal_pointer(&comparison);
}

void comparison_free(struct comparison *comparison)
{
	g_ptr_array_unref(comparison->warnings);
	g_ptr_array_unref(comparison->unmatched_in_one);
	g_ptr_array_unref(comparison->unmatched_in_both);
	g_ptr_array_unref(comparison->pairs);
	g_free(comparison);
}

/* Of any CPU that the filter keeps, or -1. */
static int deepest_index(const struct analysis *analysis)
{
	int deepest = -1;

	for (u32 cpu = 0; cpu < analysis->result->header.nr_cpus; cpu++)
		if (analysis_covers_cpu(analysis, cpu))
			deepest = MAX(deepest, deepest_state(analysis, cpu));
	return deepest;
}

/*
 * Each result takes the deepest state that it knows of for the machine's. But an import knows only
 * the states that were entered, and a boot option can remove states. A result that lacks the
 * other's deepest state spent no time in it, however well it slept in its own.
 */
static void agree_on_deepest_state(const struct comparison *comparison)
{
	const int base = deepest_index(comparison->base);
	const int new = deepest_index(comparison->new);
	const int shallower = base < new ? SIDE_BASE : SIDE_NEW;
	struct cell *row = (struct cell *)summary_row(comparison->summary->sides[shallower],
						      "deepest_state_percent");

	if (base == new || MIN(base, new) < 0 || !row || row[SUMMARY_VALUE].kind == CELL_NULL)
		return;
	row[SUMMARY_VALUE] = cell_real(0);
	row[SUMMARY_NOTE] = cell_text("it lacks the other result's deepest state");
	note(comparison->summary->diff->notes,
	     "The %s result has no idle state beyond number %d, so it spent no time in the other's deepest, number %d.",
	     side_names[shallower], MIN(base, new), MAX(base, new));
}

/* A view may add a key for one machine, as topdown does for a hybrid CPU. */
static void agree_on_keys(const struct table *wider, struct table *other)
{
	g_autofree char *keys = table_keys(wider);

	if (wider->nr_keys > other->nr_keys)
		table_group_by(other, keys, NULL);
}

static void fill_sides(struct comparison *comparison, struct view_pair *pair)
{
	view_fill(pair->view, comparison->base, pair->base);
	view_fill(pair->view, comparison->new, pair->new);
	agree_on_keys(pair->base, pair->new);
	agree_on_keys(pair->new, pair->base);
	pair->diff = diff_table_new(pair->base);
	for (int side = 0; side < NR_SIDES && pair == comparison->summary; side++)
		summary_drop_sections(comparison->sides[side]);
}

void comparison_fill(struct comparison *comparison, struct view_pair *pair)
{
	if (pair->diff)
		return;
	fill_sides(comparison, pair);
	diff_table_fill(comparison, pair);
}

void comparison_conclude(struct comparison *comparison)
{
	struct view_pair *const pairs[] = { comparison->summary, comparison->causes,
					    comparison->culprits, comparison->storms };

	comparison->keeps_nothing = unmatched_in_pair(comparison->base, comparison->new,
						      comparison->unmatched_in_both,
						      comparison->unmatched_in_one);
	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		fill_sides(comparison, pairs[i]);
	agree_on_deepest_state(comparison);
	for (size_t i = 0; i < G_N_ELEMENTS(pairs); i++)
		diff_table_fill(comparison, pairs[i]);
}

void comparison_drop_rows(struct comparison *comparison, struct view_pair *pair)
{
	if (pair == comparison->summary)
		return;
	g_ptr_array_set_size(pair->base->rows, 0);
	g_ptr_array_set_size(pair->new->rows, 0);
	g_ptr_array_set_size(pair->diff->rows, 0);
}

bool comparison_run(struct comparison *comparison, GError **error)
{
	if (!analysis_run(comparison->base, error) || !analysis_run(comparison->new, error))
		return false;
	comparison_conclude(comparison);
	for (guint i = 0; i < comparison->pairs->len; i++)
		comparison_fill(comparison, comparison->pairs->pdata[i]);
	return true;
}
