// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/energy/power.h"

#include "base/text.h"

/*
 * Suspended time is the difference of two clocks, which are not read at the same instant. So a
 * small difference is no suspend.
 */
#define MIN_SUSPEND_NS (20 * (s64)NSEC_PER_MSEC)
/* Meters update at intervals, so the power of a shorter step is mostly rounding error. */
#define MIN_STEP_NS (50 * (s64)NSEC_PER_MSEC)
/* The first and last steps are stretched to the ends of the capture by at most this. */
#define MAX_EDGE_NS (300 * (s64)NSEC_PER_MSEC)
/* A counter is stuck if it stands still for this long, and STUCK_FACTOR times its usual pause. */
#define MIN_STUCK_NS (500 * (s64)NSEC_PER_MSEC)
#define STUCK_FACTOR 3
/* A counter has made up for a pause if that step has this share of a neighbour's power. */
#define CAUGHT_UP 0.9
/* A wrap is believed if it gives at most this many times the highest power of any other step. */
#define WRAP_FACTOR 2
/* The highest power is a glitch if it is over SPIKE_WATTS, and this many times the second. */
#define SPIKE_FACTOR 10
#define SPIKE_WATTS 500
#define MAX_WATTS 50000

/* Why a step cannot be used. */
enum flaw {
	FLAW_NONE,
	FLAW_SUSPEND,
	FLAW_UNREADABLE,
	FLAW_CHARGING,
	FLAW_RESET,
	FLAW_ABSURD,
	FLAW_LATE,
	FLAW_STUCK,
	NR_FLAWS,
};

static const char *const flaw_texts[NR_FLAWS] = {
	[FLAW_SUSPEND] = "the machine was suspended between two readings",
	[FLAW_UNREADABLE] = "the meter had disappeared, or could not be read",
	[FLAW_CHARGING] = "a battery that is charging or full is no meter",
	[FLAW_RESET] = "the counter was reset",
	[FLAW_ABSURD] = "the reading jumped to an impossible power",
	[FLAW_LATE] = "readings were so far apart that the counter may have wrapped unseen",
	[FLAW_STUCK] = "the meter was stuck",
};

/* The time and the energy between two readings of a meter. */
struct step {
	s64 start_ns;
	s64 end_ns;
	double joules;
	s64 still_ns; /* for how long the counter stood still at the start of the step */
	bool wrapped;
	enum flaw flaw;
};

struct power {
	GArray *domains;
	GPtrArray *notes;
};

#define for_each_step(step, steps)                      \
	for (struct step *step = (void *)(steps)->data; \
	     (steps)->len && step < (struct step *)(steps)->data + (steps)->len; step++)

static double watts_of(const struct step *step)
{
	return step->joules * NSEC_PER_SEC / (double)(step->end_ns - step->start_ns);
}

/* The step so many places before or after this one, or NULL if it is missing or has a flaw. */
static struct step *neighbour(GArray *steps, struct step *step, int distance)
{
	const s64 index = step - (struct step *)steps->data + distance;

	return index >= 0 && index < steps->len && !step[distance].flaw ? step + distance : NULL;
}

static struct step step_between(const struct meter *meter, const struct reading *from,
				const struct reading *to, u64 origin_ns)
{
	struct step step = { (s64)(from->time_ns - origin_ns), (s64)(to->time_ns - origin_ns) };
	const u64 low = meter->form == METER_COUNTS_DOWN ? to->value : from->value;
	const u64 high = meter->form == METER_COUNTS_DOWN ? from->value : to->value;

	if ((s64)(to->suspended_ns - from->suspended_ns) > MIN_SUSPEND_NS)
		step.flaw = FLAW_SUSPEND;
	else if (from->status == READING_CHARGING || to->status == READING_CHARGING)
		step.flaw = FLAW_CHARGING;
	else if (from->status || to->status)
		step.flaw = FLAW_UNREADABLE;
	else if (meter->form == METER_GIVES_POWER)
		step.joules = ((double)low + (double)high) / 2e6 *
			      (double)(step.end_ns - step.start_ns) / NSEC_PER_SEC;
	else if (high >= low)
		step.joules = (double)(high - low) / 1e6;
	else if (low <= meter->range_uj)
		step.joules = (double)(meter->range_uj - low + high) / 1e6;
	else
		step.flaw = FLAW_RESET;
	step.wrapped = meter->form != METER_GIVES_POWER && high < low;
	return step;
}

/*
 * A short step that lies mostly outside the capture holds the energy of the reader starting or
 * finishing. It is dropped, or append_step() would merge that energy into a step inside.
 */
static bool is_short_and_outside(const struct step *step, s64 capture_ns)
{
	const s64 middle_ns = step->start_ns / 2 + step->end_ns / 2;

	return step->end_ns - step->start_ns < MIN_STEP_NS &&
	       (middle_ns < 0 || middle_ns > capture_ns);
}

