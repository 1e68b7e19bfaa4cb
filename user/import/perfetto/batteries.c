// SPDX-License-Identifier: GPL-2.0
/*
 * A battery may report its energy, its charge, its current and its voltage. Its meter is made from
 * the best of these that the trace has. Vendors disagree on the current's sign and unit.
 */
#include "import/perfetto/state.h"

#define SECONDS_PER_HOUR 3600
/* A counter misses nothing between two polls, but is too coarse until it has moved this often. */
#define ENOUGH_STEPS 10
/* No machine runs its recorder on less, so smaller figures are milliamperes, or a full battery. */
#define LEAST_PEAK_UA 5000
/* No battery has less, so a smaller figure is in millivolts. */
#define LEAST_UV 100000
/* A pause of so many polls was probably a suspend, in which the current was another. */
#define MOST_MISSED_POLLS 4
#define MAX_FIGURE 1e15

enum {
	BATTERY_CHARGE = 1,
	BATTERY_CURRENT = 3,
	BATTERY_NAME = 5,
	BATTERY_ENERGY = 6,
	BATTERY_VOLTAGE = 7,
};

/* What is not reported is 0, but for the current, of which 0 is a possible value. */
struct battery_poll {
	u64 time_ns;
	double charge_uah;
	double energy_uwh;
	double volts;
	double current_ua;
	bool has_current;
};

struct battery {
	const char *name; /* interned */
	GArray *polls;
};

struct batteries {
	u32 count;
	struct battery all[MAX_BATTERIES];
};

/* What all the polls of a battery show. */
struct survey {
	u32 energy_steps;
	u32 charge_steps;
	u32 nr_currents; /* that came with a voltage */
	bool has_voltage;
	double peak_ua;
	double current_sum;
	double counter_change;
};

#define for_each_poll(poll, battery)                                     \
	for (struct battery_poll *poll = (void *)(battery)->polls->data; \
	     poll < (struct battery_poll *)(battery)->polls->data + (battery)->polls->len; poll++)

struct batteries *batteries_new(void)
{
	return g_new0(struct batteries, 1);
}

void batteries_free(struct batteries *batteries)
{
	for (u32 i = 0; i < batteries->count; i++)
		g_array_unref(batteries->all[i].polls);
	g_free(batteries);
}

/* NULL if there are too many. */
static struct battery *battery_named(struct batteries *batteries, const char *name)
{
	for (u32 i = 0; i < batteries->count; i++)
		if (batteries->all[i].name == name)
			return &batteries->all[i];
	if (batteries->count == MAX_BATTERIES)
		return NULL;
	batteries->all[batteries->count] =
		(struct battery){ name, g_array_new(FALSE, FALSE, sizeof(struct battery_poll)) };
	return &batteries->all[batteries->count++];
}

static double positive(struct fields *fields, u32 number)
{
	return MAX((double)(s64)fields_uint(fields, number), 0);
}

bool batteries_read(struct perfetto *trace, const struct packet *packet, struct bytes counters)
{
	struct battery_poll poll = { packet->time_ns };
	struct battery *battery;
	struct fields fields;
	struct bytes name;
	double voltage;

	fields_read(&fields, counters);
	name = fields_bytes(&fields, BATTERY_NAME);
	poll.charge_uah = positive(&fields, BATTERY_CHARGE);
	poll.energy_uwh = positive(&fields, BATTERY_ENERGY);
	voltage = positive(&fields, BATTERY_VOLTAGE);
	poll.volts = voltage / (voltage < LEAST_UV ? 1e3 : 1e6);
	poll.current_ua = (double)(s64)fields_uint(&fields, BATTERY_CURRENT);
	poll.has_current = fields_has(&fields, BATTERY_CURRENT);
	if (fields.bad || !poll.time_ns)
		return false;
	battery = battery_named(trace->batteries,
				name.size ? bytes_intern(name) : intern("battery"));
	if (battery)
		g_array_append_val(battery->polls, poll);
	else
		trace->omitted[OMITTED_METER]++;
	return true;
}

/* For polls and for intervals, both of which begin with a time. */
static int by_time(const void *first, const void *second)
{
	const u64 *a = first, *b = second;

	return (*a > *b) - (*a < *b);
}

/* Returns by how much a counter has moved since *last. */
static double follow(double value, double *last)
{
	const double change = value > 0 && *last > 0 ? value - *last : 0;

	if (value > 0)
		*last = value;
	return change;
}

static struct survey survey_polls(const struct battery *battery)
{
	struct survey survey = { 0 };
	double energy = 0, charge = 0;

