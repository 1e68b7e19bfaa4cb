/* SPDX-License-Identifier: GPL-2.0 */
/* What each process had mapped as code at each time, kept as a history of changes. */
#ifndef PWR_SYMBOLS_MAPS_H
#define PWR_SYMBOLS_MAPS_H

#include "trace/result.h"
#include "trace/writer.h"

/* The path of all code that was made at run time. */
#define JIT_PATH "[jit]"

struct mapped_file {
	char *path;
	char *identity; /* see identity.h; empty if it is not known */
	struct image *image; /* for the owner of the maps to set */
	bool in_use;
};

/* The numbers are part of the file format. */
enum change_kind {
	CHANGE_MAP = 0,
	CHANGE_SNAPSHOT = 1, /* all that the process has mapped follows, with the same time */
	CHANGE_EXEC = 2,
	CHANGE_FORK = 3,
	CHANGE_EXIT = 4, /* of the first thread; others may go on */
};

struct change {
	u64 time_ns;
	enum change_kind kind;
	u32 parent; /* CHANGE_FORK */
	u64 start; /* this and the rest: CHANGE_MAP */
	u64 end;
	u64 file_offset;
	struct mapped_file *file;
};

struct process {
	u32 pid;
	bool sorted;
	bool consulted; /* by maps_find() */
	bool saved;
	/* Not a GArray: GLib's slice allocator would keep what a burst of processes took. */
	struct change *changes;
	u32 nr_changes;
	u32 room;
};

/* Changes to any process may be missing between these times. */
struct gap {
	u64 from_ns;
	u64 until_ns;
};

struct maps {
	GHashTable *processes; /* pid -> struct process */
	GHashTable *files; /* a set of struct mapped_file */
	GArray *gaps; /* in order, and apart */
	u32 nr_loaded;
};

struct maps *maps_new(void);
void maps_free(struct maps *maps);
/* Whether the kernel names memory so that is no file's. Code there was made at run time. */
bool maps_path_is_memory(const char *path);
struct mapped_file *maps_file(struct maps *maps, const char *path, const char *identity);
void maps_add(struct maps *maps, u32 pid, const struct change *change);
/* Whether a CHANGE_MAP would change nothing, as when a JIT compiler flips permissions. */
bool maps_is_repeat(struct maps *maps, u32 pid, const struct change *change);
void maps_add_gap(struct maps *maps, struct gap gap);

struct map_answer {
	struct mapped_file *file; /* NULL if nothing is known to be there */
	u64 file_offset;
	bool lost; /* and a gap is why */
	u64 from_ns; /* the answer holds from this time */
	u64 until_ns; /* up to, but not including, this one */
};

struct map_answer maps_find(struct maps *maps, u32 pid, u64 address, u64 time_ns);
/* From when pid was first seen running the program it ran at time_ns, to when it stopped. */
struct gap maps_lifetime(struct maps *maps, u32 pid, u64 time_ns);

typedef void (*mapping_visitor)(void *context, u32 pid, const struct change *mapping);
/* Visits what the process's last program has mapped or inherited, even if it was since replaced. */
void maps_visit(struct maps *maps, u32 pid, mapping_visitor visit, void *context);
/* Whether its first thread had exited before that time. */
bool maps_ended_before(struct maps *maps, u32 pid, u64 time_ns);

/* Frees what no question about time_ns or later needs. Keeps processes that still exist. */
void maps_forget(struct maps *maps, u64 time_ns, bool (*exists)(u32 pid));

/* maps_chunk.c */
struct maps_output;

/* With a NULL writer this gives NULL, for which the other calls do nothing. */
struct maps_output *maps_output_new(struct writer *writer);
void maps_output_change(struct maps_output *output, u32 pid, const struct change *change);
void maps_output_gap(struct maps_output *output, struct gap gap);
void maps_output_finish(struct maps_output *output);

void maps_write_all(struct maps *maps, struct writer *writer);
/* Writes the processes that maps_find() has consulted, each once. */
void maps_write_consulted(struct maps *maps, struct writer *writer);
bool maps_load(struct maps *maps, const struct result *result, GError **error);

#endif
