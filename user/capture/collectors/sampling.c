// SPDX-License-Identifier: GPL-2.0
/* Chooses what gives the hotspots: the events asked for, else cycles and instructions or the tick. */
#include "capture/collectors/sampling.h"

#include <dirent.h>
#include <errno.h>
#include <sys/syscall.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/collector.h"

static const struct option_spec sampling_options[] = {
	{ "capture", "event", 'e', "EVENT[/period=N/],...",
	  "what to sample (cycles and instructions, or without a PMU the tick)" },
	{ "capture", "sample-interval", 0, "TIME",
	  "sample this often, such as 1ms, not by period" },
	{ "capture", "stacks", 'g', NULL, "take the kernel and user call stacks of samples" },
	{ "capture", "target", 'p', "PID|NAME", "sample only this process, or those of this name" },
};
DEFINE_OPTIONS(sampling_options);

/* The periods are prime, so that samples do not fall in step with a loop. */
#define CYCLES_PERIOD 4000037 /* about 750 samples a second at 3 GHz */
#define INSTRUCTIONS_PERIOD 3999971
#define RARE_EVENT_PERIOD 100003
#define CLOCK_PERIOD_NS 1000003

#define MAX_RATE 20000 /* samples a second, for each event and CPU */
#define MIN_PERIOD (NSEC_PER_SEC / MAX_RATE) /* that rate, for nanoseconds or cycles at 1 GHz */
#define MIN_RARE_EVENT_PERIOD 1000

/* Columns of the views of samples, which name= must leave alone. */
static const char *const taken_names[] = {
	"function", "module",	   "process",	   "thread", "pid",	"tid",	  "comm",
	"cpu",	    "file",	   "line",	   "source", "inlined", "offset", "stack",
	"address",  "instruction", "path",	   "parent", "depth",	"cpi",	  "samples",
	"percent",  "few_samples", "self_percent", NULL,
};

static bool is_generic(const struct perf_event_attr *attr, u32 config)
{
	return attr->type == PERF_TYPE_HARDWARE && (attr->config & PERF_HW_EVENT_MASK) == config;
}

static bool is_clock(const struct perf_event_attr *attr)
{
	return attr->type == PERF_TYPE_SOFTWARE && attr->config == PERF_COUNT_SW_CPU_CLOCK;
}

/* Whether it is known to come about once a nanosecond. */
static bool is_frequent(const struct perf_event_attr *attr)
{
	return is_clock(attr) || is_generic(attr, PERF_COUNT_HW_CPU_CYCLES) ||
	       is_generic(attr, PERF_COUNT_HW_INSTRUCTIONS) ||
	       is_generic(attr, PERF_COUNT_HW_REF_CPU_CYCLES);
}

static void set_default_period(struct perf_event_attr *attr, u64 interval_ns)
{
	if (is_clock(attr)) {
		attr->sample_period = interval_ns ?: CLOCK_PERIOD_NS;
	} else if (interval_ns) {
		attr->freq = 1;
		attr->sample_freq = (NSEC_PER_SEC + interval_ns / 2) / interval_ns;
	} else if (is_generic(attr, PERF_COUNT_HW_INSTRUCTIONS)) {
		attr->sample_period = INSTRUCTIONS_PERIOD;
	} else {
		/* An event of the CPU's own may well come every cycle. */
		attr->sample_period = is_frequent(attr) || attr->type >= PERF_TYPE_RAW ?
					      CYCLES_PERIOD :
					      RARE_EVENT_PERIOD;
	}
}

static bool check_event(const struct named_event *event, GError **error)
{
	const struct perf_event_attr *attr = &event->attr;
	const u64 least = is_frequent(attr) ? MIN_PERIOD : MIN_RARE_EVENT_PERIOD;
	g_autofree char *lower = g_ascii_strdown(event->name, -1);

	if (g_strv_contains(taken_names, lower))
		return fail(error, "'%s' is the name of a column; give the event another name=",
			    event->name);
	if (event->cpumask || (attr->type == PERF_TYPE_SOFTWARE && !is_clock(attr)) ||
	    attr->type == PERF_TYPE_TRACEPOINT)
		return fail(error,
			    "%s cannot be sampled: only the CPU's own counters and cpu-clock can",
			    event->name);
	if (event_needs_slots(event))
		return fail(error, "%s cannot be sampled; count it with --count or --topdown",
			    event->name);
	if (attr->freq && attr->sample_freq > MAX_RATE)
		return fail(error,
			    "%llu samples of %s a second would flood the machine; the limit is %d",
			    attr->sample_freq, event->name, MAX_RATE);
	if (!attr->freq && attr->sample_period < least)
		return fail(
			error,
			"a period of %llu for %s would flood the machine with interrupts; the limit is a period of at least %llu",
			attr->sample_period, event->name, least);
	return true;
}

