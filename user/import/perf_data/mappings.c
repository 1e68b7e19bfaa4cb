// SPDX-License-Identifier: GPL-2.0
/* What each process had mapped. It is held until the scan ends, since build IDs may come last. */
#include "import/perf_data/kernel_symbols.h"
#include "import/perf_data/recording.h"
#include "symbols/kernel_build.h"

#define BUILD_ID_BYTES 20
#define MISC_HAS_BUILD_ID (1U << 14)
#define MISC_HAS_ID_SIZE (1U << 15)
/* simpleperf marks compiled Java so, and lists its functions by address. */
#define PROT_LISTED_BY_ADDRESS 0x4000
#define KERNEL_PID G_MAXUINT32
#define KERNEL_PATH "[kernel.kallsyms]"
#define DELETED_SUFFIX " (deleted)"
/* Code is remembered in granules of this size, so many of them for one mapping and for all. */
#define GRANULE_BITS 16
#define MAX_GRANULES_EACH (1U << 14)
#define MAX_GRANULES (1U << 20)

struct held_change {
	u32 pid;
	struct change change;
	const char *path; /* this and the next are interned, and only for a mapping */
	const char *identity; /* NULL unless the record had it */
	struct mapped_inode inode;
};

struct mappings {
	GArray *changes;
	GHashTable *identities; /* path -> build ID, both interned */
	GHashTable *granules; /* empty unless samples have copies of stacks */
	u32 nr_marked;
};

struct mappings *mappings_new(void)
{
	struct mappings *mappings = g_new0(struct mappings, 1);

	mappings->changes = g_array_new(FALSE, FALSE, sizeof(struct held_change));
	mappings->identities = g_hash_table_new(NULL, NULL);
	mappings->granules = g_hash_table_new(NULL, NULL);
	return mappings;
}

void mappings_free(struct mappings *mappings)
{
	g_array_unref(mappings->changes);
	g_hash_table_unref(mappings->identities);
	g_hash_table_unref(mappings->granules);
	g_free(mappings);
}

/* Before Linux 5.10 a shorter ID was padded with zeros, and its size was not kept: that is 0. */
static const char *identity_from(struct bytes id, size_t size)
{
	g_autofree char *identity = NULL;

	if (id.bad || size > id.left)
		return NULL;
	if (!size)
		for (size = id.left; size && !load_number(id.at + size - 4, 4, false);)
			size -= 4;
	identity = identity_from_build_id(id.at, size);
	return size > 1 ? intern(identity) : NULL;
}

static const char *intern_path(const char *path)
{
	g_autofree char *own = g_strndup(path, MIN(strlen(path), PATH_MAX));

	if (g_str_has_suffix(own, DELETED_SUFFIX))
		own[strlen(own) - strlen(DELETED_SUFFIX)] = '\0';
	return intern(own);
}

static bool read_build_id(struct recording *recording, const struct perf_record *record)
{
	GHashTable *identities = recording->mappings->identities;
	const char *identity, *path, *known;
	struct bytes in = record->body, id;
	size_t size;

	take_u32(&in);
	id = take_bytes(&in, BUILD_ID_BYTES);
	size = take_number(&in, 1);
	take_bytes(&in, 3);
	identity = identity_from(id, record->misc & MISC_HAS_ID_SIZE ? size : 0);
	path = intern_path(take_text(&in));
	if (in.bad || !identity || record_mode(record) > PERF_RECORD_MISC_USER)
		return !in.bad;
	if (record_mode(record) == PERF_RECORD_MISC_KERNEL || !strcmp(path, KERNEL_PATH)) {
		kernel_symbols_add_build(recording->kernel, kernel_module_at(path), identity);
		return true;
	}
	/* Two builds under one path cannot be told apart. */
	known = g_hash_table_lookup(identities, path);
	g_hash_table_insert(identities, (char *)path,
			    (char *)(known && known != identity ? IDENTITY_UNRECORDED : identity));
	return true;
}

/* The kernel's own mapping is named after a symbol, whose address takes the place of the offset. */
static void add_kernel_mapping(struct recording *recording, const struct held_change *held)
{
	const char *module = kernel_module_at(held->path);

	if (g_str_has_prefix(held->path, KERNEL_PATH))
		kernel_symbols_add_anchor(recording->kernel, held->path + strlen(KERNEL_PATH),
					  held->change.file_offset);
	if (held->identity)
		kernel_symbols_add_build(recording->kernel, module, held->identity);
	kernel_symbols_add_module(recording->kernel, module, held->change.start, held->change.end);
}

static void read_file_id(struct held_change *held, u16 misc, struct bytes *in)
{
	if (misc & MISC_HAS_BUILD_ID) {
		const size_t size = take_number(in, 1);

		take_bytes(in, 3);
		held->identity = identity_from(take_bytes(in, BUILD_ID_BYTES), size);
		return;
	}
	held->inode.major = take_u32(in);
	held->inode.minor = take_u32(in);
	held->inode.number = take_u64(in);
	held->inode.generation = take_u64(in);
}

