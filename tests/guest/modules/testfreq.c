// SPDX-License-Identifier: GPL-2.0
/*
 * A cpufreq driver for emulated guests, with a policy for each CPU. With energy_model=1 it also
 * registers an Energy Model of 1 W for each GHz squared, which lasts until the guest ends.
 * Before Linux 6.0, whose models are in other units, it has no such parameter.
 */
#include <linux/cpu.h>
#include <linux/cpufreq.h>
#include <linux/energy_model.h>
#include <linux/module.h>

static struct cpufreq_frequency_table steps[] = {
	{ .frequency = 1000000 },
	{ .frequency = 2000000 },
	{ .frequency = 3000000 },
	{ .frequency = CPUFREQ_TABLE_END },
};

static DEFINE_PER_CPU(unsigned int, step_index);

static int init_policy(struct cpufreq_policy *policy)
{
	policy->freq_table = steps;
	policy->cpuinfo.transition_latency = 100000;
	return 0;
}

static int set_step(struct cpufreq_policy *policy, unsigned int index)
{
	per_cpu(step_index, policy->cpu) = index;
	return 0;
}

static unsigned int get_khz(unsigned int cpu)
{
	return steps[per_cpu(step_index, cpu)].frequency;
}

#ifdef HAVE_MICROWATT_MODELS
static bool energy_model;
module_param(energy_model, bool, 0444);

static int active_power(struct device *device, unsigned long *microwatts, unsigned long *khz)
{
	*khz = roundup(max(*khz, 1UL), 1000000);
	*microwatts = *khz * *khz / 1000000;
	return 0;
}

static void register_model(struct cpufreq_policy *policy)
{
	struct em_data_callback callback = EM_DATA_CB(active_power);

	if (energy_model)
		em_dev_register_perf_domain(get_cpu_device(policy->cpu), ARRAY_SIZE(steps) - 1,
					    &callback, policy->related_cpus, true);
}
#endif

static struct cpufreq_driver testfreq_driver = {
	.name = "testfreq",
	.init = init_policy,
	.verify = cpufreq_generic_frequency_table_verify,
	.target_index = set_step,
	.get = get_khz,
#ifdef HAVE_MICROWATT_MODELS
	.register_em = register_model,
#endif
};

static int __init testfreq_init(void)
{
	return cpufreq_register_driver(&testfreq_driver);
}

static void __exit testfreq_exit(void)
{
	cpufreq_unregister_driver(&testfreq_driver);
}

module_init(testfreq_init);
module_exit(testfreq_exit);
MODULE_DESCRIPTION("Frequency steps for emulated test guests");
MODULE_LICENSE("GPL");
