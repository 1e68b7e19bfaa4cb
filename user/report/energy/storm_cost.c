// SPDX-License-Identifier: GPL-2.0
/* The verdict's sentence on what a storm cost. */
#include "base/text.h"
#include "report/energy/total.h"
#include "report/verdict.h"

static bool is_of_storm(const struct cause *cause, const struct storm *storm)
{
	const struct cause *own = storm->site->cause;

	return cause && cause->reason == own->reason && cause->object == own->object &&
	       cause->module == own->module && cause->armed_at == own->armed_at &&
	       cause->stack == own->stack && (storm->several_owners || cause->owner == own->owner);
}

/*
 * The site's energy, in the proportion of its wake-ups that fell in this episode. A storm on a
 * busy CPU causes no wake-up, so the energy of its callbacks' time is the least that it cost.
 */
static double storm_joules(const struct analysis *analysis, const struct storm *storm)
{
	const GPtrArray *accounts = energy_accounts(analysis);
	const double own_wakeups = (double)(storm->amounts.wakeups + storm->amounts.saved_ticks);
	double joules = 0, wakeups = 0, callbacks = 0;

	for (u32 i = 0; i < energy_nr_domains(analysis); i++) {
		const struct energy_domain *domain = energy_domain_at(analysis, i);

		if (!domain->is_counted)
			continue;
		callbacks = MAX(callbacks, domain->prices.joules_per[USE_BUSY] *
						   (double)storm->amounts.callback_ns /
						   NSEC_PER_SEC);
	}
	for (guint j = 0; j < accounts->len; j++) {
		const struct account *account = accounts->pdata[j];

		if (!is_of_storm(account->cause, storm))
			continue;
		joules += energy_charged_in_total(analysis, account);
		wakeups += (double)account->wakeups;
	}
	return MAX(callbacks, wakeups > own_wakeups ? joules * own_wakeups / wakeups : joules);
}

static char *describe_storm(struct analysis *analysis, const struct storm *storm)
{
	const bool is_needed = analysis_state(analysis, &energy_pass);
	const double joules = is_needed ? storm_joules(analysis, storm) : 0;
	g_autofree char *energy = text_real(joules);
	g_autofree char *power = text_real(joules * storm_per_second(storm, 1));

	if (joules <= 0)
		return NULL;
	return g_strdup_printf(
		"It cost %s J, or %s W while it lasted (modelled%s).", energy, power,
		energy_total(analysis).is_by_time ?
			", by CPU time alone; a capture with a calm spell would price its wake-ups" :
			"");
}

static const struct storm_remark energy_remark = { describe_storm };
REGISTER(storm_remarks, energy_remark);
