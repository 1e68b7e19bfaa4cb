// SPDX-License-Identifier: GPL-2.0
/* Records what code each process has mapped and which kernel runs, for user/symbols to name. */
#include <errno.h>
#include <sys/stat.h>
#include <time.h>
#include <unistd.h>

#include "capture/collector.h"
#include "capture/sideband.h"
#include "symbols/kernel_build.h"

/* The kernel's PROC_PID_INIT_INO. */
#define FIRST_PID_NAMESPACE 0xeffffffc
#define SUSPEND_NOTICED_NS (10 * NSEC_PER_MSEC)

struct sideband {
	struct capture_context *context;
	struct maps *maps;
	struct held_files *files;
	struct kernel_build kernel;
	struct sideband_ring *rings; /* one for each possible CPU; NULL if nothing is recorded */
	u32 nr_rings;
	int uevent_fd;
	u64 drained_ns;
	s64 suspended_ns;
	u64 overflowed_ns; /* when a ring last did, or 0 */
	char *why_off;
};

static int compare_sightings(const void *left, const void *right)
{
	const struct sighting *a = left, *b = right;

	return (a->change.time_ns > b->change.time_ns) - (a->change.time_ns < b->change.time_ns);
}

/* Takes the sightings in, and empties the array. */
static void record(struct sideband *sideband, GArray *sightings, struct maps_output *output)
{
	g_array_sort(sightings, compare_sightings);
	for (guint i = 0; i < sightings->len; i++) {
		struct sighting *sighting = &g_array_index(sightings, struct sighting, i);

		if (sighting->change.kind == CHANGE_MAP) {
			held_files_identify(sideband->files, sideband->maps, sighting);
			if (!sighting->from_snapshot &&
			    maps_is_repeat(sideband->maps, sighting->pid, &sighting->change))
				continue;
		}
		maps_add(sideband->maps, sighting->pid, &sighting->change);
		maps_output_change(output, sighting->pid, &sighting->change);
	}
	g_array_set_size(sightings, 0);
}

static void take_snapshot(struct sideband *sideband, struct maps_output *output)
{
	g_autoptr(GArray) sightings = sightings_new();
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);
	const char *name;

	held_files_refresh(sideband->files);
	while (proc && (name = g_dir_read_name(proc))) {
		u32 pid = g_ascii_strtoull(name, NULL, 10);

		if (pid && sideband_snapshot(pid, capture_now(sideband->context), sightings))
			record(sideband, sightings, output);
	}
}

static void close_ring(struct sideband *sideband, u32 cpu)
{
	if (sideband->rings[cpu].fd < 0)
		return;
	capture_unwatch(sideband->context, sideband->rings[cpu].fd);
	sideband_ring_close(&sideband->rings[cpu]);
}

static void close_rings(struct sideband *sideband)
{
	for (u32 cpu = 0; sideband->rings && cpu < sideband->nr_rings; cpu++)
		close_ring(sideband, cpu);
	g_clear_pointer(&sideband->rings, g_free);
}

/* With one CPU unheard no mapping can be trusted, so a failure ends the recording. */
static void open_rings(struct sideband *sideband)
{
	sideband->rings = g_new(struct sideband_ring, sideband->nr_rings);
	for (u32 cpu = 0; cpu < sideband->nr_rings; cpu++)
		sideband->rings[cpu].fd = -1;
	for (u32 cpu = 0; cpu < sideband->nr_rings; cpu++) {
		if (sideband_ring_open(&sideband->rings[cpu], cpu)) {
			capture_watch(sideband->context, sideband->rings[cpu].fd);
		} else if (errno != ENODEV) {
			sideband->why_off = g_strdup_printf("perf_event_open on CPU %u: %s", cpu,
							    strerror(errno));
			close_rings(sideband);
			return;
		}
	}
}

/* The module gives pids as the first namespace knows them; perf and /proc, as ours does. */
static bool in_first_pid_namespace(void)
{
	struct stat status;

	return stat("/proc/self/ns/pid", &status) || status.st_ino == FIRST_PID_NAMESPACE;
}

static s64 clock_ns(clockid_t clock)
{
	struct timespec now;

	clock_gettime(clock, &now);
	return now.tv_sec * (s64)NSEC_PER_SEC + now.tv_nsec;
}

/* Suspending takes CPUs offline without a uevent. */
static bool has_resumed(struct sideband *sideband)
{
	/* Being preempted between these only makes the difference smaller. */
	s64 boot_ns = clock_ns(CLOCK_BOOTTIME);
	s64 suspended_ns = boot_ns - clock_ns(CLOCK_MONOTONIC);
	bool resumed = suspended_ns > sideband->suspended_ns + (s64)SUSPEND_NOTICED_NS;

	sideband->suspended_ns = MAX(sideband->suspended_ns, suspended_ns);
	return resumed;
}

