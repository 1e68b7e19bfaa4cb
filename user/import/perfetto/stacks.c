// SPDX-License-Identifier: GPL-2.0
/*
 * A trace's frames are already named, where a result holds addresses. Each file therefore gets an
 * invented range of addresses, the same in every process, and each frame in it the next free one.
 */
#include <xxhash.h>

#include "import/perfetto/state.h"
#include "symbols/elf/identity.h"
#include "symbols/elf/names.h"
#include "symbols/image.h"

#define FILE_RANGE_BITS 32
#define MAX_BUILD_ID_BYTES 64
#define UNKNOWN_NAME "(unknown)"
#define KERNEL_PATH "/kernel"
#define WHY_UNNAMED "the recorder found no name; put an unstripped copy under --sysroot"

enum {
	CALLSTACK_FRAME = 2,
	FRAME_NAME = 2,
	FRAME_MAPPING = 3,
	FRAME_ADDRESS = 4,
	MAPPING_BUILD_ID = 2,
	MAPPING_PATH_PART = 7,
};

struct code_file {
	struct mapped_file *mapped;
	u64 base;
	u64 nr_frames;
	GHashTable *pids; /* of the processes that have been given its range */
};

struct code_frame {
	struct code_file *file; /* NULL in the kernel */
	const char *name; /* interned; NULL if the trace has none */
	u64 file_address;
	u64 address; /* the invented one; all before it is the key */
};

struct call_stack {
	struct event_sample sample;
	u32 last_pid; /* that was given its files, or EVENT_NO_TASK */
	u64 addresses[];
};

struct stacks {
	struct functions *functions;
	struct maps *maps;
	struct images images;
	GHashTable *files; /* struct mapped_file -> struct code_file */
	GPtrArray *files_in_order;
	GHashTable *frames; /* a set, as is the next */
	GHashTable *stacks;
	struct code_frame *unknown_frames[2]; /* in user code, and in the kernel */
};

static guint hash_frame(const void *key)
{
	return XXH3_64bits(key, offsetof(struct code_frame, address));
}

static gboolean same_frame(const void *a, const void *b)
{
	return !memcmp(a, b, offsetof(struct code_frame, address));
}

static size_t address_bytes(const struct call_stack *stack)
{
	return (stack->sample.nr_kernel + stack->sample.nr_user) * sizeof(u64);
}

static guint hash_stack(const void *key)
{
	const struct call_stack *stack = key;

	return XXH3_64bits(stack->addresses, address_bytes(stack));
}

static gboolean same_stack(const void *first, const void *second)
{
	const struct call_stack *a = first, *b = second;

	return address_bytes(a) == address_bytes(b) &&
	       !memcmp(a->addresses, b->addresses, address_bytes(a));
}

static void free_file(void *file)
{
	g_hash_table_unref(((struct code_file *)file)->pids);
	g_free(file);
}

struct stacks *stacks_new(struct functions *functions)
{
	struct stacks *stacks = g_new0(struct stacks, 1);

	stacks->functions = functions;
	stacks->maps = maps_new();
	images_init(&stacks->images, NULL);
	stacks->files = g_hash_table_new(NULL, NULL);
	stacks->files_in_order = g_ptr_array_new_with_free_func(free_file);
	stacks->frames = g_hash_table_new_full(hash_frame, same_frame, g_free, NULL);
	stacks->stacks = g_hash_table_new_full(hash_stack, same_stack, g_free, NULL);
	return stacks;
}

void stacks_free(struct stacks *stacks)
{
	g_hash_table_unref(stacks->stacks);
	g_hash_table_unref(stacks->frames);
	g_hash_table_unref(stacks->files);
	g_ptr_array_unref(stacks->files_in_order);
	images_clear(&stacks->images);
	maps_free(stacks->maps);
	g_free(stacks);
}

static struct code_file *file_named(struct stacks *stacks, const char *path, const char *identity)
{
	struct mapped_file *mapped = maps_file(stacks->maps, path, identity);
	struct code_file *file = g_hash_table_lookup(stacks->files, mapped);

	if (!file) {
		file = g_new0(struct code_file, 1);
		g_ptr_array_add(stacks->files_in_order, file);
		g_hash_table_insert(stacks->files, mapped, file);
		file->mapped = mapped;
		file->base = (u64)stacks->files_in_order->len << FILE_RANGE_BITS;
		file->pids = g_hash_table_new(NULL, NULL);
	}
	return file;
}

