// SPDX-License-Identifier: GPL-2.0
/* Finding meters, in an invented sysfs. */
#include "capture/collectors/meter_sources.h"

#include <unistd.h>

#include "sysfs_tree.h"

TestSuite(meter_sources, .init = tree_make, .fini = tree_remove);

static void device(const char *name, const char *files)
{
	g_autofree char *folder = g_build_filename("class", name, NULL);

	tree_files(folder, files);
}

static void expect_meters(const char *wanted)
{
	g_autoptr(GPtrArray) notes = notes_new();
	g_autoptr(GArray) sources = meter_sources_find(tree_root, notes);
	g_autoptr(GString) found = g_string_new(NULL);

	for (guint i = 0; i < sources->len; i++) {
		struct meter_source *source = &g_array_index(sources, struct meter_source, i);
		u64 value;

		g_string_append_printf(found, "%s%s=", i ? " " : "", source->meter.name);
		if (meter_source_read(source, &value) == READING_GOOD)
			g_string_append_printf(found, "%llu", value);
	}
	cr_expect_str_eq(found->str, wanted);
}

Test(meter_sources, a_second_interface_adds_only_the_zones_that_are_new)
{
	device("powercap/intel-rapl", "enabled=1");
	device("powercap/intel-rapl:0", "name=package-0-die-0 energy_uj=1");
	device("powercap/intel-rapl:0:0", "name=core energy_uj=2");
	device("powercap/intel-rapl:1", "name=package-0-die-1 energy_uj=3");
	device("powercap/intel-rapl:2", "name=psys energy_uj=4");
	device("powercap/intel-rapl-mmio:0", "name=package-0 energy_uj=5");
	device("powercap/intel-rapl-mmio:0:0", "name=dram energy_uj=6");
	device("powercap/intel-rapl-mmio:1", "name=psys energy_uj=7");
	expect_meters(
		"package-0-die-0=1 package-0-die-0/core=2 package-0-die-1=3 psys=4 package-0/dram=6");
}

Test(meter_sources, a_hwmon_channel_is_read_once_and_a_sleeping_device_never)
{
	g_autofree char *link = g_build_filename(tree_root, "class/hwmon/hwmon3/device/subsystem",
						 NULL);

	device("hwmon/hwmon0",
	       "name=ina energy1_input=1 power1_input=2 power2_input=3 power2_label=SoC");
	device("hwmon/hwmon1", "name=ina energy1_input=4 temp1_input=5");
	device("hwmon/hwmon2", "name=gpu power1_average=6");
	device("hwmon/hwmon2/device/power", "runtime_status=suspended");
	device("hwmon/hwmon3", "name=BAT0 power1_input=7");
	device("hwmon/hwmon3/device", "");
	device("power_supply", "");
	cr_assert_eq(symlink("../../../power_supply", link), 0);
	expect_meters("ina/energy1=1 ina/SoC=3 ina/energy1 (hwmon1)=4 gpu/power1=");
}

Test(meter_sources, only_a_discharging_system_battery_is_a_meter)
{
	device("power_supply/BAT0",
	       "type=Battery status=Discharging power_now=5000000 energy_now=1");
	device("power_supply/BAT1",
	       "type=Battery status=Discharging current_now=-500000 voltage_now=12000000");
	device("power_supply/BAT2", "type=Battery status=Discharging energy_now=1000");
	device("power_supply/BAT3", "type=Battery status=Charging power_now=30000000");
	device("power_supply/AC", "type=Mains power_now=1");
	device("power_supply/mouse", "type=Battery scope=Device status=Discharging power_now=1");
	expect_meters("BAT0=5000000 BAT1=6000000 BAT2=3600000 BAT3=");
}

static struct meter_source *source_at(const GArray *sources, guint index)
{
	cr_assert_lt(index, sources->len);
	return &g_array_index(sources, struct meter_source, index);
}

Test(meter_sources, the_acpi_power_meter_is_found_with_its_device)
{
	g_autoptr(GPtrArray) notes = notes_new();
	g_autoptr(GArray) sources = NULL;

	device("hwmon/hwmon0/device", "name=power_meter power1_average=212000000");
	device("hwmon/hwmon1", "name=coretemp temp1_input=1");
	device("hwmon/hwmon1/device", "name=other power1_input=1");
	expect_meters("power_meter/power1=212000000");
	sources = meter_sources_find(tree_root, notes);
	cr_expect_eq(source_at(sources, 0)->meter.kind, METER_PLATFORM);
}

static void overwrite(const char *path, const char *text)
{
	FILE *file = fopen(path, "we");

	fputs(text, file);
	fclose(file);
}

Test(meter_sources, a_device_that_would_autosuspend_is_not_kept_awake)
{
	g_autoptr(GPtrArray) notes = notes_new();
	g_autoptr(GArray) sources = NULL;
	u64 value;

	device("hwmon/hwmon0", "name=amdgpu power1_average=1");
	device("hwmon/hwmon0/device/power",
	       "runtime_status=active control=auto autosuspend_delay_ms=5000");
	device("hwmon/hwmon1", "name=pinned power1_average=2");
	device("hwmon/hwmon1/device/power",
	       "runtime_status=active control=on autosuspend_delay_ms=5000");
	device("hwmon/hwmon2", "name=ina3221 power1_input=3");
	device("hwmon/hwmon2/device/power", "runtime_status=active control=auto");
	expect_meters("amdgpu/power1= pinned/power1=2 ina3221/power1=3");
	sources = meter_sources_find(tree_root, notes);
	meter_sources_spare_sleepers(sources, notes);
	cr_assert(sources->len == 2 && notes->len == 1);
	cr_expect(strstr(notes->pdata[0], "amdgpu/power1 is not read"));

	overwrite(source_at(sources, 0)->control.path, "auto\n");
	cr_expect_eq(meter_source_read(source_at(sources, 0), &value), READING_FAILED);
}

Test(meter_sources, a_meter_is_left_out_with_its_parts)
{
	g_autoptr(GPtrArray) notes = notes_new();
	g_autoptr(GArray) sources = NULL;
	g_autoptr(GError) error = NULL;

	device("powercap/intel-rapl:0", "name=package-1 energy_uj=1");
	device("powercap/intel-rapl:0:0", "name=core energy_uj=2");
	device("powercap/intel-rapl:1", "name=package-10 energy_uj=3");
	sources = meter_sources_find(tree_root, notes);
	cr_assert_not(meter_sources_leave_out(sources, (const char *[]){ "pack", NULL }, &error));
	cr_expect(strstr(error->message, "package-1, package-1/core, package-10"));
	cr_assert(meter_sources_leave_out(sources, (const char *[]){ "package-1", "*/core", NULL },
					  NULL));
	cr_expect(sources->len == 1 && source_at(sources, 0)->sends_ipi);
	cr_expect_str_eq(source_at(sources, 0)->meter.name, "package-10");
}

Test(meter_sources, a_range_or_limit_that_makes_no_sense_is_not_used)
{
	g_autoptr(GPtrArray) notes = notes_new();
	g_autoptr(GArray) sources = NULL;

	device("powercap/intel-rapl:0", "name=package-0 energy_uj=500 max_energy_range_uj=1 "
					"constraint_0_max_power_uw=999999999999999");
	sources = meter_sources_find(tree_root, notes);
	cr_expect(!source_at(sources, 0)->meter.range_uj && source_at(sources, 0)->max_watts == 0);
	cr_expect(notes->len == 1 && strstr(notes->pdata[0], "max_energy_range_uj"));
}
