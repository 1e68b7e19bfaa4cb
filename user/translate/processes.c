// SPDX-License-Identifier: GPL-2.0
/*
 * Finds each thread's process where the lines have no TGID column. In order of trust, it is told by
 * a process dump, by the flags of the thread's fork, and by the pid in its own "B|pid|" markers.
 */
#include "translate/state.h"
#include "translate/translate.h"

#include "trace/readings/process_changes.h"
#include "trace/readings/thread_groups.h"

struct membership {
	struct thread_group_member member; /* its pid is 0 until that is known */
	u32 marker_pid;
	char first_name[PWR_COMM_LEN + 1];
	struct membership *sibling; /* the thread that created it in the same process, or NULL */
};

void processes_add_thread(struct translator *translator, struct traced_thread *thread,
			  u64 forked_ns)
{
	thread->membership = g_new0(struct membership, 1);
	thread->membership->member = (struct thread_group_member){ forked_ns, thread->tid };
	g_ptr_array_add(translator->memberships, thread->membership);
}

void processes_set_pid(struct traced_thread *thread, u32 pid)
{
	if (thread->membership)
		thread->membership->member.pid = pid;
}

void processes_set_name(struct traced_thread *thread)
{
	if (thread->membership && !thread->membership->first_name[0])
		memcpy(thread->membership->first_name, thread->comm, PWR_COMM_LEN);
}

void processes_clone(struct traced_thread *child, const struct traced_thread *parent,
		     bool shares_process)
{
	if (!shares_process)
		processes_set_pid(child, child->tid);
	else if (parent && parent->tid && parent != child)
		child->membership->sibling = parent->membership;
}

/* Counters and asynchronous spans are often written under another process's pid, but not these. */
void processes_read_marker(struct traced_thread *thread, const char *text)
{
	char *end;
	u64 pid;

	if (thread->membership->marker_pid || text[0] != 'B' || text[1] != '|')
		return;
	pid = g_ascii_strtoull(text + 2, &end, 10);
	if (*end == '|' && pid <= PWR_ID_MASK)
		thread->membership->marker_pid = pid;
}

/* A creator comes before its threads, so one walk each way tells them all what any of them knows. */
static void share_among_siblings(GPtrArray *memberships)
{
	for (guint i = memberships->len; i-- > 0;) {
		const struct membership *own = memberships->pdata[i];

		if (own->sibling && !own->sibling->member.pid)
			own->sibling->member.pid = own->member.pid;
	}
	for (guint i = 0; i < memberships->len; i++) {
		struct membership *own = memberships->pdata[i];

		if (own->sibling && !own->member.pid)
			own->member.pid = own->sibling->member.pid;
	}
}

static struct membership *latest_with_tid(const struct translator *translator, u32 tid)
{
	const struct traced_thread *thread = g_hash_table_lookup(translator->threads,
								 GUINT_TO_POINTER(tid));

	return thread && tid ? thread->membership : NULL;
}

static void set_if_unknown(struct membership *membership, u32 pid)
{
	if (membership && !membership->member.pid)
		membership->member.pid = pid;
}

static void infer_pids(struct translator *translator, GHashTable *dumped_pids)
{
	GPtrArray *memberships = translator->memberships;
	GHashTableIter iter;
	void *tid, *pid;

	/* The dump is made after the trace, so it is of the last thread that had each tid. */
	g_hash_table_iter_init(&iter, dumped_pids);
	while (g_hash_table_iter_next(&iter, &tid, &pid))
		set_if_unknown(latest_with_tid(translator, GPOINTER_TO_UINT(tid)),
			       GPOINTER_TO_UINT(pid));
	share_among_siblings(memberships);
	for (guint i = 0; i < memberships->len; i++) {
		struct membership *own = memberships->pdata[i];

		set_if_unknown(own, own->marker_pid);
	}
	/* A process's main thread has the pid as its tid. */
	for (guint i = 0; i < memberships->len; i++) {
		const u32 leader = ((struct membership *)memberships->pdata[i])->member.pid;

		set_if_unknown(latest_with_tid(translator, leader), leader);
	}
	share_among_siblings(memberships);
}

static u32 pid_of(void *translator, u32 tid)
{
	const struct membership *membership = latest_with_tid(translator, tid);

	return membership ? membership->member.pid : 0;
}

void translator_add_process(struct translator *translator, const struct process_change *found)
{
	if (!translator->found_processes)
		translator->found_processes = process_changes_new();
	process_change_add(translator->found_processes, found);
}

/* A process's name is its main thread's: the first for its first state, and else the last. */
static void add_found(struct translator *translator, GArray *changes, GHashTable *pids)
{
	const GArray *found = translator->found_processes;
	bool has_commands = false;

	for (guint i = 0; found && i < found->len; i++) {
		struct process_change change = g_array_index(found, struct process_change, i);
		void *pid = GUINT_TO_POINTER(change.pid);
		const struct traced_thread *leader = g_hash_table_lookup(translator->threads, pid);
		const bool is_first = g_hash_table_add(pids, pid);
		char name[PWR_COMM_LEN + 1] = "";

		if (leader)
			memcpy(name,
			       is_first && leader->membership->first_name[0] ?
				       leader->membership->first_name :
				       leader->comm,
			       PWR_COMM_LEN);
		if (*name)
			change.name = name;
		has_commands |= !!change.command;
		process_change_add(changes, &change);
	}
	if (has_commands)
		writer_property(translator->writer, "processes_found", "%u",
				g_hash_table_size(pids));
}

/* A process's other threads may run long before its main thread, which gives the name, is seen. */
static void save_first_names(struct translator *translator)
{
	g_autoptr(GArray) found = process_changes_new();
	g_autoptr(GHashTable) described = g_hash_table_new(NULL, NULL);

	add_found(translator, found, described);
	for (guint i = 0; i < translator->memberships->len; i++) {
		struct membership *own = translator->memberships->pdata[i];

		if (own->member.pid && own->member.pid == own->member.tid &&
		    !own->member.forked_ns && own->first_name[0] &&
		    !g_hash_table_contains(described, GUINT_TO_POINTER(own->member.pid)))
			process_change_add(found,
					   &(struct process_change){ .kind = PROCESS_FOUND,
								     .pid = own->member.pid,
								     .name = own->first_name });
	}
	process_changes_write(translator->writer, found, 0);
}

void processes_save(struct translator *translator, GHashTable *dumped_pids)
{
	g_autoptr(GArray) known = g_array_new(FALSE, FALSE, sizeof(struct thread_group_member));
	u64 unknown = 0;

	infer_pids(translator, dumped_pids);
	for (guint i = 0; i < translator->memberships->len; i++) {
		const struct membership *own = translator->memberships->pdata[i];

		if (own->member.tid && own->member.pid)
			g_array_append_val(known, own->member);
		else if (own->member.tid)
			unknown++;
	}
	thread_groups_write(translator->writer, (void *)known->data, known->len);
	save_first_names(translator);
	timer_sites_fill_pids(translator->sites, pid_of, translator);
	if (unknown)
		writer_property(translator->writer, "threads_without_pid", "%llu", unknown);
}