static bool read_mapping(struct recording *recording, const struct perf_record *record)
{
	struct held_change held = { .change = { record->time_ns, CHANGE_MAP } };
	struct change *change = &held.change;
	struct bytes in = record->body;
	u64 size;

	held.pid = take_u32(&in);
	take_u32(&in);
	change->start = take_u64(&in);
	size = take_u64(&in);
	change->end = change->start + MIN(size, G_MAXUINT64 - change->start);
	change->file_offset = take_u64(&in);
	if (record->type == PERF_RECORD_MMAP2) {
		read_file_id(&held, record->misc, &in);
		if (take_u32(&in) & PROT_LISTED_BY_ADDRESS)
			change->file_offset = change->start;
		take_u32(&in);
	}
	held.path = intern_path(take_text(&in));
	if (in.bad || record->misc & PERF_RECORD_MISC_MMAP_DATA)
		return !in.bad;
	if (record_mode(record) == PERF_RECORD_MISC_KERNEL ||
	    (!record_mode(record) && held.pid == KERNEL_PID))
		add_kernel_mapping(recording, &held);
	else if (record_mode(record) <= PERF_RECORD_MISC_USER)
		g_array_append_val(recording->mappings->changes, held);
	return true;
}

/* perf also invents a fork, with no time, for each thread that it finds running. */
static bool read_task_change(struct recording *recording, const struct perf_record *record)
{
	struct held_change held = { .change.time_ns = record->time_ns };
	struct bytes in = record->body;
	bool is_change;

	held.pid = take_u32(&in);
	if (record->type == PERF_RECORD_COMM) {
		held.change.kind = CHANGE_EXEC;
		is_change = record->misc & PERF_RECORD_MISC_COMM_EXEC;
	} else {
		held.change.kind = record->type == PERF_RECORD_FORK ? CHANGE_FORK : CHANGE_EXIT;
		held.change.parent = take_u32(&in);
		is_change = take_u32(&in) == held.pid;
		take_u32(&in);
		is_change = take_u64(&in) && is_change && held.pid != held.change.parent;
	}
	if (is_change && !in.bad)
		g_array_append_val(recording->mappings->changes, held);
	return !in.bad;
}

bool mappings_read(struct recording *recording, const struct perf_record *record)
{
	if (record->type == RECORD_BUILD_ID)
		return read_build_id(recording, record);
	if (record->type == PERF_RECORD_MMAP || record->type == PERF_RECORD_MMAP2)
		return read_mapping(recording, record);
	return read_task_change(recording, record);
}

static void mark_granules(struct mappings *mappings, const struct change *mapping)
{
	const u64 first = mapping->start >> GRANULE_BITS;
	const u64 last = MIN(mapping->end >> GRANULE_BITS, first + MAX_GRANULES_EACH);

	for (u64 granule = first; granule <= last && mappings->nr_marked < MAX_GRANULES;
	     granule++) {
		g_hash_table_add(mappings->granules, GSIZE_TO_POINTER(granule));
		mappings->nr_marked++;
	}
}

bool mappings_may_hold(const struct mappings *mappings, u64 address)
{
	return address >> GRANULE_BITS &&
	       (mappings->nr_marked == MAX_GRANULES ||
		g_hash_table_contains(mappings->granules,
				      GSIZE_TO_POINTER(address >> GRANULE_BITS)));
}

static bool has_stack_copies(const struct recording *recording)
{
	for (guint i = 0; i < recording->events->len; i++)
		if (((struct recorded_event *)recording->events->pdata[i])->sample_type &
		    PERF_SAMPLE_STACK_USER)
			return true;
	return false;
}

/* A file is mapped by many processes, so the last answer for each path is kept in examined. */
static void identify_here(const struct recording *recording, GHashTable *examined,
			  struct held_change *held)
{
	const struct held_change *last = g_hash_table_lookup(examined, held->path);

	if (last && !memcmp(&last->inode, &held->inode, sizeof(held->inode)))
		held->identity = last->identity;
	else
		held->identity = identity_if_unchanged(recording, held->path, &held->inode);
	g_hash_table_insert(examined, (char *)held->path, held);
}

static void set_file(struct recording *recording, struct held_change *held)
{
	struct maps *maps = symbols_maps(recording->symbols);

	if (!held->identity && maps_path_is_memory(held->path)) {
		held->change.file_offset = held->change.start;
		held->change.file = maps_file(maps, JIT_PATH, "");
	} else {
		held->change.file = maps_file(maps, held->path,
					      held->identity ?: IDENTITY_UNRECORDED);
	}
}

void mappings_settle(struct recording *recording)
{
	const bool needs_granules = has_stack_copies(recording);
	struct mappings *mappings = recording->mappings;
	const bool may_identify_here = recording_is_of_this_machine(recording);
	g_autoptr(GHashTable) examined = g_hash_table_new(NULL, NULL);

	for (guint i = 0; i < mappings->changes->len; i++) {
		struct held_change *held = &g_array_index(mappings->changes, struct held_change, i);

		if (held->path && !held->identity)
			held->identity = g_hash_table_lookup(mappings->identities, held->path);
		if (held->path && !held->identity && may_identify_here)
			identify_here(recording, examined, held);
		if (held->path)
			set_file(recording, held);
		if (held->path && needs_granules)
			mark_granules(mappings, &held->change);
		maps_add(symbols_maps(recording->symbols), held->pid, &held->change);
	}
}
