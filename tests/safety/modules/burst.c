// SPDX-License-Identifier: GPL-2.0
/*
 * Writing N to the parameter "rounds" floods this CPU's lane N times with numbered events, pausing
 * for the reader in between. Interrupts stay masked throughout, so the lane gets nothing else: what
 * it loses between two of these events is exactly the numbers that are missing.
 * A CPU that goes offline has a burst too, when its own threads have already been parked.
 *
 * An event is a frequency, whose kHz are the burst's number above 20 bits of the event's.
 */
#include <linux/cpuhotplug.h>
#include <linux/delay.h>
#include <linux/module.h>
#include <trace/events/power.h>

#define EVENTS_PER_ROUND 6000 /* one and a half times the smallest lane */
#define MAX_ROUNDS 20
#define PAUSE_MS 200

/* No dynamic state comes that late, and the guests have no KVM. */
#define LATE_HOTPLUG_STATE CPUHP_AP_KVM_ONLINE

static void burst(unsigned int rounds)
{
	static atomic_t bursts;
	unsigned int number = atomic_inc_return(&bursts) << 20;

	local_irq_disable();
	while (rounds--) {
		for (int i = 0; i < EVENTS_PER_ROUND; i++)
			trace_cpu_frequency(number++, smp_processor_id());
		mdelay(PAUSE_MS);
	}
	local_irq_enable();
}

static int run_burst(const char *text, const struct kernel_param *param)
{
	unsigned int rounds;

	if (kstrtouint(text, 0, &rounds) || rounds > MAX_ROUNDS)
		return -EINVAL;
	burst(rounds);
	return 0;
}

static const struct kernel_param_ops rounds_ops = { .set = run_burst };
module_param_cb(rounds, &rounds_ops, NULL, 0200);

static int on_offline(unsigned int cpu)
{
	burst(1);
	return 0;
}

static int __init burst_init(void)
{
	return cpuhp_setup_state_nocalls(LATE_HOTPLUG_STATE, "burst:online", NULL, on_offline);
}

static void __exit burst_exit(void)
{
	cpuhp_remove_state_nocalls(LATE_HOTPLUG_STATE);
}

module_init(burst_init);
module_exit(burst_exit);
MODULE_DESCRIPTION("Floods one CPU's lane with numbered events");
MODULE_LICENSE("GPL");
