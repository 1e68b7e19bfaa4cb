/* SPDX-License-Identifier: GPL-2.0 */
/* The summary is made of parts, each declared beside the view that shows more of it. */
#ifndef PWR_REPORT_SUMMARY_H
#define PWR_REPORT_SUMMARY_H

#include "report/metric.h"
#include "report/view.h"

enum {
	SUMMARY_METRIC,
	SUMMARY_VALUE,
	SUMMARY_NOTE,
	NR_SUMMARY_COLUMNS
};

/* An entry that leads the verdict, in the text, the live view and the page alike. */
struct finding {
	const char *label; /* in capitals */
	const char *view; /* that shows more */
	GPtrArray *paragraphs; /* printable; the live view shows only the first */
};

/* Every hook is optional. */
struct summary_part {
	int order; /* parts run from the lowest */
	const struct view *view; /* optional: the hooks get its finished table as own */
	const char *group_by;
	/* Adds metrics with summary_add(), and notes. */
	void (*add_metrics)(struct analysis *analysis, const struct table *own,
			    struct table *summary);
	/* Appends ", figure" to the first line of the text. */
	void (*add_headline)(struct analysis *analysis, const struct table *summary, GString *line);
	/* Adds with summary_add_finding(). The text has them just before what print() writes. */
	void (*add_findings)(struct analysis *analysis, const struct table *own,
			     GPtrArray *findings);
	void (*print)(struct analysis *analysis, const struct table *own, FILE *out);
};

DECLARE_REGISTRY(summary_parts);
#define DEFINE_SUMMARY_PART(part) REGISTER(summary_parts, part)

extern const struct view summary_view;

/*
 * The metric must be declared with DEFINE_METRICS(). remark says why the value is null, or what it
 * rests on; it may be NULL.
 */
void summary_add(struct table *summary, const char *metric, struct cell value, const char *remark);
/* The row of a metric, or NULL. */
const struct cell *summary_row(const struct table *summary, const char *metric);
/* The value of a metric; a null cell if there is none. */
struct cell summary_value(const struct table *summary, const char *metric);
/* The first line of the text, to be freed. */
char *summary_headline(struct analysis *analysis, const struct table *summary);
/* Returns the new finding's paragraphs, which takes over each text that is added to it. */
GPtrArray *summary_add_finding(GPtrArray *findings, const char *label, const char *view);
/* Of struct finding, from all parts, once the summary is filled; to be freed. */
GPtrArray *summary_findings(struct analysis *analysis);
/* Prints an entry of the verdict: a label in capitals, and paragraphs beside it. */
void summary_finding(FILE *out, const char *label, const GPtrArray *paragraphs);

struct given_option {
	const struct option_spec *spec;
	const char *value; /* NULL for a switch */
};

/* The options that shaped the figures, which a suggested command must repeat; to be freed. */
GArray *summary_options(const struct settings *settings);
/* Starts a section of the text, with the command that shows more of it. */
void summary_heading(const struct analysis *analysis, FILE *out, const char *title,
		     const char *view);
/* Once the summary is filled: frees the rows that only its text needs. */
void summary_drop_sections(struct analysis *analysis);

#endif
