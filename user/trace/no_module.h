/* SPDX-License-Identifier: GPL-2.0 */
/* How a result says that it was captured with --no-module. */
#ifndef PWR_TRACE_NO_MODULE_H
#define PWR_TRACE_NO_MODULE_H

#include "trace/result.h"

#define PROPERTY_CAPTURE "capture"
#define CAPTURE_BY_TRACEFS "tracefs"

static inline bool result_had_no_module(const struct result *result)
{
	return !g_strcmp0(result_property(result, PROPERTY_CAPTURE), CAPTURE_BY_TRACEFS);
}

#endif
