/* SPDX-License-Identifier: GPL-2.0 */
/* What cpufreq says of a CPU. root is the folder of sys and proc, or "". */
#ifndef PWR_CAPTURE_MACHINE_CPUFREQ_H
#define PWR_CAPTURE_MACHINE_CPUFREQ_H

#include "base/base.h"

/* To be freed; NULL if the CPU has none, or is offline. */
char *cpufreq_driver(const char *root, u32 cpu);
/* Whether the driver or the hardware picks frequencies without tracing them. */
bool cpufreq_is_untraced(const char *root, u32 cpu);
/* The frequency that was last asked for; 0 if its file is absent or makes no sense. */
u32 cpufreq_current_khz(const char *root, u32 cpu);

#endif
