/* SPDX-License-Identifier: GPL-2.0 */
/* Regular expressions that ignore case, and are compiled when they are first used. */
#ifndef PWR_IMPORT_PERF_STAT_PATTERN_H
#define PWR_IMPORT_PERF_STAT_PATTERN_H

#include "base/base.h"

struct pattern {
	const char *source;
	GRegex *compiled;
};

GRegex *pattern_regex(struct pattern *pattern);
bool pattern_fits(struct pattern *pattern, const char *text);
/* The first match, to be freed; or NULL. */
GMatchInfo *pattern_match(struct pattern *pattern, const char *text);

/* A named group, to be freed; NULL if it is empty. */
char *match_field(const GMatchInfo *found, const char *name);
const char *match_interned(const GMatchInfo *found, const char *name);
/* Where the whole match ends in its text. */
const char *match_end(const GMatchInfo *found);

/* A number in any locale: the last point or comma is the decimal mark. */
double decimal(const char *text);

#endif
