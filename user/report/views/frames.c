// SPDX-License-Identifier: GPL-2.0
/* The frames one by one, and the histogram of their rate. */
#include "analysis/passes/markers/jank.h"
#include "base/text.h"
#include "report/formats/format.h"
#include "report/summary.h"
#include "trace/readings/timeline_frames.h"

#define FPS_STEP 5
#define BAR_WIDTH 40

enum {
	START,
	PID,
	TID,
	COMM,
	JANK,
	BUSIEST,
	WOKEN_BY,
	DURATION,
	OWN_TIME,
	BUSIEST_TIME,
	WAKEUPS,
	COUNT,
	SOURCE,
	JANK_TYPE,
	LAYER,
	NR_COLUMNS
};

static const struct column columns[NR_COLUMNS] = {
	[START] = { "start_ns", TYPE_NS, ROLE_KEY, "When the frame began", COLUMN_UNSTABLE },
	[PID] = { "pid", TYPE_ID, ROLE_KEY, "The process that drew it", COLUMN_UNSTABLE },
	[TID] = { "tid", TYPE_ID, ROLE_KEY, "The thread", COLUMN_UNSTABLE | COLUMN_NOT_IN_TEXT },
	[COMM] = { "comm", TYPE_TEXT, ROLE_KEY, "The thread's name" },
	[JANK] = { "jank", TYPE_BOOL, ROLE_KEY,
		   "Whether it took longer than the budget, or the timeline calls it a jank" },
	[BUSIEST] = { "busiest", TYPE_TEXT, ROLE_KEY,
		      "In a jank, the other thread that ran longest", COLUMN_UNSTABLE },
	[WOKEN_BY] = { "woken_by", TYPE_TEXT, ROLE_KEY,
		       "In a jank, the commonest cause of wake-ups", COLUMN_UNSTABLE },
	[DURATION] = { "duration_ns", TYPE_NS, ROLE_SUM, "From its begin to its end" },
	[OWN_TIME] = { "own_cpu_ns", TYPE_NS, ROLE_SUM,
		       "In a jank, how long its thread ran; the rest, it waited" },
	[BUSIEST_TIME] = { "busiest_cpu_ns", TYPE_NS, ROLE_SUM,
			   "How long the busiest other thread ran" },
	[WAKEUPS] = { "wakeups", TYPE_COUNT, ROLE_SUM, "In a jank, idle exits of all CPUs" },
	[COUNT] = { "count", TYPE_COUNT, ROLE_SUM, "Frames in this row" },
	[SOURCE] = { "source", TYPE_TEXT, ROLE_KEY,
		     "marker, or timeline for Android's frame timeline", COLUMN_NOT_IN_TEXT },
	[JANK_TYPE] = { "jank_type", TYPE_TEXT, ROLE_KEY, "The timeline's reasons for a jank",
			COLUMN_UNSTABLE },
	[LAYER] = { "layer", TYPE_TEXT, ROLE_KEY, "The surface that the timeline's frame was for",
		    COLUMN_UNSTABLE | COLUMN_NOT_IN_TEXT },
};

#define BY_TIMELINE "by the frame timeline's own verdict"

static void note_timeline(const struct analysis *analysis, GPtrArray *notes,
			  const struct frame_list *list)
{
	const char *frames = result_property(analysis->result, PROPERTY_DISPLAY_FRAMES);
	const char *janks = result_property(analysis->result, PROPERTY_DISPLAY_JANKS);
	u32 outside = 0;

	for (guint i = 0; i < list->frames->len; i++)
		outside += g_array_index(list->frames, struct frame, i).reaches_outside;
	if (frames && janks)
		note(notes,
		     "These are the apps' frames. In the whole trace, the compositor made %s of its own, and %s of those were janks.",
		     frames, janks);
	if (outside)
		note(notes,
		     "Frames that reach outside the capture: %u; what ran or woke in them is not known.",
		     outside);
}

static void note_frames(const struct analysis *analysis, struct table *table,
			const struct frame_list *list)
{
	g_autofree char *budget = text_duration((double)list->budget_ns);

	if (!list->is_timeline && !view_requires(analysis, table, TRACE_HAS_MARKER, "frames"))
		return;
	if (!list->budget_ns)
		note(table->notes, "Janks: %u of %u frames, " BY_TIMELINE ".", list->nr_janks,
		     list->frames->len);
	else if (list->frames->len || list->is_timeline)
		note(table->notes, "Janks: %u of %u frames, with a budget of %s (%s).",
		     list->nr_janks, list->frames->len, budget, list->budget_source);
	else
		note(table->notes,
		     "No whole span is named '%s'. '--view markers' lists the spans, and --frame NAME chooses one.",
		     list->name);
	if (list->nr_unfinished)
		note(table->notes, "Frames left out because their end was not seen: %llu.",
		     list->nr_unfinished);
	if (list->is_timeline)
		note_timeline(analysis, table->notes, list);
	else
		note_unmatched_markers(table->notes, &list->counts);
}

