// SPDX-License-Identifier: GPL-2.0
#include "report/energy/total.h"

#include "base/text.h"

#define MOST_NAMED_RAILS 3
#define NO_SOURCE "no meter or Energy Model was found; --power-model FILE gives an estimate"

const struct wider_kind wider_kinds[NR_WIDER_KINDS] = {
	{ METER_PLATFORM, "platform_watts" },
	{ METER_BATTERY, "battery_watts" },
};

struct energy_total energy_total(const struct analysis *analysis)
{
	struct energy_total total = { 0 };

	for (u32 i = 0; i < energy_nr_domains(analysis); i++) {
		const struct energy_domain *domain = energy_domain_at(analysis, i);

		if (!domain->is_counted)
			continue;
		total.is_known = true;
		total.is_modelled = domain->method == SPLIT_BY_MODEL;
		total.has_gaps |= domain->has_gaps;
		total.is_by_time |= domain->method == SPLIT_BY_TIME;
		total.is_unsplit = domain->method == SPLIT_NONE ||
				   domain->method == SPLIT_NO_EVENTS;
		total.joules += domain->joules;
		total.watts += domain->seconds > 0 ? domain->joules / domain->seconds : 0;
	}
	return total;
}

double energy_charged_in_total(const struct analysis *analysis, const struct account *account)
{
	double joules = 0;

	for (u32 i = 0; i < energy_nr_domains(analysis); i++)
		if (energy_domain_at(analysis, i)->is_counted)
			joules += energy_charged(analysis, account, i);
	return joules;
}

u32 energy_many_rails(const struct analysis *analysis)
{
	u32 count = 0;

	for (u32 i = 0; i < energy_nr_domains(analysis); i++)
		count += energy_domain_at(analysis, i)->is_counted &&
			 energy_domain_at(analysis, i)->power.meter.kind == METER_RAIL;
	return count > MOST_NAMED_RAILS ? count : 0;
}

char *energy_describe_total(const struct analysis *analysis)
{
	const char *path = settings_get(analysis->settings, "power-model");
	GString *text;

	if (energy_total(analysis).is_modelled)
		return g_strdup_printf("modelled (%s)", path ? path : "the kernel's Energy Model");
	if (energy_many_rails(analysis))
		return g_strdup_printf("measured (%u power rails)", energy_many_rails(analysis));
	text = g_string_new("measured (");
	for (u32 i = 0; i < energy_nr_domains(analysis); i++)
		if (energy_domain_at(analysis, i)->is_counted)
			g_string_append_printf(text, "%s + ",
					       energy_domain_at(analysis, i)->power.meter.name);
	g_string_truncate(text, text->len - strlen(" + "));
	return g_string_free(g_string_append_c(text, ')'), FALSE);
}

/* Batteries add up, but may take turns. Two platform meters overlap, so the larger stands. */
struct wider_power wider_power(const struct analysis *analysis, enum meter_kind kind)
{
	g_autoptr(GString) names = g_string_new(NULL);
	struct wider_power power = { 0 };
	double joules = 0, seconds = 0;

	for (u32 i = 0; i < energy_nr_domains(analysis); i++) {
		const struct energy_domain *domain = energy_domain_at(analysis, i);

		if (domain->power.meter.kind != kind || domain->seconds <= 0 ||
		    (kind != METER_BATTERY && domain->joules / domain->seconds < power.watts))
			continue;
		if (kind != METER_BATTERY) {
			joules = seconds = 0;
			g_string_truncate(names, 0);
		}
		joules += domain->joules;
		seconds = MIN(seconds + domain->seconds,
			      (double)analysis->duration_ns / NSEC_PER_SEC);
		g_string_append_printf(names, "%s%s", names->len ? " + " : "",
				       domain->power.meter.name);
		power = (struct wider_power){ intern(names->str), &domain->power.meter,
					      joules / seconds, domain->is_counted };
	}
	return power;
}

const char *energy_why_unknown(const struct analysis *analysis)
{
	if (energy_nr_domains(analysis))
		return "no meter or model of the whole has a usable figure for this time";
	if (result_property(analysis->result, PROPERTY_METERS_LEFT_OUT))
		return "every meter was left out; --power-model FILE gives an estimate";
	if (result_property(analysis->result, "energy_model"))
		return "no meter was found, and the kernel's Energy Model is not in watts; --power-model FILE gives an estimate";
	return !result_is_import(analysis->result) ?
		       NO_SOURCE :
		       "an imported trace has no meter; --power-model FILE gives an estimate";
}
