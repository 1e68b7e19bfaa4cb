// SPDX-License-Identifier: GPL-2.0
#include "capture/tracefs/tasks.h"

#include <fcntl.h>
#include <unistd.h>

#include "capture/collectors/processes.h"
#include "trace/readings/process_changes.h"
#include "translate/field_values.h"

#define KERNEL_CLONE_INTO_CGROUP (1ULL << 33)

/*
 * A command line or a cgroup. A fork shares its parent's, so any process that still has it can tell
 * what it was for those that have gone. It is a counted reference.
 */
struct shared_text {
	char *text; /* NULL until it is read */
	bool is_wanted;
};

struct identity {
	u32 pid;
	u32 parent;
	char name[PWR_COMM_LEN];
	struct shared_text *command;
	struct shared_text *cgroup;
};

struct traced_process {
	struct identity now;
	u32 nr_threads;
	guint last_change; /* its place in the pending changes, if that is still this process's */
};

struct task {
	u32 pid;
	char comm[PWR_COMM_LEN];
};

struct pending_change {
	u64 time_ns;
	enum pwr_process_change kind;
	struct identity after;
};

struct tasks {
	GHashTable *threads; /* tid -> struct task */
	GHashTable *processes; /* pid -> struct traced_process */
	GArray *pending; /* of struct pending_change */
};

static struct shared_text *text_new(const char *text)
{
	struct shared_text *shared = g_rc_box_new0(struct shared_text);

	shared->text = g_strdup(text);
	return shared;
}

static void text_clear(void *shared)
{
	g_free(((struct shared_text *)shared)->text);
}

static void text_replace(struct shared_text **shared, struct shared_text *next)
{
	g_rc_box_release_full(*shared, text_clear);
	*shared = next;
}

static void identity_clear(struct identity *identity)
{
	text_replace(&identity->command, NULL);
	text_replace(&identity->cgroup, NULL);
}

static void free_process(void *process)
{
	identity_clear(&((struct traced_process *)process)->now);
	g_free(process);
}

static void clear_change(void *change)
{
	identity_clear(&((struct pending_change *)change)->after);
}

struct tasks *tasks_new(void)
{
	struct tasks *tasks = g_new(struct tasks, 1);

	tasks->threads = g_hash_table_new_full(NULL, NULL, NULL, g_free);
	tasks->processes = g_hash_table_new_full(NULL, NULL, NULL, free_process);
	tasks->pending = g_array_new(FALSE, FALSE, sizeof(struct pending_change));
	g_array_set_clear_func(tasks->pending, clear_change);
	return tasks;
}

void tasks_free(struct tasks *tasks)
{
	g_hash_table_unref(tasks->threads);
	g_hash_table_unref(tasks->processes);
	g_array_unref(tasks->pending);
	g_free(tasks);
}

static struct task *find_thread(const struct tasks *tasks, u32 tid)
{
	return g_hash_table_lookup(tasks->threads, GUINT_TO_POINTER(tid));
}

static struct traced_process *find_process(const struct tasks *tasks, u32 pid)
{
	return g_hash_table_lookup(tasks->processes, GUINT_TO_POINTER(pid));
}

static struct traced_process *process_of_thread(const struct tasks *tasks, u32 tid)
{
	const struct task *thread = find_thread(tasks, tid);

	return thread ? find_process(tasks, thread->pid) : NULL;
}

static struct traced_process *add_process(struct tasks *tasks, u32 pid, u32 parent,
					  const char *name)
{
	struct traced_process *process = g_new0(struct traced_process, 1);

	process->now = (struct identity){ pid, parent, "", text_new(NULL), text_new(NULL) };
	g_strlcpy(process->now.name, name, PWR_COMM_LEN);
	g_hash_table_replace(tasks->processes, GUINT_TO_POINTER(pid), process);
	return process;
}

/* A scan may have found the thread before its fork is read. */
static void add_thread(struct tasks *tasks, struct traced_process *process, u32 tid,
		       const char *comm)
{
	struct task *thread = g_new0(struct task, 1);

	process->nr_threads += !process->nr_threads || process_of_thread(tasks, tid) != process;
	thread->pid = process->now.pid;
	g_strlcpy(thread->comm, comm, PWR_COMM_LEN);
	g_hash_table_replace(tasks->threads, GUINT_TO_POINTER(tid), thread);
}

