// SPDX-License-Identifier: GPL-2.0
/*
 * Records who each process is. The module tells of every change while it runs, so /proc is read
 * only for the processes that are older, and after records were lost.
 */
#include "capture/collectors/processes.h"

#include <fcntl.h>
#include <stdio.h>
#include <unistd.h>

#include "capture/collector.h"
#include "capture/sideband/sideband.h"
#include "trace/readings/process_changes.h"

/* The kernel's PROC_CGROUP_INIT_INO, PF_EXITING and PF_KTHREAD. */
#define FIRST_CGROUP_NAMESPACE 0xeffffffb
#define TASK_IS_EXITING 0x4
#define TASK_IS_KERNEL_THREAD 0x200000

#define YOUNG_NS (5 * NSEC_PER_SEC)
#define RESCAN_PAUSE_NS NSEC_PER_SEC

static const struct option_spec process_options[] = {
	{ "capture", "no-command-lines", 0, NULL,
	  "leave out processes' command lines, which may hold secrets" },
};
DEFINE_OPTIONS(process_options);

struct process_log {
	struct capture_context *context;
	GArray *changes; /* of struct process_change */
	const char *why_no_proc;
	bool has_other_cgroup_root;
	u64 lost; /* records of the sites lanes, as of the last scan */
	u64 lost_ns; /* when a loss was last made up for, or 0 */
};

/*
 * Reading /proc once the module runs would miss nothing, but would be part of what is measured. So
 * most processes are read just before. Those that have only just started, and may yet exec or move,
 * are left until the module can tell of that.
 */
enum scan {
	SCAN_OLD,
	SCAN_UNKNOWN,
	SCAN_ALL,
};

static bool module_has(const struct process_log *log, u32 flag)
{
	return log->context->config.flags & flag;
}

/* Returns the number of bytes, which are followed by a null byte; 0 if the process has gone. */
static size_t read_proc_file(u32 pid, const char *name, char *room, size_t size)
{
	char path[64];
	ssize_t length;
	int fd;

	g_snprintf(path, sizeof(path), "/proc/%u/%s", pid, name);
	fd = open(path, O_RDONLY | O_CLOEXEC);
	length = fd < 0 ? 0 : read(fd, room, size - 1);
	if (fd >= 0)
		close(fd);
	room[MAX(length, 0)] = '\0';
	return MAX(length, 0);
}

/* "PID (NAME) STATE PARENT ...", where the name may hold any character. */
bool process_read_status(u32 pid, struct task_status *status)
{
	char line[1024], *name, *end;

	read_proc_file(pid, "stat", line, sizeof(line));
	name = strchr(line, '(');
	end = strrchr(line, ')');
	if (!name || !end || end < name ||
	    sscanf(end,
		   ") %*c %u %*s %*s %*s %*s %u %*s %*s %*s %*s %*s %*s %*s %*s %*s %*s %u %*s %llu",
		   &status->parent, &status->flags, &status->nr_threads,
		   &status->started_ticks) != 4)
		return false;
	*end = '\0';
	name++;
	/* To the name of a kernel worker such as kworker/0:1, /proc adds its last workqueue. */
	if (status->flags & TASK_IS_KERNEL_THREAD && g_str_has_prefix(name, "kworker/") &&
	    strchr(name, ':'))
		name[strcspn(name, "+-")] = '\0';
	g_strlcpy(status->name, name, sizeof(status->name));
	/* A main thread may exit long before the others. */
	return !(status->flags & TASK_IS_EXITING) || status->nr_threads > 1;
}

/* The v2 hierarchy's line is missing only if that was never mounted, and so has just its root. */
char *process_read_cgroup(u32 pid)
{
	char text[16 * PWR_CGROUP_MAX] = "\n";
	const char *path;

	if (!read_proc_file(pid, "cgroup", text + 1, sizeof(text) - 1))
		return NULL;
	path = strstr(text, "\n0::");
	path = path ? path + strlen("\n0::") : "/";
	return strcspn(path, "\n") > PWR_CGROUP_MAX ? NULL : g_strndup(path, strcspn(path, "\n"));
}

char *process_read_command(u32 pid)
{
	char arguments[PWR_COMMAND_MAX + 1];
	const size_t size = read_proc_file(pid, "cmdline", arguments, sizeof(arguments));

	return process_command_line(arguments, size);
}

static void find_process(struct process_log *log, u32 pid, enum scan scan)
{
	/* The time is taken first, so that a change which the reads miss counts as later. */
	struct process_change found = { capture_now(log->context), PROCESS_FOUND, pid };
	const u64 uptime_ns = found.time_ns + log->context->clock_offset_ns;
	g_autofree char *command = NULL, *cgroup = NULL;
	struct task_status status;
	bool is_user;

	if (!process_read_status(pid, &status))
		return;
	is_user = !(status.flags & TASK_IS_KERNEL_THREAD);
	if (scan == SCAN_OLD && is_user &&
	    status.started_ticks * (NSEC_PER_SEC / sysconf(_SC_CLK_TCK)) + YOUNG_NS > uptime_ns)
		return;
	if (is_user && module_has(log, PWR_CONFIG_COMMANDS))
		command = process_read_command(pid);
	cgroup = process_read_cgroup(pid);
	found.parent = status.parent;
	found.name = status.name;
	found.command = command;
	found.cgroup = cgroup;
	process_change_add(log->changes, &found);
}

