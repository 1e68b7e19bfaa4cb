// SPDX-License-Identifier: GPL-2.0
#include "report/energy/view.h"

#include "analysis/passes/energy/coverage.h"
#include "base/text.h"
#include "report/energy/total.h"

static const struct column columns[NR_ENERGY_COLUMNS] = {
	[ENERGY_DOMAIN] = { "domain", TYPE_TEXT, ROLE_KEY,
			    "The meter, or the model. Domains may overlap, so do not add them up",
			    COLUMN_INSTRUMENT },
	[ENERGY_CONSUMER] = { "consumer", TYPE_TEXT, ROLE_KEY,
			      "The process, work function or cause of wake-ups; null for the domain's total" },
	[ENERGY_KIND] = { "kind", TYPE_TEXT, ROLE_KEY,
			  "total, process, thread (of an unknown process), work, the reason of a wake-up, floor, other or unattributed" },
	[ENERGY_PID] = IDENTITY_COLUMN("pid", NULL, COLUMN_OPTIONAL),
	[ENERGY_THREAD] = { "thread", TYPE_TEXT, ROLE_KEY, "The thread's own name",
			    COLUMN_OPTIONAL },
	[ENERGY_JOULES] = { "joules", TYPE_REAL, ROLE_SUM, "The energy" },
	[ENERGY_WATTS] = { "watts", TYPE_REAL, ROLE_SUM,
			   "The mean power, while the domain had readings", COLUMN_PER_SECOND },
	[ENERGY_PERCENT] = { "percent", TYPE_PERCENT, ROLE_SUM, "Its share of the total" },
	[ENERGY_BASIS] = { "basis", TYPE_TEXT, ROLE_MAX,
			   "measured, or modelled as every split is" },
};

struct filling {
	struct analysis *analysis;
	struct table *table;
	u32 index;
	const struct energy_domain *domain;
	double whole_joules; /* of which percentages are */
};

static void add_row(const struct filling *filling, struct cell *row, double joules)
{
	const struct energy_domain *domain = filling->domain;
	const bool is_total = row[ENERGY_CONSUMER].kind == CELL_NULL;

	row[ENERGY_DOMAIN] = cell_text(domain->power.meter.name);
	row[ENERGY_BASIS] = cell_text(
		is_total && domain->power.meter.kind != METER_MODEL ? "measured" : "modelled");
	if (energy_is_known(domain))
		row[ENERGY_JOULES] = cell_at_least(is_total && domain->has_gaps, cell_real(joules));
	if (domain->seconds > 0)
		row[ENERGY_WATTS] = cell_real(joules / domain->seconds);
	if (filling->whole_joules > 0)
		row[ENERGY_PERCENT] = cell_real(100 * joules / filling->whole_joules);
	table_add(filling->table, row);
}

static void add_named(const struct filling *filling, const char *name, const char *kind,
		      double joules)
{
	struct cell row[MAX_COLUMNS] = {
		[ENERGY_CONSUMER] = cell_text(name), [ENERGY_KIND] = cell_text(kind)
	};

	add_row(filling, row, MAX(joules, 0));
}

/* Names the consumer; false if there is none. A wake-up counts for the process that caused it. */
static bool name_account(const struct filling *filling, const struct account *account,
			 struct cell *row)
{
	const struct analysis *analysis = filling->analysis;
	const struct thread *thread = account->thread;
	const struct cause *cause = account->cause;

	if (thread && thread->tid) {
		const char *process = thread->process ? thread->process->name : NULL;

		row[ENERGY_CONSUMER] = cell_text(account->work	      ?:
							 process      ?:
							 thread->comm ?:
									"(unnamed)");
		row[ENERGY_KIND] = cell_text(account->work ? "work" :
					     process	   ? "process" :
							     "thread");
		identity_fill(analysis, filling->table, row,
			      &(struct identity){ .thread = thread });
		row[ENERGY_THREAD] = cell_text(thread->comm);
	} else if (cause && cause->reason != REASON_UNKNOWN) {
		row[ENERGY_CONSUMER] = cell_text(cause->object ?: reason_names[cause->reason]);
		row[ENERGY_KIND] = cell_text(reason_names[cause->reason]);
	}
	return row[ENERGY_CONSUMER].kind != CELL_NULL;
}

