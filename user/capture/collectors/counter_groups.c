// SPDX-License-Identifier: GPL-2.0
#include "capture/collectors/counter_groups.h"

#include <errno.h>
#include <sched.h>
#include <sys/ioctl.h>
#include <sys/syscall.h>
#include <unistd.h>

#define MAX_GROUP 32
/* The kernel's clock for events may drift from ours by less than this and a hundredth. */
#define CLOCK_SLACK_NS (20 * NSEC_PER_MSEC)

struct reading {
	u64 nr_values;
	u64 enabled_ns;
	u64 running_ns;
	u64 values[MAX_GROUP];
};

/* A group on one CPU. */
struct open_group {
	const struct counter *counters;
	u32 nr_counters;
	u32 cpu;
	int leader; /* -1 if nothing opened */
	int fds[MAX_GROUP]; /* or minus the errno */
	struct reading last;
	s64 read_us; /* when it was last read, or started */
	s64 stopped_us;
};

struct counter_groups {
	GArray *open; /* of struct open_group */
};

static bool counts_on(const struct counter *counter, const struct trace_header *header, u32 cpu)
{
	struct cpu_mask mask = { 0 };

	if (cpu >= header->nr_cpus || !header->cpus[cpu].online ||
	    (counter->type && trace_core_type(header, cpu) != counter->type))
		return false;
	return !counter->event.cpumask ||
	       (cpu_mask_parse(&mask, counter->event.cpumask) && cpu_mask_has(&mask, cpu));
}

/* Opens what it can, disabled. Returns 0, or the errno of the first that failed. */
static int group_open(struct open_group *group, const struct counter *counters, u32 count, u32 cpu)
{
	int code = 0;

	*group = (struct open_group){ counters, count, cpu, .leader = -1 };
	for (u32 i = 0; i < count; i++) {
		struct perf_event_attr attr = counters[i].event.attr;
		int fd;

		attr.freq = 0;
		attr.sample_period = 0;
		attr.disabled = group->leader < 0;
		attr.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED |
				   PERF_FORMAT_TOTAL_TIME_RUNNING;
		fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, group->leader,
				  PERF_FLAG_FD_CLOEXEC);
		group->fds[i] = fd < 0 ? -errno : fd;
		if (fd < 0 && !code)
			code = errno;
		if (group->leader < 0)
			group->leader = fd;
	}
	return code;
}

static void group_close(void *data)
{
	const struct open_group *group = data;

	for (u32 i = group->nr_counters; i-- > 0;)
		if (group->fds[i] >= 0)
			close(group->fds[i]);
}

/*
 * Whether the group really runs. The kernel accepts any group that fits an empty PMU, even if other
 * users hold the counters.
 */
static bool gets_counters(const struct open_group *group)
{
	struct reading reading;

	return ioctl(group->leader, PERF_EVENT_IOC_ENABLE, 0) == 0 &&
	       read(group->leader, &reading, sizeof(reading)) > 0 && reading.running_ns;
}

static int try_group(const struct counter *counters, u32 count, const struct trace_header *header,
		     bool must_run)
{
	const u32 here = MAX(sched_getcpu(), 0);
	int code = ENOENT;

	if (count > MAX_GROUP)
		return E2BIG;
	/* Another kind of core may take what this one does not know. */
	for (u32 i = 0; i < header->nr_cpus && code == ENOENT; i++) {
		const u32 cpu = (here + i) % header->nr_cpus;
		struct open_group group;

		if (!counts_on(counters, header, cpu))
			continue;
		code = group_open(&group, counters, count, cpu);
		if (!code && must_run && !gets_counters(&group))
			code = EBUSY;
		group_close(&group);
	}
	return code;
}

int counters_try(const struct counter *counters, u32 count, const struct trace_header *header)
{
	return try_group(counters, count, header, false);
}

static bool may_share_group(const struct counter *one, const struct counter *other)
{
	return one->type == other->type && event_is_of_cpu(&one->event) &&
	       event_is_of_cpu(&other->event);
}

/* How many of these, from the first, to count as one group. One that others join must lead. */
static u32 group_size(const struct counter *counters, u32 count, const struct trace_header *header)
{
	u32 size = 1;

	while (size < count && counters[size].joins_previous)
		size++;
	while (size < count && may_share_group(counters, &counters[size]) &&
	       !(size + 1 < count && counters[size + 1].joins_previous) &&
	       !try_group(counters, size + 1, header, true))
		size++;
	return size;
}

