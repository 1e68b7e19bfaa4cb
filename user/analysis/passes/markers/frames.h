/* SPDX-License-Identifier: GPL-2.0 */
/* Frames: the spans named by --frame, or else Android's frame timeline, or else its spans. */
#ifndef PWR_ANALYSIS_PASSES_MARKERS_FRAMES_H
#define PWR_ANALYSIS_PASSES_MARKERS_FRAMES_H

#include "analysis/passes/markers/frame_list.h"

/*
 * Its state is a struct frame_list, complete as soon as it is needed: it has a replay of its own,
 * so that other passes can know which frames are slow.
 */
extern const struct pass frame_pass;
/* The same list without the cost of a second replay, and so complete only after analysis_run(). */
extern const struct pass late_frame_pass;

#endif
