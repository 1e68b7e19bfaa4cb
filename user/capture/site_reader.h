/* SPDX-License-Identifier: GPL-2.0 */
/* The sites lane, as struct site. */
#ifndef PWR_CAPTURE_SITE_READER_H
#define PWR_CAPTURE_SITE_READER_H

#include "capture/device.h"
#include "trace/site.h"

/*
 * Consumes the new sites of every CPU, whose comm is not interned. times_ns, by CPU and at first
 * zero, is its own state.
 */
void site_reader_drain(struct device *device, u64 *times_ns, GPtrArray *sites);

#endif
