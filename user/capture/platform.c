// SPDX-License-Identifier: GPL-2.0
#include "capture/platform.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/sysfs.h"
#include "capture/machine/cpuinfo.h"
#include "capture/machine/cpus.h"

void platform_complete(struct trace_header *header)
{
	cpus_complete("", header);
}

void platform_read(struct trace_header *header)
{
	struct utsname system;

	if (uname(&system) == 0) {
		header->arch = intern(system.machine);
		header->kernel_release = intern(system.release);
	}
	cpus_read("", header);
}

static void write_cpu_model(struct writer *writer)
{
	static const char *const fields[][2] = {
		{ "model name", "cpu_model" },
		{ "vendor_id", "cpu_vendor" },
		{ "CPU implementer", "cpu_implementer" },
		{ "CPU part", "cpu_part" },
	};

	for (size_t i = 0; i < G_N_ELEMENTS(fields); i++)
		if (cpuinfo_field("", fields[i][0]))
			writer_property(writer, fields[i][1], "%s",
					cpuinfo_field("", fields[i][0]));
}

static void write_topology(const struct trace_header *header, struct writer *writer)
{
	const u32 packages = cpus_nr_packages(header), cores = cpus_nr_cores(header);

	if (packages)
		writer_property(writer, "packages", "%u", packages);
	if (cores)
		writer_property(writer, "cores", "%u", cores);
	for (u32 i = 0; trace_is_hybrid(header) && i < header->nr_core_types; i++) {
		g_autofree char *key = g_strconcat("core_type ", header->core_types[i].name, NULL);
		g_autofree char *cpus = trace_cpus_of_type(header, &header->core_types[i]);

		writer_property(writer, key, "%s", cpus);
	}
}

static char *microseconds(u64 ns, bool is_unknown)
{
	return is_unknown ? g_strdup("unknown") : g_strdup_printf("%llu us", ns / NSEC_PER_USEC);
}

/* type is NULL for the machine's first CPU. */
static void write_states_of(const struct trace_header *header, const struct core_type *type,
			    struct writer *writer)
{
	const struct cpu_info *cpu = cpus_first_with_states(header, type);

	for (u32 i = 0; cpu && i < cpu->nr_states; i++) {
		const struct idle_state_info *state = &cpu->states[i];
		g_autofree char *key = g_strdup_printf("idle_state%u%s%s", i, type ? " " : "",
						       type ? type->name : "");
		g_autofree char *latency = microseconds(state->exit_latency_ns,
							state->lacks & STATE_LACKS_LATENCY);
		g_autofree char *residency = microseconds(state->target_residency_ns,
							  state->lacks & STATE_LACKS_RESIDENCY);

		writer_property(writer, key, "%s: exit latency %s, target residency %s%s",
				state->name, latency, residency,
				state->disabled ? ", disabled" : "");
	}
}

static void write_idle_states(const struct trace_header *header, struct writer *writer)
{
	if (!cpus_first_with_states(header, NULL))
		writer_property(writer, "idle_states", "not known: sysfs describes none");
	write_states_of(header, NULL, writer);
	for (u32 i = 0; cpus_states_differ_by_type(header) && i < header->nr_core_types; i++)
		write_states_of(header, &header->core_types[i], writer);
}

static void write_gaps(const struct trace_header *header, struct writer *writer)
{
	g_autoptr(GPtrArray) notes = notes_new();

	cpus_note_gaps("", header, notes);
	for (guint i = 0; i < notes->len; i++)
		writer_note(writer, "%s", (const char *)notes->pdata[i]);
}

/* The kernel reads nohz= with kstrtobool(), and the last one counts. */
static bool booted_without_nohz(void)
{
	g_autofree char *line = sysfs_text("/proc/cmdline");
	g_auto(GStrv) words = g_strsplit(line ? line : "", " ", -1);
	bool is_off = false;

	for (char **word = words; *word && strcmp(*word, "--") != 0; word++) {
		const char *value = g_str_has_prefix(*word, "nohz=") ? strchr(*word, '=') + 1 : "";

		if (*value)
			is_off = strchr("0nNfF", *value) || !g_ascii_strncasecmp(value, "of", 2);
	}
	return is_off;
}

static void write_tick_modes(struct writer *writer)
{
	g_autofree char *nohz_full = sysfs_text(SYSFS_CPUS "/nohz_full");
	/* The sysctl exists only in kernels whose tick can stop. */
	const bool has_nohz = sysfs_number(-1, "/proc/sys/kernel/timer_migration") >= 0;
	struct timespec resolution = { 0 };

	writer_property(writer, "nohz", has_nohz && !booted_without_nohz() ? "on" : "off");
	/* Without such CPUs the file is empty, or says "(null)". */
	if (nohz_full && g_ascii_isdigit(*nohz_full))
		writer_property(writer, "nohz_full", "%s", nohz_full);
	/* This is 1 ns with high-resolution timers, and otherwise a tick. */
	clock_getres(CLOCK_MONOTONIC, &resolution);
	writer_property(writer, "highres", resolution.tv_nsec > 1 ? "off" : "on");
}

void platform_write_properties(const struct trace_header *header, struct writer *writer)
{
	static const char *const files[][2] = {
		{ "hostname", "/proc/sys/kernel/hostname" },
		{ "cpus_present", SYSFS_CPUS "/present" },
		{ "cpus_online", SYSFS_CPUS "/online" },
		{ "cpuidle_driver", SYSFS_CPUS "/cpuidle/current_driver" },
		{ "cpuidle_governor", SYSFS_CPUS "/cpuidle/current_governor_ro" },
		{ "cpufreq_driver", SYSFS_CPUS "/cpu0/cpufreq/scaling_driver" },
		{ "cpufreq_governor", SYSFS_CPUS "/cpu0/cpufreq/scaling_governor" },
		{ "clocksource",
		  "/sys/devices/system/clocksource/clocksource0/current_clocksource" },
	};
	g_autoptr(GTimeZone) utc = g_time_zone_new_offset(0);
	g_autoptr(GDateTime) now = g_date_time_new_now(utc);

	for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
		g_autofree char *value = sysfs_text("%s", files[i][1]);

		if (value)
			writer_property(writer, files[i][0], "%s", value);
	}
	write_cpu_model(writer);
	write_topology(header, writer);
	write_idle_states(header, writer);
	write_gaps(header, writer);
	write_tick_modes(writer);
	writer_property(writer, "recorded_at", "%d-%02d-%02dT%02d:%02d:%02dZ",
			g_date_time_get_year(now), g_date_time_get_month(now),
			g_date_time_get_day_of_month(now), g_date_time_get_hour(now),
			g_date_time_get_minute(now), g_date_time_get_second(now));
}

s64 platform_clock_offset(void)
{
	g_autofree char *offsets = sysfs_text("/proc/self/timens_offsets");
	char *at = offsets ? strstr(offsets, "boottime") : NULL;
	s64 seconds;

	if (!at)
		return 0;
	seconds = g_ascii_strtoll(at + strlen("boottime"), &at, 10);
	return seconds * (s64)NSEC_PER_SEC + g_ascii_strtoll(at, NULL, 10);
}
