// SPDX-License-Identifier: GPL-2.0
/* SurfaceFlinger's account of each frame that an app drew, and of each that it composed. */
#include "import/perfetto/state.h"
#include "import/wide_keys.h"
#include "trace/readings/timeline_frames.h"

/* The expected frames, in the other fields, are only predictions. */
enum {
	EVENT_DISPLAY_FRAME = 2,
	EVENT_SURFACE_FRAME = 4,
	EVENT_END = 5,
};

enum {
	FRAME_COOKIE = 1,
	DISPLAY_JANK_TYPE = 7,
	SURFACE_PID = 4,
	SURFACE_LAYER = 5,
	SURFACE_JANK_TYPE = 9,
};

struct frame_timeline {
	GArray *frames; /* of struct timeline_frame */
	GHashTable *open; /* cookie -> the index of its frame, plus one */
	u32 clock; /* one writer gives them all */
	u64 nr_display_frames;
	u64 nr_display_janks;
};

struct frame_timeline *frame_timeline_new(void)
{
	struct frame_timeline *timeline = g_new0(struct frame_timeline, 1);

	timeline->frames = g_array_new(FALSE, FALSE, sizeof(struct timeline_frame));
	timeline->open = wide_table_new(NULL);
	return timeline;
}

void frame_timeline_free(struct frame_timeline *timeline)
{
	g_array_unref(timeline->frames);
	g_hash_table_unref(timeline->open);
	g_free(timeline);
}

static void count_display_frame(struct frame_timeline *timeline, struct fields *fields)
{
	const u32 jank_type = fields_uint(fields, DISPLAY_JANK_TYPE);

	timeline->nr_display_frames += !fields->bad;
	timeline->nr_display_janks += is_jank_type(jank_type);
}

static void begin_frame(struct frame_timeline *timeline, const struct packet *packet,
			struct fields *fields)
{
	void *cookie = GSIZE_TO_POINTER(fields_uint(fields, FRAME_COOKIE));
	const struct timeline_frame frame = {
		.start_ns = packet->time_ns,
		.pid = fields_bounded(fields, SURFACE_PID, PWR_ID_MASK),
		.jank_type = fields_uint(fields, SURFACE_JANK_TYPE),
		.layer = bytes_intern(fields_bytes(fields, SURFACE_LAYER)),
	};

	fields->bad |= !frame.start_ns;
	if (fields->bad)
		return;
	timeline->clock = packet->clock;
	g_array_append_val(timeline->frames, frame);
	g_hash_table_insert(timeline->open, cookie, GUINT_TO_POINTER(timeline->frames->len));
}

static void end_frame(struct frame_timeline *timeline, const struct packet *packet,
		      struct fields *fields)
{
	void *cookie = GSIZE_TO_POINTER(fields_uint(fields, FRAME_COOKIE));
	const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(timeline->open, cookie));
	struct timeline_frame *frame;

	if (!place || fields->bad)
		return;
	g_hash_table_remove(timeline->open, cookie);
	frame = &g_array_index(timeline->frames, struct timeline_frame, place - 1);
	frame->has_end = packet->time_ns >= frame->start_ns;
	if (frame->has_end)
		frame->duration_ns = packet->time_ns - frame->start_ns;
}

bool frame_timeline_read(struct perfetto *trace, const struct packet *packet, struct bytes event)
{
	struct fields outer, fields;

	fields_read(&outer, event);
	fields.bad = false;
	if (fields_has(&outer, EVENT_DISPLAY_FRAME) && !outer.bad) {
		fields_read(&fields, fields_bytes(&outer, EVENT_DISPLAY_FRAME));
		fields.bad |= outer.bad;
		count_display_frame(trace->frames, &fields);
	} else if (fields_has(&outer, EVENT_SURFACE_FRAME) && !outer.bad) {
		fields_read(&fields, fields_bytes(&outer, EVENT_SURFACE_FRAME));
		fields.bad |= outer.bad;
		begin_frame(trace->frames, packet, &fields);
	} else if (fields_has(&outer, EVENT_END) && !outer.bad) {
		fields_read(&fields, fields_bytes(&outer, EVENT_END));
		fields.bad |= outer.bad;
		end_frame(trace->frames, packet, &fields);
	}
	return !outer.bad && !fields.bad;
}

u64 frame_timeline_save(struct perfetto *trace, bool sets_time)
{
	const struct frame_timeline *timeline = trace->frames;
	struct timeline_frame *frames = (void *)timeline->frames->data;
	guint kept = 0;

	for (guint i = 0; i < timeline->frames->len; i++) {
		if (!clocks_convert(trace, timeline->clock, &frames[i].start_ns))
			continue;
		frames[i].duration_ns = MIN(frames[i].duration_ns,
					    MAX_TIME_NS - frames[i].start_ns);
		if (sets_time) {
			cover_time(trace, frames[i].start_ns);
			cover_time(trace, frames[i].start_ns + frames[i].duration_ns);
		}
		frames[kept++] = frames[i];
	}
	timeline_frames_write(trace->writer, frames, kept);
	if (timeline->nr_display_frames) {
		writer_property(trace->writer, PROPERTY_DISPLAY_FRAMES, "%llu",
				timeline->nr_display_frames);
		writer_property(trace->writer, PROPERTY_DISPLAY_JANKS, "%llu",
				timeline->nr_display_janks);
	}
	return kept;
}
