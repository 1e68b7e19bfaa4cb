// SPDX-License-Identifier: GPL-2.0
/* Records what code each process has mapped and which kernel runs, for user/symbols to name. */
#include <errno.h>
#include <unistd.h>

#include "capture/collector.h"
#include "capture/resumes.h"
#include "capture/sideband/sideband.h"
#include "symbols/files/proxy.h"
#include "symbols/kernel_build.h"

#define LET_GO_PAUSE_NS NSEC_PER_SEC
/* What the rest of a capture needs beside the rings. */
#define OTHER_DESCRIPTORS 96

struct sideband {
	struct capture_context *context;
	struct maps *maps;
	struct held_files *files;
	struct exit_alarm *alarm; /* only for the flight recorder */
	u64 let_go_ns;
	struct jvms *jvms;
	struct kernel_build kernel;
	struct sideband_ring *rings; /* one for each possible CPU; NULL if nothing is recorded */
	u32 nr_rings;
	u32 nr_set_aside; /* descriptors for them */
	u64 *onlines; /* by CPU, the module's count when the ring was opened */
	bool rings_may_be_dead;
	int uevent_fd;
	int resume_fd;
	u64 drained_ns;
	u64 overflowed_ns; /* when a ring last did, or 0 */
	char *why_off;
};

static int compare_events(const void *left, const void *right)
{
	const struct map_event *a = left, *b = right;

	return (a->change.time_ns > b->change.time_ns) - (a->change.time_ns < b->change.time_ns);
}

/* Adds the events to the processes' histories, and empties the array. */
static void record(struct sideband *sideband, GArray *events, struct maps_output *output)
{
	g_array_sort(events, compare_events);
	for (guint i = 0; i < events->len; i++) {
		struct map_event *event = &g_array_index(events, struct map_event, i);

		if (event->change.kind == CHANGE_MAP) {
			held_files_identify(sideband->files, sideband->maps, event);
			if (!event->from_snapshot &&
			    maps_is_repeat(sideband->maps, event->pid, &event->change))
				continue;
			jvms_notice(sideband->jvms, event);
		}
		maps_add(sideband->maps, event->pid, &event->change);
		maps_output_change(output, event->pid, &event->change);
	}
	g_array_set_size(events, 0);
}

static void take_snapshot(struct sideband *sideband, struct maps_output *output)
{
	g_autoptr(GArray) events = map_events_new();
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
	const char *name;

	held_files_refresh(sideband->files);
	while (proc && (name = g_dir_read_name(proc))) {
		u32 pid = g_ascii_strtoull(name, NULL, 10);

		if (pid && sideband_snapshot(pid, capture_now(sideband->context), events))
			record(sideband, events, output);
	}
}

static void close_ring(struct sideband *sideband, struct sideband_ring *ring)
{
	if (ring->fd < 0)
		return;
	capture_unwatch(sideband->context, ring->fd);
	sideband_ring_close(ring);
}

static void close_rings(struct sideband *sideband)
{
	for (u32 cpu = 0; sideband->rings && cpu < sideband->nr_rings; cpu++)
		close_ring(sideband, &sideband->rings[cpu]);
	g_clear_pointer(&sideband->rings, g_free);
}

/* Without one CPU's events any mapping could be stale, so a failure ends the recording of all. */
static void open_ring(struct sideband *sideband, u32 cpu)
{
	if (sideband_ring_open(&sideband->rings[cpu], cpu))
		capture_watch(sideband->context, sideband->rings[cpu].fd);
	else if (errno != ENODEV && !sideband->why_off)
		sideband->why_off = g_strdup_printf("perf_event_open on CPU %u: %s", cpu,
						    strerror(errno));
}

