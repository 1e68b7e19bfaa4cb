// SPDX-License-Identifier: GPL-2.0
#include "capture/blockers/settings.h"

#include <fcntl.h>
#include <fnmatch.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/blockers/wakeup_sources.h"
#include "capture/machine/cpus.h"

#define CPUS "%s/sys/devices/system/cpu"
#define STATE CPUS "/cpu%u/cpuidle/state%u/"
#define NO_LIMIT_US 2000000000 /* PM_QOS_CPU_LATENCY_DEFAULT_VALUE */

void find_disabled_states(const char *root, const struct trace_header *header, GArray *blockers)
{
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		for (u32 i = 0; i < header->cpus[cpu].nr_states; i++) {
			const struct idle_state_info *state = &header->cpus[cpu].states[i];
			g_autofree char *by_default = NULL;
			struct blocker blocker;

			if (state->polling || sysfs_number(0, STATE "disable", root, cpu, i) != 1)
				continue;
			by_default = sysfs_text(STATE "default_status", root, cpu, i);
			blocker = blocker_of(BLOCKER_DISABLED_STATE,
					     g_strcmp0(by_default, "disabled") ? ORIGIN_SETTING :
										 ORIGIN_DEFAULT,
					     state->name);
			blocker.cpu = (s32)cpu;
			blocker.state = i;
			g_array_append_val(blockers, blocker);
		}
	}
}

enum option_reach {
	LIMITS_CPUS,
	CAPS_STATES, /* of one idle driver, at the option's value */
	LIMITS_OTHERS,
};

static const struct boot_option {
	const char *name;
	const char *values; /* a shell pattern for those that limit anything */
	enum option_reach reach;
	const char *effect;
	const char *needs; /* the idle driver, or for LIMITS_CPUS the architecture; or NULL */
} boot_options[] = {
	{ "idle", "poll", LIMITS_CPUS, "idle CPUs spin instead of sleeping", "x86_64" },
	{ "idle", "halt", LIMITS_CPUS, "no CPU may go below C1", "x86_64" },
	{ "nohlt", "*", LIMITS_CPUS, "idle CPUs spin instead of sleeping", "aarch64" },
	{ "cpuidle.off", "*[1-9]*", LIMITS_CPUS, "the CPUs have only their shallowest sleep" },
	{ "intel_idle.max_cstate", "[1-7]", CAPS_STATES, "intel_idle leaves out deeper states",
	  "intel_idle" },
	{ "processor.max_cstate", "[0-7]", CAPS_STATES, "acpi_idle leaves out deeper states",
	  "acpi_idle" },
	{ "intel_idle.max_cstate", "0", LIMITS_OTHERS, "only the firmware's states are used" },
	{ "idle", "nomwait", LIMITS_OTHERS, "states that need MWAIT are not used" },
	{ "intel_idle.states_off", "*[1-9a-fA-F]*", LIMITS_OTHERS, "some states start disabled" },
	{ "nohz", "@([0nNfF]|[oO][fF])*", LIMITS_OTHERS, "the tick goes on while a CPU is idle" },
	{ "pcie_aspm", "off", LIMITS_OTHERS, "the kernel does not manage PCIe links' power" },
	{ "pcie_aspm.policy", "performance", LIMITS_OTHERS, "PCIe links stay at full power" },
	{ "pcie_port_pm", "off", LIMITS_OTHERS, "PCIe ports do not suspend" },
	{ "usbcore.autosuspend", "-*", LIMITS_OTHERS, "USB devices do not suspend" },
	{ "nvme_core.default_ps_max_latency_us", "0", LIMITS_OTHERS,
	  "NVMe drives stay at full power" },
};

/* As the kernel reads them: - is _ in a name, the last one counts, and -- ends its own. */
static const char *find_word(char **words, const char *name)
{
	const char *found = NULL;

	for (; *words && strcmp(*words, "--") != 0; words++) {
		g_autofree char *own = g_strndup(*words, strcspn(*words, "="));

		if (!strcmp(g_strdelimit(own, "-", '_'), name))
			found = *words;
	}
	return found;
}

/* Double quotes keep spaces inside a word. */
static char **split_command_line(char *line)
{
	bool is_quoted = false;
	char *to = line;

	for (const char *from = line; *from; from++) {
		if (*from == '"')
			is_quoted = !is_quoted;
		else
			*to++ = g_ascii_isspace(*from) && !is_quoted ? '\n' : *from;
	}
	*to = '\0';
	return g_strsplit(line, "\n", -1);
}

