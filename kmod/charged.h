/* SPDX-License-Identifier: GPL-2.0 */
/* Large, zeroed allocations that count against the caller's memory cgroup. */
#ifndef PWR_CHARGED_H
#define PWR_CHARGED_H

#include <linux/numa.h>
#include <linux/types.h>

/* Like vzalloc_node(). At a limit it gives NULL, and never calls the OOM killer. */
void *pwr_charged_alloc(size_t bytes, int node);
/* bytes is what was asked for. memory may be NULL. */
void pwr_charged_free(void *memory, size_t bytes);
/* The bytes that are available on the machine, or the limit of the caller's cgroup if that is less. */
unsigned long pwr_charged_room(void);

#endif
