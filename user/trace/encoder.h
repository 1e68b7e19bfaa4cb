/* SPDX-License-Identifier: GPL-2.0 */
/* Writes events that did not come from the module as the blocks that it would have written. */
#ifndef PWR_TRACE_ENCODER_H
#define PWR_TRACE_ENCODER_H

#include "trace/event.h"
#include "trace/writer.h"

struct encoder;

struct encoder *encoder_new(struct writer *writer);
/*
 * Each CPU's events must come in order of time; CPUs may be mixed in any way. EV_STATE says who
 * is running where no switch has said so. After EV_LOST the CPU's state is unknown.
 */
void encoder_add(struct encoder *encoder, const struct event *event);
/* Writes what is pending. More events may follow. */
void encoder_flush(struct encoder *encoder);
/* Goes on in a new result, which starts with each CPU's open block, as after lanes_rewind(). */
void encoder_rewind(struct encoder *encoder, struct writer *writer);
/* Of struct lane_loss, in this result; to be freed. */
GArray *encoder_losses(const struct encoder *encoder);
/* Writes what is pending and ends the result with writer_end(). Frees the encoder. */
void encoder_finish(struct encoder *encoder, u64 end_ns);
/* Instead of finishing. */
void encoder_free(struct encoder *encoder);

#endif
