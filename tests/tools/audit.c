// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: audit RESULT
 * Follows the numbers that testpmu and burst (tests/safety/modules) put in their events, and prints
 * as JSON how many were read, how many announced as lost, and how often those did not add up.
 */
#include <err.h>
#include <stdio.h>

#include "base/sysfs.h"
#include "trace/merge.h"

#define BURST_OF(number) ((number) >> 20)

struct tally {
	u64 read;
	u64 lost;
	u64 mismatches;
};

struct series {
	u64 last; /* 0 where any number may follow */
	u64 lost_since;
};

static void take_loss(struct series *series, u64 count)
{
	series->lost_since += count;
	/* The flight recorder overwrote an unknown number. */
	if (!count)
		series->last = 0;
}

static void take_number(struct series *series, u64 number, struct tally *tally)
{
	tally->read++;
	if (series->last && number != series->last + series->lost_since + 1)
		tally->mismatches++;
	*series = (struct series){ number };
}

static void print_tally(const char *name, const struct tally *tally)
{
	printf("\"%s\": {\"read\": %llu, \"lost\": %llu, \"mismatches\": %llu}", name, tally->read,
	       tally->lost, tally->mismatches);
}

static void audit(struct merge *merge)
{
	static struct series sample_series[MAX_CPUS], burst_series[MAX_CPUS];
	struct tally samples = { 0 }, bursts = { 0 };
	const struct event *event;

	while ((event = merge_next(merge))) {
		struct series *sample = &sample_series[event->cpu];
		struct series *burst = &burst_series[event->cpu];

		if (event->type == EV_LOST && event->flags & EVENT_LOST_SAMPLES) {
			take_loss(sample, event->value);
			samples.lost += event->value;
		} else if (event->type == EV_LOST) {
			take_loss(burst, event->value);
		} else if (event->type == EV_SAMPLE) {
			take_number(sample, event->value, &samples);
		} else if (event->type == EV_FREQUENCY) {
			/* A gap at either end of a burst holds other events too. */
			if (BURST_OF((u64)event->value) != BURST_OF(burst->last))
				*burst = (struct series){ 0 };
			bursts.lost += burst->lost_since;
			take_number(burst, event->value, &bursts);
		}
	}
	printf("{");
	print_tally("samples", &samples);
	printf(", ");
	print_tally("bursts", &bursts);
	printf("}\n");
}

int main(int argc, char **argv)
{
	g_autoptr(GError) error = NULL;
	g_autoptr(result_t) result = NULL;
	g_autoptr(merge_t) merge = NULL;

	if (argc != 2)
		errx(2, "usage: audit RESULT");
	result = result_open(argv[1], &error);
	if (!result)
		errx(2, "%s", error->message);
	merge = merge_new(result);
	audit(merge);
	if (!merge_ok(merge, &error))
		errx(2, "%s", error->message);
	return 0;
}
