// SPDX-License-Identifier: GPL-2.0
#include "import/perf_data/threads.h"

#include "import/ftrace/perf_script.h"

struct named_thread {
	u32 pid;
	char comm[PWR_COMM_LEN];
	bool is_introduced;
};

void threads_init(struct threads *threads, struct translator *translator)
{
	*threads = (struct threads){ g_hash_table_new_full(NULL, NULL, NULL, g_free), translator };
}

void threads_clear(struct threads *threads)
{
	g_hash_table_unref(threads->by_tid);
}

static struct named_thread *thread_of(struct threads *threads, u32 tid)
{
	struct named_thread *thread = g_hash_table_lookup(threads->by_tid, GUINT_TO_POINTER(tid));

	if (!thread) {
		thread = g_new0(struct named_thread, 1);
		g_hash_table_insert(threads->by_tid, GUINT_TO_POINTER(tid), thread);
	}
	return thread;
}

static bool is_id(u32 id)
{
	return id && id <= PWR_ID_MASK;
}

/* For FT_FORK and FT_RENAME, which are about a thread that need not be running. */
static void tell_of(struct threads *threads, const struct perf_record *now, u8 type, u32 tid)
{
	struct ftrace_record record = { .time_ns = now->time_ns,
					.cpu = now->cpu,
					.tid = EVENT_NO_TASK,
					.id = tid,
					.type = type };

	memcpy(record.other_comm, thread_of(threads, tid)->comm, PWR_COMM_LEN);
	translator_add(threads->translator, &record);
}

static bool read_name(struct threads *threads, struct bytes in)
{
	struct named_thread named = { take_u32(&in) };
	const u32 tid = take_u32(&in);
	const char *name = take_text(&in);
	const size_t length = strlen(name);

	/* simpleperf gives an app's whole name. Android keeps the end of that as the thread's. */
	g_strlcpy(named.comm, name + length - MIN(length, PWR_COMM_LEN - 1U), PWR_COMM_LEN);
	if (!in.bad && is_id(tid))
		*thread_of(threads, tid) = named;
	return !in.bad;
}

bool threads_read(struct threads *threads, const struct perf_record *record)
{
	struct bytes in = record->body;
	struct named_thread *child;
	u32 pid, tid, parent;

	if (record->type == PERF_RECORD_COMM)
		return read_name(threads, in);
	pid = take_u32(&in);
	take_u32(&in);
	tid = take_u32(&in);
	parent = take_u32(&in);
	/* One without a time is of a thread that perf found running, and a COMM names that. */
	if (!take_u64(&in) || !is_id(tid))
		return !in.bad;
	child = thread_of(threads, tid);
	*child = *thread_of(threads, parent);
	child->pid = pid;
	child->is_introduced = false;
	tell_of(threads, record, FT_FORK, tid);
	return true;
}

void threads_introduce(struct threads *threads, const struct perf_record *sample)
{
	struct named_thread *thread = is_id(sample->tid) ? thread_of(threads, sample->tid) : NULL;
	struct ftrace_record record;

	if (!thread || thread->is_introduced)
		return;
	record = (struct ftrace_record){ .time_ns = sample->time_ns,
					 .cpu = sample->cpu,
					 .tid = sample->tid };
	thread->is_introduced = true;
	if (is_id(sample->pid))
		thread->pid = record.pid = sample->pid;
	if (perf_comm_is_exact(thread->comm))
		record.flags = FT_EXACT_COMM;
	memcpy(record.comm, thread->comm, PWR_COMM_LEN);
	/* A process has the name of its main thread, which may never run. */
	if (record.pid && !thread_of(threads, record.pid)->is_introduced)
		tell_of(threads, sample, FT_RENAME, record.pid);
	translator_add(threads->translator, &record);
}

GHashTable *threads_pids(const struct threads *threads)
{
	GHashTable *pids = g_hash_table_new(NULL, NULL);
	struct named_thread *thread;
	GHashTableIter iter;
	void *tid;

	g_hash_table_iter_init(&iter, threads->by_tid);
	while (g_hash_table_iter_next(&iter, &tid, (void **)&thread))
		if (is_id(thread->pid))
			g_hash_table_insert(pids, tid, GUINT_TO_POINTER(thread->pid));
	return pids;
}
