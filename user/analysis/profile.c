// SPDX-License-Identifier: GPL-2.0
#include "analysis/profile.h"

static guint hash_entry(const void *key)
{
	const struct profile_entry *entry = key;

	return g_direct_hash(entry->location) * 31 + g_direct_hash(entry->thread) + entry->cpu;
}

static gboolean same_entry(const void *first, const void *second)
{
	const struct profile_entry *a = first, *b = second;

	return a->location == b->location && a->thread == b->thread && a->cpu == b->cpu;
}

static void *create(struct analysis *analysis, GError **error)
{
	struct profile *profile = g_new0(struct profile, 1);

	profile->analysis = analysis;
	profile->entries = g_hash_table_new_full(hash_entry, same_entry, g_free, NULL);
	return profile;
}

static void destroy(void *state)
{
	g_hash_table_unref(((struct profile *)state)->entries);
	g_free(state);
}

static void on_sample(void *state, const struct sample *sample)
{
	struct profile *profile = state;
	struct symbols *symbols = profile->analysis->symbols;
	const struct event *event = sample->event;
	struct profile_entry key = { .thread = sample->thread, .cpu = event->cpu };
	struct profile_entry *entry;
	u64 address = event->sample.frames[0];

	profile->throttled_samples += !!(event->flags & PWR_SAMPLE_THROTTLED);
	if (event->flags & PWR_SAMPLE_IDLE) {
		profile->idle_samples++;
		return;
	}
	key.location = event->sample.nr_kernel ?
			       symbols_kernel(symbols, address, event->time_ns, false) :
			       symbols_user(symbols, event->pid, address, event->time_ns, false);
	entry = g_hash_table_lookup(profile->entries, &key);
	if (!entry) {
		entry = g_memdup2(&key, sizeof(key));
		g_hash_table_add(profile->entries, entry);
	}
	entry->samples[event->sample.counter]++;
	entry->events[event->sample.counter] += event->value;
}

const struct pass profile_pass = { .create = create, .destroy = destroy, .on_sample = on_sample };
