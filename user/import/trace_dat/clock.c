// SPDX-License-Identifier: GPL-2.0
#include "import/trace_dat/clock.h"

#include "base/sysfs.h"

#define INTERPOLATES 0x1

/* From this time of the guest's on, the host's is the guest's, scaled, plus the offset. */
struct host_sample {
	u64 time;
	s64 offset;
	u64 scale;
	u64 fraction_bits; /* of the scale */
};

static struct host_sample *sample_at(const GArray *samples, guint index)
{
	return &g_array_index(samples, struct host_sample, index);
}

static int by_time(const void *first, const void *second)
{
	const struct host_sample *a = first, *b = second;

	return (a->time > b->time) - (a->time < b->time);
}

static GArray *read_samples(struct bytes *in)
{
	const u32 count = take_u32(in);
	struct bytes times = take_array(in, count, sizeof(u64));
	struct bytes offsets = take_array(in, count, sizeof(u64));
	struct bytes scales = take_array(in, count, sizeof(u64));
	GArray *samples = g_array_new(FALSE, FALSE, sizeof(struct host_sample));

	while (scales.left) {
		const struct host_sample sample = { take_u64(&times), (s64)take_u64(&offsets),
						    take_u64(&scales) };

		g_array_append_val(samples, sample);
	}
	return samples;
}

/* Of samples with one time only the first is kept, so that no interval is empty. */
static void put_in_order(GArray *samples)
{
	guint kept = 0;

	g_array_sort(samples, by_time);
	for (guint i = 0; i < samples->len; i++)
		if (!kept || sample_at(samples, i)->time != sample_at(samples, kept - 1)->time)
			*sample_at(samples, kept++) = *sample_at(samples, i);
	g_array_set_size(samples, kept);
}

bool dat_clock_read_host_samples(struct dat_clock *clock, struct bytes option)
{
	bool has_fractions;
	u32 nr_cpus;

	take_u64(&option); /* the id of the host's trace */
	clock->interpolates = take_u32(&option) & INTERPOLATES;
	nr_cpus = take_u32(&option);
	if (nr_cpus > MAX_CPUS)
		return false;
	dat_clock_clear(clock);
	clock->host_samples = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
	while (clock->host_samples->len < nr_cpus && !option.bad)
		g_ptr_array_add(clock->host_samples, read_samples(&option));
	/* Later versions of trace-cmd append these, for one CPU after another. */
	has_fractions = option.left;
	for (guint cpu = 0; cpu < clock->host_samples->len; cpu++) {
		GArray *samples = clock->host_samples->pdata[cpu];

		for (guint i = 0; has_fractions && i < samples->len; i++)
			sample_at(samples, i)->fraction_bits = take_u64(&option) % 64;
		put_in_order(samples);
	}
	return !option.bad;
}

/* The option has an offset too, which trace-cmd does not apply. */
bool dat_clock_read_cycles(struct dat_clock *clock, struct bytes option)
{
	clock->multiplier = take_u32(&option);
	clock->shift = take_u32(&option);
	return !option.bad && clock->shift < 64;
}

void dat_clock_read_name(struct dat_clock *clock, const char *name)
{
	static const char *const counters[] = { "counter", "uptime", "x86-tsc", "ppc-tb" };

	for (size_t i = 0; i < G_N_ELEMENTS(counters); i++)
		if (!strcmp(name, counters[i]))
			clock->counter = counters[i];
}

void dat_clock_read_list(struct dat_clock *clock, struct bytes list)
{
	g_autofree char *text = g_strndup((const char *)list.at, MIN(list.left, G_MAXUINT8));
	char *chosen = text ? strchr(text, '[') : NULL;

	if (chosen)
		dat_clock_read_name(clock, g_strdelimit(chosen + 1, "]", '\0'));
}

void dat_clock_clear(struct dat_clock *clock)
{
	g_clear_pointer(&clock->host_samples, g_ptr_array_unref);
}

/* The start of the interval around stamp. The first and the last interval extend outwards. */
static const struct host_sample *interval_of(const GArray *samples, u64 stamp)
{
	guint low = 0, high = samples->len - 1;

	while (high - low > 1) {
		const guint middle = (low + high) / 2;

		if (sample_at(samples, middle)->time <= stamp)
			low = middle;
		else
			high = middle;
	}
	return sample_at(samples, low);
}

static u64 host_time(const GArray *samples, bool interpolates, u64 stamp)
{
	const struct host_sample *from;
	u64 offset;

	if (samples->len < 2)
		return samples->len ? stamp + sample_at(samples, 0)->offset : stamp;
	from = interval_of(samples, stamp);
	offset = from->offset;
	if (interpolates) {
		const __int128 length = from[1].time - from->time;
		const __int128 drift = (s64)(from[1].offset - offset);

		offset += (u64)((drift * (s64)(stamp - from->time) + length / 2) / length);
	}
	return (u64)((__uint128_t)stamp * from->scale >> from->fraction_bits) + offset;
}

u64 dat_clock_scale(const struct dat_clock *clock, u32 instance, u32 cpu, u64 stamp)
{
	/* trace-cmd applies the host's samples to the top instance alone. */
	if (clock->host_samples && !instance && cpu < clock->host_samples->len)
		stamp = host_time(clock->host_samples->pdata[cpu], clock->interpolates, stamp);
	return clock->multiplier ? (u64)((__uint128_t)stamp * clock->multiplier >> clock->shift) :
				   stamp;
}
