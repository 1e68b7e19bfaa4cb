// SPDX-License-Identifier: GPL-2.0
/* The tracks of samples. */
#include "report/html/tracks.h"
#include "report/sample_columns.h"

static void describe(struct subjects *subjects, const struct track_key *key,
		     struct json_object *fields)
{
	json_put(fields, "location", subject_number(subjects, SUBJECT_LOCATION, key->subjects[0]));
	json_put(fields, "work", page_text(subjects->page, key->subjects[2]));
	json_put(fields, "stack", page_stack(subjects->page, key->subjects[1]));
	json_put(fields, "counter", json_int((s64)key->number));
}

/* Amount: events. */
static const struct track_kind sample_kind = { "sample", describe };

/* A sample's stack, as the key `stack` of hotspots spells it. Interned, or NULL for none. */
static const char *name_callers(const struct location *const *stack, u32 depth)
{
	g_autoptr(GString) text = g_string_new(NULL);

	for (u32 i = 1; i < depth; i++) {
		for (const char *const *name = stack[i]->inlined; name && *name; name++)
			g_string_append_printf(text, "\n%s", *name);
		g_string_append_printf(text, "\n%s", stack[i]->function);
	}
	return text->len ? intern(text->str + 1) : NULL;
}

static void on_sample(void *tracks, const struct sample *sample)
{
	const struct event *event = sample->event;
	const struct location *stack[SAMPLE_MAX_DEPTH];
	struct track_key key = { &sample_kind, event->cpu, sample->cause, sample->thread,
				 .number = event->sample.counter };
	u32 depth;

	if (event->flags & PWR_SAMPLE_IDLE)
		return;
	depth = symbols_sample(tracks_analysis(tracks)->symbols, event, stack);
	key.subjects[0] = stack[0];
	key.subjects[1] = tracks_are_plenty(tracks) ? NULL : name_callers(stack, depth);
	key.subjects[2] = sample->work ? sample->work->cause->object : NULL;
	tracks_add(tracks, key, (struct track_entry){ sample->time_ns, 0, event->value, 1 });
}

static void *create(struct analysis *analysis, GError **error)
{
	return analysis_need(analysis, &profile_pass, error) ?
		       analysis_state(analysis, &tracks_pass) :
		       NULL;
}

static const struct pass samples_pass = { .create = create,
					  .destroy = tracks_leave,
					  .on_sample = on_sample };

static void add_counters(struct analysis *analysis, struct page *page, struct json_object *result)
{
	const struct profile *profile = analysis_state(analysis, &profile_pass);
	const struct trace_header *header = &analysis->result->header;
	struct json_object *object = json_put(result, "profile", json_object_new_object());
	struct json_object *names = json_put(object, "counters", json_object_new_array());

	for (u32 i = 0; i < header->nr_counters; i++)
		json_push(names, page_text(page, header->counters[i].name));
	json_put(object, "lead", json_int(profile->lead));
	json_put(object, "cycles", json_int(profile->cycles));
	json_put(object, "instructions", json_int(profile->instructions));
	json_put(object, "fewSamples", json_int(FEW_SAMPLES));
	json_put(object, "hasMetrics",
		 json_object_new_boolean(sample_columns_have_metrics(profile)));
	json_put(object, "knowsCpus",
		 json_object_new_boolean(
			 !result_property(analysis->result, "sampled_cpus_unknown")));
}

static const struct page_part samples_part = { &samples_pass, add_counters };
DEFINE_PAGE_PART(samples_part);
