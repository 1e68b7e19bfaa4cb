// SPDX-License-Identifier: GPL-2.0
/*
 * Hardware residency, APERF and MPERF, through the kernel's cstate and msr PMUs. A reading wakes
 * the CPU that it is about, so there are two: just before the capture and just after it.
 */
#include <errno.h>
#include <glob.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/collector.h"
#include "trace/readings/cpu_readings.h"

#define PMUS "/sys/bus/event_source/devices/"
/* The share of the time between the two readings for which a counter must have run. */
#define MIN_RUNNING 0.98
/* Of the usual 1,024 descriptors, these are left to the rest of the capture. */
#define OTHER_DESCRIPTORS 512

struct open_counter {
	struct hardware_count count; /* until the end, its first reading and the time of that */
	u64 running_ns;
	int fd;
};

struct counters {
	GArray *open;
	int failure; /* errno of a counter that did not open */
	bool lacks_descriptors;
	bool is_stopped;
};

static void open_event(struct counters *counters, const struct trace_header *header,
		       const char *pmu, const char *event)
{
	g_autofree char *terms = sysfs_text(PMUS "%s/events/%s", pmu, event);
	g_autofree char *cpu_list = sysfs_text(PMUS "%s/cpumask", pmu);
	struct perf_event_attr attr = {
		.size = sizeof(attr),
		.type = sysfs_number(PERF_TYPE_MAX, PMUS "%s/type", pmu),
		.read_format = PERF_FORMAT_TOTAL_TIME_RUNNING,
	};
	struct cpu_mask cpus = { 0 };
	u32 count = 0;

	if (!terms || !g_str_has_prefix(terms, "event=") ||
	    (cpu_list && !cpu_mask_parse(&cpus, cpu_list))) {
		counters->failure = EINVAL;
		return;
	}
	if (!cpu_list)
		memset(&cpus, 0xff, sizeof(cpus));
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		count += header->cpus[cpu].online && cpu_mask_has(&cpus, cpu);
	/* Names matter more than these counts, and take a descriptor for each CPU. */
	if (!fd_set_aside(count, trace_nr_present(header) + fd_share(OTHER_DESCRIPTORS))) {
		counters->lacks_descriptors = true;
		return;
	}
	attr.config = g_ascii_strtoull(terms + strlen("event="), NULL, 0);
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		struct open_counter counter = {
			.count = { intern(pmu), intern(event), cpu },
		};

		if (!header->cpus[cpu].online || !cpu_mask_has(&cpus, cpu))
			continue;
		counter.fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1,
					  PERF_FLAG_FD_CLOEXEC);
		if (counter.fd >= 0) {
			g_array_append_val(counters->open, counter);
		} else {
			counters->failure = errno;
			fd_give_back(1);
		}
	}
}

/* Turns the counter's figures into their advance since the last call. False if it had stopped. */
static bool advance(struct open_counter *counter, const struct capture_context *context)
{
	u64 values[2] = { 0 };
	const bool ok = read(counter->fd, values, sizeof(values)) == sizeof(values);

	counter->count.count = values[0] - counter->count.count;
	counter->count.elapsed_ns = capture_now(context) - counter->count.elapsed_ns;
	counter->running_ns = values[1] - counter->running_ns;
	return ok && (double)counter->running_ns >= MIN_RUNNING * (double)counter->count.elapsed_ns;
}

static void clear_counter(void *counter)
{
	close(((struct open_counter *)counter)->fd);
	fd_give_back(1);
}

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	struct counters *counters = g_new0(struct counters, 1);
	glob_t found;

	*state = counters;
	counters->open = g_array_new(FALSE, FALSE, sizeof(struct open_counter));
	g_array_set_clear_func(counters->open, clear_counter);
	if (context->config.flags & PWR_CONFIG_OVERWRITE)
		return true;
	if (glob(PMUS "{msr/events/[am]perf,cstate_*/events/*-residency}", GLOB_BRACE, NULL,
		 &found) == 0) {
		open_event(counters, &context->header, "msr", "tsc");
		for (size_t i = 0; i < found.gl_pathc; i++) {
			g_auto(GStrv) parts = g_strsplit(found.gl_pathv[i] + strlen(PMUS), "/", 3);

			open_event(counters, &context->header, parts[0], parts[2]);
		}
	}
	globfree(&found);
	for (guint i = 0; i < counters->open->len; i++)
		advance(&g_array_index(counters->open, struct open_counter, i), context);
	return true;
}

/* The last drain comes after the module has stopped, so these wake-ups are not in the result. */
static void drain(void *state, struct capture_context *context, struct writer *writer)
{
	struct counters *counters = state;
	g_autoptr(GArray) counts = NULL;

	if (!counters->is_stopped || !writer ||
	    context->header.start_ns != context->config.start_ns)
		return;
	counters->is_stopped = false;
	counts = g_array_new(FALSE, FALSE, sizeof(struct hardware_count));
	for (guint i = 0; i < counters->open->len; i++) {
		struct open_counter *counter = &g_array_index(counters->open, struct open_counter,
							      i);

		if (advance(counter, context))
			g_array_append_val(counts, counter->count);
	}
	hardware_counts_write(writer, (const void *)counts->data, counts->len);
	if (counters->lacks_descriptors)
		writer_property(writer, "hardware_counters",
				"some were left out, for want of open files; raise 'ulimit -Hn'");
	else if (counters->failure)
		writer_property(writer, "hardware_counters", "some could not be opened: %s",
				g_strerror(counters->failure));
	else if (counts->len < counters->open->len)
		writer_property(writer, "hardware_counters",
				"some stopped, as in a suspend or when their CPU goes offline");
}

static void stop(void *state, struct capture_context *context)
{
	((struct counters *)state)->is_stopped = true;
}

static void release(void *state)
{
	g_array_unref(((struct counters *)state)->open);
	g_free(state);
}

static const struct collector hardware_collector = {
	.prepare = prepare,
	.drain = drain,
	.stop = stop,
	.release = release,
};
DEFINE_COLLECTOR(hardware_collector);
