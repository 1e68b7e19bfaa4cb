/* SPDX-License-Identifier: GPL-2.0 */
/* The reader's side of the event lanes, which go to the file straight from the mapping. */
#ifndef PWR_CAPTURE_LANES_H
#define PWR_CAPTURE_LANES_H

#include "capture/device.h"
#include "trace/writer.h"

struct lanes;

struct lanes *lanes_new(struct device *device);
void lanes_free(struct lanes *lanes);

/* Fixes how far lanes_write() will go. Sites read after this cover every event up to there. */
void lanes_mark(struct lanes *lanes);
void lanes_write(struct lanes *lanes, struct writer *writer);
/* Gives the bytes back to the module, once the writer has been flushed. */
void lanes_release(struct lanes *lanes);
/* For a new result: goes back to the start of each open block, and counts loss from there. */
void lanes_rewind(struct lanes *lanes);
/* Of struct lane_loss, as of the last mark; to be freed. */
GArray *lanes_losses(const struct lanes *lanes);

#endif
