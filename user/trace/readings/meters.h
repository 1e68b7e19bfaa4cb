/* SPDX-License-Identifier: GPL-2.0 */
/* Energy meters and their raw readings, as a result holds them. */
#ifndef PWR_TRACE_READINGS_METERS_H
#define PWR_TRACE_READINGS_METERS_H

#include "trace/result.h"
#include "trace/writer.h"

#define MAX_METERS 256

#define PROPERTY_METERS_LEFT_OUT "meters_left_out"
#define PROPERTY_METER_IPIS "ipis_per_meter_reading"

/* Up to METER_MODEL, in the order in which they are chosen to stand for the whole machine. */
enum meter_kind {
	METER_PACKAGE,
	METER_PLATFORM,
	METER_ZONE, /* some other powercap zone that has no parent */
	METER_HWMON,
	METER_BATTERY,
	METER_MODEL,
	METER_PART, /* core, uncore or dram */
	METER_RAIL, /* one of a phone's power rails, which are chosen just before a battery */
	NR_METER_KINDS,
};

enum meter_form {
	METER_COUNTS_UP, /* microjoules used */
	METER_COUNTS_DOWN, /* microjoules left */
	METER_GIVES_POWER, /* microwatts */
	NR_METER_FORMS,
};

struct meter {
	const char *name; /* interned */
	enum meter_kind kind;
	enum meter_form form;
	s32 package; /* or -1 */
	u64 range_uj; /* where the counter wraps, or 0 */
};

enum reading_status {
	READING_GOOD,
	READING_FAILED,
	READING_CHARGING, /* or full: the battery does not feed the machine */
	NR_READING_STATUSES,
};

struct reading {
	u32 meter;
	enum reading_status status;
	u64 time_ns; /* on the trace's clock */
	u64 suspended_ns; /* since boot */
	u64 value;
};

/* Once in a result, before any reading. */
void meters_write(struct writer *writer, const struct meter *meters, size_t count);
void readings_write(struct writer *writer, const struct reading *readings, size_t count);
/* Appends to arrays of struct meter and of struct reading. */
bool meters_read(const struct result *result, GArray *meters, GArray *readings, GError **error);

#endif
