// SPDX-License-Identifier: GPL-2.0
/* The checks of the CPUs and of the clock, as a capture would find them. */
#include "base/sysfs.h"
#include "capture/doctor/checks.h"
#include "capture/machine/cpufreq.h"
#include "capture/machine/cpuinfo.h"
#include "capture/machine/cpus.h"
#include "model/formula_file.h"

#define CLOCKS "/sys/devices/system/clocksource/clocksource0/"
#define FOR_A_GUEST "for a virtual machine, measure on its host"

static void append_count(GString *text, const char *before, u32 count, const char *noun)
{
	if (count)
		g_string_append_printf(text, "%s%u %s%s", before, count, noun,
				       count > 1 ? "s" : "");
}

static void check_cpus(GArray *findings)
{
	const struct trace_header *header = this_machine();
	const char *model = cpuinfo_field("", "model name");
	g_autoptr(GString) text = g_string_new(NULL);
	g_autoptr(GPtrArray) gaps = notes_new();

	append_count(text, "", trace_nr_present(header), "CPU");
	append_count(text, ", ", cpus_nr_cores(header), "core");
	append_count(text, ", ", cpus_nr_packages(header), "package");
	if (model)
		g_string_append_printf(text, ": %s", model);
	for (u32 i = 0; trace_is_hybrid(header) && i < header->nr_core_types; i++) {
		g_autofree char *cpus = trace_cpus_of_type(header, &header->core_types[i]);

		g_string_append_printf(text, "; %s %s", header->core_types[i].name, cpus);
	}
	findings_add(findings, finding_of(CHECK_OK, NULL, "%s", text->str));
	cpus_note_gaps("", header, gaps);
	for (guint i = 0; i < gaps->len; i++)
		findings_add(findings,
			     finding_of(CHECK_LIMITED,
					"mount the host's sysfs and proc, or see what dmesg says",
					"%s", (const char *)gaps->pdata[i]));
}
DEFINE_CHECK_OF_MANY(check_cpus, "cpus", 55);

static struct finding explain_missing_cpuidle(bool has_framework)
{
	static const char *const switches[] = { "cpuidle.off=1", "idle=poll", "idle=halt" };
	const char *loss = "wake-ups and idle time are measured, but not sleep states";

	for (size_t i = 0; i < G_N_ELEMENTS(switches); i++)
		if (booted_with(switches[i]))
			return finding_of(CHECK_LIMITED, "take that off the kernel command line",
					  "no driver, because of %s: %s", switches[i], loss);
	if (!has_framework)
		return finding_of(CHECK_LIMITED, "boot a kernel built with CONFIG_CPU_IDLE",
				  "no driver, and no cpuidle in sysfs: %s", loss);
	return finding_of(
		CHECK_LIMITED,
		"enable C-states in the firmware, and intel_idle, acpi_idle or psci_idle in the kernel; " FOR_A_GUEST,
		"no driver: %s", loss);
}

static void append_states(GString *text, const struct core_type *type)
{
	const struct cpu_info *cpu = cpus_first_with_states(this_machine(), type);

	if (!cpu)
		return;
	g_string_append_printf(text, "; exit latency in us%s%s:", type ? " on " : "",
			       type ? type->name : "");
	for (u32 i = 0; i < cpu->nr_states; i++) {
		const struct idle_state_info *state = &cpu->states[i];

		g_string_append_printf(text, "%s %s ", i ? "," : "", state->name);
		if (state->lacks & STATE_LACKS_LATENCY)
			g_string_append(text, "unknown");
		else
			g_string_append_printf(text, "%llu",
					       state->exit_latency_ns / NSEC_PER_USEC);
	}
}

static struct finding check_cpuidle(void)
{
	const struct trace_header *header = this_machine();
	g_autofree char *driver = sysfs_text(SYSFS_CPUS "/cpuidle/current_driver");
	g_autofree char *governor = sysfs_text(SYSFS_CPUS "/cpuidle/current_governor_ro");
	g_autoptr(GString) states = g_string_new(NULL);

