// SPDX-License-Identifier: GPL-2.0
/* The check of the energy meters: those that a capture would read. */
#include "capture/doctor/checks.h"
#include "capture/collectors/meter_sources.h"

static struct finding judge_meters(const GArray *sources, const GPtrArray *refusals)
{
	g_autoptr(GString) names = g_string_new(NULL);
	bool has_reading = false, is_charging = false;

	for (guint i = 0; i < sources->len; i++) {
		struct meter_source *source = &g_array_index(sources, struct meter_source, i);
		u64 value;
		const enum reading_status status = meter_source_read(source, &value);

		has_reading |= status == READING_GOOD;
		is_charging |= status == READING_CHARGING;
		g_string_append_printf(names, "%s%s", i ? ", " : "", source->meter.name);
	}
	if (refusals->len && !is_administrator())
		return finding_of(CHECK_UNKNOWN, "ask again with sudo",
				  "there are some that only root may read");
	if (has_reading)
		return finding_of(CHECK_OK, NULL, "%s", names->str);
	if (is_charging)
		return finding_of(CHECK_LIMITED, "unplug the charger while capturing",
				  "%s: a battery measures only while it feeds the machine",
				  names->str);
	if (sources->len || refusals->len)
		return finding_of(CHECK_LIMITED, "see what their driver says in dmesg",
				  "there are some, but none gives a reading");
	return finding_of(
		CHECK_LIMITED,
		"on x86, 'modprobe intel_rapl_msr' (AMD too); on a board, load its power monitor's hwmon driver; for a virtual machine, measure on its host",
		"no powercap zone, hwmon meter or battery: energy is not measured");
}

static void check_meters(GArray *findings)
{
	g_autoptr(GPtrArray) refusals = notes_new();
	g_autoptr(GArray) sources = meter_sources_find("/sys", refusals);
	g_autoptr(GPtrArray) sleepers = notes_new();

	meter_sources_spare_sleepers(sources, sleepers);
	if (sources->len || refusals->len || !sleepers->len)
		findings_add(findings, judge_meters(sources, refusals));
	for (guint i = 0; i < sleepers->len; i++)
		findings_add(
			findings,
			finding_of(
				CHECK_LIMITED,
				"to measure it all the same, write 'on' to the device's power/control",
				"%s", (const char *)sleepers->pdata[i]));
}
DEFINE_CHECK_OF_MANY(check_meters, "meters", 90);
