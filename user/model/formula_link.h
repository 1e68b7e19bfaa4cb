/* SPDX-License-Identifier: GPL-2.0 */
/* Gives the lines of a formula file their meaning, and finds unknown names and cycles. */
#ifndef PWR_MODEL_FORMULA_LINK_H
#define PWR_MODEL_FORMULA_LINK_H

#include "model/cpu_model.h"

/* Turns the text of the definitions into formulas and a tree of metrics, and checks them. */
bool cpu_model_link(struct cpu_model *model, GError **error);

/* Whether its `cpu` pattern matches an id such as GenuineIntel-6-8E-A. */
bool cpu_model_is_for(const struct cpu_model *model, const char *cpu_id);
/* The same for a pattern alone. Either may be NULL. */
bool cpu_pattern_matches(const char *text, const char *cpu_id);
/* Whether its `pmu` line, if it has one, lists this PMU. NULL and "" stand for the usual, cpu. */
bool cpu_model_serves(const struct cpu_model *model, const char *pmu);

#endif
