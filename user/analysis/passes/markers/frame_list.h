/* SPDX-License-Identifier: GPL-2.0 */
/* Frames, whether they come from markers or from a frame timeline. */
#ifndef PWR_ANALYSIS_PASSES_MARKERS_FRAME_LIST_H
#define PWR_ANALYSIS_PASSES_MARKERS_FRAME_LIST_H

#include "analysis/passes/markers/markers.h"

struct frame {
	s64 start_ns;
	s64 end_ns;
	s64 interval_ns; /* until the start of its thread's or layer's next frame; 0 for the last */
	u32 pid; /* these three are 0 or NULL if not known */
	u32 tid;
	const char *comm;
	const char *layer; /* this and the next are NULL unless a timeline gives them */
	const char *jank_type;
	bool jank;
	bool reaches_outside; /* a timeline's may begin before the capture, or end after it */
};

struct frame_list {
	/* Of struct frame, in order of start: those that start in the filter's time, whole. */
	GArray *frames;
	u32 nr_janks;
	u64 nr_unfinished; /* left out */
	const char *name;
	bool is_timeline;
	u64 budget_ns; /* 0 where the timeline's own verdicts stand */
	const char *budget_source; /* in words */
	struct marker_counts counts;
};

#endif
