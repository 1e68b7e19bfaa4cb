/* SPDX-License-Identifier: GPL-2.0 */
/* The measures that every table of samples has: samples, a share, each event, and their ratios. */
#ifndef PWR_REPORT_SAMPLE_COLUMNS_H
#define PWR_REPORT_SAMPLE_COLUMNS_H

#include "analysis/passes/profile.h"
#include "report/table.h"

/* With fewer samples of an event, chance alone moves a ratio by 20% or so. */
#define FEW_SAMPLES 50
#define NO_STACKS_NOTE "These samples have no callers. Capture with --stacks."

/* Appends them to a table with all its other columns; given the formulas pass, its metrics too. */
void sample_columns_add(const struct profile *profile, struct table *table);
/* Whether top-down metrics are among them. */
bool sample_columns_have_metrics(const struct profile *profile);
/* Fills in the measures of a row whose keys are set, and adds it. */
void sample_columns_add_row(const struct profile *profile, struct table *table, struct cell *row,
			    const struct profile_entry *counts);
/* After the last row: works out the ratios, and the shares of whole. Adds notes on both. */
void sample_columns_finish(const struct profile *profile, struct table *table,
			   const struct profile_entry *whole);

/* Notes on how the samples were taken, and on what went wrong. */
void sample_notes(const struct profile *profile, GPtrArray *notes);
/* Given cycles and instructions: why their overall ratio should not be trusted, or NULL. */
const char *why_sampled_cpi_unsure(const struct profile *profile);
/* Says why modules have no names, if they hold at least this share and this many samples. */
void sample_notes_unnamed(const struct profile *profile, GPtrArray *notes, double percent,
			  u64 samples);

/* For the text format: a table's measures to the left of lines of free text. */
struct table *listing_new(const struct table *table, const char *heading);
/* row is one of that table's, or NULL for text alone. */
void listing_add(struct table *listing, const struct cell *row, const char *format, ...)
	G_GNUC_PRINTF(3, 4);

#endif
