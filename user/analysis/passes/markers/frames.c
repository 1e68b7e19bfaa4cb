// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/markers/frames.h"

#include "analysis/passes/markers/timeline.h"
#include "analysis/replay/replay.h"
#include "trace/readings/timeline_frames.h"

#define DEFAULT_HZ 60
/* SurfaceFlinger flips this counter at each refresh for which an application is woken. */
#define VSYNC_COUNTER "VSYNC-app"
#define MIN_VSYNCS 8
#define MIN_HZ 20
#define MAX_HZ 500

static const struct option_spec frame_options[] = {
	{ "analysis", "frame", 0, "NAME", "the span that is a frame (" ANDROID_FRAME ")" },
	{ "analysis", "frame-budget", 0, "TIME",
	  "a longer frame is a jank (the refresh period if seen, else 1/60 s)" },
	{ "filter", "slow-frames", 0, NULL, "only the time inside frames that are janks" },
};
DEFINE_OPTIONS(frame_options);

struct scan {
	struct frame_list list; /* first: this is what the passes' users see */
	const struct filter *filter; /* chooses the frames */
	/* Markers are read unfiltered, since the refresh and the next frame may lie outside. */
	struct filter everything;
	struct value_set *span_names; /* for a mistyped --frame */
	struct marker_reader *reader;
	GHashTable *last_frames; /* struct thread -> 1 + the index of its last frame, if kept */
	GArray *vsync_intervals; /* of s64 */
	s64 last_vsync_ns;
	struct analysis *analysis; /* whose replay it follows */
	GArray *timeline; /* of struct timeline_frame */
};

static void add_frame(struct scan *scan, const struct marker *marker)
{
	const struct filter *filter = scan->filter;
	GArray *frames = scan->list.frames;
	const struct thread *thread = marker->thread ? marker->thread->first : NULL;
	const guint last = GPOINTER_TO_UINT(g_hash_table_lookup(scan->last_frames, thread));
	const struct frame frame = {
		.start_ns = marker->start_ns,
		.end_ns = marker->end_ns,
		.pid = marker->pid,
		.tid = marker->thread ? marker->thread->tid : 0,
		.comm = marker->thread ? marker->thread->comm : NULL,
	};

	if (last) {
		struct frame *previous = &g_array_index(frames, struct frame, last - 1);

		previous->interval_ns = MAX(frame.start_ns - previous->start_ns, 0);
		g_hash_table_remove(scan->last_frames, thread);
	}
	if (!filter_time(filter, frame.start_ns) || !filter_cpu(filter, marker->cpu) ||
	    !filter_names_thread(filter, frame.pid, frame.tid, frame.comm,
				 thread ? marker->thread->process : NULL))
		return;
	if (marker->is_unfinished) {
		scan->list.nr_unfinished++;
		return;
	}
	g_array_append_val(frames, frame);
	g_hash_table_insert(scan->last_frames, (void *)thread, GUINT_TO_POINTER(frames->len));
}

static void on_marker(void *context, const struct marker *marker)
{
	struct scan *scan = context;

	if (marker->kind == MARKER_SPAN || marker->kind == MARKER_ASYNC) {
		value_set_offer(scan->span_names, marker->name);
		if (marker->name == scan->list.name && !scan->list.is_timeline)
			add_frame(scan, marker);
	} else if (marker->kind == MARKER_COUNTER && !strcmp(marker->name, VSYNC_COUNTER)) {
		s64 interval_ns = marker->start_ns - scan->last_vsync_ns;

		if (scan->last_vsync_ns >= 0)
			g_array_append_val(scan->vsync_intervals, interval_ns);
		scan->last_vsync_ns = marker->start_ns;
	}
}

/* For times, and for frames, which begin with one. */
static int by_time(const void *a, const void *b)
{
	const s64 *first = a, *second = b;

	return (*first > *second) - (*first < *second);
}

/* From the intervals near the median, if those are most of them; else 0. */
static u64 refresh_hz(GArray *intervals)
{
	s64 median_ns, sum_ns = 0;
	u64 near = 0, hz;

	if (intervals->len < MIN_VSYNCS)
		return 0;
	g_array_sort(intervals, by_time);
	median_ns = g_array_index(intervals, s64, intervals->len / 2);
	for (guint i = 0; i < intervals->len; i++) {
		s64 interval_ns = g_array_index(intervals, s64, i);

		if (ABS(interval_ns - median_ns) < median_ns / 10) {
			sum_ns += interval_ns;
			near++;
		}
	}
	if (near <= intervals->len / 2)
		return 0;
	hz = (near * NSEC_PER_SEC + sum_ns / 2) / sum_ns;
	return hz >= MIN_HZ && hz <= MAX_HZ ? hz : 0;
}

static void judge(struct frame_list *list, u64 seen_hz)
{
	if (list->budget_ns) {
		list->budget_source = "from --frame-budget";
	} else if (!list->is_timeline) {
		list->budget_ns = NSEC_PER_SEC / (seen_hz ? seen_hz : DEFAULT_HZ);
		list->budget_source = seen_hz ? "the period of " VSYNC_COUNTER :
						"assumed; --frame-budget sets another";
	}
	g_array_sort(list->frames, by_time);
	for (guint i = 0; i < list->frames->len; i++) {
		struct frame *frame = &g_array_index(list->frames, struct frame, i);

		if (list->budget_ns)
			frame->jank = (u64)(frame->end_ns - frame->start_ns) > list->budget_ns;
		list->nr_janks += frame->jank;
	}
}

