// SPDX-License-Identifier: GPL-2.0
/*
 * A cpuidle driver for emulated guests: a polling state and three that halt. As with real
 * drivers, the halting states return with the waking interrupt still pending, so its handler runs
 * after the idle exit. Default idle has the opposite order.
 */
#include <linux/cpuidle.h>
#include <linux/module.h>
#include <linux/sched/clock.h>
#include <linux/sched/idle.h>

#include "culprit.h"

#define POLL_LIMIT_NS (200 * NSEC_PER_USEC)

#ifdef CONFIG_X86_64
#include <asm/apic.h>
#include <asm/desc.h>

#if __has_include(<asm/ibt.h>)
#include <asm/ibt.h>
#else
#define ASM_ENDBR
#endif

/*
 * The emulator cannot halt with interrupts masked and still wake. So halt under a private
 * interrupt table that only notes the wake-up, then make the same vector pending again.
 */
static gate_desc catching_table[IDT_ENTRIES] __aligned(PAGE_SIZE);
extern const char testidle_caught[];

static __named void halt_until_caught(void)
{
	unsigned long stack;

	/* The gate lands on the label; restoring the stack pointer drops the interrupt frame. */
	asm volatile("mov %%rsp, %0\n\t"
		     "sti\n\t"
		     "hlt\n"
		     "testidle_caught:\n\t" ASM_ENDBR "cli\n\t"
		     "mov %0, %%rsp"
		     : "=&r"(stack)
		     :
		     : "memory");
}

static void resend_caught_vector(void)
{
	int word;

	for (word = APIC_ISR_NR - 1; word > 0; word--) {
		u32 in_service = native_apic_mem_read(APIC_ISR + word * 0x10);
		bool level;
		int bit;

		if (!in_service)
			continue;
		bit = __fls(in_service);
		level = native_apic_mem_read(APIC_TMR + word * 0x10) & BIT(bit);
		native_apic_mem_write(APIC_EOI, 0);
		/* A level-triggered line is still raised, and comes back by itself. */
		if (!level)
			native_apic_mem_write(APIC_ICR, APIC_DEST_SELF | (word * 32 + bit));
		return;
	}
}

static void halt_masked(void)
{
	const struct desc_ptr catching = {
		.size = sizeof(catching_table) - 1,
		.address = (unsigned long)catching_table,
	};
	struct desc_ptr real;

	store_idt(&real);
	native_load_idt(&catching);
	halt_until_caught();
	native_load_idt(&real);
	resend_caught_vector();
}

static int prepare_halt(void)
{
	struct desc_ptr real;
	int vector;

	if (x2apic_enabled()) {
		pr_err("testidle: boot with nox2apic\n");
		return -ENODEV;
	}
	/* Exceptions and NMIs keep their real handlers. */
	store_idt(&real);
	memcpy(catching_table, (void *)real.address, FIRST_EXTERNAL_VECTOR * sizeof(gate_desc));
	for (vector = FIRST_EXTERNAL_VECTOR; vector < IDT_ENTRIES; vector++)
		pack_gate(&catching_table[vector], GATE_INTERRUPT, (unsigned long)testidle_caught,
			  0, 0, __KERNEL_CS);
	return 0;
}
#else
static void halt_masked(void)
{
	dsb(sy);
	wfi();
}

static int prepare_halt(void)
{
	return 0;
}
#endif

static int enter_halt(struct cpuidle_device *device, struct cpuidle_driver *driver, int index)
{
	halt_masked();
	return index;
}

static int enter_poll(struct cpuidle_device *device, struct cpuidle_driver *driver, int index)
{
	u64 limit = local_clock() + POLL_LIMIT_NS;

	device->poll_time_limit = false;
	raw_local_irq_enable();
	if (!current_set_polling_and_test()) {
		while (!need_resched() && !device->poll_time_limit) {
			cpu_relax();
			device->poll_time_limit = local_clock() > limit;
		}
	}
	raw_local_irq_disable();
	current_clr_polling();
	return index;
}

#define HALT_STATE(state_name, latency_us, residency_us)                      \
	{                                                                     \
		.name = state_name, .desc = "test halt", .enter = enter_halt, \
		.exit_latency = latency_us, .target_residency = residency_us, \
	}

/* It has no owner, or the registered devices would pin this module for good. */
static struct cpuidle_driver testidle_driver = {
	.name = "testidle",
	.states = {
		{
			.name = "POLL", .desc = "test poll", .enter = enter_poll,
			.flags = CPUIDLE_FLAG_POLLING,
		},
		HALT_STATE("C1", 2, 20),
		HALT_STATE("C3", 50, 1500),
		HALT_STATE("C6", 200, 6000),
	},
	.state_count = 4,
};

static bool halt_first;
module_param(halt_first, bool, 0);
MODULE_PARM_DESC(halt_first, "Have one state, which halts, as state 0 does on arm64");

static int __init testidle_init(void)
{
	if (halt_first) {
		testidle_driver.states[0] = testidle_driver.states[1];
		testidle_driver.state_count = 1;
	}
	return prepare_halt() ?: cpuidle_register(&testidle_driver, NULL);
}

static void __exit testidle_exit(void)
{
	cpuidle_unregister(&testidle_driver);
}

module_init(testidle_init);
module_exit(testidle_exit);
MODULE_DESCRIPTION("Sleep states for emulated test guests");
MODULE_LICENSE("GPL");
