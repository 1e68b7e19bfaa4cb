// SPDX-License-Identifier: GPL-2.0
/* Reads the energy meters: often enough to see every wrap, and more often on a busy machine. */
#include <stdio.h>
#include <sys/timerfd.h>
#include <time.h>
#include <unistd.h>

#include "capture/collector.h"
#include "capture/collectors/meter_sources.h"

#define MIN_PERIOD_NS (20 * NSEC_PER_MSEC)
/* A drain for another reason is a free chance to read, but not sooner than this. */
#define MIN_SPACING_NS (200 * NSEC_PER_MSEC)
#define BUSY_PERIOD_NS (250 * NSEC_PER_MSEC)
#define QUIET_PERIOD_NS (2 * NSEC_PER_SEC)
#define RECORDER_PERIOD_NS (60 * NSEC_PER_SEC)
#define SLOW_METER_SPACING_NS (900 * NSEC_PER_MSEC)
#define INTERRUPTS_PER_READING 100
#define READINGS_PER_WRAP 3
/* The power assumed for a counter that has not yet moved, unless its driver gives a maximum. */
#define ASSUMED_WATTS 200

static const struct option_spec meter_options[] = {
	{ "capture", "meter-period", 0, "SECONDS",
	  "between readings of the energy meters (0.25 to 2, by the machine's activity)" },
	{ "capture", "no-meter", 0, "NAME",
	  "do not read this energy meter, or '*' for any; may be repeated" },
};
DEFINE_OPTIONS(meter_options);

struct pace {
	struct reading last;
	double peak_watts;
};

struct meters {
	GArray *sources;
	guint nr_found; /* with those that are left out */
	struct pace *paces;
	GPtrArray *notes;
	GArray *readings; /* that a result may still need, in order of time */
	guint nr_written;
	u64 read_ns;
	u64 chosen_period_ns; /* or 0 */
	u64 interrupts;
	u32 nr_ipis; /* that a reading of all can send */
	FILE *statistics;
	int timer_fd;
	bool is_recorder; /* the flight recorder, whose results reach back in time */
	bool is_stopped;
};

static struct meter_source *source_at(const struct meters *meters, guint index)
{
	return &g_array_index(meters->sources, struct meter_source, index);
}

static u64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * NSEC_PER_SEC + now.tv_nsec;
}

/* Being preempted between the two clocks would look like a suspend, so take the best of three. */
static u64 time_suspended(void)
{
	s64 least = G_MAXINT64;

	for (int i = 0; i < 3; i++) {
		const u64 awake_ns = clock_ns(CLOCK_MONOTONIC);
		const s64 ahead_ns = (s64)(clock_ns(CLOCK_BOOTTIME) - awake_ns);

		least = MIN(least, ahead_ns);
	}
	return MAX(least, 0);
}

static void learn_pace(struct pace *pace, const struct reading *reading)
{
	const struct reading *last = &pace->last;

	if (last->time_ns && !last->status && !reading->status && reading->value > last->value &&
	    reading->time_ns - last->time_ns >= MIN_PERIOD_NS)
		pace->peak_watts = MAX(pace->peak_watts,
				       (double)(reading->value - last->value) * NSEC_PER_USEC /
					       (double)(reading->time_ns - last->time_ns));
	pace->last = *reading;
}

static void read_all(struct meters *meters, const struct capture_context *context)
{
	struct reading reading = { .suspended_ns = time_suspended() };

	meters->read_ns = capture_now(context);
	reading.time_ns = meters->read_ns;
	for (reading.meter = 0; reading.meter < meters->sources->len; reading.meter++) {
		struct meter_source *source = source_at(meters, reading.meter);
		struct pace *pace = &meters->paces[reading.meter];

		if (source->is_slow && !meters->is_stopped && !source_at(meters, 0)->is_slow &&
		    reading.time_ns - pace->last.time_ns < SLOW_METER_SPACING_NS)
			continue;
		/* Meters share one time stamp, unless one of them was slow to answer. */
		if (capture_now(context) - reading.time_ns > NSEC_PER_MSEC)
			reading.time_ns = capture_now(context);
		reading.status = meter_source_read(source, &reading.value);
		learn_pace(pace, &reading);
		g_array_append_val(meters->readings, reading);
	}
}

