// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/energy/energy.h"

#include "analysis/passes/energy/counted.h"
#include "analysis/passes/energy/coverage.h"

#include "analysis/names.h"
#include "analysis/passes/residency.h"
#include "analysis/replay/replay.h"
#include "base/text.h"

#define MODEL_SLOT_NS (100 * (s64)NSEC_PER_MSEC)
#define MAX_MODEL_SLOTS 10000
/* A limit on slots times domains times groups, since time and memory grow with that product. */
#define MAX_USAGE_CELLS (1U << 29)
/*
 * A meter updates in steps, which makes a single short reading noisy. So readings are pooled into
 * about WANTED_OBSERVATIONS for the fit, or into more if each would be longer than this.
 */
#define MAX_OBSERVATION_SECONDS 1.0
#define WANTED_OBSERVATIONS 16
#define ENOUGH_SPANS 8 /* with this many, the fit can do without the first and the last */
#define NEGLIGIBLE 0.01

struct energy {
	struct analysis *analysis;
	/*
	 * The analysis without a filter that the usage comes from. It is the one above if that has
	 * no filter, and NULL if there is no domain.
	 */
	struct analysis *unfiltered;
	struct power_model *model;
	const char *model_path; /* NULL for the kernel's */
	GArray *domains;
	GArray *model_spans;
	GPtrArray *notes;

	/* The arrays that the plan points to. */
	GArray *edges;
	u32 *group_of_cpu;
	s32 *group_of_domain;
	bool *is_charged;
	struct usage_plan plan;
	const struct usage_totals *totals;
};

static struct energy_domain *domain_at(const struct energy *energy, u32 index)
{
	return &g_array_index(energy->domains, struct energy_domain, index);
}

static int by_time(const void *a, const void *b)
{
	return (*(const s64 *)a > *(const s64 *)b) - (*(const s64 *)a < *(const s64 *)b);
}

/*
 * Cuts time at every reading and at each end of the filter's windows, so that a slot is either
 * wholly inside or wholly outside each of them. A model has no readings, and is cut at even steps.
 */
static void cut_slots(struct energy *energy)
{
	const struct filter *filter = &energy->analysis->filter;
	const s64 step_ns = MAX(MODEL_SLOT_NS, filter->capture_ns / MAX_MODEL_SLOTS);
	GArray *edges = energy->edges;
	guint kept = 1;

	g_array_append_vals(edges, (s64[]){ 0, filter->capture_ns }, 2);
	for (s64 time_ns = step_ns; energy->model && time_ns < filter->capture_ns;
	     time_ns += step_ns)
		g_array_append_val(edges, time_ns);
	for (const struct window *window = (void *)filter->windows->data;
	     window < filter_windows_end(filter); window++)
		g_array_append_vals(edges, (s64[]){ window->start_ns, window->end_ns }, 2);
	for (u32 i = 0; i < energy->domains->len; i++) {
		const GArray *spans = domain_at(energy, i)->power.spans;

		for (guint j = 0; j < spans->len; j++) {
			const struct power_span *span = &g_array_index(spans, struct power_span, j);

			g_array_append_vals(edges, (s64[]){ span->start_ns, span->end_ns }, 2);
		}
	}
	g_array_sort(edges, by_time);
	for (guint i = 1; i < edges->len; i++)
		if (g_array_index(edges, s64, i) != g_array_index(edges, s64, kept - 1))
			g_array_index(edges, s64, kept++) = g_array_index(edges, s64, i);
	energy->plan.edges = (const s64 *)edges->data;
	energy->plan.nr_slots = kept - 1;
}

/* The slot that starts at an edge. */
static u32 slot_from(const struct energy *energy, s64 edge_ns)
{
	const s64 *edges = energy->plan.edges;

	return (const s64 *)bsearch(&edge_ns, edges, energy->plan.nr_slots + 1, sizeof(s64),
				    by_time) -
	       edges;
}

static double slot_seconds(const struct energy *energy, u32 slot)
{
	return (double)(energy->plan.edges[slot + 1] - energy->plan.edges[slot]) / NSEC_PER_SEC;
}

static bool is_kept(const struct energy *energy, u32 slot)
{
	return filter_time(&energy->analysis->filter, energy->plan.edges[slot]);
}

/*
 * A package's meter sees only that package's CPUs, so each metered package gets a group. The
 * remaining CPUs are group 0.
 */
