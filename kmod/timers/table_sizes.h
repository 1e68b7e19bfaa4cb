/* SPDX-License-Identifier: GPL-2.0 */
/* How large a capture's tables are on this machine. They keep their size while it runs. */
#ifndef PWR_TABLE_SIZES_H
#define PWR_TABLE_SIZES_H

#include <linux/types.h>

/* Both are powers of two. */
struct pwr_table_sizes {
	u32 timer_slots; /* of the timer map */
	u32 thread_slots; /* of the table of thread sites */
};

/* For a capture that the calling process starts now. */
struct pwr_table_sizes pwr_table_sizes(void);

#endif