static u64 count_interrupts(FILE *statistics)
{
	g_autofree char *line = NULL;
	size_t size = 0;

	if (!statistics)
		return 0;
	fflush(statistics);
	rewind(statistics);
	while (getline(&line, &size, statistics) > 0)
		if (g_str_has_prefix(line, "intr "))
			return g_ascii_strtoull(line + strlen("intr "), NULL, 10);
	return 0;
}

/*
 * More readings split the energy better, but each is a wake-up, and so is each of its IPIs. So they
 * are kept to a small share of the interrupts that the machine has anyway.
 */
static u64 affordable_period(struct meters *meters, u64 elapsed_ns)
{
	const u64 before = meters->interrupts;

	if (meters->chosen_period_ns || meters->is_recorder)
		return meters->chosen_period_ns ?: RECORDER_PERIOD_NS;
	meters->interrupts = count_interrupts(meters->statistics);
	return CLAMP(elapsed_ns * INTERRUPTS_PER_READING * (1 + meters->nr_ipis) /
			     MAX(meters->interrupts - before, 1),
		     BUSY_PERIOD_NS, QUIET_PERIOD_NS);
}

static u64 safe_period(const struct meter_source *source, const struct pace *pace, u64 elapsed_ns)
{
	const double watts = MAX(pace->peak_watts, source->max_watts);
	const double wrap_ns = (double)source->meter.range_uj * NSEC_PER_USEC /
			       (watts > 0 ? watts : ASSUMED_WATTS);
	const u64 period_ns = (u64)CLAMP(wrap_ns / READINGS_PER_WRAP, MIN_PERIOD_NS,
					 (double)(G_MAXINT64 / 2));

	if (!source->meter.range_uj)
		return G_MAXINT64;
	/* While a counter has not moved, its wrap is far off, so the period doubles each time. */
	return watts > 0 ? period_ns : MAX(period_ns, 2 * elapsed_ns);
}

static void read_and_rearm(struct meters *meters, const struct capture_context *context)
{
	const u64 before_ns = meters->read_ns;
	struct itimerspec next = { 0 };
	u64 period_ns;

	read_all(meters, context);
	period_ns = affordable_period(meters, meters->read_ns - before_ns);
	for (guint i = 0; i < meters->sources->len; i++)
		period_ns = MIN(period_ns, safe_period(source_at(meters, i), &meters->paces[i],
						       meters->read_ns - before_ns));
	next.it_value.tv_sec = (time_t)(period_ns / NSEC_PER_SEC);
	next.it_value.tv_nsec = (long)(period_ns % NSEC_PER_SEC);
	timerfd_settime(meters->timer_fd, 0, &next, NULL);
}

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	struct meters *meters = g_new0(struct meters, 1);

	*state = meters;
	meters->notes = notes_new();
	meters->sources = meter_sources_find("/sys", meters->notes);
	meters->paces = g_new0(struct pace, meters->sources->len);
	meters->nr_found = meters->sources->len;
	meters->readings = g_array_new(FALSE, FALSE, sizeof(struct reading));
	meters->is_recorder = context->config.flags & PWR_CONFIG_OVERWRITE;
	meters->timer_fd = timerfd_create(CLOCK_BOOTTIME, TFD_CLOEXEC | TFD_NONBLOCK);
	if (meters->timer_fd < 0)
		return fail_errno(error, "cannot make a timer");
	if (!settings_time(context->settings, "meter-period", &meters->chosen_period_ns, error))
		return false;
	if (settings_get(context->settings, "meter-period") &&
	    meters->chosen_period_ns < MIN_PERIOD_NS)
		return fail(error, "--meter-period must be at least 0.02 seconds");
	if (!meter_sources_leave_out(meters->sources, settings_all(context->settings, "no-meter"),
				     error))
		return false;
	meter_sources_spare_sleepers(meters->sources, meters->notes);
	for (guint i = 0; i < meters->sources->len; i++)
		meters->nr_ipis += source_at(meters, i)->sends_ipi;
	context->has_meters = meters->sources->len;
	if (meters->sources->len) {
		meters->statistics = fopen("/proc/stat", "re");
		read_all(meters, context);
	}
	return true;
}

