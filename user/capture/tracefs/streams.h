/* SPDX-License-Identifier: GPL-2.0 */
/* The binary events of each CPU's buffer, merged by time. */
#ifndef PWR_CAPTURE_TRACEFS_STREAMS_H
#define PWR_CAPTURE_TRACEFS_STREAMS_H

#include "capture/collector.h"
#include "capture/tracefs/instance.h"

struct raw_event {
	u64 time_ns;
	u32 cpu;
	u32 size;
	const u8 *data; /* valid until its CPU's next event is read */
	u64 lost; /* if not 0, this is no event, but the end of a gap of so many */
};

struct streams;

/* NULL with *error set. It makes the capture wake when a buffer is filling up. */
struct streams *streams_open(struct instance *instance, struct capture_context *context,
			     GError **error);
void streams_close(struct streams *streams);
/* Whether this kernel cannot say when a buffer is filling up, so that a timer drains them. */
bool streams_use_timer(const struct streams *streams);

/* Begins a pass over the events up to until_ns. */
void streams_begin(struct streams *streams, u64 until_ns);
/* False at the end of the pass. */
bool streams_next(struct streams *streams, struct raw_event *event);
/* Takes the event that follows the last one on its CPU, if it has this type. */
bool streams_next_if(struct streams *streams, u16 type, struct raw_event *event);

static inline u16 raw_event_type(const struct raw_event *event)
{
	return event->data[0] | event->data[1] << 8;
}

#endif