static void open_rings(struct sideband *sideband)
{
	sideband->rings = g_new(struct sideband_ring, sideband->nr_rings);
	for (u32 cpu = 0; cpu < sideband->nr_rings; cpu++) {
		open_ring(sideband, cpu);
		/* The module is about to start, and will count each CPU that is online. */
		sideband->onlines[cpu] = sideband->rings[cpu].fd >= 0;
	}
	if (sideband->why_off)
		close_rings(sideband);
}

static void make_room_for_rings(struct sideband *sideband)
{
	const u32 count = trace_nr_present(&sideband->context->header);

	if (fd_set_aside(count, OTHER_DESCRIPTORS))
		sideband->nr_set_aside = count;
	else
		sideband->why_off = g_strdup_printf(
			"%u CPUs need more open files than 'ulimit -Hn' allows; raise it to %u or more",
			count, count + OTHER_DESCRIPTORS);
}

static bool sideband_prepare(struct capture_context *context, void **state, GError **error)
{
	struct sideband *sideband = g_new0(struct sideband, 1);

	*state = sideband;
	sideband->context = context;
	sideband->maps = maps_new();
	make_room_for_rings(sideband);
	sideband->files = held_files_new();
	proxy_set_let_go((struct child_let_go){ capture_close_device, context });
	if (context->config.flags & PWR_CONFIG_OVERWRITE)
		sideband->alarm = exit_alarm_new(context);
	sideband->jvms = jvms_new(context);
	sideband->nr_rings = context->info.nr_cpus;
	sideband->onlines = g_new0(u64, sideband->nr_rings);
	sideband->resume_fd = resumes_open();
	if (sideband->resume_fd >= 0)
		capture_watch(context, sideband->resume_fd);
	sideband->uevent_fd = uevents_open();
	if (sideband->uevent_fd >= 0)
		capture_watch(context, sideband->uevent_fd);
	kernel_build_init(&sideband->kernel);
	kernel_build_scan(&sideband->kernel);

	sideband->drained_ns = capture_now(context);
	if (!sideband->why_off)
		sideband->why_off = g_strdup(why_pids_mislead());
	if (!sideband->why_off)
		open_rings(sideband);
	/* After the rings are open, so that no change falls between the two. */
	if (sideband->rings) {
		take_snapshot(sideband, NULL);
		context->maps = sideband->maps;
	}
	jvms_list_first(sideband->jvms);
	return true;
}

static void sideband_let_go(void *state, struct capture_context *context)
{
	struct sideband *sideband = state;
	const u64 now_ns = capture_now(context);

	if (now_ns < sideband->let_go_ns + LET_GO_PAUSE_NS) {
		exit_alarm_set(sideband->alarm);
		return;
	}
	sideband->let_go_ns = now_ns;
	held_files_let_go(sideband->files, sideband->maps, now_ns, sideband->alarm);
}

/*
 * The module counts CPUs that come online only once it runs. One that did so earlier has a dead
 * ring, which only the kernel's notices reveal.
 */
static void sideband_start(void *state, struct capture_context *context)
{
	struct sideband *sideband = state;
	const struct uevents uevents = uevents_read(sideband->uevent_fd);

	sideband->rings_may_be_dead = resumes_clear(sideband->resume_fd) || uevents.cpu_online;
	if (uevents.module_loaded)
		kernel_build_scan(&sideband->kernel);
	if (sideband->alarm)
		sideband_let_go(sideband, context);
}

static void write_notes(const struct sideband *sideband, struct writer *writer)
{
	if (sideband->why_off)
		writer_note(writer, "User code has no names: %s.", sideband->why_off);
	if (sideband->overflowed_ns)
		writer_note(writer, "Processes started faster than their mappings could be read, "
				    "so some user code may have no name.");
}

static void sideband_describe(void *state, struct capture_context *context, struct writer *writer)
{
	struct sideband *sideband = state;

	kernel_build_write(&sideband->kernel, writer);
	maps_write_all(sideband->maps, writer);
	jvms_write(sideband->jvms, writer, true);
	write_notes(sideband, writer);
}

