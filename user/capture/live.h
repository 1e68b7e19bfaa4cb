/* SPDX-License-Identifier: GPL-2.0 */
/* A capture that is cut into one result after another, each kept in memory. */
#ifndef PWR_CAPTURE_LIVE_H
#define PWR_CAPTURE_LIVE_H

#include "capture/capture.h"

struct slice {
	int fd;
	struct writer *writer; /* NULL while none is open; drain into this */
};

bool slice_begin(struct slice *slice, struct capture *capture, GError **error);
/* Ends the slice, and opens its finished result. */
struct result *slice_finish(struct slice *slice, struct capture *capture, GError **error);
void slice_discard(struct slice *slice);

#endif
