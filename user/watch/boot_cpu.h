/* SPDX-License-Identifier: GPL-2.0 */
/* Keeps the flight recorder of an idle machine from waking on the boot CPU. */
#ifndef PWR_WATCH_BOOT_CPU_H
#define PWR_WATCH_BOOT_CPU_H

#include <sched.h>

#include "base/sysfs.h"

struct boot_cpu_ban {
	bool is_possible;
	bool is_in_force;
	cpu_set_t others[MAX_CPUS / CPU_SETSIZE]; /* the caller's CPUs while it is in force */
};

void boot_cpu_ban_init(struct boot_cpu_ban *ban);
/* Takes that CPU out of the caller's affinity, if it has another. */
void boot_cpu_ban_begin(struct boot_cpu_ban *ban);
/* Puts it back, unless someone else has changed the affinity meanwhile. */
void boot_cpu_ban_end(struct boot_cpu_ban *ban);

#endif
