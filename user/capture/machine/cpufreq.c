// SPDX-License-Identifier: GPL-2.0
#include "capture/machine/cpufreq.h"

#include "base/sysfs.h"
#include "capture/machine/cpuinfo.h"

#define POLICY "%s/sys/devices/system/cpu/cpu%u/cpufreq/"
#define MAX_KHZ 20000000

char *cpufreq_driver(const char *root, u32 cpu)
{
	return sysfs_text(POLICY "scaling_driver", root, cpu);
}

/* A driver that has its own algorithm offers only the performance and powersave policies. */
static bool needs_no_governor(const char *root, u32 cpu)
{
	g_autofree char *governors = sysfs_text(POLICY "scaling_available_governors", root, cpu);
	g_autofree char *steps = sysfs_text(POLICY "scaling_available_frequencies", root, cpu);

	return !g_strcmp0(governors, "performance powersave") && !steps;
}

/*
 * schedutil prefers a driver's adjust_perf(), which has no tracepoint. Passive intel_pstate has one
 * with HWP, and only then offers a preference. amd-pstate can use its own if CPPC is in registers.
 */
static bool adjusts_performance(const char *root, u32 cpu)
{
	g_autofree char *governor = sysfs_text(POLICY "scaling_governor", root, cpu);
	g_autofree char *driver = NULL, *preferences = NULL;

	if (g_strcmp0(governor, "schedutil") != 0)
		return false;
	driver = cpufreq_driver(root, cpu);
	if (!g_strcmp0(driver, "intel_cpufreq"))
		preferences = sysfs_text(POLICY "energy_performance_available_preferences", root,
					 cpu);
	return preferences || (!g_strcmp0(driver, "amd-pstate") && cpuinfo_has_flag(root, "cppc"));
}

bool cpufreq_is_untraced(const char *root, u32 cpu)
{
	return needs_no_governor(root, cpu) || adjusts_performance(root, cpu);
}

/* On x86 the current frequency is a measurement, which lies near the step that was asked for. */
u32 cpufreq_current_khz(const char *root, u32 cpu)
{
	const s64 khz = sysfs_number(0, POLICY "scaling_cur_freq", root, cpu);
	g_autofree char *steps = NULL;
	s64 nearest = 0, step;

	if (khz <= 0 || khz > MAX_KHZ)
		return 0;
	steps = sysfs_text(POLICY "scaling_available_frequencies", root, cpu);
	for (char *at = steps; at && (step = g_ascii_strtoll(at, &at, 10)) > 0;)
		if (step <= MAX_KHZ && (!nearest || ABS(step - khz) < ABS(nearest - khz)))
			nearest = step;
	return nearest ?: khz;
}