static void start(void *state, struct capture_context *context)
{
	struct meters *meters = state;

	if (!meters->sources->len)
		return;
	read_and_rearm(meters, context);
	capture_watch(context, meters->timer_fd);
}

static void write_new(struct meters *meters, struct writer *writer)
{
	if (meters->nr_written < meters->readings->len)
		readings_write(writer,
			       &g_array_index(meters->readings, struct reading, meters->nr_written),
			       meters->readings->len - meters->nr_written);
	meters->nr_written = meters->readings->len;
}

static void describe(void *state, struct capture_context *context, struct writer *writer)
{
	struct meters *meters = state;
	struct meter described[MAX_METERS];

	for (guint i = 0; i < meters->sources->len; i++) {
		g_autofree char *key = g_strconcat("meter ", source_at(meters, i)->meter.name,
						   NULL);

		described[i] = source_at(meters, i)->meter;
		writer_property(writer, key, "%s", source_at(meters, i)->value.path);
	}
	if (meters->nr_found > meters->sources->len)
		writer_property(writer, PROPERTY_METERS_LEFT_OUT, "%u",
				meters->nr_found - meters->sources->len);
	if (meters->nr_ipis)
		writer_property(writer, PROPERTY_METER_IPIS, "%u", meters->nr_ipis);
	for (guint i = 0; i < meters->notes->len; i++)
		writer_note(writer, "%s", (const char *)meters->notes->pdata[i]);
	meters_write(writer, described, meters->sources->len);
	meters->nr_written = 0;
	write_new(meters, writer);
}

/* Each meter keeps its last reading from before time_ns, where its first step begins. */
static void forget(void *state, u64 time_ns)
{
	struct meters *meters = state;
	struct reading *readings = (void *)meters->readings->data;
	guint first_needed[MAX_METERS] = { 0 }, kept = 0, written = 0;

	for (guint i = 0; i < meters->readings->len && readings[i].time_ns <= time_ns; i++)
		first_needed[readings[i].meter] = i;
	for (guint i = 0; i < meters->readings->len; i++) {
		if (i < first_needed[readings[i].meter])
			continue;
		written += i < meters->nr_written;
		readings[kept++] = readings[i];
	}
	meters->nr_written = written;
	g_array_set_size(meters->readings, kept);
}

static void drain(void *state, struct capture_context *context, struct writer *writer)
{
	struct meters *meters = state;
	u64 expiries, previous_ns = meters->read_ns;

	if (!meters->sources->len)
		return;
	if (read(meters->timer_fd, &expiries, sizeof(expiries)) > 0 || meters->is_stopped ||
	    capture_now(context) - meters->read_ns >= MIN_SPACING_NS)
		read_and_rearm(meters, context);
	if (!writer)
		return;
	write_new(meters, writer);
	if (!meters->is_recorder)
		forget(meters, previous_ns);
}

static void stop(void *state, struct capture_context *context)
{
	struct meters *meters = state;

	meters->is_stopped = true;
	if (!meters->sources->len)
		return;
	read_all(meters, context);
	capture_unwatch(context, meters->timer_fd);
}

static void release(void *state)
{
	struct meters *meters = state;

	if (meters->timer_fd >= 0)
		close(meters->timer_fd);
	if (meters->statistics)
		fclose(meters->statistics);
	g_array_unref(meters->sources);
	g_array_unref(meters->readings);
	g_ptr_array_unref(meters->notes);
	g_free(meters->paces);
	g_free(meters);
}

static const struct collector meter_collector = {
	.prepare = prepare,
	.start = start,
	.describe = describe,
	.drain = drain,
	.stop = stop,
	.forget = forget,
	.release = release,
};
DEFINE_COLLECTOR(meter_collector);