/* The exits of processes may be among what was lost, and they would never be forgotten. */
static void record_missed_exits(struct sideband *sideband, u64 now_ns)
{
	const struct change exit = { .kind = CHANGE_EXIT, .time_ns = now_ns };
	struct process *process;
	GHashTableIter iter;

	g_hash_table_iter_init(&iter, sideband->maps->processes);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process)) {
		if (process->changes[process->nr_changes - 1].kind != CHANGE_EXIT &&
		    !process_exists(process->pid))
			maps_add(sideband->maps, process->pid, &exit);
	}
}

static void recover_from_gap(struct sideband *sideband, struct gap gap, struct maps_output *output)
{
	if (sideband->why_off) {
		close_rings(sideband);
		gap.until_ns = UINT64_MAX;
	}
	maps_add_gap(sideband->maps, gap);
	maps_output_gap(output, gap);
	record_missed_exits(sideband, capture_now(sideband->context));
	if (sideband->rings)
		take_snapshot(sideband, output);
}

static u64 count_onlines(const struct sideband *sideband, u32 cpu)
{
	/* [ONLINE] Pairs with the release in the module's on_online(). */
	return __atomic_load_n(&sideband->context->status[cpu].onlines, __ATOMIC_ACQUIRE);
}

/*
 * If the CPU has come online since its ring was opened, returns the time from which its changes
 * were missed, and stores the new count. Otherwise returns UINT64_MAX.
 */
static u64 take_online_time(struct sideband *sideband, u32 cpu)
{
	const u64 before = sideband->onlines[cpu], now = count_onlines(sideband, cpu);
	const u64 online_ns = __atomic_load_n(&sideband->context->status[cpu].online_ns,
					      __ATOMIC_ACQUIRE);

	if (now == before)
		return UINT64_MAX;
	sideband->onlines[cpu] = now;
	/* The module keeps only the last such time, so after several assume the worst. */
	return count_onlines(sideband, cpu) == before + 1 ? online_ns : sideband->drained_ns;
}

/*
 * A CPU's event dies when it goes offline, as all but one do in a suspend to RAM. Processes may be
 * starting there already, so the new events are opened before anything else is done.
 */
static void replace_dead_rings(struct sideband *sideband, GArray *dead, struct gap *gap)
{
	for (u32 cpu = 0; cpu < sideband->nr_rings; cpu++) {
		const u64 since_ns = sideband->rings_may_be_dead ? sideband->drained_ns :
								   take_online_time(sideband, cpu);

		if (since_ns == UINT64_MAX)
			continue;
		g_array_append_val(dead, sideband->rings[cpu]);
		open_ring(sideband, cpu);
		*gap = (struct gap){ MIN(gap->from_ns, since_ns), capture_now(sideband->context) };
	}
	sideband->rings_may_be_dead = false;
}

static void read_ring(struct sideband *sideband, struct sideband_ring *ring, GArray *events,
		      struct gap *gap)
{
	const u64 whole_until_ns = ring->fd < 0 ? UINT64_MAX : sideband_ring_read(ring, events);

	if (whole_until_ns == UINT64_MAX)
		return;
	sideband->overflowed_ns = capture_now(sideband->context);
	gap->from_ns = MIN(gap->from_ns, whole_until_ns ?: sideband->drained_ns);
	gap->until_ns = sideband->overflowed_ns;
}

