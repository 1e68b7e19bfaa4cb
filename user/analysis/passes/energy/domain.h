/* SPDX-License-Identifier: GPL-2.0 */
/* The energy of one meter or model, and how it is split. */
#ifndef PWR_ANALYSIS_PASSES_ENERGY_DOMAIN_H
#define PWR_ANALYSIS_PASSES_ENERGY_DOMAIN_H

#include "analysis/passes/energy/regression.h"
#include "analysis/passes/energy/power.h"

enum split_method {
	SPLIT_FITTED, /* by prices that were fitted to the readings */
	SPLIT_BY_TIME, /* by CPU time: the load was too steady or too brief for a fit */
	SPLIT_BY_MODEL,
	SPLIT_NONE, /* perf stat counted only a total */
	SPLIT_ONE_CORE, /* not at all: what the other cores do says nothing of it */
	SPLIT_NO_EVENTS, /* not at all: the trace does not say what the CPUs did */
};

struct energy_domain {
	struct power_domain power; /* for a model, the meter's kind is METER_MODEL */
	bool is_counted; /* it is part of the machine's total, which adds no overlapping domains */
	double seconds; /* that its spans cover; see energy_is_known() */
	bool has_gaps; /* some time in which the machine was awake is missing from joules */
	double joules;

	enum split_method method;
	double explained; /* see fit_prices() */
	struct prices prices; /* lowered if need be, so that the parts do not exceed the whole */
	double floor_joules; /* what it would have used with nothing to do */
	double used_joules; /* by all consumers, whether or not the filter keeps them */
};

/* perf stat gives joules even where it gives no duration. */
static inline bool energy_is_known(const struct energy_domain *domain)
{
	return domain->seconds > 0 || domain->method == SPLIT_NONE;
}

#endif
