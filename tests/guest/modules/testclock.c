// SPDX-License-Identifier: GPL-2.0
/*
 * Makes the kernel give up the TSC for a clock that counts how often it is read, as it gives it up
 * for the HPET. With steady=1, the CPU claims that its TSC never stops or changes its rate, which
 * the emulator cannot claim. Both changes to the TSC last until the guest ends.
 */
#include <linux/clocksource.h>
#include <linux/module.h>

#ifdef CONFIG_X86
#include <asm/cpufeature.h>
#include <asm/tsc.h>

static bool steady;
module_param(steady, bool, 0444);

static unsigned long reads;
module_param(reads, ulong, 0644);

static u64 read_and_count(struct clocksource *clock)
{
	reads++;
	return rdtsc_ordered();
}

static struct clocksource counting_clock = {
	.name = "testclock",
	.rating = 499,
	.read = read_and_count,
	.mask = CLOCKSOURCE_MASK(64),
	.flags = CLOCK_SOURCE_IS_CONTINUOUS,
};

static int __init testclock_init(void)
{
	if (steady) {
		set_cpu_cap(&boot_cpu_data, X86_FEATURE_CONSTANT_TSC);
		set_cpu_cap(&boot_cpu_data, X86_FEATURE_NONSTOP_TSC);
	}
	mark_tsc_unstable("a test");
	return clocksource_register_khz(&counting_clock, tsc_khz);
}

static void __exit testclock_exit(void)
{
	clocksource_unregister(&counting_clock);
}

module_init(testclock_init);
module_exit(testclock_exit);
#endif

MODULE_DESCRIPTION("A clock that replaces an unstable TSC, and counts its reads");
MODULE_LICENSE("GPL");
