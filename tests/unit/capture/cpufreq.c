// SPDX-License-Identifier: GPL-2.0
/* Which cpufreq drivers trace their changes, in an invented sysfs. */
#include "capture/machine/cpufreq.h"

#include "tests/unit/sysfs_tree.h"

#define POLICY "sys/devices/system/cpu/cpu0/cpufreq"

TestSuite(cpufreq, .init = tree_make, .fini = tree_remove);

static bool is_untraced_with(const char *files)
{
	tree_files(POLICY, files);
	return cpufreq_is_untraced(tree_root, 0);
}

Test(cpufreq, passive_intel_pstate_is_untraced_only_with_hwp_and_schedutil)
{
	cr_expect_not(is_untraced_with("scaling_driver=intel_cpufreq scaling_governor=schedutil"));
	cr_expect(is_untraced_with("energy_performance_available_preferences=default"));
	cr_expect_not(is_untraced_with("scaling_governor=ondemand"));
}

Test(cpufreq, amd_pstate_is_untraced_with_its_registers_and_schedutil)
{
	tree_file("proc", "cpuinfo", "flags\t: fpu cppc arat");
	cr_expect(is_untraced_with("scaling_driver=amd-pstate scaling_governor=schedutil"));
	cr_expect_not(is_untraced_with("scaling_driver=acpi-cpufreq"));
}

Test(cpufreq, amd_pstate_is_traced_through_shared_memory)
{
	tree_file("proc", "cpuinfo", "flags\t: fpu arat");
	cr_expect_not(is_untraced_with("scaling_driver=amd-pstate scaling_governor=schedutil"));
}

Test(cpufreq, a_frequency_that_makes_no_sense_is_none)
{
	static const char *const texts[] = { "", "<unknown>", "-5", "4294967297000" };

	for (size_t i = 0; i < G_N_ELEMENTS(texts); i++) {
		tree_file(POLICY, "scaling_cur_freq", texts[i]);
		cr_expect_eq(cpufreq_current_khz(tree_root, 0), 0, "%s", texts[i]);
	}
	tree_file(POLICY, "scaling_cur_freq", "1497000");
	tree_file(POLICY, "scaling_available_frequencies", "2300000 1500000");
	cr_expect_eq(cpufreq_current_khz(tree_root, 0), 1500000);
}