/* The set of pids that have not exited, as far as the log knows. */
static GHashTable *living_pids(const struct process_log *log)
{
	g_autoptr(GArray) sorted = g_array_copy(log->changes);
	GHashTable *living = g_hash_table_new(NULL, NULL);

	process_changes_sort(sorted);
	for (guint i = 0; i < sorted->len; i++) {
		const struct process_change *change = &g_array_index(sorted, struct process_change,
								     i);

		if (change->kind == PWR_PROCESS_EXIT)
			g_hash_table_remove(living, GUINT_TO_POINTER(change->pid));
		else
			g_hash_table_add(living, GUINT_TO_POINTER(change->pid));
	}
	return living;
}

/* Also ends the processes whose exit was missed, which would otherwise never be forgotten. */
static void scan_proc(struct process_log *log, enum scan scan)
{
	g_autoptr(GDir) proc = log->why_no_proc ? NULL : g_dir_open("/proc", 0, NULL);
	g_autoptr(GHashTable) unseen = NULL;
	GHashTableIter iter;
	const char *name;
	void *gone;

	if (!proc)
		return;
	unseen = living_pids(log);
	while ((name = g_dir_read_name(proc))) {
		const u32 pid = g_ascii_strtoull(name, NULL, 10);

		if (pid &&
		    (!g_hash_table_remove(unseen, GUINT_TO_POINTER(pid)) || scan == SCAN_ALL))
			find_process(log, pid, scan);
	}
	g_hash_table_iter_init(&iter, unseen);
	while (g_hash_table_iter_next(&iter, &gone, NULL))
		process_change_add(log->changes,
				   &(struct process_change){ capture_now(log->context),
							     PWR_PROCESS_EXIT,
							     GPOINTER_TO_UINT(gone) });
}

static bool processes_prepare(struct capture_context *context, void **state, GError **error)
{
	struct process_log *log = g_new0(struct process_log, 1);

	*state = log;
	log->context = context;
	log->changes = process_changes_new();
	log->why_no_proc = why_pids_mislead();
	log->has_other_cgroup_root = is_in_other_namespace("cgroup", FIRST_CGROUP_NAMESPACE);
	context->config.flags |= PWR_CONFIG_PROCESSES;
	if (!settings_get(context->settings, "no-command-lines"))
		context->config.flags |= PWR_CONFIG_COMMANDS;
	scan_proc(log, SCAN_OLD);
	return true;
}

/* With a module that tells of no changes, what /proc said could go stale unnoticed. */
static void processes_start(void *state, struct capture_context *context)
{
	struct process_log *log = state;

	if (module_has(log, PWR_CONFIG_PROCESSES))
		scan_proc(log, SCAN_UNKNOWN);
	else
		g_array_set_size(log->changes, 0);
}

static void note_loss(struct writer *writer)
{
	writer_note(
		writer,
		"Processes started faster than they could be recorded, so for a moment some may have no command or unit, or an outdated one.");
}

static void processes_describe(void *state, struct capture_context *context, struct writer *writer)
{
	const struct process_log *log = state;

	process_changes_write(writer, log->changes, 0);
	if (settings_get(context->settings, "no-command-lines"))
		writer_property(writer, "command_lines", "left out");
	if (!module_has(log, PWR_CONFIG_PROCESSES))
		writer_note(
			writer,
			"The loaded module is too old to record commands, units and containers; load the one that came with this pwrread.");
	else if (log->why_no_proc)
		writer_note(writer, "Processes older than the capture have no command or unit: %s.",
			    log->why_no_proc);
	else if (log->has_other_cgroup_root)
		writer_note(
			writer,
			"pwrread ran in a cgroup namespace, so the cgroups of processes older than the capture are relative to that, and may lack their unit or container.");
	if (log->lost_ns)
		note_loss(writer);
}

static u64 count_lost(const struct capture_context *context)
{
	u64 lost = 0;

	for (u32 cpu = 0; cpu < context->info.nr_cpus; cpu++)
		lost += context->status[cpu].lanes[PWR_LANE_SITES].lost;
	return lost;
}

static void recover_from_loss(struct process_log *log, struct writer *writer)
{
	const u64 lost = count_lost(log->context), now_ns = capture_now(log->context);

	if (lost == log->lost || (log->lost_ns && now_ns < log->lost_ns + RESCAN_PAUSE_NS))
		return;
	log->lost = lost;
	log->lost_ns = now_ns;
	scan_proc(log, SCAN_ALL);
	if (writer)
		note_loss(writer);
}

static void processes_drain(void *state, struct capture_context *context, struct writer *writer)
{
	struct process_log *log = state;
	const guint first_new = log->changes->len;

	for (guint i = 0; i < context->process_changes->len; i++) {
		const struct process_change *change = &g_array_index(context->process_changes,
								     struct process_change, i);

		context->nr_moves += change->kind == PWR_PROCESS_MOVE;
		process_change_add(log->changes, change);
	}
	if (module_has(log, PWR_CONFIG_PROCESSES))
		recover_from_loss(log, writer);
	if (writer)
		process_changes_write(writer, log->changes, first_new);
}

static void processes_forget(void *state, u64 time_ns)
{
	struct process_log *log = state;

	process_changes_forget(log->changes, time_ns);
	if (log->lost_ns < time_ns)
		log->lost_ns = 0;
}

static void processes_release(void *state)
{
	struct process_log *log = state;

	g_array_unref(log->changes);
	g_free(log);
}

static const struct collector process_collector = {
	.prepare = processes_prepare,
	.start = processes_start,
	.describe = processes_describe,
	.drain = processes_drain,
	.forget = processes_forget,
	.release = processes_release,
};
DEFINE_COLLECTOR(process_collector);
