/* SPDX-License-Identifier: GPL-2.0 */
/* What part of the machine a meter measures. */
#ifndef PWR_ANALYSIS_PASSES_ENERGY_COVERAGE_H
#define PWR_ANALYSIS_PASSES_ENERGY_COVERAGE_H

#include "trace/readings/meters.h"

/* The object of "It covers"; NULL for a model, whose own notes say so. */
const char *meter_coverage(const struct meter *meter);
/* Of the meters that could stand for the machine, those of the lowest rank do. */
int meter_rank(const struct meter *meter);
/* Whether it lies in a package's zone, but counts only one of the package's cores. */
bool meter_is_of_one_core(const struct result *result, const struct meter *meter);

#endif
