/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Time stamps. The kernel's clock costs more than all the rest of a record, so with a steady TSC
 * a CPU reads it once a millisecond, and counts cycles from there. The two drift apart by less than
 * a microsecond, or up to 100 while a time daemon slews the clock at its fastest, by 10%.
 */
#ifndef PWR_CLOCK_H
#define PWR_CLOCK_H

#include <linux/ktime.h>

#ifdef CONFIG_X86_64
#include <asm/cpufeature.h>
#include <asm/tsc.h>
#endif

#define PWR_CLOCK_SHIFT 32

struct pwr_clock {
	u64 base_cycles;
	u64 base_ns;
	u64 valid_cycles; /* 0 while the TSC is not to be trusted */
	u64 scale; /* nanoseconds a cycle, shifted */
};

/* Safe in an NMI, and it goes on through a suspend. */
static inline u64 pwr_now(void)
{
	return ktime_get_boot_fast_ns();
}

#ifdef CONFIG_X86_64

/*
 * The kernel also gives up a TSC that differs between CPUs, or from another clock, and may then read
 * the HPET under one lock for all CPUs. Such a TSC still serves one CPU for a millisecond.
 */
static inline bool pwr_tsc_is_steady(void)
{
	return boot_cpu_has(X86_FEATURE_CONSTANT_TSC) && boot_cpu_has(X86_FEATURE_NONSTOP_TSC);
}

static noinline __maybe_unused u64 pwr_clock_refresh(struct pwr_clock *clock)
{
	const bool is_unstable = check_tsc_unstable();
	/* The clocks that replace an unstable TSC take microseconds to read. */
	const u64 max_reading_us = is_unstable ? 10 : 1;
	u64 khz = tsc_khz, before;

	clock->valid_cycles = 0;
	if (!khz || (is_unstable && !pwr_tsc_is_steady()))
		return pwr_now();
	before = rdtsc_ordered();
	clock->base_ns = pwr_now();
	clock->base_cycles = rdtsc_ordered();
	/* An NMI or the hypervisor between the two readings would make them a bad pair. */
	if (clock->base_cycles - before < max_reading_us * khz / 1000) {
		clock->valid_cycles = khz;
		clock->scale = ((u64)NSEC_PER_MSEC << PWR_CLOCK_SHIFT) / khz;
	}
	return clock->base_ns;
}

/* rdtsc() leaves the compiler to join the halves, which costs it one instruction more. */
static __always_inline u64 pwr_read_tsc(void)
{
	u64 cycles;

	asm volatile("rdtsc; shl $32, %%rdx; or %%rdx, %%rax" : "=a"(cycles) : : "rdx", "cc");
	return cycles;
}

/* False when a refresh is due. A TSC that was reset reads as long overdue. */
static __always_inline bool pwr_clock_try(const struct pwr_clock *clock, u64 *now)
{
	u64 cycles = pwr_read_tsc() - clock->base_cycles;

	if (unlikely(cycles >= clock->valid_cycles))
		return false;
	*now = clock->base_ns + (cycles * clock->scale >> PWR_CLOCK_SHIFT);
	return true;
}

#else

static inline u64 pwr_clock_refresh(struct pwr_clock *clock)
{
	return pwr_now();
}

static __always_inline bool pwr_clock_try(const struct pwr_clock *clock, u64 *now)
{
	*now = pwr_now();
	return true;
}

#endif

/* With interrupts masked, and never in an NMI. */
static __always_inline u64 pwr_clock_read(struct pwr_clock *clock)
{
	u64 now;

	return pwr_clock_try(clock, &now) ? now : pwr_clock_refresh(clock);
}

#endif
