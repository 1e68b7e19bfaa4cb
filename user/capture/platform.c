// SPDX-License-Identifier: GPL-2.0
#include "capture/platform.h"

#include <sys/utsname.h>
#include <time.h>

#include "base/sysfs.h"
#include "capture/machine/core_types.h"
#include "capture/machine/cpuinfo.h"

#define CPUS "/sys/devices/system/cpu"
#define STATE CPUS "/cpu%u/cpuidle/state%u/"

static bool read_state(struct idle_state_info *state, u32 cpu, u32 index)
{
	g_autofree char *name = sysfs_text(STATE "name", cpu, index);

	if (!name)
		return false;
	state->name = intern(name);
	state->polling = !g_ascii_strcasecmp(name, "POLL");
	state->exit_latency_ns = sysfs_number(0, STATE "latency", cpu, index) * NSEC_PER_USEC;
	state->target_residency_ns = sysfs_number(0, STATE "residency", cpu, index) * NSEC_PER_USEC;
	state->disabled = sysfs_number(0, STATE "disable", cpu, index);
	return true;
}

void platform_complete(struct trace_header *header)
{
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		struct cpu_info *info = &header->cpus[cpu];

		if (info->present && info->core < 0) {
			info->core = (s32)sysfs_number(-1, CPUS "/cpu%u/topology/core_id", cpu);
			info->package = (s32)sysfs_number(
				-1, CPUS "/cpu%u/topology/physical_package_id", cpu);
		}
		while (info->present && info->nr_states < MAX_IDLE_STATES &&
		       read_state(&info->states[info->nr_states], cpu, info->nr_states))
			info->nr_states++;
	}
	core_types_find("", header);
}

/* Without sysfs, every possible CPU is taken to be there. */
static void read_cpu_list(struct cpu_mask *mask, const char *name)
{
	g_autofree char *list = sysfs_text(CPUS "/%s", name);

	memset(mask, 0, sizeof(*mask));
	if (!list || !cpu_mask_parse(mask, list))
		memset(mask, 0xff, sizeof(*mask));
}

void platform_read(struct trace_header *header)
{
	struct cpu_mask present, online;
	struct utsname system;

	if (uname(&system) == 0) {
		header->arch = intern(system.machine);
		header->kernel_release = intern(system.release);
	}
	read_cpu_list(&present, "present");
	read_cpu_list(&online, "online");
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		header->cpus[cpu].present = cpu_mask_has(&present, cpu);
		header->cpus[cpu].online = cpu_mask_has(&online, cpu);
	}
	platform_complete(header);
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
		if (cpuinfo_field(fields[i][0]))
			writer_property(writer, fields[i][1], "%s", cpuinfo_field(fields[i][0]));
}

static void write_core_types(const struct trace_header *header, struct writer *writer)
{
	for (u32 i = 0; trace_is_hybrid(header) && i < header->nr_core_types; i++) {
		g_autofree char *key = g_strconcat("core_type ", header->core_types[i].name, NULL);
		g_autofree char *cpus = trace_cpus_of_type(header, &header->core_types[i]);

		writer_property(writer, key, "%s", cpus);
	}
}

static void write_idle_states(const struct trace_header *header, struct writer *writer)
{
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		const struct cpu_info *info = &header->cpus[cpu];

		for (u32 i = 0; i < info->nr_states; i++) {
			g_autofree char *key = g_strdup_printf("idle_state%u", i);

			writer_property(writer, key,
					"%s: exit latency %llu us, target residency %llu us%s",
					info->states[i].name,
					info->states[i].exit_latency_ns / NSEC_PER_USEC,
					info->states[i].target_residency_ns / NSEC_PER_USEC,
					info->states[i].disabled ? ", disabled" : "");
		}
		if (info->nr_states)
			return;
	}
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
	g_autofree char *nohz_full = sysfs_text(CPUS "/nohz_full");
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
		{ "cpus_present", CPUS "/present" },
		{ "cpus_online", CPUS "/online" },
		{ "cpuidle_driver", CPUS "/cpuidle/current_driver" },
		{ "cpuidle_governor", CPUS "/cpuidle/current_governor_ro" },
		{ "cpufreq_driver", CPUS "/cpu0/cpufreq/scaling_driver" },
		{ "cpufreq_governor", CPUS "/cpu0/cpufreq/scaling_governor" },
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
	write_core_types(header, writer);
	write_idle_states(header, writer);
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