static void group_cpus(struct energy *energy)
{
	const struct trace_header *header = &energy->analysis->result->header;

	energy->group_of_cpu = g_new0(u32, header->nr_cpus);
	energy->group_of_domain = g_new(s32, energy->domains->len);
	energy->plan.nr_groups = 1;
	for (u32 i = 0; i < energy->domains->len; i++) {
		const s32 package = domain_at(energy, i)->power.meter.package;
		s32 *group = &energy->group_of_domain[i];

		*group = ALL_GROUPS;
		for (u32 cpu = 0; package >= 0 && cpu < header->nr_cpus; cpu++) {
			if (header->cpus[cpu].package != package)
				continue;
			if (*group == ALL_GROUPS)
				*group = (s32)(energy->group_of_cpu[cpu] ?:
									   energy->plan.nr_groups++);
			energy->group_of_cpu[cpu] = *group;
		}
	}
}

static bool plan_usage(struct energy *energy, GError **error)
{
	struct usage_plan *plan = &energy->plan;

	cut_slots(energy);
	group_cpus(energy);
	plan->nr_domains = energy->domains->len;
	if ((u64)plan->nr_slots * plan->nr_domains * plan->nr_groups > MAX_USAGE_CELLS)
		return fail(
			error,
			"%s has too many readings of its %u energy meters to split their energy; record a shorter time",
			energy->analysis->result->path, plan->nr_domains);
	energy->is_charged = g_new0(bool, (size_t)plan->nr_slots * plan->nr_domains);
	for (u32 i = 0; i < plan->nr_domains; i++) {
		const struct power_domain *power = &domain_at(energy, i)->power;
		const struct power_span *span = (const void *)power->spans->data;

		for (u32 slot = 0, next = 0; slot < plan->nr_slots; slot++) {
			while (next < power->spans->len && span[next].end_ns <= plan->edges[slot])
				next++;
			energy->is_charged[(size_t)slot * plan->nr_domains + i] =
				is_kept(energy, slot) &&
				(power->meter.kind == METER_MODEL ||
				 (next < power->spans->len &&
				  span[next].start_ns <= plan->edges[slot]));
		}
	}
	plan->group_of_cpu = energy->group_of_cpu;
	plan->group_of_domain = energy->group_of_domain;
	plan->is_charged = energy->is_charged;
	plan->filter = &energy->analysis->filter;
	plan->model = energy->model;
	return true;
}

/*
 * A model that the user gave is always shown. The kernel's Energy Model is only a fallback, for
 * when no meter of more than a part has a usable reading.
 */
static bool add_domains(struct energy *energy, GError **error)
{
	const GArray *metered = power_domains(energy->analysis);
	g_autoptr(power_model_t) model = power_model_new();
	struct energy_domain domain = { 0 };
	bool is_measured = false;

	/* A result with no events is one of perf stat's, in which no model has anything to price. */
	if (!energy->analysis->result->header.has && !metered->len) {
		if (!counted_energy_read(energy->analysis, energy->domains, energy->model_spans,
					 energy->notes, error))
			return false;
		if (energy->domains->len)
			return true;
	}
	for (guint i = 0; i < metered->len; i++) {
		domain.power = g_array_index(metered, struct power_domain, i);
		is_measured |= domain.power.spans->len && domain.power.meter.kind != METER_PART;
		g_array_append_val(energy->domains, domain);
	}
	if (energy->model_path ?
		    !power_model_parse(model, energy->model_path, error) :
		    !is_measured && !power_model_read(model, energy->analysis->result, error))
		return false;
	if (model->clusters->len) {
		energy->model = g_steal_pointer(&model);
		domain.power.meter = (struct meter){ .name = intern("model"),
						     .kind = METER_MODEL,
						     .package = -1 };
		domain.power.spans = energy->model_spans;
		g_array_append_val(energy->domains, domain);
	}
	return true;
}

static bool begin_usage(struct energy *energy, GError **error)
{
	struct analysis *analysis = energy->analysis;
	const struct filter *filter = &analysis->filter;

	if (!energy->domains->len || filter->capture_ns <= 0 ||
	    domain_at(energy, 0)->method == SPLIT_NONE)
		return true;
	energy->unfiltered = analysis;
	if (!filter_keeps_all(filter))
		energy->unfiltered = analysis_new(analysis->result, analysis->symbols, NULL, error);
	if (!energy->unfiltered || !analysis_need(energy->unfiltered, &usage_pass, error) ||
	    !plan_usage(energy, error))
		return false;
	energy->totals = usage_begin(energy->unfiltered, &energy->plan);
	return energy->unfiltered == analysis || analysis_run(energy->unfiltered, error);
}

