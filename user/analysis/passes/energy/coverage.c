// SPDX-License-Identifier: GPL-2.0
#include "analysis/passes/energy/coverage.h"

static bool is_of_gpu(const struct meter *meter)
{
	static const char *const chips[] = { "amdgpu/", "radeon/", "nouveau/", "i915/", "xe/" };

	for (size_t i = 0; meter->kind == METER_HWMON && i < G_N_ELEMENTS(chips); i++)
		if (g_str_has_prefix(meter->name, chips[i]))
			return true;
	return false;
}

const char *meter_coverage(const struct meter *meter)
{
	switch (meter->kind) {
	case METER_PACKAGE:
		return "processor packages only, without memory, storage, screens or the power supply";
	case METER_PLATFORM:
		return strstr(meter->name, "psys") ?
			       "the processor and as much of the board as its maker wired to psys" :
			       "what the firmware meters, which is usually the whole machine";
	case METER_BATTERY:
		return "the whole machine";
	case METER_RAIL:
		return "the parts of the machine that have a monitored rail";
	case METER_MODEL:
		return NULL;
	default:
		return is_of_gpu(meter) ? "only a GPU, or the chip that it is part of" :
					  "only what that sensor is wired to";
	}
}

/* A GPU's sensor says little of the machine, so it comes just after the batteries. */
int meter_rank(const struct meter *meter)
{
	if (meter->kind == METER_RAIL)
		return 2 * METER_BATTERY - 1;
	return is_of_gpu(meter) ? 2 * METER_BATTERY + 1 : 2 * (int)meter->kind;
}

/* AMD has an energy register for each core, and powercap reads that of the package's first CPU. */
bool meter_is_of_one_core(const struct result *result, const struct meter *meter)
{
	const char *vendor = result_property(result, "cpu_vendor");

	return meter->kind == METER_PART && g_str_has_suffix(meter->name, "/core") &&
	       (!g_strcmp0(vendor, "AuthenticAMD") || !g_strcmp0(vendor, "HygonGenuine"));
}
