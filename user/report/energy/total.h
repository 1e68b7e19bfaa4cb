/* SPDX-License-Identifier: GPL-2.0 */
/* What the meters, or the model, say of the whole machine. */
#ifndef PWR_REPORT_ENERGY_TOTAL_H
#define PWR_REPORT_ENERGY_TOTAL_H

#include "analysis/passes/energy/energy.h"

#define NR_WIDER_KINDS 2

/* The sum of the counted domains. */
struct energy_total {
	bool is_known;
	bool is_modelled;
	bool has_gaps;
	bool is_by_time;
	bool is_unsplit;
	double joules;
	double watts;
};

/* A kind of meter that sees more of the machine than its packages. */
struct wider_kind {
	enum meter_kind kind;
	const char *metric;
};

struct wider_power {
	const char *names; /* interned; NULL if no meter of the kind has a figure */
	const struct meter *meter; /* one of them */
	double watts;
	bool is_counted;
};

extern const struct wider_kind wider_kinds[NR_WIDER_KINDS];

static inline const struct energy_domain *energy_domain_at(const struct analysis *analysis,
							   u32 index)
{
	return &g_array_index(energy_domains(analysis), struct energy_domain, index);
}

static inline u32 energy_nr_domains(const struct analysis *analysis)
{
	return energy_domains(analysis)->len;
}

struct energy_total energy_total(const struct analysis *analysis);
/* The account's joules, over the counted domains. */
double energy_charged_in_total(const struct analysis *analysis, const struct account *account);
/* Such as "measured (package-0 + package-1)", to be freed. */
char *energy_describe_total(const struct analysis *analysis);
/* Why there is no total, as the end of a sentence. */
const char *energy_why_unknown(const struct analysis *analysis);
/* The number of counted rails, or 0 if they are few. A phone has too many to name one by one. */
u32 energy_many_rails(const struct analysis *analysis);
struct wider_power wider_power(const struct analysis *analysis, enum meter_kind kind);

#endif