/* Not with sysfs_text(), which in the live view would keep every thread's file open. */
static void read_comm(const char *folder, const char *tid, char comm[PWR_COMM_LEN])
{
	g_autofree char *path = g_build_filename(folder, tid, "comm", NULL);
	const int fd = open(path, O_RDONLY | O_CLOEXEC);
	const ssize_t size = fd < 0 ? 0 : read(fd, comm, PWR_COMM_LEN);

	comm[MAX(size, 1) - 1] = '\0';
	if (fd >= 0)
		close(fd);
}

static void scan_process(struct tasks *tasks, u32 pid)
{
	g_autofree char *folder = g_strdup_printf("/proc/%u/task", pid);
	struct traced_process *process;
	g_autoptr(GDir) threads = NULL;
	struct task_status status;

	if (!process_read_status(pid, &status))
		return;
	process = add_process(tasks, pid, status.parent, status.name);
	add_thread(tasks, process, pid, status.name);
	threads = status.nr_threads > 1 ? g_dir_open(folder, 0, NULL) : NULL;
	for (const char *name; threads && (name = g_dir_read_name(threads));) {
		char comm[PWR_COMM_LEN];

		read_comm(folder, name, comm);
		add_thread(tasks, process, g_ascii_strtoull(name, NULL, 10), comm);
	}
}

void tasks_scan(struct tasks *tasks)
{
	g_autoptr(GDir) proc = g_dir_open("/proc", 0, NULL);

	g_hash_table_remove_all(tasks->threads);
	g_hash_table_remove_all(tasks->processes);
	for (const char *name; proc && (name = g_dir_read_name(proc));)
		if (g_ascii_isdigit(*name))
			scan_process(tasks, g_ascii_strtoull(name, NULL, 10));
}

void tasks_identify(void *tasks, u32 tid, u32 *pid, char comm[PWR_COMM_LEN])
{
	const struct task *thread = find_thread(tasks, tid);

	if (!thread)
		return;
	*pid = thread->pid;
	memcpy(comm, thread->comm, PWR_COMM_LEN);
}

static void add_change(struct tasks *tasks, struct traced_process *process, u64 time_ns,
		       enum pwr_process_change kind)
{
	const struct pending_change change = { time_ns, kind, process->now };

	g_rc_box_acquire(process->now.command);
	g_rc_box_acquire(process->now.cgroup);
	process->now.command->is_wanted |= kind == PWR_PROCESS_FORK || kind == PWR_PROCESS_EXEC;
	process->now.cgroup->is_wanted |= kind != PWR_PROCESS_EXIT;
	process->last_change = tasks->pending->len;
	g_array_append_val(tasks->pending, change);
}

void tasks_fork(struct tasks *tasks, u64 time_ns, u32 creator_tid, u32 tid, const char *comm,
		u64 clone_flags)
{
	struct traced_process *creator = process_of_thread(tasks, creator_tid), *process;

	if (clone_flags & KERNEL_CLONE_THREAD) {
		if (creator)
			add_thread(tasks, creator, tid, comm);
		else
			g_hash_table_remove(tasks->threads, GUINT_TO_POINTER(tid));
		return;
	}
	/* Only after a loss can the creator seem to have the new pid. */
	if (creator && creator->now.pid == tid)
		creator = NULL;
	process = add_process(tasks, tid, creator ? creator->now.pid : 0, comm);
	if (creator)
		text_replace(&process->now.command, g_rc_box_acquire(creator->now.command));
	if (creator && !(clone_flags & KERNEL_CLONE_INTO_CGROUP))
		text_replace(&process->now.cgroup, g_rc_box_acquire(creator->now.cgroup));
	add_thread(tasks, process, tid, comm);
	add_change(tasks, process, time_ns, PWR_PROCESS_FORK);
}

