/* SPDX-License-Identifier: GPL-2.0 */
/* Samples, added up by where they fell. */
#ifndef PWR_ANALYSIS_PROFILE_H
#define PWR_ANALYSIS_PROFILE_H

#include "analysis/analysis.h"

struct profile_entry {
	const struct location *location;
	const struct thread *thread;
	u32 cpu;
	u64 samples[PWR_MAX_COUNTERS];
	u64 events[PWR_MAX_COUNTERS]; /* what each counter advanced by */
};

struct profile {
	struct analysis *analysis;
	GHashTable *entries; /* a set of struct profile_entry */
	u64 idle_samples; /* left out */
	u64 throttled_samples;
};

extern const struct pass profile_pass;

#endif
