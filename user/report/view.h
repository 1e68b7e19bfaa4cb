/* SPDX-License-Identifier: GPL-2.0 */
/* A view turns the analysis into one table. Each is declared in a file under views/. */
#ifndef PWR_REPORT_VIEW_H
#define PWR_REPORT_VIEW_H

#include <stdio.h>

#include "report/identity.h"

#define MAX_GRAINS 5

/*
 * As a rule, the rows by some keys are the rows by more keys, merged. A view that breaks the rule,
 * as with totals or with meters that overlap, declares its grains: the groupings within which the
 * rule holds. The first that fits the keys in use applies, and an empty one fits any. Each member
 * is a list of keys with commas, or NULL.
 */
struct grain {
	const char *with; /* all of these are in use */
	const char *without; /* none of these is */
	const char *only; /* no other is */
	bool never_merges; /* each of its groupings has figures of its own */
};

struct view {
	const char *name;
	const char *help;
	const struct column *columns;
	u32 nr_columns;
	unsigned int subjects; /* IDENTITY_THREAD and IDENTITY_CAUSE: which shared keys it has */
	u32 needs; /* optional TRACE_HAS_*: given these events, no rows means that nothing happened */
	const char *sort_by; /* NULL keeps the order of fill() */
	struct grain grains[MAX_GRAINS];
	const char *totals_key; /* optional: the key that is "total" in a row that sums up others */
	const struct pass *passes[4];
	/* Optional, before the replay: adds columns, or needs passes, that depend on the result. */
	bool (*prepare)(struct analysis *analysis, struct table *table, GError **error);
	/* After the replay: adds rows and notes. */
	void (*fill)(struct analysis *analysis, struct table *table);
	/* Optional: the text format, where a plain table would not do. */
	void (*print_text)(struct analysis *analysis, const struct table *table, FILE *out);
};

DECLARE_REGISTRY(views);
#define DEFINE_VIEW(view) REGISTER(views, view)

/* The views by name, to be freed. */
GPtrArray *views_sorted(void);
const struct view *view_find(const char *name, GError **error);

bool grain_needs(const struct grain *grain, const char *key);
bool grain_allows(const struct grain *grain, const char *key);

/* Before analysis_run(): an empty table, with its passes needed. group_by may be NULL. */
struct table *view_prepare(const struct view *view, struct analysis *analysis, const char *group_by,
			   GError **error);
/* After it: fills, finishes and sorts that table, and adds the result's own notes. */
void view_fill(const struct view *view, struct analysis *analysis, struct table *table);

/* A count over the duration that the filter keeps. */
struct cell cell_per_second(const struct analysis *analysis, double count);
/* The same for a count on one CPU. In an import, time whose events are missing is left out. */
struct cell cell_per_second_on(const struct analysis *analysis, u32 cpu, double count);
/* The events of those families that an imported trace lacks, to be freed; or NULL. */
char *view_missing_events(const struct analysis *analysis, u32 families);
/* Notes which events an imported trace would need for this figure; true if it has them. */
bool view_requires(const struct analysis *analysis, struct table *table, u32 families,
		   const char *figure);

#endif
