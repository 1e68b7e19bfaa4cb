/* SPDX-License-Identifier: GPL-2.0 */
/* Samples, wake-ups or timers by stack, as the formats for profiles need them. */
#ifndef PWR_REPORT_EXPORT_STACKS_H
#define PWR_REPORT_EXPORT_STACKS_H

#include "report/view.h"

struct stack_kind {
	const char *name; /* as --stacks gives it */
	const char *view;
	const char *frames; /* the keys that make a stack, from its root */
	const char *labels; /* the other keys that say whose it is */
	const char *weight; /* the measure, for a format that has only one */
};

const struct stack_kind *stack_kind_named(const char *name, GError **error);
/* Runs the analysis, and adds to notes. The table's first keys are the kind's frames. */
struct table *stacks_table(const struct stack_kind *kind, struct analysis *analysis,
			   bool with_labels, GPtrArray *notes, GError **error);
/* The names in a row's stack, from its root, in an array to be freed. There is at least one. */
GPtrArray *stacks_frames(const struct stack_kind *kind, const struct table *table,
			 const struct cell *row);

#endif