/*
 * Merges a step into the one before if either is very short, or if the counter stood still in the
 * one before: its energy then shows up in this one. A rail's reading is never stale.
 */
static void append_step(GArray *steps, const struct meter *meter, const struct step *step)
{
	struct step *last = steps->len ? &g_array_index(steps, struct step, steps->len - 1) : NULL;
	const bool was_still = last && last->joules == 0 && meter->form != METER_GIVES_POWER &&
			       meter->kind != METER_RAIL;

	if (!last || last->flaw || step->flaw ||
	    (!was_still && last->end_ns - last->start_ns >= MIN_STEP_NS &&
	     step->end_ns - step->start_ns >= MIN_STEP_NS)) {
		g_array_append_val(steps, *step);
		return;
	}
	if (was_still)
		last->still_ns = last->end_ns - last->start_ns;
	last->end_ns = step->end_ns;
	last->joules += step->joules;
	last->wrapped |= step->wrapped;
}

/*
 * Rejects impossible powers. A counter that went down has either wrapped or been reset, and counts
 * as wrapped only if that gives a power like those of the meter's other steps.
 */
static void reject_jumps(GArray *steps)
{
	double highest = 0, second = 0, peak;

	for_each_step(step, steps)
	{
		if (!step->flaw && watts_of(step) > MAX_WATTS)
			step->flaw = step->wrapped ? FLAW_RESET : FLAW_ABSURD;
		if (step->flaw || step->wrapped)
			continue;
		second = MAX(second, MIN(highest, watts_of(step)));
		highest = MAX(highest, watts_of(step));
	}
	peak = second > 0 && highest > MAX(SPIKE_WATTS, SPIKE_FACTOR * second) ? second : highest;
	for_each_step(step, steps)
	{
		if (step->flaw)
			continue;
		if (step->wrapped && watts_of(step) > (peak > 0 ? WRAP_FACTOR * peak : SPIKE_WATTS))
			step->flaw = FLAW_RESET;
		else if (!step->wrapped && watts_of(step) > peak)
			step->flaw = FLAW_ABSURD;
	}
}

/*
 * Rejects a step so long that, at its neighbour's power, the counter would have gone all the way
 * round: the number of wraps is then unknown.
 */
static void reject_late(GArray *steps, const struct meter *meter)
{
	for_each_step(step, steps)
	{
		const struct step *near = neighbour(steps, step, -1) ?: neighbour(steps, step, 1);

		if (meter->range_uj && !step->flaw && near && !step->still_ns && step->joules > 0 &&
		    watts_of(near) * (double)(step->end_ns - step->start_ns) / NSEC_PER_USEC >
			    (double)meter->range_uj)
			step->flaw = FLAW_LATE;
	}
}

static int by_length(const void *a, const void *b)
{
	return (*(const s64 *)a > *(const s64 *)b) - (*(const s64 *)a < *(const s64 *)b);
}

/*
 * The median time for which the counter stands still before it moves. That is 0 unless it updates
 * less often than it is read, and -1 if it never moved.
 */
static s64 usual_pause_ns(GArray *steps)
{
	g_autoptr(GArray) pauses = g_array_new(FALSE, FALSE, sizeof(s64));

	for_each_step(step, steps)
	{
		if (!step->flaw && step->joules > 0)
			g_array_append_val(pauses, step->still_ns);
	}
	g_array_sort(pauses, by_length);
	return pauses->len ? g_array_index(pauses, s64, pauses->len / 2) : -1;
}

/*
 * Rejects a long pause of the counter, unless such pauses are usual for this meter or the counter
 * made up for it afterwards.
 */
static void reject_stuck(GArray *steps, const struct meter *meter)
{
	const s64 usual_ns = usual_pause_ns(steps);
	/* A part, such as graphics, can be switched off and use nothing; a rail, all the time. */
	const bool may_rest = (meter->kind == METER_PART && usual_ns >= 0) ||
			      meter->kind == METER_RAIL;

	for_each_step(step, steps)
	{
		struct step *before = neighbour(steps, step, -1),
			    *after = neighbour(steps, step, 1);
		const s64 still_ns = step->joules > 0 ? step->still_ns :
							step->end_ns - step->start_ns;

		if (step->flaw || may_rest ||
		    (usual_ns >= 0 && still_ns < MAX(MIN_STUCK_NS, STUCK_FACTOR * usual_ns)))
			continue;
		if (step->joules > 0 &&
		    ((before && watts_of(step) >= CAUGHT_UP * watts_of(before)) ||
		     (after && watts_of(step) >= CAUGHT_UP * watts_of(after))))
			continue;
		step->flaw = FLAW_STUCK;
		/* It stopped at some point in the step before, which is therefore too low. */
		if (before && meter->form != METER_GIVES_POWER)
			before->flaw = FLAW_STUCK;
	}
}

