/* SPDX-License-Identifier: GPL-2.0 */
/* The energy meters that sysfs offers: powercap zones, hwmon channels and batteries. */
#ifndef PWR_CAPTURE_COLLECTORS_METER_SOURCES_H
#define PWR_CAPTURE_COLLECTORS_METER_SOURCES_H

#include "trace/readings/meters.h"

/* It stays open: closing a file leaves work for RCU, which wakes the CPU again. */
struct meter_file {
	char *path; /* NULL if the source has no such file */
	int fd;
};

struct meter_source {
	struct meter meter;
	struct meter_file value;
	struct meter_file microvolts; /* by which a battery's current or charge is multiplied */
	struct meter_file status; /* a battery's, or the runtime power state of a hwmon device */
	struct meter_file control; /* of a device that each reading keeps awake for a while */
	bool is_hwmon;
	bool is_slow; /* its bus or firmware wakes the machine, so it is read seldom */
	bool sends_ipi; /* to a CPU of its package, at each reading */
	double scale; /* to microjoules or microwatts */
	double max_watts; /* as the driver gives it, or 0 */
};

/* Of struct meter_source, each meter once. root is /sys. Notes those that cannot be read. */
GArray *meter_sources_find(const char *root, GPtrArray *notes);
/* Drops, with a note, those whose readings would keep a device from suspending. */
void meter_sources_spare_sleepers(GArray *sources, GPtrArray *notes);
/* Drops those that a pattern names, and their parts. Fails if one names none. */
bool meter_sources_leave_out(GArray *sources, const char *const *patterns, GError **error);
enum reading_status meter_source_read(struct meter_source *source, u64 *value);

#endif
