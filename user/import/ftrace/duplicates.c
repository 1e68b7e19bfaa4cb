// SPDX-License-Identifier: GPL-2.0
#include "import/ftrace/duplicates.h"

/* Each instance reads the clock itself, and may save a stack before the next one has its turn. */
#define COPY_WITHIN_NS (10 * NSEC_PER_MSEC)
/* Copies with one time stamp may be listed an instance at a time, so they need not be neighbours. */
#define REMEMBERED 32
#define MAX_INSTANCES 64

struct recent_event {
	u64 time_ns;
	u64 text_hash;
	u64 instances; /* a bit for each that has given it */
};

struct recent_events {
	u32 next;
	struct recent_event events[REMEMBERED];
};

struct duplicates {
	u32 nr_instances;
	u32 instances[MAX_INSTANCES];
	GPtrArray *cpus; /* of struct recent_events, or NULL */
};

struct duplicates *duplicates_new(void)
{
	struct duplicates *duplicates = g_new0(struct duplicates, 1);

	duplicates->cpus = g_ptr_array_new_with_free_func(g_free);
	return duplicates;
}

void duplicates_free(struct duplicates *duplicates)
{
	g_ptr_array_unref(duplicates->cpus);
	g_free(duplicates);
}

/* Instances past the limit share the last bit. */
static u64 bit_of(struct duplicates *duplicates, u32 instance)
{
	u32 index = 0;

	while (index < duplicates->nr_instances && duplicates->instances[index] != instance)
		index++;
	if (index == duplicates->nr_instances && index < MAX_INSTANCES)
		duplicates->instances[duplicates->nr_instances++] = instance;
	return 1ULL << MIN(index, MAX_INSTANCES - 1U);
}

static struct recent_events *recent_of(GPtrArray *cpus, u32 cpu)
{
	if (G_UNLIKELY(cpu >= cpus->len))
		g_ptr_array_set_size(cpus, (gint)cpu + 1);
	if (G_UNLIKELY(!cpus->pdata[cpu]))
		cpus->pdata[cpu] = g_new0(struct recent_events, 1);
	return cpus->pdata[cpu];
}

bool duplicates_is_copy(struct duplicates *duplicates, const struct ftrace_record *record)
{
	struct recent_events *recent;
	u64 bit;

	if (!record->text_hash)
		return false;
	bit = bit_of(duplicates, record->instance);
	recent = recent_of(duplicates->cpus, record->cpu);
	/* An event that really repeats does so in one instance too, so each gives it only once. */
	for (u32 age = 1; duplicates->nr_instances > 1 && age <= REMEMBERED; age++) {
		struct recent_event *event = &recent->events[(recent->next - age) % REMEMBERED];

		if (event->text_hash == record->text_hash && !(event->instances & bit) &&
		    record->time_ns - event->time_ns <= COPY_WITHIN_NS) {
			event->instances |= bit;
			return true;
		}
	}
	recent->events[recent->next++ % REMEMBERED] =
		(struct recent_event){ record->time_ns, record->text_hash, bit };
	return false;
}
