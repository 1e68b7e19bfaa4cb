// SPDX-License-Identifier: GPL-2.0
#include "symbols/image.h"

#include "symbols/jit.h"
#include "symbols/listed_code.h"
#include "symbols/elf/names.h"
#include "symbols/elf/package.h"
#include "symbols/files/proxy.h"

/* Each takes up to three descriptors, of the 1,024 that a process usually gets. */
#define MAX_OPEN_BINARIES 160

static guint hash_image(const void *data)
{
	const struct image *image = data;

	return g_direct_hash(image->path) * 31 + g_direct_hash(image->identity);
}

static gboolean same_image(const void *left, const void *right)
{
	const struct image *a = left, *b = right;

	return a->path == b->path && a->identity == b->identity;
}

static void free_place(void *place)
{
	place_clear(place);
	g_free(place);
}

static void free_image(void *data)
{
	struct image *image = data;

	g_hash_table_unref(image->places);
	g_ptr_array_unref(image->unsaved);
	g_clear_pointer(&image->jit_map, g_array_unref);
	binary_close(image->binary);
	g_free(image);
}

void images_init(struct images *images, struct search *search)
{
	*images = (struct images){
		.search = search,
		.by_name = g_hash_table_new(hash_image, same_image),
		.all = g_ptr_array_new_with_free_func(free_image),
	};
}

void images_clear(struct images *images)
{
	g_queue_clear(&images->open);
	g_hash_table_unref(images->by_name);
	g_ptr_array_unref(images->all);
}

static struct image *get_image(struct images *images, const char *path, const char *identity)
{
	struct image key = { .path = intern(path), .identity = intern(identity) };
	struct image *image = g_hash_table_lookup(images->by_name, &key);
	const char *slash = strrchr(path, '/');

	if (image)
		return image;
	image = g_memdup2(&key, sizeof(key));
	image->module = intern(slash && slash[1] ? slash + 1 : path);
	image->places = place_table_new(free_place);
	image->unsaved = g_ptr_array_new();
	g_hash_table_add(images->by_name, image);
	g_ptr_array_add(images->all, image);
	return image;
}

struct image *images_of_file(struct images *images, struct mapped_file *file)
{
	if (!file->image)
		file->image = get_image(images, file->path, file->identity);
	return file->image;
}

struct image *images_of_jit(struct images *images, u32 pid, struct gap life)
{
	g_autofree char *identity = g_strdup_printf("%u:%llu", pid, life.from_ns);
	struct image *image = get_image(images, JIT_PATH, identity);

	image->jit_pid = pid;
	image->jit_life = life;
	return image;
}

struct image *images_of_nothing(struct images *images, const char *why)
{
	struct image *image = get_image(images, UNKNOWN_PATH, why);

	image->why_absent = why;
	return image;
}

static const char *explain_absence(const struct image *image, bool met_silence)
{
	if (!strcmp(image->identity, IDENTITY_UNANSWERED))
		return "its file system did not answer; capture again once it does";
	if (!strcmp(image->identity, IDENTITY_UNRECORDED))
		return "the imported file has no build ID for it; import a perf.data that was recorded with 'perf record --buildid-mmap'";
	if (!image->identity[0])
		return "not an ELF file, or gone before it could be identified";
	if (!strcmp(image->path, VDSO_PATH))
		return "belongs to another kernel; put its vdso.so under --sysroot";
	if (met_silence)
		return "a file system that may have it did not answer; put a copy under --sysroot";
	if (is_readable(image->path))
		return "the file here is another build; put the one that ran under --sysroot";
	return "deleted, unreadable or not on this machine; put a copy under --sysroot";
}

struct binary *image_binary(struct images *images, struct image *image)
{
	const u64 nr_refusals = proxy_nr_refusals();

	if (image->binary || image->why_absent)
		return image->binary;
	if (image->identity[0] && strcmp(image->identity, IDENTITY_UNANSWERED) &&
	    strcmp(image->identity, IDENTITY_UNRECORDED))
		image->binary =
			binary_open(images->search, image->path, image->identity,
				    search_binary(images->search, image->path, image->identity));
	if (!image->binary) {
		image->why_absent = explain_absence(image, nr_refusals != proxy_nr_refusals());
		return NULL;
	}
	g_queue_push_tail(&images->open, image);
	if (images->open.length > fd_share(MAX_OPEN_BINARIES)) {
		struct image *oldest = g_queue_pop_head(&images->open);

		g_clear_pointer(&oldest->binary, binary_close);
	}
	return image->binary;
}