struct counter_groups *counter_groups_start(const GArray *counters,
					    const struct trace_header *header)
{
	struct counter_groups *groups = g_new0(struct counter_groups, 1);

	groups->open = g_array_new(FALSE, FALSE, sizeof(struct open_group));
	g_array_set_clear_func(groups->open, group_close);
	for (u32 first = 0, size; first < counters->len; first += size) {
		const struct counter *members = &g_array_index(counters, struct counter, first);

		size = group_size(members, counters->len - first, header);
		for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
			struct open_group group;

			if (!counts_on(members, header, cpu))
				continue;
			group_open(&group, members, size, cpu);
			g_array_append_val(groups->open, group);
		}
	}
	for (guint i = 0; i < groups->open->len; i++) {
		struct open_group *group = &g_array_index(groups->open, struct open_group, i);

		ioctl(group->leader, PERF_EVENT_IOC_ENABLE, 0);
		group->read_us = g_get_monotonic_time();
	}
	return groups;
}

void counter_groups_stop(struct counter_groups *groups)
{
	for (guint i = 0; i < groups->open->len; i++) {
		struct open_group *group = &g_array_index(groups->open, struct open_group, i);

		group->stopped_us = g_get_monotonic_time();
		ioctl(group->leader, PERF_EVENT_IOC_DISABLE, 0);
	}
}

/* Going offline stops a CPU's events for good, and breaks up their group. */
static bool group_read(struct open_group *group, struct reading *reading)
{
	const s64 until_us = group->stopped_us ? group->stopped_us : g_get_monotonic_time();
	const s64 due_ns = (until_us - group->read_us) * (s64)NSEC_PER_USEC;
	u64 nr_open = 0;

	for (u32 i = 0; i < group->nr_counters; i++)
		nr_open += group->fds[i] >= 0;
	if (read(group->leader, reading, sizeof(*reading)) <= 0 || reading->nr_values != nr_open)
		*reading = group->last;
	group->read_us = group->stopped_us ? group->stopped_us : g_get_monotonic_time();
	return (s64)(reading->enabled_ns - group->last.enabled_ns + CLOCK_SLACK_NS) >=
	       due_ns - due_ns / 100;
}

static void add_counts(struct open_group *group, GArray *counts, GPtrArray *notes)
{
	struct reading now;
	const bool is_whole = group_read(group, &now) || group->leader < 0;

	if (!is_whole)
		note(notes,
		     "Counting stopped when CPU %u went offline, so counts are lower bounds.",
		     group->cpu);
	for (u32 i = 0, next = 0; i < group->nr_counters; i++) {
		const struct counter *counter = &group->counters[i];
		struct event_count count = {
			.name = counter->name,
			.unit = counter->event.unit,
			.index = counter->index,
			.group = group->counters[0].index,
			.cpu = group->cpu,
			.is_raw = true,
		};

		if (group->fds[i] >= 0) {
			count.value = (double)(now.values[next] - group->last.values[next]) *
				      counter->event.scale;
			count.enabled = now.enabled_ns - group->last.enabled_ns;
			count.running = now.running_ns - group->last.running_ns;
			count.is_partial = !is_whole;
			next++;
		} else if (group->fds[i] == -ENOENT) {
			count.state = COUNT_NOT_SUPPORTED;
		} else {
			count.state = COUNT_NOT_COUNTED;
			count.is_partial = true;
			note(notes, "Some CPUs could not count %s: %s.", counter->name,
			     g_strerror(-group->fds[i]));
		}
		g_array_append_val(counts, count);
	}
	group->last = now;
}

void counter_groups_write(struct counter_groups *groups, struct writer *writer)
{
	g_autoptr(GArray) counts = g_array_new(FALSE, FALSE, sizeof(struct event_count));
	g_autoptr(GPtrArray) notes = notes_new();

	for (guint i = 0; i < groups->open->len; i++)
		add_counts(&g_array_index(groups->open, struct open_group, i), counts, notes);
	counts_write(writer, counts);
	for (guint i = 0; i < notes->len; i++)
		writer_note(writer, "%s", (const char *)notes->pdata[i]);
}

void counter_groups_free(struct counter_groups *groups)
{
	if (!groups)
		return;
	g_array_unref(groups->open);
	g_free(groups);
}
