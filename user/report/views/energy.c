// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/energy/coverage.h"
#include "analysis/passes/energy/energy.h"
#include "base/text.h"
#include "report/formats/format.h"
#include "report/summary.h"
#include "report/verdict.h"

#define SUMMARY_CONSUMERS 4
#define MOST_NAMED_RAILS 3
#define NO_SOURCE "no meter or Energy Model was found; --power-model FILE gives an estimate"

enum {
	DOMAIN,
	CONSUMER,
	KIND,
	PID,
	THREAD,
	JOULES,
	WATTS,
	PERCENT,
	BASIS,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[DOMAIN] = { "domain", TYPE_TEXT, ROLE_KEY,
		     "The meter, or the model. Domains may overlap, so do not add them up",
		     COLUMN_INSTRUMENT },
	[CONSUMER] = { "consumer", TYPE_TEXT, ROLE_KEY,
		       "The process, work function or cause of wake-ups; null for the domain's total" },
	[KIND] = { "kind", TYPE_TEXT, ROLE_KEY,
		   "total, process, thread (of an unknown process), work, the reason of a wake-up, floor, other or unattributed" },
	[PID] = IDENTITY_COLUMN("pid", NULL, COLUMN_OPTIONAL),
	[THREAD] = { "thread", TYPE_TEXT, ROLE_KEY, "The thread's own name", COLUMN_OPTIONAL },
	[JOULES] = { "joules", TYPE_REAL, ROLE_SUM, "The energy" },
	[WATTS] = { "watts", TYPE_REAL, ROLE_SUM, "The mean power, while the domain had readings",
		    COLUMN_PER_SECOND },
	[PERCENT] = { "percent", TYPE_PERCENT, ROLE_SUM, "Its share of the total" },
	[BASIS] = { "basis", TYPE_TEXT, ROLE_MAX, "measured, or modelled as every split is" },
};

/* The machine as a whole: the sum of the counted domains. */
struct total {
	bool is_known;
	bool is_modelled;
	bool has_gaps;
	bool is_by_time;
	bool is_unsplit;
	double joules;
	double watts;
};

static const struct energy_domain *domain_at(const struct analysis *analysis, u32 index)
{
	return &g_array_index(energy_domains(analysis), struct energy_domain, index);
}

static u32 nr_domains(const struct analysis *analysis)
{
	return energy_domains(analysis)->len;
}

static struct total machine_total(const struct analysis *analysis)
{
	struct total total = { 0 };

