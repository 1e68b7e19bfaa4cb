// SPDX-License-Identifier: GPL-2.0
/* The tracks of samples. */
#include "report/html_tracks.h"

static void describe(struct page *page, const struct analysis *analysis,
		     const struct track_key *key, struct json_object *fields)
{
	const struct location *location = key->subjects[0];

	json_put(fields, "function", page_text(page, location->function));
	json_put(fields, "module", page_text(page, location->module));
	json_put(fields, "stack", page_stack(page, key->subjects[1]));
	json_put(fields, "counter",
		 page_text(page, analysis->result->header.counters[key->number].name));
}

/* Amount: events. */
static const struct track_kind sample_kind = { "sample", describe };

static void on_sample(void *state, const struct sample *sample)
{
	struct analysis *analysis = state;
	const struct event *event = sample->event;
	u64 address = event->sample.frames[0];
	struct track_key key = { &sample_kind, event->cpu, sample->cause, sample->thread,
				 .number = event->sample.counter };

	if (event->flags & PWR_SAMPLE_IDLE)
		return;
	key.subjects[0] =
		event->sample.nr_kernel ?
			symbols_kernel(analysis->symbols, address, event->time_ns, false) :
			symbols_user(analysis->symbols, event->pid, address, event->time_ns, false);
	tracks_add(analysis_state(analysis, &tracks_pass), key,
		   (struct track_entry){ sample->time_ns, 0, event->value, 1 });
}

static void *create(struct analysis *analysis, GError **error)
{
	return analysis;
}

static void destroy(void *state)
{
}

static const struct pass samples_pass = { .create = create,
					  .destroy = destroy,
					  .on_sample = on_sample };

static const struct page_part samples_part = { .pass = &samples_pass };
DEFINE_PAGE_PART(samples_part);