static void destroy(void *state)
{
	struct energy *energy = state;

	if (energy->unfiltered && energy->unfiltered != energy->analysis)
		analysis_free(energy->unfiltered);
	g_clear_pointer(&energy->model, power_model_free);
	g_array_unref(energy->domains);
	g_array_unref(energy->model_spans);
	g_array_unref(energy->edges);
	g_ptr_array_unref(energy->notes);
	g_free(energy->group_of_cpu);
	g_free(energy->group_of_domain);
	g_free(energy->is_charged);
	g_free(energy);
}

static void *create(struct analysis *analysis, GError **error)
{
	struct energy *energy = g_new0(struct energy, 1);

	energy->analysis = analysis;
	energy->model_path = settings_get(analysis->settings, "power-model");
	energy->domains = g_array_new(FALSE, FALSE, sizeof(struct energy_domain));
	energy->model_spans = g_array_new(FALSE, FALSE, sizeof(struct power_span));
	energy->edges = g_array_new(FALSE, FALSE, sizeof(s64));
	energy->notes = notes_new();
	if (analysis_need(analysis, &power_pass, error) && add_domains(energy, error) &&
	    begin_usage(energy, error))
		return energy;
	destroy(energy);
	return NULL;
}

/* Adds the length of the slots from first up to end, and the usage of the domain's CPUs in them. */
static void observe(const struct energy *energy, u32 domain, u32 first, u32 end,
		    struct observation *sum)
{
	const s32 own = energy->group_of_domain[domain];
	const u32 nr_groups = energy->plan.nr_groups;

	for (u32 slot = first; slot < end; slot++) {
		sum->seconds += slot_seconds(energy, slot);
		for (u32 group = 0; group < nr_groups; group++)
			if (own == ALL_GROUPS || own == (s32)group)
				usage_add(&sum->usage,
					  &energy->totals->usage[(size_t)slot * nr_groups + group]);
	}
}

static double span_seconds(const struct power_span *span)
{
	return (double)(span->end_ns - span->start_ns) / NSEC_PER_SEC;
}

/*
 * The observations to fit. A span with lost events is left out, because its usage is too low for
 * its energy. So is a span at either end of the capture, whose energy was partly estimated.
 */
static GArray *observations_of(const struct energy *energy, u32 domain)
{
	const GArray *spans = domain_at(energy, domain)->power.spans;
	const s64 capture_ns = energy->analysis->filter.capture_ns;
	const double enough = MIN((double)capture_ns / NSEC_PER_SEC / WANTED_OBSERVATIONS,
				  MAX_OBSERVATION_SECONDS);
	GArray *observations = g_array_new(FALSE, FALSE, sizeof(struct observation));
	struct observation pool = { 0 };

	for (guint i = 0; i < spans->len; i++) {
		const struct power_span *span = &g_array_index(spans, struct power_span, i);
		const u32 first = slot_from(energy, span->start_ns);
		const u32 end = slot_from(energy, span->end_ns);
		double unknown = 0;

		for (u32 slot = first; slot < end; slot++)
			unknown += energy->totals->slots[slot].unknown_seconds;
		if (unknown > NEGLIGIBLE * span_seconds(span) ||
		    (spans->len >= ENOUGH_SPANS && (!span->start_ns || span->end_ns == capture_ns)))
			continue;
		observe(energy, domain, first, end, &pool);
		pool.joules += span->watts * span_seconds(span);
		if (pool.seconds >= enough) {
			g_array_append_val(observations, pool);
			pool = (struct observation){ 0 };
		}
	}
	if (pool.seconds >= enough / 2)
		g_array_append_val(observations, pool);
	return observations;
}

static u32 count_cpus(const struct energy *energy, s32 group)
{
	const struct trace_header *header = &energy->analysis->result->header;
	u32 count = 0;

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		count += header->cpus[cpu].present &&
			 (group == ALL_GROUPS || (s32)energy->group_of_cpu[cpu] == group);
	return MAX(count, 1);
}