static void explain_jank(const struct analysis *analysis, const struct jank *jank, struct cell *row)
{
	const struct cause *cause = jank->top_cause;
	const bool lost = analysis->lost_events;

	if (jank->frame->reaches_outside)
		return;
	if (analysis_has(analysis, TRACE_HAS_SWITCH)) {
		row[OWN_TIME] = cell_at_least(lost,
					      cell_int_if(jank->frame->tid, (s64)jank->own_ns));
		row[BUSIEST] = cell_text(jank->busiest ? jank->busiest->comm : NULL);
		row[BUSIEST_TIME] = cell_at_least(lost, cell_int((s64)jank->busiest_ns));
	}
	if (analysis_has(analysis, TRACE_HAS_IDLE))
		row[WAKEUPS] = cell_at_least(lost, cell_int((s64)jank->wakeups));
	if (cause)
		row[WOKEN_BY] = cell_text(cause->object ? cause->object :
							  reason_names[cause->reason]);
}

static bool prepare_frames(struct analysis *analysis, struct table *table, GError **error)
{
	const struct frame_list *list = analysis_state(analysis, &frame_pass);

	if (!list->is_timeline)
		table->columns[JANK_TYPE].flags |= COLUMN_NOT_IN_TEXT;
	return true;
}

static void fill_frames(struct analysis *analysis, struct table *table)
{
	const struct frame_list *list = analysis_state(analysis, &frame_pass);
	const struct jank_list *janks = analysis_state(analysis, &jank_pass);
	guint next_jank = 0;

	for (guint i = 0; i < list->frames->len; i++) {
		const struct frame *frame = &g_array_index(list->frames, struct frame, i);
		struct cell row[NR_COLUMNS] = {
			[START] = cell_int(frame->start_ns),
			[PID] = cell_int_if(frame->pid, frame->pid),
			[TID] = cell_int_if(frame->tid, frame->tid),
			[COMM] = cell_text(frame->comm),
			[JANK] = cell_int(frame->jank),
			[DURATION] = cell_int(frame->end_ns - frame->start_ns),
			[COUNT] = cell_int(1),
			[SOURCE] = cell_text(list->is_timeline ? "timeline" : "marker"),
			[JANK_TYPE] = cell_text(frame->jank_type),
			[LAYER] = cell_text(frame->layer),
		};

		if (frame->jank)
			explain_jank(analysis,
				     &g_array_index(janks->janks, struct jank, next_jank++), row);
		table_add(table, row);
	}
	note_frames(analysis, table, list);
	if (!list->nr_janks)
		return;
	view_requires(analysis, table, TRACE_HAS_SWITCH | TRACE_HAS_IDLE,
		      "what ran or woke in a slow frame");
	note(table->notes,
	     "--slow-frames restricts any view to the janks, as in '--slow-frames --view hotspots'.");
}

static const struct view frames_view = {
	.name = "frames",
	.help = "each frame's duration, and what ran or woke during the slow ones",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.passes = { &jank_pass },
	.prepare = prepare_frames,
	.fill = fill_frames,
};
DEFINE_VIEW(frames_view);

enum {
	RATE_FPS,
	RATE_COMM,
	RATE_FRAMES,
	RATE_JANKS,
	RATE_PERCENT,
	NR_RATE_COLUMNS
};

static const struct column rate_columns[NR_RATE_COLUMNS] = {
	[RATE_FPS] = { "fps", TYPE_ID, ROLE_KEY,
		       "One second over the time until the thread's next frame, rounded" },
	[RATE_COMM] = { "comm", TYPE_TEXT, ROLE_KEY, "The thread's name", COLUMN_OPTIONAL },
	[RATE_FRAMES] = { "frames", TYPE_COUNT, ROLE_SUM, "Frames that came at this rate" },
	[RATE_JANKS] = { "janks", TYPE_COUNT, ROLE_SUM, "Those that were janks" },
	[RATE_PERCENT] = { "percent", TYPE_PERCENT, ROLE_SHARE, "Its share of these frames", 0,
			   "frames" },
};

static s64 rounded_fps(s64 interval_ns)
{
	const double fps = (double)NSEC_PER_SEC / (double)interval_ns;
	const s64 step = fps < 2 * FPS_STEP ? 1 : FPS_STEP;

	return (s64)(fps / (double)step + 0.5) * step;
}

static void fill_rates(struct analysis *analysis, struct table *table)
{
	const struct frame_list *list = analysis_state(analysis, &frame_pass);

	for (guint i = 0; i < list->frames->len; i++) {
		const struct frame *frame = &g_array_index(list->frames, struct frame, i);

		if (frame->interval_ns)
			table_add(table,
				  (struct cell[NR_RATE_COLUMNS]){
					  [RATE_FPS] = cell_int(rounded_fps(frame->interval_ns)),
					  [RATE_COMM] = cell_text(frame->comm),
					  [RATE_FRAMES] = cell_int(1),
					  [RATE_JANKS] = cell_int(frame->jank),
				  });
	}
	note_frames(analysis, table, list);
	if (list->frames->len)
		note(table->notes, "A %s's last frame has no rate, and is left out.",
		     list->is_timeline ? "layer" : "thread");
}

