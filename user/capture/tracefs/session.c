// SPDX-License-Identifier: GPL-2.0
/* A capture through tracefs: the instance's buffers, read and translated at each drain. */
#include <errno.h>
#include <linux/perf_event.h>
#include <sys/syscall.h>
#include <time.h>
#include <unistd.h>

#include "base/sysfs.h"
#include "capture/no_module.h"
#include "capture/sideband/sideband.h"
#include "capture/tracefs/events.h"
#include "trace/no_module.h"
#include "translate/live.h"

/* With so many events between two drains, the machine is not idle. */
#define BUSY_EVENTS 8192
#define RESCAN_PAUSE_NS NSEC_PER_SEC

struct session {
	struct capture_context *context;
	struct instance *instance;
	struct functions *functions;
	struct event_listeners listeners;
	struct events *events;
	struct streams *streams;
	struct translator *translator;
	bool has_missed_tasks;
	u64 scanned_ns;
};

static bool check(GError **error)
{
	const char *why = why_pids_mislead();

	if (why)
		return fail(error, "--no-module cannot capture: %s", why);
	return instance_check(error) && running_kernel_check(error);
}

static bool read_info(struct pwr_info *info, GError **error)
{
	g_autofree char *list = sysfs_text("/sys/devices/system/cpu/possible");
	struct cpu_mask possible = { 0 };
	struct timespec tick;

	if (list && cpu_mask_parse(&possible, list))
		for (u32 cpu = 0; cpu < MAX_CPUS; cpu++)
			info->nr_cpus = cpu_mask_has(&possible, cpu) ? cpu + 1 : info->nr_cpus;
	if (!info->nr_cpus)
		return fail(
			error,
			"--no-module needs the list of CPUs in /sys/devices/system/cpu/possible; mount /sys");
	/* A coarse clock moves once a tick. */
	if (clock_getres(CLOCK_MONOTONIC_COARSE, &tick) == 0 && tick.tv_nsec)
		info->hz = (NSEC_PER_SEC + tick.tv_nsec / 2) / tick.tv_nsec;
	return true;
}

static void renew_translator(struct session *session)
{
	const struct trace_header *header = &session->context->header;

	g_clear_pointer(&session->translator, translator_free);
	session->translator = translator_new_live(session->functions, tasks_identify,
						  session->listeners.tasks);
	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++)
		if (!header->cpus[cpu].online)
			translator_set_offline(session->translator, cpu);
}

static void *open_session(struct capture_context *context, GError **error)
{
	struct instance *instance = read_info(&context->info, error) ? instance_new(error) : NULL;
	struct session *session;

	if (!instance)
		return NULL;
	session = g_new0(struct session, 1);
	session->context = context;
	session->instance = instance;
	session->functions = functions_new();
	session->listeners = (struct event_listeners){
		.kernel = running_kernel_new(session->functions),
		.tasks = tasks_new(),
		.status = g_new0(struct pwr_cpu_status, context->info.nr_cpus),
		.nr_cpus = context->info.nr_cpus,
	};
	return session;
}

static void close_session(void *state)
{
	struct session *session = state;

	g_clear_pointer(&session->streams, streams_close);
	instance_remove(session->instance, session->context->warnings);
	g_clear_pointer(&session->events, events_free);
	g_clear_pointer(&session->translator, translator_free);
	running_kernel_free(session->listeners.kernel);
	tasks_free(session->listeners.tasks);
	g_free(session->listeners.status);
	functions_free(session->functions);
	g_free(session);
}

/* The kernel would take nearly all free memory before it refused. */
static bool size_buffers(struct session *session, GError **error)
{
	const struct capture_context *context = session->context;
	const u64 memory = (u64)sysconf(_SC_PHYS_PAGES) * sysconf(_SC_PAGESIZE);
	const u32 bytes = context->config.lane_bytes[PWR_LANE_MAIN];
	g_autofree char *kibibytes = g_strdup_printf("%u", bytes >> 10);
	u64 total = 0;

	for (u32 cpu = 0; cpu < context->header.nr_cpus; cpu++)
		total += context->header.cpus[cpu].present ? bytes : 0;
	if (total > memory / 4)
		return fail(
			error,
			"buffers of %s KiB per CPU would take over a quarter of this machine's memory; use a smaller --buffer",
			kibibytes);
	return instance_write(session->instance, "buffer_size_kb", kibibytes) ||
	       fail_errno(error,
			  "cannot have buffers of %s KiB per CPU (a smaller --buffer needs less)",
			  kibibytes);
}

/*
 * A CPU's state is unknown until its first event, which a sleeping one may never have. Opening a
 * perf event interrupts its CPU, and unlike a move to that CPU it never waits for a turn there.
 */