static double expected_joules(const struct energy_domain *domain, const struct observation *seen)
{
	return domain->prices.floor_watts * seen->seconds + price_of(&domain->prices, &seen->usage);
}

/*
 * Adds the part of a span that the filter keeps. No reading says how the span's energy divides
 * where the filter cuts it, so it is divided as the prices predict or, without a fit, by time.
 */
static void add_kept_part(const struct energy *energy, u32 index, const struct power_span *span,
			  struct observation *sum)
{
	const struct energy_domain *domain = domain_at(energy, index);
	const u32 first = slot_from(energy, span->start_ns), end = slot_from(energy, span->end_ns);
	struct observation whole = { 0 }, kept = { 0 };

	observe(energy, index, first, end, &whole);
	for (u32 slot = first; slot < end; slot++)
		if (is_kept(energy, slot))
			observe(energy, index, slot, slot + 1, &kept);
	sum->seconds += kept.seconds;
	usage_add(&sum->usage, &kept.usage);
	sum->joules += span->watts * whole.seconds *
		       (domain->method == SPLIT_FITTED && expected_joules(domain, &whole) > 0 ?
				expected_joules(domain, &kept) / expected_joules(domain, &whole) :
				kept.seconds / whole.seconds);
}

static void split_meter(struct energy *energy, u32 index)
{
	struct energy_domain *domain = domain_at(energy, index);
	g_autoptr(GArray) observations = observations_of(energy, index);
	struct prices *prices = &domain->prices;
	struct observation sum = { 0 };
	double scale;

	domain->explained = fit_prices((void *)observations->data, observations->len, prices);
	if (!fit_is_grounded((void *)observations->data, observations->len, domain->explained)) {
		domain->method = SPLIT_BY_TIME;
		*prices = (struct prices){ 0 };
	}
	if (meter_is_of_one_core(energy->analysis->result, &domain->power.meter)) {
		domain->method = SPLIT_ONE_CORE;
		*prices = (struct prices){ 0 };
	}
	if (!(energy->analysis->result->header.has & (TRACE_HAS_IDLE | TRACE_HAS_SWITCH))) {
		domain->method = SPLIT_NO_EVENTS;
		*prices = (struct prices){ 0 };
	}
	for (guint i = 0; i < domain->power.spans->len; i++)
		add_kept_part(energy, index,
			      &g_array_index(domain->power.spans, struct power_span, i), &sum);
	domain->seconds = sum.seconds;
	domain->joules = sum.joules;
	if (sum.seconds <= 0)
		return;
	/* Without a fit, a second of one CPU costs the same whether it is busy or idle. */
	if (domain->method == SPLIT_BY_TIME) {
		prices->joules_per[USE_BUSY] = sum.joules / sum.seconds /
					       count_cpus(energy, energy->group_of_domain[index]);
		prices->floor_watts = MAX(sum.joules - price_of(prices, &sum.usage), 0) /
				      sum.seconds;
	}
	/* The parts must not add up to more than was measured. */
	scale = expected_joules(domain, &sum) > sum.joules ?
			sum.joules / expected_joules(domain, &sum) :
			1;
	prices->floor_watts *= scale;
	for (int use = 0; use < NR_USES; use++)
		prices->joules_per[use] *= scale;
	domain->floor_joules = prices->floor_watts * sum.seconds;
	domain->used_joules = price_of(prices, &sum.usage);
}

static void note_unmodelled(struct energy *energy, struct energy_domain *domain)
{
	const struct cpu_info *cpu = energy->analysis->result->header.cpus;

	for (u32 state = energy->model_path ? 0 : STATE_ACTIVE; state < NR_STATES; state++) {
		const double ns = (double)energy->totals->unmodelled_ns[state];
		g_autofree char *time = text_duration(ns);

		/* The kernel's model leaves out all sleep, as the last note says. */
		if (state == STATE_ASLEEP && !energy->model_path)
			continue;
		if (ns <= NEGLIGIBLE * NEGLIGIBLE * (double)energy->analysis->duration_ns ||
		    ((state == STATE_UNKNOWN || state == STATE_ASLEEP) &&
		     ns <= NEGLIGIBLE * (double)energy->analysis->duration_ns))
			continue;
		domain->has_gaps = true;
		note(energy->notes, "The model has no watts for %s of CPU time in the state %s%s.",
		     time, state_name(cpu, state),
		     state == STATE_ACTIVE ?
			     " (the CPU is not in it, or its frequency is not known)" :
			     "");
	}
	if (!energy->model_path)
		note(energy->notes,
		     "The kernel's Energy Model covers active CPUs only: not their sleep, nor the rest of the machine.");
}

