/* SPDX-License-Identifier: GPL-2.0 */
/* User code: each binary or JIT compiler's output, and the places in it that have been named. */
#ifndef PWR_SYMBOLS_IMAGE_H
#define PWR_SYMBOLS_IMAGE_H

#include "symbols/elf/binary.h"
#include "symbols/maps.h"
#include "symbols/place.h"

#define UNKNOWN_PATH "[unknown]"

/* In place of the identity of a file of which an import has no build ID. */
#define IDENTITY_UNRECORDED "unrecorded"

/* An imported file's own names for code. find() sets function, offset and maybe why_unnamed. */
struct code_namer {
	void (*find)(void *context, const char *path, u64 key, struct location *location);
	void *context;
};

struct image {
	const char *path; /* interned, as are the next two */
	const char *identity;
	const char *module;
	GHashTable *places;
	GPtrArray *unsaved; /* of struct place */
	const char *why_absent; /* once a search has failed */
	const char *why_stripped; /* once it has been worded */
	struct binary *binary;

	u32 jit_pid; /* this and the rest: only for JIT_PATH */
	struct gap jit_life;
	bool jit_searched;
	GArray *jit_map;
};

struct images {
	struct search *search;
	bool same_boot;
	bool skip_lines;
	struct code_namer namer; /* find may be NULL */
	GHashTable *by_name;
	GPtrArray *all;
	GQueue open; /* those with a binary, oldest first */
	u32 nr_loaded;
};

void images_init(struct images *images, struct search *search);
void images_clear(struct images *images);
bool images_load(struct images *images, const struct result *result, GError **error);
void images_save(struct images *images, struct writer *writer);

struct image *images_of_file(struct images *images, struct mapped_file *file);
struct image *images_of_jit(struct images *images, u32 pid, struct gap life);
/* Holds the addresses that lie in no known mapping, for one reason. */
struct image *images_of_nothing(struct images *images, const char *why);

/* NULL if it is not on this machine. It may be closed by a later call for another image. */
struct binary *image_binary(struct images *images, struct image *image);
/* Has the next save write this place. */
void image_queue(struct image *image, struct place *place);
/* key is a file offset, or without a file an address. */
const struct location *image_locate(struct images *images, struct image *image, u64 key,
				    bool is_return);
const struct location *images_locate_listed(struct images *images, u32 pid,
					    const struct listed_code *code, u64 address,
					    bool is_return);
/* See symbols_code(). */
struct binary *image_code(struct images *images, const struct location *location,
			  struct span *function, GError **error);

#endif
