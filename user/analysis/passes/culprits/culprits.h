/* SPDX-License-Identifier: GPL-2.0 */
/* Wake-ups and energy by the root of their chains, gathered into things that a person can fix. */
#ifndef PWR_ANALYSIS_PASSES_CULPRITS_CULPRITS_H
#define PWR_ANALYSIS_PASSES_CULPRITS_CULPRITS_H

#include "analysis/program_code.h"

struct cost {
	u64 wakeups; /* the next two are among them */
	u64 downstream;
	u64 ticks;
	u64 avoidable;
	double per_second; /* of wakeups, over the time that each CPU's events cover */
	double joules;
};

/* What one of a culprit's timers, or one piece of its code, or the rest of it costs. */
struct culprit_part {
	const struct cause *cause;
	const struct timer_site *site; /* NULL if it is no timer */
	const struct code_parts *division; /* of the site's counts; NULL for no user timer */
	struct code_part code; /* all NULL where there is none */
	const char *child; /* the name of the short-lived children that it is made of, or NULL */
	struct cost cost;
	bool has_other_instances; /* in a sum of parts: beside that of its cause */
};

/*
 * A process; or a thread whose process is not known; or, with both NULL, a kernel callback with its
 * instance, an interrupt, or a cause that no chain explains.
 */
struct culprit {
	const struct process_identity *process;
	const struct thread *thread;
	struct cost cost;
	GArray *parts; /* of struct culprit_part; never empty */
	/* The parts with the same code, added up, that cost the most. Its names are their largest's. */
	struct culprit_part largest;
	u32 woken_threads; /* that its chains woke on a sleeping CPU, beside their roots' */
	u32 nr_instances; /* if it stands for all those of a callback; else 0 */
};

extern const struct pass culprit_pass;

/* After analysis_run(). Of struct culprit, with the most wake-ups first; NULL without the pass. */
const GPtrArray *culprits_found(const struct analysis *analysis);
/* The same, but with one culprit for a callback that has more than FEW_INSTANCES. */
const GPtrArray *culprits_folded(const struct analysis *analysis);
/* The one of those that a timer is charged to, or NULL. */
const struct culprit *culprit_of_site(const struct analysis *analysis,
				      const struct timer_site *site);
/* The one of those that the wake-ups of a chain are charged to, or NULL. */
const struct culprit *culprit_of_root(const struct analysis *analysis,
				      const struct chain_root *root);
/* Whether costs have their joules. */
bool culprits_have_energy(const struct analysis *analysis);

static inline const struct culprit_part *culprit_part(const struct culprit *culprit, guint index)
{
	return &g_array_index(culprit->parts, struct culprit_part, index);
}

static inline bool culprit_is_program(const struct culprit *culprit)
{
	return culprit->process || culprit->thread;
}

#endif