static bool add_event(struct sampling_plan *plan, const struct named_event *found, u64 interval_ns,
		      GError **error)
{
	struct named_event *event = &plan->events[plan->nr_events];

	if (plan->nr_events == PWR_MAX_COUNTERS)
		return fail(error, "at most %d events can be sampled at once; drop '%s'",
			    PWR_MAX_COUNTERS, found->name);
	*event = *found;
	/* counting.c takes the events of other PMUs. */
	if (event->pmu && event_is_only_counted(event))
		return true;
	for (u32 i = 0; i < plan->nr_events; i++)
		if (!g_ascii_strcasecmp(plan->events[i].name, event->name))
			return fail(error,
				    "%s is given twice; drop one, or tell them apart with name=",
				    event->name);
	if (!event->attr.sample_period)
		set_default_period(&event->attr, interval_ns);
	plan->nr_events++;
	return check_event(event, error);
}

static bool add_named(struct sampling_plan *plan, struct core_events *events, const char *text,
		      u64 interval_ns, GError **error)
{
	g_autoptr(GArray) found = core_events_to_sample(events, text, error);

	for (guint i = 0; found && i < found->len; i++)
		if (!add_event(plan, &g_array_index(found, struct core_event, i).event, interval_ns,
			       error))
			return false;
	return found;
}

bool sampling_plan(struct sampling_plan *plan, struct core_events *events,
		   const struct settings *settings, GError **error)
{
	static const char *const defaults[] = { "cycles,instructions", NULL };
	const char *const *lists = settings_all(settings, "event");
	u64 interval_ns = 0;

	*plan = (struct sampling_plan){ .is_default = !*lists };
	if (!settings_time(settings, "sample-interval", &interval_ns, error))
		return false;
	if (settings_get(settings, "sample-interval") &&
	    (interval_ns < MIN_PERIOD || interval_ns > NSEC_PER_SEC))
		return fail(
			error,
			"--sample-interval goes from the limit of %lluus, below which it would flood the machine, to 1s",
			MIN_PERIOD / NSEC_PER_USEC);
	for (lists = *lists ? lists : defaults; *lists; lists++) {
		g_auto(GStrv) texts = event_list_split(*lists);

		if (!*texts)
			return fail(error, "-e takes events, such as cycles,instructions");
		for (char **text = texts; *text; text++)
			if (!add_named(plan, events, *text, interval_ns, error))
				return false;
	}
	return true;
}

/* What the platform view says of the sampling. */
struct sampling {
	GString *events;
	GString *absent;
	GString *core_types;
	char *target;
};

static void append(GString *list, const char *separator, char *item)
{
	g_string_append_printf(list, "%s%s", list->len ? separator : "", item);
	g_free(item);
}

/* Returns 0 if any online CPU can sample it, and then lists those that cannot; else an errno. */
static int try_event(const struct named_event *event, const struct trace_header *header,
		     GString *absent)
{
	g_autoptr(GString) cpus = g_string_new(NULL);
	struct perf_event_attr attr = event->attr;
	bool works = false;
	int code = ENOENT;

	attr.disabled = 1;
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		int fd;

		if (!header->cpus[cpu].online)
			continue;
		fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1, PERF_FLAG_FD_CLOEXEC);
		works |= fd >= 0;
		if (fd >= 0) {
			close(fd);
		} else {
			code = errno;
			append(cpus, ",", g_strdup_printf("%u", cpu));
		}
	}
	if (works && cpus->len)
		append(absent, "; ", g_strdup_printf("no %s on CPU %s", event->name, cpus->str));
	return works ? 0 : code;
}

static bool fail_event(const struct named_event *event, int code, GError **error)
{
	s64 max_rate = sysfs_number(MAX_RATE, "/proc/sys/kernel/perf_event_max_sample_rate");

	if (event->attr.freq && (s64)event->attr.sample_freq > max_rate)
		return fail(
			error,
			"%s would flood the machine; kernel.perf_event_max_sample_rate sets a limit of %lld samples a second",
			event->name, max_rate);
	if (code == ENOENT || code == EOPNOTSUPP || code == ENODEV)
		return fail(
			error,
			"this machine cannot sample %s: it has no PMU, or none with that event. Leave it out, or use -e cpu-clock, which wakes idle CPUs",
			event->name);
	errno = code;
	return fail_errno(error, "the kernel refuses to sample %s", event->name);
}

static void use_event(struct capture_context *context, struct sampling *sampling,
		      const struct named_event *event)
{
	const struct perf_event_attr *attr = &event->attr;

	context->config.counters[context->config.nr_counters++] = (struct pwr_counter){
		.type = attr->type,
		.flags = attr->exclude_user * PWR_COUNTER_NO_USER |
			 attr->exclude_kernel * PWR_COUNTER_NO_KERNEL |
			 attr->freq * PWR_COUNTER_FREQUENCY,
		.config = { attr->config, attr->config1, attr->config2 },
		.period = attr->sample_period,
	};
	context->header.counters[context->header.nr_counters++] =
		(struct counter_info){ event->name, is_clock(attr) ? SAMPLE_CLOCK : SAMPLE_PMU,
				       attr->freq ? 0 : attr->sample_period };
	append(sampling->events, "; ",
	       g_strdup_printf("%s, %s %llu", event->name, attr->freq ? "frequency" : "period",
			       attr->sample_period));
}

