/* SPDX-License-Identifier: GPL-2.0 */
/* Apps' frames as Android's compositor saw them, each with its verdict. Only an import has them. */
#ifndef PWR_TRACE_READINGS_TIMELINE_FRAMES_H
#define PWR_TRACE_READINGS_TIMELINE_FRAMES_H

#include "trace/result.h"
#include "trace/writer.h"

/* How many frames the compositor itself made, and how many of those were janks. */
#define PROPERTY_DISPLAY_FRAMES "display_frames"
#define PROPERTY_DISPLAY_JANKS "display_janks"

#define JANK_TYPE_NONE 0x1

struct timeline_frame {
	u64 start_ns; /* on the trace's clock */
	u64 duration_ns;
	const char *layer; /* interned */
	u32 pid;
	u32 jank_type; /* Perfetto's bits */
	bool has_end;
};

static inline bool is_jank_type(u32 jank_type)
{
	return jank_type > JANK_TYPE_NONE;
}

/* The reasons in words, interned; NULL unless it is a jank. */
const char *jank_type_text(u32 jank_type);

void timeline_frames_write(struct writer *writer, const struct timeline_frame *frames,
			   size_t count);
/* Appends to an array of struct timeline_frame. */
bool timeline_frames_read(const struct result *result, GArray *frames, GError **error);

#endif