static bool read_options(struct scan *scan, const struct settings *settings, GError **error)
{
	struct frame_list *list = &scan->list;
	const char *name = settings_get(settings, "frame");
	const char *budget = settings_get(settings, "frame-budget");

	list->name = intern(name ? name : ANDROID_FRAME);
	list->is_timeline = !name && scan->timeline->len;
	scan->span_names = filter_value_set(scan->filter, "frame", "markers");
	if (name)
		value_set_want(scan->span_names, list->name, name);
	marker_reader_name_only(scan->reader, list->name, intern(VSYNC_COUNTER), scan->span_names);
	if (!settings_time(settings, "frame-budget", &list->budget_ns, error))
		return false;
	if (budget && (!list->budget_ns || list->budget_ns > NSEC_PER_SEC))
		return fail(error, "--frame-budget takes a time up to 1s, such as 8.3ms, not '%s'",
			    budget);
	return true;
}

static void destroy(void *state)
{
	struct scan *scan = state;

	marker_reader_free(scan->reader);
	filter_clear(&scan->everything);
	g_hash_table_unref(scan->last_frames);
	g_array_unref(scan->vsync_intervals);
	g_array_unref(scan->timeline);
	g_array_unref(scan->list.frames);
	g_free(scan);
}

static void *create_scan(struct analysis *analysis, GError **error)
{
	struct scan *scan = g_new0(struct scan, 1);

	scan->list.frames = g_array_new(FALSE, FALSE, sizeof(struct frame));
	scan->filter = &analysis->filter;
	scan->reader = marker_reader_new(&scan->everything, on_marker, scan);
	scan->last_frames = g_hash_table_new(NULL, NULL);
	scan->vsync_intervals = g_array_new(FALSE, FALSE, sizeof(s64));
	scan->last_vsync_ns = -1;
	scan->analysis = analysis;
	scan->timeline = g_array_new(FALSE, FALSE, sizeof(struct timeline_frame));
	if (filter_init(&scan->everything, analysis->result, NULL, error) &&
	    timeline_frames_read(analysis->result, scan->timeline, error) &&
	    read_options(scan, analysis->settings, error))
		return scan;
	destroy(scan);
	return NULL;
}

static void scan_event(void *state, const struct event *event, s64 time_ns,
		       const struct thread *running)
{
	marker_reader_add(((struct scan *)state)->reader, event, time_ns, running);
}

static void finish_scan(void *state)
{
	struct scan *scan = state;

	scan->list.counts = marker_reader_finish(scan->reader);
	if (scan->list.is_timeline)
		timeline_add_frames(&scan->list, scan->timeline, scan->analysis, scan->filter);
	judge(&scan->list, refresh_hz(scan->vsync_intervals));
}

const struct pass late_frame_pass = {
	.create = create_scan,
	.destroy = destroy,
	.on_event = scan_event,
	.finish = finish_scan,
};

/* Runs late_frame_pass in a replay of its own, with this analysis's options, and takes its list. */
static void *create(struct analysis *analysis, GError **error)
{
	g_autoptr(analysis_t) whole = analysis_new(analysis->result, analysis->symbols, NULL,
						   error);
	struct frame_list *list;
	struct scan *scan;

	if (!whole || !analysis_need(whole, &late_frame_pass, error))
		return NULL;
	scan = analysis_state(whole, &late_frame_pass);
	scan->filter = &analysis->filter;
	if (!read_options(scan, analysis->settings, error))
		return NULL;
	if (!analysis_has(analysis, TRACE_HAS_MARKER) && !scan->list.is_timeline)
		finish_scan(scan);
	else if (!analysis_run(whole, error))
		return NULL;
	list = g_memdup2(&scan->list, sizeof(*list));
	g_array_ref(list->frames);
	return list;
}

static void free_list(void *list)
{
	g_array_unref(((struct frame_list *)list)->frames);
	g_free(list);
}

const struct pass frame_pass = { .create = create, .destroy = free_list };

static bool narrow(struct analysis *analysis, GError **error)
{
	g_autoptr(GArray) windows = NULL;
	struct window *last = NULL;
	struct frame_list *list;

	if (!settings_get(analysis->settings, "slow-frames"))
		return true;
	list = create(analysis, error);
	if (!list)
		return false;
	windows = g_array_new(FALSE, FALSE, sizeof(struct window));
	for (guint i = 0; i < list->frames->len; i++) {
		const struct frame *frame = &g_array_index(list->frames, struct frame, i);
		const struct window window = { frame->start_ns, frame->end_ns };

		if (!frame->jank)
			continue;
		if (!last || last->end_ns < window.start_ns)
			g_array_append_val(windows, window);
		last = &g_array_index(windows, struct window, windows->len - 1);
		last->end_ns = MAX(last->end_ns, window.end_ns);
	}
	free_list(list);
	if (!last)
		return fail(error, "--slow-frames leaves no time: '--view frames' has no jank");
	filter_narrow(&analysis->filter, (const void *)windows->data, windows->len);
	return filter_duration(&analysis->filter) ||
	       fail(error, "--slow-frames leaves no time: the janks lie outside the capture");
}

static const struct narrower slow_frames = { narrow };
REGISTER(narrowers, slow_frames);