static bool is_named(const struct place *place)
{
	return place->location.function && !place->location.why_unnamed;
}

/* The capture's words are kept, because only its machine knows the package. */
static const char *explain_stripped(struct image *image, const struct place *place)
{
	g_autofree char *text = NULL;
	const char *package;

	if (place->location.why_unnamed &&
	    g_str_has_prefix(place->location.why_unnamed, "stripped"))
		return place->location.why_unnamed;
	if (image->why_stripped)
		return image->why_stripped;
	package = binary_debug_package(image->binary);
	text = g_strdup_printf("stripped; install %s, or put an unstripped copy under --sysroot",
			       package ?: "its debug symbols");
	image->why_stripped = intern(text);
	return image->why_stripped;
}

static void name_place(struct image *image, struct binary *binary, struct place *place)
{
	struct location *location = &place->location;
	u64 address = location->image_address, start;
	const struct function *function = binary_function(binary, address);
	const char *target = function ? NULL : binary_plt_target(binary, address, &start);

	if (function) {
		start = function->span.start;
		/* In Go, main.cold is the function cold of the package main. */
		location->function = binary->is_go ? intern(function->symbol) :
						     name_tidy(function->symbol);
		location->why_unnamed = NULL;
		location->in_libc |= binary->is_static &&
				     name_is_libc_function(location->function,
							   function->binding == STB_LOCAL);
	} else if (target) {
		g_autofree char *name = g_strconcat(name_tidy(target), "@plt", NULL);

		location->function = intern(name);
		location->why_unnamed = NULL;
	} else if (binary->has_code) {
		start = binary_function_start(binary, address);
		place_set_unnamed(place, start,
				  binary_detail(binary) == DETAIL_NONE ?
					  explain_stripped(image, place) :
					  "no symbol covers the address");
	} else {
		return;
	}
	location->offset = address + place->is_return - start;
}

/* Adds to a place, which may be new or come from the result, what the binary can. */
static void consult_binary(struct images *images, struct image *image, struct place *place)
{
	struct location *location = &place->location;
	bool wants_lines = !images->skip_lines && !place->had_lines;
	struct binary *binary;

	if (place->had_lines || (is_named(place) && !wants_lines))
		return;
	binary = image_binary(images, image);
	if (binary && !place->has_address)
		place->has_address = binary_address(binary, place->key, &location->image_address);
	if (!binary || !place->has_address) {
		if (!location->function)
			place_set_unnamed(place, place->key + place->is_return,
					  image->why_absent ?:
						  "its code is not in the file that was found; "
						  "put the binary itself under --sysroot");
		return;
	}
	/* An import may have a name without knowing where the function starts. */
	if (!is_named(place) ||
	    (!location->offset && binary_function(binary, location->image_address)))
		name_place(image, binary, place);
	if (wants_lines && binary_has_lines(binary, location->image_address)) {
		u64 address = location->image_address;

		binary_source(binary, address, address + place->is_return - location->offset,
			      location);
		place->had_lines = true;
	}
}

static void consult_jit_map(struct images *images, struct image *image, struct place *place)
{
	if (is_named(place))
		return;
	if (!image->jit_searched)
		image->jit_map = jit_load(images->search, image->jit_pid, image->jit_life,
					  images->same_boot);
	image->jit_searched = true;
	if (image->jit_map || !place->location.function)
		jit_name(image->jit_map, place);
}

static void consult_namer(const struct code_namer *namer, struct image *image, struct place *place)
{
	struct location given = { 0 };

	namer->find(namer->context, image->path, place->key, &given);
	if (!given.function)
		return;
	place->location.function = given.function;
	place->location.why_unnamed = given.why_unnamed;
	place->location.offset = given.offset + place->is_return;
}

void image_queue(struct image *image, struct place *place)
{
	if (!place->queued && strcmp(image->path, UNKNOWN_PATH))
		g_ptr_array_add(image->unsaved, place);
	place->queued = true;
}

static struct place *get_place(struct image *image, u64 key, bool is_return)
{
	const struct place wanted = { .key = key, .is_return = is_return };
	struct place *place = g_hash_table_lookup(image->places, &wanted);

