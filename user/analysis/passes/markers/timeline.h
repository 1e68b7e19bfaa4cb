/* SPDX-License-Identifier: GPL-2.0 */
/* Frames from an imported frame timeline, in place of those that markers would give. */
#ifndef PWR_ANALYSIS_PASSES_MARKERS_TIMELINE_H
#define PWR_ANALYSIS_PASSES_MARKERS_TIMELINE_H

#include "analysis/passes/markers/frame_list.h"

/* Adds those of struct timeline_frame that the filter keeps. The analysis must have run. */
void timeline_add_frames(struct frame_list *list, GArray *timeline, struct analysis *analysis,
			 const struct filter *filter);

#endif