static void print_rates(struct analysis *analysis, const struct table *table, FILE *out)
{
	fputs(table->rows->len ? "  fps  frames  janks  percent\n" : "No frame has a rate.\n", out);
	for (guint i = 0; i < table->rows->len; i++) {
		const struct cell *row = table_row(table, i);
		const double percent = cell_number(&row[RATE_PERCENT]);

		fprintf(out, "%5lld %7lld %6lld %7.1f%%  ", row[RATE_FPS].integer,
			row[RATE_FRAMES].integer, row[RATE_JANKS].integer, percent);
		format_bar(out, percent, BAR_WIDTH);
		fputc('\n', out);
	}
	format_text_notes(table->notes, out);
}

static const struct view framerate_view = {
	.name = "framerate",
	.help = "how many frames came at each frame rate",
	.columns = rate_columns,
	.nr_columns = NR_RATE_COLUMNS,
	.sort_by = "fps",
	.passes = { &frame_pass },
	.fill = fill_rates,
	.print_text = print_rates,
};
DEFINE_VIEW(framerate_view);

static void fill_nothing(struct analysis *analysis, struct table *table)
{
}

/* The summary needs only the list of frames, which the views above would replay again for. */
static const struct view summary_frames_view = {
	.name = "frames",
	.columns = columns,
	.nr_columns = NR_COLUMNS,
	.passes = { &late_frame_pass },
	.fill = fill_nothing,
};

static const struct metric frame_metrics[] = {
	{ "frames", NATURE_AMOUNT, "Frames that were drawn", "frames", "count",
	  .counts_events = true },
	{ "janks", NATURE_AMOUNT, "Frames that were too slow", "framerate", "janks",
	  .counts_events = true },
};
DEFINE_METRICS(frame_metrics);

/* To be freed. */
static char *describe_janks(const struct frame_list *list)
{
	g_autofree char *budget = text_duration((double)list->budget_ns);

	return list->budget_ns ? g_strdup_printf("longer than %s", budget) : g_strdup(BY_TIMELINE);
}

/* To be freed. */
static char *why_no_frames(const struct analysis *analysis, const struct frame_list *list)
{
	if (list->is_timeline)
		return g_strdup("no whole frame of the timeline is kept");
	if (analysis_has(analysis, TRACE_HAS_MARKER))
		return g_strdup_printf("no whole span is named '%s'", list->name);
	return g_strdup("the result has no markers");
}

static void add_metrics(struct analysis *analysis, const struct table *own, struct table *summary)
{
	const struct frame_list *list = analysis_state(analysis, &late_frame_pass);
	const bool has_source = list->is_timeline || analysis_has(analysis, TRACE_HAS_MARKER);
	const bool has_frames = list->frames->len;
	/* The timeline does not pass through the kernel's buffers. */
	const bool lost = analysis->lost_events && !list->is_timeline;
	g_autofree char *janks = describe_janks(list), *why_none = why_no_frames(analysis, list);
	g_autofree char *basis = list->budget_ns ? g_strdup_printf("frames %s (%s)", janks,
								   list->budget_source) :
						   g_strdup(janks);

	summary_add(summary, "frames",
		    cell_at_least(lost, cell_int_if(has_source, list->frames->len)),
		    has_frames ? NULL : why_none);
	/* Not 0 without frames, or a gate on janks would pass an app that was never traced. */
	summary_add(summary, "janks", cell_at_least(lost, cell_int_if(has_frames, list->nr_janks)),
		    has_frames ? basis : why_none);
}

static const struct frame *longest_frame(const GArray *frames)
{
	const struct frame *all = (const void *)frames->data, *longest = all;

	for (guint i = 1; i < frames->len; i++)
		if (all[i].end_ns - all[i].start_ns > longest->end_ns - longest->start_ns)
			longest = &all[i];
	return longest;
}

static void print_summary(struct analysis *analysis, const struct table *own, FILE *out)
{
	const struct frame_list *list = analysis_state(analysis, &late_frame_pass);
	g_autofree char *janks = NULL, *length = NULL, *start = NULL, *pid = NULL;
	const struct frame *longest;

	if (!list->frames->len)
		return;
	longest = longest_frame(list->frames);
	janks = describe_janks(list);
	length = text_duration((double)(longest->end_ns - longest->start_ns));
	start = text_duration((double)ABS(longest->start_ns));
	pid = longest->pid ? g_strdup_printf(" (pid %u)", longest->pid) : g_strdup("");
	summary_heading(analysis, out, "Frames", "frames");
	format_paragraph(out, "",
			 "%u of %u frame%s %s, %s. The longest took %s, in %s%s, %s %s the start.",
			 list->nr_janks, list->frames->len, list->frames->len == 1 ? "" : "s",
			 list->nr_janks == 1 ? "is a jank" : "are janks", janks, length,
			 longest->comm ?: "an unnamed thread", pid, start,
			 longest->start_ns < 0 ? "before" : "after");
}

static const struct summary_part frames_part = {
	.order = 17,
	.view = &summary_frames_view,
	.add_metrics = add_metrics,
	.print = print_summary,
};
DEFINE_SUMMARY_PART(frames_part);
