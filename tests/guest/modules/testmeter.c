// SPDX-License-Identifier: GPL-2.0
/*
 * Energy meters for emulated guests. The true power is a floor, plus a part for each busy CPU,
 * plus a cost for each wake-up. /proc/testmeter gives the truth: microjoules in all, then
 * nanoseconds awake, busy nanoseconds and wake-ups. Counters restart at zero after a suspend.
 */
#include <linux/hwmon.h>
#include <linux/module.h>
#include <linux/platform_device.h>
#include <linux/power_supply.h>
#include <linux/powercap.h>
#include <linux/proc_fs.h>
#include <linux/seq_file.h>
#include <linux/suspend.h>
#include <trace/events/power.h>

#define BATTERY_MICROVOLTS 12000000

static uint floor_mw = 4000;
module_param(floor_mw, uint, 0444);
static uint busy_mw = 9000;
module_param(busy_mw, uint, 0444);
static uint wakeup_uj = 1500;
module_param(wakeup_uj, uint, 0444);
static ulong range_uj = 262143328850;
module_param(range_uj, ulong, 0444);
static char *meter = "package";
module_param(meter, charp, 0444);
MODULE_PARM_DESC(meter, "package, server, hwmon or battery");
static bool charging;
module_param(charging, bool, 0644);

struct cpu_load {
	u64 busy_ns;
	u64 busy_since_ns; /* 0 while it sleeps */
	u64 wakeups;
};

struct truth {
	u64 microjoules;
	u64 awake_ns;
	u64 busy_ns;
	u64 wakeups;
};

static DEFINE_RAW_SPINLOCK(load_lock);
static DEFINE_PER_CPU(struct cpu_load, loads);
static u64 loaded_ns, reset_uj;
static struct platform_device *device;

static void on_cpu_idle(void *data, unsigned int state, unsigned int cpu)
{
	struct cpu_load *load = per_cpu_ptr(&loads, cpu);
	unsigned long flags;
	u64 now;

	raw_spin_lock_irqsave(&load_lock, flags);
	now = ktime_get_mono_fast_ns();
	if (load->busy_since_ns)
		load->busy_ns += now - load->busy_since_ns;
	load->busy_since_ns = state == (unsigned int)PWR_EVENT_EXIT ? now : 0;
	load->wakeups += state == (unsigned int)PWR_EVENT_EXIT;
	raw_spin_unlock_irqrestore(&load_lock, flags);
}

static struct truth truth_now(void)
{
	struct truth truth = {};
	unsigned long flags;
	int cpu;
	u64 now;

	raw_spin_lock_irqsave(&load_lock, flags);
	now = ktime_get_mono_fast_ns();
	for_each_possible_cpu(cpu) {
		const struct cpu_load *load = per_cpu_ptr(&loads, cpu);

		truth.busy_ns += load->busy_ns;
		if (load->busy_since_ns)
			truth.busy_ns += now - load->busy_since_ns;
		truth.wakeups += load->wakeups;
	}
	raw_spin_unlock_irqrestore(&load_lock, flags);
	truth.awake_ns = now - loaded_ns;
	truth.microjoules = (truth.awake_ns * floor_mw + truth.busy_ns * busy_mw) / 1000000 +
			    truth.wakeups * wakeup_uj;
	return truth;
}

static u64 counter_uj(void)
{
	return truth_now().microjoules - READ_ONCE(reset_uj);
}

static int show_truth(struct seq_file *file, void *unused)
{
	struct truth truth = truth_now();

	seq_printf(file, "%llu %llu %llu %llu\n", truth.microjoules, truth.awake_ns, truth.busy_ns,
		   truth.wakeups);
	return 0;
}

static int on_resume(struct device *unused)
{
	WRITE_ONCE(reset_uj, truth_now().microjoules);
	return 0;
}

#if IS_ENABLED(CONFIG_POWERCAP)
/* A server's zones, each with its percentage of the truth. The first alone makes a `package`. */
static struct test_zone {
	const char *name;
	int interface;
	int parent;
	int percent;
	struct powercap_zone zone;
} zones[] = {
	{ "package-0", 0, -1, 100 }, { "core", 0, 0, 60 },	  { "dram", 0, 0, 20 },
	{ "package-1", 0, -1, 50 },  { "core", 0, 3, 30 },	  { "dram", 0, 3, 10 },
	{ "psys", 0, -1, 250 },	     { "package-0", 1, -1, 100 },
};

static int zone_energy(struct powercap_zone *zone, u64 *value)
{
	*value = counter_uj() * container_of(zone, struct test_zone, zone)->percent / 100 %
		 range_uj;
	return 0;
}

static int zone_range(struct powercap_zone *zone, u64 *value)
{
	*value = range_uj;
	return 0;
}

static int zone_release(struct powercap_zone *zone)
{
	return 0;
}

static int get_limit(struct powercap_zone *zone, int id, u64 *value)
{
	return -EOPNOTSUPP;
}

static int set_limit(struct powercap_zone *zone, int id, u64 value)
{
	return -EOPNOTSUPP;
}

