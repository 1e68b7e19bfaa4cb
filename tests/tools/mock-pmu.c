// SPDX-License-Identifier: GPL-2.0
/*
 * Usage: mock-pmu ROOT [OPTION=VALUE]...
 * Plans and counts as a capture with these options would on the machine whose sys and proc are in
 * ROOT, against a stand-in for perf_event_open. Prints each type of core with its model, the events
 * to sample and the groups that count, and writes mock.pwr. ROOT/counts/PMU/CONFIG, in hex, has
 * what an event counts on one CPU.
 */
#include <dlfcn.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "capture/collectors/count_plan.h"
#include "capture/collectors/sampling.h"
#include "capture/machine/core_types.h"

#define MAX_FILES 4096
#define MAX_MEMBERS 32
#define NR_GENERAL_COUNTERS 4
#define SLOTS 0x400

/* By the descriptor of its leader, a file that holds what reading the group gives. */
static struct group {
	const char *pmu; /* NULL unless the descriptor leads one */
	u32 cpu;
	u32 nr_general;
	u64 configs[MAX_MEMBERS];
	struct {
		u64 size, enabled_ns, running_ns;
		u64 values[MAX_MEMBERS];
	} reading;
} groups[MAX_FILES];

static const char *root, *sources;
static struct trace_header header;

/* As perf_init_event() routes it. Generic events, and on Arm raw ones, go to the CPU's own PMU. */
static const char *pmu_for(const struct perf_event_attr *attr, u32 cpu)
{
	const char *pmu = trace_core_type(&header, cpu)->pmu;
	const u32 type = attr->type == PERF_TYPE_HARDWARE ? attr->config >> PERF_PMU_TYPE_SHIFT :
							    attr->type;

	if (!pmu || (type == PERF_TYPE_RAW && g_str_has_prefix(pmu, "armv")))
		return pmu;
	return !type || type == sysfs_number(-1, "%s/%s/type", sources, pmu) ? pmu : NULL;
}

/* Intel's rules. Without PERF_METRICS its codes are taken as ordinary ones, which count nothing. */
static bool take_counter(struct group *group, u64 config)
{
	g_autofree char *alias = sysfs_text("%s/%s/events/slots", sources, group->pmu);

	if (alias && config == SLOTS)
		return true;
	if (!alias || (config & ~0x700ULL) != 0x8000)
		return group->nr_general++ < NR_GENERAL_COUNTERS;
	for (u32 i = 0; i < group->reading.size; i++)
		if (group->configs[i] == config)
			return false;
	return group->reading.size && group->configs[0] == SLOTS;
}

static int open_event(const struct perf_event_attr *attr, u32 cpu, int leader)
{
	const char *pmu = pmu_for(attr, cpu);
	struct group group = { pmu, cpu, .reading = { 0, NSEC_PER_SEC * 99, NSEC_PER_SEC * 99 } };
	int fd;

	if (leader >= 0)
		group = groups[leader];
	errno = pmu ? EINVAL : ENOENT;
	if (!pmu || !take_counter(&group, attr->config))
		return -1;
	group.configs[group.reading.size] = attr->config;
	group.reading.values[group.reading.size++] = sysfs_number(0, "%s/counts/%s/%llx", root, pmu,
								  attr->config);
	fd = memfd_create("event", 0);
	g_assert(fd >= 0 && fd < MAX_FILES);
	groups[fd].pmu = NULL;
	leader = leader < 0 ? fd : leader;
	groups[leader] = group;
	return pwrite(leader, &group.reading, sizeof(group.reading), 0) > 0 ? fd : -1;
}

/* These two replace libc's. GLib makes other system calls through the first. */
long syscall(long sysno, ...)
{
	long (*const real)(long, ...) = dlsym(RTLD_NEXT, "syscall");
	void *words[6];
	va_list args;

	va_start(args, sysno);
	for (size_t i = 0; i < G_N_ELEMENTS(words); i++)
		words[i] = va_arg(args, void *);
	va_end(args);
	if (sysno == SYS_perf_event_open)
		return open_event(words[0], GPOINTER_TO_INT(words[2]), GPOINTER_TO_INT(words[3]));
	return real(sysno, words[0], words[1], words[2], words[3], words[4], words[5]);
}

int ioctl(int fd, unsigned long request, ...)
{
	return 0;
}

static void read_machine(void)
{
	g_autofree char *cpuinfo = sysfs_text("%s/proc/cpuinfo", root);
	g_auto(GStrv) entries = g_strsplit(cpuinfo, "\n\n", -1);

	trace_header_init(&header, g_strv_length(entries));
	for (u32 cpu = 0; cpu < header.nr_cpus; cpu++)
		header.cpus[cpu].present = header.cpus[cpu].online = true;
	core_types_find(root, &header);
	for (u32 i = 0; i < header.nr_core_types; i++) {
		g_autoptr(cpu_model_t) model = cpu_model_for_core(&header.core_types[i], NULL);

		printf("type %s: %s\n", header.core_types[i].name, model ? model->name : "none");
	}
}

static void print_groups(void)
{
	for (int fd = 0; fd < MAX_FILES; fd++) {
		if (!groups[fd].pmu || fcntl(fd, F_GETFD) < 0)
			continue;
		printf("group on %u, %s:", groups[fd].cpu, groups[fd].pmu);
		for (u32 i = 0; i < groups[fd].reading.size; i++)
			printf(" %llx", groups[fd].configs[i]);
		putchar('\n');
	}
}

static bool capture(const struct settings *settings, GError **error)
{
	struct writer *writer = writer_new(open("mock.pwr", O_WRONLY | O_CREAT | O_TRUNC, 0644),
					   "mock.pwr", true);
	struct count_plan *plan = count_plan_new(sources, &header, settings_get(settings, "smt"));
	struct counter_groups *counting;
	struct sampling_plan sampling;

	if (!sampling_plan(&sampling, plan->events, settings, error) ||
	    !count_plan_fill(plan, settings, error))
		return false;
	for (u32 i = 0; i < sampling.nr_events; i++)
		printf("sample %s: %u %llx\n", sampling.events[i].name,
		       sampling.events[i].attr.type, sampling.events[i].attr.config);
	counting = counter_groups_start(plan->counters, &header);
	print_groups();
	counter_groups_stop(counting);
	writer_header(writer, &header);
	count_plan_write(plan, writer);
	counter_groups_write(counting, writer);
	writer_end(writer, NSEC_PER_SEC, NULL, 0);
	return writer_ok(writer, error);
}

int main(int argc, char **argv)
{
	g_autoptr(settings_t) settings = settings_new();
	g_autoptr(GError) error = NULL;

	if (argc < 2)
		return 2;
	root = argv[1];
	sources = g_strconcat(root, EVENT_SOURCES, NULL);
	for (int i = 2; i < argc; i++) {
		g_auto(GStrv) parts = g_strsplit(argv[i], "=", 2);

		settings_add(settings, intern(parts[0]), intern(parts[1] ?: ""));
	}
	read_machine();
	if (capture(settings, &error))
		return 0;
	fprintf(stderr, "pwrread: %s\n", error->message);
	return 2;
}
