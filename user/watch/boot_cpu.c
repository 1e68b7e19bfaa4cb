// SPDX-License-Identifier: GPL-2.0
/*
 * A thread that wakes starts psi_avgs_work on its CPU, and that stops once it has run alone. On the
 * boot CPU the deferrable vmstat_shepherd runs just after it, and starts it again for a minute or two.
 */
#include "watch/boot_cpu.h"

#define BOOT_CPU 0

/* Where some CPUs run without a tick, the boot CPU is the one to disturb. */
void boot_cpu_ban_init(struct boot_cpu_ban *ban)
{
	g_autofree char *tickless = sysfs_text("/sys/devices/system/cpu/nohz_full");

	*ban = (struct boot_cpu_ban){ .is_possible = !tickless || !g_ascii_isdigit(*tickless) };
}

void boot_cpu_ban_begin(struct boot_cpu_ban *ban)
{
	const size_t size = sizeof(ban->others);

	if (!ban->is_possible || sched_getaffinity(0, size, ban->others) != 0 ||
	    !CPU_ISSET_S(BOOT_CPU, size, ban->others))
		return;
	CPU_CLR_S(BOOT_CPU, size, ban->others);
	ban->is_in_force = sched_setaffinity(0, size, ban->others) == 0;
}

void boot_cpu_ban_end(struct boot_cpu_ban *ban)
{
	cpu_set_t now[G_N_ELEMENTS(ban->others)];

	if (ban->is_in_force && sched_getaffinity(0, sizeof(now), now) == 0 &&
	    CPU_EQUAL_S(sizeof(now), now, ban->others)) {
		CPU_SET_S(BOOT_CPU, sizeof(now), now);
		sched_setaffinity(0, sizeof(now), now);
	}
	ban->is_in_force = false;
}