static double awake_seconds(const struct energy *energy, u32 slot)
{
	return MAX(slot_seconds(energy, slot) - energy->totals->slots[slot].suspended_seconds /
							count_cpus(energy, ALL_GROUPS),
		   0);
}

static void split_model(struct energy *energy, u32 index)
{
	struct energy_domain *domain = domain_at(energy, index);

	domain->method = SPLIT_BY_MODEL;
	domain->prices.joules_per[USE_MODEL] = 1;
	for (u32 slot = 0; energy->totals->modelled_ns && slot < energy->plan.nr_slots; slot++) {
		const double floor = energy->totals->slots[slot].floor_joules +
				     energy->model->base_watts * awake_seconds(energy, slot);
		struct power_span span = { energy->plan.edges[slot], energy->plan.edges[slot + 1] };
		struct observation seen = { 0 };

		observe(energy, index, slot, slot + 1, &seen);
		span.watts = (floor + seen.usage.of[USE_MODEL]) / seen.seconds;
		g_array_append_val(energy->model_spans, span);
		if (!is_kept(energy, slot))
			continue;
		domain->seconds += awake_seconds(energy, slot);
		domain->floor_joules += floor;
		domain->used_joules += seen.usage.of[USE_MODEL];
	}
	domain->joules = domain->floor_joules + domain->used_joules;
	note_unmodelled(energy, domain);
}

/*
 * Chooses the domains that make the machine's total: those of the most preferred kind of meter.
 * Packages cannot overlap, nor can rails or batteries, so all of them count. Two meters of another
 * kind might, so only the one with the most energy counts.
 */
static void choose_counted(struct energy *energy)
{
	struct energy_domain *best = NULL;

	for (u32 i = 0; i < energy->domains->len; i++) {
		struct energy_domain *domain = domain_at(energy, i);
		const struct meter *meter = &domain->power.meter;
		const int lead = best ? meter_rank(&best->power.meter) - meter_rank(meter) : 1;

		if (energy_is_known(domain) && meter->kind != METER_PART &&
		    (lead > 0 || (lead == 0 && domain->joules > best->joules)))
			best = domain;
	}
	for (u32 i = 0; best && i < energy->domains->len; i++) {
		struct energy_domain *domain = domain_at(energy, i);
		const enum meter_kind kind = domain->power.meter.kind;

		domain->is_counted =
			domain == best ||
			(kind == best->power.meter.kind &&
			 (kind == METER_PACKAGE ||
			  ((kind == METER_BATTERY || kind == METER_RAIL) && domain->seconds > 0)));
	}
}

static void finish(void *state)
{
	struct energy *energy = state;
	double awake = 0;

	notes_append(energy->notes, power_notes(energy->analysis));
	if (!energy->totals) {
		choose_counted(energy);
		return;
	}
	for (u32 slot = 0; slot < energy->plan.nr_slots; slot++)
		awake += is_kept(energy, slot) ? awake_seconds(energy, slot) : 0;
	for (u32 i = 0; i < energy->domains->len; i++) {
		struct energy_domain *domain = domain_at(energy, i);

		if (domain->power.meter.kind == METER_MODEL)
			split_model(energy, i);
		else
			split_meter(energy, i);
		domain->has_gaps |= domain->seconds < (1 - NEGLIGIBLE) * awake;
	}
	choose_counted(energy);
}

const struct pass energy_pass = { .create = create, .destroy = destroy, .finish = finish };

static const struct energy *energy_of(const struct analysis *analysis)
{
	return analysis_state(analysis, &energy_pass);
}

const GArray *energy_domains(const struct analysis *analysis)
{
	return energy_of(analysis)->domains;
}

const GPtrArray *energy_notes(const struct analysis *analysis)
{
	return energy_of(analysis)->notes;
}

const GPtrArray *energy_accounts(const struct analysis *analysis)
{
	static const GPtrArray none;

	return energy_of(analysis)->totals ? energy_of(analysis)->totals->accounts : &none;
}

double energy_charged(const struct analysis *analysis, const struct account *account, u32 domain)
{
	return price_of(&domain_at(energy_of(analysis), domain)->prices,
			&account->by_domain[domain]);
}
