// SPDX-License-Identifier: GPL-2.0
/* The tracks of markers and frames, and the times of suspends. */
#include "analysis/passes/markers/frames.h"
#include "analysis/passes/suspends.h"
#include "analysis/names.h"
#include "report/html/tracks.h"

static void describe_marker(struct subjects *subjects, const struct track_key *key,
			    struct json_object *fields)
{
	json_put(fields, "name", page_text(subjects->page, key->subjects[0]));
	json_put(fields, "depth", json_int((s64)key->number));
}

static void describe_frame(struct subjects *subjects, const struct track_key *key,
			   struct json_object *fields)
{
	json_put(fields, "jank", json_int((s64)key->number));
}

/* Amount: time. */
static const struct track_kind marker_kind = { "marker", describe_marker };
static const struct track_kind frame_kind = { "frame", describe_frame };

static void add_marker(void *tracks, const struct marker *marker)
{
	const s64 length_ns = marker->end_ns - marker->start_ns;
	const char *name = tracks_are_plenty(tracks) ? "(marker)" : marker->name;

	if (marker->thread)
		tracks_add(tracks,
			   (struct track_key){ &marker_kind, marker->cpu, .thread = marker->thread,
					       .subjects = { name }, .number = marker->depth },
			   (struct track_entry){ marker->start_ns, length_ns, length_ns, 1 });
}

static void *create(struct analysis *analysis, GError **error)
{
	return marker_reader_new(&analysis->filter, add_marker,
				 analysis_state(analysis, &tracks_pass));
}

static void destroy(void *reader)
{
	marker_reader_free(reader);
}

static void on_event(void *reader, const struct event *event, s64 time_ns,
		     const struct thread *running)
{
	marker_reader_add(reader, event, time_ns, running);
}

static void finish(void *reader)
{
	marker_reader_finish(reader);
}

static const struct pass markers_pass = {
	.create = create,
	.destroy = destroy,
	.on_event = on_event,
	.finish = finish,
};

static const struct page_part markers_part = { .pass = &markers_pass };
DEFINE_PAGE_PART(markers_part);

static void add_frames(struct analysis *analysis, struct page *page, struct json_object *result)
{
	const struct frame_list *list = analysis_state(analysis, &frame_pass);

	for (guint i = 0; i < list->frames->len; i++) {
		const struct frame *frame = &g_array_index(list->frames, struct frame, i);
		const struct thread *thread = &names_thread(analysis->names, frame->tid)->thread;
		const s64 length_ns = frame->end_ns - frame->start_ns;

		if (frame->reaches_outside)
			continue;
		tracks_add(analysis_state(analysis, &tracks_pass),
			   (struct track_key){ &frame_kind, NO_CPU, .thread = thread,
					       .number = frame->jank },
			   (struct track_entry){ frame->start_ns, length_ns, length_ns, 1 });
	}
}

static const struct page_part frames_part = { &frame_pass, add_frames };
DEFINE_PAGE_PART(frames_part);

static void add_suspends(struct analysis *analysis, struct page *page, struct json_object *result)
{
	const GArray *attempts = judged_attempts(analysis);
	g_autoptr(GArray) times = g_array_new(FALSE, FALSE, sizeof(struct window));

	for (guint i = 0; i < attempts->len; i++) {
		const struct judged_attempt *attempt = &g_array_index(attempts,
								      struct judged_attempt, i);
		const s64 length_ns = (s64)(attempt->seen->end_ns - attempt->seen->start_ns);
		const struct window time = { attempt->start_ns, attempt->start_ns + length_ns };

		g_array_append_val(times, time);
	}
	json_put(result, "suspends", page_push_windows(json_object_new_array(), times));
}

static const struct page_part suspends_part = { &suspend_pass, add_suspends };
DEFINE_PAGE_PART(suspends_part);