static void interrupt_each_cpu(const struct trace_header *header)
{
	struct perf_event_attr attr = { .type = PERF_TYPE_SOFTWARE,
					.size = sizeof(attr),
					.config = PERF_COUNT_SW_DUMMY };

	for (u32 cpu = 0; cpu < header->nr_cpus; cpu++) {
		const int fd = (int)syscall(SYS_perf_event_open, &attr, -1, cpu, -1,
					    PERF_FLAG_FD_CLOEXEC);

		if (fd >= 0)
			close(fd);
	}
	/* Our own CPU needs no interrupt for that, so a sleep gives it its event. */
	g_usleep(1);
}

static void scan_tasks(struct session *session)
{
	tasks_scan(session->listeners.tasks);
	session->has_missed_tasks = false;
	session->scanned_ns = capture_now(session->context);
}

static bool start(void *state, GError **error)
{
	struct session *session = state;
	struct capture_context *context = session->context;

	if (!size_buffers(session, error))
		return false;
	session->streams = streams_open(session->instance, context, error);
	session->events = session->streams ?
				  events_enable(session->instance, session->listeners, error) :
				  NULL;
	if (!session->events)
		return false;
	if (!instance_write(session->instance, "tracing_on", "1"))
		return fail_errno(error, "cannot start tracing");
	renew_translator(session);
	scan_tasks(session);
	interrupt_each_cpu(&context->header);
	for (u32 cpu = 0; cpu < context->header.nr_cpus; cpu++)
		session->listeners.status[cpu].onlines = context->header.cpus[cpu].online;
	context->status = session->listeners.status;
	context->header.has = (context->header.has & ~TRACE_HAS_FREQUENCY) |
			      events_families(session->events);
	context->config.flags &= PWR_CONFIG_PROCESSES | PWR_CONFIG_COMMANDS;
	context->config.start_ns = capture_now(context);
	return true;
}

static void begin(void *state, struct writer *writer)
{
	struct session *session = state;

	if (translator_is_crowded(session->translator)) {
		renew_translator(session);
		g_hash_table_remove_all(session->context->sites);
		interrupt_each_cpu(&session->context->header);
	}
	translator_begin_result(session->translator, writer);
	writer_property(writer, PROPERTY_CAPTURE, CAPTURE_BY_TRACEFS);
	writer_property(writer, "drain",
			streams_use_timer(session->streams) ?
				"on a timer, since this kernel's poll has no watermark" :
				"at a watermark");
	writer_note(
		writer,
		"Captured through tracefs (--no-module), which slows each wake-up some 20 times as much as the module. It lacks user stacks (so a program's armed_by, and native code's names), timers' instances, interrupts' modules, samples, markers, holders of latency limits, and short-lived processes' command lines.");
	if (!events_have_stacks(session->events))
		writer_note(
			writer,
			"This kernel's tracefs gives no stacks, so armed_by, queued_by and a sleep's system call are unknown.");
}

static bool drain(void *state)
{
	struct session *session = state;
	struct capture_context *context = session->context;
	struct raw_event raw;
	u64 count = 0;

	streams_begin(session->streams, context->drained_ns);
	for (; streams_next(session->streams, &raw); count++) {
		/* A gap may hide forks, so the collector of processes must read /proc again too. */
		session->listeners.status[raw.cpu].lanes[PWR_LANE_SITES].lost += raw.lost;
		session->has_missed_tasks |= raw.lost != 0;
		events_translate(session->events, &raw, session->streams, session->translator);
	}
	if (context->is_stopped)
		translator_stop(session->translator, &context->header, context->drained_ns);
	translator_flush(session->translator, &context->header, context->sites);
	tasks_take_changes(session->listeners.tasks, context->config.flags & PWR_CONFIG_COMMANDS,
			   context->process_changes);
	if (session->has_missed_tasks &&
	    context->drained_ns >= session->scanned_ns + RESCAN_PAUSE_NS)
		scan_tasks(session);
	return count < BUSY_EVENTS;
}

static void conclude(void *state)
{
	translator_conclude(((struct session *)state)->translator);
}

static GArray *losses(void *state)
{
	return translator_losses(((struct session *)state)->translator);
}

static GArray *site_totals(void *state)
{
	return translator_site_totals(((struct session *)state)->translator);
}

static bool name_address(void *state, struct pwr_symbol *symbol)
{
	return functions_name_address(((struct session *)state)->functions, symbol);
}

static u64 stop(void *state)
{
	struct session *session = state;
	const u64 end_ns = capture_now(session->context);

	instance_write(session->instance, "tracing_on", "0");
	return end_ns;
}

const struct stand_in tracefs_stand_in = {
	.check = check,
	.tidy = instances_tidy,
	.open = open_session,
	.start = start,
	.begin = begin,
	.drain = drain,
	.conclude = conclude,
	.losses = losses,
	.site_totals = site_totals,
	.name_address = name_address,
	.stop = stop,
	.close = close_session,
};