static const struct powercap_zone_ops zone_ops = {
	.get_energy_uj = zone_energy,
	.get_max_energy_range_uj = zone_range,
	.release = zone_release,
};

static const struct powercap_zone_constraint_ops limit_ops = {
	.get_power_limit_uw = get_limit,
	.set_power_limit_uw = set_limit,
	.get_time_window_us = get_limit,
	.set_time_window_us = set_limit,
};

static void remove_interface(void *interface)
{
	powercap_unregister_control_type(interface);
}

static void remove_zone(void *data)
{
	struct powercap_zone *zone = data;

	powercap_unregister_zone(zone->control_type_inst, zone);
}

static int add_zones(struct device *parent, int count)
{
	static const char *const names[] = { "test-rapl", "test-rapl-mmio" };
	struct powercap_control_type *interfaces[ARRAY_SIZE(names)];
	int i, error = 0;

	for (i = 0; i < ARRAY_SIZE(names) && !error; i++) {
		interfaces[i] = powercap_register_control_type(NULL, names[i], NULL);
		error = PTR_ERR_OR_ZERO(interfaces[i]) ?:
				devm_add_action_or_reset(parent, remove_interface, interfaces[i]);
	}
	for (i = 0; i < count && !error; i++) {
		struct powercap_zone *above = zones[i].parent < 0 ? NULL :
								    &zones[zones[i].parent].zone;
		struct powercap_zone *zone;

		zone = powercap_register_zone(&zones[i].zone, interfaces[zones[i].interface],
					      zones[i].name, above, &zone_ops, 0, &limit_ops);
		error = PTR_ERR_OR_ZERO(zone) ?:
						devm_add_action_or_reset(parent, remove_zone, zone);
	}
	return error;
}

#define NR_ZONES ARRAY_SIZE(zones)
#else
#define add_zones(parent, count) (-ENODEV)
#endif

static ssize_t energy1_input_show(struct device *unused, struct device_attribute *attribute,
				  char *text)
{
	return sysfs_emit(text, "%llu\n", counter_uj());
}
static DEVICE_ATTR_RO(energy1_input);

static struct attribute *channel_attrs[] = { &dev_attr_energy1_input.attr, NULL };
ATTRIBUTE_GROUPS(channel);

/* The battery feeds the floor alone, which makes its current steady. */
static int battery_property(struct power_supply *supply, enum power_supply_property property,
			    union power_supply_propval *value)
{
	if (property == POWER_SUPPLY_PROP_STATUS)
		value->intval = charging ? POWER_SUPPLY_STATUS_CHARGING :
					   POWER_SUPPLY_STATUS_DISCHARGING;
	else if (property == POWER_SUPPLY_PROP_VOLTAGE_NOW)
		value->intval = BATTERY_MICROVOLTS;
	else
		value->intval = (charging ? 1 : -1) *
				(int)(floor_mw * 1000000000ULL / BATTERY_MICROVOLTS);
	return 0;
}

static const enum power_supply_property battery_properties[] = {
	POWER_SUPPLY_PROP_STATUS,
	POWER_SUPPLY_PROP_VOLTAGE_NOW,
	POWER_SUPPLY_PROP_CURRENT_NOW,
};

static const struct power_supply_desc battery = {
	.name = "BAT7",
	.type = POWER_SUPPLY_TYPE_BATTERY,
	.properties = battery_properties,
	.num_properties = ARRAY_SIZE(battery_properties),
	.get_property = battery_property,
};

static int probe(struct platform_device *platform)
{
	struct device *parent = &platform->dev;

	if (!strcmp(meter, "hwmon"))
		return PTR_ERR_OR_ZERO(devm_hwmon_device_register_with_groups(
			parent, "testmeter", NULL, channel_groups));
	if (!strcmp(meter, "battery"))
		return PTR_ERR_OR_ZERO(devm_power_supply_register(parent, &battery, NULL));
	return add_zones(parent, !strcmp(meter, "server") ? NR_ZONES : 1);
}

static const struct dev_pm_ops power_ops = { .resume = on_resume };
static struct platform_driver driver = { .driver = { .name = "testmeter", .pm = &power_ops } };

static void remove_device(void)
{
	platform_device_unregister(device);
	platform_driver_unregister(&driver);
}

static int __init testmeter_init(void)
{
	int error;

	loaded_ns = ktime_get_mono_fast_ns();
	device = platform_create_bundle(&driver, probe, NULL, 0, NULL, 0);
	if (IS_ERR(device))
		return PTR_ERR(device);
	error = register_trace_cpu_idle(on_cpu_idle, NULL);
	if (error)
		remove_device();
	else
		proc_create_single("testmeter", 0444, NULL, show_truth);
	return error;
}

static void __exit testmeter_exit(void)
{
	remove_proc_entry("testmeter", NULL);
	unregister_trace_cpu_idle(on_cpu_idle, NULL);
	tracepoint_synchronize_unregister();
	remove_device();
}

module_init(testmeter_init);
module_exit(testmeter_exit);
MODULE_DESCRIPTION("Energy meters with a known law, for emulated test guests");
MODULE_LICENSE("GPL");
