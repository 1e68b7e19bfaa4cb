// SPDX-License-Identifier: GPL-2.0
/* The "proc" chunk is laid out in docs/internals/file-format.md. */
#include "trace/readings/process_changes.h"

#include "base/arrays.h"

#define CHUNK_PROCESSES CHUNK_TYPE('p', 'r', 'o', 'c')
#define BYTES_PER_CHUNK (256U << 10)
#define CUT_MARK "..."
#define FEW_CHANGES 4096

#define MAX_LOADED_CHANGES (1U << 20)
#define MAX_LOADED_BYTES (128U << 20)

static void release_texts(void *element)
{
	struct process_change *change = element;

	g_clear_pointer(&change->name, g_ref_string_release);
	g_clear_pointer(&change->command, g_ref_string_release);
	g_clear_pointer(&change->cgroup, g_ref_string_release);
}

GArray *process_changes_new(void)
{
	GArray *changes = g_array_new(FALSE, FALSE, sizeof(struct process_change));

	g_array_set_clear_func(changes, release_texts);
	return changes;
}

static struct process_change *change_at(const GArray *changes, guint index)
{
	return &g_array_index(changes, struct process_change, index);
}

static char *share_text(const char *text)
{
	return text && *text ? g_ref_string_new_intern(text) : NULL;
}

void process_change_add(GArray *changes, const struct process_change *change)
{
	struct process_change copy = *change;

	copy.name = share_text(change->name);
	copy.command = share_text(change->command);
	copy.cgroup = share_text(change->cgroup);
	g_array_append_val(changes, copy);
}

static int by_time(const void *first, const void *second)
{
	const struct process_change *a = first, *b = second;

	return (a->time_ns > b->time_ns) - (a->time_ns < b->time_ns);
}

void process_changes_sort(GArray *changes)
{
	g_array_sort(changes, by_time);
}

/* Makes change the whole state of its process, and empties the one before it, if there is one. */
static void supersede(struct process_change *change, struct process_change *before)
{
	if (before && process_change_keeps_command(change))
		change->command = g_steal_pointer(&before->command);
	if (before)
		before->pid = 0;
	if (change->kind == PWR_PROCESS_EXIT)
		change->pid = 0;
	change->kind = PROCESS_FOUND;
}

void process_changes_forget(GArray *changes, u64 time_ns)
{
	g_autoptr(GHashTable) latest = g_hash_table_new(NULL, NULL);
	const guint before = changes->len;
	guint kept = 0;

	process_changes_sort(changes);
	for (guint i = 0; i < changes->len && change_at(changes, i)->time_ns < time_ns; i++) {
		struct process_change *change = change_at(changes, i);
		void *pid = GUINT_TO_POINTER(change->pid);

		supersede(change, g_hash_table_lookup(latest, pid));
		g_hash_table_insert(latest, pid, change);
	}
	/* The emptied ones are swapped to the end, where shortening the array releases them. */
	for (guint i = 0; i < changes->len; i++) {
		const struct process_change change = *change_at(changes, i);

		if (!change.pid)
			continue;
		*change_at(changes, i) = *change_at(changes, kept);
		*change_at(changes, kept++) = change;
	}
	g_array_set_size(changes, kept);
	/* That takes a copy, which would add to the peak of a burst that is not over. */
	if (kept <= FEW_CHANGES || kept <= before / 2)
		array_release_spare_room(changes);
}

char *process_command_line(const char *arguments, size_t size)
{
	char *line = g_malloc0(size + sizeof(CUT_MARK));

	for (size_t i = 0; i < size; i++)
		line[i] = arguments[i] ?: ' ';
	/* A process that sets its own title pads it to the length of its arguments. */
	g_strchomp(line);
	if (size >= PWR_COMMAND_MAX && arguments[size - 1])
		g_strlcat(line, CUT_MARK, size + sizeof(CUT_MARK));
	return line;
}

void process_changes_write(struct writer *writer, const GArray *changes, guint first)
{
	g_autoptr(GByteArray) out = g_byte_array_new();
	g_autoptr(GByteArray) entry = g_byte_array_new();

	for (guint i = first; i < changes->len; i++) {
		const struct process_change *change = change_at(changes, i);

		put_uint(entry, change->kind);
		put_uint(entry, change->time_ns);
		put_uint(entry, change->pid);
		put_uint(entry, change->parent);
		put_string(entry, change->name);
		put_string(entry, change->command);
		put_string(entry, change->cgroup);
		put_entry(out, entry);
		if (i + 1 == changes->len || out->len >= BYTES_PER_CHUNK) {
			writer_chunk(writer, CHUNK_PROCESSES, out->data, out->len);
			g_byte_array_set_size(out, 0);
		}
	}
}

struct loading {
	GArray *changes;
	u64 bytes;
	bool is_cut;
};

/* room has size bytes. */
static char *get_text(struct cursor *entry, char *room, size_t size)
{
	const struct cursor bytes = get_bytes(entry);
	const size_t length = MIN(cursor_left(&bytes), size - 1);

	entry->bad |= length < cursor_left(&bytes);
	memcpy(room, bytes.at, length);
	room[length] = '\0';
	return room;
}

static bool parse_change(struct loading *loading, struct cursor *entry)
{
	char name[PWR_COMM_LEN + 1], command[PWR_COMMAND_MAX + sizeof(CUT_MARK)];
	char cgroup[PWR_CGROUP_MAX + 1];
	struct process_change change = { .kind = get_bounded(entry, UINT32_MAX) };

	/* A later version may know more kinds. */
	if (change.kind > PWR_PROCESS_EXIT)
		return !entry->bad;
	change.time_ns = get_bounded(entry, MAX_TIME_NS);
	change.pid = get_bounded(entry, PWR_ID_MASK);
	change.parent = get_bounded(entry, PWR_ID_MASK);
	change.name = get_text(entry, name, sizeof(name));
	change.command = get_text(entry, command, sizeof(command));
	change.cgroup = get_text(entry, cgroup, sizeof(cgroup));
	if (entry->bad || !change.pid)
		return false;
	process_change_add(loading->changes, &change);
	return true;
}

/* A very long capture still opens, without what does not fit. */
static bool parse_chunk(void *context, struct cursor *payload)
{
	struct loading *loading = context;

	while (cursor_left(payload) && !loading->is_cut) {
		struct cursor entry = get_bytes(payload);

		loading->bytes += cursor_left(&entry);
		loading->is_cut = loading->changes->len == MAX_LOADED_CHANGES ||
				  loading->bytes > MAX_LOADED_BYTES;
		if (payload->bad || (!loading->is_cut && !parse_change(loading, &entry)))
			return false;
	}
	return true;
}

GArray *process_changes_read(const struct result *result, bool *is_cut, GError **error)
{
	g_autoptr(GArray) changes = process_changes_new();
	struct loading loading = { changes };

	if (!result_read_chunks(result, CHUNK_PROCESSES, parse_chunk, &loading, error))
		return NULL;
	*is_cut = loading.is_cut;
	process_changes_sort(changes);
	return g_steal_pointer(&changes);
}