static bool use_tick(struct capture_context *context, struct sampling *sampling, GError **error)
{
	const u64 period = NSEC_PER_SEC / context->info.hz;

	if (settings_get(context->settings, "sample-interval"))
		return fail(
			error,
			"there is no PMU, and the tick has its own interval; for --sample-interval add -e cpu-clock, which wakes idle CPUs");
	context->config.flags |= PWR_CONFIG_TICK_SAMPLES;
	context->header.counters[context->header.nr_counters++] =
		(struct counter_info){ intern("tick"), SAMPLE_TICK, period };
	g_string_printf(sampling->events, "tick, period %llu", period);
	return true;
}

static bool set_target(struct capture_context *context, struct sampling *sampling, GError **error)
{
	const char *target = settings_get(context->settings, "target");
	g_autofree char *status = NULL;
	const char *tgid;

	if (!target)
		return true;
	if (!*target || settings_all(context->settings, "target")[1])
		return fail(error, "--target takes one pid or one name");
	if (target[strspn(target, G_CSET_DIGITS)]) {
		/* As the kernel names a process: the start of the last part of its path. */
		const char *name = *target == '/' || *target == '.' ? strrchr(target, '/') : NULL;

		g_strlcpy(context->config.sample_comm, name && name[1] ? name + 1 : target,
			  PWR_COMM_LEN);
		sampling->target = g_strdup_printf("the process named %s",
						   context->config.sample_comm);
		return true;
	}
	status = sysfs_text("/proc/%s/status", target);
	tgid = status ? strstr(status, "\nTgid:") : NULL;
	if (!tgid)
		return fail(error,
			    "--target: there is no process %s; give a running pid, or a name",
			    target);
	context->config.sample_pid = g_ascii_strtoull(tgid + strlen("\nTgid:"), NULL, 10);
	sampling->target = g_strdup_printf("process %u", context->config.sample_pid);
	return true;
}

/* Each type of core has a PMU that lists its CPUs. */
static void find_core_types(GString *types)
{
	DIR *sources = opendir(EVENT_SOURCES);

	if (!sources)
		return;
	for (const struct dirent *pmu; (pmu = readdir(sources));) {
		g_autofree char *cpus = sysfs_text(EVENT_SOURCES "/%s/cpus", pmu->d_name);

		if (cpus)
			append(types, "; ", g_strdup_printf("%s: %s", pmu->d_name, cpus));
	}
	closedir(sources);
	if (!strchr(types->str, ';'))
		g_string_truncate(types, 0);
}

static bool prepare(struct capture_context *context, void **state, GError **error)
{
	struct sampling *sampling = g_new0(struct sampling, 1);
	g_autoptr(core_events_t) events = core_events_new(EVENT_SOURCES, &context->header);
	struct sampling_plan plan;

	*state = sampling;
	sampling->events = g_string_new(NULL);
	sampling->absent = g_string_new(NULL);
	sampling->core_types = g_string_new(NULL);
	if (!sampling_plan(&plan, events, context->settings, error) ||
	    !set_target(context, sampling, error))
		return false;
	if (settings_get(context->settings, "stacks"))
		context->config.flags |= PWR_CONFIG_KERNEL_STACKS | PWR_CONFIG_USER_STACKS;
	for (u32 i = 0; i < plan.nr_events; i++) {
		int code = try_event(&plan.events[i], &context->header, sampling->absent);

		if (!code)
			use_event(context, sampling, &plan.events[i]);
		else if (!plan.is_default || (code == EINVAL && plan.events[i].attr.freq))
			return fail_event(&plan.events[i], code, error);
	}
	if (!context->config.nr_counters)
		return use_tick(context, sampling, error);
	find_core_types(sampling->core_types);
	return true;
}

static void describe(void *state, struct capture_context *context, struct writer *writer)
{
	const struct sampling *sampling = state;

	writer_property(writer, "sampling", "%s", sampling->events->str);
	if (sampling->target)
		writer_property(writer, "sampling_target", "%s", sampling->target);
	if (sampling->absent->len)
		writer_property(writer, "sampling_absent", "%s", sampling->absent->str);
	if (sampling->core_types->len)
		writer_property(writer, "sampling_core_types", "%s", sampling->core_types->str);
}

static void release(void *state)
{
	struct sampling *sampling = state;

	g_string_free(sampling->events, TRUE);
	g_string_free(sampling->absent, TRUE);
	g_string_free(sampling->core_types, TRUE);
	g_free(sampling->target);
	g_free(sampling);
}

static const struct collector sampling = {
	.needs_module = true,
	.prepare = prepare,
	.describe = describe,
	.release = release,
};
DEFINE_COLLECTOR(sampling);
