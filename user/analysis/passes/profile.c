// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/profile.h"

#include "analysis/passes/unsampled.h"
#include "model/event_spelling.h"

static const char *const cycle_names[] = {
	"cycles",
	"cpu-cycles",
	"cpu_cycles",
	"cpu_clk_unhalted.thread",
	"cpu_clk_unhalted.thread_p",
	"unhalted_core_cycles",
	"ls_not_halted_cyc",
	"cycles_not_in_halt",
	NULL,
};

static const char *const instruction_names[] = {
	"instructions",	       "inst_retired", "inst_retired.any",     "inst_retired.any_p",
	"instruction_retired", "ex_ret_instr", "retired_instructions", NULL,
};

/* What a counter's name says besides which of these events it is: its PMU and modifiers. */
static char *scope_of(const char *name, const char *const *events)
{
	const struct event_spelling spelling = event_spelling_of(name);
	g_auto(GStrv) parts = g_strsplit(spelling.event, "/", 3);
	const bool has_pmu = g_strv_length(parts) == 3;

	if (!g_strv_contains(events, has_pmu ? parts[1] : spelling.event))
		return NULL;
	return g_strconcat(has_pmu ? parts[0] : spelling.core, "/", spelling.levels, NULL);
}

static void find_roles(struct profile *profile, const struct trace_header *header)
{
	profile->cycles = -1;
	profile->instructions = -1;
	/* The tick counts no event, whatever its name. */
	if (header->counters[0].source == SAMPLE_TICK)
		return;
	/* Backwards, so that the first of several has the last word. */
	for (int i = (int)header->nr_counters - 1; i >= 0; i--) {
		g_autofree char *scope = scope_of(header->counters[i].name, cycle_names);

		if (scope)
			profile->lead = i;
		for (int j = (int)header->nr_counters - 1; scope && j >= 0; j--) {
			g_autofree char *other = scope_of(header->counters[j].name,
							  instruction_names);

			if (!g_strcmp0(scope, other)) {
				profile->cycles = i;
				profile->instructions = j;
			}
		}
	}
}

static guint hash_entry(const void *key)
{
	const struct profile_entry *entry = key;

	return (g_direct_hash(entry->location) * 31 + g_direct_hash(entry->caller)) * 31 +
	       g_direct_hash(entry->thread) + entry->cpu;
}

static gboolean same_entry(const void *first, const void *second)
{
	const struct profile_entry *a = first, *b = second;

	return a->location == b->location && a->caller == b->caller && a->thread == b->thread &&
	       a->cpu == b->cpu && a->work == b->work;
}

static guint hash_call(const void *key)
{
	const struct call *call = key;

	return g_direct_hash(call->location) * 31 + g_direct_hash(call->caller);
}

static gboolean same_call(const void *first, const void *second)
{
	const struct call *a = first, *b = second;

	return a->location == b->location && a->caller == b->caller;
}

static void *create(struct analysis *analysis, GError **error)
{
	const struct trace_header *header = &analysis->result->header;
	struct profile *profile;

	if (header->nr_counters && header->counters[0].source == SAMPLE_TICK &&
	    !analysis_need(analysis, &unsampled_pass, error))
		return NULL;
	profile = g_new0(struct profile, 1);
	profile->analysis = analysis;
	profile->entries = g_hash_table_new_full(hash_entry, same_entry, g_free, NULL);
	profile->calls = g_hash_table_new_full(hash_call, same_call, g_free, NULL);
	find_roles(profile, header);
	return profile;
}

static void destroy(void *state)
{
	struct profile *profile = state;

	g_hash_table_unref(profile->entries);
	g_hash_table_unref(profile->calls);
	g_free(profile);
}

static void *find_or_add(GHashTable *set, const void *key, size_t size)
{
	void *member = g_hash_table_lookup(set, key);

	if (!member) {
		member = g_memdup2(key, size);
		g_hash_table_add(set, member);
	}
	return member;
}

static void on_sample(void *state, const struct sample *sample)
{
	struct profile *profile = state;
	const struct event *event = sample->event;
	const u32 counter = event->sample.counter;
	struct profile_entry key = { .thread = sample->thread, .cpu = event->cpu };
	const struct location *stack[SAMPLE_MAX_DEPTH];
	struct profile_entry *entry;

	profile->throttled |= !!(event->flags & PWR_SAMPLE_THROTTLED) << counter;
	profile->scaled |= !!(event->flags & PWR_SAMPLE_SCALED) << counter;
	if (event->flags & PWR_SAMPLE_IDLE) {
		profile->idle_samples++;
		return;
	}
	for (u32 depth = symbols_sample(profile->analysis->symbols, event, stack); depth > 1;
	     depth--)
		key.caller = find_or_add(profile->calls,
					 &(struct call){ stack[depth - 1], key.caller },
					 sizeof(struct call));
	key.location = stack[0];
	key.work = sample->work ? sample->work->cause->object : NULL;
	entry = find_or_add(profile->entries, &key, sizeof(key));
	entry->samples[counter]++;
	entry->events[counter] += event->value;
	profile->total.samples[counter]++;
	profile->total.events[counter] += event->value;
}

static void on_state(void *state, const struct state_span *span)
{
	struct profile *profile = state;
	const struct cpu_info *cpu = &profile->analysis->result->header.cpus[span->cpu];

	profile->saw_hotplug |= cpu->online == (span->state == STATE_OFFLINE) &&
				span->state != STATE_SUSPENDED && span->state != STATE_UNKNOWN;
}

const struct pass profile_pass = {
	.create = create,
	.destroy = destroy,
	.on_sample = on_sample,
	.on_state = on_state,
};

void profile_entry_add(struct profile_entry *sum, const struct profile_entry *entry)
{
	for (u32 i = 0; i < PWR_MAX_COUNTERS; i++) {
		sum->samples[i] += entry->samples[i];
		sum->events[i] += entry->events[i];
	}
}

void profile_stack(const struct profile_entry *entry, GArray *frames)
{
	const struct call innermost = { entry->location, entry->caller };

	g_array_set_size(frames, 0);
	for (const struct call *call = &innermost; call; call = call->caller) {
		const struct location *location = call->location;

		for (const char *const *name = location->inlined; name && *name; name++)
			g_array_append_vals(frames, &(struct stack_frame){ *name, location, true },
					    1);
		g_array_append_vals(frames, &(struct stack_frame){ location->function, location },
				    1);
	}
}