/* Returns whether anything may have been missed. */
static bool drain_rings(struct sideband *sideband, struct maps_output *output)
{
	g_autoptr(GArray) dead = g_array_new(false, false, sizeof(struct sideband_ring));
	g_autoptr(GArray) events = map_events_new();
	const u64 now_ns = capture_now(sideband->context);
	struct gap gap = { .from_ns = UINT64_MAX };

	replace_dead_rings(sideband, dead, &gap);
	for (u32 cpu = 0; cpu < sideband->nr_rings; cpu++)
		read_ring(sideband, &sideband->rings[cpu], events, &gap);
	for (guint i = 0; i < dead->len; i++) {
		read_ring(sideband, &g_array_index(dead, struct sideband_ring, i), events, &gap);
		close_ring(sideband, &g_array_index(dead, struct sideband_ring, i));
	}
	sideband->drained_ns = now_ns;
	held_files_refresh(sideband->files);
	record(sideband, events, output);
	if (!gap.until_ns)
		return false;
	gap.from_ns = MIN(gap.from_ns, gap.until_ns);
	recover_from_gap(sideband, gap, output);
	return true;
}

static void follow_processes(struct sideband *sideband, struct writer *writer)
{
	struct maps_output *output = maps_output_new(writer);
	const bool missed = drain_rings(sideband, output);

	maps_output_finish(output);
	held_files_find_jit_maps(sideband->files);
	if (missed && writer)
		write_notes(sideband, writer);
}

static void sideband_drain(void *state, struct capture_context *context, struct writer *writer)
{
	struct sideband *sideband = state;
	const struct uevents uevents = uevents_read(sideband->uevent_fd);
	const u64 nr_holds = held_files_nr_holds(sideband->files);

	resumes_clear(sideband->resume_fd);
	if (sideband->rings)
		follow_processes(sideband, writer);
	if (sideband->alarm) {
		context->wants_poll |= exit_alarm_rang(sideband->alarm);
		if (nr_holds != held_files_nr_holds(sideband->files))
			exit_alarm_set(sideband->alarm);
	}
	jvms_follow(sideband->jvms, writer);
	if (writer)
		jvms_write(sideband->jvms, writer, false);
	if (uevents.module_loaded && kernel_build_scan(&sideband->kernel) && writer)
		kernel_build_write(&sideband->kernel, writer);
}

static void sideband_stop(void *state, struct capture_context *context)
{
	jvms_list_new(((struct sideband *)state)->jvms);
}

static void sideband_forget(void *state, u64 time_ns)
{
	struct sideband *sideband = state;

	/* A fork that is still in a ring needs its parent's history. */
	maps_forget(sideband->maps, MIN(time_ns, sideband->drained_ns), process_exists);
	held_files_forget(sideband->files, sideband->maps);
	jvms_forget(sideband->jvms, time_ns);
	if (sideband->overflowed_ns < time_ns)
		sideband->overflowed_ns = 0;
}

static void sideband_help_symbols(void *state, struct symbols *symbols)
{
	struct sideband *sideband = state;

	held_files_lend(sideband->files, symbols);
	jvms_lend(sideband->jvms, symbols);
}

static void close_watched(struct capture_context *context, int fd)
{
	if (fd < 0)
		return;
	capture_unwatch(context, fd);
	close(fd);
}

static void sideband_release(void *state)
{
	struct sideband *sideband = state;

	close_rings(sideband);
	close_watched(sideband->context, sideband->uevent_fd);
	close_watched(sideband->context, sideband->resume_fd);
	g_clear_pointer(&sideband->alarm, exit_alarm_free);
	proxy_set_let_go((struct child_let_go){ 0 });
	g_free(sideband->onlines);
	jvms_free(sideband->jvms);
	held_files_free(sideband->files);
	kernel_build_clear(&sideband->kernel);
	maps_free(sideband->maps);
	fd_give_back(sideband->nr_set_aside);
	g_free(sideband->why_off);
	g_free(sideband);
}

static const struct collector sideband_collector = {
	.prepare = sideband_prepare,
	.start = sideband_start,
	.describe = sideband_describe,
	.drain = sideband_drain,
	.stop = sideband_stop,
	.forget = sideband_forget,
	.let_go = sideband_let_go,
	.help_symbols = sideband_help_symbols,
	.release = sideband_release,
};
DEFINE_COLLECTOR(sideband_collector);
