/* SPDX-License-Identifier: GPL-2.0 */
/*
 * A burst of looks at some processes, made by a child of the reader. The two share a struct burst.
 * The reader fills it in and sets is_running. Until the child clears that, the reader reads only
 * the fields that say how far the child has come.
 */
#ifndef PWR_CAPTURE_INSPECTION_BURST_H
#define PWR_CAPTURE_INSPECTION_BURST_H

#include "capture/inspection/hot_processes.h"
#include "trace/readings/inspections.h"

#define MAX_BURST_PROCESSES 24U
#define NO_SLOT MAX_BURST_PROCESSES
/* The CPU time that is set aside for a process that has yet to have its looks. */
#define USUAL_PROCESS_NS ((s64)(30 * NSEC_PER_MSEC))

enum burst_outcome {
	OUTCOME_NONE, /* the burst has not come to it */
	OUTCOME_NO_RUNTIME,
	OUTCOME_NO_TIMERS, /* it could not be read, or none was seen to fire */
	OUTCOME_PARTLY_EXPLAINED,
	OUTCOME_EXPLAINED,
};

struct burst_slot {
	struct hot_process process; /* the child goes on with an inspection of the same from_ns */
	_Atomic u32 outcome; /* stored after the answer */
	u32 answer_bytes;
	u8 answer[MAX_INSPECTION_BYTES]; /* an encoded struct inspected_process */
};

/* CPU time is counted as on ordinary hardware: the time that was taken, divided by slowness. */
struct burst {
	_Atomic bool is_running;
	_Atomic u32 current; /* the slot whose process is being read, or NO_SLOT */
	_Atomic s64 progress_us; /* when the child last began a step, on the monotonic clock */
	_Atomic u32 slowness; /* 0 until the child has measured it */

	u64 time_ns;
	bool is_last; /* so the child looks for longer where it must, and then exits */
	s64 allowed_ns;
	s64 spent_ns;
	u32 count;
	struct burst_slot slots[MAX_BURST_PROCESSES];
};

/* In the child: runs a burst each time that the eventfd is written, until the last. */
void bursts_serve(struct burst *burst, int event_fd);

#endif