/* A driver that has fewer states than the cap allows has run out of them by itself. */
static bool reaches_cap(const struct trace_header *header, const char *cap)
{
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		if (header->cpus[cpu].nr_states > g_ascii_strtoull(cap, NULL, 10))
			return true;
	return false;
}

static bool limits_cpus(const struct boot_option *option, const char *value, const char *root,
			const struct trace_header *header)
{
	g_autofree char *driver = sysfs_text(CPUS "/cpuidle/current_driver", root);

	if (option->reach == CAPS_STATES)
		return !g_strcmp0(driver, option->needs) && reaches_cap(header, value);
	return option->reach == LIMITS_CPUS &&
	       (!option->needs || !g_strcmp0(header->arch, option->needs));
}

void find_boot_options(const char *root, const struct trace_header *header, GArray *blockers)
{
	g_autofree char *line = sysfs_text("%s/proc/cmdline", root);
	g_auto(GStrv) words = line ? split_command_line(line) : NULL;

	for (size_t i = 0; words && i < G_N_ELEMENTS(boot_options); i++) {
		const struct boot_option *option = &boot_options[i];
		const char *word = find_word(words, option->name);
		const char *value = word && strchr(word, '=') ? strchr(word, '=') + 1 : "";
		struct blocker blocker;

		if (!word || fnmatch(option->values, value, FNM_EXTMATCH) != 0)
			continue;
		blocker = blocker_of(BLOCKER_BOOT_OPTION,
				     limits_cpus(option, value, root, header) ? ORIGIN_SETTING :
										ORIGIN_UNKNOWN,
				     word);
		blocker.detail = intern(option->effect);
		g_array_append_val(blockers, blocker);
	}
}

/* Opening the device adds a request without a limit, which changes nothing. */
static bool read_tightest_limit(const char *root, s32 *limit_us)
{
	g_autofree char *path = g_strconcat(root, "/dev/cpu_dma_latency", NULL);
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const bool is_read = fd >= 0 && read(fd, limit_us, sizeof(*limit_us)) == sizeof(*limit_us);

	if (fd >= 0)
		close(fd);
	return is_read;
}

bool find_visible_limits(const char *root, const struct trace_header *header, GArray *blockers)
{
	struct blocker for_all = blocker_of(BLOCKER_LATENCY_REQUEST, ORIGIN_UNKNOWN, NULL);
	const bool is_read = read_tightest_limit(root, &for_all.limit_us);

	for_all.limit_us = MAX(for_all.limit_us, 0);
	if (is_read && for_all.limit_us < NO_LIMIT_US)
		g_array_append_val(blockers, for_all);
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		struct blocker own = blocker_of(BLOCKER_RESUME_LATENCY, ORIGIN_SETTING,
						CPU_LIMIT_FILE);

		own.cpu = (s32)cpu;
		if (cpus_resume_limit(root, cpu, &own.limit_us) == RESUME_LIMITED)
			g_array_append_val(blockers, own);
	}
	return is_read;
}

static struct blocker blocker_of_source(const char *root, const struct wakeup_source *source)
{
	g_autofree char *locks = sysfs_text("%s/sys/power/wake_lock", root);
	g_auto(GStrv) names = g_strsplit(locks ?: "", " ", -1);
	struct blocker blocker = blocker_of(BLOCKER_WAKEUP_SOURCE, ORIGIN_UNKNOWN, source->name);
	g_autofree char *setting = source->device_path ? sysfs_text("%s%s/power/wakeup", root,
								    source->device_path) :
							 NULL;

	blocker.path = intern(source->device_path);
	blocker.has_ended = !source->active_ns;
	if (!g_strcmp0(setting, "enabled"))
		blocker.origin = ORIGIN_SETTING;
	else if (!source->device_path && g_strv_contains((const char *const *)names, source->name))
		blocker.origin = ORIGIN_WAKE_LOCK;
	return blocker;
}

void find_wakeup_sources(const char *root, const GArray *before, const GArray *now,
			 GArray *blockers)
{
	for (guint i = 0; i < now->len; i++) {
		const struct wakeup_source *source = &g_array_index(now, struct wakeup_source, i);
		const struct wakeup_source *earlier = before && source->total_ns ?
							      wakeup_source_in(before, source) :
							      NULL;
		u64 time_ns = before ? source->total_ns : source->active_ns;
		struct blocker blocker;

		if (earlier && earlier->total_ns <= time_ns)
			time_ns -= earlier->total_ns;
		/* An activation may have begun before the first reading. The caller cuts it to size. */
		time_ns = MAX(time_ns, source->active_ns);
		if (!time_ns)
			continue;
		blocker = blocker_of_source(root, source);
		blocker.time_ns = (s64)time_ns;
		g_array_append_val(blockers, blocker);
	}
}
