// SPDX-License-Identifier: GPL-2.0
/* What the recorder read in /proc: at the start, and whenever it met a new or renamed thread. */
#include "import/perfetto/state.h"
#include "trace/readings/process_changes.h"

#define KTHREADD_PID 2

enum {
	TREE_PROCESS = 1,
	TREE_THREAD = 2,
};

enum {
	PROCESS_PID = 1,
	PROCESS_PARENT = 2,
	PROCESS_ARGUMENT = 3,
	PROCESS_IS_KERNEL_THREAD = 8,
	PROCESS_ARGUMENT_IS_NAME = 9,
};

enum {
	THREAD_TID = 1,
	THREAD_NAME = 2,
	THREAD_PID = 3,
};

struct process_tree {
	GHashTable *pids; /* by tid */
	GHashTable *names; /* by tid; interned */
	GArray *changes; /* on the boot clock */
	GHashTable *latest; /* pid -> the index of its last change, plus one */
};

struct process_tree *process_tree_new(void)
{
	struct process_tree *tree = g_new(struct process_tree, 1);

	tree->pids = g_hash_table_new(NULL, NULL);
	tree->names = g_hash_table_new(NULL, NULL);
	tree->changes = process_changes_new();
	tree->latest = g_hash_table_new(NULL, NULL);
	return tree;
}

void process_tree_free(struct process_tree *tree)
{
	g_hash_table_unref(tree->pids);
	g_hash_table_unref(tree->names);
	g_array_unref(tree->changes);
	g_hash_table_unref(tree->latest);
	g_free(tree);
}

/* The name that the kernel would give a program; Android keeps the end of an app's instead. */
static void guess_name(const char *program, bool is_path, char name[PWR_COMM_LEN])
{
	const char *slash = is_path ? strrchr(program, '/') : NULL;
	const size_t length = strlen(program);

	if (slash)
		program = slash + 1;
	else if (is_path && length >= PWR_COMM_LEN && strchr(program, '.') && !strchr(program, ' '))
		program += length - (PWR_COMM_LEN - 1);
	g_strlcpy(name, program, PWR_COMM_LEN);
}

static void add_change(struct process_tree *tree, const struct process_change *change)
{
	void *pid = GUINT_TO_POINTER(change->pid);
	const guint place = GPOINTER_TO_UINT(g_hash_table_lookup(tree->latest, pid));
	const struct process_change *last =
		place ? &g_array_index(tree->changes, struct process_change, place - 1) : NULL;

	if (last && last->parent == change->parent && !g_strcmp0(last->command, change->command))
		return;
	process_change_add(tree->changes, change);
	g_hash_table_insert(tree->latest, pid, GUINT_TO_POINTER(tree->changes->len));
	g_hash_table_insert(tree->pids, pid, pid);
	g_hash_table_insert(tree->names, pid, (char *)intern(change->name));
}

static bool read_process(struct process_tree *tree, struct bytes bytes, u64 time_ns)
{
	struct process_change change = { .time_ns = time_ns, .kind = PROCESS_FOUND };
	g_autoptr(GString) arguments = g_string_new(NULL);
	g_autofree char *command = NULL;
	char name[PWR_COMM_LEN];
	struct message message;
	struct fields fields;
	bool has_command;

	fields_read(&fields, bytes);
	change.pid = fields_bounded(&fields, PROCESS_PID, PWR_ID_MASK);
	change.parent = fields_bounded(&fields, PROCESS_PARENT, PWR_ID_MASK);
	/* A kernel thread's name stands in place of its command. */
	has_command = !fields_uint(&fields, PROCESS_IS_KERNEL_THREAD) &&
		      !fields_uint(&fields, PROCESS_ARGUMENT_IS_NAME) &&
		      change.pid != KTHREADD_PID && change.parent != KTHREADD_PID;
	message_open(&message, bytes);
	while (message_next(&message)) {
		if (message.field.number == PROCESS_ARGUMENT) {
			const struct bytes argument = message_bytes(&message);

			if (argument.size)
				g_string_append_len(arguments, (const char *)argument.data,
						    (gssize)argument.size);
			g_string_append_c(arguments, '\0');
		}
	}
	if (fields.bad || message.bad)
		return false;
	guess_name(arguments->str, has_command, name);
	command = process_command_line(arguments->str, MIN(arguments->len, PWR_COMMAND_MAX));
	change.name = name;
	change.command = has_command && *command ? command : NULL;
	if (change.pid)
		add_change(tree, &change);
	return true;
}

static bool read_thread(struct process_tree *tree, struct bytes bytes)
{
	char name[PWR_COMM_LEN];
	struct fields fields;
	void *tid, *pid;

	fields_read(&fields, bytes);
	tid = GUINT_TO_POINTER(fields_bounded(&fields, THREAD_TID, PWR_ID_MASK));
	pid = GUINT_TO_POINTER(fields_bounded(&fields, THREAD_PID, PWR_ID_MASK));
	set_comm(name, fields_bytes(&fields, THREAD_NAME));
	if (fields.bad)
		return false;
	if (tid && pid)
		g_hash_table_insert(tree->pids, tid, pid);
	if (tid && *name)
		g_hash_table_insert(tree->names, tid, (char *)intern(name));
	return true;
}

bool process_tree_read(struct perfetto *trace, const struct packet *packet, struct bytes tree)
{
	/* Old versions give no time. The recorder looks just after the events that made it look. */
	const u64 time_ns = packet->time_ns ?: trace->last_ns;
	struct message message;
	bool ok = true;

	message_open(&message, tree);
	while (ok && message_next(&message)) {
		if (message.field.number == TREE_PROCESS)
			ok = read_process(trace->processes, message_bytes(&message), time_ns);
		else if (message.field.number == TREE_THREAD)
			ok = read_thread(trace->processes, message_bytes(&message));
	}
	return ok && !message.bad;
}

const char *process_tree_thread_name(const struct process_tree *tree, u32 tid)
{
	return g_hash_table_lookup(tree->names, GUINT_TO_POINTER(tid));
}

GHashTable *process_tree_save(struct perfetto *trace)
{
	const GArray *changes = trace->processes->changes;

	for (guint i = 0; i < changes->len; i++) {
		struct process_change change = g_array_index(changes, struct process_change, i);

		if (!change.time_ns || clocks_convert(trace, PERFETTO_CLOCK_BOOT, &change.time_ns))
			translator_add_process(trace->translator, &change);
	}
	return trace->processes->pids;
}