static int by_joules(const void *a, const void *b)
{
	return cell_compare(&(*(struct cell *const *)b)[ENERGY_JOULES],
			    &(*(struct cell *const *)a)[ENERGY_JOULES]);
}

static bool filters_consumers(const struct filter *filter)
{
	return filter->by_cpu || filter->by_thread || filter->by_cause;
}

static void add_consumers(const struct filling *filling)
{
	const GPtrArray *accounts = energy_accounts(filling->analysis);
	const struct energy_domain *domain = filling->domain;
	double rest = domain->joules - domain->floor_joules, other = domain->used_joules;

	for (guint i = 0; i < accounts->len; i++) {
		const double joules = energy_charged(filling->analysis, accounts->pdata[i],
						     filling->index);
		struct cell row[MAX_COLUMNS] = { 0 };

		other -= joules;
		if (joules > 0 && name_account(filling, accounts->pdata[i], row)) {
			add_row(filling, row, joules);
			rest -= joules;
		}
	}
	if (filters_consumers(&filling->analysis->filter)) {
		add_named(filling, "(other)", "other", other);
		rest -= other;
	}
	if (domain->method != SPLIT_NONE && domain->method != SPLIT_ONE_CORE &&
	    domain->method != SPLIT_NO_EVENTS)
		add_named(filling, "(idle floor)", "floor", domain->floor_joules);
	add_named(filling, "(unattributed)", "unattributed",
		  rest > domain->joules * FLT_EPSILON ? rest : 0);
}

/* Without the domain among the keys, rows add up across domains: only the counted ones may. */
static bool begin_domain(struct filling *filling, u32 index)
{
	const bool by_domain = table_shows(filling->table, ENERGY_DOMAIN);

	filling->index = index;
	filling->domain = energy_domain_at(filling->analysis, index);
	filling->whole_joules = by_domain ? filling->domain->joules :
					    energy_total(filling->analysis).joules;
	return by_domain || filling->domain->is_counted;
}

static void note_split(const struct energy_domain *domain, GPtrArray *notes)
{
	const char *name = domain->power.meter.name;
	struct usage busy = { .of = { [USE_BUSY] = 1, [USE_CYCLES] = 1, [USE_CUBED] = 1 } };

	for (int type = 0; type < NR_PRICED_TYPES; type++)
		busy.of[USE_BUSY_ON_TYPE + type] = 1;
	if (domain->method == SPLIT_NONE)
		note(notes, "perf stat counts only totals of energy, so they are not split.");
	else if (domain->method == SPLIT_NO_EVENTS)
		note(notes,
		     "The trace has no idle or scheduler events, so its energy is not split.");
	else if (domain->method == SPLIT_ONE_CORE)
		note(notes,
		     "On AMD, %s counts only the first core of its package, so it is not split.",
		     name);
	else if (domain->method == SPLIT_BY_TIME)
		note(notes,
		     "The load was too steady or too brief to learn its price, so %s is split by CPU time alone. Capture some idle time too.",
		     name);
	else if (domain->method == SPLIT_FITTED && domain->explained <= 0)
		note(notes, "The power of %s did not follow the CPUs' load, so all of it is floor.",
		     name);
	else if (domain->method == SPLIT_FITTED)
		note(notes,
		     "The split of %s is modelled, by a fit that explains %.0f%% of how its power varied.",
		     name, 100 * domain->explained);
	if (domain->method == SPLIT_FITTED && domain->explained > 0 &&
	    price_of(&domain->prices, &busy) <= 0)
		note(notes,
		     "CPU time had no price of its own in %s, so any steady work is part of its floor.",
		     name);
}