static bool sideband_prepare(struct capture_context *context, void **state, GError **error)
{
	struct sideband *sideband = g_new0(struct sideband, 1);

	*state = sideband;
	sideband->context = context;
	sideband->maps = maps_new();
	sideband->files = held_files_new();
	sideband->nr_rings = context->info.nr_cpus;
	sideband->suspended_ns = INT64_MIN;
	has_resumed(sideband);
	sideband->uevent_fd = uevents_open();
	if (sideband->uevent_fd >= 0)
		capture_watch(context, sideband->uevent_fd);
	kernel_build_init(&sideband->kernel);
	kernel_build_scan(&sideband->kernel);

	sideband->drained_ns = capture_now(context);
	if (in_first_pid_namespace())
		open_rings(sideband);
	else
		sideband->why_off = g_strdup("pwrread runs in a pid namespace; run it on the host");
	/* After the rings are open, so that no change falls between the two. */
	if (sideband->rings)
		take_snapshot(sideband, NULL);
	return true;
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
		const GArray *changes = process->changes;

		if (g_array_index(changes, struct change, changes->len - 1).kind != CHANGE_EXIT &&
		    !process_exists(process->pid))
			maps_add(sideband->maps, process->pid, &exit);
	}
}

static void recover_from_gap(struct sideband *sideband, u64 from_ns, struct maps_output *output)
{
	u64 now_ns = capture_now(sideband->context);
	struct gap gap = { MIN(from_ns, now_ns), sideband->rings ? now_ns : UINT64_MAX };

	maps_add_gap(sideband->maps, gap);
	maps_output_gap(output, gap);
	record_missed_exits(sideband, now_ns);
	if (sideband->rings)
		take_snapshot(sideband, output);
}

/* Returns whether anything may have been missed. */
static bool drain_rings(struct sideband *sideband, bool reopen, struct maps_output *output)
{
	g_autoptr(GArray) sightings = sightings_new();
	u64 now_ns = capture_now(sideband->context), whole_until_ns = UINT64_MAX;

	for (u32 cpu = 0; cpu < sideband->nr_rings; cpu++) {
		u64 until_ns;

		if (sideband->rings[cpu].fd < 0)
			continue;
		until_ns = sideband_ring_read(&sideband->rings[cpu], sightings);
		whole_until_ns = MIN(whole_until_ns, until_ns ?: sideband->drained_ns);
	}
	if (whole_until_ns != UINT64_MAX)
		sideband->overflowed_ns = now_ns;
	/* A CPU's event dies when it goes offline, and nothing says when it came back. */
	if (reopen) {
		close_rings(sideband);
		open_rings(sideband);
		whole_until_ns = MIN(whole_until_ns, sideband->drained_ns);
	}
	sideband->drained_ns = now_ns;
	held_files_refresh(sideband->files);
	record(sideband, sightings, output);
	if (whole_until_ns != UINT64_MAX)
		recover_from_gap(sideband, whole_until_ns, output);
	return whole_until_ns != UINT64_MAX;
}

static void sideband_drain(void *state, struct capture_context *context, struct writer *writer)
{
	struct sideband *sideband = state;
	struct uevents uevents = uevents_read(sideband->uevent_fd);
	struct maps_output *output;
	bool missed;

	if (uevents.module_loaded && kernel_build_scan(&sideband->kernel) && writer)
		kernel_build_write(&sideband->kernel, writer);
	if (!sideband->rings)
		return;
	output = maps_output_new(writer);
	missed = drain_rings(sideband, has_resumed(sideband) || uevents.cpu_online, output);
	maps_output_finish(output);
	held_files_find_jit_maps(sideband->files);
	if (missed && writer)
		write_notes(sideband, writer);
}

static void sideband_forget(void *state, u64 time_ns)
{
	struct sideband *sideband = state;

	/* A fork that is still in a ring needs its parent's history. */
	maps_forget(sideband->maps, MIN(time_ns, sideband->drained_ns), process_exists);
	held_files_forget(sideband->files, sideband->maps);
	if (sideband->overflowed_ns < time_ns)
		sideband->overflowed_ns = 0;
}

static void sideband_help_symbols(void *state, struct symbols *symbols)
{
	held_files_lend(((struct sideband *)state)->files, symbols);
}

static void sideband_release(void *state)
{
	struct sideband *sideband = state;

	close_rings(sideband);
	if (sideband->uevent_fd >= 0) {
		capture_unwatch(sideband->context, sideband->uevent_fd);
		close(sideband->uevent_fd);
	}
	held_files_free(sideband->files);
	kernel_build_clear(&sideband->kernel);
	maps_free(sideband->maps);
	g_free(sideband->why_off);
	g_free(sideband);
}

static const struct collector sideband_collector = {
	.prepare = sideband_prepare,
	.describe = sideband_describe,
	.drain = sideband_drain,
	.forget = sideband_forget,
	.help_symbols = sideband_help_symbols,
	.release = sideband_release,
};
DEFINE_COLLECTOR(sideband_collector);
