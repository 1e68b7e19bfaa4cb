/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A result's counted events, and its CPU models. For the top-down metrics of a function or a line:
 *
 *	analysis_need(analysis, &formulas_pass, error);
 *	formulas = analysis_state(analysis, &formulas_pass);
 *	formulas->sampled_metrics		a column for each, known before the replay
 *	formulas_of_samples(formulas, events, values);		for each row
 */
#ifndef PWR_ANALYSIS_PASSES_FORMULAS_H
#define PWR_ANALYSIS_PASSES_FORMULAS_H

#include "analysis/analysis.h"
#include "model/model_set.h"
#include "trace/readings/printed.h"

/* What the metrics are worked out for: the whole machine, or one type of a hybrid's cores. */
struct formula_part {
	const struct cpu_model *model;
	const char *core_type; /* NULL for the whole machine */
	const char *pmu; /* of that type, or NULL */
	u32 place; /* as cpu_info.core_type has it; 0 unless the CPUs tell the parts apart */
	double cpu_revision;
	GArray *totals; /* of struct event_count: those that belong to it */
};

struct formulas {
	const struct analysis *analysis;
	GPtrArray *models; /* --cpu-model's, the result's own, or those that fit */
	GPtrArray *notes; /* how they were chosen, or why there is none */
	struct formula_part parts[MAX_CORE_TYPES];
	u32 nr_parts;
	double constants[NR_CONSTANTS];
	GArray *counts; /* of struct event_count: for each copy of an event, on each CPU */
	GArray *totals; /* the same, over the filter's CPUs */
	GArray *printed; /* of struct printed_figure: those that the filter keeps */
	bool has_printed; /* before the filter */
	const char *unfiltered; /* why counts cannot follow the filter, or NULL if they do */
	/* Of struct definition: the metrics all of whose events were sampled. */
	GPtrArray *sampled_metrics;
	const struct formula_part *sampled_part; /* that those belong to */
	/* Those that the filter keeps, after the replay, by a part's place. */
	u64 sampled_events[MAX_CORE_TYPES + 1][PWR_MAX_COUNTERS];
};

extern const struct pass formulas_pass;

/*
 * events has a sum for each of the header's counters. values gets one for each of sampled_metrics:
 * a percentage unless the metric has a unit, and NAN where a divisor is zero.
 */
void formulas_of_samples(const struct formulas *formulas, const u64 *events, double *values);

/*
 * Every metric of a part, as struct metric_value, after the replay: from its counts, or else from
 * its samples.
 */
GArray *formulas_overall(const struct formulas *formulas, const struct formula_part *part,
			 GPtrArray *notes);

#endif