/* NULL for a model, and if there is no total. */
static const char *total_coverage(const struct analysis *analysis)
{
	for (u32 i = 0; i < energy_nr_domains(analysis); i++)
		if (energy_domain_at(analysis, i)->is_counted)
			return meter_coverage(&energy_domain_at(analysis, i)->power.meter);
	return NULL;
}

static void note_coverage(const struct analysis *analysis, const char *basis, GPtrArray *notes)
{
	const char *coverage = total_coverage(analysis);

	note(notes, "The joules are %s%s%s.", basis, coverage ? ", and cover " : "",
	     coverage ?: "");
	for (size_t i = 0; i < G_N_ELEMENTS(wider_kinds); i++) {
		const struct wider_power power = wider_power(analysis, wider_kinds[i].kind);
		g_autofree char *watts = text_real(power.watts);

		if (power.names && !power.is_counted)
			note(notes, "%s measured %s W, for %s.", power.names, watts,
			     meter_coverage(power.meter));
	}
}

/* Where the kernel traces who sends an IPI, these count as self. */
static void note_own_ipis(const struct analysis *analysis, GPtrArray *notes)
{
	const char *ipis = result_property(analysis->result, PROPERTY_METER_IPIS);

	if (ipis && !analysis_has(analysis, TRACE_HAS_IPI_SEND))
		note(notes,
		     "Each reading of RAPL sent IPIs, at most %s, to the packages' first CPUs. Their sender was not traced, so they count as ipi and not as self; --no-meter avoids them.",
		     ipis);
}

static void add_notes(struct analysis *analysis, struct table *table)
{
	const bool is_known = energy_total(analysis).is_known;
	g_autofree char *basis = is_known ? energy_describe_total(analysis) : NULL;

	if (is_known)
		note_coverage(analysis, basis, table->notes);
	else
		note(table->notes, "Energy is not known: %s.", energy_why_unknown(analysis));
	notes_append(table->notes, energy_notes(analysis));
	note_own_ipis(analysis, table->notes);
	if (is_known && filters_consumers(&analysis->filter))
		note(table->notes,
		     "Totals of energy are each meter's whole reading; the filter only chooses consumers.");
}

static void fill(struct analysis *analysis, struct table *table)
{
	const bool tells_totals = table_shows(table, ENERGY_CONSUMER) ||
				  table_shows(table, ENERGY_KIND);
	const bool splits = tells_totals || table->nr_keys > table_shows(table, ENERGY_DOMAIN);
	struct filling filling = { analysis, table };
	guint first;

	add_notes(analysis, table);
	for (u32 i = 0; i < energy_nr_domains(analysis); i++)
		if (begin_domain(&filling, i) && (tells_totals || !splits))
			add_named(&filling, NULL, "total", filling.domain->joules);
	first = table->rows->len;
	for (u32 i = 0; splits && i < energy_nr_domains(analysis); i++) {
		if (!begin_domain(&filling, i) || !energy_is_known(filling.domain))
			continue;
		if (table_shows(table, ENERGY_DOMAIN))
			first = table->rows->len;
		add_consumers(&filling);
		qsort(table->rows->pdata + first, table->rows->len - first, sizeof(void *),
		      by_joules);
		if (energy_many_rails(analysis) && !table_shows(table, ENERGY_DOMAIN) &&
		    filling.domain->method != SPLIT_NO_EVENTS)
			note(table->notes,
			     "Each rail is split by a model of its own; '--view energy' says how well each fits.");
		else
			note_split(filling.domain, table->notes);
	}
}

const struct view energy_view = {
	.name = "energy",
	.help = "joules by meter, split among processes, causes of wake-ups and the idle floor",
	.columns = columns,
	.nr_columns = NR_ENERGY_COLUMNS,
	.subjects = IDENTITY_THREAD,
	/* Totals need consumer or kind to tell them apart, and overlapping domains need domain. */
	.grains = { { .only = "domain" },
		    { .without = "domain,consumer,kind" },
		    { .without = "consumer,kind" },
		    { .without = "domain" } },
	.totals_key = "kind",
	.passes = { &energy_pass },
	.fill = fill,
};
DEFINE_VIEW(energy_view);
