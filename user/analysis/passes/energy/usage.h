/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Adds up CPU time, wake-ups and the other things that cost energy, in two ways. The sums by slot
 * of time are what prices are fitted to, and the sums by consumer are what those prices are then
 * applied to. A meter sees the whole machine, so the sums by slot must too: run this pass in an
 * analysis without a filter, and put the user's filter in the plan, where it selects consumers.
 */
#ifndef PWR_ANALYSIS_PASSES_ENERGY_USAGE_H
#define PWR_ANALYSIS_PASSES_ENERGY_USAGE_H

#include "analysis/analysis.h"
#include "model/power_model.h"

/* Beyond these, core types share a price. */
#define NR_PRICED_TYPES 4

enum use {
	USE_BUSY, /* seconds of one CPU */
	USE_WAKEUPS,
	USE_CYCLES, /* busy seconds times GHz */
	USE_CUBED, /* busy seconds times GHz cubed, since voltage rises with frequency */
	USE_SHALLOW, /* seconds in a sleep state shallower than the deepest */
	USE_BUSY_ON_TYPE, /* the first of NR_PRICED_TYPES: busy seconds on a hybrid machine */
	NR_FITTED_USES = USE_BUSY_ON_TYPE + NR_PRICED_TYPES,
	USE_MODEL = NR_FITTED_USES, /* joules by the plan's model */
	NR_USES,
};

struct usage {
	double of[NR_USES];
};

#define ALL_GROUPS (-1)

/*
 * How to divide the usage. Time is cut into slots and the CPUs into groups, finely enough that each
 * domain's readings cover whole slots and either one group or all of them.
 */
struct usage_plan {
	const s64 *edges; /* nr_slots + 1 times, from 0 to the end of the capture */
	u32 nr_slots;
	const u32 *group_of_cpu;
	u32 nr_groups;
	const s32 *group_of_domain; /* or ALL_GROUPS */
	/*
	 * By slot, then domain: the filter keeps the slot and the domain's energy in it is known.
	 */
	const bool *is_charged;
	u32 nr_domains;
	const struct filter *filter;
	const struct power_model *model; /* or NULL */
};

struct slot {
	double unknown_seconds; /* this and the next are summed over all CPUs */
	double suspended_seconds;
	/* What the model says that the sleeping CPUs would have used in their cheapest state. */
	double floor_joules;
};

/*
 * The usage of one consumer. If cause is NULL, the consumer is a thread doing its own work.
 * Otherwise it is that cause, which is charged for its wake-ups and for the work that they bring.
 */
struct account {
	const struct thread *thread; /* or NULL */
	const struct cause *cause;
	const struct chain_root *root; /* that it was working for; NULL if that is not known */
	const char *work; /* the work function that the thread ran, if it is a kernel worker */
	u64 wakeups; /* in the time that the filter keeps */
	/*
	 * Usage collects here while the slot and the group stay the same, which saves a loop over
	 * the domains for every fact.
	 */
	struct usage pending;
	u32 pending_slot;
	u32 pending_group;
	struct usage by_domain[];
};

struct usage_totals {
	struct slot *slots;
	struct usage *usage; /* by slot, then group */
	GPtrArray *accounts;
	/* CPU time within the filter's time for which the model gives watts, and gives none. */
	u64 modelled_ns;
	u64 unmodelled_ns[NR_STATES];
};

extern const struct pass usage_pass;

/*
 * Call this between analysis_need() and analysis_run(), which fills in the totals. What the plan
 * points to must last until then.
 */
const struct usage_totals *usage_begin(struct analysis *analysis, const struct usage_plan *plan);

static inline void usage_add(struct usage *sum, const struct usage *more)
{
	for (int use = 0; use < NR_USES; use++)
		sum->of[use] += more->of[use];
}

#endif