	if (!cpus_states_differ_by_type(header))
		append_states(states, NULL);
	for (u32 i = 0; cpus_states_differ_by_type(header) && i < header->nr_core_types; i++)
		append_states(states, &header->core_types[i]);
	if (!states->len && (!driver || !strcmp(driver, "none")))
		return explain_missing_cpuidle(driver);
	return finding_of(CHECK_OK, NULL, "driver %s, governor %s%s", driver ? driver : "unknown",
			  governor ? governor : "unknown", states->str);
}
DEFINE_CHECK(check_cpuidle, "cpuidle", 60);

static struct finding check_cpufreq(void)
{
	/* By CPU, since the policy of an offline one cannot be read. */
	for (u32 cpu = 0; cpu < this_machine()->nr_cpus; cpu++) {
		g_autofree char *driver = cpufreq_driver("", cpu);

		if (driver)
			return finding_of(
				CHECK_OK, NULL, "driver %s%s", driver,
				cpufreq_is_untraced("", cpu) ?
					"; it may trace no changes, and each CPU then gets its mean frequency" :
					"");
	}
	if (booted_with("cpufreq.off=1"))
		return finding_of(CHECK_LIMITED, "take that off the kernel command line",
				  "no driver, because of cpufreq.off=1: no frequency changes");
	return finding_of(
		CHECK_LIMITED,
		"enable P-states in the firmware, and intel_pstate, amd-pstate, acpi-cpufreq or cpufreq-dt in the kernel; " FOR_A_GUEST,
		"no driver: frequency changes are not recorded");
}
DEFINE_CHECK(check_cpufreq, "cpufreq", 70);

/* The kernel falls back on these when it distrusts the CPU's own counter. */
static struct finding check_clocksource(void)
{
	static const char *const costs[][2] = {
		{ "hpet", "is slow and serves one CPU at a time, so every wake-up costs more" },
		{ "acpi_pm", "is slow to read, so every wake-up costs more" },
		{ "jiffies", "moves only at each tick, so short times are wrong" },
		{ "refined-jiffies", "moves only at each tick, so short times are wrong" },
	};
	g_autofree char *current = sysfs_text(CLOCKS "current_clocksource");
	g_autofree char *list = sysfs_text(CLOCKS "available_clocksource");
	g_auto(GStrv) available = g_strsplit(list ? list : "", " ", -1);
	const char *fix =
		g_strv_contains((const char *const *)available, "tsc") ?
			"echo tsc > " CLOCKS "current_clocksource" :
			"see in dmesg why the kernel does not use the CPU's counter (on x86, 'Marking TSC unstable'); a firmware update often cures that";

	if (!current || !*current)
		return finding_of(CHECK_UNKNOWN, "mount -t sysfs none /sys",
				  "sysfs does not say which clock the kernel reads");
	for (size_t i = 0; i < G_N_ELEMENTS(costs); i++)
		if (!strcmp(current, costs[i][0]))
			return finding_of(CHECK_LIMITED, fix,
					  "the kernel reads the time from %s, which %s", current,
					  costs[i][1]);
	return finding_of(CHECK_OK, NULL, "%s", current);
}
DEFINE_CHECK(check_clocksource, "clocksource", 75);

static struct finding find_model(const struct core_type *type, bool is_one_of_several)
{
	g_autoptr(GError) why = NULL;
	g_autoptr(cpu_model_t) model = cpu_model_for_core(type, &why);
	g_autofree char *cores = g_strconcat(is_one_of_several ? type->name : "",
					     is_one_of_several ? " of " : "",
					     type->cpu_id ?: "an unknown CPU", NULL);

	if (!model)
		return finding_of(CHECK_LIMITED, intern(why->message), "no model for %s", cores);
	return finding_of(CHECK_OK, NULL, "model %s for %s", model->name, cores);
}

static void check_topdown(GArray *findings)
{
	const struct trace_header *header = this_machine();

	for (u32 i = 0; i < header->nr_core_types; i++)
		findings_add(findings, find_model(&header->core_types[i], trace_is_hybrid(header)));
	if (!findings->len)
		findings_add(findings, finding_of(CHECK_UNKNOWN, "choose a model with --cpu-model",
						  "/proc/cpuinfo does not say which CPU this is"));
}
DEFINE_CHECK_OF_MANY(check_topdown, "topdown", 85);