/* The numbers in a repeated field of an interned message, to be freed. */
static GArray *numbers_in(const struct interned *entry, u32 field, bool *bad)
{
	GArray *numbers = g_array_new(FALSE, FALSE, sizeof(u64));
	struct message message;

	message_open(&message, entry->contents);
	while (message_next(&message))
		if (message.field.number == field)
			message_append_uints(&message, numbers);
	*bad |= message.bad;
	return numbers;
}

static struct code_file *read_mapping(struct stacks *stacks, const struct sequence *sequence,
				      const struct interned *entry)
{
	g_autoptr(GString) path = g_string_new(NULL);
	g_autofree char *identity = NULL;
	g_autoptr(GArray) parts = NULL;
	char part[NAME_MAX + 1];
	struct bytes build_id;
	struct fields fields;

	fields_read(&fields, entry->contents);
	build_id = sequence_text(sequence, INTERNED_BUILD_IDS,
				 fields_uint(&fields, MAPPING_BUILD_ID));
	parts = numbers_in(entry, MAPPING_PATH_PART, &fields.bad);
	for (guint i = 0; i < parts->len && path->len < PATH_MAX / 2; i++) {
		bytes_to_text(sequence_text(sequence, INTERNED_PATHS, g_array_index(parts, u64, i)),
			      part, sizeof(part));
		if (*part)
			g_string_append_printf(path, "%s%s", *part == '/' ? "" : "/", part);
	}
	if (fields.bad || !path->len)
		return file_named(stacks, UNKNOWN_NAME, "");
	if (build_id.size && build_id.size <= MAX_BUILD_ID_BYTES)
		identity = identity_from_build_id(build_id.data, build_id.size);
	return file_named(stacks, path->str, identity ?: "");
}

static void add_place(struct stacks *stacks, const struct code_frame *frame, bool is_return)
{
	struct image *image = images_of_file(&stacks->images, frame->file->mapped);
	struct place *place = g_new0(struct place, 1);

	/* The unwinder has already moved a caller's address back into its call. */
	place->key = frame->address - frame->file->base - is_return;
	place->is_return = is_return;
	place->has_address = true;
	place->location.image_address = frame->file_address;
	place->location.in_libc = name_is_libc_module(image->module);
	place->location.function = frame->name;
	if (!frame->name)
		place_set_unnamed(place, frame->file_address, WHY_UNNAMED);
	g_hash_table_add(image->places, place);
	image_queue(image, place);
}

/* name may be empty. */
static struct code_frame *frame_in(struct stacks *stacks, struct code_file *file, const char *name,
				   u64 file_address)
{
	const bool in_kernel = !file || !strcmp(file->mapped->path, KERNEL_PATH);
	const struct code_frame key = {
		.file = in_kernel ? NULL : file,
		.name = !*name			   ? NULL :
			*name == '_' && !in_kernel ? name_tidy(name) :
						     intern(name),
		.file_address = in_kernel ? 0 : file_address,
	};
	struct code_frame *frame = g_hash_table_lookup(stacks->frames, &key);

	if (frame)
		return frame;
	frame = g_memdup2(&key, sizeof(key));
	g_hash_table_add(stacks->frames, frame);
	if (in_kernel) {
		frame->address =
			functions_find(stacks->functions, key.name ?: UNKNOWN_NAME)->address;
		return frame;
	}
	frame->address = file->base + ++file->nr_frames;
	add_place(stacks, frame, false);
	add_place(stacks, frame, true);
	return frame;
}

static struct code_frame *unknown_frame(struct stacks *stacks, bool in_kernel)
{
	if (!stacks->unknown_frames[in_kernel])
		stacks->unknown_frames[in_kernel] =
			frame_in(stacks, in_kernel ? NULL : file_named(stacks, UNKNOWN_NAME, ""),
				 UNKNOWN_NAME, 0);
	return stacks->unknown_frames[in_kernel];
}

/* NULL if the trace lacks it. */
static const struct code_frame *find_frame(struct stacks *stacks, const struct sequence *sequence,
					   u64 id)
{
	struct interned *entry = sequence_find(sequence, INTERNED_FRAMES, id), *mapping;
	char name[MAX_NAME_BYTES];
	struct fields fields;
	u64 address;

	if (!entry || entry->meaning)
		return entry ? entry->meaning : NULL;
	fields_read(&fields, entry->contents);
	bytes_to_text(sequence_text(sequence, INTERNED_FUNCTION_NAMES,
				    fields_uint(&fields, FRAME_NAME)),
		      name, sizeof(name));
	mapping = sequence_find(sequence, INTERNED_MAPPINGS, fields_uint(&fields, FRAME_MAPPING));
	address = fields_uint(&fields, FRAME_ADDRESS);
	if (fields.bad)
		return NULL;
	if (mapping && !mapping->meaning)
		mapping->meaning = read_mapping(stacks, sequence, mapping);
	entry->meaning = frame_in(stacks,
				  mapping ? mapping->meaning : file_named(stacks, UNKNOWN_NAME, ""),
				  name, address);
	return entry->meaning;
}