	if (!place) {
		place = g_memdup2(&wanted, sizeof(wanted));
		place->location.image_address = key;
		place->location.in_libc = name_is_libc_module(image->module);
		g_hash_table_add(image->places, place);
	}
	return place;
}

const struct location *image_locate(struct images *images, struct image *image, u64 key,
				    bool is_return)
{
	struct place *place = get_place(image, key, is_return);

	if (place->settled)
		return &place->location;
	place->settled = true;
	place->location.module = image->module;
	place->location.image = image;
	if (!strcmp(image->path, JIT_PATH))
		consult_jit_map(images, image, place);
	else
		consult_binary(images, image, place);
	if (images->namer.find && !is_named(place))
		consult_namer(&images->namer, image, place);
	image_queue(image, place);
	return &place->location;
}

/* An address may hold other code later, so what each listing found first is an image of its own. */
const struct location *images_locate_listed(struct images *images, u32 pid,
					    const struct listed_code *code, u64 address,
					    bool is_return)
{
	g_autofree char *identity = g_strdup_printf("%u:listed at %llu", pid, code->from_ns);
	struct image *image = get_image(images, JIT_PATH, identity);
	struct location *location = &get_place(image, address, is_return)->location;

	location->function = code->name;
	location->offset = address + is_return - code->span.start;
	location->module = image->module;
	location->image = image;
	return location;
}

struct binary *image_code(struct images *images, const struct location *location,
			  struct span *function, GError **error)
{
	struct image *image = (struct image *)location->image;
	struct binary *binary;

	if (!strcmp(image->path, JIT_PATH)) {
		fail(error, "its code was made at run time, and no file holds it");
		return NULL;
	}
	binary = image_binary(images, image);
	if (!binary || !place_of(location)->has_address) {
		fail(error, "%s: %s", image->path, image->why_absent ?: location->why_unnamed);
		return NULL;
	}
	function->start = location->image_address - location->offset;
	function->end = binary_function_end(binary, location->image_address);
	return binary;
}

static bool parse_places(struct images *images, struct image *image, struct cursor *entries)
{
	/* Places past the limit are named from their binaries instead. */
	for (; cursor_left(entries) && images->nr_loaded < MAX_SYMBOL_ENTRIES;
	     images->nr_loaded++) {
		struct cursor entry = get_bytes(entries);
		struct place *place = g_new0(struct place, 1);

		place_decode(place, &entry);
		g_hash_table_add(image->places, place);
		if (entry.bad)
			return false;
	}
	return true;
}

static bool parse_chunk(void *context, struct cursor *payload)
{
	struct images *images = context;

	while (cursor_left(payload)) {
		struct cursor entry = get_bytes(payload);
		const char *path = get_string(&entry);
		const char *identity = get_string(&entry);
		struct cursor places = get_bytes(&entry);

		if (entry.bad || images->all->len > MAX_SYMBOL_ENTRIES ||
		    !parse_places(images, get_image(images, path, identity), &places))
			return false;
	}
	return true;
}

bool images_load(struct images *images, const struct result *result, GError **error)
{
	return result_read_chunks(result, CHUNK_USER_NAMES, parse_chunk, images, error);
}

static void save_image(struct image *image, GByteArray *chunk, struct writer *writer)
{
	g_autoptr(GByteArray) places = g_byte_array_new();
	g_autoptr(GByteArray) entry = g_byte_array_new();

	places_sort(image->unsaved);
	for (guint i = 0; i < image->unsaved->len; i++) {
		struct place *place = image->unsaved->pdata[i];

		place->queued = false;
		place_encode(place, entry);
		put_entry(places, entry);
		if (places->len < SYMBOL_CHUNK_BYTES && i + 1 < image->unsaved->len)
			continue;
		put_string(entry, image->path);
		put_string(entry, image->identity);
		put_entry(entry, places);
		put_entry(chunk, entry);
		if (chunk->len >= SYMBOL_CHUNK_BYTES)
			flush_chunk(writer, CHUNK_USER_NAMES, chunk);
	}
	g_ptr_array_set_size(image->unsaved, 0);
}

void images_save(struct images *images, struct writer *writer)
{
	g_autoptr(GByteArray) chunk = g_byte_array_new();

	for (guint i = 0; i < images->all->len; i++)
		save_image(images->all->pdata[i], chunk, writer);
	flush_chunk(writer, CHUNK_USER_NAMES, chunk);
}
