/* SPDX-License-Identifier: GPL-2.0 */
/* Hands a fact to the passes, if the filter keeps it. */
#ifndef PWR_ANALYSIS_DELIVER_H
#define PWR_ANALYSIS_DELIVER_H

#include "analysis/analysis.h"

enum hook {
	HOOK_on_timer,
	HOOK_on_sample,
	HOOK_on_busy,
	HOOK_on_runnable,
	HOOK_on_event,
	HOOK_on_state,
	HOOK_on_run,
	HOOK_on_wakeup,
	NR_HOOKS,
};

/* For each hook, the passes that have it, ending in NULL. */
struct delivery {
	const struct filter *filter;
	const struct pass_instance *takers[NR_HOOKS][MAX_PASSES + 1];
};

#define DELIVER(delivery, hook, ...)                                                             \
	do {                                                                                     \
		for (const struct pass_instance *const *taker = (delivery)->takers[HOOK_##hook]; \
		     *taker; taker++)                                                            \
			(*taker)->pass->hook((*taker)->state, __VA_ARGS__);                      \
	} while (0)

void delivery_init(struct delivery *delivery, const struct analysis *analysis);

void deliver_state(const struct delivery *delivery, const struct state_span *span);
void deliver_run(const struct delivery *delivery, const struct run_span *span);

static inline void deliver_wakeup(const struct delivery *delivery, const struct wakeup *wakeup)
{
	const struct filter *filter = delivery->filter;

	if (filter_time(filter, wakeup->time_ns) && filter_cpu(filter, wakeup->cpu) &&
	    filter_cause(filter, wakeup->cause) && filter_thread(filter, wakeup->thread))
		DELIVER(delivery, on_wakeup, wakeup);
}

static inline void deliver_timer(const struct delivery *delivery, const struct timer_fact *fact)
{
	const struct filter *filter = delivery->filter;

	if (filter_time(filter, fact->time_ns) && filter_cpu(filter, fact->cpu) &&
	    filter_site(filter, fact->site))
		DELIVER(delivery, on_timer, fact);
}

static inline void deliver_sample(const struct delivery *delivery, const struct sample *sample)
{
	const struct filter *filter = delivery->filter;

	if (filter_time(filter, sample->time_ns) && filter_cpu(filter, sample->event->cpu) &&
	    filter_cause(filter, sample->cause) && filter_thread(filter, sample->thread))
		DELIVER(delivery, on_sample, sample);
}

#endif