	for (u32 i = 0; i < nr_domains(analysis); i++) {
		const struct energy_domain *domain = domain_at(analysis, i);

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

/* A phone has a dozen or two, which are too many to name, or to give a note each. */
static u32 count_many_rails(const struct analysis *analysis)
{
	u32 count = 0;

	for (u32 i = 0; i < nr_domains(analysis); i++)
		count += domain_at(analysis, i)->is_counted &&
			 domain_at(analysis, i)->power.meter.kind == METER_RAIL;
	return count > MOST_NAMED_RAILS ? count : 0;
}

/* Such as "measured (package-0 + package-1)", to be freed. */
static char *describe_total(const struct analysis *analysis)
{
	const char *path = settings_get(analysis->settings, "power-model");
	GString *text;

	if (machine_total(analysis).is_modelled)
		return g_strdup_printf("modelled (%s)", path ? path : "the kernel's Energy Model");
	if (count_many_rails(analysis))
		return g_strdup_printf("measured (%u power rails)", count_many_rails(analysis));
	text = g_string_new("measured (");
	for (u32 i = 0; i < nr_domains(analysis); i++)
		if (domain_at(analysis, i)->is_counted)
			g_string_append_printf(text, "%s + ",
					       domain_at(analysis, i)->power.meter.name);
	g_string_truncate(text, text->len - strlen(" + "));
	return g_string_free(g_string_append_c(text, ')'), FALSE);
}

/* NULL for a model, and if there is no total. */
static const char *total_coverage(const struct analysis *analysis)
{
	for (u32 i = 0; i < nr_domains(analysis); i++)
		if (domain_at(analysis, i)->is_counted)
			return meter_coverage(&domain_at(analysis, i)->power.meter);
	return NULL;
}

/* The kinds of meter that see more of the machine than its packages. */
static const struct wider_kind {
	enum meter_kind kind;
	const char *metric;
} wider_kinds[] = {
	{ METER_PLATFORM, "platform_watts" },
	{ METER_BATTERY, "battery_watts" },
};

struct wider_power {
	const char *names; /* interned; NULL if no meter of the kind has a figure */
	const struct meter *meter; /* one of them */
	double watts;
	bool is_counted;
};

/* Batteries add up, but may take turns. Two platform meters overlap, so the larger stands. */
static struct wider_power wider_power(const struct analysis *analysis, enum meter_kind kind)
{
	g_autoptr(GString) names = g_string_new(NULL);
	struct wider_power power = { 0 };
	double joules = 0, seconds = 0;

	for (u32 i = 0; i < nr_domains(analysis); i++) {
		const struct energy_domain *domain = domain_at(analysis, i);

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

static const char *why_unknown(const struct analysis *analysis)
{
	if (nr_domains(analysis))
		return "no meter or model of the whole has a usable figure for this time";
	if (result_property(analysis->result, PROPERTY_METERS_LEFT_OUT))
		return "every meter was left out; --power-model FILE gives an estimate";
	if (result_property(analysis->result, "energy_model"))
		return "no meter was found, and the kernel's Energy Model is not in watts; --power-model FILE gives an estimate";
	return !result_is_import(analysis->result) ?
		       NO_SOURCE :
		       "an imported trace has no meter; --power-model FILE gives an estimate";
}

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
	const bool is_total = row[CONSUMER].kind == CELL_NULL;

	row[DOMAIN] = cell_text(domain->power.meter.name);
	row[BASIS] = cell_text(is_total && domain->power.meter.kind != METER_MODEL ? "measured" :
										     "modelled");
	if (energy_is_known(domain))
		row[JOULES] = cell_at_least(is_total && domain->has_gaps, cell_real(joules));
	if (domain->seconds > 0)
		row[WATTS] = cell_real(joules / domain->seconds);
	if (filling->whole_joules > 0)
		row[PERCENT] = cell_real(100 * joules / filling->whole_joules);
	table_add(filling->table, row);
}

static void add_named(const struct filling *filling, const char *name, const char *kind,
		      double joules)
{
	struct cell row[MAX_COLUMNS] = { [CONSUMER] = cell_text(name), [KIND] = cell_text(kind) };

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

		row[CONSUMER] = cell_text(account->work ?: process ?: thread->comm ?: "(unnamed)");
		row[KIND] = cell_text(account->work ? "work" : process ? "process" : "thread");
		identity_fill(analysis, filling->table, row,
			      &(struct identity){ .thread = thread });
		row[THREAD] = cell_text(thread->comm);
	} else if (cause && cause->reason != REASON_UNKNOWN) {
		row[CONSUMER] = cell_text(cause->object ?: reason_names[cause->reason]);
		row[KIND] = cell_text(reason_names[cause->reason]);
	}
	return row[CONSUMER].kind != CELL_NULL;
}

static int by_joules(const void *a, const void *b)
{
	return cell_compare(&(*(struct cell *const *)b)[JOULES],
			    &(*(struct cell *const *)a)[JOULES]);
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
	const bool by_domain = table_shows(filling->table, DOMAIN);

	filling->index = index;
	filling->domain = domain_at(filling->analysis, index);
	filling->whole_joules = by_domain ? filling->domain->joules :
					    machine_total(filling->analysis).joules;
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
	const bool is_known = machine_total(analysis).is_known;
	g_autofree char *basis = is_known ? describe_total(analysis) : NULL;

	if (is_known)
		note_coverage(analysis, basis, table->notes);
	else
		note(table->notes, "Energy is not known: %s.", why_unknown(analysis));
	notes_append(table->notes, energy_notes(analysis));
	note_own_ipis(analysis, table->notes);
	if (is_known && filters_consumers(&analysis->filter))
		note(table->notes,
		     "Totals of energy are each meter's whole reading; the filter only chooses consumers.");
}

static void fill(struct analysis *analysis, struct table *table)
{
	const bool tells_totals = table_shows(table, CONSUMER) || table_shows(table, KIND);
	const bool splits = tells_totals || table->nr_keys > table_shows(table, DOMAIN);
	struct filling filling = { analysis, table };
	guint first;

	add_notes(analysis, table);
	for (u32 i = 0; i < nr_domains(analysis); i++)
		if (begin_domain(&filling, i) && (tells_totals || !splits))
			add_named(&filling, NULL, "total", filling.domain->joules);
	first = table->rows->len;
	for (u32 i = 0; splits && i < nr_domains(analysis); i++) {
		if (!begin_domain(&filling, i) || !energy_is_known(filling.domain))
			continue;
		if (table_shows(table, DOMAIN))
			first = table->rows->len;
		add_consumers(&filling);
		qsort(table->rows->pdata + first, table->rows->len - first, sizeof(void *),
		      by_joules);
		if (count_many_rails(analysis) && !table_shows(table, DOMAIN) &&
		    filling.domain->method != SPLIT_NO_EVENTS)
			note(table->notes,
			     "Each rail is split by a model of its own; '--view energy' says how well each fits.");
		else
			note_split(filling.domain, table->notes);
	}
}

static const struct view energy_view = {
	.name = "energy",
	.help = "joules by meter, split among processes, causes of wake-ups and the idle floor",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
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

static double charged_in_all(const struct analysis *analysis, const struct account *account)
{
	double joules = 0;

	for (u32 i = 0; i < nr_domains(analysis); i++)
		if (domain_at(analysis, i)->is_counted)
			joules += energy_charged(analysis, account, i);
	return joules;
}

static double command_joules(const struct analysis *analysis)
{
	const GPtrArray *accounts = energy_accounts(analysis);
	double joules = 0;

	for (guint i = 0; i < accounts->len; i++) {
		const struct account *account = accounts->pdata[i];

		if (account->thread && account->thread->in_command)
			joules += charged_in_all(analysis, account);
	}
	return joules;
}

/* A model works from the CPUs' events, so loss touches it. A meter is read apart from them. */
static const char *why_model_unsure(const struct analysis *analysis)
{
	return machine_total(analysis).is_modelled ? metric_unsure_after_loss(analysis) : NULL;
}

static const char *why_part_unsure(const struct analysis *analysis)
{
	return machine_total(analysis).has_gaps ? "the meter's readings have gaps" :
						  why_model_unsure(analysis);
}

static const char *why_split_unsure(const struct analysis *analysis)
{
	return metric_unsure_after_loss(analysis) ?: why_part_unsure(analysis);
}

static char *describe_platform(const struct analysis *analysis)
{
	return g_strdup_printf("measured (%s)", wider_power(analysis, METER_PLATFORM).names ?: "");
}

static const struct metric energy_metrics[] = {
	{ "joules", NATURE_AMOUNT, "Energy used; overlapping domains are never added", "energy",
	  "joules", .why_unsure = why_model_unsure, .origin = describe_total },
	{ "watts", NATURE_RATE, "The mean power", "energy", "watts", .why_unsure = why_part_unsure,
	  .origin = describe_total },
	{ "command_joules", NATURE_AMOUNT, "The energy that the model charges to the command",
	  "energy", "joules", .why_unsure = why_split_unsure, .origin = describe_total },
	{ "platform_watts", NATURE_RATE, "The mean power by psys or the ACPI power meter", "energy",
	  "watts", .origin = describe_platform },
	{ "battery_watts", NATURE_RATE, "The mean power drawn from the batteries", "energy",
	  "watts" },
};
DEFINE_METRICS(energy_metrics);

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const struct total total = machine_total(analysis);
	g_autofree char *basis = total.is_known ? describe_total(analysis) : NULL;
	g_autofree char *partial = g_strconcat("a lower bound, with gaps: ", basis, NULL);

	notes_append(summary->notes, own->notes);
	if (!total.is_known) {
		summary_add(summary, "joules", (struct cell){ 0 }, why_unknown(analysis));
		summary_add(summary, "watts", (struct cell){ 0 }, why_unknown(analysis));
		return;
	}
	summary_add(summary, "joules", cell_at_least(total.has_gaps, cell_real(total.joules)),
		    total.has_gaps ? partial : basis);
	if (analysis->duration_ns)
		summary_add(summary, "watts", cell_real(total.watts), basis);
	else
		summary_add(summary, "watts", (struct cell){ 0 }, "the duration is not known");
	for (size_t i = 0; i < G_N_ELEMENTS(wider_kinds); i++) {
		const struct wider_power power = wider_power(analysis, wider_kinds[i].kind);
		g_autofree char *origin = g_strdup_printf("measured (%s)", power.names ?: "");

		if (power.names)
			summary_add(summary, wider_kinds[i].metric, cell_real(power.watts), origin);
	}
	if (result_property(analysis->result, "command"))
		summary_add(summary, "command_joules", cell_real(command_joules(analysis)),
			    "modelled: the command and its descendants, without the idle floor");
}

static void add_headline(struct analysis *analysis, const struct table *summary, GString *line)
{
	const struct total total = machine_total(analysis);
	g_autofree char *basis = total.is_known ? describe_total(analysis) : NULL;
	g_autofree char *joules = text_real(total.joules), *watts = text_real(total.watts);

	if (!total.is_known)
		return;
	g_string_append_printf(line, ", %s%s J", total.has_gaps ? "at least " : "", joules);
	if (analysis->duration_ns)
		g_string_append_printf(line, " at %s W", watts);
	g_string_append_printf(line, " %s", basis);
	for (size_t i = 0; i < G_N_ELEMENTS(wider_kinds); i++) {
		const struct wider_power power = wider_power(analysis, wider_kinds[i].kind);
		g_autofree char *wider_watts = text_real(power.watts);

		if (power.names && !power.is_counted)
			g_string_append_printf(line, ", %s W at %s", wider_watts, power.names);
	}
}

static void print(struct analysis *analysis, const struct table *own, FILE *out)
{
	g_autoptr(GString) line = g_string_new(NULL);
	g_autofree char *command = text_real(command_joules(analysis));

	/* The first row is the total. */
	for (guint i = 1; i < MIN(own->rows->len, SUMMARY_CONSUMERS + 1); i++) {
		const struct cell *row = table_row(own, i);
		g_autofree char *joules = text_real(row[JOULES].real);
		g_autofree char *consumer = format_cell(&own->columns[CONSUMER], &row[CONSUMER]);

		if (row[PERCENT].real >= 0.5)
			g_string_append_printf(line, "%s%s %s J (%.0f%%)", line->len ? ", " : "",
					       consumer, joules, row[PERCENT].real);
	}
	if (!line->len || machine_total(analysis).is_unsplit)
		return;
	summary_heading(analysis, out, "Energy (the split is modelled)", "energy");
	format_paragraph(out, "", "%s", line->str);
	if (result_property(analysis->result, "command"))
		fprintf(out, "The command and its descendants cost %s J, beside the idle floor.\n",
			command);
}

static const struct summary_part energy_part = {
	.order = 50,
	.view = &energy_view,
	.group_by = "consumer,kind",
	.add_metrics = add_metrics,
	.add_headline = add_headline,
	.print = print,
};
DEFINE_SUMMARY_PART(energy_part);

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

	for (u32 i = 0; i < nr_domains(analysis); i++) {
		const struct energy_domain *domain = domain_at(analysis, i);

		if (!domain->is_counted)
			continue;
		callbacks = MAX(callbacks, domain->prices.joules_per[USE_BUSY] *
						   (double)storm->amounts.callback_ns /
						   NSEC_PER_SEC);
		for (guint j = 0; j < accounts->len; j++) {
			const struct account *account = accounts->pdata[j];

			if (is_of_storm(account->cause, storm))
				joules += energy_charged(analysis, account, i);
		}
	}
	for (guint j = 0; j < accounts->len; j++) {
		const struct account *account = accounts->pdata[j];

		wakeups += is_of_storm(account->cause, storm) ? (double)account->wakeups : 0;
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
		machine_total(analysis).is_by_time ?
			", by CPU time alone; a capture with a calm spell would price its wake-ups" :
			"");
}

static const struct storm_remark energy_remark = { describe_storm };
REGISTER(storm_remarks, energy_remark);
