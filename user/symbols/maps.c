// SPDX-License-Identifier: GPL-2.0
#include "symbols/maps.h"

#define MAX_FORK_DEPTH 1024
/* Four times the kernel's default limit on a process's mappings. */
#define MAX_SCANNED_CHANGES (1U << 18)
#define REPEAT_WINDOW 256
#define MAX_GAPS 1024
/* After a gap the reader takes a new snapshot of the mappings, which this leaves time for. */
#define GAP_KEPT_NS (60 * NSEC_PER_SEC)

#if !GLIB_CHECK_VERSION(2, 82, 0)
#define g_sort_array g_qsort_with_data
#endif

#define change_at(process, index) (&(process)->changes[index])
#define gap_at(maps, index) (&g_array_index((maps)->gaps, struct gap, index))

static guint hash_file(const void *data)
{
	const struct mapped_file *file = data;

	return g_str_hash(file->path) ^ g_str_hash(file->identity);
}

static gboolean same_file(const void *left, const void *right)
{
	const struct mapped_file *a = left, *b = right;

	return !strcmp(a->path, b->path) && !strcmp(a->identity, b->identity);
}

static void free_file(void *data)
{
	struct mapped_file *file = data;

	g_free(file->path);
	g_free(file->identity);
	g_free(file);
}

static void free_process(void *data)
{
	struct process *process = data;

	g_free(process->changes);
	g_free(process);
}

static GHashTable *processes_new(void)
{
	return g_hash_table_new_full(NULL, NULL, NULL, free_process);
}

static void append_change(struct process *process, const struct change *change)
{
	if (process->nr_changes == process->room) {
		process->room = MAX(2 * process->room, 2);
		process->changes = g_renew(struct change, process->changes, process->room);
	}
	process->changes[process->nr_changes++] = *change;
}

struct maps *maps_new(void)
{
	struct maps *maps = g_new0(struct maps, 1);

	maps->processes = processes_new();
	maps->files = g_hash_table_new_full(hash_file, same_file, free_file, NULL);
	maps->gaps = g_array_new(false, false, sizeof(struct gap));
	return maps;
}

void maps_free(struct maps *maps)
{
	g_hash_table_unref(maps->processes);
	g_hash_table_unref(maps->files);
	g_array_unref(maps->gaps);
	g_free(maps);
}

bool maps_path_is_memory(const char *path)
{
	static const char *const memory[] = {
		"//anon",  "[anon",	"[heap]",      "[stack]",	 "/SYSV",
		"/memfd:", "/dev/zero", "/dev/ashmem", "/anon_hugepage",
	};

	for (size_t i = 0; i < G_N_ELEMENTS(memory); i++)
		if (g_str_has_prefix(path, memory[i]))
			return true;
	return !path[0];
}

struct mapped_file *maps_file(struct maps *maps, const char *path, const char *identity)
{
	const struct mapped_file key = { .path = (char *)path, .identity = (char *)identity };
	struct mapped_file *file = g_hash_table_lookup(maps->files, &key);

	if (!file) {
		file = g_new0(struct mapped_file, 1);
		file->path = g_strdup(path);
		file->identity = g_strdup(identity);
		g_hash_table_add(maps->files, file);
	}
	return file;
}

void maps_add(struct maps *maps, u32 pid, const struct change *change)
{
	struct process *process = g_hash_table_lookup(maps->processes, GUINT_TO_POINTER(pid));

	if (!process) {
		process = g_new0(struct process, 1);
		process->pid = pid;
		process->sorted = true;
		g_hash_table_insert(maps->processes, GUINT_TO_POINTER(pid), process);
	} else if (change->time_ns < change_at(process, process->nr_changes - 1)->time_ns) {
		process->sorted = false;
	}
	append_change(process, change);
}

/*
 * A wider gap can only cost names, never give wrong ones. So a gap that is out of order, or one
 * too many, is merged into its neighbour.
 */
void maps_add_gap(struct maps *maps, struct gap gap)
{
	while (maps->gaps->len) {
		const struct gap *last = gap_at(maps, maps->gaps->len - 1);

		if (last->until_ns < gap.from_ns && maps->gaps->len < MAX_GAPS)
			break;
		gap.from_ns = MIN(gap.from_ns, last->from_ns);
		gap.until_ns = MAX(gap.until_ns, last->until_ns);
		g_array_set_size(maps->gaps, maps->gaps->len - 1);
	}
	g_array_append_val(maps->gaps, gap);
}

static bool gap_between(const struct maps *maps, u64 from_ns, u64 until_ns)
{
	for (guint i = 0; i < maps->gaps->len; i++) {
		if (gap_at(maps, i)->from_ns <= until_ns && gap_at(maps, i)->until_ns > from_ns)
			return true;
	}
	return false;
}