/* A result has the kernel's frames first, so any that are further out are left out. */
static void push(struct call_stack *stack, const struct code_frame *frame)
{
	struct event_sample *sample = &stack->sample;
	u16 *count = frame->file ? &sample->nr_user : &sample->nr_kernel;

	if (*count == PWR_SAMPLE_MAX_FRAMES || (!frame->file && sample->nr_user))
		return;
	stack->addresses[sample->nr_kernel + sample->nr_user] = frame->address;
	++*count;
}

static struct call_stack *empty_stack(void)
{
	struct call_stack *stack =
		g_malloc(sizeof(*stack) + sizeof(u64[2 * PWR_SAMPLE_MAX_FRAMES]));

	*stack = (struct call_stack){ .last_pid = EVENT_NO_TASK };
	return stack;
}

/* The one copy of these frames. */
static struct call_stack *keep(struct stacks *stacks, const struct call_stack *frames)
{
	struct call_stack *stack = g_hash_table_lookup(stacks->stacks, frames);

	if (!stack) {
		stack = g_memdup2(frames, sizeof(*frames) + address_bytes(frames));
		stack->sample.frames = stack->addresses;
		g_hash_table_add(stacks->stacks, stack);
	}
	return stack;
}

/* NULL if the trace lacks it, or any of its frames. */
static struct call_stack *read_callstack(struct stacks *stacks, const struct sequence *sequence,
					 const struct interned *entry)
{
	bool bad = false;
	g_autoptr(GArray) ids = numbers_in(entry, CALLSTACK_FRAME, &bad);
	g_autofree struct call_stack *stack = empty_stack();

	/* The outermost frame comes first. */
	for (guint i = ids->len; i-- > 0 && !bad;) {
		const struct code_frame *frame = find_frame(stacks, sequence,
							    g_array_index(ids, u64, i));

		if (!frame)
			return NULL;
		push(stack, frame);
	}
	return bad || !ids->len ? NULL : keep(stacks, stack);
}

/* known may be NULL. */
static struct call_stack *below_unknown_frame(struct stacks *stacks, const struct call_stack *known,
					      bool in_kernel)
{
	g_autofree struct call_stack *stack = empty_stack();

	push(stack, unknown_frame(stacks, in_kernel));
	if (known) {
		memcpy(stack->addresses + 1, known->addresses, address_bytes(known));
		stack->sample.nr_user = known->sample.nr_user;
	}
	return keep(stacks, stack);
}

static void map_files(struct stacks *stacks, struct call_stack *stack, u32 pid)
{
	const u64 *user = stack->addresses + stack->sample.nr_kernel;

	for (u32 i = 0; stack->last_pid != pid && i < stack->sample.nr_user; i++) {
		const struct code_file *file =
			stacks->files_in_order->pdata[(user[i] >> FILE_RANGE_BITS) - 1];

		if (g_hash_table_add(file->pids, GUINT_TO_POINTER(pid)))
			maps_add(stacks->maps, pid,
				 &(struct change){ .kind = CHANGE_MAP,
						   .start = file->base,
						   .end = file->base + (1ULL << FILE_RANGE_BITS),
						   .file = file->mapped });
	}
	stack->last_pid = pid;
}

const struct event_sample *stacks_find(struct stacks *stacks, const struct sequence *sequence,
				       u64 callstack_id, u32 pid, bool in_kernel, bool *is_known)
{
	struct interned *entry = sequence_find(sequence, INTERNED_CALLSTACKS, callstack_id);
	struct call_stack *stack;

	if (entry && !entry->meaning)
		entry->meaning = read_callstack(stacks, sequence, entry);
	/* Once is enough to find that it cannot be read. */
	if (entry && !entry->meaning)
		entry->contents.size = 0;
	stack = entry ? entry->meaning : NULL;
	*is_known = stack;
	/* Without the kernel's frames, its time must not pass for that of the system call's stub. */
	if (!stack || (in_kernel && !stack->sample.nr_kernel))
		stack = below_unknown_frame(stacks, stack, in_kernel);
	map_files(stacks, stack, pid);
	return &stack->sample;
}

void stacks_save(struct stacks *stacks, struct writer *writer)
{
	maps_write_all(stacks->maps, writer);
	images_save(&stacks->images, writer);
}
