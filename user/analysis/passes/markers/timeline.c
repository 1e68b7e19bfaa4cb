// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/markers/timeline.h"

#include "analysis/names.h"
#include "trace/readings/timeline_frames.h"

static int by_layer_and_start(const void *first, const void *second)
{
	const struct timeline_frame *a = first, *b = second;

	if (a->pid != b->pid)
		return a->pid < b->pid ? -1 : 1;
	return g_strcmp0(a->layer, b->layer) ?:
		       (a->start_ns > b->start_ns) - (a->start_ns < b->start_ns);
}

/* The timeline names only the process, so a frame is its main thread's. False if filtered out. */
static bool name_frame(struct frame *frame, const struct names *names, const struct filter *filter)
{
	void *pid = GUINT_TO_POINTER(frame->pid);
	const struct known_thread *known = pid ? g_hash_table_lookup(names->threads_by_tid, pid) :
						 NULL;
	const struct process_lifetime *lifetime = g_hash_table_lookup(names->processes->by_pid,
								      pid);
	const struct process_identity *process = lifetime ? lifetime->last : NULL;

	frame->comm = known ? known->thread.comm : NULL;
	if (!frame->comm && process)
		frame->comm = process->name;
	return filter_names_thread(filter, frame->pid, frame->tid, frame->comm, process);
}

void timeline_add_frames(struct frame_list *list, GArray *timeline, struct analysis *analysis,
			 const struct filter *filter)
{
	g_array_sort(timeline, by_layer_and_start);
	for (guint i = 0; i < timeline->len; i++) {
		const struct timeline_frame *own = &g_array_index(timeline, struct timeline_frame,
								  i);
		const s64 start_ns = (s64)(own->start_ns - analysis->result->header.start_ns);
		struct frame frame = {
			.start_ns = start_ns,
			.end_ns = start_ns + (s64)own->duration_ns,
			.pid = own->pid,
			.tid = own->pid,
			.jank = is_jank_type(own->jank_type),
			.jank_type = jank_type_text(own->jank_type),
			.layer = own->layer,
		};

		frame.reaches_outside = start_ns < 0 || frame.end_ns > filter->capture_ns;
		if (i + 1 < timeline->len && own[1].pid == own->pid && own[1].layer == own->layer)
			frame.interval_ns = (s64)(own[1].start_ns - own->start_ns);
		/* A frame is reported when it is shown, so it may have begun before the capture. */
		if ((filter->by_time && !filter_time(filter, start_ns)) ||
		    !name_frame(&frame, analysis->names, filter))
			continue;
		if (own->has_end)
			g_array_append_val(list->frames, frame);
		else
			list->nr_unfinished++;
	}
}