/*
 * The first and last readings are not taken exactly at the ends of the capture, so those steps are
 * stretched to the ends at their own power. A slow counter may not have shown the last step's
 * energy yet; that step then gets the power of the one before.
 */
static void stretch_to_capture(GArray *steps, const struct meter *meter, s64 capture_ns)
{
	struct step *first = (void *)steps->data, *last = first + steps->len - 1;
	const struct step *before = neighbour(steps, last, -1);

	if (!last->flaw && last->joules == 0 && before && meter->kind != METER_PART &&
	    meter->kind != METER_RAIL)
		last->joules = watts_of(before) * (double)(last->end_ns - last->start_ns) /
			       NSEC_PER_SEC;
	if (first->start_ns > 0 && first->start_ns <= MAX_EDGE_NS) {
		first->joules = watts_of(first) * (double)first->end_ns / NSEC_PER_SEC;
		first->start_ns = 0;
	}
	if (last->end_ns < capture_ns && capture_ns - last->end_ns <= MAX_EDGE_NS) {
		last->joules = watts_of(last) * (double)(capture_ns - last->start_ns) /
			       NSEC_PER_SEC;
		last->end_ns = capture_ns;
	}
}

static void keep_usable_steps(struct power *power, struct power_domain *domain, GArray *steps,
			      const struct filter *filter)
{
	u64 left_out_ns[NR_FLAWS] = { 0 };

	for_each_step(step, steps)
	{
		struct power_span span = { MAX(step->start_ns, 0),
					   MIN(step->end_ns, filter->capture_ns), watts_of(step) };

		if (span.start_ns >= span.end_ns)
			continue;
		if (step->flaw)
			left_out_ns[step->flaw] += filter_overlap(filter, span.start_ns,
								  span.end_ns);
		else
			g_array_append_val(domain->spans, span);
	}
	for (int flaw = FLAW_NONE + 1; flaw < NR_FLAWS; flaw++) {
		g_autofree char *time = text_duration((double)left_out_ns[flaw]);

		if (left_out_ns[flaw])
			note(power->notes, "%s of %s is left out: %s.", time, domain->meter.name,
			     flaw_texts[flaw]);
	}
}

static void find_spans(struct power *power, u32 index, const GArray *readings,
		       const struct analysis *analysis)
{
	struct power_domain *domain = &g_array_index(power->domains, struct power_domain, index);
	g_autoptr(GArray) steps = g_array_new(FALSE, FALSE, sizeof(struct step));
	const struct reading *from = NULL;

	for (guint i = 0; i < readings->len; i++) {
		const struct reading *to = &g_array_index(readings, struct reading, i);
		struct step step;

		if (to->meter != index || (from && to->time_ns <= from->time_ns))
			continue;
		if (from) {
			step = step_between(&domain->meter, from, to,
					    analysis->result->header.start_ns);
			if (!is_short_and_outside(&step, analysis->filter.capture_ns))
				append_step(steps, &domain->meter, &step);
		}
		from = to;
	}
	if (!steps->len)
		return;
	reject_jumps(steps);
	reject_stuck(steps, &domain->meter);
	reject_late(steps, &domain->meter);
	stretch_to_capture(steps, &domain->meter, analysis->filter.capture_ns);
	keep_usable_steps(power, domain, steps, &analysis->filter);
}

static void *create(struct analysis *analysis, GError **error)
{
	g_autoptr(GArray) meters = g_array_new(FALSE, FALSE, sizeof(struct meter));
	g_autoptr(GArray) readings = g_array_new(FALSE, FALSE, sizeof(struct reading));
	struct power *power;

	if (!meters_read(analysis->result, meters, readings, error))
		return NULL;
	power = g_new(struct power, 1);
	power->domains = g_array_new(FALSE, FALSE, sizeof(struct power_domain));
	power->notes = notes_new();
	for (guint i = 0; i < meters->len; i++) {
		struct power_domain domain = {
			.meter = g_array_index(meters, struct meter, i),
			.spans = g_array_new(FALSE, FALSE, sizeof(struct power_span)),
		};

		g_array_append_val(power->domains, domain);
		find_spans(power, i, readings, analysis);
	}
	return power;
}

static void destroy(void *state)
{
	struct power *power = state;

	for (guint i = 0; i < power->domains->len; i++)
		g_array_unref(g_array_index(power->domains, struct power_domain, i).spans);
	g_array_unref(power->domains);
	g_ptr_array_unref(power->notes);
	g_free(power);
}

const struct pass power_pass = { .create = create, .destroy = destroy };

const GArray *power_domains(const struct analysis *analysis)
{
	return ((const struct power *)analysis_state(analysis, &power_pass))->domains;
}

const GPtrArray *power_notes(const struct analysis *analysis)
{
	return ((const struct power *)analysis_state(analysis, &power_pass))->notes;
}
