/* SPDX-License-Identifier: GPL-2.0 */
/* What /proc says of a process now. */
#ifndef PWR_CAPTURE_COLLECTORS_PROCESSES_H
#define PWR_CAPTURE_COLLECTORS_PROCESSES_H

#include <pwrtrace/records.h>

#include "base/base.h"

struct task_status {
	char name[PWR_COMM_LEN];
	u32 parent;
	u32 flags;
	u32 nr_threads;
	u64 started_ticks;
};

/* False if the process has gone, or is going. */
bool process_read_status(u32 pid, struct task_status *status);
/* Both are to be freed, and may be NULL. */
char *process_read_cgroup(u32 pid);
char *process_read_command(u32 pid);

#endif