void tasks_rename(struct tasks *tasks, u64 time_ns, u32 tid, const char *comm)
{
	struct traced_process *process = find_process(tasks, tid);
	struct task *thread = find_thread(tasks, tid);

	if (thread)
		memcpy(thread->comm, comm, PWR_COMM_LEN);
	if (!process)
		return;
	g_strlcpy(process->now.name, comm, PWR_COMM_LEN);
	add_change(tasks, process, time_ns, PWR_PROCESS_RENAME);
}

/* The process's last change, if that is pending and a renaming. */
static struct pending_change *pending_rename(const struct tasks *tasks,
					     const struct traced_process *process)
{
	struct pending_change *change;

	if (process->last_change >= tasks->pending->len)
		return NULL;
	change = &g_array_index(tasks->pending, struct pending_change, process->last_change);
	return change->after.pid == process->now.pid && change->kind == PWR_PROCESS_RENAME ?
		       change :
		       NULL;
}

/* The kernel renames the process first, and the thread that execs takes over the pid. */
void tasks_exec(struct tasks *tasks, u64 time_ns, u32 old_tid, u32 pid)
{
	struct traced_process *process = find_process(tasks, pid);
	struct pending_change *renaming = process ? pending_rename(tasks, process) : NULL;

	if (!process)
		return;
	g_hash_table_remove(tasks->threads, GUINT_TO_POINTER(old_tid));
	process->nr_threads = 0;
	add_thread(tasks, process, pid, process->now.name);
	text_replace(&process->now.command, text_new(NULL));
	if (!renaming) {
		add_change(tasks, process, time_ns, PWR_PROCESS_EXEC);
		return;
	}
	renaming->kind = PWR_PROCESS_EXEC;
	process->now.command->is_wanted = true;
	text_replace(&renaming->after.command, g_rc_box_acquire(process->now.command));
}

void tasks_move(struct tasks *tasks, u64 time_ns, u32 tid, const char *cgroup)
{
	struct traced_process *process = find_process(tasks, tid);

	if (!process)
		return;
	text_replace(&process->now.cgroup, text_new(cgroup));
	add_change(tasks, process, time_ns, PWR_PROCESS_MOVE);
}

void tasks_exit(struct tasks *tasks, u64 time_ns, u32 tid)
{
	struct traced_process *process = process_of_thread(tasks, tid);

	g_hash_table_remove(tasks->threads, GUINT_TO_POINTER(tid));
	if (!process || --process->nr_threads)
		return;
	add_change(tasks, process, time_ns, PWR_PROCESS_EXIT);
	g_hash_table_remove(tasks->processes, GUINT_TO_POINTER(process->now.pid));
}

static bool is_lacking(const struct shared_text *shared)
{
	return shared->is_wanted && !shared->text;
}

/* The name is read last: if it has changed, the command may be that of an exec not yet seen. */
static void read_lacking(struct identity *identity, bool with_commands)
{
	g_autofree char *command = NULL;
	struct task_status status;

	if (is_lacking(identity->cgroup))
		identity->cgroup->text = process_read_cgroup(identity->pid);
	if (!with_commands || !is_lacking(identity->command))
		return;
	command = process_read_command(identity->pid);
	if (process_read_status(identity->pid, &status) && !strcmp(status.name, identity->name))
		identity->command->text = command ? g_steal_pointer(&command) : g_strdup("");
}

void tasks_take_changes(struct tasks *tasks, bool with_commands, GArray *changes)
{
	struct traced_process *process;
	GHashTableIter iter;

	if (!tasks->pending->len)
		return;
	g_hash_table_iter_init(&iter, tasks->processes);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process))
		read_lacking(&process->now, with_commands);
	for (guint i = 0; i < tasks->pending->len; i++) {
		struct pending_change *pending = &g_array_index(tasks->pending,
								struct pending_change, i);
		struct identity *after = &pending->after;
		struct process_change change = { pending->time_ns, pending->kind, after->pid,
						 after->parent, after->name };

		if (pending->kind != PWR_PROCESS_EXIT) {
			change.command = process_change_keeps_command(&change) ?
						 NULL :
						 after->command->text;
			change.cgroup = after->cgroup->text;
		}
		process_change_add(changes, &change);
	}
	g_array_set_size(tasks->pending, 0);
}
