/* SPDX-License-Identifier: GPL-2.0 */
/* A result's top-down metrics: those that our formulas give, and perf's own where they give none. */
#ifndef PWR_REPORT_TOPDOWN_TREE_H
#define PWR_REPORT_TOPDOWN_TREE_H

#include "analysis/passes/formulas.h"

/* The notes that have these words qualify a figure, so the summary repeats them. */
#define PERFS_FIGURES "perf's own top-down figures"

/* For the whole machine, or for one type of a hybrid's cores. */
struct topdown_tree {
	const char *core_type; /* or NULL */
	const struct cpu_model *model; /* NULL if all its figures are perf's */
	GArray *values; /* of struct metric_value, each followed by its children */
	GHashTable *from_perf; /* a set of the values' definitions */
	GPtrArray *notes;
	GPtrArray *own_definitions; /* of the metrics that the model lacks */
};

/* After the replay: an array of struct topdown_tree. */
GPtrArray *topdown_trees(const struct formulas *formulas);
/* NULL if the tree has no such metric. */
struct metric_value *topdown_tree_find(const struct topdown_tree *tree, const char *name);

#endif
