// SPDX-License-Identifier: GPL-2.0
#include "trace/readings/timeline_frames.h"

#include "trace/readings/entries.h"

#define CHUNK_TIMELINE_FRAMES CHUNK_TYPE('f', 'r', 'm', 's')

const char *jank_type_text(u32 jank_type)
{
	static const char *const by_bit[32] = {
		[1] = "compositor-scheduling", [2] = "prediction-error",
		[3] = "display-hal",	       [4] = "compositor-cpu",
		[5] = "compositor-gpu",	       [6] = "app-deadline",
		[7] = "buffer-stuffing",       [8] = "unknown",
		[9] = "compositor-stuffing",   [10] = "dropped",
		[11] = "not-animating",	       [12] = "app-jitter",
		[13] = "display-off",	       [14] = "mode-change",
		[15] = "power-mode-change",
	};
	g_autoptr(GString) text = g_string_new(NULL);

	for (u32 bit = 1; bit < G_N_ELEMENTS(by_bit); bit++) {
		if (!(jank_type >> bit & 1))
			continue;
		if (text->len)
			g_string_append_c(text, '+');
		if (by_bit[bit])
			g_string_append(text, by_bit[bit]);
		else
			g_string_append_printf(text, "0x%x", 1U << bit);
	}
	return text->len ? intern(text->str) : NULL;
}

static void encode(GByteArray *entry, const void *element)
{
	const struct timeline_frame *frame = element;

	put_uint(entry, frame->start_ns);
	put_uint(entry, frame->has_end);
	put_uint(entry, frame->duration_ns);
	put_uint(entry, frame->pid);
	put_uint(entry, frame->jank_type);
	put_string(entry, frame->layer);
}

void timeline_frames_write(struct writer *writer, const struct timeline_frame *frames, size_t count)
{
	entries_write(writer, CHUNK_TIMELINE_FRAMES, frames, count, sizeof(*frames), encode);
}

static void decode(void *frames, struct cursor *entry)
{
	struct timeline_frame frame;

	frame.start_ns = get_bounded(entry, MAX_TIME_NS);
	frame.has_end = get_bounded(entry, 1);
	frame.duration_ns = get_bounded(entry, MAX_TIME_NS - frame.start_ns);
	frame.pid = get_bounded(entry, PWR_ID_MASK);
	frame.jank_type = get_bounded(entry, G_MAXUINT32);
	frame.layer = get_optional_string(entry);
	g_array_append_val(frames, frame);
}

bool timeline_frames_read(const struct result *result, GArray *frames, GError **error)
{
	return entries_read(result, CHUNK_TIMELINE_FRAMES, decode, frames, error);
}
