/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The devices that have runtime power management, from sysfs. Only files that the kernel answers
 * from memory are read, so no device is woken. root goes before /sys, and is "" but in tests.
 */
#ifndef PWR_CAPTURE_BLOCKERS_PM_DEVICES_H
#define PWR_CAPTURE_BLOCKERS_PM_DEVICES_H

#include "trace/readings/runtime_pm.h"

struct pm_device {
	struct device_usage usage; /* its times are the kernel's totals */
	const char *path; /* below /sys/devices */
	const char *short_path; /* by its bus or class, if it has one */
	u64 generation; /* of sysfs, when its driver and serial were read */
	bool is_active;
	bool has_negative_delay;
};

/* Of struct pm_device, each before its children. This reads every device's folder. */
GArray *pm_devices_find(const char *root);
/* A new reading of the same ones, which is much quicker. Those that have gone are left out. */
GArray *pm_devices_reread(const char *root, const GArray *devices);
/* Appends the active ones that a setting holds on, or that a driver kept from ever suspending. */
void find_awake_devices(const GArray *devices, GArray *blockers);

static inline struct pm_device *pm_device_at(const GArray *devices, guint index)
{
	return &g_array_index(devices, struct pm_device, index);
}

#endif
