// SPDX-License-Identifier: GPL-2.0
/* What the user should know of how the file was recorded, and of what in it is not used. */
#include "base/text.h"
#include "import/ftrace/perf_script.h"
#include "import/perf_data/recording.h"

#define MAX_NAMED_UNUSED 12

static void list_unused_fields(struct recording *recording)
{
	for (guint i = 0; i < recording->events->len; i++) {
		const struct recorded_event *event = recording->events->pdata[i];

		if (!event->samples)
			continue;
		if (event->sample_type & PERF_SAMPLE_BRANCH_STACK &&
		    !(event->branch_type & PERF_SAMPLE_BRANCH_CALL_STACK))
			recording_leaves_out(recording, "branch records");
		/* perf adds these unasked to copies of stacks. */
		if (event->sample_type & (PERF_SAMPLE_ADDR | PERF_SAMPLE_DATA_SRC) &&
		    !(event->sample_type & PERF_SAMPLE_STACK_USER))
			recording_leaves_out(recording, "the addresses and latencies of data");
	}
}

/* At a frequency the period varies, and only the samples have it. A group's counts stand in for it. */
static bool lacks_periods(const struct recording *recording)
{
	for (guint i = 0; i < recording->events->len; i++) {
		const struct recorded_event *event = recording->events->pdata[i];

		if (event->use == USE_AS_SAMPLES && !event->period &&
		    !(event->sample_type & (PERF_SAMPLE_PERIOD | PERF_SAMPLE_READ)))
			return true;
	}
	return false;
}

void recording_write_notes(struct recording *recording)
{
	g_autofree char *malformed = text_count((s64)recording->malformed);
	g_autoptr(GString) unused = g_string_new(NULL);
	struct writer *writer = recording->writer;

	writer_property(writer, "imported_from", "%s",
			recording->is_of_simpleperf ? "simpleperf's perf.data" : "perf.data");
	if (recording->follows_tasks && recording->machine.nr_counters)
		writer_property(writer, "sampling_target", "what perf was told to follow");
	if (!recording->first_ns)
		writer_note(writer, NO_TIMES_NOTE);
	if (lacks_periods(recording))
		writer_note(writer, NO_PERIODS_NOTE "; 'perf record --period' records them.");
	if (recording->overwrites)
		writer_note(
			writer,
			"perf overwrote its oldest records, so only the last of each buffer are here.");
	if (recording->is_filtered)
		writer_note(
			writer,
			"perf recorded with a filter, so the figures are only of what passed it.");
	if (recording->malformed)
		writer_note(
			writer,
			"Records that are malformed, or of no known event: %s; they are skipped.",
			malformed);
	list_unused_fields(recording);
	for (guint i = 0; i < MIN(recording->unused->len, MAX_NAMED_UNUSED); i++)
		g_string_append_printf(unused, "%s%s", i ? "; " : "",
				       (char *)recording->unused->pdata[i]);
	if (unused->len)
		writer_note(writer, "Parts of the file that pwrread does not use: %s%s.",
			    unused->str,
			    recording->unused->len > MAX_NAMED_UNUSED ? "; and more" : "");
}