	for_each_poll(poll, battery)
	{
		const double energy_change = follow(poll->energy_uwh, &energy);
		const double charge_change = follow(poll->charge_uah, &charge);

		survey.energy_steps += energy_change != 0;
		survey.charge_steps += charge_change != 0;
		survey.counter_change += energy_change + charge_change;
		survey.has_voltage |= poll->volts > 0;
		survey.nr_currents += poll->has_current && poll->volts > 0;
		survey.peak_ua = MAX(survey.peak_ua, ABS(poll->current_ua));
		survey.current_sum += poll->current_ua;
	}
	return survey;
}

static void add_reading(struct perfetto *trace, u64 time_ns, enum reading_status status,
			double value)
{
	const struct reading reading = { trace->meters->len, status, time_ns,
					 .value = (u64)(CLAMP(value, 0, MAX_FIGURE) + 0.5) };

	g_array_append_val(trace->readings, reading);
}

static u64 usual_interval_ns(const struct battery *battery)
{
	g_autoptr(GArray) intervals = g_array_new(FALSE, FALSE, sizeof(u64));
	const struct battery_poll *polls = (const void *)battery->polls->data;

	for (guint i = 1; i < battery->polls->len; i++)
		g_array_append_vals(intervals, &(u64){ polls[i].time_ns - polls[i - 1].time_ns },
				    1);
	g_array_sort(intervals, by_time);
	return intervals->len ? g_array_index(intervals, u64, intervals->len / 2) : 0;
}

/* sign makes a draining current positive. */
static void add_power(struct perfetto *trace, const struct battery *battery, double sign)
{
	const u64 longest_ns = MAX(MOST_MISSED_POLLS * usual_interval_ns(battery), NSEC_PER_SEC);
	u64 last_ns = 0;

	for_each_poll(poll, battery)
	{
		const double microwatts = sign * poll->current_ua * poll->volts;

		if (!poll->has_current || poll->volts <= 0)
			continue;
		if (last_ns && poll->time_ns - last_ns > longest_ns)
			add_reading(trace, last_ns + (poll->time_ns - last_ns) / 2, READING_FAILED,
				    0);
		add_reading(trace, poll->time_ns, microwatts > 0 ? READING_GOOD : READING_CHARGING,
			    microwatts);
		last_ns = poll->time_ns;
	}
}

/* The readings count the energy drawn. Each fall of the charge has the voltage of its own time. */
static void add_drawn_energy(struct perfetto *trace, const struct battery *battery, bool by_charge,
			     bool is_charging)
{
	double last = 0, microjoules = 0;

	for_each_poll(poll, battery)
	{
		const double value = by_charge ? poll->charge_uah : poll->energy_uwh;
		double change;

		if (value <= 0 || (by_charge && poll->volts <= 0))
			continue;
		change = follow(value, &last) * SECONDS_PER_HOUR * (by_charge ? poll->volts : 1);
		microjoules += MAX(-change, 0);
		add_reading(trace, poll->time_ns,
			    change > 0 || is_charging ? READING_CHARGING : READING_GOOD,
			    microjoules);
	}
}

static const char *why_no_meter(const struct survey *survey)
{
	if (!survey->has_voltage)
		return "the trace lacks its voltage, which BATTERY_COUNTER_VOLTAGE records";
	if (survey->nr_currents > 1)
		return "its counters stood still, and its current is too small to be in microamperes";
	return "its counters stood still, and the trace lacks its current";
}

static void add_battery(struct perfetto *trace, const struct battery *battery)
{
	const struct survey survey = survey_polls(battery);
	const u32 charge_steps = survey.has_voltage ? survey.charge_steps : 0;
	const u32 steps = survey.energy_steps ?: charge_steps;
	const bool has_current = survey.nr_currents > 1 && survey.peak_ua >= LEAST_PEAK_UA;
	const bool is_reversed = survey.counter_change * survey.current_sum < 0;
	struct meter meter = { battery->name, METER_BATTERY, METER_COUNTS_UP, -1 };

	if (has_current && steps < ENOUGH_STEPS) {
		meter.form = METER_GIVES_POWER;
		add_power(trace, battery, is_reversed ? 1 : -1);
		writer_note(
			trace->writer,
			"The power of %s is its current times its voltage at each poll, which misses what happens between two polls.",
			battery->name);
	} else if (steps) {
		add_drawn_energy(trace, battery, !survey.energy_steps, survey.counter_change > 0);
		if (steps < ENOUGH_STEPS)
			writer_note(
				trace->writer,
				"The counter of %s moved only %u time%s, so its energy is rough. Record for longer.",
				battery->name, steps, steps > 1 ? "s" : "");
	} else {
		writer_note(trace->writer, "The energy of %s is not known: %s.", battery->name,
			    why_no_meter(&survey));
		return;
	}
	g_array_append_val(trace->meters, meter);
}

void batteries_add_meters(struct perfetto *trace)
{
	for (u32 i = 0; i < trace->batteries->count; i++) {
		g_array_sort(trace->batteries->all[i].polls, by_time);
		add_battery(trace, &trace->batteries->all[i]);
	}
}
