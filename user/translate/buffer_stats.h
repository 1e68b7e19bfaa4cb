/* SPDX-License-Identifier: GPL-2.0 */
/* What a trace says of its own buffers. */
#ifndef PWR_TRANSLATE_BUFFER_STATS_H
#define PWR_TRANSLATE_BUFFER_STATS_H

#include "base/base.h"

struct buffer_stats {
	u32 nr_cpus; /* or 0 */
	bool wrapped;
	u64 overwritten; /* events; 0 if it does not say how many */
	bool has_uncounted_loss; /* some loss between events comes without a number */
	const char *advice; /* what would keep them from wrapping; NULL for ftrace's own buffers */
};

#endif
