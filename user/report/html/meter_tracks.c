// SPDX-License-Identifier: GPL-2.0
/* The tracks of frequency and power. */
#include <math.h>

#include "analysis/passes/frequency.h"
#include "analysis/passes/energy/energy.h"
#include "report/html/tracks.h"

static void describe_frequency(struct subjects *subjects, const struct track_key *key,
			       struct json_object *fields)
{
	json_put(fields, "khz", json_int((s64)key->number));
}

static void describe_power(struct subjects *subjects, const struct track_key *key,
			   struct json_object *fields)
{
	const struct meter *meter = key->subjects[0];

	json_put(fields, "domain", page_text(subjects->page, meter->name));
	json_put(fields, "basis",
		 page_text(subjects->page, meter->kind == METER_MODEL ? "modelled" : "measured"));
	json_put(fields, "isCounted", json_object_new_boolean(key->number != 0));
}

/* Amount: time. */
static const struct track_kind frequency_kind = { "frequency", describe_frequency };
/* Amount: nanojoules. */
static const struct track_kind power_kind = { "power", describe_power };

/* Adds the parts of a span that the filter keeps, each with rate for every nanosecond. */
static void add_kept(struct analysis *analysis, struct track_key key, struct window span,
		     double rate)
{
	const struct filter *filter = &analysis->filter;

	for (const struct window *window = filter_window_after(filter, span.start_ns);
	     window < filter_windows_end(filter) && window->start_ns < span.end_ns; window++) {
		s64 start_ns = MAX(span.start_ns, window->start_ns);
		s64 length_ns = MIN(span.end_ns, window->end_ns) - start_ns;

		tracks_add(analysis_state(analysis, &tracks_pass), key,
			   (struct track_entry){ start_ns, length_ns,
						 llround(rate * (double)length_ns), 0 });
	}
}

static void add_frequencies(struct analysis *analysis, struct page *page,
			    struct json_object *result)
{
	for (u32 cpu = 0; cpu < analysis->result->header.nr_cpus; cpu++) {
		const GArray *spans = frequency_spans(analysis, cpu);

		for (guint i = 0; i < spans->len && analysis_covers_cpu(analysis, cpu); i++) {
			const struct frequency_span *span =
				&g_array_index(spans, struct frequency_span, i);

			if (span->khz)
				add_kept(analysis,
					 (struct track_key){ &frequency_kind, cpu,
							     .number = span->khz },
					 (struct window){ span->start_ns, span->end_ns }, 1);
		}
	}
}

static void add_power(struct analysis *analysis, struct page *page, struct json_object *result)
{
	const GArray *domains = energy_domains(analysis);

	for (guint i = 0; i < domains->len; i++) {
		const struct energy_domain *energy = &g_array_index(domains, struct energy_domain,
								    i);
		const struct power_domain *domain = &energy->power;
		const struct track_key key = { &power_kind, NO_CPU, .subjects = { &domain->meter },
					       .number = energy->is_counted };

		for (guint j = 0; domain->spans && j < domain->spans->len; j++) {
			const struct power_span *span = &g_array_index(domain->spans,
								       struct power_span, j);

			add_kept(analysis, key, (struct window){ span->start_ns, span->end_ns },
				 span->watts);
		}
	}
}

static const struct page_part frequency_part = { &frequency_pass, add_frequencies };
DEFINE_PAGE_PART(frequency_part);

static const struct page_part power_part = { &energy_pass, add_power };
DEFINE_PAGE_PART(power_part);