static int compare_times(const void *left, const void *right, void *unused)
{
	const struct change *a = left, *b = right;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

static struct process *find_process(struct maps *maps, u32 pid)
{
	struct process *process = g_hash_table_lookup(maps->processes, GUINT_TO_POINTER(pid));

	if (process && !process->sorted) {
		g_sort_array(process->changes, process->nr_changes, sizeof(struct change),
			     compare_times, NULL);
		process->sorted = true;
	}
	return process;
}

static guint count_until(const struct process *process, u64 time_ns)
{
	guint low = 0, high = process->nr_changes;

	while (low < high) {
		guint middle = low + (high - low) / 2;

		if (change_at(process, middle)->time_ns <= time_ns)
			low = middle + 1;
		else
			high = middle;
	}
	return low;
}

static bool starts_afresh(const struct change *change)
{
	return change->kind != CHANGE_MAP && change->kind != CHANGE_EXIT;
}

static bool holds(const struct change *change, u64 address)
{
	return change->kind == CHANGE_MAP && address >= change->start && address < change->end;
}

static bool same_contents(const struct change *a, const struct change *b)
{
	return a->file == b->file && a->start - a->file_offset == b->start - b->file_offset;
}

bool maps_is_repeat(struct maps *maps, u32 pid, const struct change *change)
{
	const struct process *process = find_process(maps, pid);
	guint count = process ? process->nr_changes : 0;

	for (guint i = count; i-- && count - i <= REPEAT_WINDOW;) {
		const struct change *old = change_at(process, i);

		if (old->kind != CHANGE_MAP || old->time_ns > change->time_ns)
			break;
		if (old->start < change->end && change->start < old->end)
			return old->start <= change->start && old->end >= change->end &&
			       same_contents(old, change);
	}
	return false;
}

/* Goes back through a process's history, and from a fork on through its parent's. */
struct history {
	struct maps *maps;
	struct process *process;
	guint left;
	u32 depth;
	u32 steps;
};

static void history_enter(struct history *history, u32 pid, u64 time_ns)
{
	history->process = find_process(history->maps, pid);
	history->left = history->process ? count_until(history->process, time_ns) : 0;
	if (history->process)
		history->process->consulted = true;
}

static const struct change *history_previous(struct history *history)
{
	const struct change *change;

	if (!history->left || history->steps++ == MAX_SCANNED_CHANGES)
		return NULL;
	change = change_at(history->process, --history->left);
	if (change->kind == CHANGE_FORK && history->depth++ < MAX_FORK_DEPTH)
		history_enter(history, change->parent, change->time_ns);
	else if (starts_afresh(change))
		history->left = 0;
	return change;
}

/*
 * Finds the next change that affects address, after which the answer no longer holds. Returns that
 * change if it is a mapping made by the same program.
 */
static const struct change *look_ahead(const struct process *process, guint from, u64 address,
				       struct map_answer *answer)
{
	for (guint i = from; process && i < process->nr_changes; i++) {
		const struct change *change = change_at(process, i);
		bool give_up = i - from == MAX_SCANNED_CHANGES;

		if (!give_up && !starts_afresh(change) && !holds(change, address))
			continue;
		answer->until_ns = MIN(answer->until_ns, change->time_ns);
		if (give_up || change->kind != CHANGE_SNAPSHOT)
			return holds(change, address) ? change : NULL;
	}
	return NULL;
}

static void stop_at_gaps(const struct maps *maps, u64 time_ns, struct map_answer *answer)
{
	for (guint i = 0; i < maps->gaps->len; i++) {
		u64 edge = gap_at(maps, i)->from_ns;

		if (edge <= time_ns)
			answer->from_ns = MAX(answer->from_ns, edge);
		else
			answer->until_ns = MIN(answer->until_ns, edge);
	}
}

struct map_answer maps_find(struct maps *maps, u32 pid, u64 address, u64 time_ns)
{
	struct map_answer answer = { .until_ns = UINT64_MAX };
	struct history history = { .maps = maps };
	const struct change *change, *next;
	u64 known_since_ns = 0;

	history_enter(&history, pid, time_ns);
	next = look_ahead(history.process, history.left, address, &answer);
	while ((change = history_previous(&history))) {
		if (!starts_afresh(change) && !holds(change, address))
			continue;
		known_since_ns = change->time_ns;
		answer.from_ns = MAX(answer.from_ns, change->time_ns);
		if (change->kind == CHANGE_MAP)
			break;
	}
	stop_at_gaps(maps, time_ns, &answer);
	/* A mapping that is the same on both sides of a gap is taken to have lasted. */
	answer.lost = gap_between(maps, known_since_ns, time_ns) &&
		      !(change && next && same_contents(change, next));
	if (change && !answer.lost) {
		answer.file = change->file;
		answer.file_offset = address - change->start + change->file_offset;
	}
	return answer;
}

struct gap maps_lifetime(struct maps *maps, u32 pid, u64 time_ns)
{
	const struct process *process = find_process(maps, pid);
	struct gap life = { .from_ns = time_ns, .until_ns = UINT64_MAX };

	for (guint i = 0; process && i < process->nr_changes; i++) {
		const struct change *change = change_at(process, i);
		bool is_birth = change->kind == CHANGE_EXEC || change->kind == CHANGE_FORK;

		if (change->time_ns <= time_ns && (is_birth || !i)) {
			life.from_ns = change->time_ns;
		} else if (change->time_ns > time_ns && (is_birth || change->kind == CHANGE_EXIT)) {
			life.until_ns = change->time_ns;
			break;
		}
	}
	return life;
}

/* When the program that ran after the first count changes started, as far as is known. */
static u64 started_afresh_ns(const struct process *process, guint count)
{
	while (count > 1 && !starts_afresh(change_at(process, count - 1)))
		count--;
	return change_at(process, count - 1)->time_ns;
}

/*
 * Shortens a process's history: drops what came before its last exec and the mappings that were
 * replaced, and copies in what it inherited, so that its parent can be freed. Mappings keep their
 * times, because a site is looked up at the time of its first sight.
 */
static struct process *fold_history(struct maps *maps, struct process *process, u64 time_ns)
{
	g_autoptr(GHashTable) ends = g_hash_table_new(NULL, NULL);
	g_autoptr(GPtrArray) newest_first = g_ptr_array_new();
	struct process *folded = g_new(struct process, 1);
	struct change snapshot = { .kind = CHANGE_SNAPSHOT };
	struct history history = { .maps = maps };
	const struct change *change;
	guint count;

	history_enter(&history, process->pid, time_ns);
	count = history.left;
	*folded = (struct process){ process->pid, true, process->consulted, process->saved };
	if (count) {
		snapshot.time_ns = started_afresh_ns(process, count);
		append_change(folded, &snapshot);
	}
	while ((change = history_previous(&history))) {
		void *start = GSIZE_TO_POINTER(change->start);
		bool replaced = GPOINTER_TO_SIZE(g_hash_table_lookup(ends, start)) >= change->end;

		if (history.depth && gap_between(maps, change->time_ns, snapshot.time_ns))
			break;
		if (change->kind == CHANGE_MAP && !replaced)
			g_hash_table_insert(ends, start, GSIZE_TO_POINTER(change->end));
		else if (change->kind != CHANGE_EXIT || history.depth)
			continue;
		g_ptr_array_add(newest_first, (void *)change);
	}
	for (guint i = newest_first->len; i--;) {
		struct change copy = *(const struct change *)newest_first->pdata[i];

		copy.time_ns = MAX(copy.time_ns, snapshot.time_ns);
		append_change(folded, &copy);
	}
	while (count < process->nr_changes)
		append_change(folded, change_at(process, count++));
	return folded;
}

static bool ended_before(const struct process *process, u64 time_ns)
{
	if (change_at(process, process->nr_changes - 1)->time_ns >= time_ns)
		return false;
	for (guint i = process->nr_changes; i-- && !starts_afresh(change_at(process, i));) {
		if (change_at(process, i)->kind == CHANGE_EXIT)
			return true;
	}
	return false;
}

bool maps_ended_before(struct maps *maps, u32 pid, u64 time_ns)
{
	return ended_before(find_process(maps, pid), time_ns);
}

void maps_visit(struct maps *maps, u32 pid, mapping_visitor visit, void *context)
{
	struct history history = { .maps = maps };
	const struct change *change;

	history_enter(&history, pid, G_MAXINT64);
	while ((change = history_previous(&history)))
		if (change->kind == CHANGE_MAP)
			visit(context, pid, change);
}

static gboolean sweep_file(void *key, void *value, void *unused)
{
	struct mapped_file *file = key;
	bool in_use = file->in_use;

	file->in_use = false;
	return !in_use;
}

void maps_forget(struct maps *maps, u64 time_ns, bool (*exists)(u32 pid))
{
	GHashTable *kept = processes_new();
	struct process *process;
	GHashTableIter iter;

	/* Children read their parents' histories, so none is replaced until all are folded. */
	g_hash_table_iter_init(&iter, maps->processes);
	while (g_hash_table_iter_next(&iter, NULL, (void **)&process)) {
		struct process *folded;

		if (maps_ended_before(maps, process->pid, time_ns) && !exists(process->pid))
			continue;
		folded = fold_history(maps, process, time_ns);
		g_hash_table_insert(kept, GUINT_TO_POINTER(folded->pid), folded);
		for (guint i = 0; i < folded->nr_changes; i++) {
			if (change_at(folded, i)->file)
				change_at(folded, i)->file->in_use = true;
		}
	}
	g_hash_table_unref(maps->processes);
	maps->processes = kept;
	g_hash_table_foreach_remove(maps->files, sweep_file, NULL);
	while (maps->gaps->len && gap_at(maps, 0)->until_ns + GAP_KEPT_NS < time_ns)
		g_array_remove_index(maps->gaps, 0);
}
