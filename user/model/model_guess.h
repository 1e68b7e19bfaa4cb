/* SPDX-License-Identifier: GPL-2.0 */
/* Which CPU model fits counts that do not name their CPU. */
#ifndef PWR_MODEL_MODEL_GUESS_H
#define PWR_MODEL_MODEL_GUESS_H

#include "model/model_set.h"

/* A percentage that perf worked out from the same counts, knowing the CPU. */
struct printed_metric {
	const char *name;
	double percent;
	const char *pmu; /* of the count beside it, as hybrid_pmu_in() gives it */
};

/*
 * The model that these events point to, or one for each type of a hybrid CPU's cores; the array may
 * be empty. The input's notes say which, or why none.
 * printed is an array of struct printed_metric, or NULL.
 */
GPtrArray *cpu_models_infer(const struct formula_input *input, const GArray *printed);

/*
 * The first level divides all pipeline slots among its metrics. If these values, an array of
 * struct metric_value, cannot be such a division, returns why, to be freed; otherwise NULL.
 */
char *first_level_fault(const GArray *values);

#endif
